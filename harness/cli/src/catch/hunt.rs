//! Runs the same inputs before and after a change.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::assess::{Candidate, Finder};
use super::inquiry::Inquiry;
use super::version::{Touched, Version};
use crate::search::driver::{self, Goal};
use crate::search::explore::{Aim, Explorer, Interest};
use crate::search::outcome::Difference;
use crate::search::pin::{Pen, Witness};
use crate::search::plan::Plan;
use crate::search::{self, Pool, counted};

pub struct Findings {
    pub candidates: Vec<Candidate>,
    /// The calls whose results vary by themselves.
    pub unsteady: BTreeSet<String>,
    /// The changed functions that no input entered, and why.
    pub undriven: BTreeMap<String, String>,
    pub tried: usize,
}

pub fn hunt([before, after]: [&Version; 2], touched: &[Touched; 2], options: &search::Options) -> Result<Findings> {
    let mut api = before.api.clone();
    api.narrow(&after.api);
    let (mut plan, mut pool) = (Plan::new(&api, &touched[0].affected), Pool::default());
    let drivers = driver::compile(&mut plan, &[&before.annotated, &after.annotated])?;
    let (mut aims, mut functions) = (Vec::new(), Vec::new());
    for (side, (version, other)) in [(before, after), (after, before)].into_iter().enumerate() {
        pool.gather(&version.plain, &version.api, &touched[side].affected);
        for (function, body) in version.annotated.bodies(&version.plain, &version.api).into_iter().enumerate() {
            let is_probed = !version.annotated.functions[function].mutants.is_empty();
            if let Some(body) = body.filter(|body| is_probed && touched[side].affected.contains(body)) {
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
    let mut explorer = Explorer::new(&plan, &pool, &drivers, aims, options.seed);
    let (mut inquiry, mut effort) = (Inquiry::new(&plan, &drivers, &touched[0].affected), options.effort());
    while !inquiry.is_full()
        && let Some(round) = explorer.round(effort)?
    {
        let known = inquiry.witnesses().len();
        inquiry.look_into(&round, &explorer.aims)?;
        plan.usable_roots().filter(|&root| inquiry.is_done_with(root)).for_each(|root| explorer.retire(root));
        let is_explained =
            |name| functions.iter().any(|&(aim, other)| other == name && inquiry.explained.contains(&aim));
        if inquiry.witnesses().len() > known && functions.iter().all(|&(_, name)| is_explained(name)) {
            // With a question about each changed function, the search goes on only while it finds more.
            let most = options.effort().inputs;
            effort.inputs = most.min(explorer.work + most / 8);
        }
    }
    let mut undriven = BTreeMap::new();
    for (place, body) in touched[0].affected.iter().map(|&place| (place, &api.bodies[place])) {
        let aims = || functions.iter().filter(|&&(_, name)| *name == body.name).map(|&(aim, _)| &explorer.aims[aim]);
        let is_missed = aims().count() > 0 && aims().all(|aim| aim.level.is_none()) && !inquiry.is_full();
        let is_called = aims().any(|aim| aim.level.is_some()) && !api.obstacles.contains_key(&place);
        let reason = plan
            .obstacle(place, &api)
            .filter(|_| !is_called)
            .or(is_missed.then(|| "no input got to it through the public functions".into()));
        undriven.extend(reason.map(|reason| (body.name.clone(), reason)));
    }
    for call in touched.iter().flat_map(|touched| &touched.data).filter(|name| name.ends_with('!')) {
        undriven.insert(call.clone(), "what a macro defines is reached only through other functions".into());
    }
    let pen = Pen { api: &api, plan: &plan, library: &before.plain.target };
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
        candidates: inquiry.witnesses().map(candidate).collect(),
        unsteady: inquiry.unsteady.iter().map(|&(root, _)| plan.roots[root].name.clone()).collect(),
        tried: explorer.tried(),
        undriven,
    })
}
