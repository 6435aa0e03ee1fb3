//! Comments, settings and gates: how a project says what it lives with.

use mutandis_tests::run;

use crate::fixture::{ADULT, Fixture};

#[test]
fn a_comment_covers_its_line_or_the_next_statement() {
    let library = r#"
#[mutate]
pub fn fee(total: u32, parcels: u32) -> u32 {
    let large = total > 100; // mutandis: skip(boundary) nobody orders exactly that
    // mutandis: equivalent the two are the same
    let base = if parcels > 3 {
        parcels * 2
    } else {
        parcels * 2
    };
    let text = "// mutandis: skip";
    // mutandis: skip(boundry)
    let heavy = parcels > 9;
    base + u32::from(large) + u32::from(heavy) + text.len() as u32
}

// mutandis: skip
const UNUSED: u8 = 1;

#[test]
fn it_runs() {
    fee(1, UNUSED.into());
}
"#;
    let fixture = Fixture::new("silenced", library);
    for library in [library.to_owned(), format!("\u{feff}{}", library.replace('\n', "\r\n").replace("    ", "\t"))] {
        fixture.write("src/lib.rs", crate::fixture::annotate(&library));
        let output = fixture.mutants("").exits(101);
        let output =
            output.says("src/lib.rs:12: `boundry` in this comment matches no mutant: did you mean `boundary`?");
        let output = output.says("src/lib.rs:17: this comment matches no mutant");
        let report = fixture.report();
        let skipped = report.find("fee", "total > 100", "total >= 100");
        assert_eq!(skipped.reason, "skipped by the comment on line 4: nobody orders exactly that");
        for mutant in &report.mutants {
            let is_covered = mutant == skipped || (6..=10).contains(&mutant.line);
            assert_eq!(mutant.verdict() == "skipped", is_covered, "{mutant:#?}");
        }
        output.says(&format!("of {} detected", report.mutants.len() - report.count("skipped")));
    }
}

#[test]
fn one_mutant_is_silenced_by_its_id() {
    let fixture = Fixture::new("silenced_by_id", ADULT);
    fixture.mutants("").exits(101);
    let ids: Vec<_> =
        fixture.report().mutants.into_iter().filter(|mutant| !mutant.is_detected()).map(|mutant| mutant.id).collect();
    let source = fixture.read("src/lib.rs");
    let comment = |text: &str| {
        fixture.write("src/lib.rs", source.replace("    age >", &format!("    // mutandis: {text}\n    age >")))
    };
    comment(&format!("equivalent({}) why not", ids[0])).mutants("").exits(101).says("1 skipped");
    comment(&format!("equivalent({})", ids.join(", "))).mutants("").succeeds().says("score: 100.0%");
    comment("skp(boundary)").mutants("").exits(2).says("src/lib.rs:3: bad comment").says("did you mean `skip`?");
}

#[test]
fn options_come_from_the_nearest_place() {
    let fixture = Fixture::new("settled", ADULT);
    let manifest = fixture.read("Cargo.toml");
    let settle = |more: &str| fixture.write("Cargo.toml", format!("{manifest}\n{more}"));
    let workspace = "[workspace.metadata.mutandis]\nmin-score = 10\nbrief = true\n";
    settle(workspace).mutants("").succeeds().says("minimum of 10%").never_says("test result");
    settle(&format!("{workspace}[package.metadata.mutandis]\nmin-score = 99.5\n"));
    fixture.mutants("").exits(101).says("below the minimum of 99.5%").never_says("test result");
    let with_variable = |arguments| run(fixture.cargo_command(arguments).env("MUTANDIS_MIN_SCORE", "20"));
    with_variable("test --features mutation").succeeds().says("meets the minimum of 20%");
    with_variable("test --features mutation --test mutation -- --min-score 30").says("minimum of 30%");

    run(fixture.harness_command("").env("MUTANDIS_MINSCORE", "1")).exits(2).says("did you mean MUTANDIS_MIN_SCORE?");

    let refuses = |setting: &str| settle(&format!("[package.metadata.mutandis]\n{setting}")).mutants("").exits(2);
    refuses("min_score = 1").says("unknown key `min_score`").says("did you mean `min-score`?");
    refuses("brief = 1").says("must be `true` or `false`");
    refuses("min-score = 101").says("from 0 to 100");
    refuses("since = 'main'").says("set MUTANDIS_SINCE");
    settle("[workspace.metadata.mutandis]\nexlude = []").mutants("").exits(2).says("did you mean `exclude`?");
}

#[test]
fn known_survivors_pass_and_new_ones_fail() {
    let fixture = Fixture::new("adopted", ADULT);
    fixture.mutants("--accept").succeeds();
    let (list, source) = (fixture.read("mutandis-known.txt"), fixture.read("src/lib.rs"));
    assert!(list.contains("\nversion 1\n") && list.contains("`age > 18` becomes `age >= 18`"), "{list}");

    fixture.write("mutandis-known.txt", format!("\u{feff}{list}# our note\n").replace('\n', "\r\n"));
    fixture.write("src/lib.rs", format!("// moved\n\n{source}"));
    fixture.cargo("test --features mutation").succeeds().says("2 known and 0 new");

    let twice = crate::fixture::annotate("#[mutate]\npub fn twice(n: u8) -> u8 { n * 2 }\n");
    fixture.write("src/lib.rs", format!("{source}{twice}#[test] fn at_18() {{ assert!(!is_adult(18)); }}"));
    fixture.mutants("--min-score 1").exits(101).says("uncovered in `twice`").never_says("survived in `is_adult`");

    // What is filtered out stays, and what is now detected goes.
    fixture.mutants("--accept twice").succeeds();
    assert!(fixture.read("mutandis-known.txt").contains("age >= 18"));
    fixture.mutants("--accept").succeeds();
    let list = fixture.read("mutandis-known.txt");
    assert!(list.contains("# our note\r\n") && list.contains("| twice |") && !list.contains("age >= 18"), "{list}");

    let newer = list.replace("version 1", "version 2");
    fixture.write("mutandis-known.txt", &newer).mutants("--accept").exits(2).says("a newer mutandis");
    assert_eq!(fixture.read("mutandis-known.txt"), newer);
}

#[test]
fn a_list_of_version_1_opens() {
    let fixture = Fixture::new("first_list", ADULT);
    fixture.write("mutandis-known.txt", include_str!("../fixtures/known-version-1.txt"));
    fixture.mutants("").succeeds().says("2 known and 0 new");
}
