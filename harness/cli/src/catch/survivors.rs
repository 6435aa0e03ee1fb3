//! Finds the report that says which mutants of the changed code the tests miss.

use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use mutandis_harness::__private::{Report, cargo, tie};

use crate::package::Package;
use crate::stored;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum When {
    /// If the package is set up, or its last report is of this code
    Auto,
    /// If need be, after `run --all` on the changed lines
    Always,
    Never,
}

/// `features` are arguments for cargo.
pub fn report(
    package: &Package,
    when: When,
    since: &str,
    features: &[String],
    source: Option<&str>,
) -> Result<Option<Report>> {
    if when == When::Never {
        return Ok(None);
    }
    // Where the mutants can be run at once they are, since the tests may have changed.
    if let Some(report) = stored::current(package, None).ok().filter(|_| !package.is_set_up) {
        return Ok(Some(report));
    }
    let mut run = match (package.is_set_up, when) {
        (true, _) => cargo(),
        (false, When::Always) => Command::new(std::env::current_exe()?),
        (false, _) => return Ok(None),
    };
    match package.is_set_up {
        true => run.args(["test", "--features=mutation", "--test=mutation"]),
        false => run.args(["mutandis", "run", "--all"]).args(source.map(|source| format!("--source={source}"))),
    };
    // The user's own report stays as it is.
    let folder = tempfile::tempdir()?;
    run.arg("--manifest-path").arg(package.manifest()).args(features).args(["--", &format!("--since={since}")]);
    run.env("MUTANDIS_REPORT_DIR", folder.path()).env_remove("GITHUB_ACTIONS").env_remove("GITHUB_STEP_SUMMARY");
    eprintln!("mutandis: running the mutants of the changed lines");
    tie(&mut run).current_dir(&package.root).stdin(Stdio::null()).output().context("could not run cargo")?;
    let found =
        walkdir::WalkDir::new(folder.path()).into_iter().flatten().find(|entry| entry.file_name() == "report.json");
    if found.is_none() {
        eprintln!("note: the mutants got no verdicts, so there are no hardening tests; `cargo mutandis run` says why");
    }
    found.map(|entry| stored::current(package, Some(entry.path()))).transpose()
}
