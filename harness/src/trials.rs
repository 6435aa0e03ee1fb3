//! A whole run: each mutant becomes a libtest-mimic trial.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::time::Instant;

use libtest_mimic::{Completion, Failed, Trial};
use once_cell::sync::OnceCell;

use crate::arguments::Arguments;
use crate::baseline::Baseline;
use crate::cargo::{Artifacts, Build, Project, doctests};
use crate::error::{Context, Error, Exit, Result};
use crate::judge::{Court, Evidence, Jury};
use crate::mutants::{Catalogue, Mutant};
use crate::process::{Pool, Scratch};
use crate::report::{Outcome, console, json};
use crate::suite::{self, Test};
use crate::verdict::Verdict;

/// Stands in for a trial that the filters leave out, so that libtest-mimic counts it.
const FILTERED_OUT: &str = "\0";

/// Trials must be `'static`, and the run lasts as long as the process.
fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub fn run(build: Build) -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    if let [_, first, folder, executable, ..] = &words[..]
        && first == doctests::KEEP_ARGUMENT
    {
        doctests::keep(folder.as_ref(), executable.as_ref())
            .unwrap_or_else(|error| eprintln!("could not keep the doctest: {error}"));
        return ExitCode::FAILURE;
    }
    let words = words.iter().map(|word| word.to_string_lossy().into_owned());
    let exit = Arguments::parse(words).and_then(|arguments| {
        let scratch = keep(Scratch::create().context("create a temporary folder")?);
        let exit = Session::open(build, arguments, scratch).and_then(Session::run);
        scratch.close();
        exit
    });
    exit.unwrap_or_else(|error| explain(&error)).into()
}

fn explain(error: &Error) -> Exit {
    eprintln!("error: {error}");
    error.exit()
}

struct Session {
    started: Instant,
    arguments: Arguments,
    project: &'static Project,
    scratch: &'static Scratch,
    artifacts: Artifacts,
    catalogue: Catalogue,
    court: Court,
    tests: Vec<Test>,
    unit_jury: OnceCell<Jury>,
    /// Doctests are slow to compile, so they wait until a mutant has passed all the other tests.
    doctest_jury: OnceCell<Jury>,
    verdicts: Vec<OnceLock<Verdict>>,
}

impl Session {
    fn open(build: Build, arguments: Arguments, scratch: &'static Scratch) -> Result<&'static Self> {
        let started = Instant::now();
        let project = keep(Project::locate(build)?);
        if !arguments.libtest.list {
            json::remove(&report_path(&arguments, project))?;
        }
        let artifacts = project.artifacts()?;
        let (tests, functions) = suite::discover(&artifacts.tests, project, scratch)?;
        let catalogue = Catalogue::of(&functions, project)?;
        if catalogue.sources.is_empty() {
            return Err(Error::NoAnnotatedCode { package: build.package.into() });
        }
        if catalogue.mutants.is_empty() {
            return Err(Error::NoMutants { unmutated: console::unmutated(&catalogue) });
        }
        let shapes = functions.iter().map(|function| function.shape).collect();
        let pool = keep(Pool::new(project, arguments.backend, scratch.path().into(), shapes));
        let court = Court { pool, functions: functions.leak(), unconfined: arguments.unconfined };
        let verdicts = catalogue.mutants.iter().map(|_| OnceLock::new()).collect();
        let (unit_jury, doctest_jury) = Default::default();
        Ok(keep(Self {
            started,
            arguments,
            project,
            scratch,
            artifacts,
            catalogue,
            court,
            tests,
            unit_jury,
            doctest_jury,
            verdicts,
        }))
    }

    fn run(&'static self) -> Result<Exit> {
        let (mutants, listing) = (&self.catalogue.mutants, self.arguments.libtest.list);
        let names: Vec<_> = mutants.iter().map(Mutant::name).collect();
        if !listing && names.iter().any(|name| self.arguments.selects(name)) {
            eprintln!("mutandis: {} mutants; running {} tests unmutated", mutants.len(), self.tests.len());
            if self.unit_jury()?.baseline.tests.is_empty() && self.doctest_jury()?.baseline.tests.is_empty() {
                return Err(Error::NoTests);
            }
        }
        let trials = names.into_iter().enumerate().map(|(place, name)| {
            let name = if self.arguments.matches_filters(&name) { name } else { FILTERED_OUT.into() };
            Trial::ignorable_test(name, move || self.trial(place))
        });
        let mut libtest = self.arguments.libtest.clone();
        libtest.skip.push(FILTERED_OUT.into());
        let conclusion = libtest_mimic::run(&libtest, trials.collect());
        if !listing {
            self.report()?;
        }
        Ok(if conclusion.has_failed() { Exit::Undetected } else { Exit::Passed })
    }

    fn jury(&self, tests: Vec<Test>) -> Result<Jury> {
        Baseline::probe(tests, self.court.pool, self.arguments.threads()).map(Jury::new)
    }

    fn unit_jury(&self) -> Result<&Jury> {
        self.unit_jury.get_or_try_init(|| self.jury(self.tests.clone()))
    }

    fn doctest_jury(&self) -> Result<&Jury> {
        self.doctest_jury.get_or_try_init(|| {
            let wanted = self.artifacts.has_doctests && !self.arguments.no_doctests;
            let doctests = if wanted { doctests::collect(self.project, &self.artifacts)? } else { Vec::new() };
            self.jury(doctests.into_iter().map(Test::from).collect())
        })
    }

    fn judge(&'static self, mutant: &Mutant) -> Result<Verdict> {
        let mut evidence = Evidence::default();
        for jury in [Self::unit_jury, Self::doctest_jury] {
            if let Some(verdict) = self.court.hear(mutant, jury(self)?, &mut evidence)? {
                return Ok(verdict);
            }
        }
        Ok(evidence.verdict(mutant))
    }

    fn trial(&'static self, place: usize) -> std::result::Result<Completion, Failed> {
        let mutant = &self.catalogue.mutants[place];
        let verdict = self.judge(mutant).unwrap_or_else(|error| {
            // A failed trial would read as a survivor.
            self.scratch.close();
            std::process::exit(explain(&error) as i32)
        });
        match self.verdicts[place].get_or_init(|| verdict) {
            Verdict::Skipped(reason) => Ok(Completion::ignored_with(reason)),
            verdict if verdict.is_undetected() => Err(console::undetected(mutant, verdict, &self.catalogue).into()),
            _ => Ok(Completion::Completed),
        }
    }

    fn report(&'static self) -> Result<()> {
        let filtered = keep(Verdict::Skipped("filtered out".into()));
        let outcome = Outcome {
            project: self.project,
            catalogue: &self.catalogue,
            verdicts: self.verdicts.iter().map(|verdict| verdict.get().unwrap_or(filtered)).collect(),
            tests: [&self.unit_jury, &self.doctest_jury]
                .into_iter()
                .filter_map(OnceCell::get)
                .flat_map(|jury| &jury.baseline.tests)
                .collect(),
            elapsed: self.started.elapsed(),
        };
        let path = report_path(&self.arguments, self.project);
        json::write(&outcome, &self.arguments, &path)?;
        let summary = console::summary(&outcome, &path);
        match self.arguments.libtest.format {
            Some(libtest_mimic::FormatSetting::Json) => eprintln!("{summary}"),
            _ => println!("{summary}"),
        }
        Ok(())
    }
}

fn report_path(arguments: &Arguments, project: &Project) -> PathBuf {
    arguments.report_directory.clone().unwrap_or_else(|| project.output_directory()).join("report.json")
}
