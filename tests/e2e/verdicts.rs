//! Verdicts, on both back ends.

use crate::fixture::{Fixture, on_both_back_ends};

on_both_back_ends!(every_kind_of_test_judges, runaways_are_stopped, only_tests_that_can_tell_are_run);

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

    fixture.mutants(&format!("--backend {backend} --no-doctests by_doctest")).exits(101).says("0 killed");
    // A doctest that has changed is compiled again.
    fixture.write("src/lib.rs", fixture.read("src/lib.rs").replace("by_doctest(5), 7", "by_doctest(5) * 0, 0"));
    fixture.mutants(&format!("--backend {backend} by_doctest")).exits(101).says("0 killed");
}

fn runaways_are_stopped(backend: &str) {
    let fixture = Fixture::new(&format!("runaways_{backend}"), include_str!("../fixtures/runaways.rs"));
    fixture.mutants(&format!("--backend {backend}")).exits(101);
    let report = fixture.report();
    for (function, original, replacement, verdict, reason) in [
        ("counts", "n += 1;", "", "runaway", "the loop on line 4"),
        ("counts_then_panics", "n += 1;", "", "runaway", "the loop on line 13"),
        ("recurses", "n == 0", "false", "runaway", "stack"),
        ("searches", "n == 0", "n != 0", "runaway", "calls of `searches`"),
        ("allocates", "small", "false", "runaway", "memory"),
        ("waits", "!ready", "true", "timeout", "confirmed alone"),
        ("takes_the_long_way", "small", "false", "survived", ""),
        ("prints", "quiet", "false", "survived", ""),
    ] {
        let mutant = report.find(function, original, replacement);
        assert!(mutant.verdict() == verdict && mutant.reason.contains(reason), "{mutant:#?}");
    }
}

fn only_tests_that_can_tell_are_run(backend: &str) {
    let library = r#"
        #[mutate(only(boundary, equality))]
        pub fn f(n: u8) -> (bool, bool) { (n > 18, n == 7) }
        #[cfg(test)]
        fn note(test: &str) {
            // `/proc` shows the arguments that the process was started with, which a fork inherits.
            let forked = std::fs::read("/proc/self/cmdline").is_ok_and(|line| String::from_utf8_lossy(&line).contains("--mutandis-serve"));
            let mut log = std::net::TcpStream::connect(std::env::var("LOG").unwrap()).unwrap();
            std::io::Write::write_all(&mut log, format!("{test} {forked}").as_bytes()).unwrap();
        }
        #[test] fn reaches() { note("reaches"); f(3); }
        #[test] fn stays_away() { note("stays_away"); }
    "#;
    let fixture = Fixture::new(&format!("selective_{backend}"), library);
    let log = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command =
        fixture.cargo_command(&format!("test --features mutation --test mutation -- --backend {backend}"));
    mutandis_tests::run(command.env("LOG", log.local_addr().unwrap().to_string())).exits(101).says("2 survived");
    log.set_nonblocking(true).unwrap();
    let mut runs: Vec<_> =
        log.incoming().map_while(Result::ok).map(|stream| std::io::read_to_string(stream).unwrap()).collect();
    runs.sort();
    // Once each unmutated, and once more for the one mutant that changes a value.
    let forked = backend == "fork" && cfg!(all(target_os = "linux", target_env = "gnu"));
    assert_eq!(runs, ["reaches", "reaches", "stays_away"].map(|test| format!("{test} {forked}")));
}

#[test]
fn a_condition_that_panics_is_not_taken_for_unreached() {
    let library = "#[mutate(only(condition))]\npub fn f(all: &[u8]) -> u8 { if all[3] > 1 { 1 } else { 0 } }\n#[test] #[should_panic] fn short() { f(&[]); }";
    Fixture::new("panicking_condition", library).mutants("").succeeds().says("2 killed");
}

#[test]
fn tests_that_cannot_share_a_process_kill_nothing() {
    let tests = (0..20).map(|n| format!("#[test] fn t{n}() {{ ONCE.set(()).unwrap(); f(1); }}\n")).collect::<String>();
    let library = format!(
        "#[mutate]\npub fn f(n: u8) -> u8 {{ n + 1 }}\n#[cfg(test)] static ONCE: std::sync::OnceLock<()> = std::sync::OnceLock::new();\n{tests}"
    );
    Fixture::new("unsharing", &library).mutants("").exits(101).says(": 0 killed");
}
