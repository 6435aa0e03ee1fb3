//! Holds our mutants and verdicts against those of cargo-mutants.

use std::ops::Range;

use mutandis_harness::__private::Source;
use mutandis_tests::{Mutant, Project, Report};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use serde_json::Value;

use crate::fetch::Crate;
use crate::peers::{self, Peer};

/// On slow crates, cargo-mutants runs every nth of its mutants.
const SAMPLED: [(&str, usize); 2] = [("euclid", 16), ("num-bigint", 20)];

/// Its outcomes are kept, since they take minutes.
fn their_outcomes(published: &Crate) -> Vec<Value> {
    peers::viable_outcomes(&published.name).unwrap_or_else(|| {
        let every = SAMPLED.iter().find(|(name, _)| *name == published.name).map_or(1, |&(_, every)| every);
        Peer::Mutants.judge(published, 3600, &["--shard", &format!("0/{every}"), "--sharding", "round-robin"]);
        peers::viable_outcomes(&published.name).unwrap()
    })
}

/// For each pair of braces around `at`, outermost first: where it opens, and whether it is `const fn` or `unsafe` code.
fn blocks_around(tokens: TokenStream, at: usize) -> Vec<(usize, bool)> {
    let mut header = String::new();
    for tree in tokens {
        match tree {
            TokenTree::Group(group) if group.span().byte_range().contains(&at) => {
                let is_barred = header.ends_with(" unsafe")
                    || ["const fn", "unsafe fn", "const unsafe"].iter().any(|words| header.contains(words));
                let own = (group.delimiter() == Delimiter::Brace).then(|| (group.span().byte_range().start, is_barred));
                return own.into_iter().chain(blocks_around(group.stream(), at)).collect();
            }
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => header.clear(),
            TokenTree::Punct(punct) if punct.as_char() == ';' => header.clear(),
            TokenTree::Ident(word) => header += &format!(" {word}"),
            _ => {}
        }
    }
    Vec::new()
}

/// A value without the spelling that differs between the tools. `0` stands for any default.
fn essence(value: &str) -> String {
    let mut value: String = value.split_whitespace().collect();
    let spellings = [
        ("Vec::leak(Vec::new())", "0"),
        ("::std::iter::empty()", "0"),
        ("core::iter::empty()", "0"),
        ("Default::default()", "0"),
        ("String::new()", "0"),
        ("Vec::new()", "0"),
        ("vec![]", "0"),
        ("&[]", "0"),
        ("\"\"", "0"),
        ("'\\0'", "0"),
        ("None", "0"),
        ("false", "0"),
        ("Ordering::Equal", "0"),
        (".into()", ""),
        (".leak()", ""),
        ("()", "0"),
        (".0", ""),
        ("{}", "0"),
        ("Box::leak(Box::new", ""),
        ("Vec::leak", ""),
        ("::std::", ""),
        ("core::", ""),
        ("cmp::", ""),
        ("vec!", ""),
    ];
    for (spelling, plain) in spellings {
        value = value.replace(spelling, plain);
    }
    value.replace(['(', ')', '{', '}', '&'], "")
}

/// Our edits keep the original's grouping with parentheses, where theirs regroup.
fn edited(text: &str, within: &Range<usize>, range: &Range<usize>, replacement: &str) -> String {
    let edited = [&text[within.start..range.start], replacement, &text[range.end..within.end]].concat();
    edited.replace(|c: char| c.is_whitespace() || "(),".contains(c), "")
}

fn is_same(ours: &Mutant, text: &str, range: &Range<usize>, theirs: &Value) -> bool {
    let replacement = theirs["replacement"].as_str().unwrap();
    let overlaps = ours.range.start < range.end && range.start < ours.range.end;
    let within = ours.range.start.min(range.start)..ours.range.end.max(range.end);
    let is_same_value = || {
        theirs["genre"] == "FnValue"
            && ours.operator == "body"
            && ours.range.start <= range.start
            && essence(&ours.replacement) == essence(replacement)
    };
    overlaps
        && (is_same_value()
            || edited(text, &within, &ours.range, &ours.replacement) == edited(text, &within, range, replacement))
}

/// Whether the innermost block around the place is compiled with the default features.
fn is_compiled(project: &Project, file: &str, text: &str, opening: usize) -> bool {
    project.write(file, [&text[..=opening], "compile_error!(\"\");", &text[opening + 1..]].concat());
    let compiled = project.cargo("check --tests").code != Some(0);
    project.write(file, text);
    compiled
}

pub fn compare(published: &Crate) -> bool {
    let project = published.copy("compare");
    let outcomes = their_outcomes(published);
    project.mutandis("run --all").says("score:");
    let report = project.report();
    let (mut barred, mut absent, mut shared, mut lacking, mut differing) = (0, 0, 0, 0, 0);
    for outcome in &outcomes {
        let theirs = &outcome["scenario"]["Mutant"];
        let (file, name) = (theirs["file"].as_str().unwrap(), theirs["name"].as_str().unwrap_or_default());
        let source = Source::new(&project.read(file));
        let range = Report::range(&source, &theirs["span"]);
        let blocks = blocks_around(source.text.parse().unwrap(), range.start);
        let judged = report.mutants.iter().filter(|ours| ours.file == file && ours.status != "Ignored");
        let ours = judged.into_iter().find(|ours| is_same(ours, &source.text, &range, theirs));
        let is_missed = outcome["summary"] == "MissedMutant";
        match ours {
            _ if blocks.iter().any(|&(_, is_barred)| is_barred) => barred += 1,
            Some(ours) if ours.is_detected() == is_missed => {
                (shared, differing) = (shared + 1, differing + 1);
                println!(
                    "    differs: {name}: {}, and we say {} for `{}`",
                    outcome["summary"],
                    ours.verdict(),
                    ours.replacement
                );
            }
            Some(_) => shared += 1,
            None if is_missed
                && blocks.last().is_some_and(|&(opening, _)| !is_compiled(&project, file, &source.text, opening)) =>
            {
                absent += 1
            }
            None => {
                lacking += 1;
                println!("    lacking: {name}");
            }
        }
    }
    let share = 100.0 * f64::from(shared) / f64::from(shared + lacking);
    println!(
        "{}: {} viable, {barred} in const fn or unsafe, {absent} in code that is not compiled",
        project.name,
        outcomes.len()
    );
    println!("    we have {shared} of the other {} ({share:.1}%); {differing} verdicts differ", shared + lacking);
    share >= 95.0
}
