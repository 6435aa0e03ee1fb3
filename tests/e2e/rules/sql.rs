//! The shipped packs, on the example that queries SQLite.

use std::collections::BTreeSet;

use mutandis_tests::checkout;

use crate::fixture::Fixture;

#[test]
fn the_survivors_of_thin_data_die_of_the_rows_that_they_ask_for() {
    let example = checkout().join("docs/sql-example");
    let read = |file: &str| std::fs::read_to_string(example.join(file)).unwrap();
    let fixture = Fixture::plain("lending", 2024, "", "");
    for file in [
        "src/lib.rs",
        "mutandis.rules",
        "tests/mutation.rs",
        "tests/thin.rs",
        "fixtures/schema.sql",
        "fixtures/thin.sql",
    ] {
        fixture.write(file, read(file));
    }
    fixture.write("Cargo.toml", read("Cargo.toml").replace("../..", &checkout().to_string_lossy().replace('\\', "/")));
    fixture
        .mutants("")
        .exits(101)
        .says("next: add a row that only `returned IS NULL` leaves out")
        .says("next: add a row where `Expr::col(\"year\")` is exactly `year`")
        .never_says("matches nothing");
    let thin = fixture.report();
    assert_eq!(thin.count("survived"), thin.mutants.len());
    let operators: BTreeSet<_> = thin.mutants.iter().map(|mutant| &*mutant.operator).collect();
    for change in ["drop_condition", "loosen", "and_or", "join", "reverse_order", "drop_order", "limit", "distinct"] {
        assert!(["sea", "sql"].iter().all(|pack| operators.contains(&*format!("{pack}_{change}"))), "{change}");
    }

    // That none was killed shows that each is valid SQL, with its parameters.
    fixture.write("fixtures/more.sql", read("fixtures/more.sql")).write("tests/more.rs", read("tests/more.rs"));
    fixture.cargo("test --features mutation,more-rows --test mutation").succeeds();
    assert_eq!(fixture.report().count("killed"), thin.mutants.len());
}
