//! Runs each mutant on the inputs that infect it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use mutandis_harness::__private::Mutant;

use super::{Fate, Subject, Target};
use crate::search::bench::Setting;
use crate::search::driver::wire::Level;
use crate::search::driver::{self, Driver, Goal};
use crate::search::explore::{Aim, Explorer, Interest, Trial};
use crate::search::outcome::{Outcome, Sight};
use crate::search::pin::{Pen, Witness};
use crate::search::plan::Plan;
use crate::search::shrink::Pair;
use crate::search::term::Term;
use crate::search::test::Test;
use crate::search::{self, Pool, counted, parallel};

/// The inputs that gather before the mutants meet them. It doubles each time, since the easy ones go first.
const FIRST_WAVE: usize = 4000;
const LARGEST_WAVE: usize = 25_000;

/// What one mutant meets of one wave, in inputs and in turns of loops.
const MOST_INPUTS: usize = 600;
const MOST_TURNS: usize = 400_000;

/// After this many witnesses that did not hold, a mutant is given up.
const MOST_SETBACKS: usize = 3;

struct Quarry<'a> {
    /// Among the targets.
    place: usize,
    mutant: &'a Mutant,
    infecting: usize,
    setbacks: usize,
    witness: Option<Witness>,
}

pub(super) fn hunt<'a>(
    subject: &Subject,
    targets: &[Target<'a>],
    options: &search::Options,
) -> Result<(Vec<Fate>, Vec<Test>)> {
    let Subject { plain, annotated, api, .. } = *subject;
    let bodies: BTreeSet<_> = targets.iter().filter_map(|target| target.body).collect();
    let (mut plan, mut pool) = (Plan::new(api, &bodies), Pool::default());
    let drivers = driver::compile(&mut plan, &[annotated])?;
    pool.gather(plain, api, &bodies);
    let quarry = |(place, target): (usize, &Target<'a>)| {
        Some(Quarry { place, mutant: target.mutant?, infecting: 0, setbacks: 0, witness: None })
    };
    let mut quarries: Vec<_> = targets.iter().enumerate().filter_map(quarry).collect();
    let aims = quarries.iter().map(|quarry| Aim::new(0, Goal::Mutant(quarry.mutant), Interest::Wanted));
    // A test of what reads the date or the environment would pass only here and now.
    let inconstant = annotated
        .bodies(plain, api)
        .into_iter()
        .enumerate()
        .filter(|(_, body)| body.is_some_and(|body| api.bodies[body].reads_surroundings));
    let aims = aims.chain(inconstant.map(|(function, _)| Aim::new(0, Goal::Function(function), Interest::Watched)));
    let mut explorer = Explorer::new(&plan, &pool, &drivers, aims.collect(), options.seed);
    eprintln!("mutandis: searching through {}", counted(plan.usable_roots().count(), "public call"));
    let (mut size, mut unsteady) = (FIRST_WAVE, HashSet::new());
    while explorer.aims.iter().any(|aim| aim.interest == Interest::Wanted) {
        let mut wave = Vec::new();
        while wave.len() < size
            && let Some(round) = explorer.round(options.effort())?
        {
            wave.extend(round);
        }
        if wave.is_empty() {
            break;
        }
        meet(&mut quarries, &wave, &plan, &drivers[0], &mut unsteady)?;
        for (quarry, aim) in quarries.iter().zip(&mut explorer.aims) {
            aim.interest = if quarry.witness.is_some() || quarry.setbacks >= MOST_SETBACKS {
                Interest::Retired
            } else {
                aim.interest
            };
        }
        size = LARGEST_WAVE.min(2 * size);
    }
    let undriven = |target: &Target| {
        let private = "no input got to it through the public functions";
        let reason = target.body.map(|body| plan.obstacle(body, api).unwrap_or(private.into()));
        Fate::Undriven(
            reason.filter(|_| target.mutant.is_some()).unwrap_or("it is not among the library's functions".into()),
        )
    };
    let mut fates: Vec<_> = targets.iter().map(undriven).collect();
    for (quarry, aim) in quarries.iter().zip(&explorer.aims) {
        fates[quarry.place] = match aim.level {
            _ if quarry.setbacks > 0 => {
                Fate::Unpinned("the result depends on the date or the environment, or differs from run to run".into())
            }
            Some(Level::Entered) => Fate::Unreached { tried: explorer.tried() },
            Some(_) => Fate::Unmoved { tried: explorer.tried(), infecting: quarry.infecting },
            None => continue,
        };
    }
    let pen = Pen { api, plan: &plan, library: &plain.target };
    let mut tests = Vec::new();
    for (witness, killed) in share(&quarries, &plan, &drivers[0], &unsteady)? {
        killed.into_iter().for_each(|place| fates[place] = Fate::Killed(tests.len()));
        tests.push(pen.test(&witness));
    }
    Ok((fates, tests))
}

/// `unsteady` holds the views of roots that have been seen to vary by themselves.
fn meet(
    quarries: &mut [Quarry],
    wave: &[Trial],
    plan: &Plan,
    driver: &Driver,
    unsteady: &mut HashSet<(usize, usize)>,
) -> Result<()> {
    let mut infecting = vec![Vec::new(); quarries.len()];
    for (place, trial) in wave.iter().enumerate().filter(|(_, trial)| trial.traces[0].outcome.is_valid()) {
        let (hits, count) = (&trial.traces[0].hits, quarries.len());
        let reads_surroundings = hits.last().is_some_and(|&(aim, _)| aim >= count);
        for &(aim, level) in hits.iter().filter(|&&(aim, level)| aim < count && level >= Level::Infected) {
            match reads_surroundings {
                true => quarries[aim].setbacks = quarries[aim].setbacks.max(1),
                false => infecting[aim].push((level != Level::Differed, !trial.is_novel, place)),
            }
        }
    }
    let trusts = |root, view| !unsteady.contains(&(root, view));
    let sizes: Vec<_> = wave.iter().map(|trial| trial.input.size()).collect();
    let meetings = parallel::map(&Vec::from_iter(quarries.iter().zip(infecting)), |(quarry, infecting)| {
        let (mut chosen, mut turns) = (infecting.clone(), 0);
        chosen.sort_by_key(|&(is_same, is_old, place)| (is_same, is_old, (place as u32).reverse_bits()));
        chosen.truncate(MOST_INPUTS);
        chosen.retain(|&(.., place)| {
            turns += wave[place].traces[0].turns;
            turns < MOST_TURNS
        });
        // A panic is pinned only for want of a value.
        let panics = |place: usize| matches!(wave[place].traces[0].outcome.0.last(), Some((_, Sight::Panic(_))));
        chosen.sort_by_key(|&(.., place)| (panics(place), sizes[place]));
        let known: Vec<_> =
            chosen.iter().map(|&(.., place)| (&wave[place].input, &wave[place].traces[0].outcome)).collect();
        let pair = Pair { plan, before: driver, after: (driver, Setting::Judge(Some(quarry.mutant))), trusts: &trusts };
        let found = pair.first_witness(&known)?.map(|witness| pair.steadiness(&witness).map(|it| (witness, it)));
        Ok((known.len(), found.transpose()?))
    })?;
    for (quarry, (count, found)) in quarries.iter_mut().zip(meetings) {
        quarry.infecting += count;
        match found {
            Some((witness, (true, true))) => quarry.witness = Some(witness),
            Some((witness, (is_steady, _))) => {
                quarry.setbacks += 1;
                unsteady.extend((!is_steady).then_some((witness.input.operation(), witness.difference.view)));
            }
            None => {}
        }
    }
    Ok(())
}

/// Few small witnesses, and the targets that each kills.
fn share(
    quarries: &[Quarry],
    plan: &Plan,
    driver: &Driver,
    unsteady: &HashSet<(usize, usize)>,
) -> Result<Vec<(Witness, Vec<usize>)>> {
    let trusts = |root, view| !unsteady.contains(&(root, view));
    let caught: Vec<_> = quarries.iter().filter_map(|quarry| Some((quarry, quarry.witness.as_ref()?))).collect();
    let mut by_function: BTreeMap<_, Vec<_>> = BTreeMap::new();
    caught
        .iter()
        .for_each(|one| by_function.entry((&one.0.mutant.file, &one.0.mutant.function)).or_default().push(one));
    let killers = |mutant: &Mutant, witnesses: &[Witness]| -> Result<Vec<usize>> {
        let inputs: Vec<&Term> = witnesses.iter().map(|witness| &witness.input).collect();
        let afters = driver.run(Setting::Judge(Some(mutant)), &[], &inputs)?;
        let kills = |&place: &usize| {
            let Witness { input, difference } = &witnesses[place];
            let before = Outcome(vec![(difference.view, difference.before.clone())]);
            before.difference_in(difference.view, &afters[place].outcome, &plan.roots[input.operation()]).is_some()
        };
        Ok((0..afters.len()).filter(kills).collect())
    };
    // Shrinking is the dear part, so a mutant first meets its neighbours' witnesses.
    let groups = parallel::map(&Vec::from_iter(by_function.into_values()), |group| {
        let (mut witnesses, mut owners) = (Vec::new(), Vec::new());
        for &&(quarry, witness) in group {
            let known = killers(quarry.mutant, &witnesses)?.first().copied();
            owners.push((quarry, known.unwrap_or(witnesses.len())));
            if known.is_none() {
                let pair = Pair {
                    plan,
                    before: driver,
                    after: (driver, Setting::Judge(Some(quarry.mutant))),
                    trusts: &trusts,
                };
                witnesses.push(pair.shrink(witness.clone())?);
            }
        }
        Ok((witnesses, owners))
    })?;
    let (mut witnesses, mut owners) = (Vec::new(), Vec::new());
    for (own, group) in groups {
        owners.extend(group.into_iter().map(|(quarry, place)| (quarry, witnesses.len() + place)));
        witnesses.extend(own);
    }
    let mut open = parallel::map(&owners, |&(quarry, own)| {
        Ok((quarry.place, killers(quarry.mutant, &witnesses)?.into_iter().chain([own]).collect::<BTreeSet<_>>()))
    })?;
    let mut chosen = Vec::new();
    while !open.is_empty() {
        let mut counts = vec![0; witnesses.len()];
        open.iter().flat_map(|(_, killers)| killers).for_each(|&killer| counts[killer] += 1);
        // A test that is twice as long must kill twice as many.
        let worth = |&place: &usize| counts[place] * 1_000_000 / witnesses[place].input.size().max(600) + counts[place];
        let best = (0..witnesses.len()).rev().max_by_key(worth).unwrap_or(0);
        chosen.push((
            witnesses[best].clone(),
            open.extract_if(.., |(_, killers)| killers.contains(&best)).map(|(place, _)| place).collect(),
        ));
    }
    Ok(chosen)
}
