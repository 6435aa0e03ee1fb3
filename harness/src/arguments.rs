//! libtest's arguments, and ours.

use std::path::PathBuf;

use libtest_mimic::Trial;

use crate::error::{Error, Result};

const HELP: &str = "\
Each mutant is a test, named `FILE:LINE:COLUMN FUNCTION OPERATOR ID`.

Options of mutandis:
      --backend <fork|spawn>  How tests are started [default: fork where it is safe; env: MUTANDIS_BACKEND]
      --no-doc                Judge by unit and integration tests only
      --test-package <NAME>   Judge by this workspace member's tests too [env: MUTANDIS_TEST_PACKAGES, with commas]
      --test-workspace        Judge by the tests of every member
      --allow-write <PATH>    Let the tests that need it write there [env: MUTANDIS_ALLOW_WRITE, a list like PATH]
      --unconfined            Let the tests that need it write anywhere, under mutants too
      --no-shortcuts          Run every test that reaches a mutant, in order, by itself and as it was built
      --report-dir <DIR>      Where report.json goes [default: target/mutandis/PACKAGE]
      --project-root <DIR>    The folder that the report says its paths start from
";

/// The options of libtest that take a value.
const WITH_VALUE: [&str; 6] = ["--test-threads", "--logfile", "--skip", "--color", "--format", "-Z"];

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Backend {
    #[default]
    Fork,
    Spawn,
}

/// The other members of the workspace whose tests judge too.
#[derive(Default)]
pub struct TestPackages {
    pub all: bool,
    pub names: Vec<String>,
}

#[derive(Default)]
pub struct Arguments {
    /// Without its filter: libtest takes several, and libtest-mimic only one.
    pub libtest: libtest_mimic::Arguments,
    pub filters: Vec<String>,
    pub backend: Backend,
    pub no_doc: bool,
    pub no_shortcuts: bool,
    pub test_packages: TestPackages,
    pub grants: Vec<PathBuf>,
    pub unconfined: bool,
    pub report_directory: Option<PathBuf>,
    pub project_root: Option<PathBuf>,
}

impl Arguments {
    pub fn parse(mut words: impl Iterator<Item = String>) -> Result<Self> {
        let mut arguments = Self::default();
        let mut backend = std::env::var("MUTANDIS_BACKEND").ok();
        let mut for_libtest: Vec<String> = words.next().into_iter().collect();
        while let Some(word) = words.next() {
            let (name, attached) =
                word.split_once('=').map_or((&*word, None), |(name, value)| (name, Some(value.to_owned())));
            let value =
                || attached.or_else(|| words.next()).ok_or_else(|| Error::Usage(format!("`{name}` needs a value")));
            match name {
                "--backend" => backend = Some(value()?),
                "--report-dir" => arguments.report_directory = Some(value()?.into()),
                "--project-root" => arguments.project_root = Some(value()?.into()),
                "--no-doc" => arguments.no_doc = true,
                "--no-shortcuts" => arguments.no_shortcuts = true,
                "--test-package" => arguments.test_packages.names.push(value()?),
                "--test-workspace" => arguments.test_packages.all = true,
                "--allow-write" => arguments.grants.push(value()?.into()),
                "--unconfined" => arguments.unconfined = true,
                "--no-capture" => for_libtest.push("--nocapture".into()),
                "--help" | "-h" => {
                    println!("{HELP}");
                    for_libtest.push(word);
                }
                _ if WITH_VALUE.contains(&name) => for_libtest.push(format!("{name}={}", value()?)),
                _ if name.starts_with('-') => for_libtest.push(word),
                _ => arguments.filters.push(word),
            }
        }
        let packages = std::env::var("MUTANDIS_TEST_PACKAGES").unwrap_or_default();
        arguments
            .test_packages
            .names
            .extend(packages.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from));
        let grants = std::env::var_os("MUTANDIS_ALLOW_WRITE").unwrap_or_default();
        arguments.grants.extend(std::env::split_paths(&grants).filter(|path| !path.as_os_str().is_empty()));
        for path in &mut arguments.grants {
            *path = path
                .canonicalize()
                .map_err(|cause| Error::Usage(format!("cannot allow writing to {}: {cause}", path.display())))?;
        }
        arguments.backend = match backend.as_deref() {
            None | Some("fork") => Backend::Fork,
            Some("spawn") => Backend::Spawn,
            Some(other) => return Err(Error::Usage(format!("unknown back end `{other}`: expected `fork` or `spawn`"))),
        };
        arguments.libtest = libtest_mimic::Arguments::from_iter(for_libtest);
        let threads = &mut arguments.libtest.test_threads;
        *threads = threads.or_else(|| std::env::var("RUST_TEST_THREADS").ok()?.parse().ok());
        if *threads == Some(0) {
            return Err(Error::Usage("`--test-threads` must not be 0".into()));
        }
        Ok(arguments)
    }

    pub fn threads(&self) -> usize {
        self.libtest.test_threads.or_else(|| std::thread::available_parallelism().ok().map(usize::from)).unwrap_or(1)
    }

    pub fn matches_filters(&self, name: &str) -> bool {
        let matches = |filter: &String| if self.libtest.exact { name == filter } else { name.contains(filter) };
        self.filters.is_empty() || self.filters.iter().any(matches)
    }

    /// Whether a trial of this name will run.
    pub fn selects(&self, name: &str) -> bool {
        let trial = Trial::test(name, || Ok(()));
        self.matches_filters(name) && !self.libtest.is_filtered_out(&trial) && !self.libtest.is_ignored(&trial)
    }
}
