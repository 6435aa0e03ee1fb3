//! Reads `report.json`.

use std::ops::Range;
use std::path::Path;

use mutandis_harness::__private::{Point, Source};
use serde_json::Value;

pub struct Report {
    pub json: Value,
    pub mutants: Vec<Mutant>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Mutant {
    pub id: String,
    pub file: String,
    pub line: usize,
    pub range: Range<usize>,
    pub function: String,
    pub operator: String,
    pub original: String,
    pub replacement: String,
    pub status: String,
    pub reason: String,
}

impl Mutant {
    pub fn is_detected(&self) -> bool {
        self.status == "Killed" || self.status == "Timeout"
    }

    /// The contract's name for its verdict.
    pub fn verdict(&self) -> &'static str {
        match self.status.as_str() {
            "Killed" => "killed",
            "Timeout" if self.reason.starts_with("runaway") => "runaway",
            "Timeout" => "timeout",
            "Survived" => "survived",
            "NoCoverage" => "uncovered",
            _ => "skipped",
        }
    }
}

impl Report {
    /// The bytes that a `{start, end}` location stands for.
    pub fn range(source: &Source, location: &Value) -> Range<usize> {
        let point = |point: &Value| Point {
            line: point["line"].as_u64().unwrap() as usize,
            column: point["column"].as_u64().unwrap() as usize,
        };
        source.range((point(&location["start"]), point(&location["end"]))).expect("the location is in the file")
    }

    pub fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let json: Value = serde_json::from_str(&text).unwrap();
        let mut mutants = Vec::new();
        for (file, entry) in json["files"].as_object().unwrap() {
            let source = Source::new(entry["source"].as_str().unwrap());
            for mutant in entry["mutants"].as_array().unwrap() {
                let (text, range) = (
                    |key: &str| mutant[key].as_str().unwrap_or_default().to_owned(),
                    Self::range(&source, &mutant["location"]),
                );
                mutants.push(Mutant {
                    id: text("id"),
                    file: file.clone(),
                    line: mutant["location"]["start"]["line"].as_u64().unwrap() as usize,
                    function: text("description").trim_start_matches("in ").replace('`', ""),
                    operator: text("mutatorName"),
                    original: source.text[range.clone()].into(),
                    replacement: text("replacement"),
                    status: text("status"),
                    reason: text("statusReason"),
                    range,
                });
            }
        }
        Self { json, mutants }
    }

    /// The one mutant of `function` that makes this change.
    #[track_caller]
    pub fn find(&self, function: &str, original: &str, replacement: &str) -> &Mutant {
        let found: Vec<_> = self
            .of(function)
            .filter(|mutant| mutant.original == original && mutant.replacement == replacement)
            .collect();
        assert_eq!(
            found.len(),
            1,
            "`{original}` to `{replacement}` among {:?}",
            self.of(function).map(|mutant| (&mutant.original, &mutant.replacement)).collect::<Vec<_>>()
        );
        found[0]
    }

    pub fn of(&self, function: &str) -> impl Iterator<Item = &Mutant> {
        self.mutants.iter().filter(move |mutant| mutant.function == function)
    }

    /// The names of the tests that detect it, sorted.
    pub fn killers(&self, mutant: &Mutant) -> Vec<&str> {
        let entries = self.json["files"][&mutant.file]["mutants"].as_array().unwrap();
        let ids = entries.iter().find(|entry| entry["id"] == *mutant.id).unwrap()["killedBy"].as_array().unwrap();
        let files = self.json["testFiles"].as_object().unwrap().values();
        let tests = files.flat_map(|file| file["tests"].as_array().unwrap()).filter(|test| ids.contains(&test["id"]));
        let mut names: Vec<_> = tests.map(|test| test["name"].as_str().unwrap()).collect();
        names.sort_unstable();
        names
    }

    pub fn count(&self, verdict: &str) -> usize {
        self.mutants.iter().filter(|mutant| mutant.verdict() == verdict).count()
    }
}
