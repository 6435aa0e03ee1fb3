//! What rules match, and that each mutant is the edit it claims to be.

use super::with_rules;
use crate::fixture::Fixture;
use crate::oracle;

const VOCABULARY: &str = include_str!("../../fixtures/rules_vocabulary.rs");
const RULES: &str = include_str!("../../fixtures/rules.rules");

fn check(edition: u16) {
    let library =
        format!("#![deny(warnings)]\n#![allow(dead_code)]\n{VOCABULARY}{}", include_str!("../../fixtures/rules.rs"));
    let fixture = Fixture::plain(&format!("rule_forms_{edition}"), edition, "", &library).set_up();
    fixture
        .write("mutandis.rules", RULES)
        .mutants("")
        .exits(101)
        .never_says("matches nothing")
        .says("1 beside a closure");
    let report = fixture.report();
    let mutants: Vec<_> =
        report.mutants.iter().filter(|mutant| RULES.contains(&format!("{}: ", mutant.operator))).collect();
    let present: Vec<_> = mutants
        .iter()
        .map(|mutant| format!("{} | {} | {}", mutant.operator, mutant.replacement, mutant.original))
        .collect();
    for expected in library.lines().filter_map(|line| line.trim().strip_prefix("//~ ")) {
        assert!(present.iter().any(|mutant| mutant == expected), "no `{expected}` among {present:#?}");
    }
    assert!(!present.iter().any(|mutant| mutant.contains("never") || mutant.contains("othello")), "{present:#?}");
    assert!(mutants.iter().all(|mutant| ["killed", "survived"].contains(&mutant.verdict())), "{mutants:#?}");
    oracle::check(&fixture, edition, VOCABULARY, &mutants);
}

#[test]
fn every_mutant_is_a_real_edit_in_edition_2021() {
    check(2021);
}

#[test]
fn every_mutant_is_a_real_edit_in_edition_2024() {
    check(2024);
}

/// With a copy of each side in the other, this would not end.
#[test]
fn long_and_nested_chains_build() {
    let nested = (0..24).fold("0".to_owned(), |inner, n| format!("Column(1).above({inner} + {n})"));
    let library = format!(
        "{VOCABULARY}use shared::*;\n#[mutate]\npub fn rows() -> usize {{\nQuery::new(){}.keep({nested} - 299).run().len()\n}}
        #[test]\nfn some() {{ assert_eq!(rows(), 4); }}",
        (0..40).map(|n| format!("\n.at_most({})", 44 - n)).collect::<String>()
    );
    let fixture = with_rules("long_chains", RULES, &library);
    fixture.mutants("drop_limit loosen").exits(101).never_says("too long");
    let verdicts = super::verdicts(&fixture);
    let count = |verdict: &str| verdicts.iter().filter(|mutant| mutant.ends_with(verdict)).count();
    assert_eq!([count("drop_limit killed"), count("drop_limit survived"), count("loosen killed")], [1, 39, 24]);
}
