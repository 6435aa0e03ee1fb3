//! `junit.xml`: a suite for each file, and a case for each mutant.

use super::Report;
use super::text::{self, escape};
use crate::trials::Showing;

pub fn render(report: &Report) -> String {
    let (mut xml, is_lenient) = (String::new(), report.is_lenient());
    let (mut all_failed, package) = (0, escape(report.package()));
    for entries in report.entries.chunk_by(|one, other| one.file == other.file) {
        let (mut cases, mut failed, mut skipped, file) = (String::new(), 0, 0, escape(&entries[0].file));
        for entry in entries {
            let inside =
                match Showing::of(entry, |finding| text::explanation(&report.sources, entry, finding), is_lenient) {
                    Showing::Passed | Showing::LeftOut => String::new(),
                    Showing::Failed(text) => {
                        failed += 1;
                        let message = escape(&text::change(&report.sources, entry));
                        format!(
                            r#"<failure type="{}" message="{message}">{}</failure>"#,
                            entry.status.name(),
                            escape(&text)
                        )
                    }
                    Showing::Ignored(reason) => {
                        skipped += 1;
                        format!(r#"<skipped message="{}"/>"#, escape(&reason))
                    }
                };
            // Without the line, so that a case keeps its history when code moves.
            let name = escape(&format!("{} {} {}", entry.function, entry.operator, entry.id));
            cases += &format!("<testcase classname=\"{file}\" name=\"{name}\" time=\"0\">{inside}</testcase>\n");
        }
        let counts = format!(r#"tests="{}" failures="{failed}" errors="0" skipped="{skipped}""#, entries.len());
        xml += &format!("<testsuite name=\"{file}\" {counts}>\n{cases}</testsuite>\n");
        all_failed += failed;
    }
    let counts = format!(r#"tests="{}" failures="{all_failed}" errors="0""#, report.entries.len());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{package}\" {counts}>\n{xml}</testsuites>\n"
    )
}
