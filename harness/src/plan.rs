//! Which tests meet a mutant first, which share a process, and within what limits.

use std::collections::HashMap;
use std::time::Duration;

use mutandis::protocol::TURNS_PER_TICK;

use crate::baseline::Probed;
use crate::libtest::MOST_TESTS_AT_ONCE;
use crate::process::Leash;
use crate::suite::Style;

/// A counter may run to this many times its unmutated count...
pub const BUDGET_FACTOR: u64 = 16;

/// ...plus this many ticks, plus the ticks of the test's busiest counter, whose work a mutant may hand to it.
const HEADROOM: u64 = (1 << 20) / TURNS_PER_TICK;

/// What a process costs beyond its tests.
const STARTING: Duration = Duration::from_micros(700);

pub fn headroom(tests: &[&Probed]) -> u64 {
    HEADROOM + tests.iter().filter_map(|test| test.ticks.iter().map(|&(.., ticks)| ticks).max()).sum::<u64>()
}

/// The clock is for hangs that no counter sees.
pub fn deadline(tests: &[&Probed]) -> Duration {
    Duration::from_secs(1) + 5 * tests.iter().map(|test| test.elapsed).sum::<Duration>()
}

/// The deadline for a second try, alone, given how long the test has just taken unmutated.
pub fn confirming_deadline(control: Duration) -> Duration {
    Duration::from_secs(2) + 10 * control
}

/// How each test has fared against the mutants of one function.
#[derive(Default, Clone)]
pub struct Record(HashMap<usize, Tally>);

#[derive(Default, Clone, Copy)]
struct Tally {
    kills: u32,
    passes: u32,
}

impl Record {
    pub fn note(&mut self, test: usize, killed: bool) {
        let tally = self.0.entry(test).or_default();
        *if killed { &mut tally.kills } else { &mut tally.passes } += 1;
    }

    /// Sorts by the time that a kill is expected to take, longest first.
    pub fn order(&self, candidates: &mut [usize], tests: &[Probed], function: &str) {
        let name = function.rsplit("::").next().unwrap_or(function);
        candidates.sort_by_cached_key(|&candidate| {
            let (probed, Tally { kills, passes }) =
                (&tests[candidate], self.0.get(&candidate).copied().unwrap_or_default());
            let prior = if probed.test.name.contains(name) { 0.5 } else { 0.15 };
            let chance = (f64::from(kills) + prior) / f64::from(kills + passes + 1);
            std::cmp::Reverse((probed.elapsed.as_secs_f64() / chance * 1e9) as u64)
        });
    }
}

/// Takes the next test off the end of `waiting`, with others that can share its process. libtest
/// runs them by name and not by promise, so the batch may cost only a few times what was `spent`.
pub fn next_batch(waiting: &mut Vec<usize>, tests: &[Probed], spent: Duration) -> Vec<usize> {
    let Some(first) = waiting.pop() else { return Vec::new() };
    let own_time = |test: usize| tests[test].elapsed.saturating_sub(STARTING).max(STARTING / 8);
    let can_share =
        |test: usize| tests[test].leash == Leash::Shared && matches!(tests[test].test.style, Style::Libtest { .. });
    let (mut batch, mut room) = (vec![first], (3 * spent).saturating_sub(own_time(first)));
    if room.is_zero() || !can_share(first) {
        return batch;
    }
    waiting.reverse();
    waiting.retain(|&test| {
        let joins = batch.len() < MOST_TESTS_AT_ONCE
            && own_time(test) <= room
            && can_share(test)
            && tests[test].test.source == tests[first].test.source;
        if joins {
            room -= own_time(test);
            batch.push(test);
        }
        !joins
    });
    waiting.reverse();
    batch
}
