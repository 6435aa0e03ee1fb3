//! The search proper: tries inputs in rounds, and breeds from those that get somewhere new or near a goal.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;

use super::bench::Setting;
use super::burden::Burden;
use super::driver::wire::{FEATURES, Level, Writer, digest};
use super::driver::{Driver, Goal, Trace};
use super::input::{Generator, Pool};
use super::outcome::Sight;
use super::plan::Plan;
use super::term::Term;
use super::{Effort, parallel};

/// Inputs in one process, and in one round.
const BATCH: usize = 1000;
const ROUND: usize = 2 * BATCH;

/// An input with this many calls and turns counts as one more, and a new process as this many.
const TURNS_PER_INPUT: usize = 400;
const INPUTS_PER_PROCESS: usize = 100;

const MOST_PER_GOAL: usize = 64;
const MOST_SHAPES: usize = 100;
/// In bytes, as the driver gets it.
const LARGEST_INPUT: usize = 10_000;

struct Parent {
    input: Term,
    comparisons: Vec<[i128; 2]>,
    cost: u64,
}

#[derive(Default)]
struct Family {
    parents: Vec<Rc<Parent>>,
    /// Of its outcomes, with the numbers left out.
    shapes: HashSet<u64>,
    burden: Burden,
    /// It has been near a goal.
    is_promising: bool,
    is_retired: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Interest {
    /// The search steers towards it.
    Wanted,
    Watched,
    Retired,
}

pub struct Aim<'a> {
    /// The driver that it is in.
    pub side: usize,
    pub goal: Goal<'a>,
    pub interest: Interest,
    /// The furthest that any input got.
    pub level: Option<Level>,
    parents: Vec<Rc<Parent>>,
}

impl<'a> Aim<'a> {
    pub fn new(side: usize, goal: Goal<'a>, interest: Interest) -> Self {
        Self { side, goal, interest, level: None, parents: Vec::new() }
    }
}

pub struct Trial {
    pub input: Term,
    /// For each driver.
    pub traces: Vec<Trace>,
    pub is_novel: bool,
}

pub struct Explorer<'a> {
    drivers: &'a [Driver<'a>],
    generator: Generator<'a>,
    pub aims: Vec<Aim<'a>>,
    roots: Vec<usize>,
    families: Vec<Family>,
    /// For each driver.
    features: Vec<Vec<bool>>,
    seeds: Vec<Term>,
    tried: HashSet<u64>,
    /// In inputs, where a heavy one counts as several.
    pub work: usize,
    started: Instant,
}

impl<'a> Explorer<'a> {
    pub fn new(plan: &'a Plan, pool: &'a Pool, drivers: &'a [Driver<'a>], aims: Vec<Aim<'a>>, seed: u64) -> Self {
        let (mut generator, roots) = (Generator::new(plan, pool, seed), Vec::from_iter(plan.usable_roots()));
        let mut seeds: Vec<_> = roots.iter().flat_map(|&root| generator.seeds(root)).collect();
        seeds.reverse();
        Self {
            families: plan.roots.iter().map(|_| Family::default()).collect(),
            features: vec![vec![false; FEATURES]; drivers.len()],
            tried: HashSet::new(),
            work: 0,
            started: Instant::now(),
            drivers,
            generator,
            aims,
            roots,
            seeds,
        }
    }

    /// How many different inputs have been run.
    pub fn tried(&self) -> usize {
        self.tried.len()
    }

    pub fn retire(&mut self, root: usize) {
        self.families[root].is_retired = true;
    }

    /// `None` once the effort is spent, or no new input can be found.
    pub fn round(&mut self, effort: Effort) -> Result<Option<Vec<Trial>>> {
        if self.work >= effort.inputs || self.started.elapsed() > effort.time {
            return Ok(None);
        }
        let mishaps: usize = self.families.iter().map(|family| family.burden.frequent_mishaps()).sum();
        for family in &mut self.families {
            family.is_retired |= family.burden.time > effort.time / if family.is_promising { 8 } else { 60 };
        }
        // Until it is known which calls are slow, few are risked.
        let size = (ROUND * self.tried() / (self.tried() + 20 * mishaps + 1)).clamp(100, 100 + 2 * self.tried());
        let inputs = self.propose(size.min(effort.inputs - self.work));
        let (borrowed, drivers) = (Vec::from_iter(&inputs), self.drivers);
        let watched = self.aims.iter().enumerate().filter(|(_, aim)| aim.interest != Interest::Retired);
        let goals =
            |side| watched.clone().filter(|(_, aim)| aim.side == side).map(|(place, aim)| (place, aim.goal)).collect();
        let goals: Vec<Vec<_>> = (0..drivers.len()).map(goals).collect();
        let jobs: Vec<_> = (0..drivers.len())
            .flat_map(|side| borrowed.chunks(BATCH * drivers.len()).map(move |batch| (side, batch)))
            .collect();
        let done = parallel::map(&jobs, |&(side, batch)| drivers[side].run(Setting::Probe, &goals[side], batch))?;
        let mut traces: Vec<Vec<Trace>> = inputs.iter().map(|_| Vec::new()).collect();
        for (place, trace) in done.into_iter().flatten().enumerate() {
            traces[place % inputs.len()].push(trace);
        }
        let trials: Vec<_> = inputs.into_iter().zip(traces).map(|(input, traces)| self.learn(input, traces)).collect();
        Ok(Some(trials).filter(|trials| !trials.is_empty()))
    }

    fn propose(&mut self, count: usize) -> Vec<Term> {
        let wanted = (0..self.aims.len())
            .filter(|&aim| self.aims[aim].interest == Interest::Wanted && !self.aims[aim].parents.is_empty());
        let open: Vec<_> = self.roots.iter().copied().filter(|&root| !self.families[root].is_retired).collect();
        let promising: Vec<_> = open.iter().copied().filter(|&root| self.families[root].is_promising).collect();
        let (wanted, mut inputs) = (Vec::from_iter(wanted), Vec::new());
        for _ in 0..5 * count {
            let rng = &mut self.generator.rng;
            let Some(&root) = rng.choice(&promising).filter(|_| rng.u8(..4) > 0).or_else(|| rng.choice(&open)) else {
                break;
            };
            let parents = match rng.choice(&wanted).filter(|_| rng.u8(..5) < 2) {
                Some(&aim) => &self.aims[aim].parents,
                None => &self.families[root].parents,
            };
            let parent = rng
                .choice(parents)
                .zip(rng.choice(parents))
                .map(|(one, other)| if one.cost < other.cost { one } else { other });
            let (choice, donor) =
                (rng.u8(..20), rng.choice(&promising).and_then(|&other| rng.choice(&self.families[other].parents)));
            let input = match (parent, donor) {
                _ if choice % 2 == 0 && !self.seeds.is_empty() => self.seeds.swap_remove(self.seeds.len() - 1),
                (_, Some(donor)) if choice == 3 => self.generator.redirect(&donor.input, root),
                (Some(parent), _) if choice > 3 => self.generator.vary(&parent.input, &parent.comparisons),
                _ => self.generator.input(root),
            };
            if self.admits(&input) {
                inputs.push(input);
            }
            if inputs.len() == count {
                break;
            }
        }
        inputs
    }

    fn admits(&mut self, input: &Term) -> bool {
        let family = &self.families[input.operation()];
        if family.is_retired || family.burden.warns_of(input) && self.generator.rng.u8(..) > 0 {
            return false;
        }
        let mut code = Writer::default();
        input.encode(&mut code);
        code.0.len() <= LARGEST_INPUT && self.tried.insert(digest(code.0))
    }

    fn learn(&mut self, input: Term, traces: Vec<Trace>) -> Trial {
        let (family, outcome) = (&mut self.families[input.operation()], &traces[0].outcome);
        let (turns, fatal) = (traces[0].turns, traces.iter().filter(|trace| trace.was_fatal).count());
        self.work += 1
            + traces.iter().map(|trace| trace.turns).max().unwrap_or(0) / TURNS_PER_INPUT
            + fatal * INPUTS_PER_PROCESS;
        family.burden.add(&input, &traces);
        if !outcome.is_valid() {
            return Trial { input, traces, is_novel: false };
        }
        let mut is_novel = family.shapes.len() < MOST_SHAPES && family.shapes.insert(shape(&outcome.0));
        for (known, trace) in self.features.iter_mut().zip(&traces) {
            trace.features.iter().for_each(|&feature| is_novel |= !std::mem::replace(&mut known[feature], true));
        }
        let mut parent = None;
        let mut share = || {
            let comparisons = || traces.iter().flat_map(|trace| &trace.comparisons).copied().collect();
            let new = || {
                Rc::new(Parent {
                    input: input.clone(),
                    comparisons: comparisons(),
                    cost: input.size() + 4 * turns as u64,
                })
            };
            Rc::clone(parent.get_or_insert_with(new))
        };
        for &(place, level) in traces.iter().flat_map(|trace| &trace.hits) {
            let aim = &mut self.aims[place];
            family.is_promising |= aim.interest == Interest::Wanted;
            if Some(level) > aim.level {
                (aim.level, aim.parents) = (Some(level), vec![share()]);
            } else if Some(level) == aim.level
                && aim.parents.len() < if is_novel { MOST_PER_GOAL } else { MOST_PER_GOAL / 8 }
            {
                aim.parents.push(share());
            } else if Some(level) == aim.level && is_novel {
                let place = self.generator.rng.usize(..MOST_PER_GOAL);
                aim.parents[place] = share();
            }
        }
        if is_novel {
            family.parents.push(share());
            let is_failure = |(_, sight): &(usize, Sight)| match sight {
                Sight::Value(text) => text.starts_with("Err(") || text == "None" || text == "false",
                other => !matches!(other, Sight::Long(_)),
            };
            self.generator.remember(&input, !outcome.0.iter().take(2).any(is_failure));
        }
        Trial { input, traces, is_novel }
    }
}

fn shape(sights: &[(usize, Sight)]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (view, sight) in sights {
        let text = if let Sight::Value(text) | Sight::Panic(text) = sight { text.as_str() } else { "" };
        view.hash(&mut hasher);
        text.split(|c: char| c.is_ascii_digit())
            .filter(|part| !part.is_empty())
            .for_each(|part| part.hash(&mut hasher));
    }
    hasher.finish()
}
