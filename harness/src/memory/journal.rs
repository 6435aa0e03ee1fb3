//! The rulings of a run as they come, so that one that is interrupted, or killed, can resume.
//!
//! A line counts only under the same binaries, files and options, and while the same tests meet its mutant.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use super::digest;
use crate::baseline::Baseline;
use crate::docket::Jury;
use crate::error::Result;
use crate::files;
use crate::judge::Ruling;
use crate::mutants::Mutant;
use crate::verdict::Verdict;

pub struct Journal {
    /// `None` while another run keeps the journal.
    file: Option<File>,
    build: u64,
    /// By id and jury: a check, and the ruling.
    earlier: HashMap<String, (u64, String)>,
}

fn key(mutant: &Mutant, jury: Jury) -> String {
    format!("{}/{}", mutant.id, jury.number)
}

impl Journal {
    /// `build` changes with anything that a verdict rests on.
    pub fn open(folder: &Path, build: u64) -> Result<Self> {
        let mut file = Some(files::open(&folder.join("journal.txt"))?).filter(|file| file.try_lock().is_ok());
        let (mut bytes, heading) = (Vec::new(), format!("{build}\n"));
        // A journal that cannot be read or written costs only the chance to resume.
        let _ = file.as_mut().map(|file| file.read_to_end(&mut bytes));
        let text = String::from_utf8_lossy(&bytes);
        let entry = |line: &str| {
            let [key, check, ruling] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { return None };
            Some((key.into(), (check.parse().ok()?, ruling.into())))
        };
        let earlier: HashMap<_, _> =
            text.strip_prefix(&heading).into_iter().flat_map(str::lines).filter_map(entry).collect();
        let journal = Self { file, build, earlier };
        if journal.earlier.is_empty() {
            journal.clear();
            journal.append(&heading);
        }
        Ok(journal)
    }

    pub fn clear(&self) {
        let _ = self.file.as_ref().map(|file| file.set_len(0));
    }

    fn append(&self, line: &str) {
        let _ = self.file.as_ref().map(|mut file| file.write_all(line.as_bytes()));
    }

    fn check(&self, key: &str, ruling: &str, candidates: &[usize], baseline: &Baseline) -> u64 {
        let tests = candidates.iter().fold(0, |sum: u64, &test| sum.wrapping_add(baseline.tests[test].digest));
        digest((self.build, key, ruling, tests))
    }

    /// No ruling means that the jury let the mutant through.
    pub fn note(&self, mutant: &Mutant, jury: Jury, candidates: &[usize], ruling: Option<&Ruling>) {
        let text = match ruling.map(|ruling| (&ruling.verdict, ruling.is_confirmed)) {
            None => "passed".into(),
            Some((Verdict::Killed(test), sure)) => format!("killed {sure} {} ", test.digest),
            Some((Verdict::Runaway(test, cause), sure)) => format!("runaway {sure} {} {cause}", test.digest),
            Some((Verdict::Timeout(test, cause), sure)) => format!("timeout {sure} {} {cause}", test.digest),
            Some(_) => return,
        };
        let key = key(mutant, jury);
        self.append(&format!("{key} {} {text}\n", self.check(&key, &text, candidates, jury.baseline)));
    }

    /// What an unfinished run noted.
    pub fn recall(&self, mutant: &Mutant, jury: Jury, candidates: &[usize]) -> Option<Option<Ruling>> {
        let key = (!self.earlier.is_empty()).then(|| key(mutant, jury))?;
        let (_, text) = self
            .earlier
            .get(&key)
            .filter(|(check, text)| *check == self.check(&key, text, candidates, jury.baseline))?;
        let [kind, sure, test, cause] = text.splitn(4, ' ').collect::<Vec<_>>()[..] else { return Some(None) };
        let probed = candidates
            .iter()
            .map(|&test| &jury.baseline.tests[test])
            .find(|probed| test.parse() == Ok(probed.digest))?;
        let verdict = match kind {
            "killed" => Verdict::Killed(probed),
            "runaway" => Verdict::Runaway(probed, cause.into()),
            _ => Verdict::Timeout(probed, cause.into()),
        };
        Ruling::recalled(verdict, sure == "true").map(Some)
    }
}
