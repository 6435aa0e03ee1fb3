//! `report.md`: a summary for a pull request or a job's page.

use super::{Report, text};

/// So that it fits in a comment on GitHub.
const MOST_BYTES: usize = 50_000;

/// Keeps what is between backticks as code. Neither that nor the rest can then hold markup.
fn inline(message: &str) -> String {
    let part = |(place, part): (usize, &str)| match place % 2 {
        1 if !part.trim().is_empty() => format!("`{part}`"),
        _ => part.chars().flat_map(|c| "\\*_[]<>&#|~@$!".contains(c).then_some('\\').into_iter().chain([c])).collect(),
    };
    // Two spans must not touch, or their backticks would join.
    text::printable(message)
        .replace('\n', " ")
        .split('`')
        .enumerate()
        .map(part)
        .collect::<String>()
        .replace("``", "` `")
}

pub fn render(report: &Report) -> String {
    let package = report.package();
    let mut page = format!("## {}\n\n", inline(&format!("Mutants of `{package}`")));
    page.extend(text::score(report).map(|score| format!("**{}**\n\n", inline(&score))));
    page += &format!("{}\n\n", text::counts(report));
    for warning in &report.warnings {
        page += &format!("{}\n\n", inline(&format!("Warning: `{}:{}`: {}", warning.file, warning.line, warning.text)));
    }
    let (findings, mut function) = (report.findings(), None);
    for (shown, &(entry, finding)) in findings.iter().enumerate() {
        if page.len() > MOST_BYTES {
            return page + &format!("{} more are in `report.html`.\n", findings.len() - shown);
        }
        if function.replace((&entry.file, &entry.function)) != Some((&entry.file, &entry.function)) {
            page += &format!("### {}\n\n", inline(&format!("`{}` in `{}`", entry.function, entry.file)));
        }
        // Each line of code starts with a sign, so none can close the fence.
        let diff: String = text::diff(&report.sources, entry)
            .lines()
            .map(|line| format!("{}\n", line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit())))
            .collect();
        let seen = inline(&format!(
            "Line {}, `{}`, {}: {}.",
            entry.location.0.line,
            entry.id,
            finding.gap.name(),
            finding.seen
        ));
        page += &format!("{seen}\n\n```diff\n{diff}```\n\nNext: {}.\n\n", inline(&finding.next));
    }
    page
}
