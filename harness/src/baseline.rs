//! Runs each test unmutated and in a fresh process, and records what it reaches.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::Duration;

use mutandis::protocol::Mode;

use crate::control::{self, Standing, Trust};
use crate::error::{Error, Result};
use crate::mutants::Mutant;
use crate::plan;
use crate::process::{Company, End, Leash, Limits, Pool, Run, Usage, Worker};
use crate::suite::Test;

/// A test that takes longer than this unmutated is taken to hang.
const PATIENCE: Duration = Duration::from_secs(30 * 60);

/// A test that passed, and what it took.
pub struct Probed {
    pub test: Test,
    pub leash: Leash,
    pub usage: Usage,
    /// What a run is expected to take.
    pub cost: Duration,
    /// In order, without those that stayed at zero.
    pub counts: Vec<(Counter, u64)>,
    pub trust: Trust,
}

/// The function's place on the board, and the counter's number in it.
pub type Counter = (usize, usize);

/// The function's place on the board, and the site's number in it.
type Site = (u32, u32);

/// A bit for each variant that might have made a difference at a site.
type Infected = u32;

impl Probed {
    pub fn count(&self, counter: Counter) -> u64 {
        self.counts.binary_search_by_key(&counter, |&(counter, _)| counter).map_or(0, |place| self.counts[place].1)
    }

    pub fn company(&self) -> Company {
        if self.leash.is_private() && self.trust.standing() == Standing::Sound {
            Company::Others
        } else {
            Company::Alone
        }
    }
}

#[derive(Default)]
pub struct Baseline {
    pub tests: Vec<Probed>,
    visits: HashMap<Site, Vec<(u32, Infected)>>,
}

impl Baseline {
    pub fn probe(tests: Vec<Test>, pool: &'static Pool, exact: u64) -> Result<Self> {
        let findings: Vec<_> = tests.iter().map(|_| OnceLock::new()).collect();
        pool.each(tests.len(), pool.settings.threads, &|place, worker| {
            let finding = Probe { test: &tests[place], pool, exact, worker }.find()?;
            findings[place].get_or_init(|| finding);
            Ok(())
        })?;
        let mut baseline = Self::default();
        for (test, finding) in tests.into_iter().zip(findings) {
            let Some(Some((Finding { leash, usage, counts, visits }, standing))) = finding.into_inner() else {
                continue;
            };
            for (site, infected) in visits {
                baseline.visits.entry(site).or_default().push((baseline.tests.len() as u32, infected));
            }
            let cost = plan::cost(&test, &usage, &counts);
            baseline.tests.push(Probed { test, leash, usage, cost, counts, trust: Trust::new(standing) });
        }
        Ok(baseline)
    }

    /// Each test that reaches the mutant, and whether the mutant might make a difference to it.
    pub fn reaching(&self, mutant: &Mutant) -> Vec<(usize, bool)> {
        let mut tests = Vec::new();
        for switch in &mutant.switches {
            let visits = self.visits.get(&(switch.function as u32, switch.site as u32)).into_iter().flatten();
            tests.extend(visits.map(|&(test, infected)| (test as usize, infected >> (switch.variant - 1) & 1 == 1)));
        }
        if mutant.switches.len() > 1 {
            tests.sort_by_key(|&(test, infected)| (test, !infected));
            tests.dedup_by_key(|&mut (test, _)| test);
        }
        tests
    }
}

struct Finding {
    leash: Leash,
    usage: Usage,
    counts: Vec<(Counter, u64)>,
    visits: Vec<(Site, Infected)>,
}

enum Attempt {
    Passed(Finding),
    Ignored,
    Failed(Run),
    /// It, or a test beside it, changed the checkout.
    Intruded,
}

struct Probe<'a> {
    test: &'a Test,
    pool: &'a Pool,
    exact: u64,
    worker: &'a mut Worker,
}

impl Probe<'_> {
    /// Finds the shortest leash on which the test passes. `None` if it is ignored.
    fn find(&mut self) -> Result<Option<(Finding, Standing)>> {
        let shortest = self.pool.leashes[0];
        let mut output = String::new();
        match self.attempt(shortest, Company::Others)? {
            Attempt::Passed(finding) => return Ok(Some((finding, Standing::Sound))),
            Attempt::Ignored => return Ok(None),
            Attempt::Failed(Run { end: End::Exceeded(_), .. }) => {
                return Err(self.failure(format!("it was still running after {} minutes", PATIENCE.as_secs() / 60)));
            }
            Attempt::Failed(run) if !control::was_denied(&run) => {
                if let Some(found) = self.retry(shortest, control::tries(run.usage.elapsed))? {
                    return Ok(Some(found));
                }
            }
            Attempt::Failed(_) | Attempt::Intruded => {}
        }
        // Unmutated, it does nothing on the longest leash that `cargo test` would not.
        for &leash in &self.pool.leashes {
            match self.attempt(leash, Company::Alone) {
                Ok(Attempt::Passed(finding)) => return Ok(Some((finding, Standing::Sound))),
                Ok(Attempt::Failed(run)) => output = run.output,
                // A folder may not take a layer, or a copy.
                Err(error) if leash == Leash::Unconfined || matches!(error, Error::Interrupted) => return Err(error),
                Ok(Attempt::Ignored | Attempt::Intruded) | Err(_) => {}
            }
        }
        Err(self.failure(output))
    }

    fn failure(&self, output: String) -> Error {
        Error::Baseline { test: self.test.name.clone(), program: self.test.source.clone(), output }
    }

    fn retry(&mut self, leash: Leash, tries: usize) -> Result<Option<(Finding, Standing)>> {
        control::diagnose(self.pool.settings.threads == 1, tries, || match self.attempt(leash, Company::Alone)? {
            Attempt::Passed(finding) => Ok(Some(finding)),
            _ => Ok(None),
        })
    }

    fn attempt(&mut self, leash: Leash, company: Company) -> Result<Attempt> {
        self.worker.board.begin(Mode::Probe, u64::MAX, self.exact);
        let run = match self.worker.run(&[self.test], leash, company, Limits::lasting(PATIENCE)) {
            Err(Error::CheckoutChanged(_)) => return Ok(Attempt::Intruded),
            run => run?,
        };
        match self.test.passed_in(&run) {
            None => return Ok(Attempt::Failed(run)),
            Some(0) => return Ok(Attempt::Ignored),
            Some(_) => {}
        }
        let (board, mut visits) = (&self.worker.board, Vec::new());
        for function in board.entered() {
            let reached = board.region(function).reached();
            visits.extend(reached.map(|(site, infected)| ((function as u32, site as u32), infected)));
        }
        Ok(Attempt::Passed(Finding { leash, usage: run.usage, counts: crate::budget::counts(board), visits }))
    }
}
