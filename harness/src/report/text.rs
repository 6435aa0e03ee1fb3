//! The wording that several formats share.

use super::{Entry, Finding, Report, Status};
use crate::source::Sources;

const MOST_LINES: usize = 6;

/// How much of a line is shown on each side of a change.
const MARGIN: usize = 100;

const LONGEST_QUOTE: usize = 60;

/// Source text must not steer a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t' && c != '\n', "\u{fffd}")
}

/// Code on one short line, between backticks.
pub fn quote(code: &str) -> String {
    let mut characters = code.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars);
    let start: String = characters.by_ref().take(LONGEST_QUOTE).collect();
    format!("`{}{}`", printable(&start), if characters.next().is_some() { "…" } else { "" })
}

/// For XML and HTML.
pub fn escape(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// The text before the mutant, what it replaces, and the text after.
fn split<'a>(sources: &'a Sources, entry: &Entry) -> [&'a str; 3] {
    let source = &sources[&entry.file];
    let range = source.range(entry.location).expect("a mutant lies in its file");
    [&source.text[..range.start], &source.text[range.clone()], &source.text[range.end..]]
}

pub fn change(sources: &Sources, entry: &Entry) -> String {
    match split(sources, entry)[1] {
        _ if entry.operator == "body" => format!("the body becomes {}", quote(&entry.replacement)),
        original if entry.replacement.is_empty() => format!("{} is deleted", quote(original)),
        original => format!("{} becomes {}", quote(original), quote(&entry.replacement)),
    }
}

fn numbered(sign: char, first: usize, text: &str) -> String {
    let lines: Vec<_> = text.split('\n').collect();
    let shown = lines.iter().take(MOST_LINES).zip(first..);
    let shown = shown.map(|(line, number)| format!("{number:>5} {sign} {}\n", printable(line.trim_end())));
    let hidden =
        (lines.len() > MOST_LINES).then(|| format!("      {sign} ({} more lines)\n", lines.len() - MOST_LINES));
    shown.chain(hidden).collect()
}

/// The lines before and after, each with its number.
pub fn diff(sources: &Sources, entry: &Entry) -> String {
    let [before, original, after] = split(sources, entry);
    let start = before.char_indices().rev().take(MARGIN).take_while(|&(_, c)| c != '\n').last();
    let before = &before[start.map_or(before.len(), |(at, _)| at)..];
    let after: String = after.chars().take(MARGIN).take_while(|&c| c != '\n').collect();
    let version = |sign, middle: &str| numbered(sign, entry.location.0.line, &[before, middle, &after].concat());
    version('-', original) + &version('+', &entry.replacement)
}

pub fn headline(entry: &Entry) -> String {
    format!("{}: {} in `{}`", entry.place(), entry.status.name(), entry.function)
}

pub fn explanation(sources: &Sources, entry: &Entry, Finding { gap, seen, next }: &Finding) -> String {
    format!("{}\n{}{}: {seen}\nnext: {next}", headline(entry), diff(sources, entry), gap.name())
}

/// For a reader who is shown the line.
pub fn remark(sources: &Sources, entry: &Entry, Finding { gap, seen, next }: &Finding) -> String {
    format!("{}\n{}: {seen}\nnext: {next}", change(sources, entry), gap.name())
}

pub fn counts(report: &Report) -> String {
    let count = |&status: &Status| format!("{} {}", report.count(|other| other == status), status.name());
    Status::ALL.iter().filter(|&&status| status != Status::Pending).map(count).collect::<Vec<_>>().join(", ")
}

/// `None` if no mutant counts.
pub fn score(report: &Report) -> Option<String> {
    if let pending @ 1.. = report.count(|status| status == Status::Pending) {
        return Some(format!("interrupted: {pending} mutants have no verdict; the same command resumes"));
    }
    let (detected, all) = report.score();
    // Rounded down, so that 100% means all.
    let permille = (1000 * detected).checked_div(all)?;
    let mut line = format!("score: {}.{}% ({detected} of {all} detected)", permille / 10, permille % 10);
    if let Some((least, is_met)) = report.gate.min_score.zip(report.meets_minimum()) {
        line += &format!(", {} the minimum of {least}%", if is_met { "which meets" } else { "below" });
    }
    if report.gate.has_list {
        let known = report.entries.iter().filter(|entry| entry.is_known).count();
        line += &format!("; of the undetected, {known} known and {} new", all - detected - known);
    }
    Some(line)
}
