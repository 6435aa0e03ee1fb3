//! A file of 64-bit words that the harness and a test's processes all map.
//!
//! The harness writes the mode, the active mutant and the budgets; the processes write what they
//! reach. It survives any crash of theirs. Layout: the header, a sorted directory of functions,
//! the log of functions entered, one [`Region`] for each function, then the samples.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memmap2::MmapRaw;

use crate::{SAMPLED_VISITS, Sample, Sight, quick};

const SIGNATURE: u64 = u64::from_le_bytes(*b"mutandi4");

const SIGNED: usize = 0;
const MODE: usize = 1;
const FUNCTIONS: usize = 2;
const ENTERED: usize = 3;
const HEADROOM: usize = 4;
const EXACT: usize = 5;
const ENDING: usize = 6;
const SAMPLES: usize = 7;
const SAMPLES_AT: usize = 8;
const HEADER: usize = 9;

/// In place of the active mutant of a function that is being probed.
pub const PROBING: u64 = u64::MAX;

/// Key, offset of the region, counters, sites.
const DIRECTORY_ENTRY: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mode {
    /// Describe each annotated function on standard output.
    List = 1,
    /// Run unmutated, and record reach, infection and counts.
    Probe,
    /// Run under the active mutant, within budgets.
    Judge,
}

/// Why the runtime ended a process.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Ending {
    /// A counter, of the function at this place in the directory, went over its budget. If the
    /// test may have had `company` from other threads, it may only have been waiting for them.
    Runaway { function: usize, counter: usize, company: bool },
    /// The mutant does not fit the types at its site.
    Unfit,
    /// The real edit would drop a value at another time. Other tests may use types without destructors.
    Unfaithful,
}

/// How much room a function needs.
#[derive(Clone, Copy)]
pub struct Shape {
    pub key: u64,
    pub counters: usize,
    pub sites: usize,
}

pub struct Board {
    map: MmapRaw,
}

impl Board {
    /// Writes a new board for `functions`, which are sorted by key.
    pub fn create(path: &Path, functions: &[Shape]) -> io::Result<Self> {
        let mut offset = HEADER + functions.len() * (DIRECTORY_ENTRY + 1);
        let regions: usize = functions.iter().map(|shape| Region::size(shape.counters, shape.sites)).sum();
        let file = File::options().read(true).write(true).create_new(true).open(path)?;
        // The pages that no test fills cost nothing.
        let samples = functions.iter().map(|shape| shape.sites * 2 * SAMPLED_VISITS as usize).sum::<usize>();
        file.set_len(((offset + regions + samples * Sample::WORDS) * size_of::<u64>()) as u64)?;
        let board = Self { map: MmapRaw::map_raw(&file)? };
        let words = board.words();
        for (entry, shape) in words[HEADER..].chunks(DIRECTORY_ENTRY).zip(functions) {
            let values = [shape.key, offset as u64, shape.counters as u64, shape.sites as u64];
            for (word, value) in entry.iter().zip(values) {
                word.store(value, Relaxed);
            }
            offset += Region::size(shape.counters, shape.sites);
        }
        words[SAMPLES_AT].store(offset as u64, Relaxed);
        words[FUNCTIONS].store(functions.len() as u64, Relaxed);
        words[SIGNED].store(SIGNATURE, Relaxed);
        Ok(board)
    }

    pub fn open(path: &Path) -> Option<Self> {
        if !path.is_file() {
            return None;
        }
        let file = File::options().read(true).write(true).open(path).ok()?;
        let board = Self { map: MmapRaw::map_raw(&file).ok()? };
        let signed = board.words().get(..HEADER)?[SIGNED].load(Relaxed) == SIGNATURE;
        signed.then_some(board)
    }

    fn words(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is page-aligned, lives as long as `self`, and every process that
        // shares it uses atomic operations only while a run is under way.
        unsafe { std::slice::from_raw_parts(self.map.as_ptr().cast(), self.map.len() / size_of::<u64>()) }
    }

    fn number(&self, word: usize) -> usize {
        quick::load(&self.words()[word]) as usize
    }

    fn log(&self) -> &[AtomicU64] {
        let functions = self.number(FUNCTIONS);
        &self.words()[HEADER + functions * DIRECTORY_ENTRY..][..functions]
    }

    /// Forgets the last run and prepares the next. Every counter may go `headroom` past its own
    /// allowance. Counts are exact up to `exact`, and estimates from there on.
    pub fn begin(&self, mode: Mode, headroom: u64, exact: u64) {
        for function in self.entered() {
            let words = self.region(function).words;
            // SAFETY: atomics may be written through a shared reference, and between runs no process uses them.
            unsafe { words.as_ptr().cast_mut().write_bytes(0, words.len()) };
        }
        let words = self.words();
        self.sample_slots().for_each(|slot| slot[0].store(0, Relaxed));
        words[SAMPLES].store(0, Relaxed);
        words[ENTERED].store(0, Relaxed);
        words[ENDING].store(0, Relaxed);
        words[HEADROOM].store(headroom, Relaxed);
        words[EXACT].store(exact, Relaxed);
        words[MODE].store(mode as u64, Relaxed);
    }

    /// Forgets what has been counted and seen, for a process that goes on to another input.
    pub fn rewind(&self) {
        for function in self.entered() {
            self.region(function).words[Region::COUNTERS..].iter().for_each(|word| word.store(0, Relaxed));
        }
        self.words()[SAMPLES].store(0, Relaxed);
    }

    pub fn mode(&self) -> Option<Mode> {
        [Mode::List, Mode::Probe, Mode::Judge].into_iter().find(|&mode| mode as usize == self.number(MODE))
    }

    pub fn headroom(&self) -> u64 {
        self.words()[HEADROOM].load(Relaxed)
    }

    pub fn exact(&self) -> u64 {
        self.words()[EXACT].load(Relaxed)
    }

    pub fn find(&self, key: u64) -> Option<usize> {
        let (directory, _) = self.words()[HEADER..].as_chunks::<DIRECTORY_ENTRY>();
        directory[..self.number(FUNCTIONS)].binary_search_by_key(&key, |entry| entry[0].load(Relaxed)).ok()
    }

    pub fn region(&self, function: usize) -> Region<'_> {
        let entry = HEADER + function * DIRECTORY_ENTRY;
        let (offset, counters, sites) = (self.number(entry + 1), self.number(entry + 2), self.number(entry + 3));
        Region { words: &self.words()[offset..offset + Region::size(counters, sites)], counters }
    }

    /// The region of a function that this run uses, which the next [`Board::begin`] clears.
    pub fn enter(&self, function: usize) -> Region<'_> {
        let region = self.region(function);
        let logged = &region.words[Region::LOGGED];
        if logged.load(Relaxed) == 0 {
            // Logged first and marked second, so that a process killed in between leaves no marked
            // region out of the log. The log may hold a function twice, and overflow.
            let place = self.words()[ENTERED].fetch_add(1, Relaxed) as usize;
            if let Some(entry) = self.log().get(place) {
                entry.store(function as u64, Relaxed);
            }
            logged.store(1, Relaxed);
        }
        region
    }

    /// Every function that this run used, and perhaps others, in order.
    pub fn entered(&self) -> Vec<usize> {
        let log = self.log();
        let Some(entries) = log.get(..self.number(ENTERED)) else {
            return (0..log.len()).collect();
        };
        let mut functions: Vec<_> = entries.iter().map(|entry| entry.load(Relaxed) as usize).collect();
        functions.sort_unstable();
        functions.dedup();
        functions
    }

    fn sample_slots(&self) -> impl Iterator<Item = &[AtomicU64]> {
        self.words()[self.number(SAMPLES_AT)..].chunks(Sample::WORDS).take(self.number(SAMPLES))
    }

    pub fn add_sample(&self, sample: &Sample) {
        let start = self.number(SAMPLES_AT) + self.words()[SAMPLES].fetch_add(1, Relaxed) as usize * Sample::WORDS;
        if let Some(slot) = self.words().get(start..start + Sample::WORDS) {
            sample.write(|place, word| slot[place].store(word, Relaxed));
        }
    }

    pub fn samples(&self) -> impl Iterator<Item = Sample> {
        self.sample_slots().filter_map(|slot| Sample::read(|place| slot[place].load(Relaxed)))
    }

    pub fn end(&self, ending: Ending) {
        let word = match ending {
            Ending::Unfit => 1,
            Ending::Unfaithful => 2,
            Ending::Runaway { function, counter, company } => {
                (function as u64 + 1) << 32 | (counter as u64) << 1 | u64::from(company)
            }
        };
        self.words()[ENDING].store(word, Relaxed);
    }

    pub fn ending(&self) -> Option<Ending> {
        match self.words()[ENDING].load(Relaxed) {
            0 => None,
            1 => Some(Ending::Unfit),
            2 => Some(Ending::Unfaithful),
            word => Some(Ending::Runaway {
                function: (word >> 32) as usize - 1,
                counter: word as u32 as usize >> 1,
                company: word & 1 == 1,
            }),
        }
    }
}

/// One function's words: its active mutant, a count and an allowance for each counter, and what
/// the probe saw at each site.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    words: &'a [AtomicU64],
    pub counters: usize,
}

impl<'a> Region<'a> {
    const LOGGED: usize = 0;
    const ACTIVE: usize = 1;
    const COUNTERS: usize = 2;

    /// From the low end, a site's word has a [`Sight`], a bit that says that the probe has stopped
    /// looking, the gaps that a comparison has seen, a count of visits, and a count of visits that have not ended.
    pub const SETTLED: u64 = 1 << 24;
    pub const GAPS: u64 = 1 << 25;
    pub const VISIT: u64 = 1 << 30;
    pub const OPEN: u64 = 1 << 50;

    fn size(counters: usize, sites: usize) -> usize {
        Self::COUNTERS + 2 * counters + sites
    }

    /// Switches a mutant on. Variants count from 1.
    pub fn activate(self, site: usize, variant: u8) {
        self.words[Self::ACTIVE].store((site as u64) << 8 | u64::from(variant), Relaxed);
    }

    /// Has this function probed, in a run that does not probe them all.
    pub fn watch(self) {
        self.words[Self::ACTIVE].store(PROBING, Relaxed);
    }

    /// The active site above the low byte, and its variant in it; zero if there is none.
    pub fn active(self) -> u64 {
        self.words[Self::ACTIVE].load(Relaxed)
    }

    pub fn count(&self, counter: usize) -> u64 {
        quick::load(&self.words[Self::COUNTERS + 2 * counter])
    }

    /// Raises a counter's limit, or lowers it.
    pub fn allow(self, counter: usize, more: i64) {
        self.words[Self::COUNTERS + 2 * counter + 1].fetch_add(more as u64, Relaxed);
    }

    /// Adds to a count, and says whether it is still within its limit.
    pub fn charge(&self, counter: usize, amount: u64, headroom: u64) -> bool {
        let count = Self::COUNTERS + 2 * counter;
        quick::add(&self.words[count], amount) + amount <= headroom.wrapping_add(quick::load(&self.words[count + 1]))
    }

    pub fn sites(self) -> &'a [AtomicU64] {
        &self.words[Self::COUNTERS + 2 * self.counters..]
    }

    /// Each site that was reached, with what was seen there and the visits that were counted.
    pub fn reached(self) -> impl Iterator<Item = (usize, Sight, u16)> + 'a {
        let words = self.sites().iter().map(|word| word.load(Relaxed));
        words.enumerate().filter(|&(_, word)| word != 0).map(|(site, word)| {
            let seen = Sight::of_word(word);
            let is_whole = word < Self::OPEN && word & Self::SETTLED == 0;
            let sight = if is_whole { seen } else { Sight { differed: seen.differed, ..Sight::BLIND } };
            (site, sight, (word % Self::OPEN / Self::VISIT).min(u16::MAX.into()) as u16)
        })
    }
}
