//! How far a run under a mutant may go, scaled from the same tests unmutated.

use std::time::Duration;

use mutandis_protocol::{Board, CALL_COUNTER, Mode};

use crate::baseline::{Counter, Probed};
use crate::listing::Function;
use crate::process::{Limits, Usage, physical_memory};

/// Everything may grow this many times. A loop that a mutant makes 20 times longer must be let finish.
const FACTOR: u32 = 24;

/// On top of that, a counter gets this much, and the count of the test's busiest one, whose work a mutant may hand to it.
const HEADROOM: u64 = 1 << 20;

/// The part of the headroom that is granted however slow each turn is.
const SURE_HEADROOM: u64 = 10_000;

const MEMORY_HEADROOM: u64 = 512 << 20;
const OUTPUT_HEADROOM: u64 = 256 << 20;

/// Counts are exact up to one of these, and estimates beyond.
const EXACT: u64 = 256;
const MOST_EXACT: u64 = 4096;

/// How long a run may sleep. With the control between them, both tries fit in ten times the test's time and a second.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    First,
    /// Given how long the test has just taken unmutated.
    Confirming(Duration),
    Control,
}

/// Each counter that the last run moved.
pub fn counts(board: &Board) -> Vec<(Counter, u64)> {
    let mut counts = Vec::new();
    for function in board.entered() {
        let region = board.region(function);
        let all = (0..region.counters).map(|counter| ((function, counter), region.count(counter)));
        counts.extend(all.filter(|&(_, count)| count > 0));
    }
    counts
}

/// Clears the board for a run without budgets.
pub fn lift(board: &Board) {
    board.begin(Mode::Judge, u64::MAX, 0);
}

pub struct Budgets {
    functions: &'static [Function],
    /// The functions whose attribute sets the budget of their loops.
    set: Vec<(usize, u64)>,
}

impl Budgets {
    pub fn new(functions: &'static [Function]) -> Self {
        let set =
            functions.iter().enumerate().filter_map(|(place, function)| Some((place, function.budget?))).collect();
        Self { functions, set }
    }

    fn has_small_budget(&self) -> bool {
        self.set.iter().any(|&(_, turns)| turns < MOST_EXACT * 16)
    }

    pub fn exact_in_probe(&self) -> u64 {
        if self.has_small_budget() { MOST_EXACT } else { EXACT }
    }

    /// A loop that may be long takes with it the time and the functions that it needs.
    fn headroom(&self, tests: &[&Probed]) -> u64 {
        let entered =
            |&&(function, _): &&(usize, u64)| tests.iter().any(|test| test.count((function, CALL_COUNTER)) > 0);
        self.set.iter().filter(entered).map(|&(_, turns)| turns).fold(HEADROOM, u64::max)
    }

    /// Clears the board, and writes the budgets of these tests on it.
    pub fn begin(&self, board: &Board, tests: &[&Probed], patience: Patience) -> Limits {
        let granted = self.headroom(tests);
        let mut headroom = granted;
        let mut allowances = Vec::new();
        for test in tests {
            let mut busiest = 0;
            for &(counter, count) in &test.counts {
                busiest = if count > busiest { count } else { busiest };
                // The headroom dwarfs the allowance of a counter that hardly moved.
                if count > HEADROOM >> 10 {
                    allowances.push((counter, count));
                }
            }
            headroom += busiest;
        }
        let is_exact = self.has_small_budget() || matches!(patience, Patience::Confirming(_));
        board.begin(Mode::Judge, headroom, if is_exact { MOST_EXACT } else { 0 });
        for ((function, counter), count) in allowances {
            if counter == CALL_COUNTER || self.functions[function].budget.is_none() {
                board.enter(function).allow(counter, count as i64 * i64::from(FACTOR));
            }
        }
        for &(function, turns) in &self.set {
            let region = board.enter(function);
            for counter in 1..region.counters {
                // A budget that the original cannot keep would condemn every mutant.
                let limit: u64 = tests.iter().map(|test| turns.max(2 * test.count((function, counter)))).sum();
                region.allow(counter, limit as i64 - headroom as i64);
            }
        }
        limits(tests, patience, u32::try_from(granted / HEADROOM).unwrap_or(u32::MAX))
    }

    /// The counter that went furthest past its unmutated count in the last run, if any went `beyond` it.
    fn furthest(board: &Board, test: &Probed, beyond: &dyn Fn(Counter, u64, u64) -> bool) -> Option<Counter> {
        let far = counts(board).into_iter().filter(|&(counter, count)| beyond(counter, count, test.count(counter)));
        // Of a loop and what it calls once a turn, the loop is the cause.
        let weight = |counter: usize| if counter == CALL_COUNTER { 1 } else { 2 };
        far.max_by_key(|&(counter, count)| count.saturating_sub(test.count(counter)) * weight(counter.1))
            .map(|(counter, _)| counter)
    }

    /// A counter that has had the sure part of its budget.
    pub fn spent(&self, board: &Board, test: &Probed) -> Option<Counter> {
        Self::furthest(board, test, &|(function, _), count, normal| {
            count > self.functions[function].budget.unwrap_or(SURE_HEADROOM) + u64::from(FACTOR) * normal
        })
    }

    /// A counter that kept going.
    pub fn suspect(board: &Board, test: &Probed) -> Option<Counter> {
        Self::furthest(board, test, &|_, count, normal| count > 2 * normal + 2)
    }

    /// The function whose calls went furthest.
    pub fn recursion(board: &Board, test: &Probed) -> Option<Counter> {
        Self::furthest(board, test, &|(_, counter), count, normal| counter == CALL_COUNTER && count > normal + 64)
    }

    /// Names a counter, with its count in the last run and unmutated.
    pub fn describe(&self, counter: Counter, board: &Board, test: &Probed) -> String {
        let Function { name, loops, .. } = &self.functions[counter.0];
        let (reached, normal) = (board.region(counter.0).count(counter.1), test.count(counter));
        let is_exact = normal.max(test.count((counter.0, CALL_COUNTER))) < self.exact_in_probe();
        let normal = format!("against {}{normal} unmutated", if is_exact { "" } else { "about " });
        match counter.1.checked_sub(1).and_then(|place| loops.get(place)) {
            Some(at) => format!("the loop on line {} in `{name}` reached {reached} turns, {normal}", at.line),
            None => format!("calls of `{name}` and its closures reached {reached}, {normal}"),
        }
    }
}

fn limits(tests: &[&Probed], patience: Patience, stretch: u32) -> Limits {
    let mut normal = Usage::default();
    for Probed { usage, .. } in tests {
        normal.elapsed += usage.elapsed;
        normal.busy += usage.busy;
        normal.output += usage.output;
        normal.memory = normal.memory.max(usage.memory);
    }
    let (second, own) = (Duration::from_secs(1), normal.elapsed);
    let (asleep, busy) = match patience {
        Patience::First => (second / 10 + 2 * own, second),
        Patience::Confirming(control) => (second * 6 / 10 + 6 * own.max(control), 2 * second),
        Patience::Control => (10 * (second + own), 10 * second),
    };
    // Processor time varies with the load on a core's twin.
    let busy = busy * stretch + 2 * FACTOR * normal.busy;
    static PHYSICAL: std::sync::LazyLock<u64> = std::sync::LazyLock::new(|| physical_memory().unwrap_or(u64::MAX));
    let memory = (MEMORY_HEADROOM + u64::from(FACTOR) * normal.memory).min((*PHYSICAL / 4).max(2 * normal.memory));
    let output = OUTPUT_HEADROOM + u64::from(FACTOR) * normal.output;
    let most = Usage { elapsed: 30 * (busy + asleep), busy, asleep, memory, output };
    Limits { most, stop_at_failure: tests.len() > 1, ..Limits::NONE }
}
