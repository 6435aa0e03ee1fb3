//! What became of a mutant.

use crate::baseline::Probed;

pub type TestRef = &'static Probed;

pub enum Verdict {
    Killed(TestRef),
    /// With what ran out.
    Runaway(TestRef, String),
    Timeout(TestRef),
    /// `infected` says whether the change may have made any difference at its site.
    Survived {
        reached_by: Vec<TestRef>,
        infected: bool,
    },
    Uncovered,
    Skipped(String),
}

impl Verdict {
    /// In the order of the summary.
    pub const NAMES: [&str; 6] = ["killed", "runaway", "timeout", "survived", "uncovered", "skipped"];

    pub fn name(&self) -> &'static str {
        match self {
            Self::Killed(_) => "killed",
            Self::Runaway(..) => "runaway",
            Self::Timeout(_) => "timeout",
            Self::Survived { .. } => "survived",
            Self::Uncovered => "uncovered",
            Self::Skipped(_) => "skipped",
        }
    }

    pub fn detected_by(&self) -> Option<TestRef> {
        match self {
            Self::Killed(test) | Self::Runaway(test, _) | Self::Timeout(test) => Some(test),
            _ => None,
        }
    }

    pub fn is_undetected(&self) -> bool {
        matches!(self, Self::Survived { .. } | Self::Uncovered)
    }
}
