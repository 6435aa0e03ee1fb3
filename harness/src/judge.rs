//! Runs tests against one mutant until one fails.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use mutandis::protocol::{Ending, Mode};

use crate::baseline::{Baseline, Probed};
use crate::error::{Context, Error, Result};
use crate::libtest;
use crate::listing::Function;
use crate::mutants::Mutant;
use crate::plan::{self, Record};
use crate::process::{End, Leash, Pool, Run, Worker};
use crate::verdict::{TestRef, Verdict};

const UNFIT: &str = "the change does not fit the types here";

/// One set of tests, and what has been learnt about which of them kill.
pub struct Jury {
    pub baseline: Baseline,
    records: Mutex<HashMap<usize, Record>>,
}

pub struct Court {
    pub pool: &'static Pool,
    pub functions: &'static [Function],
    pub unconfined: bool,
}

/// What the juries so far have seen of a mutant that none has detected.
#[derive(Default)]
pub struct Evidence {
    reached_by: Vec<TestRef>,
    infected: bool,
    /// A test that might have detected it, but cannot be run safely.
    withheld: Option<TestRef>,
}

impl Evidence {
    pub fn verdict(self, mutant: &Mutant) -> Verdict {
        match self.withheld {
            Some(probed) => Verdict::Skipped(format!(
                "`{}` passes only if it may write to your files; pass --unconfined to let mutants do so",
                probed.test.name
            )),
            None if !self.reached_by.is_empty() => {
                Verdict::Survived { reached_by: self.reached_by, infected: self.infected }
            }
            None if mutant.doubtful => {
                Verdict::Skipped("no test reaches it, and the change may not fit the types here".into())
            }
            None => Verdict::Uncovered,
        }
    }
}

enum Hearing {
    Passed,
    Unfit,
    Runaway(String),
    TimedOut,
    Failed,
}

impl Jury {
    pub fn new(baseline: Baseline) -> Self {
        Self { baseline, records: Mutex::default() }
    }

    fn with_record<T>(&self, mutant: &Mutant, work: impl FnOnce(&mut Record) -> T) -> T {
        work(
            self.records
                .lock()
                .expect("no thread panics with the lock")
                .entry(mutant.switches[0].function)
                .or_default(),
        )
    }
}

impl Court {
    /// The verdict, if this jury reaches one.
    pub fn hear(&self, mutant: &Mutant, jury: &'static Jury, evidence: &mut Evidence) -> Result<Option<Verdict>> {
        let tests = &jury.baseline.tests;
        let mut waiting = Vec::new();
        for (test, infected) in jury.baseline.reaching(mutant) {
            evidence.reached_by.push(&tests[test]);
            evidence.infected |= infected;
            match infected {
                true if tests[test].leash == Leash::Unconfined && !self.unconfined => {
                    evidence.withheld = Some(&tests[test])
                }
                true => waiting.push(test),
                false => {}
            }
        }
        if waiting.is_empty() {
            return Ok(None);
        }
        jury.with_record(mutant, |record| record.order(&mut waiting, tests, &mutant.function));
        self.pool.with_worker(|worker| self.hear_each(mutant, jury, waiting, worker))
    }

    fn hear_each(
        &self,
        mutant: &Mutant,
        jury: &'static Jury,
        mut waiting: Vec<usize>,
        worker: &mut Worker,
    ) -> Result<Option<Verdict>> {
        let tests = &jury.baseline.tests;
        let (mut spent, mut may_share) = (Duration::ZERO, true);
        while !waiting.is_empty() {
            let mut batch = plan::next_batch(&mut waiting, tests, if may_share { spent } else { Duration::ZERO });
            if batch.len() > 1 {
                let members: Vec<_> = batch.iter().map(|&test| &tests[test]).collect();
                let (hearing, run) = self.run(Some(mutant), &members, None, worker)?;
                spent += run.elapsed;
                if let Hearing::Passed = hearing {
                    continue;
                }
                // Only a test that fails in a process of its own has a say: its neighbours may be the cause.
                let suspect = libtest::last_started(&run.output)
                    .and_then(|name| members.iter().position(|probed| probed.test.name == name));
                let suspect = batch.swap_remove(suspect.unwrap_or_default());
                waiting.extend(batch.into_iter().rev());
                (batch, may_share) = (vec![suspect], false);
            }
            let (verdict, elapsed) = self.hear_one(mutant, &tests[batch[0]], worker)?;
            jury.with_record(mutant, |record| record.note(batch[0], verdict.is_some()));
            if verdict.is_some() {
                return Ok(verdict);
            }
            spent += elapsed;
        }
        Ok(None)
    }

    fn hear_one(&self, mutant: &Mutant, probed: TestRef, worker: &mut Worker) -> Result<(Option<Verdict>, Duration)> {
        let (mut hearing, mut run) = self.run(Some(mutant), &[probed], None, worker)?;
        let clashed = matches!(hearing, Hearing::Failed)
            && ["AddrInUse", "Address already in use"].iter().any(|sign| run.output.contains(sign));
        if clashed || matches!(hearing, Hearing::TimedOut) {
            let (control, unmutated) = self.run(None, &[probed], Some(10 * plan::deadline(&[probed])), worker)?;
            if !matches!(control, Hearing::Passed) {
                return Err(Error::Baseline {
                    test: probed.test.name.clone(),
                    program: probed.test.source.clone(),
                    output: unmutated.output,
                });
            }
            (hearing, run) = self.run(
                Some(mutant),
                &[probed],
                Some(plan::confirming_deadline(unmutated.elapsed.max(probed.elapsed))),
                worker,
            )?;
        }
        let verdict = match hearing {
            Hearing::Passed => None,
            Hearing::Unfit => Some(Verdict::Skipped(UNFIT.into())),
            Hearing::Runaway(cause) => Some(Verdict::Runaway(probed, cause)),
            Hearing::TimedOut => Some(Verdict::Timeout(probed)),
            Hearing::Failed => Some(Verdict::Killed(probed)),
        };
        Ok((verdict, run.elapsed))
    }

    /// `alone_for` runs the tests with nothing beside them, to that deadline.
    fn run(
        &self,
        mutant: Option<&Mutant>,
        tests: &[&Probed],
        alone_for: Option<Duration>,
        worker: &mut Worker,
    ) -> Result<(Hearing, Run)> {
        let board = &worker.board;
        board.begin(Mode::Judge, plan::headroom(tests));
        for switch in mutant.iter().flat_map(|mutant| &mutant.switches) {
            board.enter(switch.function).activate(switch.site, switch.variant);
        }
        // The headroom dwarfs the allowance of a counter that hardly ticked.
        for &(function, counter, ticks) in
            tests.iter().flat_map(|probed| &probed.ticks).filter(|&&(.., ticks)| ticks > plan::BUDGET_FACTOR)
        {
            board.enter(function).allow(counter, ticks * plan::BUDGET_FACTOR);
        }
        let members: Vec<_> = tests.iter().map(|probed| &probed.test).collect();
        let limit = alone_for.unwrap_or_else(|| plan::deadline(tests));
        let run = worker
            .run(&members, tests[0].leash, alone_for.is_some(), limit)
            .context(format_args!("run {}", members[0].name))?;
        let hearing = match worker.board.ending() {
            Some(Ending::Unfit) => Hearing::Unfit,
            Some(Ending::Runaway { function, counter }) => Hearing::Runaway(self.describe_counter(function, counter)),
            None if members[0].passed_in(&run) == Some(tests.len()) => Hearing::Passed,
            None if matches!(run.end, End::TimedOut) => Hearing::TimedOut,
            None if run.output.contains("has overflowed its stack") => Hearing::Runaway("the stack overflowed".into()),
            None if run.output.contains("memory allocation of ") => Hearing::Runaway("memory ran out".into()),
            None => Hearing::Failed,
        };
        Ok((hearing, run))
    }

    fn describe_counter(&self, function: usize, counter: usize) -> String {
        let Function { name, loops, .. } = &self.functions[function];
        match counter.checked_sub(1).and_then(|place| loops.get(place)) {
            Some(at) => format!("the loop on line {} in `{name}` ran out of its budget", at.line),
            None => format!("calls of `{name}` or its closures ran out of their budget"),
        }
    }
}
