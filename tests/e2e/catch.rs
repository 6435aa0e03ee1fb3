//! `cargo mutandis catch`.

use mutandis_tests::{Output, commit_all};

use crate::fixture::{Fixture, annotate};
use crate::model::{Reply, Server};

const AGES: &str = "\
pub fn is_adult(age: u8) -> bool {
    age >= 18
}

pub fn count(accepts: &dyn Fn(u32) -> bool) -> usize {
    (0..10).filter(|&number| accepts(number)).count()
}

pub fn double(number: u8) -> u16 {
    u16::from(number) * 2
}
";

/// A package in a folder of its repository, with one commit.
fn committed(name: &str, library: &str) -> Fixture {
    let fixture = Fixture::plain(name, 2024, "", library);
    commit_all(fixture.folder.path(), "Start");
    fixture
}

fn edit(fixture: &Fixture, edits: &[(&str, &str)]) {
    let replace = |code: String, &(old, new): &(&str, &str)| {
        assert!(code.contains(old), "no {old:?} in {code}");
        code.replace(old, new)
    };
    fixture.write("src/lib.rs", edits.iter().fold(fixture.read("src/lib.rs"), replace));
}

fn catch(fixture: &Fixture, arguments: &str) -> Output {
    fixture.mutandis(&format!("catch --inputs 10000 {arguments}"))
}

#[test]
fn asks_one_plain_question_and_changes_nothing() {
    let fixture = committed("catch_adult", AGES);
    catch(&fixture, "--since HEAD").succeeds().says("no catches");
    catch(&fixture, "--since nowhere").exits(2).says("no merge base of `nowhere`");
    edit(&fixture, &[(">= 18", "> 18")]);
    let files = fixture.files();
    catch(&fixture, "--since HEAD")
        .exits(101)
        .says("`is_adult(18)` was `true` and is now `false`. Intended?\n    - a bool flipped\n")
        .says("assert!(catch_adult::is_adult(18));")
        .says("catch: 1 catch in");
    assert_eq!(fixture.files(), files);
    edit(&fixture, &[("> 18", "> \"18\"")]);
    catch(&fixture, "--since HEAD").exits(4).says("does not build").says("mismatched types");
}

#[test]
fn ranks_strong_signs_first() {
    let library = "\
const FREE: u32 = 5000;
pub fn postage(price: u32) -> u32 { if is_free(price) { 0 } else { 4 } }
fn is_free(price: u32) -> bool { price > FREE }
pub fn label(count: u8) -> String { format!(\"{count} items\") }
pub fn first(text: &str) -> String { text.chars().take(1).collect() }
pub fn steps(mut from: u8) -> u8 { while from > 0 { from /= 2; } from }
";
    let fixture = committed("catch_signs", library);
    let sliced = "if text.is_empty() { String::new() } else { text[..1].into() }";
    edit(
        &fixture,
        &[
            ("5000", "5001"),
            (" items", " things"),
            ("text.chars().take(1).collect()", sliced),
            ("/= 2", "= from.div_ceil(2)"),
        ],
    );
    commit_all(fixture.folder.path(), "Refactor the labels");
    let output = catch(&fixture, "--since HEAD~1")
        .exits(101)
        .says("`postage(5001)` was `0` and is now `4`. Intended?\n    - the diff does not touch `postage`")
        .says("`steps(1)` was `0` and now does not finish.")
        .says("- the change is declared a refactor");
    let places = ["a new panic", "`postage(5001)`", "`label(0)` was"]
        .map(|text| output.stdout.find(text).expect(&output.stdout));
    assert!(places.is_sorted(), "{}", output.stdout);
}

#[test]
fn raises_no_false_alarm() {
    let library = "\
use std::collections::HashSet;
#[derive(Debug)]
pub struct Counter { count: u8 }
pub fn counter(count: u8) -> Counter { Counter { count } }
impl Counter { pub fn get(&self) -> u8 { self.count } }
pub fn distinct(text: &str) -> Vec<char> { HashSet::<char>::from_iter(text.chars()).into_iter().collect() }
pub fn address(byte: u8) -> usize { Box::into_raw(Box::new(byte)) as usize }
pub fn moment(_: u8) -> u128 { std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() }
pub fn tenths(count: u8) -> f64 { f64::from(count) / 10.0 }
pub fn middle(low: u8, high: u8) -> u8 { (low + high) / 2 }
pub fn nap(millis: u64) { std::thread::sleep(std::time::Duration::from_millis(millis.max(20) - 20)) }
pub fn widen(number: u8) -> u16 { number.into() }
#[derive(Debug)]
pub struct Pair { pub left: u8 }
pub fn pair(left: u8) -> Pair { Pair { left } }
";
    let fixture = committed("catch_quiet", library);
    edit(
        &fixture,
        &[
            ("{ count: u8 }", "{ total: u8 }"),
            ("Counter { count }", "Counter { total: count }"),
            ("self.count", "self.total"),
            ("from_iter(text.chars())", "from_iter(text.chars().rev())"),
            ("Box::new(byte)", "Box::new([byte; 90])"),
            ("/ 10.0", "* 0.1"),
            ("(low + high) / 2", "low.midpoint(high)"),
            ("-> u16", "-> u32"),
            ("pub left: u8 }", "pub left: u8, pub right: u8 }"),
            ("Pair { left }", "Pair { left, right: 0 }"),
            ("pub fn pair(", "mod moved;\npub use moved::*;\nfn old_pair("),
        ],
    );
    fixture.write("src/moved.rs", "pub fn pair(left: u8) -> super::Pair { super::old_pair(left) }\n");
    catch(&fixture, "--since HEAD")
        .succeeds()
        .says("dropped `distinct`: it is flaky")
        .says("cannot drive `widen`: its signature changed")
        .says("catch: no catches");
}

#[test]
fn offers_tests_that_kill_the_survivors_of_the_change() {
    let library = "#[mutate]\npub fn is_adult(age: u8) -> bool {\n    age >= 18\n}\n#[test]\nfn old() {\n    assert!(is_adult(40));\n}\n";
    let fixture = Fixture::new("catch_hardens", &annotate(library));
    commit_all(fixture.folder.path(), "Start");
    edit(&fixture, &[(">= 18", "> 17")]);
    let report = std::fs::read(fixture.report_path()).ok();
    catch(&fixture, "--since HEAD --hardening never").succeeds().never_says("#[test]");
    catch(&fixture, "--since HEAD --write")
        .succeeds()
        .says("hardening tests")
        .says("assert!(!catch_hardens::is_adult(17));");
    assert_eq!(std::fs::read(fixture.report_path()).ok(), report);
    fixture.mutants("").succeeds();
}

const TESTS: &str = "```rust
#[test] fn counts_zero() { assert_eq!(count(&|number| number == 0), 1); }
#[test] fn counts_nine() { assert_eq!(count(&|number| number == 9), 1); }
#[test] fn doubles() { let twice: u16 = double(2); assert_eq!(twice, 4); }
#[test] fn is_wrong() { assert_eq!(count(&|_| true), 3); }
#[test] fn is_broken() { count(); }
```";

fn for_a_model(name: &str) -> Fixture {
    let fixture = committed(name, AGES);
    edit(&fixture, &[("0..10", "1..10"), ("u16", "u32")]);
    fixture
}

#[test]
fn a_models_tests_are_assessed_and_rated() {
    let fixture = for_a_model("catch_direct");
    catch(&fixture, "--since HEAD").succeeds().says("cannot drive `count`");
    let server = Server::answering(|request| match request.body["model"].as_str().unwrap() {
        "writer" => Reply::text(TESTS),
        "calm" => Reply::text("Low: the range was meant to move."),
        "worried" => Reply::text("**high**: zero is left out."),
        _ => Reply::text("high, medium or low"),
    });
    let with =
        |raters: &str| catch(&fixture, &format!("--since HEAD --model-url {} --model writer {raters}", server.url));
    with("--rater calm --rater worried")
        .exits(101)
        .says("`counts_zero` passed and now fails with")
        .says("- `calm` rates it low: the range was meant to move.\n    - `worried` rates it high: zero is left out.")
        .says("dropped `doubles`: it trips on a changed signature")
        .says("dropped `is_wrong`: it fails before the change")
        .says("dropped `is_broken`: it does not build")
        .says("catch: 1 catch in");
    assert!(server.requests()[0].prompt().contains("+    (1..10)"));
    with("--rater calm").succeeds().says("set aside: `counts_zero`");
    with("--rater calm --rater confused").exits(101).says("`confused` gave no rating");
}

#[test]
fn the_intent_workflow_makes_a_mutant_for_each_risk() {
    let fixture = for_a_model("catch_intent");
    let risk = |risk, file, original, replacement| serde_json::json!({ "risk": risk, "file": file, "original": original, "replacement": replacement });
    let risks = [
        risk("zero is skipped", "src/lib.rs", "0..10", "2..10"),
        risk("nothing builds", "src/lib.rs", "0..10", "0..\"10\""),
        risk("a secret is read", "src/lib.rs", "0..10", "0..env!(\"HOME\").len() as u32"),
        risk("the manifest is edited", "Cargo.toml", "0.1.0", "0.2.0"),
    ];
    let analysis = serde_json::json!({ "intent": "count from one", "risks": risks });
    let server = Server::replying([
        Reply::text("{ \"intent\": "),
        Reply::text(&format!("```json\n{analysis}\n```")),
        Reply::text(TESTS),
    ]);
    catch(
        &fixture,
        &format!("--since HEAD -m Shift-the-range --workflow intent --model-url {} --model scripted", server.url),
    )
    .exits(101)
    .says("reads it: count from one")
    .says("risk: zero is skipped\n    its mutant is killed by `counts_zero`\n")
    .says("risk: nothing builds\n    its mutant was dropped: it does not build")
    .says("its mutant was dropped: it uses `env!`")
    .says("its mutant was dropped: it is not in a file of the library")
    .says("- it kills the mutant made for this risk: zero is skipped");
    let requests = server.requests();
    assert!(
        requests.len() == 3
            && requests[0].prompt().contains("Shift-the-range")
            && requests[2].prompt().contains("2..10")
    );
}

#[cfg(unix)]
#[test]
fn a_failing_model_leaves_the_search_standing() {
    let fixture = committed("catch_failing", AGES);
    edit(&fixture, &[(">= 18", "> 18")]);
    catch(&fixture, "--since HEAD --model-command false --rater-command false")
        .exits(101)
        .says("warning: model `false`")
        .says("`is_adult(18)`");
}
