//! The package's own rules.
//!
//! A rule may change types, moves and borrows, so its mutant is a copy of the whole statement with
//! the real edit made. The copy holds no sites, so mutants add up and never multiply.

mod copy;
mod dependency;
mod host;
pub mod package;
mod variants;

use std::collections::{BTreeSet, HashMap};

use mutandis_rules::{Function, Mutation};
use syn::{Block, Signature};

use super::analysis::names::listed;
use super::analysis::types::spells;
use super::edit::{Edit, Extent, Point};
use super::table::Table;
pub use host::Host;

type Points = (Point, Point);

fn encloses(outer: Points, inner: Points) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

/// What the rules match in one function.
#[derive(Default)]
pub struct Matches {
    /// Those that have no switch yet.
    pending: Vec<(Points, Mutation<'static>)>,
    /// Each match that is not to be mutated, and the part of it after any receiver.
    skips: Vec<(Points, Points)>,
    /// The sites so far, by rule and line.
    counts: HashMap<(&'static str, usize), usize>,
    /// The bytes of the copies so far.
    copied: usize,
    /// Whether the function's result may have the type of a closure, of which a copy has another.
    returns_closure: bool,
}

impl Matches {
    pub fn find(signature: &Signature, body: &Block, table: &mut Table) -> Self {
        let Some(rules) = package::rules().filter(|rules| !rules.rules.is_empty()) else { return Self::default() };
        let file = std::path::absolute(&table.file).unwrap_or_default();
        let findings = rules.find(Function { file: &file, signature, body });
        let matched =
            findings.mutations.iter().map(|found| found.rule).chain(findings.skips.iter().map(|skip| skip.rule));
        matched
            .map(|rule| rule.declaration)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .for_each(|place| table.matched(place));
        for skip in &findings.skips {
            table.unmutated(skip.extent.first, &format!("skipped: by the rule `{}`", skip.rule.name));
        }
        findings.too_long.into_iter().for_each(|at| table.unmutated(at, variants::TOO_LONG));
        Self {
            pending: findings.mutations.into_iter().map(|found| (found.extent.points(), found)).collect(),
            skips: findings.skips.iter().map(|skip| (skip.whole.points(), skip.extent.points())).collect(),
            returns_closure: spells(&signature.output, |word| word == "impl")
                && spells(&signature.output, |word| listed("*Iterator Fn* *Future *Stream", word)),
            ..Self::default()
        }
    }

    /// Whether a rule marks this very expression as not to be mutated.
    pub fn skips(&self, expression: &syn::Expr) -> bool {
        self.skips.iter().any(|&(whole, _)| whole == Extent::of(expression).points())
    }

    /// Whether the edit changes only code that a rule marks as not to be mutated.
    pub fn forbids(&self, edit: &Edit) -> bool {
        self.skips.iter().any(|&(whole, part)| {
            let mut changes = edit.splices.iter().map(|(from, to, _)| (from.point(), to.point()));
            changes.all(|change| change == whole || encloses(part, change))
        })
    }
}
