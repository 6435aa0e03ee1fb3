//! The hot path: which sites of a function need a second look, and its budgets.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::*};

use crate::protocol::{Board, Ending, Mode, Region, TURNS_PER_TICK};
use crate::session;

const ONE_CALL: u64 = 1 << 32;
const CALL_COUNTER: u32 = 0;
pub(crate) const PROBING: u32 = u32::MAX;

/// The run-time state of one annotated function.
///
/// Generated code reads a mask once per call. Site `n` looks further only if bit `n % 32` is set.
pub struct Function {
    key: u64,
    /// Calls left before the next tick, negated, above the mask. Tests run in debug builds, where
    /// each atomic operation is a call, so one operation serves both.
    pub(crate) state: AtomicU64,
    /// [`Region::active`], or [`PROBING`].
    pub(crate) active: AtomicU32,
    pub(crate) link: OnceLock<Option<Link>>,
}

pub(crate) struct Link {
    board: &'static Board,
    place: usize,
    pub(crate) region: Region<'static>,
}

impl Function {
    pub const fn new(key: u64) -> Self {
        Self { key, state: AtomicU64::new(0), active: AtomicU32::new(0), link: OnceLock::new() }
    }

    /// Counts a call of the function, or of a closure in it, and returns the mask.
    #[inline]
    pub fn enter(&self) -> u32 {
        // SAFETY: it is written only before `main`.
        if unsafe { session::DETACHED } {
            return 0;
        }
        let state = self.state.fetch_add(ONE_CALL, Acquire);
        if (state as i64) < 0 { state as u32 } else { self.refuel() }
    }

    #[cold]
    fn refuel(&self) -> u32 {
        let Ok(board) = session::attach() else { return 0 };
        let calls = match self.link.get() {
            Some(Some(_)) => {
                self.tick(CALL_COUNTER);
                TURNS_PER_TICK
            }
            Some(None) => 1 << 20,
            None => {
                self.link.get_or_init(|| self.connect(board?));
                TURNS_PER_TICK
            }
        };
        self.state.fetch_sub(calls * ONE_CALL, Release) as u32
    }

    fn connect(&self, board: &'static Board) -> Option<Link> {
        session::SWITCH_READ.store(true, Relaxed);
        let place = board.find(self.key)?;
        let region = board.enter(place);
        let (active, mask) = match (board.mode()?, region.active()) {
            (Mode::Probe, _) => (PROBING, u32::MAX),
            (_, 0) => (0, 0),
            (_, active) => (active, 1 << ((active >> 8) % u32::BITS)),
        };
        self.active.store(active, Relaxed);
        self.state.fetch_or(mask.into(), Release);
        Some(Link { board, place, region })
    }

    /// Charges a counter for its latest turns, and returns the mask, which a probe narrows as it learns.
    pub fn tick(&self, counter: u32) -> u32 {
        if let Some(Some(link)) = self.link.get()
            && link.region.tick(counter as usize) > link.board.headroom()
        {
            session::end(Ending::Runaway { function: link.place, counter: counter as usize });
        }
        self.state.load(Relaxed) as u32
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
            self.record(site, 1, 1);
        }
        if active >> 8 == site { active as u8 } else { 0 }
    }
}
