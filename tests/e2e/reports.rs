//! Every format tells the same story, and users' text stays text in each.

use std::path::PathBuf;
use std::process::Command;

use mutandis_tests::{Output, checkout, run};
use serde_json::Value;

use crate::fixture::{ADULT, Fixture, annotate};

const MARKUP: &str = "</script><img src=x onerror=window.injected=true><!-- ]]> & ``` 100% ::error::";

/// Has run with every format. The awkward text is in a comment and in a mutant.
fn reported(name: &str) -> (Fixture, Output) {
    let library = format!("// {MARKUP}\n#[path = \"a, b#é.rs\"]\npub mod odd;\n{ADULT}");
    let odd = format!(
        "#[mutate]\npub fn tag() -> (&'static str, u8) {{\n    (\"{MARKUP}\", 1)\n}}\n\n\
         // mutandis: skip\n#[test]\nfn tags() {{\n    assert_eq!(tag().1, 1);\n}}\n"
    );
    let fixture = Fixture::new(name, &library);
    fixture.write("src/a, b#é.rs", annotate(&odd));
    let mut command = fixture.harness_command("--report github,markdown,sarif,junit");
    let output = run(command.env("GITHUB_STEP_SUMMARY", fixture.folder.path().join("summary.md"))).exits(101);
    (fixture, output)
}

fn beside_report(fixture: &Fixture, name: &str) -> PathBuf {
    fixture.report_path().with_file_name(name)
}

fn read(fixture: &Fixture, name: &str) -> String {
    std::fs::read_to_string(beside_report(fixture, name)).unwrap()
}

/// `.ci/tools` installs the packages.
fn node(script: &str) -> Command {
    let mut node = Command::new("node");
    node.arg(checkout().join("tests/tools").join(script))
        .env("NODE_PATH", checkout().join("target/tools/node_modules"));
    node
}

#[test]
fn the_formats_agree() {
    let (fixture, output) = reported("formats");
    let report = fixture.report();
    let mut undetected: Vec<_> =
        report.mutants.iter().filter(|mutant| !mutant.is_detected()).map(|mutant| &*mutant.id).collect();
    undetected.sort_unstable();

    let sarif: Value = serde_json::from_str(&read(&fixture, "report.sarif")).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert_eq!(results.len(), undetected.len());
    assert!(undetected.iter().all(|id| results.iter().any(|result| result.to_string().contains(id))));
    assert!(sarif.to_string().contains(r#""uri":"src/a%2C%20b%23%C3%A9.rs""#), "{sarif}");

    let junit = read(&fixture, "junit.xml");
    let junit = roxmltree::Document::parse(&junit).unwrap();
    assert_eq!(junit.descendants().filter(|node| node.has_tag_name("testcase")).count(), report.mutants.len());
    let failures = || junit.descendants().filter(|node| node.has_tag_name("failure"));
    let names = failures().map(|failure| failure.parent().unwrap().attribute("name").unwrap());
    let mut failed: Vec<_> = names.map(|name| name.rsplit(' ').next().unwrap()).collect();
    failed.sort_unstable();
    assert_eq!(failed, undetected);
    assert!(failures().any(|failure| failure.text().unwrap().contains(MARKUP)));

    let markdown = read(&fixture, "report.md");
    assert!(undetected.iter().all(|id| markdown.contains(id)));
    assert_eq!(std::fs::read_to_string(fixture.folder.path().join("summary.md")).unwrap(), markdown);
    let events = || pulldown_cmark::Parser::new(&markdown);
    assert!(
        !events().any(|event| matches!(event, pulldown_cmark::Event::Html(_) | pulldown_cmark::Event::InlineHtml(_)))
    );
    assert!(events().any(|event| matches!(event, pulldown_cmark::Event::Text(text) if text.contains(MARKUP))));

    let commands: Vec<_> = output.stdout.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    let starts = ["::warning file=src/lib.rs,line=6,", "::warning file=src/a%2C b#é.rs,line=2,", "::notice file="];
    assert!(starts.iter().all(|start| commands.iter().any(|line| line.starts_with(start))), "{commands:#?}");
    assert_eq!(commands.len(), starts.len(), "{commands:#?}");

    std::fs::write(beside_report(&fixture, "notes.md"), "ours").unwrap();
    fixture.mutants("").never_says("::warning");
    assert!(!beside_report(&fixture, "junit.xml").exists() && beside_report(&fixture, "notes.md").exists());
    fixture.mutants("--report sarf").exits(2).says("did you mean `sarif`?");
}

#[test]
#[ignore = "needs Node.js and the packages of .ci/tools"]
fn the_json_meets_the_published_schemas() {
    let (fixture, _) = reported("schemas");
    let stryker = "mutation-testing-report-schema/dist/src/mutation-testing-report-schema.json";
    let validate = |schema, name| run(node("validate.cjs").arg(schema).arg(beside_report(&fixture, name)));
    validate(stryker, "report.json").succeeds();
    validate(stryker, "report.sarif").exits(1).says("must have required property");
    validate("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json", "report.sarif").succeeds();
}

#[test]
#[ignore = "needs Chromium, Node.js and the packages of .ci/tools"]
fn the_page_works_offline_in_a_browser() {
    let (fixture, _) = reported("browsed");
    let (report, page) = (fixture.report(), fixture.folder.path().join("alone.html"));
    std::fs::copy(beside_report(&fixture, "report.html"), &page).unwrap();
    assert!(read(&fixture, "report.html").contains("Apache License"));
    let browse = |file, id: &str| run(node("browse.cjs").arg(&page).args([file, id])).succeeds().messages().remove(0);
    let killed = browse("lib.rs", &report.find("is_adult", "age > 18", "age < 18").id);
    let survivor = report.of("tag").find(|mutant| !mutant.is_detected()).unwrap();
    let survived = browse("a, b#é.rs", &survivor.id);
    for (seen, drawer) in [(&killed, "young_and_old"), (&survived, "no assertion noticed")] {
        assert!(seen["source"].as_str().unwrap().contains(MARKUP), "{seen:#}");
        assert!(seen["drawer"].as_str().unwrap().contains(drawer), "{seen:#}");
        assert!(seen["injected"] == false && seen["errors"].as_array().unwrap().is_empty(), "{seen:#}");
        assert_eq!(seen["requests"].as_array().unwrap().len(), 1, "{seen:#}");
    }
    assert_eq!(killed["marksAtFirst"], report.of("is_adult").filter(|mutant| !mutant.is_detected()).count());
    assert_eq!(killed["marksWithKilled"], report.of("is_adult").count());
}

#[test]
#[ignore = "needs actionlint"]
fn the_workflow_in_the_manual_is_valid() {
    let manual = std::fs::read_to_string(checkout().join("docs/ci.md")).unwrap();
    let workflows: Vec<_> = manual.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!workflows.is_empty());
    let folder = tempfile::tempdir().unwrap();
    for workflow in workflows {
        std::fs::write(folder.path().join("workflow.yml"), workflow).unwrap();
        run(Command::new("actionlint").arg("workflow.yml").current_dir(&folder)).succeeds();
    }
}
