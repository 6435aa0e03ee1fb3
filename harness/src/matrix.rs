//! Runs every test that might detect a mutant, and not only until one does.

use std::sync::OnceLock;
use std::time::Instant;

use crate::baseline::Baseline;
use crate::error::Result;
use crate::hearing::Court;
use crate::judge::Ruling;
use crate::mutants::Mutant;
use crate::order::Order;
use crate::progress::{Progress, say};
use crate::verdict::TestRef;

impl Court {
    /// For each mutant, the tests that detect it. Each passes the same checks as a first killer.
    pub fn all_detectors(&self, mutants: &[&Mutant], baselines: &[&'static Baseline]) -> Result<Vec<Vec<TestRef>>> {
        say("filling in the matrix");
        let (started, progress) = (Instant::now(), Progress::begin(mutants.len()));
        let rows: Vec<OnceLock<Vec<Ruling>>> = mutants.iter().map(|_| OnceLock::new()).collect();
        self.pool.each(mutants.len(), self.pool.settings.threads, &|place, worker| {
            let (mutant, mut row) = (mutants[place], Vec::new());
            for &baseline in baselines {
                for test in self.candidates(mutant, baseline, None) {
                    row.extend(match self.hear_one(mutant, &baseline.tests[test], worker)? {
                        Some(ruling) if !ruling.is_confirmed => self.confirm(mutant, ruling, worker)?,
                        ruling => ruling,
                    });
                }
            }
            progress.note(row.is_empty());
            rows[place].get_or_init(|| row);
            Ok(())
        })?;
        let rows: Vec<_> = rows.into_iter().map(|row| row.into_inner().unwrap_or_default()).collect();
        let mut detectors: Vec<_> = rows.iter().flatten().filter_map(|ruling| ruling.verdict.detected_by()).collect();
        detectors.order_by_key(|&probed| std::ptr::from_ref(probed));
        detectors.dedup_by_key(|probed| std::ptr::from_ref(*probed));
        self.vet_all(detectors, Vec::new(), started.elapsed())?;
        let holding =
            |row: Vec<Ruling>| row.into_iter().filter(Ruling::holds).filter_map(|ruling| ruling.verdict.detected_by());
        Ok(rows.into_iter().map(|row| holding(row).collect()).collect())
    }
}
