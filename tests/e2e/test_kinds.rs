//! Every kind of test counts.

use crate::fixture::{Fixture, annotate, on_both_back_ends};

on_both_back_ends!(every_kind_of_test_judges, doctests_count_as_rustdoc_runs_them, other_packages_judge_on_request);

fn every_kind_of_test_judges(backend: &str) {
    // Edition 2024 merges doctests into one binary.
    let (name, edition) = (format!("kinds_{backend}"), if backend == "fork" { 2024 } else { 2021 });
    let more = "[dev-dependencies]\ntokio = { version = \"1\", features = [\"rt\", \"macros\"] }\n[[test]]\nname = \"own\"\nharness = false\n";
    let fixture = Fixture::plain(&name, edition, more, include_str!("../fixtures/test_kinds.rs"));
    let spawns = format!(
        "#[test] fn spawns() {{ assert_eq!(std::process::Command::new(env!(\"CARGO_BIN_EXE_{name}\")).env_clear().output().unwrap().stdout, b\"7\"); }}"
    );
    fixture
        .write("src/main.rs", format!("fn main() {{ print!(\"{{}}\", {name}::by_spawned_binary(5)); }}"))
        .write("tests/own.rs", format!("fn main() {{ assert_eq!({name}::by_own_harness(5), 7); }}"))
        .write("tests/api.rs", format!("#[test] fn calls() {{ assert_eq!({name}::by_integration(5), 7); }}"))
        .write("tests/spawns.rs", spawns);
    let fixture = fixture.set_up();
    fixture.mutants(&format!("--backend {backend}")).exits(101);
    let report = fixture.report();
    for mutant in report.mutants.iter().filter(|mutant| mutant.function != "by_should_panic") {
        assert_eq!(
            mutant.verdict(),
            if mutant.function == "by_ignored" { "uncovered" } else { "killed" },
            "{mutant:#?}"
        );
    }
    assert_eq!(report.mutants.iter().filter(|mutant| mutant.replacement == "n - 2").count(), 12);
    assert_eq!(report.find("by_should_panic", "n > 9", "false").verdict(), "killed");
    assert_eq!(report.find("by_should_panic", "n > 9", "true").verdict(), "survived");

    fixture.mutants(&format!("--backend {backend} --no-doc by_doctest")).exits(101).says("0 killed");
    // A doctest that has changed is compiled again.
    fixture.write("src/lib.rs", fixture.read("src/lib.rs").replace("by_doctest(5), 7", "by_doctest(5) * 0, 0"));
    fixture.mutants(&format!("--backend {backend} by_doctest")).exits(101).says("0 killed");
}

fn doctests_count_as_rustdoc_runs_them(backend: &str) {
    let library = r#"
        /// ```should_panic
        /// assert!(!CRATE::expected_to_panic());
        /// ```
        /// ```
        /// assert!(CRATE::expected_to_panic() | true && std::env::args().count() == 1);
        /// ```
        #[mutate(only(boolean))]
        pub fn expected_to_panic() -> bool { true }
        /// ```no_run
        /// assert!(CRATE::never_run());
        /// ```
        /// ```ignore
        /// assert!(CRATE::never_run());
        /// ```
        /// ```compile_fail
        /// CRATE::never_run(1);
        /// ```
        #[mutate(only(boolean))]
        pub fn never_run() -> bool { true }
        #[mutate(only(boolean))]
        pub fn tested() -> bool { true }
        #[test] fn t() { assert!(tested()); }
    "#;
    for edition in [2021, 2024] {
        let fixture = Fixture::plain(&format!("doctests_{edition}_{backend}"), edition, "", library).set_up();
        let mutants = |arguments| fixture.mutants(&format!("--backend {backend} {arguments}"));
        mutants("tested").succeeds().never_says("compiling the doctests");
        mutants("--no-doc").says("1 killed").never_says("compiling the doctests");
        mutants("").says("2 killed, 0 runaway, 0 timeout, 0 survived, 1 uncovered").says("compiling the doctests");
        mutants("").says("2 killed").never_says("compiling the doctests");
    }
}

#[test]
fn test_libraries_judge_and_leave_the_project_alone() {
    let more = r#"[dev-dependencies]
        insta = { version = "1", default-features = false }
        proptest = { version = "1.7", default-features = false, features = ["std"] }
        quickcheck = { version = "1", default-features = false }
        rstest = { version = "0.29", default-features = false }
        serial_test = { version = "4", default-features = false }
        tokio = { version = "1", features = ["rt-multi-thread", "macros"] }
    "#;
    let fixture = Fixture::plain("libraries", 2024, more, include_str!("../fixtures/test_libraries.rs")).set_up();
    fixture.write(
        "src/snapshots/libraries__tests__kept.snap",
        "---\nsource: src/lib.rs\nexpression: by_insta(5)\n---\n7\n",
    );
    fixture.mutants("--list").succeeds();
    let before = fixture.files();
    for backend in ["fork", "spawn"] {
        let mut command = fixture.mutants_command(backend, "");
        mutandis_tests::run(command.env("INSTA_UPDATE", "always").env("INSTA_FORCE_PASS", "1"))
            .exits(101)
            .never_says("flaky");
        let report = fixture.report();
        assert_eq!(report.mutants.len(), 16);
        for mutant in &report.mutants {
            assert_eq!(
                mutant.verdict(),
                if mutant.function == "unchecked" { "survived" } else { "killed" },
                "{mutant:#?}"
            );
        }
        assert_eq!(fixture.files(), before);
    }
}

fn other_packages_judge_on_request(backend: &str) {
    let (name, user) = (format!("core_{backend}"), format!("user_{backend}"));
    let library = "#[mutate(only(boolean))]\npub fn f() -> bool { true }\n#[test] fn weak() { f(); }";
    let fixture = Fixture::plain(&name, 2024, "[workspace]\nmembers = [\"user\"]\n", library);
    let manifest = format!("[package]\nname = \"{user}\"\nedition = \"2024\"\n[dependencies]\n{name}.path = \"..\"\n");
    let strong = format!(
        "#[mutate(only(boolean))]\npub fn g() -> bool {{ false }}\n\
         #[test] fn strong() {{ assert!({name}::f() && !g() && std::fs::exists(\"fixture.txt\").unwrap()); }}"
    );
    fixture
        .write("user/Cargo.toml", manifest)
        .write("user/src/lib.rs", annotate(&strong))
        .write("user/fixture.txt", "");
    fixture.mutandis(&format!("init -p {user}")).succeeds();
    let fixture = fixture.set_up();
    let everything = |others: &str| {
        let mut command = fixture.cargo_command("test --workspace --features mutation --no-fail-fast");
        mutandis_tests::run(command.env("MUTANDIS_BACKEND", backend).env("MUTANDIS_TEST_PACKAGES", others))
    };
    everything("").exits(101).says("survived in `f`").says("score: 0.0%").says("score: 100.0% (1 of 1");
    everything(&user).succeeds().says(&format!("the tests of `{user}` detected 1"));

    fixture.mutants(&format!("--backend {backend} --test-workspace")).succeeds();
    let report = fixture.report().json;
    let killer = &report["testFiles"]["user/src/lib.rs"]["tests"][0];
    assert_eq!(report["files"]["src/lib.rs"]["mutants"][0]["killedBy"][0], killer["id"]);
    assert_eq!(killer["package"], user);
    fixture.mutandis("audit").succeeds().says("1 agree");
    fixture.mutants("--test-package nobody").exits(2).says("no package `nobody`").says(&user);
}
