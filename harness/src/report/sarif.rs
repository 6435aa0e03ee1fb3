//! `report.sarif`, in SARIF 2.1.0: a result for each undetected mutant.

use super::{Entry, Finding, Gap, Report, text};
use crate::json::{Member, Written, object, object_with};

fn uri(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes().map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}

fn result(report: &Report, entry: &Entry, finding: &Finding) -> Written {
    let (start, end) = entry.location;
    let region = [
        ("startLine", &start.line),
        ("startColumn", &start.column),
        ("endLine", &end.line),
        ("endColumn", &end.column),
    ];
    let location = object(&[
        ("artifactLocation", &object(&[("uri", &uri(&format!("{}{}", report.repository_prefix, entry.file)))])),
        ("region", &object(&region.map(|(name, number)| (name, number as _)))),
    ]);
    // Braces would mark a placeholder, and brackets before a parenthesis a link.
    let text =
        text::remark(&report.sources, entry, finding).replace('{', "{{").replace('}', "}}").replace("](", "\\](");
    let level = if finding.gap == Gap::TuningConstant { "note" } else { "warning" };
    let members: [Member; 5] = [
        ("ruleId", &entry.operator),
        ("level", &level),
        ("message", &object(&[("text", &text)])),
        ("locations", &[object(&[("physicalLocation", &location)])]),
        ("partialFingerprints", &object(&[("mutandisId/v1", &entry.id)])),
    ];
    let suppressions = [object(&[("kind", &"external"), ("justification", &"a known survivor")])];
    object_with(&members, &[(entry.is_known, ("suppressions", &suppressions))])
}

pub fn render(report: &Report) -> String {
    let found = || report.entries.iter().filter_map(|entry| Some((entry, entry.finding.as_ref()?)));
    let operators = crate::order::tally(found().map(|(entry, _)| &*entry.operator).collect());
    let rules = operators.iter().map(|(operator, _)| {
        let text = format!("No test detects a `{operator}` mutant");
        object(&[("id", operator), ("shortDescription", &object(&[("text", &text)]))])
    });
    let (rules, version) = (rules.collect::<Vec<_>>(), env!("CARGO_PKG_VERSION"));
    let driver = object(&[("name", &"mutandis"), ("version", &version), ("rules", &rules)]);
    let results: Vec<_> = found().map(|(entry, finding)| result(report, entry, finding)).collect();
    let run = object(&[
        ("tool", &object(&[("driver", &driver)])),
        ("columnKind", &"unicodeCodePoints"),
        ("results", &results),
    ]);
    object(&[("version", &"2.1.0"), ("$schema", &"https://json.schemastore.org/sarif-2.1.0.json"), ("runs", &[run])]).0
}
