//! The harness's `main`.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;

use libtest_mimic::FormatSetting;

use crate::arguments::{self, Arguments};
use crate::cargo::{Build, Project, doctests};
use crate::error::{Error, Exit, Result};
use crate::known::Known;
use crate::memory::history::History;
use crate::options::Options;
use crate::process::{self, interrupt};
use crate::progress::say;
use crate::report::compose::Composer;
use crate::report::{Report, console, publish};
use crate::scope::{self, Choice};
use crate::session::Session;
use crate::trials::{self, Showing};
use crate::verdict::Verdict;
use crate::{keep, nextest, replay, rules};

/// Does the job of a helper, if a harness has started this program again as one. It comes first in `main`.
pub fn assist_if_asked() -> Option<ExitCode> {
    process::serve_if_asked();
    let words: Vec<_> = std::env::args_os().collect();
    let [_, first, folder, executable, ..] = &words[..] else { return None };
    (first == doctests::KEEP_ARGUMENT).then(|| {
        doctests::keep(folder.as_ref(), executable.as_ref())
            .unwrap_or_else(|error| eprintln!("could not keep the doctest: {error}"));
        ExitCode::FAILURE
    })
}

pub fn run(build: Build) -> ExitCode {
    assist_if_asked().unwrap_or_else(|| run_with(build, std::env::args_os().collect()))
}

/// The first of the `words` names the program.
pub fn run_with(build: Build, words: Vec<OsString>) -> ExitCode {
    let conducted = match rules::rerun_if_new(build, words.get(1..).unwrap_or_default()) {
        Ok(Some(code)) => return code,
        Ok(None) => conduct(build, words.iter().map(|word| word.to_string_lossy().into_owned()).collect()),
        Err(error) => Err(error),
    };
    let exit = conducted.unwrap_or_else(|error| {
        // Ctrl-C also ends a cargo that was running.
        let error = if interrupt::is_requested() { Error::Interrupted } else { error };
        eprintln!("error: {error}");
        error.exit()
    });
    interrupt::obey();
    exit.into()
}

fn open(build: Build, options: Options, libtest: libtest_mimic::Arguments) -> Result<Session> {
    let project = keep(Project::locate(build)?);
    let arguments = keep(Arguments::resolve(options, libtest, project)?);
    if !arguments.libtest.list && arguments.replay.is_none() {
        publish::withdraw(&arguments.report_directory)?;
    }
    Session::open(project, arguments)
}

fn conduct(build: Build, words: Vec<String>) -> Result<Exit> {
    if let Some(server) = nextest::Server::asked_for(&words) {
        return server.serve(|| {
            let options = Options::parse(words.into_iter().take(1))?;
            arguments::for_libtest(&options).and_then(|libtest| open(build, options, libtest))
        });
    }
    let options = Options::parse(words.into_iter())?;
    let libtest = arguments::for_libtest(&options)?;
    if let Some(trial) = nextest::Trial::asked_for(&options, &libtest) {
        return trial.run(build, &libtest);
    }
    // No trial is ignored before it has run.
    if libtest.list && libtest.ignored {
        return Ok(Exit::Passed);
    }
    interrupt::listen();
    if build.answers.is_some() {
        // The parent is not cargo, and may end first.
        interrupt::follow(0);
    }
    let session = open(build, options, libtest.clone())?;
    if let Some(replay) = &session.arguments.replay {
        return replay::replay(replay, &session);
    }
    let (known, choices) = (Known::read(session.project)?, scope::choose(&session)?);
    let is_shown: Vec<_> = choices.iter().map(|choice| !matches!(choice, Choice::LeftOut(_))).collect();
    if libtest.list {
        let listed = session.catalogue.mutants.iter().zip(&is_shown).filter(|&(_, &is_shown)| is_shown);
        trials::show(listed.map(|(mutant, _)| (mutant.name(), Showing::Passed)), &libtest);
        return Ok(Exit::Passed);
    }
    let (report, arguments) = (judge(&session, &choices, &known)?, session.arguments);
    drop(session);
    present(&report, &is_shown, arguments)
}

fn judge(session: &Session, choices: &[Choice], known: &Known) -> Result<Report> {
    let mutants = || session.catalogue.mutants.iter().zip(choices);
    let chosen: Vec<_> = mutants().filter(|(_, choice)| **choice == Choice::Judged).map(|(mutant, _)| mutant).collect();
    let (started, before) = (Instant::now(), session.times().baseline);
    let mut judgements = Vec::new();
    if !chosen.is_empty() {
        say(format_args!("{} mutants to judge", chosen.len()));
        session.prepare(&chosen)?;
        judgements = session.judge(&chosen)?;
    } else if session.arguments.scope.change.is_some() {
        say("the change touches no mutant");
    }
    let judging = started.elapsed().saturating_sub(session.times().baseline - before);
    let (composer, mut judgements) = (Composer::new(session, known), judgements.into_iter());
    let entries = mutants().map(|(mutant, choice)| match choice.reason() {
        Some(reason) => composer.entry(mutant, &Verdict::Skipped(reason.into()).into()),
        None => composer.entry(mutant, &judgements.next().expect("each mutant that was chosen is judged")),
    });
    let mut report = composer.report(entries.collect(), judging);
    History::update(&session.project.output_directory(), &report)?;
    if !report.is_interrupted() {
        session.finish();
        if session.arguments.accept {
            Known::accept(session.project, &mut report)?;
        }
    }
    Ok(report)
}

fn present(report: &Report, is_shown: &[bool], arguments: &Arguments) -> Result<Exit> {
    let written = publish::write(report, &arguments.formats, &arguments.report_directory)?;
    let is_json = arguments.libtest.format == Some(FormatSetting::Json);
    if is_json || !arguments.brief {
        trials::show_report(report, is_shown, &arguments.libtest);
    }
    let findings = match arguments.brief {
        true => console::brief(report),
        false if report.is_lenient() => console::in_full(report),
        false => String::new(),
    };
    let text =
        findings + &publish::for_github(report, &arguments.formats)? + &console::summary(report, &written) + "\n";
    // A reader that has gone changes no verdict.
    let _ = if is_json {
        std::io::stderr().write_all(text.as_bytes())
    } else {
        std::io::stdout().write_all(text.as_bytes())
    };
    Ok(report.exit())
}
