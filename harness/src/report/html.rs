//! `report.html`: Stryker's viewer and the report, in one file that loads nothing.

use super::{Report, text};

const VIEWER: &str = include_str!("viewer/mutation-test-elements.js");
const NOTICE: &str = include_str!("viewer/NOTICE");
const LICENCE: &str = include_str!("viewer/LICENSE");

pub fn render(report: &Report, json: &str) -> String {
    let title = text::escape(report.package());
    // With no `<`, nothing in the data can end its element or open a comment.
    let json = json.replace('<', "\\u003c");
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<title>{title}</title>
<!--
{NOTICE}
{LICENCE}-->
<script>{VIEWER}</script>
</head>
<body style="margin: 0">
<mutation-test-report-app title-postfix="{title}">The viewer needs JavaScript.</mutation-test-report-app>
<script type="application/json" id="report">{json}</script>
<script>
const app = document.querySelector("mutation-test-report-app");
app.report = JSON.parse(document.getElementById("report").textContent);
app.addEventListener("theme-changed", () => document.body.style.backgroundColor = app.themeBackgroundColor);
</script>
</body>
</html>
"#
    )
}
