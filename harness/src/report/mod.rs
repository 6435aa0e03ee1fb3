//! The outcome of a run, and its renderings.

mod advice;
pub mod console;
pub mod json;

use std::time::Duration;

use crate::cargo::Project;
use crate::mutants::Catalogue;
use crate::verdict::{TestRef, Verdict};

pub struct Outcome<'a> {
    pub project: &'a Project,
    pub catalogue: &'a Catalogue,
    /// One for each mutant of the catalogue.
    pub verdicts: Vec<&'a Verdict>,
    pub tests: Vec<TestRef>,
    pub elapsed: Duration,
}
