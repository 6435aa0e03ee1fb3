//! Workflow commands, which GitHub Actions shows beside the lines of a pull request.

use std::collections::HashSet;

use super::{Report, text};

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// GitHub shows only a step's first ten, so each line gets its most useful one.
pub fn render(report: &Report) -> String {
    let file = |file: &str| property(&format!("{}{file}", report.repository_prefix));
    let (mut commands, mut annotated) = (String::new(), HashSet::new());
    for (entry, finding) in report.findings() {
        let (start, end) = entry.location;
        if annotated.insert((&entry.file, start.line)) {
            let extent = match start.line == end.line {
                true => format!("col={},endColumn={}", start.column, end.column),
                false => format!("endLine={}", end.line),
            };
            let title = property(&format!("Mutant {} {} in {}", entry.id, entry.status.name(), entry.function));
            let remark = data(&text::remark(&report.sources, entry, finding));
            commands +=
                &format!("::warning file={},line={},{extent},title={title}::{remark}\n", file(&entry.file), start.line);
        }
    }
    for warning in &report.warnings {
        commands += &format!("::notice file={},line={}::{}\n", file(&warning.file), warning.line, data(&warning.text));
    }
    commands
}
