//! What a run prints, beside libtest's own lines.

use std::collections::HashSet;
use std::path::PathBuf;

use super::{Entry, Finding, Gap, Performance, Report, text};
use crate::mutants::Unmutated;
use crate::order;

const MOST_FUNCTIONS: usize = 10;

/// A line for each undetected mutant.
pub fn brief(report: &Report) -> String {
    let line = |(entry, finding): (_, &Finding)| {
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
    let reasons = order::tally(places.iter().map(|place| place.reason.split(':').next().unwrap_or_default()).collect());
    let counts: Vec<_> = reasons.iter().map(|(reason, count)| format!("{count} {reason}")).collect();
    if counts.is_empty() { String::new() } else { format!("not mutated: {}\n", counts.join(", ")) }
}

fn by_function(report: &Report) -> String {
    let findings = report.findings();
    let tally = |findings: &[(&Entry, &Finding)]| {
        let counts =
            Gap::ALL.map(|gap| (findings.iter().filter(|(_, finding)| finding.gap == gap).count(), gap.name()));
        let counts = counts.iter().filter(|(count, _)| *count > 0).map(|(count, name)| format!("{count} {name}"));
        counts.collect::<Vec<_>>().join(", ")
    };
    let groups = findings.chunk_by(|(one, _), (other, _)| (&one.file, &one.function) == (&other.file, &other.function));
    let lines = groups.clone().take(MOST_FUNCTIONS).map(|group| {
        let (entry, gaps) = (group[0].0, tally(group));
        format!("    {}:{} `{}`: {gaps}\n", entry.file, entry.location.0.line, entry.function)
    });
    let more = (groups.clone().count() > MOST_FUNCTIONS)
        .then(|| format!("    and {} more\n", groups.count() - MOST_FUNCTIONS));
    let Some((first, _)) = findings.first() else { return String::new() };
    format!(
        "to do: {}\n{}To watch one: --replay {}. To silence it: `// mutandis: equivalent({}) REASON` above its line.\n\n",
        tally(&findings),
        lines.chain(more).collect::<String>(),
        first.id,
        first.id,
    )
}

/// Lines that name the unsteady and the withheld tests, and the other packages that took part.
fn on_tests(report: &Report) -> String {
    let notes = report.tests.iter().enumerate().filter_map(|(place, test)| {
        Some(format!("`{}` in {} {}\n", test.name, test.source, report.notes.get(&place)?))
    });
    let packages = order::tally(report.tests.iter().map(|test| &*test.package).collect());
    let others = packages.into_iter().filter(|&(package, _)| package != report.package()).map(|(package, _)| {
        let killers = report.entries.iter().filter_map(|entry| entry.killed_by.first());
        let count = killers.filter(|&&test| report.tests[test].package == package).count();
        format!("the tests of `{package}` detected {count}\n")
    });
    notes.chain(others).collect()
}

fn idle_tests(report: &Report) -> String {
    let killers: HashSet<_> = report.entries.iter().flat_map(|entry| &entry.killed_by).collect();
    let idle = report.tests.iter().enumerate().filter(|(place, _)| !killers.contains(place));
    let idle: Vec<_> = idle.map(|(_, test)| format!("    `{}` in {}\n", test.name, test.source)).collect();
    format!("tests that detect none of these mutants: {} of {}\n{}", idle.len(), report.tests.len(), idle.concat())
}

pub fn summary(report: &Report, written: &[PathBuf]) -> String {
    let Performance { setup, initial_run, mutation, .. } = report.performance;
    let mut lines = by_function(report);
    lines.extend(
        report.warnings.iter().map(|warning| format!("warning: {}:{}: {}\n", warning.file, warning.line, warning.text)),
    );
    lines += &format!(
        "mutandis: {} mutants in {:.1}s: {}\n",
        report.entries.len(),
        (setup + initial_run + mutation) as f64 / 1e3,
        text::counts(report)
    );
    lines.extend(text::score(report).map(|score| score + "\n"));
    lines.extend(report.shard.map(|(number, count)| format!("this is shard {number} of {count}\n")));
    lines.extend([on_tests(report), unmutated(&report.unmutated)]);
    lines.extend((report.has_matrix() && !report.is_interrupted()).then(|| idle_tests(report)));
    lines.extend(written.iter().map(|path| format!("report: {}\n", path.display())));
    text::printable(&lines)
}
