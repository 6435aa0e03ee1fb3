//! Patterns for expressions.

use quote::ToTokens;
use syn::Expr;

use crate::{edits, load};

#[test]
fn rules_match_by_structure_and_change_only_what_differs() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("$c.gt($v) => $c.gte($v)", "a\n  .gt(\n b, // why\n )", &["a\n  .gte(\n b, // why\n )"]),
        ("$c.gt($v) => $c.gte($v)", "a.gt(b, c); gt(b); \"a.gt(b)\"; a.gtx(b); log!(a.gt(b))", &[]),
        ("$a < $b => $a <= $b", "x < -y", &["x <= -y"]),
        ("$a && $b => $a || $b", "x && y && z", &["x && y || z", "(x || y) && z"]),
        ("f($x) => $x.abs()", "f(-1) + f(y)", &["(-1).abs() + f(y)", "f(-1) + y.abs()"]),
        (
            "f($..a, $z) => g($..a)",
            "m::f::<u8>(1) + f(1, 2) + f()",
            &["m::g::<u8>() + f(1, 2) + f()", "m::f::<u8>(1) + g(1) + f()"],
        ),
        ("a::f() => a::g()", "f() + b::f() + ::c::a::f()", &["f() + b::f() + ::c::a::g()"]),
        ("$s.parse::<u8>() => Ok(0)", "(s.parse(), s.parse::<u8>())", &["(s.parse(), Ok(0))"]),
        ("$m.get(\"a\") => None", "(m.get(\"a\"), m.get(\"b\"))", &["(None, m.get(\"b\"))"]),
        ("$v[0] => $v[1]", "w[0] + unsafe { v[0] }", &["w[1] + unsafe { v[0] }"]),
        (
            "$a.or($b) => $a where $a: Expr",
            "let e = Expr::col(); (e.or(1), x.or(2))",
            &["let e = Expr::col(); (e, x.or(2))"],
        ),
        ("$a.or($b) => $a where $a: Expr", "let e = Expr::col(); f(|e| e.or(1))", &[]),
        ("$q.top() => $q where $q: &mut", "f(q.top(), new().a().top())", &["f(q.top(), new().a())"]),
        ("\"ORDER BY $key\" => \"$$1 $key\"", "\"x ORDER\\n BY é, b\"", &["\"x $1 é, b\""]),
        ("\"name\" => \"x\"", "format!(\"{name} name names\")", &["format!(\"{name} x names\")"]),
    ];
    for (rule, body, expected) in cases {
        assert_eq!(edits(&load(&format!("rule: {rule};")).unwrap(), body), *expected, "{rule}");
    }
}

/// With each operator's operands in parentheses, and no others.
fn grouped(expression: &Expr) -> String {
    match expression {
        Expr::Paren(inner) => grouped(&inner.expr),
        Expr::Binary(binary) => {
            format!("({} {} {})", grouped(&binary.left), binary.op.to_token_stream(), grouped(&binary.right))
        }
        Expr::Unary(unary) => format!("({}{})", unary.op.to_token_stream(), grouped(&unary.expr)),
        Expr::MethodCall(call) => format!("({}.m())", grouped(&call.receiver)),
        other => other.to_token_stream().to_string(),
    }
}

#[test]
fn a_replacement_keeps_the_grouping_of_its_holes_and_of_its_place() {
    const FORMS: [&str; 10] = ["@", "@ + b", "b - @", "@ * b", "b << @", "@ == b", "b && @", "@ || b", "-@", "@.m()"];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..400 {
        let [place, template, value] = [(); 3].map(|()| random.choice(FORMS).unwrap());
        let (rules, value) =
            (load(&format!("rule: f($x) => {};", template.replace('@', "$x"))).unwrap(), value.replace('@', "a"));
        let [edited] = &edits(&rules, &place.replace('@', &format!("f({value})")))[..] else { panic!("one match") };
        let meant = place.replace('@', &format!("({})", template.replace('@', &format!("({value})"))));
        let [edited, meant] = [edited, &meant].map(|text| grouped(&syn::parse_str(text).unwrap()));
        assert_eq!(edited, meant);
    }
}
