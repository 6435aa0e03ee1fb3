//! `matrix.csv`: a row for each mutant and each test that reaches it.

use std::collections::HashSet;

use super::Report;

/// A spreadsheet would take some first characters for a formula.
fn cell(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

pub fn render(report: &Report) -> String {
    let mut rows = String::from("mutant,place,operator,test_file,test,detects\n");
    let tests: Vec<_> =
        report.tests.iter().map(|test| format!("{},{}", cell(&test.source), cell(&test.name))).collect();
    for entry in &report.entries {
        let mutant = [&entry.id, &entry.place(), &entry.operator].map(|text| cell(text)).join(",");
        let killers: HashSet<_> = entry.killed_by.iter().collect();
        for test in &entry.covered_by {
            rows += &format!("{mutant},{},{}\n", tests[*test], killers.contains(test));
        }
    }
    rows
}
