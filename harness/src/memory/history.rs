//! The test that last detected each mutant. It is a hint, and never a verdict.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::digest;
use crate::error::Result;
use crate::files;
use crate::mutants::Mutant;
use crate::report::Report;
use crate::suite::{DOCTESTS, Test};

const FILE_NAME: &str = "killers.txt";

#[derive(PartialEq, Eq, Hash)]
pub struct Killer {
    source: String,
    name: String,
}

impl Killer {
    pub fn is(&self, test: &Test) -> bool {
        self.name == test.name && self.source == test.source
    }
}

/// By the mutants' ids.
#[derive(Default)]
pub struct History(HashMap<String, Killer>);

impl History {
    /// The file has a digest of the rest, then an id, a source and a name on each line.
    pub fn read(folder: &Path) -> Self {
        let text = std::fs::read_to_string(folder.join(FILE_NAME)).unwrap_or_default();
        let sound = text.split_once('\n').filter(|(check, lines)| check.parse() == Ok(digest(lines)));
        let entry = |line: &str| {
            let (id, test) = line.split_once('\t')?;
            test.split_once('\t').map(|(source, name)| (id.into(), Killer { source: source.into(), name: name.into() }))
        };
        Self(sound.into_iter().flat_map(|(_, lines)| lines.lines()).filter_map(entry).collect())
    }

    /// Keeps what the report says nothing new of.
    pub fn update(folder: &Path, report: &Report) -> Result<()> {
        let _lock = files::lock(&folder.join("killers.lock"))?;
        let (old, mut lines) = (Self::read(folder), String::new());
        for entry in report.entries.iter().filter(|entry| !entry.status.is_undetected()) {
            let new = entry.killed_by.first().map(|&test| (&report.tests[test].source, &report.tests[test].name));
            if let Some((source, name)) =
                new.or_else(|| old.0.get(&entry.id).map(|killer| (&killer.source, &killer.name)))
            {
                lines.extend([&entry.id, "\t", source, "\t", name, "\n"]);
            }
        }
        files::replace(&folder.join(FILE_NAME), format!("{}\n{lines}", digest(&lines)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn killer(&self, mutant: &Mutant) -> Option<&Killer> {
        self.0.get(&mutant.id)
    }

    /// Those that are no longer among the tests.
    pub fn lost_killers(&self, tests: &[Test]) -> HashSet<&Killer> {
        let present: HashSet<_> = tests.iter().map(|test| (&test.source, &test.name)).collect();
        let is_lost =
            |killer: &&Killer| killer.source != DOCTESTS && !present.contains(&(&killer.source, &killer.name));
        self.0.values().filter(is_lost).collect()
    }
}
