//! Records which sites a test reaches, and which mutants would have changed a value there.

use std::cmp::Ordering;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::protocol::Region;
use crate::swap::scalar;
use crate::switch::{Function, PROBING, SITE_BITS};

/// After this many visits a site stops comparing and assumes that all its mutants matter.
const VISIT_LIMIT: u64 = 20_000;

/// The states of a chain of `&&` and `||`: the value of the current conjunction, or decided.
const FALSE: u8 = 0;
const TRUE: u8 = 1;
const DECIDED: u8 = 2;

fn settled(word: &AtomicU64) -> bool {
    word.load(Relaxed) as u32 == u32::MAX
}

impl Function {
    fn sites(&self) -> &'static [AtomicU64] {
        match self.link.get() {
            Some(Some(link)) => link.region.sites(),
            _ => &[],
        }
    }

    /// Whether a probe still has something to learn at `site`.
    pub fn watching(&self, site: u32) -> bool {
        self.active.load(Relaxed) == PROBING && !settled(&self.sites()[site as usize])
    }

    /// Notes a visit. `infected` and `all` have a bit for each variant.
    pub(crate) fn record(&self, site: u32, infected: u32, all: u32) {
        let sites = self.sites();
        let word = &sites[site as usize];
        if settled(word) {
            return;
        }
        word.fetch_or(infected.into(), Relaxed);
        let seen = word.fetch_add(Region::VISIT, Relaxed);
        if seen as u32 == all || seen % Region::OPEN / Region::VISIT >= VISIT_LIMIT {
            word.fetch_or(Region::ALL_INFECTED, Relaxed);
            let bit = site % SITE_BITS;
            if sites[bit as usize..].iter().step_by(SITE_BITS as usize).all(settled) {
                self.mask.fetch_and(!(1 << bit), Relaxed);
            }
        }
    }

    /// Whether to evaluate a condition. If that panics, it stays open, and forcing it would have mattered.
    pub fn open_condition(&self, site: u32) -> bool {
        if self.watching(site) {
            self.sites()[site as usize].fetch_add(Region::OPEN, Relaxed);
        }
        self.variant(site) == 0
    }

    /// The variants of a condition are `false` and `true`, in that order.
    pub fn close_condition(&self, site: u32, value: bool) -> bool {
        if self.watching(site) {
            self.sites()[site as usize].fetch_sub(Region::OPEN, Relaxed);
            self.record(site, if value { 0b01 } else { 0b10 }, 0b11);
        }
        value
    }

    /// An ordering comparison. Each byte of `operators`, the original first, has a bit for each
    /// outcome that makes it true: 1 for less, 2 for equal, 4 for greater.
    pub fn compare<L: ?Sized, R: ?Sized>(&self, site: u32, operators: &[u8], left: *const L, right: *const R) {
        self.compared(site, operators, scalar::compare(left, right));
    }

    fn compared(&self, site: u32, operators: &[u8], ordering: Option<Ordering>) {
        let all = (1 << (operators.len() - 1)) - 1;
        let Some(ordering) = ordering else { return self.record(site, all, all) };
        let outcome = 1 << (ordering as i8 + 1);
        let (mut infected, mut variant) = (0, 1);
        while variant < operators.len() {
            infected |= (((operators[0] ^ operators[variant]) & outcome != 0) as u32) << (variant - 1);
            variant += 1;
        }
        self.record(site, infected, all);
    }

    /// Whether to evaluate the next operand of a chain, which follows `||` if `or` and else `&&`.
    /// Variant 1 drops the operand with that operator; variant 2 swaps the operator; variant 3 drops
    /// an operand that opens a conjunction together with the `&&` after it.
    pub fn step(&self, site: u32, or: bool, state: &mut u8) -> bool {
        let variant = self.variant(site);
        let evaluated = *state == if or { FALSE } else { TRUE };
        if self.active.load(Relaxed) == PROBING {
            let swap = if *state == DECIDED { 0 } else { 0b010 };
            self.record(site, if evaluated { 0b111 } else { swap }, 0b111);
        }
        if variant == 1 {
            return false;
        }
        let or = or != (variant == 2);
        if or && *state == TRUE {
            *state = DECIDED;
        }
        if variant == 3 && *state == FALSE {
            *state = TRUE;
            return false;
        }
        *state == if or { FALSE } else { TRUE }
    }
}
