//! Every runaway ends, and what merely takes longer does not count as one.

use mutandis_tests::with_busy_cores;

use crate::fixture::{Fixture, on_both_back_ends};

on_both_back_ends!(each_kind_is_stopped_and_named, budgets_end_nearly_all, a_busy_machine_makes_no_timeout);

fn each_kind_is_stopped_and_named(backend: &str) {
    let fixture = Fixture::new(&format!("runaways_{backend}"), include_str!("../fixtures/runaways.rs"));
    fixture.mutants(&format!("--backend {backend}")).exits(101);
    let report = fixture.report();
    for (function, original, replacement, verdict, reason) in [
        ("counts", "n += 1;", "", "runaway", "the loop on line 4 in `counts` reached 10506|turns, against 5 unmutated"),
        ("counts_then_panics", "n += 1;", "", "runaway", "the loop on line 13"),
        ("on_a_thread", "times -= 1;", "", "runaway", "against 3 unmutated"),
        ("slows_down", "times -= 1;", "", "runaway", "in `slows_down` reached"),
        ("recurses", "n == 0", "false", "runaway", "depth of the stack|calls of `recurses`|against 4 unmutated"),
        ("searches", "n == 0", "n != 0", "runaway", "calls of `searches`"),
        ("Countdown::next", "self.0 = left;", "", "runaway", "calls of `Countdown::next`|against 4 unmutated"),
        ("allocates", "small", "false", "runaway", "memory reached 65536 MiB"),
        ("hoards", "small", "false", "runaway", "memory reached|MiB unmutated"),
        ("prints", "quiet", "false", "runaway", "output reached|MiB unmutated"),
        ("waits", "!ready", "true", "timeout", "confirmed alone|still waiting"),
        ("naps", "times -= 1;", "", "timeout", "confirmed alone|in `naps` reached|against 3 unmutated"),
        ("on_a_short_budget", "usual", "false", "runaway", "reached 101 turns, against 10 unmutated"),
        ("hesitates", "!sure", "true", "survived", ""),
        ("on_a_long_budget", "usual", "false", "survived", ""),
        ("on_too_short_a_budget", "usual", "false", "survived", ""),
        ("twenty_times_longer", "usual", "false", "survived", ""),
    ] {
        let mutant = report.find(function, original, replacement);
        assert!(
            mutant.verdict() == verdict && reason.split('|').all(|part| mutant.reason.contains(part)),
            "{mutant:#?}"
        );
    }
    assert_eq!(report.find("takes_the_long_way", "small", "false").verdict(), "survived");
}

fn budgets_end_nearly_all(backend: &str) {
    let fixture = Fixture::new(&format!("algorithms_{backend}"), include_str!("../fixtures/algorithms.rs"));
    fixture.mutants(&format!("--backend {backend}")).says("score:");
    let (by_budget, by_clock) = (fixture.report().count("runaway"), fixture.report().count("timeout"));
    println!("{by_budget} by a budget, {by_clock} by the clock");
    assert!(by_budget >= 50 && by_budget >= 19 * by_clock);
}

fn a_busy_machine_makes_no_timeout(backend: &str) {
    let library = r#"
        #[mutate(only(boolean))]
        pub fn is_quick() -> bool { true }
        unsafe extern "C" { safe fn nice(by: i32) -> i32; safe fn clock() -> std::ffi::c_long; }
        // At a lower priority, a fifth of a second's work takes several on a busy machine.
        #[test] fn works() { if !is_quick() { nice(8); while clock() < 200_000 {} } }
    "#;
    let fixture = Fixture::new(&format!("loaded_{backend}"), library);
    fixture.mutants("--list").succeeds();
    let output = with_busy_cores(2, || fixture.mutants(&format!("--backend {backend}")));
    output.says("0 timeout, 1 survived");
}

#[test]
fn a_malformed_budget_is_one_clear_error() {
    let fixture = Fixture::new("bad_budget", "#[mutate(budget = \"many\")]\npub fn f() {}");
    fixture.cargo("build --features mutation").exits(101).says("expected a number of turns").says("1 previous error");
}

#[test]
fn recursion_that_fits_its_stack_as_written_fits_it_rewritten() {
    let sum = vec!["x * x"; 40].join(" + ");
    let library = format!(
        "#[mutate]\npub fn deep(n: u32, x: f64) -> f64 {{ if n == 0 {{ {sum} }} else {{ deep(n - 1, x) }} }}\n\
         #[test] fn descends() {{ assert_eq!(deep(3000, 1.0), 40.0); }}"
    );
    let fixture = Fixture::new("deep_frames", &library);
    fixture.cargo("test --lib").succeeds();
    fixture.cargo("test --lib --features mutation").succeeds();
    fixture.mutants("--no-doc equality").exits(101).says("1 survived");
    let mut usual = fixture.cargo_command("test --lib --features mutation");
    mutandis_tests::run(usual.env("RUST_MIN_STACK", "2097152")).says("overflowed its stack");
}
