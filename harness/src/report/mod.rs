//! The outcome of a run as plain data, and its renderings.

pub mod advice;
pub mod compose;
mod config;
pub mod console;
mod explain;
mod github;
mod html;
mod json;
mod junit;
mod markdown;
pub mod publish;
mod sarif;
mod table;
pub mod text;

use std::collections::HashMap;

use crate::error::Exit;
use crate::mutants::Unmutated;
use crate::order::Order;
use crate::source::{Point, Source, Sources};
pub use config::{Config, Performance};
pub use publish::Format;

/// The reason of a mutant that some other report has the verdict for.
pub const IN_ANOTHER_SHARD: &str = "in another shard";

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Status {
    Killed,
    Runaway,
    Timeout,
    Survived,
    Uncovered,
    Skipped,
    /// The run was interrupted first.
    Pending,
}

impl Status {
    pub const ALL: [Self; 7] =
        [Self::Killed, Self::Runaway, Self::Timeout, Self::Survived, Self::Uncovered, Self::Skipped, Self::Pending];

    pub fn name(self) -> &'static str {
        ["killed", "runaway", "timeout", "survived", "uncovered", "skipped", "pending"][self as usize]
    }

    pub fn in_schema(self) -> &'static str {
        ["Killed", "Timeout", "Timeout", "Survived", "NoCoverage", "Ignored", "Pending"][self as usize]
    }

    pub fn is_detected(self) -> bool {
        matches!(self, Self::Killed | Self::Runaway | Self::Timeout)
    }

    pub fn is_undetected(self) -> bool {
        matches!(self, Self::Survived | Self::Uncovered)
    }
}

/// Why the tests let a mutant through. The first is the most useful to hear of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    MissingInput,
    Unnoticed,
    Unreached,
    TuningConstant,
}

impl Gap {
    pub const ALL: [Self; 4] = [Self::MissingInput, Self::Unnoticed, Self::Unreached, Self::TuningConstant];

    pub fn name(self) -> &'static str {
        ["missing input", "unnoticed change", "never reached", "tuning constant"][self as usize]
    }
}

#[derive(Clone)]
pub struct Finding {
    pub gap: Gap,
    pub seen: String,
    pub next: String,
}

#[derive(Clone)]
pub struct Entry {
    pub id: String,
    pub file: String,
    pub function: String,
    pub operator: String,
    pub location: (Point, Point),
    pub replacement: String,
    pub status: Status,
    /// Empty where the status or the finding says all.
    pub reason: String,
    pub finding: Option<Finding>,
    /// Places among the report's tests.
    pub killed_by: Vec<usize>,
    pub covered_by: Vec<usize>,
    /// It is undetected, and on the project's list.
    pub is_known: bool,
}

impl Entry {
    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.location.0)
    }

    /// The file with the real edit.
    pub fn applied_to(&self, source: &Source) -> String {
        let range = source.range(self.location).expect("a mutant lies in its file");
        [&source.text[..range.start], &self.replacement, &source.text[range.end..]].concat()
    }

    pub fn name(&self) -> String {
        format!("{} {} {} {}", self.place(), self.function, self.operator, self.id)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TestEntry {
    pub name: String,
    pub source: String,
    pub package: String,
}

#[derive(Clone)]
pub struct Warning {
    pub file: String,
    pub line: usize,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Gate {
    pub min_score: Option<f64>,
    /// With a list of known mutants, a new one fails whatever the score.
    pub has_list: bool,
}

pub struct Report {
    pub config: Config,
    pub shard: Option<(usize, usize)>,
    pub gate: Gate,
    pub project_root: String,
    /// From the top of the repository to the workspace, with a slash after each folder.
    pub repository_prefix: String,
    pub performance: Performance,
    pub sources: Sources,
    /// In source order.
    pub entries: Vec<Entry>,
    pub tests: Vec<TestEntry>,
    /// What control runs found wrong with tests, by their places.
    pub notes: HashMap<usize, String>,
    pub unmutated: Vec<Unmutated>,
    pub warnings: Vec<Warning>,
}

impl Report {
    pub fn count(&self, wanted: impl Fn(Status) -> bool) -> usize {
        self.entries.iter().filter(|entry| wanted(entry.status)).count()
    }

    pub fn is_interrupted(&self) -> bool {
        self.count(|status| status == Status::Pending) > 0
    }

    pub fn package(&self) -> &str {
        &self.config.package
    }

    pub fn has_matrix(&self) -> bool {
        self.config.matrix
    }

    /// The detected mutants, and all that count.
    pub fn score(&self) -> (usize, usize) {
        let detected = self.count(Status::is_detected);
        (detected, detected + self.count(Status::is_undetected))
    }

    /// `None` if there is no minimum.
    pub fn meets_minimum(&self) -> Option<bool> {
        let (detected, all) = self.score();
        // In thousandths of a percent, so that 66.6 is not a little more than it says.
        self.gate.min_score.map(|least| 100_000 * detected >= (1000.0 * least).round() as usize * all)
    }

    /// Whether a new undetected mutant is let pass.
    pub fn is_lenient(&self) -> bool {
        !self.gate.has_list && self.meets_minimum() == Some(true)
    }

    pub fn exit(&self) -> Exit {
        let has_new = self.entries.iter().any(|entry| entry.status.is_undetected() && !entry.is_known);
        match self.meets_minimum() {
            _ if self.is_interrupted() => Exit::NoVerdicts,
            Some(false) => Exit::Undetected,
            _ if has_new && !self.is_lenient() => Exit::Undetected,
            _ => Exit::Passed,
        }
    }

    /// The undetected mutants that are not known: by function, the most useful first, and tuning constants last.
    pub fn findings(&self) -> Vec<(&Entry, &Finding)> {
        let found = self.entries.iter().filter(|entry| !entry.is_known);
        let mut found: Vec<_> = found.filter_map(|entry| Some((entry, entry.finding.as_ref()?))).collect();
        // A body that can be replaced whole is tested in name only.
        let rank = |(entry, finding): &(&Entry, &Finding)| {
            (entry.operator != "body" || entry.status != Status::Survived).then_some(finding.gap)
        };
        fn group<'a>((entry, finding): &(&'a Entry, &Finding)) -> (bool, &'a str, &'a str) {
            (finding.gap == Gap::TuningConstant, &entry.file, &entry.function)
        }
        let mut groups = HashMap::new();
        for one in &found {
            let (best, count) = groups.entry(group(one)).or_insert((rank(one), 0));
            (*best, *count) = (rank(one).min(*best), *count - 1);
        }
        found.order_by_cached_key(|one| (groups[&group(one)], group(one), rank(one)));
        found
    }
}
