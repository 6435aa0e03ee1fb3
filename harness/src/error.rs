//! The ways in which a run can end without verdicts.

use std::fmt;
use std::io;
use std::process::ExitCode;

/// The exit codes, which are part of the interface.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Exit {
    Passed = 0,
    Usage = 2,
    NoVerdicts = 4,
    Undetected = 101,
}

impl Exit {
    /// The code with which to end, after a child that did the whole run.
    pub fn passed_on(child: std::process::ExitStatus) -> ExitCode {
        child.code().and_then(|code| u8::try_from(code).ok()).map_or(Self::NoVerdicts.into(), ExitCode::from)
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

#[derive(Debug)]
pub enum Error {
    Usage(String),
    NoAnnotatedCode { package: String },
    NoMutants { unmutated: String },
    NoTests,
    Cargo { command: String, output: String },
    Baseline { test: String, program: String, output: String },
    Control { test: String, program: String, output: String },
    CheckoutChanged(std::path::PathBuf),
    SourceChanged(String),
    Rebuilt(String),
    NoSuchFile { pattern: String, example: String },
    Interrupted,
    Io { action: String, cause: io::Error },
}

impl std::error::Error for Error {}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn exit(&self) -> Exit {
        match self {
            Self::Usage(_) | Self::NoSuchFile { .. } | Self::NoAnnotatedCode { .. } | Self::NoMutants { .. } => {
                Exit::Usage
            }
            _ => Exit::NoVerdicts,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Usage(message) => write!(out, "{message}"),
            Self::NoAnnotatedCode { package } => write!(
                out,
                "no annotated code: no test binary of `{package}` holds a function under `#[mutate]`\n\
                 next: run `cargo mutandis init src`, or put `#[cfg_attr(feature = \"mutation\", mutandis::mutate)]` \
                 on a function or `impl` block"
            ),
            Self::NoMutants { unmutated } => write!(
                out,
                "no mutants: the annotated code has nothing that the chosen operators can change\n{unmutated}\
                 next: annotate more code with `cargo mutandis init src`, or widen `only(..)` and `not(..)`"
            ),
            Self::NoTests => write!(
                out,
                "no tests: the package has no unit test, integration test or doctest that runs\n\
                 next: add a `#[test]` that calls the annotated code"
            ),
            Self::Cargo { command, output } => {
                write!(out, "`{command}` failed:\n{output}\nnext: make that command pass")
            }
            Self::Baseline { test, program, output } => write!(
                out,
                "the baseline failed: `{test}` in {program} fails on its own with no mutant on\n{output}\n\
                 next: fix the test or mark it `#[ignore]`; a test that already fails cannot judge a mutant"
            ),
            Self::Control { test, program, output } => write!(
                out,
                "a control run failed: `{test}` in {program} passed at first, and now keeps failing with no mutant on\n\
                 {output}\nnext: make the test independent of what earlier runs leave behind, as in a database"
            ),
            Self::CheckoutChanged(path) => write!(
                out,
                "{} changed during the run, and this system cannot keep mutants from writing there\n\
                 next: check your files; have the tests write only below `std::env::temp_dir()` or their working \
                 directory, and save nothing in the workspace during a run",
                path.display()
            ),
            Self::SourceChanged(file) => {
                write!(out, "{file} changed before the doctests were compiled\nnext: run again")
            }
            Self::Rebuilt(source) => {
                write!(out, "the tests of {source} were built again during the run\nnext: run again")
            }
            Self::NoSuchFile { pattern, example } => {
                write!(out, "`{pattern}` matches no file with annotated code\nnext: give a path such as {example}")
            }
            Self::Interrupted => write!(out, "interrupted before any verdict"),
            Self::Io { action, cause } => write!(out, "could not {action}: {cause}"),
        }
    }
}

pub trait Context<T> {
    /// Says what could not be done, as in "could not {action}".
    fn context(self, action: impl fmt::Display) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn context(self, action: impl fmt::Display) -> Result<T> {
        self.map_err(|cause| Error::Io { action: action.to_string(), cause })
    }
}
