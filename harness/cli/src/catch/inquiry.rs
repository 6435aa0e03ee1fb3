//! Sorts the inputs that differ by their likely cause, and makes one small witness for each.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use crate::search::bench::Setting;
use crate::search::driver::wire::Level;
use crate::search::driver::{Driver, Goal};
use crate::search::explore::{Aim, Trial};
use crate::search::outcome::{Difference, Sight};
use crate::search::parallel;
use crate::search::pin::Witness;
use crate::search::plan::Plan;
use crate::search::shrink::Pair;
use crate::search::term::Term;

/// Kinds of difference that are looked into: for one call, in one round, and in all.
const MOST_PER_ROOT: usize = 3;
const MOST_PER_ROUND: usize = 6;
const MOST_KINDS: usize = 30;

/// Differences of one kind most likely have one cause.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    root: usize,
    /// What sort of result there was before, and is after.
    sorts: [&'static str; 2],
    /// The changed lines that ran, each with its side.
    lines: BTreeSet<(usize, usize)>,
}

fn sorts(difference: &Difference) -> [&'static str; 2] {
    [&difference.before, &difference.after].map(|sight| match sight {
        Sight::Value(text) => {
            ["Ok", "Err", "Some", "None"].into_iter().find(|start| text.starts_with(start)).unwrap_or("")
        }
        Sight::Long(_) => "",
        Sight::Panic(_) => "panic",
        Sight::Endless | Sight::Crash => "no return",
    })
}

pub struct Inquiry<'a> {
    plan: &'a Plan,
    drivers: &'a [Driver<'a>],
    /// The bodies that the change affects.
    affected: &'a BTreeSet<usize>,
    /// Those that have been looked into.
    kinds: Vec<Kind>,
    /// The views of roots that vary by themselves.
    pub unsteady: HashSet<(usize, usize)>,
    /// The aims that an input with a difference got to.
    pub explained: HashSet<usize>,
    witnesses: Vec<(Kind, Witness)>,
}

impl<'a> Inquiry<'a> {
    pub fn new(plan: &'a Plan, drivers: &'a [Driver<'a>], affected: &'a BTreeSet<usize>) -> Self {
        Self {
            plan,
            drivers,
            affected,
            kinds: Vec::new(),
            unsteady: HashSet::new(),
            explained: HashSet::new(),
            witnesses: Vec::new(),
        }
    }

    pub fn witnesses(&self) -> impl ExactSizeIterator<Item = &Witness> {
        self.witnesses.iter().map(|(_, witness)| witness)
    }

    pub fn is_full(&self) -> bool {
        self.kinds.len() >= MOST_KINDS
    }

    pub fn is_done_with(&self, root: usize) -> bool {
        self.kinds.iter().filter(|kind| kind.root == root).count() >= MOST_PER_ROOT
    }

    pub fn look_into(&mut self, round: &[Trial], aims: &[Aim]) -> Result<()> {
        let trusts = |root, view| !self.unsteady.contains(&(root, view));
        let pair = Pair {
            plan: self.plan,
            before: &self.drivers[0],
            after: (&self.drivers[1], Setting::Judge(None)),
            trusts: &trusts,
        };
        let hits = |trial: &Trial| trial.traces.iter().flat_map(|trace| trace.hits.clone()).collect::<Vec<_>>();
        let line = |(aim, level): (usize, Level)| match aims[aim].goal {
            Goal::Mutant(mutant) if level >= Level::Reached => Some((aims[aim].side, mutant.location.0.line)),
            _ => None,
        };
        let mut suspects: BTreeMap<Kind, Vec<&Trial>> = BTreeMap::new();
        for trial in round.iter().filter(|trial| trial.traces[0].outcome.is_valid()) {
            let Some(difference) = pair.difference(&trial.input, &trial.traces[0].outcome, &trial.traces[1].outcome)
            else {
                continue;
            };
            let kind = Kind {
                root: trial.input.operation(),
                sorts: sorts(&difference),
                lines: hits(trial).into_iter().filter_map(line).collect(),
            };
            // More changed lines around the same ones say nothing new.
            let is_known = |known: &Kind| {
                (known.root, known.sorts) == (kind.root, kind.sorts) && known.lines.is_subset(&kind.lines)
            };
            if !self.kinds.iter().any(is_known) && !self.is_done_with(kind.root) {
                suspects.entry(kind).or_default().push(trial);
            }
        }
        let mut suspects = Vec::from_iter(suspects);
        suspects.iter_mut().for_each(|(_, trials)| trials.sort_by_cached_key(|trial| trial.input.size()));
        let is_indirect = |root: usize| !self.plan.roots[root].body.is_some_and(|body| self.affected.contains(&body));
        suspects
            .sort_by_cached_key(|(kind, trials)| (is_indirect(kind.root), kind.lines.len(), trials[0].input.size()));
        let mut roots = HashSet::new();
        suspects.retain(|(kind, _)| roots.len() < MOST_PER_ROUND && roots.insert(kind.root));
        let results = parallel::map(&suspects, |(_, trials)| {
            // A small input may differ by luck, as under a hash map's order, where a large one always does.
            for trial in [trials[0], trials[trials.len() / 2], trials[trials.len() - 1]] {
                let Some(witness) = pair.first_witness(&[(&trial.input, &trial.traces[0].outcome)])? else { continue };
                match pair.steadiness(&witness)? {
                    (true, true) => return Ok(Some(Ok((pair.shrink(witness)?, hits(trial))))),
                    (true, false) => {}
                    (false, _) => return Ok(Some(Err(witness.difference.view))),
                }
            }
            Ok(None)
        })?;
        for ((kind, _), result) in suspects.into_iter().zip(results) {
            match result {
                Some(Ok((witness, hits))) => {
                    self.explained.extend(hits.into_iter().map(|(aim, _)| aim));
                    self.kinds.push(kind.clone());
                    self.add(
                        Kind { root: witness.input.operation(), sorts: sorts(&witness.difference), ..kind },
                        witness,
                    );
                }
                Some(Err(view)) => self.unsteady.extend([(kind.root, view)]),
                None => {}
            }
        }
        Ok(())
    }

    /// The same values with the same results, through another call, ask nothing new.
    fn add(&mut self, kind: Kind, new: Witness) {
        fn literals(term: &Term) -> Vec<&Term> {
            if let Term::Made(_, parts) = term { parts.iter().flat_map(literals).collect() } else { vec![term] }
        }
        let name = |kind: &Kind| &self.plan.roots[kind.root].name;
        let is_repeated = self.witnesses.iter().any(|(known, old)| {
            let (one, other) = (&old.difference, &new.difference);
            (name(known), known.sorts, &known.lines) == (name(&kind), kind.sorts, &kind.lines)
                || (&one.before, &one.after) == (&other.before, &other.after)
                    && literals(&old.input) == literals(&new.input)
        });
        self.witnesses.extend((!is_repeated).then_some((kind, new)));
    }
}
