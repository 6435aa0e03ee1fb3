//! Runs tests against one mutant until one fails, and makes sure that the mutant is the cause.

use std::time::Duration;

use crate::baseline::{Baseline, Probed, Reach};
use crate::budget::Patience;
use crate::control::{self, Standing};
use crate::error::Result;
use crate::hearing::{Court, Hearing, Terms};
use crate::libtest;
use crate::memory::history::Killer;
use crate::mutants::Mutant;
use crate::plan;
use crate::process::{Leash, Run, Worker};
use crate::verdict::{TestRef, Verdict};

const UNFIT: &str = "the change does not fit the types here";
const UNFAITHFUL: &str = "the change moves the time at which a value is dropped, which only the real edit can show";

/// A verdict from a run.
#[derive(Clone)]
pub struct Ruling {
    pub verdict: Verdict,
    /// Of the test that detected the mutant, at the time.
    standing: Standing,
    /// False while it rests on one failure, which may have been chance.
    pub is_confirmed: bool,
    /// It stands only if no other test detects the mutant.
    is_inconclusive: bool,
}

impl Ruling {
    fn of(hearing: Hearing, probed: TestRef, standing: Standing, is_confirmed: bool) -> Option<Self> {
        let is_inconclusive = matches!(hearing, Hearing::Unfaithful);
        let verdict = match hearing {
            Hearing::Passed => return None,
            Hearing::Unfit => Verdict::Skipped(UNFIT.into()),
            Hearing::Unfaithful => Verdict::Skipped(UNFAITHFUL.into()),
            Hearing::Runaway { cause, .. } => Verdict::Runaway(probed, cause),
            Hearing::TimedOut(cause) => Verdict::Timeout(probed, cause),
            Hearing::Failed => Verdict::Killed(probed),
        };
        Some(Self { verdict, standing, is_confirmed, is_inconclusive })
    }

    /// From an earlier run. `None` if its test has proved unsteady since.
    pub fn recalled(verdict: Verdict, is_confirmed: bool) -> Option<Self> {
        Some(Self { verdict, standing: Standing::Sound, is_confirmed, is_inconclusive: false }).filter(Self::holds)
    }

    /// The first deadline is short, so missing it is no more than a suspicion.
    pub fn is_suspicion(&self) -> bool {
        !self.is_confirmed && matches!(self.verdict, Verdict::Timeout(..))
    }

    /// False once its test has been found to collide, or to be flaky.
    pub fn holds(&self) -> bool {
        self.verdict.detected_by().is_none_or(|probed| probed.trust.standing() == self.standing)
    }
}

impl Court {
    pub fn may_run(&self, probed: &Probed) -> bool {
        self.unconfined || probed.leash != Leash::Unconfined
    }

    /// Whether the test reaches annotated code, and no mutant may run under it.
    pub fn withholds(&self, probed: &Probed) -> bool {
        !self.may_run(probed) && !probed.counts.is_empty()
    }

    pub fn may_detect(&self, reach: &Reach, baseline: &Baseline) -> bool {
        (reach.infected || !self.shortcuts) && self.may_run(&baseline.tests[reach.test])
    }

    /// The tests that might detect the mutant. The one to try first comes last.
    pub fn candidates(&self, mutant: &Mutant, baseline: &Baseline, last_killer: Option<&Killer>) -> Vec<usize> {
        let mut reaching = baseline.reaching(mutant);
        reaching.retain(|reach| self.may_detect(reach, baseline));
        if self.shortcuts {
            plan::order(&mut reaching, &baseline.tests, &mutant.function, last_killer);
        }
        reaching.iter().map(|reach| reach.test).collect()
    }

    /// `None` if the mutant passes every candidate but those that are `excused`.
    pub fn hear(
        &self,
        mutant: &Mutant,
        baseline: &'static Baseline,
        candidates: &[usize],
        excused: &[TestRef],
        worker: &mut Worker,
    ) -> Result<Option<Ruling>> {
        let (tests, mut waiting) = (&baseline.tests, candidates.to_vec());
        if !excused.is_empty() {
            waiting.retain(|&test| !excused.iter().any(|&other| std::ptr::eq(other, &tests[test])));
        }
        let (mut spent, mut may_share) = (Duration::ZERO, self.shortcuts);
        let mut unless_detected = None;
        while !waiting.is_empty() {
            let mut batch = plan::next_batch(&mut waiting, tests, if may_share { spent } else { Duration::ZERO });
            spent += plan::STARTING + batch.iter().map(|&test| tests[test].cost).sum::<Duration>();
            let is_shared = batch.len() > 1;
            if is_shared {
                let members: Vec<_> = batch.iter().map(|&test| &tests[test]).collect();
                let (hearing, run) = self.run(Some(mutant), &members, Terms::usual(members[0]), worker)?;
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
            let mut ruling = self.hear_one(mutant, &tests[batch[0]], worker)?;
            if is_shared && ruling.is_none() {
                tests[batch[0]].trust.discount_passes();
            }
            // A mutant that slows every test would otherwise come back once for each.
            if let Some(doubtful) = ruling.take_if(|ruling| !excused.is_empty() && ruling.is_suspicion()) {
                ruling = self.confirm(mutant, doubtful, worker)?;
            }
            unless_detected = ruling.take_if(|ruling| ruling.is_inconclusive).or(unless_detected);

            if ruling.is_some() {
                return Ok(ruling);
            }
        }
        Ok(unless_detected)
    }

    pub fn hear_one(&self, mutant: &Mutant, probed: TestRef, worker: &mut Worker) -> Result<Option<Ruling>> {
        let standing = probed.trust.standing();
        if standing == Standing::Flaky {
            return Ok(None);
        }
        let (first, run) = self.run(Some(mutant), &[probed], Terms::usual(probed), worker)?;
        let (hearing, is_confirmed) = match first {
            Hearing::Passed | Hearing::Unfit | Hearing::Unfaithful | Hearing::Runaway { is_certain: true, .. } => {
                (first, true)
            }
            Hearing::TimedOut(_) => (first, false),
            _ => match self.other_terms(probed, &run) {
                Some(terms) => (self.run(Some(mutant), &[probed], terms, worker)?.0, true),
                None => (first, false),
            },
        };
        Ok(Ruling::of(hearing, probed, standing, is_confirmed))
    }

    /// Runs the test that detected the mutant again. `None` if it then lets the mutant through.
    pub fn confirm(&self, mutant: &Mutant, ruling: Ruling, worker: &mut Worker) -> Result<Option<Ruling>> {
        let Some(probed) = ruling.verdict.detected_by() else { return Ok(Some(ruling)) };
        if ruling.is_suspicion() {
            return Ok(Ruling::of(self.confirm_alone(mutant, probed, worker)?, probed, ruling.standing, true));
        }
        Ok(self.fails_again(mutant, probed, worker)?.then_some(Ruling { is_confirmed: true, ..ruling }))
    }

    fn confirm_alone(&self, mutant: &Mutant, probed: &Probed, worker: &mut Worker) -> Result<Hearing> {
        let terms = Terms::control(probed).alone();
        match self.control(&[probed], terms, worker)? {
            Ok(Run { usage, .. }) => {
                let terms = Terms { patience: Patience::Confirming(usage.elapsed), ..terms };
                Ok(self.run(Some(mutant), &[probed], terms, worker)?.0)
            }
            Err(_) => self.investigate(probed, terms.company, worker).map(|()| Hearing::Passed),
        }
    }

    /// The terms on which a failure that may be our own doing would not happen.
    fn other_terms(&self, probed: &Probed, run: &Run) -> Option<Terms> {
        let terms = Terms { patience: Patience::Confirming(Duration::ZERO), ..Terms::usual(probed) };
        // The mutant may write to another place, and do no harm there under plain `cargo test`.
        if probed.leash == Leash::ReadOnly && control::was_denied(run) {
            return Some(Terms { leash: self.pool.leashes[1], ..terms });
        }
        control::has_clashed(run).then(|| terms.alone())
    }

    fn fails_again(&self, mutant: &Mutant, probed: &Probed, worker: &mut Worker) -> Result<bool> {
        let standing = probed.trust.standing();
        let mut fails =
            || Ok(!matches!(self.run(Some(mutant), &[probed], Terms::usual(probed), worker)?.0, Hearing::Passed));
        if fails()? {
            return Ok(true);
        }
        // Either the test is unsteady, or it is the mutant that makes it fail now and then.
        let tries = control::tries(probed.usage.elapsed);
        probed.trust.discount_passes();
        self.vet(probed, if probed.trust.doubt() { tries.div_ceil(2) } else { tries.div_ceil(8) })?;
        let mut wanted = tries.div_ceil(5);
        for _ in 0..tries {
            if wanted == 0 || standing != probed.trust.standing() {
                break;
            }
            wanted -= usize::from(fails()?);
        }
        Ok(wanted == 0)
    }
}
