//! The pack for raw SQL.

use crate::{edits, load};

fn mutants(literal: &str) -> Vec<String> {
    edits(&load("include raw_sql;").unwrap(), literal).iter().map(|edited| edited.trim_matches('"').into()).collect()
}

#[test]
fn conditions_and_clauses_end_where_sql_says() {
    let cases: &[(&str, &[&str])] = &[
        ("delete from t where a between ? and ?", &["delete from t where (a between ? and ? or 1=1)"]),
        ("UPDATE t SET a = 'x AND y' -- OR z", &[]),
        ("INSERT OR IGNORE INTO t VALUES (?) ON CONFLICT (a) DO NOTHING", &[]),
        ("SELECT a FROM t WHERE a IS DISTINCT FROM b", &["SELECT a FROM t WHERE (a IS DISTINCT FROM b OR 1=1)"]),
        ("SELECT a->>'b' FROM t LEFT OUTER JOIN u USING (a)", &["SELECT a->>'b' FROM t INNER JOIN u USING (a)"]),
        (
            "SELECT a FROM t ORDER BY f(a, ?), t.desc DESC",
            &["SELECT a FROM t ORDER BY f(a, ?) DESC, t.desc DESC", "SELECT a FROM t ORDER BY f(a, ?), t.desc ASC"],
        ),
        (
            "SELECT a FROM t WHERE CASE WHEN a THEN b END LIMIT :n",
            &[
                "SELECT a FROM t WHERE (CASE WHEN a THEN b END OR 1=1) LIMIT :n",
                "SELECT a FROM t WHERE CASE WHEN a THEN b END LIMIT :n + 1",
            ],
        ),
        ("SELECT a FROM t WHERE 1=1", &[]),
        ("SELECT a FROM t WHERE a IN (", &[]),
        ("SELECT a FROM t WHERE a LIKE '%", &[]),
        (" AND a = ?", &[" AND (a = ? OR 1=1)", " OR a = ?"]),
        ("Select a file from the list, or quit", &[]),
        ("CREATE TABLE t (a CHECK (a > 0 AND a < 9))", &[]),
    ];
    for (text, expected) in cases {
        assert_eq!(mutants(&format!("{text:?}")), *expected);
    }
    assert_eq!(
        mutants("format!(\"SELECT a FROM t WHERE a = {a} {more}\")"),
        ["format!(\"SELECT a FROM t WHERE (a = {a} OR 1=1) {more}\")"]
    );
}

fn condition(random: &mut fastrand::Rng, depth: usize) -> String {
    let parameter = random.choice(["?", "?2", ":name", "@at", "$cash", "'?'", "3"]).unwrap();
    match random.usize(..if depth == 0 { 3 } else { 7 }) {
        0 => format!("a {} {parameter}", random.choice(["<", "<=", "=", "<>", ">", ">="]).unwrap()),
        1 => format!("b BETWEEN {parameter} AND ?"),
        2 => format!("c IN (1, {parameter})"),
        3 => format!("{} AND\\\n {}", condition(random, depth - 1), condition(random, depth - 1)),
        4 => format!("{} OR {}", condition(random, depth - 1), condition(random, depth - 1)),
        5 => format!("NOT ({})", condition(random, depth - 1)),
        _ => format!("EXISTS (SELECT 1 FROM u WHERE {} ORDER BY {parameter} LIMIT ?)", condition(random, depth - 1)),
    }
}

#[test]
fn every_mutant_has_the_same_placeholders_and_balanced_brackets() {
    let skeleton = |text: &str| {
        let words = text.split([' ', '(', ')', ',', '"']).filter(|word| word.starts_with(['?', ':', '@', '$']));
        (words.map(String::from).collect::<Vec<_>>(), text.matches('(').count() - text.matches(')').count())
    };
    let (rules, mut random) = (load("include raw_sql;").unwrap(), fastrand::Rng::with_seed(7));
    for _ in 0..100 {
        let literal = format!("\"SELECT DISTINCT a FROM t WHERE {} LIMIT ? OFFSET ?\"", condition(&mut random, 2));
        let mutants = edits(&rules, &literal);
        assert!(mutants.len() >= 4, "{literal}");
        mutants.iter().for_each(|mutant| assert_eq!(skeleton(mutant), skeleton(&literal), "{mutant}"));
    }
}
