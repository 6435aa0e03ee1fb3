//! Which mutants there are, and that each is the edit it claims to be.

use std::collections::BTreeSet;

use mutandis_tests::checkout;

use crate::fixture::Fixture;
use crate::oracle;

#[test]
fn every_operator_is_a_real_edit_with_a_true_verdict() {
    let fixture = Fixture::new("catalogue", include_str!("../fixtures/catalogue.rs"));
    fixture.mutants("").exits(101);
    let (report, source) = (fixture.report(), fixture.read("src/lib.rs"));
    for (offset, marker) in source.match_indices("    //~ ") {
        let line = source[offset + marker.len()..].lines().next().unwrap();
        let module = oracle::module_around(&source, offset);
        let present: Vec<_> = report
            .mutants
            .iter()
            .filter(|mutant| module.contains(&mutant.range.start) && mutant.status != "Ignored")
            .collect();
        let present: Vec<_> = present
            .iter()
            .map(|mutant| format!("{} | {} | {}", mutant.operator, mutant.original, mutant.replacement))
            .collect();
        assert!(present.iter().any(|mutant| mutant.trim_end() == line), "no `{line}` among {present:#?}");
    }
    assert!(report.of("only_add").all(|mutant| mutant.status == "Ignored"));
    assert!(report.of("never_called").all(|mutant| mutant.status == "Ignored"), "`Bare` has no default");
    assert!(report.count("survived") > 10 && report.count("killed") > 100);
    oracle::check(&fixture, 2024, "", &report.mutants.iter().collect::<Vec<_>>());

    let produced: BTreeSet<_> = report.mutants.iter().map(|mutant| mutant.operator.clone()).collect();
    assert_eq!(produced, documented().into_iter().map(|(_, operator)| operator).collect());
}

/// The family and the operator in each row of the manual's table.
fn documented() -> Vec<(String, String)> {
    let manual = std::fs::read_to_string(checkout().join("docs/operators.md")).unwrap();
    let table =
        manual.split_once("| Family | Operator |").unwrap().1.lines().skip(2).take_while(|line| line.starts_with('|'));
    table.map(|row| row.split('`').collect::<Vec<_>>()).map(|cells| (cells[1].into(), cells[3].into())).collect()
}

#[test]
fn the_manual_lists_the_operators_that_the_attribute_accepts() {
    let documented = documented();
    let families = documented.chunk_by(|one, other| one.0 == other.0).map(|rows| {
        format!("{} ({})", rows[0].0, rows.iter().map(|(_, operator)| operator.as_str()).collect::<Vec<_>>().join(", "))
    });
    let choices = format!("the choices are {}\n", families.collect::<Vec<_>>().join(", "));
    Fixture::new("choices", "#[mutate(only(nothing))]\npub fn f() {}\n")
        .cargo("build --features mutation")
        .exits(101)
        .says(&choices);
}

#[test]
fn there_is_no_noise_and_the_arguments_choose() {
    let fixture = Fixture::new("quiet", include_str!("../fixtures/quiet.rs"));
    fixture.mutants("").exits(101).says("not mutated: 1 const fn, 1 skipped, 1 unsafe block");
    let report = fixture.report();
    let changes = |function| report.of(function).map(|mutant| mutant.replacement.as_str()).collect::<Vec<_>>();
    assert_eq!(changes("noisy"), ["{}"]);
    assert_eq!(changes("equivalent"), ["x + 1", "x * 0"]);
    assert_eq!(changes("constant"), ["{ false }"]);
    assert_eq!(changes("conditional"), ["{ 0 }", "{ 1 }"]);
    assert_eq!(changes("chosen::inherits"), ["n - 1", "n * 1", "n + 1 >= 2", "n + 1 < 2", "n + 1 == 2"]);
    assert_eq!(changes("chosen::narrows"), ["n + 1 >= 2"]);
    let functions: BTreeSet<_> =
        report.mutants.iter().filter_map(|mutant| mutant.function.strip_prefix("chosen::")).collect();
    assert_eq!(functions, BTreeSet::from(["Shape::area", "inherits", "narrows"]));
    let unmutated: Vec<_> = report.json["unmutated"]
        .as_array()
        .unwrap()
        .iter()
        .map(|place| [&place["function"], &place["reason"]])
        .collect();
    assert_eq!(
        unmutated,
        [
            ["chosen::skipped", "skipped: checked elsewhere"],
            ["chosen::at_compile_time", "const fn"],
            ["chosen::reads", "unsafe block"]
        ]
    );
}
