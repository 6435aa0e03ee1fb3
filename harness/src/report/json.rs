//! `report.json`, in Stryker's mutation-testing-report schema.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Entry, Finding, Report, Status};
use crate::source::Point;

fn position(point: Point) -> Value {
    json!({ "line": point.line, "column": point.column })
}

/// `json!` would copy the values that it is given.
fn object<const N: usize>(entries: [(&str, Value); N]) -> Value {
    entries.into_iter().collect()
}

fn mutant(entry: &Entry) -> Value {
    let mut mutant = object([
        ("id", entry.id.as_str().into()),
        ("mutatorName", entry.operator.as_str().into()),
        ("description", format!("in `{}`", entry.function).into()),
        ("location", object([("start", position(entry.location.0)), ("end", position(entry.location.1))])),
        ("replacement", entry.replacement.as_str().into()),
        ("status", entry.status.in_schema().into()),
    ]);
    if let Some(Finding { gap, seen, next }) = &entry.finding {
        mutant["statusReason"] = format!("{seen}; {next}").into();
        mutant["finding"] = json!({ "kind": gap.name(), "seen": seen, "next": next, "known": entry.is_known });
    } else if !entry.reason.is_empty() {
        mutant["statusReason"] = entry.reason.as_str().into();
    }
    if !entry.killed_by.is_empty() {
        mutant["killedBy"] = entry.killed_by.iter().map(usize::to_string).collect();
    }
    if !entry.covered_by.is_empty() || entry.status == Status::Survived {
        mutant["coveredBy"] = entry.covered_by.iter().map(usize::to_string).collect();
    }
    mutant
}

pub fn render(report: &Report) -> String {
    let (mut mutants, mut test_files) = (BTreeMap::<&str, Vec<Value>>::new(), BTreeMap::<&str, Vec<Value>>::new());
    for entry in &report.entries {
        mutants.entry(&entry.file).or_default().push(mutant(entry));
    }
    for (place, test) in report.tests.iter().enumerate() {
        let mut entry = json!({ "id": place.to_string(), "name": test.name, "package": test.package });
        if let Some(note) = report.notes.get(&place) {
            entry["note"] = note.as_str().into();
        }
        test_files.entry(&test.source).or_default().push(entry);
    }
    let files = report.sources.iter().map(|(file, source)| {
        let mutants = mutants.remove(file.as_str()).unwrap_or_default();
        (
            file,
            object([("language", "rust".into()), ("source", source.text.as_str().into()), ("mutants", mutants.into())]),
        )
    });
    let unmutated = report.unmutated.iter().map(|place| {
        json!({ "file": place.file, "position": position(place.at), "function": place.function, "reason": place.reason })
    });
    let warnings = report
        .warnings
        .iter()
        .map(|warning| json!({ "file": warning.file, "line": warning.line, "text": warning.text }));
    let document = object([
        ("schemaVersion", "2".into()),
        ("thresholds", json!({ "high": 80, "low": 60 })),
        ("framework", json!({ "name": "mutandis", "version": env!("CARGO_PKG_VERSION") })),
        ("projectRoot", report.project_root.as_str().into()),
        ("repositoryPrefix", report.repository_prefix.as_str().into()),
        ("config", report.config.clone()),
        ("shard", json!(report.shard)),
        ("gate", json!({ "minScore": report.gate.min_score, "knownList": report.gate.has_list })),
        ("performance", json!(report.performance)),
        ("files", files.collect()),
        ("testFiles", test_files.into_iter().map(|(file, tests)| (file, object([("tests", tests.into())]))).collect()),
        ("unmutated", unmutated.collect()),
        ("warnings", warnings.collect()),
    ]);
    serde_json::to_string(&document).expect("a value can be written")
}
