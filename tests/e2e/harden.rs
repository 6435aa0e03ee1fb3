//! `cargo mutandis harden`.

use std::process::Command;

use mutandis_tests::{Output, run};

use crate::fixture::{ADULT, Fixture};
use crate::model::{Reply, Server};

fn after_a_run(fixture: Fixture) -> Fixture {
    fixture.mutants("").exits(101);
    fixture
}

fn killed_and_left(output: &Output) -> Vec<usize> {
    let summary = output.stdout.lines().find_map(|line| line.strip_prefix("harden: ")).unwrap();
    summary.split(' ').filter_map(|word| word.parse().ok()).take(2).collect()
}

#[test]
fn prints_the_missing_test_and_changes_nothing() {
    let fixture = Fixture::new("harden_adult", ADULT);
    let _ = std::fs::remove_file(fixture.report_path());
    fixture.mutandis("harden").exits(2).says("cargo mutandis run");
    let fixture = after_a_run(fixture);
    let (files, report) = (fixture.files(), std::fs::read(fixture.report_path()).unwrap());
    let output = fixture.mutandis("harden").succeeds().says("`age > 18` becomes `age >= 18`");
    let output = output.says("#[test]\nfn pins_is_adult() {\n    assert!(!harden_adult::is_adult(18));\n}");
    assert_eq!(fixture.mutandis("harden").stdout, output.stdout);
    assert_eq!((fixture.files(), std::fs::read(fixture.report_path()).unwrap()), (files, report));
    fixture.mutandis("harden no_such_function").exits(2).says("no mutant of the report matches");
    fixture.write("src/lib.rs", fixture.read("src/lib.rs") + "\n// Edited.\n");
    fixture.mutandis("harden").exits(2).says("src/lib.rs has changed");
}

#[test]
fn drives_each_kind_of_input_and_the_harness_agrees() {
    let fixture = Fixture::plain("harden_kinds", 2024, "", include_str!("../fixtures/harden.rs"));
    fixture.mutandis("init src").succeeds();
    fixture.write("tests/hardening.rs", "// Mine.\n");
    let fixture = after_a_run(fixture);
    let output = fixture.mutandis("harden --write --inputs 20000").succeeds().says("hardening_2.rs");
    let [killed, undetected] = killed_and_left(&output)[..] else { panic!("{}", output.all()) };
    let output = output
        .says("`one > other` becomes `one >= other`\n    possibly equivalent, ")
        .says("cannot drive `accepts_one` in src/lib.rs")
        .says("no way was found to build a `dyn Fn")
        .says("it is `async`")
        .says("it may use files")
        .says("depends on the date");
    assert_eq!(fixture.read("tests/hardening.rs"), "// Mine.\n");
    let written = fixture.read("tests/hardening_2.rs");
    assert!(
        !written.contains("Stack { secret")
            && !written.contains("(harden_kinds::unordered(")
            && !written.contains("::today("),
        "{written}"
    );
    run(Command::new("rustfmt").args(["--check", "--edition=2024", "tests/hardening_2.rs"]).current_dir(&fixture.root))
        .succeeds();

    fixture.mutants("").exits(101).never_says("warning");
    let left: Vec<_> =
        fixture.report().mutants.into_iter().filter(|it| matches!(it.verdict(), "survived" | "uncovered")).collect();
    assert!(left.len() <= undetected - killed, "{}", output.all());
    let beyond_reach = ["unordered", "larger", "today", "exists", "look_up", "accepts_one", "later"];
    let missed: Vec<_> = left.iter().filter(|mutant| !beyond_reach.contains(&mutant.function.as_str())).collect();
    assert!(missed.is_empty(), "{missed:#?}\n{}", output.all());
}

#[test]
fn works_on_an_old_package_that_is_not_set_up() {
    let library = "\u{feff}mod inner;\r\npub use inner::half;\r\n#[test]\r\nfn runs() {\r\n    half(0);\r\n}\r\n";
    let fixture = Fixture::plain("harden-old", 2015, "autotests = false\n[features]\nextra = []\n", library);
    fixture.write(
        "src/inner.rs",
        "pub fn half(n: i8) -> i8 {\r\n    if cfg!(feature = \"extra\") { n / 2 } else { n }\r\n}\r\n",
    );
    fixture.mutandis("run --all --features extra").exits(101);
    fixture.mutandis("harden --write --inputs 2000").succeeds();
    fixture.mutandis("harden --write --inputs 2000").succeeds().says("has these tests already");
    assert!(!fixture.read("tests/hardening.rs").replace("\r\n", "").contains('\n'));
    fixture.cargo("test --features extra --test hardening").succeeds().says("pins_half ... ok");
    fixture.cargo("test --test hardening").succeeds().says("running 0 tests");
}

#[test]
fn a_program_without_a_library_is_refused() {
    let fixture = Fixture::plain("harden_program", 2024, "", "");
    std::fs::remove_file(fixture.root.join("src/lib.rs")).unwrap();
    fixture.write("src/main.rs", "fn main() {}\n").mutandis("harden").exits(2).says("has no library");
}

#[test]
fn a_models_tests_face_the_same_proof() {
    let library = "#[mutate]\npub fn accepts_one(accepts: &dyn Fn(u32) -> bool) -> bool {\n    accepts(1)\n}\n#[test]\nfn nothing() {}\n";
    let fixture = after_a_run(Fixture::new("harden_model", library));
    let reply = r#"Here you are:
```rust
use harden_model::accepts_one;
#[test] fn asks_about_one() { assert!(accepts_one(&|n| n == 1) && !accepts_one(&|n| n != 1)); }
#[test] fn is_wrong() { assert!(accepts_one(&|_| false)); }
#[test] fn is_broken() { accepts_one(1); }
#[test] fn is_idle() { accepts_one(&|_| true); }
#[test] fn is_lucky() { assert_eq!(std::collections::HashSet::from([1, 2]).into_iter().next(), Some(1)); }
#[test] fn is_endless() { loop { accepts_one(&|_| true); } }
#[test] fn reads_a_file() { assert_eq!(include_str!("../Cargo.toml"), ""); }
#[test] fn reads_a_variable() { assert_eq!(env!("MUTANDIS_MODEL_KEY"), ""); }
#[test] fn writes_a_file() { use std::{fmt, fs}; fs::write("scribble", "").unwrap(); }
```"#;
    let server = Server::replying([Reply::text("I would rather not."), Reply::text(reply)]);
    let mut command = fixture.mutandis_command(&format!("harden --model-url {} --model scripted", server.url));
    let output =
        run(command.env("MUTANDIS_MODEL_KEY", "a-key-for-this-test")).succeeds().never_says("a-key-for-this-test");
    let output = output
        .says("// Written by the model `scripted`.")
        .says("`is_wrong`: it fails on the original")
        .says("`is_broken`: it does not build")
        .says("`is_idle`: it kills no further mutant")
        .says("dropped `is_lucky`")
        .says("`is_endless`: it fails on the original: it does not finish")
        .says("`reads_a_file` was refused")
        .says("`reads_a_variable` was refused")
        .says("`writes_a_file` was refused");
    assert_eq!(output.stdout.matches("#[test]").count(), 1, "{}", output.all());
    assert!(matches!(killed_and_left(&output)[..], [killed, all] if killed == all), "{}", output.all());
    let requests = server.requests();
    assert!(requests[0].prompt().contains("accepts(1)") && requests[1].prompt().contains("could not be used"));
}
