//! `report.json`, in Stryker's mutation-testing-report schema.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::{fs, io};

use serde_json::{Value, json};

use super::{Outcome, advice};
use crate::arguments::Arguments;
use crate::baseline::Probed;
use crate::error::{Context, Result};
use crate::mutants::Mutant;
use crate::source::Point;
use crate::verdict::Verdict;

/// A run that ends without verdicts must not leave the last run's in place.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result.context(format_args!("replace {}", path.display())),
    }
}

fn position(point: Point) -> Value {
    json!({ "line": point.line, "column": point.column })
}

/// `json!` would copy the values that it is given.
fn object<const N: usize>(entries: [(&str, Value); N]) -> Value {
    entries.into_iter().collect()
}

fn entry(mutant: &Mutant, verdict: &Verdict, test_id: impl Fn(&Probed) -> Value) -> Value {
    let advice = advice::for_undetected(mutant, verdict).map(|(seen, next)| format!("{seen}; {next}"));
    let (status, reason) = match verdict {
        Verdict::Killed(_) => ("Killed", None),
        Verdict::Runaway(_, cause) => ("Timeout", Some(format!("runaway: {cause}"))),
        Verdict::Timeout(_, cause) => ("Timeout", Some(format!("timeout, confirmed alone: {cause}"))),
        Verdict::Pending => ("Pending", None),
        Verdict::Survived { .. } => ("Survived", advice),
        Verdict::Uncovered(_) => ("NoCoverage", advice),
        Verdict::Skipped(reason) => ("Ignored", Some(reason.clone())),
    };
    let mut entry = object([
        ("id", mutant.id.as_str().into()),
        ("mutatorName", mutant.operator.as_str().into()),
        ("description", format!("in `{}`", mutant.function).into()),
        ("location", object([("start", position(mutant.location.0)), ("end", position(mutant.location.1))])),
        ("replacement", mutant.replacement.as_str().into()),
        ("status", status.into()),
    ]);
    if let Some(reason) = reason {
        entry["statusReason"] = reason.into();
    }
    if let Some(test) = verdict.detected_by() {
        entry["killedBy"] = vec![test_id(test)].into();
    }
    if let Verdict::Survived { reached_by, .. } = verdict {
        entry["coveredBy"] = reached_by.iter().map(|test| test_id(test)).collect();
    }
    entry
}

fn performance(Outcome { times, .. }: &Outcome, arguments: &Arguments) -> Value {
    let setup = times.total.saturating_sub(times.baseline + times.judging);
    let parts =
        [("setup", setup), ("initialRun", times.baseline), ("mutation", times.judging), ("inTests", times.in_tests)];
    let parts = parts.map(|(name, time)| (name, time.as_millis() as u64));
    parts.into_iter().chain([("workers", arguments.threads() as u64)]).collect()
}

fn document(outcome: &Outcome, arguments: &Arguments) -> Value {
    let Outcome { project, catalogue, verdicts, tests, .. } = outcome;
    let ids: HashMap<*const Probed, String> =
        tests.iter().enumerate().map(|(place, &test)| (std::ptr::from_ref(test), place.to_string())).collect();
    let test_id = |test: &Probed| Value::from(ids[&std::ptr::from_ref(test)].as_str());
    let (mut mutants, mut test_files) = (BTreeMap::<&str, Vec<Value>>::new(), BTreeMap::<&str, Vec<Value>>::new());
    for (mutant, verdict) in catalogue.mutants.iter().zip(verdicts) {
        mutants.entry(&mutant.file).or_default().push(entry(mutant, verdict, test_id));
    }
    for probed in tests {
        let mut test = json!({ "id": test_id(probed), "name": probed.test.name, "package": probed.test.package.name });
        if let Some(note) = advice::for_unsteady(probed) {
            test["note"] = note.into();
        }
        test_files.entry(&probed.test.source).or_default().push(test);
    }
    let files = catalogue.sources.iter().map(|(file, source)| {
        let mutants = mutants.remove(file.as_str()).unwrap_or_default();
        (
            file,
            object([("language", "rust".into()), ("source", source.text.as_str().into()), ("mutants", mutants.into())]),
        )
    });
    let unmutated = catalogue.unmutated.iter().map(|place| json!({ "file": place.file, "position": position(place.at), "function": place.function, "reason": place.reason }));
    let others = project.test_packages(&arguments.test_packages).unwrap_or_default();
    let config = object([
        ("package", project.build.package.into()),
        ("features", project.build.features.into()),
        ("cargoArguments", project.profile_arguments.clone().into()),
        ("doctests", (!arguments.no_doc).into()),
        ("testPackages", others.iter().map(|package| package.name.as_str()).collect()),
    ]);
    object([
        ("schemaVersion", "2".into()),
        ("thresholds", json!({ "high": 80, "low": 60 })),
        ("framework", json!({ "name": "mutandis", "version": env!("CARGO_PKG_VERSION") })),
        ("projectRoot", arguments.project_root.as_ref().unwrap_or(&project.workspace_root).to_string_lossy().into()),
        ("config", config),
        ("performance", performance(outcome, arguments)),
        ("files", files.collect()),
        ("testFiles", test_files.into_iter().map(|(file, tests)| (file, object([("tests", tests.into())]))).collect()),
        ("unmutated", unmutated.collect()),
    ])
}

/// Readers see the whole report or none.
pub fn write(outcome: &Outcome, arguments: &Arguments, path: &Path) -> Result<()> {
    let partial = path.with_extension(format!("{}.partial", std::process::id()));
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::write(&partial, serde_json::to_vec(&document(outcome, arguments))?)?;
        fs::rename(&partial, path)
    };
    write().context(format_args!("write {}", path.display()))
}
