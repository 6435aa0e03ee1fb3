//! Shares the mutants out among the workers, and holds the rulings.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::baseline::Baseline;
use crate::error::Result;
use crate::hearing::Court;
use crate::judge::Ruling;
use crate::mutants::Mutant;
use crate::plan::{self, Record};
use crate::progress::Progress;
use crate::verdict::TestRef;

/// One worker takes neighbouring mutants in turn, and learns from each which tests kill. What a
/// mutant learns from then never depends on timing.
const NEIGHBOURS: std::ops::RangeInclusive<usize> = 8..=64;

/// A share of neighbours may cost about this part of the whole.
const SHARES: u32 = 64;

#[derive(Default)]
pub struct Case {
    pub ruling: Option<Ruling>,
    /// How many juries have found nothing against it.
    pub acquittals: usize,
    /// The tests that failed under it once, and not again.
    excused: Vec<TestRef>,
}

pub struct Docket {
    pub mutants: Vec<&'static Mutant>,
    cases: Vec<Mutex<Case>>,
}

/// One set of tests, and its place among the sets.
#[derive(Clone, Copy)]
pub struct Jury {
    pub baseline: &'static Baseline,
    pub number: usize,
}

impl Docket {
    pub fn new(mutants: Vec<&'static Mutant>) -> Self {
        Self { cases: mutants.iter().map(|_| Mutex::default()).collect(), mutants }
    }

    pub fn case(&self, place: usize) -> MutexGuard<'_, Case> {
        self.cases[place].lock().expect("no thread panics with the lock")
    }

    /// The cases that a jury has yet to hear.
    pub fn open_before(&self, jury: usize) -> Vec<usize> {
        let is_open = |case: &Case| case.ruling.is_none() && case.acquittals == jury;
        (0..self.cases.len()).filter(|&place| is_open(&self.case(place))).collect()
    }

    /// Hears every open case. `on_acquittal` is called for each that the jury lets through.
    pub fn hear(&self, court: &Court, jury: Jury, progress: &Progress, on_acquittal: &(dyn Fn() + Sync)) -> Result<()> {
        loop {
            let (started, open) = (Instant::now(), self.open_before(jury.number));
            if open.is_empty() {
                return Ok(());
            }
            if jury.baseline.tests.is_empty() {
                open.iter().for_each(|&place| self.case(place).acquittals += 1);
                return Ok(());
            }
            progress.begin(open.len());
            let shares = self.shares(&open, court, jury.baseline);
            let heard = court.pool.each(shares.len(), court.pool.settings.threads, &|share, worker| {
                let mut record = Record::default();
                for &place in shares[share] {
                    let case = &mut *self.case(place);
                    case.ruling = court.hear(self.mutants[place], jury.baseline, &case.excused, &mut record, worker)?;
                    progress.note(case.ruling.is_none());
                    if case.ruling.is_none() {
                        case.acquittals += 1;
                        on_acquittal();
                    }
                }
                Ok(())
            });
            let checked = heard
                .and_then(|()| self.vet(&open, court, jury.baseline, started.elapsed()))
                .and_then(|()| self.confirm(&open, court));
            // A test that proved unsteady loses its say in what it had decided.
            for place in 0..self.cases.len() {
                self.case(place).ruling.take_if(|ruling| !ruling.holds());
            }
            checked?;
        }
    }

    /// Repeats each failure. This comes last, so that no passing outage can cause both, and so that
    /// what must run alone waits for no long test.
    fn confirm(&self, places: &[usize], court: &Court) -> Result<()> {
        for (alone, threads) in [(false, court.pool.settings.threads), (true, 1)] {
            let is_due = |ruling: &Ruling| !ruling.is_confirmed && ruling.holds() && ruling.is_suspicion() == alone;
            court.pool.each(places.len(), threads, &|place, worker| {
                let (mutant, case) = (self.mutants[places[place]], &mut *self.case(places[place]));
                let Some(ruling) = case.ruling.clone().filter(is_due) else { return Ok(()) };
                case.ruling = court.confirm(mutant, ruling.clone(), worker)?;
                if case.ruling.is_none() && ruling.holds() {
                    case.excused.extend(ruling.verdict.detected_by());
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn vet(&self, places: &[usize], court: &Court, baseline: &Baseline, judging: Duration) -> Result<()> {
        let detectors = places.iter().filter_map(|&place| self.case(place).ruling.as_ref()?.verdict.detected_by());
        let detectors: HashSet<_> = detectors.map(std::ptr::from_ref).collect();
        let relevant = baseline.tests.iter().filter(|probed| !probed.counts.is_empty() && court.may_run(probed));
        let (detectors, others) = relevant.partition(|&probed| detectors.contains(&std::ptr::from_ref(probed)));
        court.vet_all(detectors, others, judging)
    }

    /// The costliest first, so that no worker is left alone at the end.
    fn shares<'a>(&self, open: &'a [usize], court: &Court, baseline: &Baseline) -> Vec<&'a [usize]> {
        let if_it_survives = |&place: &usize| {
            let tests = court.candidates(self.mutants[place], baseline);
            plan::STARTING + tests.iter().map(|&test| baseline.tests[test].cost).sum::<Duration>()
        };
        let costs: Vec<_> = open.iter().map(if_it_survives).collect();
        let enough = costs.iter().sum::<Duration>() / SHARES;
        let function = |place: usize| self.mutants[open[place]].switches[0].function;
        let (mut shares, mut start, mut cost) = (Vec::new(), 0, Duration::ZERO);
        for end in 1..=open.len() {
            cost += costs[end - 1];
            let is_full = end - start == *NEIGHBOURS.end() || end - start >= *NEIGHBOURS.start() && cost > enough;
            if is_full || end == open.len() || function(end) != function(start) {
                shares.push((cost, &open[start..end]));
                (start, cost) = (end, Duration::ZERO);
            }
        }
        shares.sort_by_key(|&(cost, _)| std::cmp::Reverse(cost));
        shares.into_iter().map(|(_, share)| share).collect()
    }
}
