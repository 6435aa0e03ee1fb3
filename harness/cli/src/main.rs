//! `cargo mutandis`: sets up, runs and audits mutation tests.

mod audit;
mod catch;
mod copy;
mod harden;
mod host;
mod init;
mod merge;
mod model;
mod net;
mod package;
mod rules;
mod run;
mod search;
mod stored;
mod text;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use mutandis_harness::__private::{Exit, assist_if_asked};

/// Parsing recurses as deeply as the user's code nests.
const STACK_SIZE: usize = 256 << 20;

#[derive(Parser)]
#[command(name = "cargo", bin_name = "cargo")]
enum Cargo {
    /// Mutation testing that runs as part of `cargo test`
    #[command(version, subcommand)]
    Mutandis(Action),
}

#[derive(Subcommand)]
enum Action {
    /// Set up the package, and annotate the files or folders given
    Init(init::Options),
    /// Run the tests against every mutant
    Run(run::Options),
    /// Check the last report: make its edits in a copy, and run plain `cargo test`
    Audit(audit::Options),
    /// Join the reports of shards into one
    Merge(merge::Options),
    /// Show what the rules of `mutandis.rules` match, without building
    Rules(rules::Options),
    /// Write tests that kill undetected mutants
    Harden(harden::Options),
    /// Find behaviour that a change altered, and ask whether that was intended
    Catch(catch::Options),
}

fn main() -> ExitCode {
    if let Some(code) = assist_if_asked().or_else(host::describe_if_asked) {
        return code;
    }
    // SAFETY: no other thread has started.
    unsafe { model::Key::withhold() };
    let Cargo::Mutandis(action) = Cargo::parse();
    let act = move || match action {
        Action::Init(options) => init::init(&options).map(|()| Exit::Passed.into()),
        Action::Run(options) => run::run(&options),
        Action::Merge(options) => merge::merge(&options).map(ExitCode::from),
        Action::Rules(options) => rules::rules(&options).map(ExitCode::from),
        Action::Harden(options) => harden::harden(&options).map(ExitCode::from),
        Action::Catch(options) => catch::catch(&options).map(ExitCode::from),
        Action::Audit(options) => audit::audit(&options).map(ExitCode::from),
    };
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(act).expect("a thread can start");
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        Exit::Usage.into()
    })
}
