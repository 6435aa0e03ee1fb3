//! What `harden` says.

use std::collections::BTreeMap;

use mutandis_harness::__private::text::{change, printable};

use super::{Fate, Hardening};
use crate::package::Package;
use crate::search::{counted, test};

impl Hardening<'_> {
    pub fn print(&self, package: &Package) {
        if !self.tests.is_empty() {
            println!("{}", test::render(&Vec::from_iter(&self.tests), package));
        }
        let mut undriven: BTreeMap<_, usize> = BTreeMap::new();
        let (mut killed, mut unmoved) = (0, 0);
        for (entry, fate) in &self.mutants {
            let verdict = match fate {
                Fate::Killed(_) => {
                    killed += 1;
                    continue;
                }
                Fate::Undriven(reason) => {
                    *undriven.entry((&entry.file, &entry.function, reason)).or_default() += 1;
                    continue;
                }
                Fate::Unmoved { tried, infecting: 0 } => {
                    format!("possibly equivalent, {} tried; none changed a value there", counted(*tried, "input"))
                }
                Fate::Unmoved { tried, infecting } => {
                    format!(
                        "possibly equivalent, {} tried; {} run under it",
                        counted(*tried, "input"),
                        counted(*infecting, "likely one")
                    )
                }
                Fate::Unreached { tried } => {
                    format!("possibly equivalent, {} tried; none got there", counted(*tried, "input"))
                }
                Fate::Unpinned(reason) => format!("no test: {reason}"),
            };
            unmoved += usize::from(!matches!(fate, Fate::Unpinned(_)));
            println!(
                "{}",
                printable(&format!(
                    "{} {}: {}\n    {verdict}",
                    entry.place(),
                    entry.id,
                    change(&self.report.sources, entry)
                ))
            );
        }
        for ((file, function, reason), &count) in &undriven {
            println!(
                "{}",
                printable(&format!("cannot drive `{function}` in {file} ({}): {reason}", counted(count, "mutant")))
            );
        }
        let (all, undriven) = (self.mutants.len(), undriven.values().sum::<usize>());
        println!(
            "harden: {killed} of {} killed by {}; {unmoved} possibly equivalent, {} with no steady test, {undriven} in functions that cannot be driven",
            counted(all, "undetected mutant"),
            counted(self.tests.len(), "test"),
            all - killed - unmoved - undriven,
        );
    }
}
