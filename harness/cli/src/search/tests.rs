use std::collections::BTreeSet;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

use super::api::{Api, Configuration};
use super::input::{Generator, Pool, Tier};
use super::outcome::{Difference, Outcome, Sight};
use super::pin::{Pen, Witness};
use super::plan::Plan;
use super::shrink::smaller;
use super::term::Term;
use super::vet;
use crate::package::Library;

fn fixture() -> (Api, Plan) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/harden.rs");
    let api = Api::read(&root, Configuration::default()).unwrap();
    let plan = Plan::new(&api, &BTreeSet::new());
    (api, plan)
}

fn strings(tokens: TokenStream) -> Vec<String> {
    let of = |token| match token {
        TokenTree::Group(group) => strings(group.stream()),
        TokenTree::Literal(literal) => {
            Vec::from_iter(syn::parse_str::<syn::LitStr>(&literal.to_string()).map(|it| it.value()))
        }
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of).collect()
}

#[test]
fn every_input_is_spelled_as_one_test_whose_text_stays_text() {
    let ((api, plan), mut pool) = (fixture(), Pool::default());
    api.bodies.iter().for_each(|body| drop(pool.read(body.tokens.clone(), Tier::Examples)));
    let library = Library { name: "subject".into(), root: Default::default(), edition: "2018".into() };
    let (mut generator, pen) = (Generator::new(&plan, &pool, 1), Pen { api: &api, plan: &plan, library: &library });
    let mut texts = 0;
    for root in (0..30).flat_map(|_| plan.usable_roots()) {
        let input = generator.input(root);
        let input = generator.vary(&input, &[[3, 7]]);
        let input = generator.rng.choice(smaller(&input, &plan)).filter(|_| generator.rng.bool()).unwrap_or(input);
        let view = generator.rng.usize(..plan.roots[input.operation()].inspection.views.len());
        let difference = Difference { view, before: Sight::Panic(String::new()), after: Sight::Crash };
        let code = pen.test(&Witness { input: input.clone(), difference }).code();
        let test: syn::ItemFn = syn::parse_str(&code).unwrap_or_else(|error| panic!("{error}: {code}"));
        let spelled = strings(quote::ToTokens::to_token_stream(&test));
        for (path, _) in input.places(&plan) {
            if let Term::Text(text) = input.at(&path) {
                assert!(spelled.contains(text), "{text:?} in {code}");
                texts += 1;
            }
        }
    }
    assert!(texts > 50);
}

#[test]
fn only_rounding_is_overlooked() {
    let (_, plan) = fixture();
    let root = plan.roots.iter().find(|root| root.name == "third").unwrap();
    let differ = |old: &str, new: &str| {
        let [old, new] = [old, new].map(|text| Outcome(vec![(1, Sight::Value(text.into()))]));
        old.difference(&new, root, |_| true).is_some()
    };
    assert!(!differ("Some((0.3, 1e20))", "Some((0.30000000000000004, 1.0000000000000002e20))"));
    assert!(!differ("0.0", "-0.0"));
    assert!(differ("0.3", "0.300001") && differ("0.3", "NaN") && differ("[0.3]", "[0.3, 0.3]"));
    assert!(differ("18446744073709551615", "18446744073709551614"));
    assert!(differ(r#""\" 0.3 ""#, r#""\" 0.30000000000000004 ""#));
}

#[test]
fn a_models_code_may_only_compute() {
    let verdict = |code: &str| vet(code.parse().unwrap());
    verdict(
        "#[test] fn t() { use std::{cmp::Ordering, fmt}; if !(1 != 2) { assert_eq!(vec![\"std::fs\"].len(), 1) } }",
    )
    .unwrap();
    for code in [
        "std::fs::read(x)",
        "::std::r#process::exit(0)",
        "use std as other;",
        "use std::*;",
        "use std::{self as other};",
        "use std::{fmt, {env}};",
        "assert!(env!(\"KEY\") == \"\")",
        "use env as format;",
        "use env as r#if;",
        "[include_bytes!(\"x\")]",
        "#[path = \"x\"] struct S;",
        "unsafe { x() }",
    ] {
        assert!(verdict(code).is_err(), "{code}");
    }
}
