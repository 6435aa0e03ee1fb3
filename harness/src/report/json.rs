//! `report.json`, in Stryker's mutation-testing-report schema.

use serde_json::{Value, json};

use super::{Entry, Finding, Report, Status};
use crate::order::Order;
use crate::source::Point;

fn position(point: Point) -> Value {
    json!({ "line": point.line, "column": point.column })
}

/// `json!` would copy the values that it is given.
fn object<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let mut object = serde_json::Map::new();
    for (key, value) in entries {
        object.insert(key.into(), value);
    }
    object.into()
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
    let test = |&place: &usize| {
        let test = &report.tests[place];
        let mut entry = json!({ "id": place.to_string(), "name": test.name, "package": test.package });
        if let Some(note) = report.notes.get(&place) {
            entry["note"] = note.as_str().into();
        }
        entry
    };
    let (source_of, mut places) =
        (|&place: &usize| &*report.tests[place].source, Vec::from_iter(0..report.tests.len()));
    places.order_by_key(source_of);
    let test_files = places.chunk_by(|one, other| source_of(one) == source_of(other));
    let test_files =
        test_files.map(|alike| (source_of(&alike[0]), object([("tests", alike.iter().map(test).collect())])));
    let files = report.sources.iter().map(|(file, source)| {
        let rest = &report.entries[report.entries.partition_point(|entry| entry.file < *file)..];
        let mutants = rest.iter().take_while(|entry| entry.file == *file).map(mutant).collect();
        (&**file, object([("language", "rust".into()), ("source", source.text.as_str().into()), ("mutants", mutants)]))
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
        ("performance", object({ report.performance }.fields().map(|(name, amount)| (name, (*amount).into())))),
        ("files", object(files)),
        ("testFiles", object(test_files)),
        ("unmutated", unmutated.collect()),
        ("warnings", warnings.collect()),
    ]);
    serde_json::to_string(&document).expect("a value can be written")
}
