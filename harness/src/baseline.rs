//! Runs each test once, unmutated and in a fresh process, and records what it reaches.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use mutandis::protocol::Mode;

use crate::error::{Context, Error, Result};
use crate::mutants::Mutant;
use crate::process::{Leash, Pool, Worker};
use crate::suite::Test;

/// A test that takes longer than this unmutated is taken to hang.
const PATIENCE: Duration = Duration::from_secs(30 * 60);

/// A test that passed, and what it took.
pub struct Probed {
    pub test: Test,
    pub leash: Leash,
    pub elapsed: Duration,
    /// The function, the counter and its ticks, for each counter that ticked.
    pub ticks: Vec<(usize, usize, u64)>,
}

/// The function, the site, and a bit for each variant that might have made a difference there.
type Visit = (usize, usize, u32);

#[derive(Default)]
pub struct Baseline {
    pub tests: Vec<Probed>,
    visits: HashMap<(usize, usize), Vec<(usize, u32)>>,
}

impl Baseline {
    pub fn probe(tests: Vec<Test>, pool: &'static Pool, threads: usize) -> Result<Self> {
        let next = AtomicUsize::new(0);
        let probe_some = |worker: &mut Worker| {
            let mut passed = Vec::new();
            loop {
                let place = next.fetch_add(1, Relaxed);
                let Some(test) = tests.get(place) else { return Ok(passed) };
                passed.push((place, probe(test, worker).inspect_err(|_| next.store(tests.len(), Relaxed))?));
            }
        };
        let parts: Result<Vec<_>> = std::thread::scope(|scope| {
            let workers: Vec<_> =
                (0..threads.min(tests.len())).map(|_| scope.spawn(|| pool.with_worker(probe_some))).collect();
            workers.into_iter().map(|worker| worker.join().expect("a probe does not panic")).collect()
        });
        let mut findings: Vec<_> = parts?.into_iter().flatten().collect();
        findings.sort_by_key(|&(place, _)| place);
        let mut baseline = Self::default();
        for (test, (_, finding)) in tests.into_iter().zip(findings) {
            let Some(Finding { leash, elapsed, ticks, visits }) = finding else { continue };
            for (function, site, infected) in visits {
                baseline.visits.entry((function, site)).or_default().push((baseline.tests.len(), infected));
            }
            baseline.tests.push(Probed { test, leash, elapsed, ticks });
        }
        Ok(baseline)
    }

    /// Each test that reaches the mutant, and whether the mutant might make a difference to it.
    pub fn reaching(&self, mutant: &Mutant) -> Vec<(usize, bool)> {
        let mut tests = Vec::new();
        for switch in &mutant.switches {
            let visits = self.visits.get(&(switch.function, switch.site)).into_iter().flatten();
            tests.extend(visits.map(|&(test, infected)| (test, infected >> (switch.variant - 1) & 1 == 1)));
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
    elapsed: Duration,
    ticks: Vec<(usize, usize, u64)>,
    visits: Vec<Visit>,
}

enum Attempt {
    Passed(Finding),
    Ignored,
    Failed(String),
}

/// Finds the shortest leash on which the test passes. `None` if it is ignored.
fn probe(test: &Test, worker: &mut Worker) -> Result<Option<Finding>> {
    let mut attempt = |leash| attempt(test, leash, worker).context(format_args!("run {}", test.name));
    match attempt(Leash::Shared)? {
        Attempt::Passed(finding) => return Ok(Some(finding)),
        Attempt::Ignored => return Ok(None),
        Attempt::Failed(_) => {}
    }
    // Unmutated, it does nothing that `cargo test` would not.
    let unconfined = match attempt(Leash::Unconfined)? {
        Attempt::Passed(finding) => finding,
        Attempt::Ignored => return Ok(None),
        Attempt::Failed(output) => {
            return Err(Error::Baseline { test: test.name.clone(), program: test.source.clone(), output });
        }
    };
    // Many systems forbid the overlay, and a test that reaches nothing never runs again.
    let shorter = [Leash::Alone, Leash::Overlay].into_iter().filter(|_| !unconfined.visits.is_empty());
    let confined = shorter
        .into_iter()
        .find_map(|leash| if let Ok(Attempt::Passed(finding)) = attempt(leash) { Some(finding) } else { None });
    Ok(confined.or(Some(unconfined)))
}

fn attempt(test: &Test, leash: Leash, worker: &mut Worker) -> std::io::Result<Attempt> {
    worker.board.begin(Mode::Probe, u64::MAX);
    let run = worker.run(&[test], leash, false, PATIENCE)?;
    match test.passed_in(&run) {
        None => return Ok(Attempt::Failed(run.output)),
        Some(0) => return Ok(Attempt::Ignored),
        Some(_) => {}
    }
    let (mut ticks, mut visits) = (Vec::new(), Vec::new());
    for function in worker.board.entered() {
        let region = worker.board.region(function);
        ticks.extend(
            (0..region.counters)
                .map(|counter| (function, counter, region.ticks(counter)))
                .filter(|&(.., ticks)| ticks > 0),
        );
        visits.extend(region.reached().map(|(site, infected)| (function, site, infected)));
    }
    Ok(Attempt::Passed(Finding { leash, elapsed: run.elapsed, ticks, visits }))
}
