//! The outcome of a run, and its renderings.

pub mod advice;
pub mod console;
pub mod json;

use std::time::Duration;

use crate::cargo::Project;
use crate::mutants::Catalogue;
use crate::verdict::{TestRef, Verdict};

#[derive(Default)]
pub struct Times {
    pub total: Duration,
    pub baseline: Duration,
    pub judging: Duration,
    /// While judging, added up over the workers.
    pub in_tests: Duration,
}

pub struct Outcome<'a> {
    pub project: &'a Project,
    pub catalogue: &'a Catalogue,
    /// One for each mutant of the catalogue.
    pub verdicts: Vec<Verdict>,
    pub tests: Vec<TestRef>,
    /// The tests that reach annotated code, and under which no mutant may run.
    pub withheld: Vec<TestRef>,
    pub times: Times,
    pub interrupted: bool,
}
