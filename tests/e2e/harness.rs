//! The harness as a user meets it: output, arguments, report and errors.

use mutandis_tests::{Project, checkout, run};
use serde_json::json;

use crate::fixture::{ADULT, Fixture, annotate, on_both_back_ends};

on_both_back_ends!(a_survivor_says_what_to_do, a_failing_baseline_gives_no_verdicts);

fn a_survivor_says_what_to_do(backend: &str) {
    let fixture = Fixture::new(&format!("survivor_{backend}"), ADULT);
    let everything = || run(fixture.cargo_command("test --features mutation").env("MUTANDIS_BACKEND", backend));
    everything()
        .exits(101)
        .says("test young_and_old ... ok")
        .says("src/lib.rs:3:5: survived in `is_adult`\n    3 -     age > 18\n    3 +     age >= 18\n")
        .says("next: add a test where `age` is 18")
        .says("6 mutants in")
        .says("4 killed, 0 runaway, 0 timeout, 2 survived, 0 uncovered, 0 skipped\nscore: 66.6% (4 of 6 detected)");
    let report = fixture.report();
    let file = &report.json["files"]["src/lib.rs"];
    assert_eq!(
        (&report.json["schemaVersion"], &file["language"], &file["source"]),
        (&json!("2"), &json!("rust"), &json!(fixture.read("src/lib.rs")))
    );
    let boundary =
        file["mutants"].as_array().unwrap().iter().find(|mutant| mutant["mutatorName"] == "boundary").unwrap();
    assert_eq!(
        boundary["location"],
        json!({ "start": { "line": 3, "column": 5 }, "end": { "line": 3, "column": 13 } })
    );
    assert_eq!(boundary["coveredBy"], json!([report.json["testFiles"]["src/lib.rs"]["tests"][0]["id"]]));

    fixture.write(
        "tests/boundary.rs",
        format!("use {}::*;\n#[test] fn edge() {{ assert!(!is_adult(18) && is_adult(19)); }}", fixture.name),
    );
    everything().succeeds().says("score: 100.0%");
}

fn a_failing_baseline_gives_no_verdicts(backend: &str) {
    let fixture = Fixture::new(&format!("failing_{backend}"), ADULT);
    fixture.mutants("").exits(101);
    fixture.write("tests/broken.rs", "#[test] fn always_fails() { panic!(\"the cause\"); }");
    fixture
        .mutants(&format!("--backend {backend}"))
        .exits(4)
        .says("`always_fails` in tests/broken.rs")
        .says("the cause")
        .says("next:")
        .never_says("score");
    assert!(!fixture.report_path().exists());
    fixture.mutants("--list").succeeds().says("is_adult boundary");
}

#[test]
fn the_bundled_example_misses_its_boundary() {
    let anywhere = Fixture::plain("unused", 2024, "", "");
    let example =
        Project { name: "shipping".into(), root: checkout().join("docs/example"), target: anywhere.target.clone() };
    example.cargo("test --features mutation").exits(101).says("if total > FREE_FROM {").says("1 survived, 0 uncovered");
}

#[test]
fn nothing_to_judge_is_explained() {
    let fixture = Fixture::new("nothing", "pub fn f() {}\n#[test] fn t() {}");
    fixture.mutants("").exits(2).says("no annotated code").says("cargo mutandis init").never_says("score");
    fixture.write("src/lib.rs", annotate("#[mutate]\npub fn f(n: u8) -> u8 { n }\n#[test] #[ignore] fn t() {}"));
    fixture.mutants("").exits(4).says("no tests").says("next:").never_says("score");
    fixture.write("src/lib.rs", annotate("#[mutate]\npub const fn f(n: u8) -> u8 { n }"));
    fixture.mutants("").exits(2).says("no mutants").says("1 const fn");
    fixture.write("src/lib.rs", annotate(&format!("/// ```\n/// panic!(\"in the docs\");\n/// ```\n{ADULT}")));
    fixture.mutants("").exits(4).says("in the docs").never_says("score");
}

#[test]
fn the_arguments_of_libtest_work() {
    let fixture = Fixture::new("arguments", ADULT);
    let listed = fixture.mutants("--list").succeeds();
    let names: Vec<_> = listed.stdout.lines().map(|line| line.strip_suffix(": test").unwrap()).collect();
    assert_eq!(names.len(), 6);
    let boundary = names.iter().find(|name| name.contains("boundary")).unwrap();
    run(fixture.cargo_command("test --features mutation --test mutation -- --exact").arg(boundary))
        .exits(101)
        .says("0 passed; 1 failed")
        .says("5 filtered out");
    assert_eq!(fixture.report().count("skipped"), 5);
    fixture.mutants("--exact boundary").succeeds().says("running 0 tests").never_says("score");
    fixture.mutants("body ordering --test-threads 1").succeeds().says("4 passed").says("2 filtered out");
    fixture.mutants("--skip boundary --skip=integer --format terse").succeeds().says("....\n");
    let events = fixture.mutants("--format json").exits(101);
    assert_eq!(events.messages().len(), events.stdout.lines().count());
    assert_eq!(events.messages().last().unwrap()["failed"], 2);
    fixture.mutants("--bogus").exits(2).says("--bogus");
    fixture.mutants("--backend thread").exits(2).says("`fork` or `spawn`");
    fixture.mutants("--test-threads 0").exits(2);
}

#[test]
fn ids_outlast_moves_edits_elsewhere_and_the_way_a_file_is_saved() {
    let fixture = Fixture::new("ids", ADULT);
    let mutants = |source: String| {
        fixture.write("src/lib.rs", source).mutants("").exits(101);
        fixture
            .report()
            .of("is_adult")
            .map(|mutant| (mutant.id.clone(), mutant.replacement.clone(), mutant.status.clone()))
            .collect::<Vec<_>>()
    };
    let clean = mutants(annotate(ADULT));
    assert_eq!(
        clean,
        mutants(annotate(&format!("\n\n#[mutate]\npub fn other(age: u8) -> bool {{ age > 18 }}\n{ADULT}")))
    );
    assert_eq!(
        clean,
        mutants(format!("\u{feff}{}", annotate(ADULT).replace('\n', "\r\n").replace("    age", "\t/* 年齢 🎂 */ age")))
    );
}

#[test]
fn features_profile_and_target_carry_over() {
    let more = "[features]\ndefault = [\"unwanted\"]\nunwanted = []\nwanted = []\n[profile.lean]\ninherits = \"dev\"\ndebug = false\ndebug-assertions = false\n";
    let library = format!(
        "{ADULT}#[test] fn settings() {{
            assert!(cfg!(feature = \"wanted\") && !cfg!(feature = \"unwanted\") && !cfg!(debug_assertions));
            assert!(std::env::current_exe().unwrap().to_string_lossy().contains(&std::env::var(\"TRIPLE\").unwrap()));
        }}"
    );
    let fixture = Fixture::plain("settings", 2024, more, &library).set_up();
    let version = fixture.cargo("-vV");
    let host = version.stdout.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
    let arguments =
        format!("test --no-default-features --features wanted,mutation --profile lean --target {host} --test mutation");
    run(fixture.cargo_command(&arguments).env("TRIPLE", host)).exits(101).says("4 killed");
    assert_eq!(fixture.report().mutants.len(), 6);
}

#[test]
fn a_workspace_member_is_judged_by_its_own_mutants() {
    let more = "[dependencies]\nmember = { path = \"crates/member\" }\n[workspace]\n";
    let fixture = Fixture::plain(
        "workspace_root",
        2024,
        more,
        "#[mutate]\npub fn own() -> bool { member::is_adult(30) }\n#[test] fn t() { assert!(own()); }",
    );
    fixture
        .write("crates/member/Cargo.toml", "[package]\nname = \"member\"\nedition = \"2024\"\n")
        .write("crates/member/src/lib.rs", annotate(ADULT));
    fixture.mutandis("init -p member").succeeds();
    let fixture = fixture.set_up();
    fixture.cargo("test -p member --features mutation").exits(101).says("crates/member/src/lib.rs:3:5: survived");
    fixture
        .cargo("test --features mutation,member/mutation")
        .exits(101)
        .says("survived in `own`")
        .never_says("survived in `is_adult`");
}

#[test]
fn stray_variables_switch_nothing_on() {
    let fixture = Fixture::new("stray", ADULT);
    fixture
        .write("src/main.rs", "fn main() { print!(\"{:?}\", [3, 18, 19].map(stray::is_adult)); }")
        .write("junk", [1; 4096])
        .write("empty", "");
    for board in ["1", "junk", "empty", "src"] {
        let mut command = fixture.cargo_command("run --all-features -- --mutandis-serve");
        assert_eq!(run(command.env("MUTANDIS_BOARD", board)).succeeds().stdout, "[false, false, true]");
    }
    assert_eq!(fixture.files()[&fixture.root.join("junk")], [1; 4096]);
}
