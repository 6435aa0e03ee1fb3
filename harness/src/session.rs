//! A whole run: from the built package to a verdict for each mutant.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use once_cell::sync::OnceCell;

use crate::arguments::Arguments;
use crate::baseline::{Baseline, Probed};
use crate::budget::Budgets;
use crate::cargo::{Artifacts, Project, doctests};
use crate::docket::{Docket, Jury};
use crate::error::{Error, Result};
use crate::hearing::Court;
use crate::keep;
use crate::mutants::Catalogue;
use crate::optimise::Optimiser;
use crate::process::{Pool, Scratch, Settings};
use crate::progress::{Progress, say};
use crate::report::{Outcome, Times, advice, console};
use crate::suite::{self, Test};
use crate::verdict::Verdict;

pub struct Session {
    started: Instant,
    arguments: &'static Arguments,
    project: &'static Project,
    artifacts: Artifacts,
    pub catalogue: &'static Catalogue,
    court: Court,
    tests: Vec<Test>,
    /// Doctests are slow to compile, so they wait until a mutant has passed all the other tests.
    doctests: OnceCell<Vec<Test>>,
    baselines: Vec<&'static Baseline>,
    times: Times,
    /// What the baselines spent in tests.
    probing: Duration,
}

impl Session {
    pub fn open(project: &'static Project, arguments: &'static Arguments, scratch: &Scratch) -> Result<Self> {
        let started = Instant::now();
        let artifacts = project.artifacts(&arguments.test_packages)?;
        let (tests, functions) = suite::discover(&artifacts.tests, project, scratch)?;
        let catalogue = keep(Catalogue::of(&functions, project)?);
        if catalogue.sources.is_empty() {
            return Err(Error::NoAnnotatedCode { package: project.build.package.into() });
        }
        if catalogue.mutants.is_empty() {
            return Err(Error::NoMutants { unmutated: console::unmutated(catalogue) });
        }
        let pool = keep(Pool::new(Settings {
            project,
            backend: arguments.backend,
            threads: arguments.threads(),
            grants: arguments.grants.clone(),
            scratch: scratch.path().into(),
            shapes: functions.iter().map(|function| function.shape).collect(),
        }));
        let (unconfined, shortcuts) = (arguments.unconfined, !arguments.no_shortcuts);
        let court = Court { pool, budgets: Budgets::new(functions), unconfined, shortcuts };
        let (doctests, baselines, times, probing) = Default::default();
        Ok(Self {
            started,
            arguments,
            project,
            artifacts,
            catalogue,
            court,
            tests,
            doctests,
            baselines,
            times,
            probing,
        })
    }

    /// Judges the mutants that are `chosen`. After an interrupt, the rest of them are pending.
    pub fn judge(mut self, chosen: &[bool]) -> Result<Outcome<'static>> {
        let mutants = || self.catalogue.mutants.iter().zip(chosen);
        let docket = Docket::new(mutants().filter_map(|(mutant, &is_chosen)| is_chosen.then_some(mutant)).collect());
        let (started, heard) = (Instant::now(), self.hear(&docket));
        self.times.judging = started.elapsed() - self.times.baseline;
        self.times.in_tests = self.court.pool.time_running() - self.probing;
        self.court.pool.close();
        let interrupted = match heard {
            Err(Error::Interrupted) if !self.baselines.is_empty() => true,
            heard => heard.map(|()| false)?,
        };
        let juries = 1 + usize::from(self.wants_doctests() && self.doctests.get().is_none_or(|all| !all.is_empty()));
        let mut cases = (0..docket.mutants.len()).map(|place| std::mem::take(&mut *docket.case(place)));
        let verdict = |(mutant, &is_chosen): (_, &bool)| match is_chosen.then(|| cases.next()).flatten() {
            None => Verdict::Skipped("filtered out".into()),
            Some(case) if case.acquittals >= juries => Verdict::of_acquitted(mutant, &self.baselines, &self.court),
            Some(case) => {
                case.ruling.filter(|ruling| !ruling.is_suspicion()).map_or(Verdict::Pending, |ruling| ruling.verdict)
            }
        };
        Ok(Outcome {
            project: self.project,
            catalogue: self.catalogue,
            verdicts: self.catalogue.mutants.iter().zip(chosen).map(verdict).collect(),
            tests: self.baselines.iter().flat_map(|baseline| &baseline.tests).collect(),
            withheld: self.baselines.iter().flat_map(|baseline| self.withheld(baseline)).collect(),
            times: Times { total: self.started.elapsed(), ..self.times },
            interrupted,
        })
    }

    fn hear(&mut self, docket: &Docket) -> Result<()> {
        if docket.mutants.is_empty() {
            return Ok(());
        }
        say(format_args!("{} mutants; running {} tests unmutated", docket.mutants.len(), self.tests.len()));
        let (progress, tests) = (Progress::new(), std::mem::take(&mut self.tests));
        let mut baseline = self.probe(tests)?;
        if self.court.shortcuts {
            let Self { court, project, catalogue, artifacts, .. } = &*self;
            let (started, optimiser) =
                (Instant::now(), Optimiser { court, project, catalogue, binaries: &artifacts.tests });
            optimiser.speed_up(&mut baseline, &docket.mutants)?;
            self.times.baseline += started.elapsed();
        }
        let jury = self.swear_in(baseline);
        // The compiler works beside the remaining mutants.
        std::thread::scope(|scope| {
            let mut compiling = OnceLock::new();
            let compile = || {
                if self.wants_doctests() {
                    compiling.get_or_init(|| scope.spawn(|| self.doctests().map(drop)));
                }
            };
            let heard = docket.hear(&self.court, jury, &progress, &compile);
            heard.and(compiling.take().map_or(Ok(()), |thread| thread.join().expect("it does not panic")))
        })?;
        let needs_more = jury.baseline.tests.is_empty() || !docket.open_before(1).is_empty();
        if needs_more && self.wants_doctests() {
            let baseline = self.probe(self.doctests()?.clone())?;
            let jury = self.swear_in(baseline);
            docket.hear(&self.court, jury, &progress, &|| {})?;
        }
        if self.baselines.iter().all(|baseline| baseline.tests.is_empty()) { Err(Error::NoTests) } else { Ok(()) }
    }

    fn probe(&mut self, tests: Vec<Test>) -> Result<Baseline> {
        let (started, running) = (Instant::now(), self.court.pool.time_running());
        let baseline = Baseline::probe(tests, self.court.pool, self.court.budgets.exact_in_probe())?;
        self.times.baseline += started.elapsed();
        self.probing += self.court.pool.time_running() - running;
        self.withheld(&baseline).map(advice::for_unconfined).for_each(say);
        Ok(baseline)
    }

    fn withheld<'a>(&self, baseline: &'a Baseline) -> impl Iterator<Item = &'a Probed> {
        baseline.tests.iter().filter(|probed| !self.court.may_run(probed) && !probed.counts.is_empty())
    }

    fn swear_in(&mut self, baseline: Baseline) -> Jury {
        let jury = Jury { baseline: keep(baseline), number: self.baselines.len() };
        self.baselines.push(jury.baseline);
        jury
    }

    fn wants_doctests(&self) -> bool {
        self.artifacts.has_doctests && !self.arguments.no_doc
    }

    fn doctests(&self) -> Result<&Vec<Test>> {
        self.doctests.get_or_try_init(|| {
            let found = doctests::collect(self.project, &self.artifacts)?;
            if let Some(file) = self.catalogue.changed_file(self.project).filter(|_| !found.is_empty()) {
                return Err(Error::SourceChanged(file.into()));
            }
            Ok(found.into_iter().map(|doctest| Test::of_doctest(doctest, &self.project.package)).collect())
        })
    }
}
