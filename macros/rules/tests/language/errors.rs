//! Malformed rules.

use crate::{edits, load};

#[test]
fn each_error_has_its_line_and_column() {
    let cases = [
        ("a: f() => g()", "1:14: expected `;`"),
        ("a: f() => g()\nb: g() => f();", "1:14: expected `;`"),
        ("a: f() -> g();", "1:14: expected `=>`, found `;`"),
        ("a f() => g();", "1:1: expected a rule, as in"),
        ("\r\n\r\na: => g();", "3:4: expected a pattern"),
        ("a: f() => ;", "1:11: expected a replacement"),
        ("a: $q.f($n => $q;", "1:8: this `(` is never closed"),
        ("a: f()) => g();", "1:7: this `)` closes nothing"),
        ("in \"src\" { a: f() => g();", "1:10: this `{` is never closed"),
        ("a: \"x => \"y\";", "1:12: this string is never closed"),
        ("a: f(1 2) => g();", "1:8: not a Rust expression"),
        ("a: f($x) =>\n  g($x, * / 2);", "2:11: not a Rust expression"),
        ("a: f($x) => $x +;", "1:17: not a Rust expression"),
        ("a: f($) => g();", "1:6: expected a name after `$`"),
        ("a: f(`) => g();", "1:6: unexpected character '`'"),
        ("a: $x => 1;", "1:4: a hole alone"),
        ("a: $x.$m() => 1;", "1:7: a hole stands for an expression"),
        ("a: f($..a, $..b) => 1;", "1:12: `$..` stands among arguments"),
        ("a: f($..a) => g($a);", "1:17: the pattern does not bind `$a`"),
        ("a: f(|x| x) => g();", "1:4: a pattern holds only"),
        ("a: f() => f();", "1:11: the replacement is the same"),
        ("a: f($x) => $x where $y: T;", "1:22: the pattern has no `$y`"),
        ("a: \"x $a\" => \"y $b\";", "1:17: the pattern does not bind `$b`"),
        ("a: \"x\" => y;", "1:11: a part of a string"),
        ("a: \"\\q\" => \"\";", "1:4: this is not a valid string"),
        ("boundary: f() => g();", "1:1: `boundary` is the name of a built-in"),
        ("include diesel;", "1:1: unknown pack `diesel`"),
        ("\ninclude \"gone.rules\";", "2:1: could not read"),
        ("include \"a.rules\" from gone;", "1:1: `gone` is not among"),
        ("in store { }", "1:4: expected a path in quotes"),
    ];
    for (text, expected) in cases {
        let error = load(text).err().unwrap_or_else(|| panic!("{text}")).to_string();
        assert!(error.starts_with(&format!("mutandis.rules:{expected}")), "{text}\n{error}");
    }
    let deep = format!("a: {}{} => 1;", "f(".repeat(5000), ")".repeat(5000));
    assert!(load(&deep).err().unwrap().to_string().contains("nested more than"));
}

#[test]
fn damaged_rules_never_panic() {
    let lines: Vec<_> = [include_str!("../../packs/sea_query.rules"), include_str!("../../packs/raw_sql.rules")]
        .into_iter()
        .flat_map(str::lines)
        .filter(|line| line.contains("=>"))
        .collect();
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(7), 0);
    let body =
        "Query::select().and_where(Expr::col(a).gt(1)).limit(2); \"SELECT a FROM t WHERE (a > ? OR b) ORDER BY a\"";
    let signs: Vec<_> = "$.\"'(){}[],;:\\é#r/* 1".chars().collect();
    for _ in 0..3000 {
        let mut text: Vec<char> = random.choice(&lines).unwrap().chars().collect();
        for _ in 0..random.usize(1..4) {
            let place = random.usize(..text.len());
            text.splice(place..=place, random.choice(&signs).copied().filter(|_| random.bool()));
        }
        if let Ok(rules) = load(&text.iter().collect::<String>()) {
            accepted += 1;
            edits(&rules, body);
        }
    }
    assert!((300..2700).contains(&accepted), "{accepted}");
}
