//! Seeded properties of the rewriter, on generated functions. `MUTANDIS_TEST_SEED` picks other ones.

use crate::fixture::Fixture;
use crate::generator::{Generator, SUPPORT};
use crate::oracle;

const FUNCTIONS: usize = 40;
const EDITS: usize = 150;

/// Generated code may overflow or divide by zero in plain sight.
const LINTS: &str = "#![allow(arithmetic_overflow, unconditional_panic)]\n";

fn rewriting_keeps_behaviour(edition: u16) {
    let seed =
        std::env::var("MUTANDIS_TEST_SEED").map_or(0, |seed| seed.parse().unwrap()) * 10_000 + u64::from(edition);
    let mut generator = Generator::new(seed);
    let modules = (0..FUNCTIONS).map(|number| {
        let function = generator.function();
        format!(
            "\nmod f{number} {{\n use crate::support::*;\n fn original{function}\n #[mutate]\n fn rewritten{function}\n \
             #[test] fn holds() {{ assert_eq!(trace(rewritten), trace(original)); }}\n}}\n"
        )
    });
    let shared = format!("{LINTS}{SUPPORT}");
    let library = format!("#![allow(warnings)]\n{shared}{}", modules.collect::<String>());
    let fixture = Fixture::plain(&format!("generated_{edition}"), edition, "", &library).set_up();
    // With no mutant on: the same results, panics, order of evaluation and order of drops.
    fixture.cargo("test --features mutation --lib").succeeds().says(&format!("ok. {FUNCTIONS} passed"));

    // With one on: a difference just where the real edit makes one.
    fixture.mutants("--no-doc").exits(101);
    let report = fixture.report();
    let sample = fastrand::Rng::with_seed(seed).choose_multiple(&report.mutants, EDITS);
    assert!(sample.iter().filter(|mutant| mutant.is_detected()).count() > EDITS / 10);
    oracle::check(&fixture, edition, &shared, &sample);
}

#[test]
fn rewriting_keeps_behaviour_in_edition_2018() {
    rewriting_keeps_behaviour(2018);
}

#[test]
fn rewriting_keeps_behaviour_in_edition_2024() {
    rewriting_keeps_behaviour(2024);
}
