//! What became of a mutant.

use crate::baseline::{Baseline, Probed};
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
    /// `infected` says whether the change may have made any difference at its site.
    Survived {
        reached_by: Vec<TestRef>,
        infected: bool,
    },
    /// With a flaky test that reaches it, if any does.
    Uncovered(Option<TestRef>),
    Skipped(String),
    /// The run was interrupted first.
    Pending,
}

impl Verdict {
    /// In the order of the summary.
    pub const NAMES: [&str; 6] = ["killed", "runaway", "timeout", "survived", "uncovered", "skipped"];

    /// For a mutant that passed every test that it met.
    pub fn of_acquitted(mutant: &Mutant, baselines: &[&'static Baseline], court: &Court) -> Self {
        let (mut reached_by, mut any_infected, mut flaky) = (Vec::new(), false, None);
        for baseline in baselines {
            for (test, infected) in baseline.reaching(mutant) {
                let probed = &baseline.tests[test];
                if probed.trust.standing() == Standing::Flaky {
                    flaky = Some(probed);
                } else if infected && !court.may_run(probed) {
                    return Self::Skipped(crate::report::advice::for_unconfined(probed));
                } else {
                    reached_by.push(probed);
                    any_infected |= infected;
                }
            }
        }
        if !reached_by.is_empty() {
            Self::Survived { reached_by, infected: any_infected }
        } else if mutant.doubtful {
            Self::Skipped("no test reaches it, and the change may not fit the types here".into())
        } else {
            Self::Uncovered(flaky)
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Killed(_) => "killed",
            Self::Runaway(..) => "runaway",
            Self::Timeout(..) => "timeout",
            Self::Survived { .. } => "survived",
            Self::Uncovered(_) => "uncovered",
            Self::Skipped(_) => "skipped",
            Self::Pending => "pending",
        }
    }

    pub fn detected_by(&self) -> Option<TestRef> {
        match self {
            Self::Killed(test) | Self::Runaway(test, _) | Self::Timeout(test, _) => Some(test),
            _ => None,
        }
    }

    pub fn is_undetected(&self) -> bool {
        matches!(self, Self::Survived { .. } | Self::Uncovered(_))
    }
}
