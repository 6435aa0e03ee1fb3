//! The package's tests, and how each is started and judged.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use mutandis_protocol::{BOARD_VARIABLE, Board, Mode};

use crate::cargo::doctests::{Doctest, NUMBER_VARIABLE};
use crate::cargo::{Binary, Package, Project};
use crate::error::{Context, Error, Result};
use crate::libtest;
use crate::listing::{Function, Listing};
use crate::process::{End, Run, Scratch, tame, tie};

/// The source that all doctests are listed under.
pub const DOCTESTS: &str = "doctests";

#[derive(Clone)]
pub struct Test {
    pub name: String,
    /// The file that the report lists it under.
    pub source: String,
    pub executable: PathBuf,
    pub style: Style,
    pub package: &'static Package,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Chosen by name. A binary that does not link the runtime cannot be a fork server.
    Libtest { has_runtime: bool, siblings: usize },
    /// A program of its own, such as a doctest or a test with `harness = false`.
    Program { number: Option<usize>, should_panic: bool },
}

impl Test {
    pub fn of_doctest(Doctest { name, path, number, should_panic }: Doctest, package: &'static Package) -> Self {
        let style = Style::Program { number, should_panic };
        Self { name, source: DOCTESTS.into(), executable: path, style, package }
    }

    pub fn variable(&self) -> Option<(&'static str, String)> {
        if let Style::Program { number: Some(number), .. } = self.style {
            Some((NUMBER_VARIABLE, number.to_string()))
        } else {
            None
        }
    }

    /// How many tests passed in a run of this test's executable, or `None` if one did not. Only a
    /// test that finished has passed, so `exit(0)` under libtest is a failure.
    pub fn passed_in(&self, run: &Run) -> Option<usize> {
        let End::Exited(status) = run.end else { return None };
        match self.style {
            Style::Libtest { .. } => libtest::passed(&run.output).filter(|_| status.success()),
            Style::Program { should_panic, .. } => (status.success() != should_panic).then_some(1),
        }
    }
}

/// Asks each binary for its tests and its annotated functions.
pub fn discover(binaries: &[Binary], project: &Project, scratch: &Scratch) -> Result<(Vec<Test>, Vec<Function>)> {
    let board_path = scratch.path().join("listing");
    Board::create(&board_path, &[]).context("create a board")?.begin(Mode::List, 0, 0);
    let (mut tests, mut listing) = (Vec::new(), Listing::default());
    for &Binary { ref path, ref source, package, .. } in binaries {
        let mut binary = Command::new(path);
        tame(tie(&mut binary)).arg("--list").env(BOARD_VARIABLE, &board_path);
        binary.current_dir(&package.root).stdin(Stdio::null());
        let output = binary.output().context(format_args!("list the tests of {source}"))?;
        let output = String::from_utf8_lossy(&output.stdout);
        // Another package may turn on features, and so compile code, that this run does not ask about.
        let rest = if package.id == project.package.id {
            listing.extract(&output)
        } else {
            Listing::default().extract(&output)
        };
        let test = |name: &str, style| Test {
            name: name.into(),
            source: source.clone(),
            executable: path.clone(),
            style,
            package,
        };
        match libtest::listed(&rest) {
            Some(names) => {
                let style = Style::Libtest { has_runtime: rest.len() < output.len(), siblings: names.len() };
                tests.extend(names.into_iter().map(|name| test(name, style)));
            }
            None => tests.push(test(source, Style::Program { number: None, should_panic: false })),
        }
    }
    let mismatch = || {
        Error::Usage("the test binaries were built by another version of mutandis\nnext: give `mutandis` and `mutandis-harness` the same source".into())
    };
    Ok((tests, listing.functions().ok_or_else(mismatch)?))
}
