//! `report.sarif`, in SARIF 2.1.0: a result for each undetected mutant.

use serde_json::json;

use super::{Gap, Report, text};

fn uri(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes().map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}

pub fn render(report: &Report) -> String {
    let found = || report.entries.iter().filter_map(|entry| Some((entry, entry.finding.as_ref()?)));
    let operators = crate::order::tally(found().map(|(entry, _)| &*entry.operator).collect());
    let rules = operators.iter().map(|&(operator, _)| {
        json!({ "id": operator, "shortDescription": { "text": format!("No test detects a `{operator}` mutant") } })
    });
    let results = found().map(|(entry, finding)| {
        let (start, end) = entry.location;
        let location = json!({
            "artifactLocation": { "uri": uri(&format!("{}{}", report.repository_prefix, entry.file)) },
            "region": { "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column },
        });
        let mut result = json!({
            "ruleId": entry.operator,
            "level": if finding.gap == Gap::TuningConstant { "note" } else { "warning" },
            // Braces would mark a placeholder, and brackets before a parenthesis a link.
            "message": { "text": text::remark(&report.sources, entry, finding).replace('{', "{{").replace('}', "}}").replace("](", "\\](") },
            "locations": [{ "physicalLocation": location }],
            "partialFingerprints": { "mutandisId/v1": entry.id },
        });
        if entry.is_known {
            result["suppressions"] = json!([{ "kind": "external", "justification": "a known survivor" }]);
        }
        result
    });
    let driver =
        json!({ "name": "mutandis", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>() });
    let run = json!({ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results.collect::<Vec<_>>() });
    json!({ "version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": [run] }).to_string()
}
