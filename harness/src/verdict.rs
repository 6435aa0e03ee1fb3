//! What became of a mutant.

use crate::baseline::{Baseline, Probed, Reach};
use crate::control::Standing;
use crate::hearing::Court;
use crate::mutants::Mutant;

pub type TestRef = &'static Probed;

#[derive(Clone)]
pub enum Verdict {
    Killed(TestRef),
    /// With what ran out.
    Runaway(TestRef, String),
    Timeout(TestRef, String),
    /// With the tests that reach it.
    Survived(Vec<(TestRef, Reach)>),
    /// With a flaky test that reaches it, if any does.
    Uncovered(Option<TestRef>),
    Skipped(String),
    /// The run was interrupted first.
    Pending,
}

impl Verdict {
    /// For a mutant that passed every test that it met.
    pub fn of_acquitted(mutant: &Mutant, baselines: &[&'static Baseline], court: &Court) -> Self {
        let (mut reached_by, mut flaky) = (Vec::new(), None);
        for baseline in baselines {
            for reach in baseline.reaching(mutant) {
                let probed = &baseline.tests[reach.test];
                if probed.trust.standing() == Standing::Flaky {
                    flaky = Some(probed);
                } else if reach.infected && !court.may_run(probed) {
                    return Self::Skipped(crate::report::advice::for_unconfined(probed));
                } else {
                    reached_by.push((probed, reach));
                }
            }
        }
        if !reached_by.is_empty() {
            Self::Survived(reached_by)
        } else if mutant.doubtful {
            Self::Skipped("no test reaches it, and the change may not fit the types here".into())
        } else {
            Self::Uncovered(flaky)
        }
    }

    pub fn detected_by(&self) -> Option<TestRef> {
        match self {
            Self::Killed(test) | Self::Runaway(test, _) | Self::Timeout(test, _) => Some(test),
            _ => None,
        }
    }
}
