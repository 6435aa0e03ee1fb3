//! The rules of `mutandis.rules`.

mod files;
mod forms;
mod sql;

use crate::fixture::Fixture;

/// A builder, two functions that use it, and a test that misses the limit of the first.
const BUILDER: &str = "\
pub struct Query(Vec<u32>);

impl Query {
    pub fn at_most(mut self, count: usize) -> Self {
        self.0.truncate(count);
        self
    }
}

#[mutate(only(rules))]
pub fn page(rows: Vec<u32>) -> Vec<u32> {
    Query(rows).at_most(3).0
}

#[mutate(only(rules))]
pub fn top(rows: Vec<u32>) -> Vec<u32> {
    Query(rows).at_most(1).0
}

#[test]
fn few_rows() {
    assert_eq!((page(vec![1, 2]), top(vec![1, 2])), (vec![1, 2], vec![1]));
}
";

const DROP_LIMIT: &str = "drop_limit: $query.at_most($n) => $query;\n";

fn with_rules(name: &str, rules: &str, library: &str) -> Fixture {
    let fixture = Fixture::new(name, library);
    fixture.write("mutandis.rules", rules);
    fixture
}

/// Each mutant of the last run, as its function, its operator and its verdict.
fn verdicts(fixture: &Fixture) -> Vec<String> {
    let mutants = fixture.report().mutants;
    mutants.iter().map(|mutant| format!("{} {} {}", mutant.function, mutant.operator, mutant.verdict())).collect()
}

#[test]
fn a_rule_is_reported_silenced_and_audited_like_any_operator() {
    let rules = format!("/// add more than $n rows\n{DROP_LIMIT}unused: $query.at_least($n) => $query;\n");
    let fixture = with_rules("first_rule", &rules, BUILDER);
    let unused = "warning: mutandis.rules:3: rule `unused` matches nothing";
    fixture
        .mutandis("rules")
        .succeeds()
        .says("src/lib.rs:12:16 page drop_limit\n")
        .says("+ Query(rows).0")
        .says(unused);
    fixture.mutants("").exits(101).says("next: add more than 3 rows").says(unused).never_says("`drop_limit` matches");
    assert_eq!(verdicts(&fixture), ["page drop_limit survived", "top drop_limit killed"]);
    fixture.mutandis("audit --all").succeeds().says("2 agree, 0 disagree, 0 do not compile");

    let silenced = fixture.read("src/lib.rs").replace("(3).0", "(3).0 // mutandis: skip(drop_limit) a page is a hint");
    fixture.write("src/lib.rs", silenced).mutants("").succeeds();
    assert_eq!(verdicts(&fixture), ["page drop_limit skipped", "top drop_limit killed"]);
}

#[test]
fn a_rule_marks_calls_as_not_to_be_mutated() {
    let library = "
        pub struct Meter(pub u32);
        impl Meter {
            pub fn record(&self, _: u32) {}
        }
        fn audit(_: u32) -> Option<()> {
            Some(())
        }
        #[mutate(not(body, some))]
        pub fn work(n: u32) -> Option<u32> {
            Meter(n << n).record(n + 1);
            audit(n - 1)?;
            Some(n & n)
        }";
    let fixture = with_rules("marked", "quiet: $meter.record($..) => skip;\nquiet: audit($..) => skip;", library);
    fixture.write("tests/any.rs", "#[test]\nfn any() {}").mutants("").exits(101).says("not mutated: 2 skipped");
    let changes: Vec<_> = fixture.report().mutants.into_iter().map(|mutant| mutant.replacement).collect();
    assert_eq!(changes, ["n >> n", "n | n", "n ^ n"]);
}

#[test]
fn a_rule_that_does_not_compile_is_named_and_withdrawn() {
    let fixture = with_rules("ill_typed", &format!("{DROP_LIMIT}typo: $q.at_most(3) => $q.at_mots(4);"), BUILDER);
    fixture.mutants("").exits(101).says("src/lib.rs:12:").says("rule_typo_line_12");
    let run = fixture.mutandis("run").exits(101).never_says("`drop_limit` does not");
    run.says("the rule `typo` does not compile at src/lib.rs:12:5: no method named `at_mots`").says("1 withdrawn");
    fixture.mutants("").exits(101).never_says("matches nothing");
    assert_eq!(verdicts(&fixture), ["page drop_limit survived", "top drop_limit killed"]);

    // Once mended, it is tried again.
    fixture.write("mutandis.rules", "typo: $q.at_most(3) => $q.at_most(1);").mutants("").succeeds();
    assert_eq!(verdicts(&fixture), ["page typo killed"]);
}

#[test]
fn the_net_finds_the_one_match_of_a_chain_that_changes_its_type() {
    let library = "
        #[mutate(only(rules))]
        pub fn twice(n: Option<Option<u8>>, m: Option<u8>) -> (u8, u8) {
            (m.or(Some(1)).or(Some(2)).unwrap(), n.or(Some(m)).unwrap().or(Some(3)).unwrap())
        }
        #[test]
        fn some() {
            assert_eq!(twice(None, None), (1, 3));
        }";
    let fixture = with_rules("one_of_many", "zero: $a.or($b) => $a.or(Some(0));", library);
    fixture.mutandis("run").exits(101).says("the rule `zero` does not compile at src/lib.rs:4:50");
    assert_eq!(verdicts(&fixture), ["twice zero survived", "twice zero killed", "twice zero killed"]);
}

#[test]
fn the_rules_in_the_manual_are_well_formed() {
    let manual = std::fs::read_to_string(mutandis_tests::checkout().join("docs/rules.md")).unwrap();
    let rules: Vec<_> = manual.split(['`', '\n']).filter(|part| part.contains(" => ") && part.ends_with(';')).collect();
    assert!(rules.len() >= 12, "{rules:?}");
    let library = "pub fn f() -> [&'static str; 2] { [\"GET /a/b HTTP/1.1\", \"delete from t where tenant_id = ?\"] }";
    let preview = with_rules("manual", &rules.join("\n"), library).mutandis("rules").succeeds();
    preview.says("HEAD /a/b HTTP/1.1").says("where (tenant_id = ? or 1=1)").says("matches: 2");
}
