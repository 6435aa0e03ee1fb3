//! Keeps one slow or fatal call from using up the search.

use std::time::Duration;

use super::driver::{SMALL, Trace};
use super::term::Term;

const SLOW: Duration = Duration::from_millis(10);

/// What the inputs of one root have cost.
#[derive(Default)]
pub struct Burden {
    tried: usize,
    /// The inputs that were slow, or ended their process.
    mishaps: usize,
    /// That of the slow ones.
    pub time: Duration,
    /// Large numbers are the usual cause. Of the largest in each mishap, this is the least.
    culprit: Option<u128>,
}

impl Burden {
    pub fn add(&mut self, input: &Term, traces: &[Trace]) {
        let time = traces.iter().map(|trace| trace.elapsed).max().filter(|&time| time >= SLOW);
        self.tried += 1;
        if time.is_some() || traces.iter().any(|trace| trace.was_fatal) {
            self.mishaps += 1;
            self.time += time.unwrap_or_default();
            self.culprit = Some(input.largest_number().min(self.culprit.unwrap_or(u128::MAX)));
        }
    }

    /// None while they are rare, since a busy machine makes a few inputs slow.
    pub fn frequent_mishaps(&self) -> usize {
        if self.mishaps > 2 && 100 * self.mishaps > self.tried { self.mishaps } else { 0 }
    }

    pub fn warns_of(&self, input: &Term) -> bool {
        let is_risky = || self.culprit.is_some_and(|culprit| input.largest_number() > SMALL.max(culprit / 2));
        self.frequent_mishaps() > 0 && is_risky() || self.mishaps > 20 && 2 * self.mishaps > self.tried
    }
}
