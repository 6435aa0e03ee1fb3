//! What a run prints, beside libtest's own lines.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::{Gap, Report, text};
use crate::mutants::Unmutated;

const MOST_FUNCTIONS: usize = 10;

/// A line for each undetected mutant.
pub fn brief(report: &Report) -> String {
    let line = |(entry, finding): (_, &super::Finding)| {
        let (headline, change) = (text::headline(entry), text::change(&report.sources, entry));
        format!("{headline}: {change}; {}: {} [{} {}]\n", finding.gap.name(), finding.next, entry.operator, entry.id)
    };
    report.findings().into_iter().map(line).collect()
}

/// Each undetected mutant in full, where libtest does not show it as a failure.
pub fn in_full(report: &Report) -> String {
    let block = |(entry, finding)| {
        let explanation = text::explanation(&report.sources, entry, finding);
        format!("---- {} ----\n{explanation}\n\n", entry.name())
    };
    report.findings().into_iter().map(block).collect()
}

/// A line that counts the annotated places without mutants, by reason; or nothing.
pub fn unmutated(places: &[Unmutated]) -> String {
    let mut reasons: BTreeMap<&str, usize> = BTreeMap::new();
    for place in places {
        *reasons.entry(place.reason.split(':').next().unwrap_or_default()).or_default() += 1;
    }
    let counts: Vec<_> = reasons.iter().map(|(reason, count)| format!("{count} {reason}")).collect();
    if counts.is_empty() { String::new() } else { format!("not mutated: {}\n", counts.join(", ")) }
}

fn by_function(report: &Report) -> String {
    let findings = report.findings();
    let tally = |gaps: &mut dyn Iterator<Item = Gap>| {
        let mut counts = BTreeMap::<_, usize>::new();
        gaps.for_each(|gap| *counts.entry(gap).or_default() += 1);
        counts.iter().map(|(gap, count)| format!("{count} {}", gap.name())).collect::<Vec<_>>().join(", ")
    };
    let groups = findings.chunk_by(|(one, _), (other, _)| (&one.file, &one.function) == (&other.file, &other.function));
    let lines = groups.clone().take(MOST_FUNCTIONS).map(|group| {
        let (entry, gaps) = (group[0].0, tally(&mut group.iter().map(|(_, finding)| finding.gap)));
        format!("    {}:{} `{}`: {gaps}\n", entry.file, entry.location.0.line, entry.function)
    });
    let more = (groups.clone().count() > MOST_FUNCTIONS)
        .then(|| format!("    and {} more\n", groups.count() - MOST_FUNCTIONS));
    let Some((first, _)) = findings.first() else { return String::new() };
    format!(
        "to do: {}\n{}To watch one: --replay {}. To silence it: `// mutandis: equivalent({}) REASON` above its line.\n\n",
        tally(&mut findings.iter().map(|(_, finding)| finding.gap)),
        lines.chain(more).collect::<String>(),
        first.id,
        first.id,
    )
}

/// Lines that name the unsteady and the withheld tests, and the other packages that took part.
fn on_tests(report: &Report) -> String {
    let notes = report
        .notes
        .iter()
        .map(|(&test, note)| format!("`{}` in {} {note}\n", report.tests[test].name, report.tests[test].source));
    let mut detected: BTreeMap<&str, usize> = report.tests.iter().map(|test| (&*test.package, 0)).collect();
    for &test in report.entries.iter().filter_map(|entry| entry.killed_by.first()) {
        *detected.entry(&report.tests[test].package).or_default() += 1;
    }
    detected.retain(|package, _| report.package() != *package);
    notes
        .chain(detected.iter().map(|(package, count)| format!("the tests of `{package}` detected {count}\n")))
        .collect()
}

fn idle_tests(report: &Report) -> String {
    let killers: HashSet<_> = report.entries.iter().flat_map(|entry| &entry.killed_by).collect();
    let idle = report.tests.iter().enumerate().filter(|(place, _)| !killers.contains(place));
    let idle: Vec<_> = idle.map(|(_, test)| format!("    `{}` in {}\n", test.name, test.source)).collect();
    format!("tests that detect none of these mutants: {} of {}\n{}", idle.len(), report.tests.len(), idle.concat())
}

pub fn summary(report: &Report, written: &[PathBuf]) -> String {
    let milliseconds: u64 =
        ["setup", "initialRun", "mutation"].iter().filter_map(|&part| report.performance.get(part)).sum();
    let mut lines = by_function(report);
    lines.extend(
        report.warnings.iter().map(|warning| format!("warning: {}:{}: {}\n", warning.file, warning.line, warning.text)),
    );
    lines += &format!(
        "mutandis: {} mutants in {:.1}s: {}\n",
        report.entries.len(),
        milliseconds as f64 / 1e3,
        text::counts(report)
    );
    lines.extend(text::score(report).map(|score| score + "\n"));
    lines.extend(report.shard.map(|(number, count)| format!("this is shard {number} of {count}\n")));
    lines.extend([on_tests(report), unmutated(&report.unmutated)]);
    lines.extend((report.has_matrix() && !report.is_interrupted()).then(|| idle_tests(report)));
    lines.extend(written.iter().map(|path| format!("report: {}\n", path.display())));
    text::printable(&lines)
}
