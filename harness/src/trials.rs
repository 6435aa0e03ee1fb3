//! The harness's `main`: each mutant becomes a libtest-mimic trial.
//!
//! A later control run can take a verdict back, so the trials start only when all is judged.

use std::path::PathBuf;
use std::process::ExitCode;

use libtest_mimic::{Completion, FormatSetting, Trial};

use crate::arguments::Arguments;
use crate::cargo::{Build, Project, doctests};
use crate::error::{Context, Error, Exit, Result};
use crate::keep;
use crate::mutants::Mutant;
use crate::process::{self, Scratch, interrupt};
use crate::report::{Outcome, console, json};
use crate::session::Session;
use crate::verdict::Verdict;

/// Stands in for a trial that the filters leave out, so that libtest-mimic counts it.
const FILTERED_OUT: &str = "\0";

pub fn run(build: Build) -> ExitCode {
    process::serve_if_asked();
    let words: Vec<_> = std::env::args_os().collect();
    if let [_, first, folder, executable, ..] = &words[..]
        && first == doctests::KEEP_ARGUMENT
    {
        doctests::keep(folder.as_ref(), executable.as_ref())
            .unwrap_or_else(|error| eprintln!("could not keep the doctest: {error}"));
        return ExitCode::FAILURE;
    }
    let words = words.iter().map(|word| word.to_string_lossy().into_owned());
    let exit = Arguments::parse(words).and_then(|arguments| conduct(build, keep(arguments))).unwrap_or_else(|error| {
        // Ctrl-C also ends a cargo that was running.
        let error = if interrupt::is_requested() { Error::Interrupted } else { error };
        eprintln!("error: {error}");
        error.exit()
    });
    interrupt::obey();
    exit.into()
}

fn conduct(build: Build, arguments: &'static Arguments) -> Result<Exit> {
    interrupt::listen();
    let project = keep(Project::locate(build)?);
    let report = report_path(arguments, project);
    if !arguments.libtest.list {
        json::remove(&report)?;
    }
    let scratch = Scratch::create().context("create a temporary folder")?;
    let session = Session::open(project, arguments, &scratch)?;
    let names: Vec<_> = session.catalogue.mutants.iter().map(Mutant::name).collect();
    let chosen: Vec<_> = names.iter().map(|name| !arguments.libtest.list && arguments.selects(name)).collect();
    let outcome = keep(session.judge(&chosen)?);
    drop(scratch);
    if !arguments.libtest.list {
        json::write(outcome, arguments, &report)?;
    }
    let has_failed = show_trials(outcome, names, arguments);
    match arguments.libtest.format {
        _ if arguments.libtest.list => {}
        Some(FormatSetting::Json) => eprintln!("{}", console::summary(outcome, &report)),
        _ => println!("{}", console::summary(outcome, &report)),
    }
    Ok(if outcome.interrupted {
        Exit::NoVerdicts
    } else if has_failed {
        Exit::Undetected
    } else {
        Exit::Passed
    })
}

/// Says whether any failed.
fn show_trials(outcome: &'static Outcome, names: Vec<String>, arguments: &Arguments) -> bool {
    let judged = outcome.catalogue.mutants.iter().zip(&outcome.verdicts);
    let trials = names.into_iter().zip(judged).map(|(name, (mutant, verdict))| {
        let name = if arguments.matches_filters(&name) { name } else { FILTERED_OUT.into() };
        Trial::ignorable_test(name, move || match verdict {
            Verdict::Skipped(reason) => Ok(Completion::ignored_with(reason)),
            Verdict::Pending => Ok(Completion::ignored_with("interrupted")),
            _ if verdict.is_undetected() => Err(console::undetected(mutant, verdict, outcome.catalogue).into()),
            _ => Ok(Completion::Completed),
        })
    });
    let mut libtest = libtest_mimic::Arguments { test_threads: Some(1), ..arguments.libtest.clone() };
    libtest.skip.push(FILTERED_OUT.into());
    libtest_mimic::run(&libtest, trials.collect()).has_failed()
}

fn report_path(arguments: &Arguments, project: &Project) -> PathBuf {
    arguments.report_directory.clone().unwrap_or_else(|| project.output_directory()).join("report.json")
}
