//! Shards and nextest give the verdicts of one plain run.

use std::net::TcpListener;

use mutandis_tests::{Mutant, Report, run};

use crate::fixture::{ADULT, Fixture, annotate};

/// Has every verdict but a timeout, and a kill by a doctest.
const MORE: &str = "
#[mutate]
pub fn sum(mut n: u32) -> u32 {
    let mut total = 0_u32;
    while n > 0 {
        total = total.wrapping_add(n);
        n -= 1;
    }
    total
}

/// ```
/// assert_eq!(CRATE::twice(4), 8);
/// ```
#[mutate]
pub fn twice(n: u8) -> u8 {
    n * 2 // mutandis: skip(integer)
}

#[mutate]
pub fn unused(n: u8) -> u8 {
    n + 1
}

#[test]
fn sums() {
    assert_eq!(sum(4), 10);
}
";

fn judged_plainly(name: &str, library: &str) -> (Fixture, Vec<Mutant>) {
    let fixture = Fixture::new(name, &format!("{library}{MORE}"));
    fixture.mutants("").exits(101);
    let report = fixture.report();
    assert!(["killed", "runaway", "survived", "uncovered", "skipped"].iter().all(|kind| report.count(kind) > 0));
    std::fs::remove_dir_all(fixture.report_path().parent().unwrap()).unwrap();
    (fixture, report.mutants)
}

#[test]
fn shards_merge_into_the_whole() {
    let (fixture, whole) = judged_plainly("sharded", ADULT);
    for number in 1..=3 {
        fixture.mutants(&format!("--shard {number}/3 --report-dir parts/{number}"));
    }
    fixture.mutandis("merge parts --output merged").exits(101).says("add a test where `age` is 18");
    let merged = Report::read(&fixture.root.join("merged/report.json"));
    assert_eq!(merged.mutants, whole);
    assert_eq!(merged.killers(merged.find("sum", "n > 0", "n < 0")), ["sums"]);
    fixture.mutandis("merge parts --output merged --min-score 40 --report junit").succeeds();
    assert!(fixture.root.join("merged/junit.xml").exists());

    let refuses = |reports: &str| fixture.mutandis(&format!("merge {reports} --output refused")).exits(2);
    refuses("parts/1 parts/3").says("missing shards: 2/3");
    refuses("parts parts/2").says("are both shard 2/3");
    refuses("parts Cargo.toml").says("Cargo.toml");
    for (section, key) in [("performance", "setup"), ("config", "doctests")] {
        let mut damaged = Report::read(&fixture.root.join("parts/3/report.json")).json;
        damaged[section][key] = "soon".into();
        fixture.write("damaged/report.json", damaged.to_string());
        refuses("parts/1 parts/2 damaged").says("is not a report of mutandis");
    }
    let other = |arguments: &str| fixture.mutants(&format!("{arguments} --report-dir other"));
    other("--shard 3/4");
    refuses("parts/1 parts/2 other").says("different numbers of shards");
    other("--shard 3/3 --no-doc");
    refuses("parts/1 parts/2 other").says("`doctests` is true in one and false in the other");
    other("--shard 3/3 sum");
    refuses("parts/1 parts/2 other").says("not parts of one run");
    fixture.write("src/lib.rs", fixture.read("src/lib.rs") + "// later\n");
    other("--shard 3/3");
    refuses("parts/1 parts/2 other").says("src/lib.rs differs");
    assert!(!fixture.root.join("refused").exists());
    other("--shard 0/3").exits(2).says("K from 1 to N");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_makes_one_baseline_and_gives_the_same_verdicts() {
    // No mutant meets this test, so only a baseline runs it.
    let counted = r#"#[test] fn counted() { std::env::var("LINE").map(std::net::TcpStream::connect).ok(); }"#;
    let (fixture, whole) = judged_plainly("next", &format!("{ADULT}{counted}"));
    let nextest =
        |arguments: &str| fixture.cargo_command(&format!("nextest run --features mutation --no-fail-fast {arguments}"));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let output = run(nextest("").env("LINE", listener.local_addr().unwrap().to_string())).exits(100);
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.incoming().map_while(Result::ok).count(), 2);
    assert_eq!(fixture.report().mutants, whole);
    for mutant in &whole {
        let has_failed = output.stderr.lines().any(|line| line.contains("FAIL") && line.contains(&mutant.id));
        assert_eq!(has_failed, ["survived", "uncovered"].contains(&mutant.verdict()), "{mutant:#?}");
    }
    output.says("add a test where `age` is 18").never_says("LEAK");

    for part in ["1", "2"] {
        run(nextest(&format!("--partition hash:{part}/2")).env("MUTANDIS_REPORT_DIR", format!("parts/{part}")));
    }
    fixture.mutandis("merge parts/1 --output merged").exits(2).says("a shard is missing");
    fixture.mutandis("merge parts --output merged").exits(101);
    assert_eq!(Report::read(&fixture.root.join("merged/report.json")).mutants, whole);

    fixture.write("src/lib.rs", fixture.read("src/lib.rs").replace("(sum(4), 10)", "(sum(4), 11)"));
    run(&mut nextest("--test mutation")).exits(100).says("`sums`").never_says("PASS");
    assert!(!fixture.report_path().exists());
}

#[test]
fn the_members_of_a_workspace_share_settings_and_keep_their_own_reports() {
    let more = "[workspace]\nmembers = ['second']\nmetadata.mutandis.exclude = ['src/made.rs']\n";
    let fixture = Fixture::plain("first_member", 2024, more, ADULT);
    fixture.write("second/Cargo.toml", "[package]\nname = 'second_member'\nedition = '2024'\n");
    fixture.write("second/src/lib.rs", annotate(ADULT) + "pub mod made;").write("second/src/made.rs", annotate(ADULT));
    for member in ["first_member", "second_member"] {
        fixture.mutandis(&format!("init --package {member}")).succeeds();
    }
    let all = || fixture.cargo_command("test --workspace --features mutation --test mutation --no-fail-fast");
    for number in ["1", "2"] {
        let folder = fixture.folder.path().join("parts").join(number);
        run(all().env("MUTANDIS_SHARD", format!("{number}/2")).env("MUTANDIS_REPORT_DIR", folder))
            .never_says("matches no");
    }
    let mut audit = fixture.mutandis_command("audit --package second_member --sample 1");
    run(audit.env("MUTANDIS_REPORT_DIR", "../parts/1")).succeeds().says("1 agree");
    fixture.mutandis("merge ../parts --output merged").exits(101);
    for (member, skipped) in [("first_member", 0), ("second_member", 6)] {
        let report = Report::read(&fixture.root.join("merged").join(member).join("report.json"));
        assert_eq!(["killed", "survived", "skipped"].map(|verdict| report.count(verdict)), [4, 2, skipped]);
    }
    run(all().env("MUTANDIS_FILES", "second/src/lib.rs")).says("0 killed").says("4 killed").never_says("matches no");
    run(all().env("MUTANDIS_FILES", "third/src/lib.rs")).says("matches no file");
}
