//! Turns a session's verdicts into a report.

use std::time::Duration;

use super::{Config, Entry, Gate, Performance, Report, Status, TestEntry, advice, explain};
use crate::baseline::{Baseline, Probed};
use crate::known::Known;
use crate::mutants::Mutant;
use crate::session::{Judgement, Session};
use crate::verdict::{TestRef, Verdict};

pub struct Composer<'a> {
    session: &'a Session,
    known: &'a Known,
    baselines: Vec<&'static Baseline>,
}

impl<'a> Composer<'a> {
    pub fn new(session: &'a Session, known: &'a Known) -> Self {
        Self { session, known, baselines: session.baselines() }
    }

    /// Among the tests of all the baselines.
    fn places(&self, tests: impl IntoIterator<Item = TestRef>) -> Vec<usize> {
        let place = |test: TestRef| {
            let before =
                self.baselines.iter().take_while(|baseline| !baseline.tests.as_ptr_range().contains(&(test as _)));
            before.map(|baseline| baseline.tests.len()).sum::<usize>() + test.place
        };
        tests.into_iter().map(place).collect()
    }

    pub fn entry(&self, mutant: &Mutant, Judgement { verdict, detectors }: &Judgement) -> Entry {
        let (status, reason) = match verdict {
            Verdict::Killed(_) => (Status::Killed, String::new()),
            Verdict::Runaway(_, cause) => (Status::Runaway, format!("runaway: {cause}")),
            Verdict::Timeout(_, cause) => (Status::Timeout, format!("timeout, confirmed alone: {cause}")),
            Verdict::Survived(_) => (Status::Survived, String::new()),
            Verdict::Uncovered(_) => (Status::Uncovered, String::new()),
            Verdict::Skipped(reason) => (Status::Skipped, reason.clone()),
            Verdict::Pending => (Status::Pending, "interrupted".into()),
        };
        let first = verdict.detected_by();
        let others =
            detectors.iter().flatten().copied().filter(|&other| first.is_none_or(|first| !std::ptr::eq(first, other)));
        let reaching = self
            .baselines
            .iter()
            .flat_map(|&baseline| baseline.reaching(mutant).into_iter().map(|reach| &baseline.tests[reach.test]));
        Entry {
            id: mutant.id.clone(),
            file: mutant.file.clone(),
            function: mutant.function.clone(),
            operator: mutant.operator.clone(),
            location: mutant.location,
            replacement: mutant.replacement.clone(),
            finding: explain::finding(mutant, verdict, self.session.catalogue, &self.baselines),
            killed_by: self.places(first.into_iter().chain(others)),
            covered_by: match verdict {
                Verdict::Survived(reached) => self.places(reached.iter().map(|&(test, _)| test)),
                _ if detectors.is_some() => self.places(reaching),
                _ => Vec::new(),
            },
            is_known: status.is_undetected() && self.known.holds(&mutant.id),
            status,
            reason,
        }
    }

    fn performance(&self, judging: Duration) -> Performance {
        let (session, times) = (self.session, self.session.times());
        let setup = session.started.elapsed().saturating_sub(times.baseline + judging);
        let running = if self.baselines.is_empty() { Duration::ZERO } else { session.court().pool.time_running() };
        let in_tests = running.saturating_sub(times.probing);
        let [setup, initial_run, mutation, in_tests] =
            [setup, times.baseline, judging, in_tests].map(|time| time.as_millis() as u64);
        Performance { setup, initial_run, mutation, in_tests, workers: session.arguments.threads() as u64 }
    }

    pub fn report(&self, entries: Vec<Entry>, judging: Duration) -> Report {
        let Session { project, arguments, catalogue, .. } = self.session;
        let tests = || self.baselines.iter().flat_map(|baseline| &baseline.tests);
        let note = |probed: &Probed| match self.session.court().withholds(probed) {
            true => Some(advice::WRITES_OUTSIDE.into()),
            false => advice::for_unsteady(probed).map(String::from),
        };
        let others = project.test_packages(&arguments.test_packages).unwrap_or_default();
        let prefix = project.origin.workspace_root.strip_prefix(project.origin.repository()).into_iter().flatten();
        Report {
            config: Config {
                package: project.build.package.into(),
                features: project.build.features.iter().map(|&feature| feature.into()).collect(),
                cargo_arguments: project.profile_arguments.clone(),
                doctests: !arguments.no_doc,
                test_packages: others.iter().map(|package| package.name.clone()).collect(),
                matrix: arguments.matrix,
                tests: self.session.tests_digest(),
            },
            shard: arguments.scope.shard.map(|shard| (shard.number, shard.count)),
            gate: Gate { min_score: arguments.min_score, has_list: self.known.exists() },
            project_root: arguments.project_root.to_string_lossy().into(),
            repository_prefix: prefix.map(|folder| format!("{}/", folder.display())).collect(),
            performance: self.performance(judging),
            sources: catalogue.sources.clone(),
            entries,
            tests: tests()
                .map(|Probed { test, .. }| TestEntry {
                    name: test.name.clone(),
                    source: test.source.clone(),
                    package: test.package.name.clone(),
                })
                .collect(),
            notes: tests().enumerate().filter_map(|(place, probed)| Some((place, note(probed)?))).collect(),
            unmutated: catalogue.unmutated.clone(),
            warnings: [crate::rules::unmatched(project, self.session.functions), self.session.silences.stale.clone()]
                .concat(),
        }
    }
}
