//! What a run prints, beside libtest's own lines.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Outcome, advice};
use crate::mutants::{Catalogue, Mutant};
use crate::verdict::Verdict;

const MOST_LINES: usize = 6;

/// How much of a line is shown on each side of a change.
const MARGIN: usize = 100;

fn numbered(sign: char, first: usize, text: &str) -> String {
    let lines: Vec<_> = text
        .split('\n')
        .map(|line| line.trim_end().replace(|c: char| c.is_control() && c != '\t', "\u{fffd}"))
        .collect();
    let shown = lines.iter().take(MOST_LINES).zip(first..).map(|(line, number)| format!("{number:>5} {sign} {line}\n"));
    let hidden =
        (lines.len() > MOST_LINES).then(|| format!("      {sign} ({} more lines)\n", lines.len() - MOST_LINES));
    shown.chain(hidden).collect()
}

pub fn undetected(mutant: &Mutant, verdict: &Verdict, catalogue: &Catalogue) -> String {
    let text = &catalogue.sources[&mutant.file].text;
    let (before, after) = (&text[..mutant.range.start], &text[mutant.range.end..]);
    let before = &before[before
        .char_indices()
        .rev()
        .take(MARGIN)
        .take_while(|&(_, c)| c != '\n')
        .last()
        .map_or(before.len(), |(at, _)| at)..];
    let after: String = after.chars().take(MARGIN).take_while(|&c| c != '\n').collect();
    let version = |sign, middle: &str| numbered(sign, mutant.location.0.line, &[before, middle, &after].concat());
    let (seen, next) = advice::for_undetected(mutant, verdict).unwrap_or_default();
    let (original, mutated) = (version('-', &text[mutant.range.clone()]), version('+', &mutant.replacement));
    format!("{}: {} in `{}`\n{original}{mutated}{seen}\nnext: {next}", mutant.place(), verdict.name(), mutant.function)
}

/// A line that counts the annotated places without mutants, by reason; or nothing.
pub fn unmutated(catalogue: &Catalogue) -> String {
    let mut reasons: BTreeMap<&str, usize> = BTreeMap::new();
    for place in &catalogue.unmutated {
        *reasons.entry(place.reason.split(':').next().unwrap_or_default()).or_default() += 1;
    }
    let counts: Vec<_> = reasons.iter().map(|(reason, count)| format!("{count} {reason}")).collect();
    if counts.is_empty() { String::new() } else { format!("not mutated: {}\n", counts.join(", ")) }
}

/// Lines that name the unsteady and the withheld tests, and the other packages that took part.
fn on_tests(outcome: &Outcome) -> String {
    let unsteady = outcome.tests.iter().filter_map(|probed| {
        Some(format!("`{}` in {} {}\n", probed.test.name, probed.test.source, advice::for_unsteady(probed)?))
    });
    let mut detected: BTreeMap<&str, usize> =
        outcome.tests.iter().map(|probed| (&*probed.test.package.name, 0)).collect();
    for probed in outcome.verdicts.iter().filter_map(Verdict::detected_by) {
        *detected.entry(&probed.test.package.name).or_default() += 1;
    }
    detected.remove(outcome.project.build.package);
    unsteady
        .chain(outcome.withheld.iter().map(|probed| advice::for_unconfined(probed) + "\n"))
        .chain(detected.iter().map(|(package, count)| format!("the tests of `{package}` detected {count}\n")))
        .collect()
}

pub fn summary(outcome: &Outcome, report: &Path) -> String {
    let count = |wanted: &dyn Fn(&Verdict) -> bool| outcome.verdicts.iter().filter(|verdict| wanted(verdict)).count();
    let counts = Verdict::NAMES.map(|name| format!("{} {name}", count(&|verdict| verdict.name() == name)));
    let (detected, undetected) = (count(&|verdict| verdict.detected_by().is_some()), count(&Verdict::is_undetected));
    let score = match (1000 * detected).checked_div(detected + undetected) {
        _ if outcome.interrupted => {
            format!("interrupted: {} mutants have no verdict\n", count(&|verdict| matches!(verdict, Verdict::Pending)))
        }
        // Rounded down, so that 100% means all.
        Some(permille) => {
            format!("score: {}.{}% ({detected} of {} detected)\n", permille / 10, permille % 10, detected + undetected)
        }
        None => String::new(),
    };
    let (total, seconds) = (outcome.verdicts.len(), outcome.times.total.as_secs_f64());
    format!(
        "mutandis: {total} mutants in {seconds:.1}s: {}\n{score}{}{}report: {}\n",
        counts.join(", "),
        on_tests(outcome),
        unmutated(outcome.catalogue),
        report.display()
    )
}
