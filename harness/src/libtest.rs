//! What libtest is told, and what it prints.

use std::ffi::OsStr;

/// A fork server has room for this many names.
pub const MOST_TESTS_AT_ONCE: usize = 256;

const OPTIONS: [&str; 4] = ["--exact", "--test-threads=1", "--format=pretty", "--color=never"];

#[cfg(target_os = "linux")]
pub const MOST_ARGUMENTS: usize = MOST_TESTS_AT_ONCE + OPTIONS.len() + 1;

/// Ends the line of a test that failed, while the later ones have yet to run.
pub const FAILED: &str = " ... FAILED\n";

pub fn arguments<'a>(tests: impl IntoIterator<Item = &'a str>, shows_output: bool) -> Vec<&'a OsStr> {
    OPTIONS.into_iter().chain(shows_output.then_some("--nocapture")).chain(tests).map(OsStr::new).collect()
}

/// The tests in the output of `--list`, or `None` if another harness wrote it.
pub fn listed(output: &str) -> Option<Vec<&str>> {
    let summary = output.lines().rfind(|line| !line.is_empty())?;
    let is_libtest =
        matches!(summary.split(' ').collect::<Vec<_>>()[..], [_, "test," | "tests,", _, "benchmark" | "benchmarks"]);
    let names =
        output.lines().filter_map(|line| line.strip_suffix(": test").or_else(|| line.strip_suffix(": benchmark")));
    let mut names: Vec<_> = names.collect();
    names.dedup();
    is_libtest.then_some(names)
}

/// How many tests passed, if libtest got to its end and none failed.
pub fn passed(output: &str) -> Option<usize> {
    output.rsplit_once("test result: ok. ")?.1.split_once(" passed")?.0.parse().ok()
}

/// The test that failed first, or else was running when the output ended.
pub fn last_started(output: &str) -> Option<&str> {
    let until_failure = output.find(FAILED).map_or(output, |at| &output[..at + FAILED.len()]);
    let name = until_failure.lines().rev().find_map(|line| line.strip_prefix("test ")?.split_once(" ... "))?.0;
    Some(name.trim_end_matches(" - should panic").trim_end())
}
