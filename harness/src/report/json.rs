//! `report.json`, in Stryker's mutation-testing-report schema.

use super::{Entry, Finding, Report, Status};
use crate::json::{Member, Written, object, object_with, table};
use crate::order::Order;
use crate::source::Point;

fn position(point: Point) -> Written {
    object(&[("line", &point.line), ("column", &point.column)])
}

fn mutant(entry: &Entry) -> Written {
    let (description, status) = (format!("in `{}`", entry.function), entry.status.in_schema());
    let location = object(&[("start", &position(entry.location.0)), ("end", &position(entry.location.1))]);
    let reason = entry
        .finding
        .as_ref()
        .map_or_else(|| entry.reason.clone(), |Finding { seen, next, .. }| format!("{seen}; {next}"));
    let finding = entry.finding.as_ref().map(|Finding { gap, seen, next }| {
        object(&[("kind", &gap.name()), ("seen", seen), ("next", next), ("known", &entry.is_known)])
    });
    let ids = |tests: &[usize]| tests.iter().map(usize::to_string).collect::<Vec<_>>();
    let (killed_by, covered_by) = (ids(&entry.killed_by), ids(&entry.covered_by));
    let members: [Member; 6] = [
        ("id", &entry.id),
        ("mutatorName", &entry.operator),
        ("description", &description),
        ("location", &location),
        ("replacement", &entry.replacement),
        ("status", &status),
    ];
    let optional: [(bool, Member); 4] = [
        (!reason.is_empty(), ("statusReason", &reason)),
        (finding.is_some(), ("finding", &finding)),
        (!killed_by.is_empty(), ("killedBy", &killed_by)),
        (!covered_by.is_empty() || entry.status == Status::Survived, ("coveredBy", &covered_by)),
    ];
    object_with(&members, &optional)
}

fn files(report: &Report) -> Written {
    let files = report.sources.iter().map(|(file, source)| {
        let rest = &report.entries[report.entries.partition_point(|entry| entry.file < *file)..];
        let mutants: Vec<_> = rest.iter().take_while(|entry| entry.file == *file).map(mutant).collect();
        (&**file, object(&[("language", &"rust"), ("source", &source.text), ("mutants", &mutants)]))
    });
    table(&files.collect::<Vec<_>>())
}

fn test_files(report: &Report) -> Written {
    let test = |&place: &usize| {
        let (test, id, note) = (&report.tests[place], place.to_string(), report.notes.get(&place));
        object_with(
            &[("id", &id), ("name", &test.name), ("package", &test.package)],
            &[(note.is_some(), ("note", &note))],
        )
    };
    let (source_of, mut places) =
        (|&place: &usize| &*report.tests[place].source, Vec::from_iter(0..report.tests.len()));
    places.order_by_key(source_of);
    let files = places.chunk_by(|one, other| source_of(one) == source_of(other));
    let files =
        files.map(|alike| (source_of(&alike[0]), object(&[("tests", &Vec::from_iter(alike.iter().map(test)))])));
    table(&files.collect::<Vec<_>>())
}

pub fn render(report: &Report) -> String {
    let unmutated = report.unmutated.iter().map(|place| {
        let (file, at) = (&place.file, &position(place.at));
        object(&[("file", file), ("position", at), ("function", &place.function), ("reason", &place.reason)])
    });
    let warnings =
        report.warnings.iter().map(|one| object(&[("file", &one.file), ("line", &one.line), ("text", &one.text)]));
    let mut performance = report.performance;
    let document = object(&[
        ("schemaVersion", &"2"),
        ("thresholds", &object(&[("high", &80), ("low", &60)])),
        ("framework", &object(&[("name", &"mutandis"), ("version", &env!("CARGO_PKG_VERSION"))])),
        ("projectRoot", &report.project_root),
        ("repositoryPrefix", &report.repository_prefix),
        ("config", &object(&report.config.members())),
        ("shard", &report.shard.map(|(number, count)| [number, count])),
        ("gate", &object(&[("minScore", &report.gate.min_score), ("knownList", &report.gate.has_list)])),
        ("performance", &object(&performance.fields().map(|(name, amount)| (name, &*amount as _)))),
        ("files", &files(report)),
        ("testFiles", &test_files(report)),
        ("unmutated", &unmutated.collect::<Vec<_>>()),
        ("warnings", &warnings.collect::<Vec<_>>()),
    ]);
    document.0
}
