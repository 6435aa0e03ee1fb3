//! Records which sites a test reaches, and what each mutant would have changed there.
//!
//! A method that opens a site returns the variant that is on, or 0.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::protocol::{Region, SAMPLED_VISITS, Sight, Value};
use crate::swap::scalar::{Operator, Scalar};
use crate::switch::{Function, Link, PROBING, SITE_BITS};

/// After this many visits a site stops comparing and assumes that all its mutants matter.
const VISIT_LIMIT: u64 = 20_000;

/// The states of a chain of `&&` and `||`: the value of the current conjunction, or decided.
const FALSE: u8 = 0;
const TRUE: u8 = 1;
const DECIDED: u8 = 2;

const NOTHING: Value = Value::ABSENT;

/// What one visit teaches.
struct Visit {
    sight: Sight,
    /// A bit for each variant that the site has.
    all: u8,
    /// How many of the first visits are sampled, beside those that show something new.
    sampled: u64,
    values: [Value; 4],
}

fn is_settled(word: &AtomicU64) -> bool {
    word.load(Relaxed) & Region::SETTLED != 0
}

impl Function {
    /// The link, if a probe still has something to learn at `site`.
    fn watching(&self, site: u32) -> Option<&Link> {
        match self.link.get() {
            Some(Some(link)) if !is_settled(&link.region.sites()[site as usize]) => Some(link),
            _ => None,
        }
    }

    /// Gives up on a site, so that all its mutants count as infected.
    pub(crate) fn settle(&self, site: u32) {
        let Some(link) = self.watching(site) else { return };
        let (sites, bit) = (link.region.sites(), site % SITE_BITS);
        sites[site as usize].fetch_or(Region::SETTLED, Relaxed);
        if sites[bit as usize..].iter().step_by(SITE_BITS as usize).all(is_settled) {
            self.mask.fetch_and(!(1 << bit), Relaxed);
        }
    }

    fn record(&self, link: &Link, site: u32, Visit { sight, all, sampled, values }: Visit) {
        let word = &link.region.sites()[site as usize];
        let before = word.fetch_add(Region::VISIT, Relaxed);
        let (visits, is_new) = (before % Region::OPEN / Region::VISIT, sight.word() & !before != 0);
        if is_new {
            word.fetch_or(sight.word(), Relaxed);
        }
        if sampled > 0 && (is_new || visits < sampled) {
            link.sample(site, sight.differed, values);
        }
        let seen = before | sight.word();
        if (seen >> 8 | seen >> 16) as u8 & all == all || visits >= VISIT_LIMIT {
            self.settle(site);
        }
    }

    /// Calls `look` if a probe wants a look at `site`. If that gives nothing, the site is given up.
    #[inline(always)]
    fn visit(&self, site: u32, look: impl FnOnce(&Link) -> Option<()>) -> u8 {
        let active = self.active.load(Relaxed);
        if active == PROBING
            && let Some(link) = self.watching(site)
            && look(link).is_none()
        {
            self.settle(site);
        }
        if active >> 8 == site { active as u8 } else { 0 }
    }

    /// Comes before a condition or a body. If that panics, it stays open, and replacing it would have mattered.
    pub fn open(&self, site: u32) -> u8 {
        self.visit(site, |link| {
            link.region.sites()[site as usize].fetch_add(Region::OPEN, Relaxed);
            Some(())
        })
    }

    fn close_with(&self, site: u32, visit: impl FnOnce() -> Option<Visit>) {
        self.visit(site, |link| {
            link.region.sites()[site as usize].fetch_sub(Region::OPEN, Relaxed);
            visit().map(|visit| self.record(link, site, visit))
        });
    }

    /// Comes after a condition or an operand of a chain. `sights` has the fields of one for `false`, then for `true`.
    pub fn close(&self, site: u32, sights: &[u8; 6], value: bool) -> bool {
        self.close_with(site, || {
            let at = 3 * value as usize;
            let sight = Sight { infected: sights[at], differed: sights[at + 1], unknown: sights[at + 2] };
            let values = [Value::truth(value), NOTHING, NOTHING, NOTHING];
            Some(Visit { sight, all: sights[0] | sights[3], sampled: 1, values })
        });
        value
    }

    /// Comes after a body. Each of `numbers` is the result of a variant, as an `i8`.
    pub fn gave<T>(&self, site: u32, numbers: &[u8], result: &T) {
        self.gave_scalar(site, numbers, Scalar::find(result));
    }

    fn gave_scalar(&self, site: u32, numbers: &[u8], result: Option<Scalar>) {
        self.close_with(site, || {
            let (result, all) = (result?, (1 << numbers.len()) - 1);
            let differed = bits(numbers, |number| !result.is(number as i8));
            let values = [result.value(), NOTHING, NOTHING, NOTHING];
            Some(Visit { sight: Sight { infected: all, differed, unknown: 0 }, all, sampled: 1, values })
        });
    }

    /// A comparison. Each byte of `gaps` has a bit for the left side being further below the right,
    /// one below, equal, one above, and further above. The first says where the original holds, and
    /// the others where a variant does not agree with it.
    pub fn compare<L: ?Sized, R: ?Sized>(&self, site: u32, gaps: &[u8], left: *const L, right: *const R) -> u8 {
        self.compare_erased(site, gaps, (typeid::of::<L>, left as *const ()), (typeid::of::<R>, right as *const ()))
    }

    fn compare_erased(&self, site: u32, gaps: &[u8], left: Erased, right: Erased) -> u8 {
        self.visit(site, |link| {
            let (left, right) = (read(left)?, read(right)?);
            let gap = 1 << (left.gap(right)? + 2);
            let differed = bits(&gaps[1..], |gaps| gaps & gap != 0);
            let values = [left.value(), right.value(), Value::truth(gaps[0] & gap != 0), NOTHING];
            let (sight, all) = (Sight { infected: differed, differed, unknown: 0 }, (1 << (gaps.len() - 1)) - 1);
            self.record(link, site, Visit { sight, all, sampled: SAMPLED_VISITS, values });
            Some(())
        })
    }

    /// Arithmetic. `operators` has the original, then each variant.
    pub fn operate<L: ?Sized, R>(&self, site: u32, operators: &[u8], left: *const L, right: &R) -> u8 {
        let right = (typeid::of::<R> as _, right as *const R as *const ());
        self.operate_erased(site, operators, (typeid::of::<L>, left as *const ()), right)
    }

    fn operate_erased(&self, site: u32, operators: &[u8], left: Erased, right: Erased) -> u8 {
        self.visit(site, |link| {
            let (left, right, all) = (read(left)?, read(right)?, (1 << (operators.len() - 1)) - 1);
            let result = |operator: u8| left.checked(Operator::ALL[operator as usize], right).map(Scalar::value);
            let original = result(operators[0])?;
            for (variant, &operator) in operators.iter().enumerate().skip(1) {
                let mutated = result(operator).unwrap_or(NOTHING);
                // Only a run tells whether the bounds of a generic function allow the other operator.
                let sight =
                    Sight { infected: all, differed: ((mutated != original) as u8) << (variant - 1), unknown: 0 };
                let values = [left.value(), right.value(), original, mutated];
                self.record(link, site, Visit { sight, all, sampled: 1, values });
            }
            Some(())
        })
    }

    /// Whether to evaluate the next operand of a chain, which follows `||` if `or` and else `&&`.
    /// Variant 1 drops the operand with that operator; variant 2 swaps the operator; variant 3 drops
    /// an operand that opens a conjunction together with the `&&` after it.
    pub fn step(&self, site: u32, or: bool, state: &mut u8) -> bool {
        let variant = if *state == if or { FALSE } else { TRUE } {
            self.open(site)
        } else {
            let swap = if *state == DECIDED { 0 } else { 0b010 };
            self.visit(site, |link| {
                let sight = Sight { infected: swap, differed: 0, unknown: swap };
                self.record(link, site, Visit { sight, all: 0b111, sampled: 0, values: [NOTHING; 4] });
                Some(())
            })
        };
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

/// A live place and its type. The methods that take one are compiled once, and not for each type.
type Erased = (fn() -> std::any::TypeId, *const ());

fn read((id, place): Erased) -> Option<Scalar> {
    Scalar::read(id(), place)
}

/// A plain loop, since tests run in debug builds.
fn bits(items: &[u8], holds: impl Fn(u8) -> bool) -> u8 {
    let (mut bits, mut place) = (0, 0);
    while place < items.len() {
        bits |= (holds(items[place]) as u8) << place;
        place += 1;
    }
    bits
}
