//! The hot path: which sites of a function need a second look, and its budgets.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::*};

use crate::protocol::{Board, CALL_COUNTER, Ending, Mode, Region, Sample, Value};
use crate::session;

/// The bits of a mask that stand for sites. The six above them say after how many turns a loop
/// next reports. They differ from call to call, so short loops are counted fairly too.
pub(crate) const SITE_BITS: u32 = 26;
const SITES: u32 = (1 << SITE_BITS) - 1;
const ONE_CALL: u64 = 1 << SITE_BITS;

/// Past the exact part of a count, loops report once in this many turns, and functions once in this many calls.
const STRIDE: u32 = 1 << (u32::BITS - SITE_BITS);

/// A busy function reports less often still: one more stride for each so many calls, up to as many strides as the second.
const CALLS_PER_STRIDE: u64 = 4096;
const MOST_STRIDES: u64 = 32;

/// libtest's own, and the test's.
const THREADS_OF_A_TEST: u64 = 2;

pub(crate) const PROBING: u32 = u32::MAX;

/// The run-time state of one annotated function.
///
/// Generated code reads a mask once per call. Site `n` looks further only if bit `n % SITE_BITS` is set.
#[repr(C)]
pub struct Function {
    /// The calls left before the next report, above the sites' bits. Threads that race only lose some from the count.
    fuel: AtomicU64,
    pub(crate) mask: AtomicU32,
    /// [`Region::active`], or [`PROBING`].
    pub(crate) active: AtomicU32,
    key: u64,
    pub(crate) link: OnceLock<Option<Link>>,
}

pub(crate) struct Link {
    board: &'static Board,
    place: usize,
    headroom: u64,
    exact: u64,
    pub(crate) region: Region<'static>,
}

impl Link {
    pub(crate) fn sample(&self, site: u32, differed: u8, values: [Value; 4]) {
        self.board.add_sample(&Sample { function: self.place as u32, site, differed, values });
    }

    /// Returns how many turns or calls it has counted, this one first.
    fn charge(&self, counter: usize) -> u32 {
        let Self { place, headroom, exact, region, .. } = *self;
        let is_exact = exact > 0 && region.count(counter) < exact && region.count(CALL_COUNTER) < exact;
        let stride = match counter {
            _ if is_exact => 1,
            CALL_COUNTER => STRIDE * (region.count(counter) / CALLS_PER_STRIDE + 1).min(MOST_STRIDES) as u32,
            _ => STRIDE,
        };
        if !region.charge(counter, stride.into(), headroom) {
            let company = session::threads().is_none_or(|threads| threads > THREADS_OF_A_TEST);
            session::end(Ending::Runaway { function: place, counter, company });
        }
        stride
    }
}

impl Function {
    pub const fn new(key: u64) -> Self {
        Self { fuel: AtomicU64::new(0), mask: AtomicU32::new(0), key, active: AtomicU32::new(0), link: OnceLock::new() }
    }

    /// Counts a call of the function, or of a closure in it, and returns the mask.
    ///
    /// This is the whole cost of a call, and tests run in debug builds. There, each atomic operation
    /// is several calls, and a locked one would double the time of a small function.
    #[inline(always)]
    pub fn enter(&self) -> u32 {
        // SAFETY: it is written only before `main`.
        if unsafe { session::DETACHED } {
            return !SITES;
        }
        let mask: u64;
        #[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
        // SAFETY: these are the loads and the store of the other branch, on the first two fields.
        unsafe {
            std::arch::asm!(
                "mov {mask}, [{this}]",
                "test {mask}, {mask}",
                "jz 2f",
                "lea {spare}, [{mask} - {call}]",
                "mov [{this}], {spare}",
                "mov {spare:e}, [{this} + 8]",
                "or {mask}, {spare}",
                "2:",
                this = in(reg) self,
                mask = out(reg) mask,
                spare = out(reg) _,
                call = const ONE_CALL,
                options(nostack),
            );
        }
        #[cfg(not(all(target_arch = "x86_64", target_pointer_width = "64", not(miri))))]
        {
            mask = match self.fuel.load(Acquire) {
                0 => 0,
                fuel => {
                    self.fuel.store(fuel - ONE_CALL, Release);
                    fuel | self.mask.load(Relaxed) as u64
                }
            };
        }
        if mask == 0 { self.refuel() } else { mask as u32 }
    }

    #[cold]
    fn refuel(&self) -> u32 {
        let link = match self.link.get() {
            Some(link) => link,
            None => {
                let Ok(board) = session::attach() else { return 0 };
                self.link.get_or_init(|| self.connect(board?))
            }
        };
        let calls = if let Some(link) = link { link.charge(CALL_COUNTER) } else { STRIDE };
        self.fuel.store((calls - 1) as u64 * ONE_CALL, Release);
        self.mask.load(Relaxed)
    }

    fn connect(&self, board: &'static Board) -> Option<Link> {
        session::SWITCH_READ.store(true, Relaxed);
        let place = board.find(self.key)?;
        let region = board.enter(place);
        let (active, mask) = match (board.mode()?, region.active()) {
            (Mode::Probe, _) | (_, PROBING) => (PROBING, SITES),
            (_, 0) => (0, 0),
            (_, active) => (active, 1 << ((active >> 8) % SITE_BITS)),
        };
        self.active.store(active, Relaxed);
        self.mask.store(mask, Relaxed);
        Some(Link { board, place, headroom: board.headroom(), exact: board.exact(), region })
    }

    /// Counts turns of a loop, and returns the mask, which a probe narrows as it learns.
    pub fn tick(&self, counter: u32) -> u32 {
        let stride = if let Some(Some(link)) = self.link.get() { link.charge(counter as usize) } else { STRIDE };
        self.mask.load(Relaxed) | (stride - 1) << SITE_BITS
    }

    /// The variant that is on at `site`, or 0 for the original.
    pub fn variant(&self, site: u32) -> u8 {
        let active = self.active.load(Relaxed);
        if active >> 8 == site { active as u8 } else { 0 }
    }

    /// [`Function::variant`], for a site where any visit may make a difference.
    pub fn choose(&self, site: u32) -> u8 {
        let active = self.active.load(Relaxed);
        if active == PROBING {
            self.settle(site);
        }
        if active >> 8 == site { active as u8 } else { 0 }
    }
}
