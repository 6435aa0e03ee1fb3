//! A few of the values that the baseline saw at each site, for explanations.

use std::collections::HashMap;

use mutandis_protocol::Sample;

use crate::mutants::Switch;

/// With one more, a list says that there were others.
pub const MOST_SHOWN: usize = 4;

#[derive(Default)]
struct Kept {
    /// Each with its test.
    samples: Vec<(usize, Sample)>,
    differed: u8,
}

#[derive(Default)]
pub struct Evidence(HashMap<u64, Kept>);

fn key(function: u32, site: u32) -> u64 {
    u64::from(function) << 32 | u64::from(site)
}

impl Evidence {
    /// Keeps the first distinct operands, and the first sample in which each variant differs.
    pub fn add(&mut self, test: usize, sample: Sample) {
        let kept = self.0.entry(key(sample.function, sample.site)).or_default();
        let is_distinct = || kept.samples.iter().all(|(_, other)| other.values[..2] != sample.values[..2]);
        if sample.differed & !kept.differed != 0 || kept.samples.len() <= MOST_SHOWN && is_distinct() {
            kept.differed |= sample.differed;
            kept.samples.push((test, sample));
        }
    }

    pub fn of(&self, switch: &Switch) -> &[(usize, Sample)] {
        self.0.get(&key(switch.function as u32, switch.watch.site as u32)).map_or(&[], |kept| &kept.samples)
    }
}
