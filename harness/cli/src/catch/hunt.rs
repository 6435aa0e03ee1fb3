//! Runs the same inputs before and after a change.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use super::assess::{Candidate, Finder};
use super::version::{Touched, Version};
use crate::search::bench::Setting;
use crate::search::driver::{self, Driver, Goal};
use crate::search::explore::{Aim, Explorer, Interest, Trial};
use crate::search::outcome::{Difference, Sight};
use crate::search::pin::{Pen, Witness};
use crate::search::plan::Plan;
use crate::search::shrink::Pair;
use crate::search::term::Term;
use crate::search::{self, Effort, Pool, counted, parallel};

/// Kinds of difference that are looked into: for one call, in one round, and in all.
const MOST_PER_ROOT: usize = 3;
const MOST_PER_ROUND: usize = 6;
const MOST_WITNESSES: usize = 24;

pub struct Findings {
    pub candidates: Vec<Candidate>,
    /// The calls whose results vary by themselves.
    pub unsteady: BTreeSet<String>,
    /// The changed functions that no input entered, and why.
    pub undriven: BTreeMap<String, String>,
    pub tried: usize,
}

/// Differences of one kind most likely have one cause.
type Kind = (usize, [String; 2]);

fn kind(input: &Term, difference: &Difference) -> Kind {
    let class = |sight: &Sight| match sight {
        Sight::Value(text) => ["true", "false", "Ok", "Err", "Some", "None"]
            .into_iter()
            .find(|start| text.starts_with(start))
            .unwrap_or("")
            .into(),
        other => format!("{:?}", std::mem::discriminant(other)),
    };
    (input.operation(), [class(&difference.before), class(&difference.after)])
}

#[derive(Default)]
struct Inquiry {
    /// Those that have been looked into.
    kinds: Vec<Kind>,
    unsteady: HashSet<(usize, usize)>,
    witnesses: Vec<Witness>,
    shrunk: usize,
}

pub fn hunt([before, after]: [&Version; 2], touched: &[Touched; 2], options: &search::Options) -> Result<Findings> {
    let mut api = before.plain.api()?;
    api.narrow(&after.api);
    let (mut plan, mut pool) = (Plan::new(&api, &touched[0].affected), Pool::default());
    let drivers = driver::compile(&mut plan, &[&before.annotated, &after.annotated])?;
    let (mut aims, mut functions) = (Vec::new(), Vec::new());
    for (side, (version, other)) in [(before, after), (after, before)].into_iter().enumerate() {
        pool.gather(&version.plain, &version.api, &touched[side].affected);
        for (function, body) in version.annotated.bodies(&version.plain, &version.api).into_iter().enumerate() {
            if let Some(body) = body.filter(|body| touched[side].affected.contains(body)) {
                functions.push((aims.len(), &version.api.bodies[body].name));
                aims.push(Aim::new(side, Goal::Function(function), Interest::Wanted));
            }
        }
        aims.extend(
            version
                .mutants_at(&touched[side], other)
                .into_iter()
                .map(|it| Aim::new(side, Goal::Mutant(it), Interest::Wanted)),
        );
    }
    eprintln!("mutandis: comparing {}", counted(plan.usable_roots().count(), "public call"));
    let (mut explorer, mut inquiry) = (Explorer::new(&plan, &pool, &drivers, aims, options.seed), Inquiry::default());
    let mut effort = options.effort();
    while inquiry.shrunk < MOST_WITNESSES
        && let Some(round) = explorer.round(effort)?
    {
        let known = inquiry.witnesses.len();
        inquiry.look_into(&round, &plan, &drivers, &touched[0])?;
        inquiry
            .kinds
            .iter()
            .map(|kind| kind.0)
            .filter(|&root| inquiry.is_done_with(root))
            .for_each(|root| explorer.retire(root));
        if inquiry.witnesses.len() > known {
            // With a question to ask already, the search goes on only while it finds more.
            let most = options.effort().inputs;
            effort = Effort { inputs: most.min(explorer.work + most / 8), ..effort };
        }
    }
    let mut undriven = BTreeMap::new();
    for (place, body) in touched[0].affected.iter().map(|&place| (place, &api.bodies[place])) {
        let aims = || functions.iter().filter(|&&(_, name)| *name == body.name).map(|&(aim, _)| &explorer.aims[aim]);
        let is_missed = aims().count() > 0 && aims().all(|aim| aim.level.is_none()) && inquiry.witnesses.is_empty();
        let is_called = aims().any(|aim| aim.level.is_some()) && !api.obstacles.contains_key(&place);
        let reason = plan
            .obstacle(place, &api)
            .filter(|_| !is_called)
            .or(is_missed.then(|| "no input got to it through the public functions".into()));
        undriven.extend(reason.map(|reason| (body.name.clone(), reason)));
    }
    let pen = Pen { api: &api, plan: &plan, library: &before.plain.target.name };
    let candidate = |witness: &Witness| {
        let root = &plan.roots[witness.input.operation()];
        let Difference { before, after, .. } = witness.difference.clone();
        let untouched = root.body.filter(|body| !touched[0].edited.contains(body)).map(|_| root.name.clone());
        Candidate {
            test: pen.test(witness),
            finder: Finder::Search { phrase: pen.phrase(witness), before, after, untouched },
        }
    };
    Ok(Findings {
        candidates: inquiry.witnesses.iter().map(candidate).collect(),
        unsteady: inquiry.unsteady.iter().map(|&(root, _)| plan.roots[root].name.clone()).collect(),
        tried: explorer.tried(),
        undriven,
    })
}

impl Inquiry {
    fn is_done_with(&self, root: usize) -> bool {
        self.kinds.iter().filter(|kind| kind.0 == root).count() >= MOST_PER_ROOT
    }

    fn look_into(&mut self, round: &[Trial], plan: &Plan, drivers: &[Driver], touched: &Touched) -> Result<()> {
        let trusts = |root, view| !self.unsteady.contains(&(root, view));
        let pair = Pair { plan, before: &drivers[0], after: (&drivers[1], Setting::Judge(None)), trusts: &trusts };
        let mut suspects: BTreeMap<Kind, Vec<&Trial>> = BTreeMap::new();
        for trial in round.iter().filter(|trial| trial.traces[0].outcome.is_valid()) {
            let difference = pair.difference(&trial.input, &trial.traces[0].outcome, &trial.traces[1].outcome);
            let kind = difference.map(|difference| kind(&trial.input, &difference));
            if let Some(kind) = kind.filter(|kind| !self.kinds.contains(kind) && !self.is_done_with(kind.0)) {
                suspects.entry(kind).or_default().push(trial);
            }
        }
        let mut suspects = Vec::from_iter(suspects);
        suspects.iter_mut().for_each(|(_, trials)| trials.sort_by_cached_key(|trial| trial.input.size()));
        let is_indirect = |root: usize| !plan.roots[root].body.is_some_and(|body| touched.affected.contains(&body));
        suspects.sort_by_cached_key(|(kind, trials)| (is_indirect(kind.0), trials[0].input.size()));
        suspects.truncate(MOST_PER_ROUND);
        let results = parallel::map(&suspects, |(_, trials)| {
            // A small input may differ by luck, as under a hash map's order, where a large one always does.
            let mut last = None;
            for trial in [trials[0], trials[trials.len() / 2], trials[trials.len() - 1]] {
                let Some(witness) = pair.first_witness(&[(&trial.input, &trial.traces[0].outcome)])? else { continue };
                match pair.steadiness(&witness)? {
                    (true, true) => return Ok(Some(Ok(pair.shrink(witness)?))),
                    (true, false) => last = Some(Err((witness, true))),
                    (false, _) => return Ok(Some(Err((witness, false)))),
                }
            }
            Ok(last)
        })?;
        for ((suspected, _), result) in suspects.into_iter().zip(results) {
            match result {
                Some(Ok(witness)) => {
                    self.shrunk += 1;
                    self.kinds.push(suspected);
                    self.add(witness);
                }
                Some(Err((witness, false))) => {
                    self.unsteady.extend([(witness.input.operation(), witness.difference.view)])
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The same values with the same results, through another call, ask nothing new.
    fn add(&mut self, new: Witness) {
        fn literals(term: &Term) -> Vec<&Term> {
            if let Term::Made(_, parts) = term { parts.iter().flat_map(literals).collect() } else { vec![term] }
        }
        let is_repeated = self.witnesses.iter().any(|old| {
            let (one, other) = (&old.difference, &new.difference);
            kind(&old.input, one) == kind(&new.input, other)
                || (&one.before, &one.after) == (&other.before, &other.after)
                    && literals(&old.input) == literals(&new.input)
        });
        self.witnesses.extend((!is_repeated).then_some(new));
    }
}
