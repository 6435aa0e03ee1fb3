//! Plays the verdicts through libtest-mimic, each mutant as a trial.
//!
//! A later control run can take a verdict back, so the trials start only when all is judged.

use libtest_mimic::{Completion, Trial};

use crate::report::{Entry, Report, text};

/// Stands in for a trial that is left out, so that libtest-mimic counts it.
const FILTERED_OUT: &str = "\0";

pub enum Showing {
    Passed,
    Ignored(String),
    Failed(String),
    LeftOut,
}

impl Showing {
    pub fn of(entry: &Entry, explain: impl FnOnce(&crate::report::Finding) -> String, is_lenient: bool) -> Self {
        match &entry.finding {
            Some(_) if entry.is_known => Self::Ignored(format!("{}, and is known", entry.status.name())),
            Some(_) if is_lenient => Self::Ignored(format!("{}, within the minimum score", entry.status.name())),
            Some(finding) => Self::Failed(explain(finding)),
            None if entry.status.is_detected() => Self::Passed,
            None => Self::Ignored(text::printable(&entry.reason)),
        }
    }
}

pub fn show(trials: impl IntoIterator<Item = (String, Showing)>, libtest: &libtest_mimic::Arguments) {
    let trials = trials.into_iter().map(|(name, showing)| {
        let name = if matches!(showing, Showing::LeftOut) { FILTERED_OUT.into() } else { name };
        Trial::ignorable_test(name, move || match showing {
            Showing::Ignored(reason) => Ok(Completion::ignored_with(reason)),
            Showing::Failed(explanation) => Err(explanation.into()),
            Showing::Passed | Showing::LeftOut => Ok(Completion::Completed),
        })
    });
    let mut libtest = libtest_mimic::Arguments { test_threads: Some(1), ..libtest.clone() };
    libtest.skip.push(FILTERED_OUT.into());
    let _ = libtest_mimic::run(&libtest, trials.collect());
}

/// The undetected come last, in the order of their use. `is_shown` has a flag for each entry.
pub fn show_report(report: &Report, is_shown: &[bool], libtest: &libtest_mimic::Arguments) {
    let is_lenient = report.is_lenient();
    let trial = |entry: &Entry| {
        (entry.name(), Showing::of(entry, |finding| text::explanation(&report.sources, entry, finding), is_lenient))
    };
    let others = report.entries.iter().zip(is_shown).filter(|(entry, _)| entry.finding.is_none() || entry.is_known);
    let others =
        others.map(|(entry, &is_shown)| if is_shown { trial(entry) } else { (String::new(), Showing::LeftOut) });
    show(others.chain(report.findings().into_iter().map(|(entry, _)| trial(entry))), libtest);
}
