//! Searches for an input on which two versions of a library disagree, and writes the test for it.
//!
//! `api` reads the library, and `plan` decides how to call it. `driver` compiles that against each version that `bench`
//! builds. `explore` feeds it `input`s, `shrink` reduces one that differs, `pin` writes its test, and `exam` runs that.

pub mod api;
pub mod ask;
pub mod bench;
mod burden;
pub mod driver;
pub mod exam;
pub mod explore;
mod input;
pub mod outcome;
pub mod parallel;
pub mod pin;
pub mod plan;
pub mod shrink;
pub mod spell;
pub mod term;
pub mod test;
#[cfg(test)]
mod tests;
mod vet;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use mutandis_harness::__private::{Exit, interrupt};

use crate::package::Choice;
use api::Api;
use bench::{Library, Unbuilt};
pub use input::{Pool, Tier};
pub use vet::vet;

/// What `harden` and `catch` both take.
#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Add the hardening tests to the package, in a new file under tests/
    #[arg(long)]
    pub write: bool,
    /// How many inputs to try; one that runs long counts as several
    #[arg(long, value_name = "COUNT", default_value_t = 200_000)]
    inputs: usize,
    /// Stop searching after this long, however many inputs are left
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    seconds: u64,
    /// Decides the inputs
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Take mutandis from this checkout or git URL, if the package is not set up
    #[arg(long, value_name = "PATH_OR_GIT_URL")]
    pub source: Option<String>,
    #[command(flatten)]
    pub choice: Choice,
    #[command(flatten)]
    pub models: crate::model::Options,
}

#[derive(Clone, Copy)]
pub struct Effort {
    pub inputs: usize,
    pub time: Duration,
}

impl Options {
    pub fn effort(&self) -> Effort {
        Effort { inputs: self.inputs, time: Duration::from_secs(self.seconds) }
    }
}

impl Pool {
    /// Adds the literals of a library, of its tests and of the `targets` among its bodies.
    pub fn gather(&mut self, library: &Library, api: &Api, targets: &BTreeSet<usize>) {
        self.read_package(&library.copy.package.root);
        let words: BTreeSet<_> = targets.iter().flat_map(|&body| api.bodies[body].mentions.iter().flatten()).collect();
        let bodies = api.bodies.iter().enumerate().map(|(place, body)| (&body.tokens, targets.contains(&place)));
        for (tokens, is_near) in bodies.chain(api.data.iter().map(|datum| (&datum.tokens, words.contains(&datum.name))))
        {
            self.read(tokens.clone(), if is_near { Tier::Near } else { Tier::Code });
        }
    }
}

/// Runs a command of the engine. Code that does not build is no fault of usage.
pub fn command(work: impl FnOnce() -> Result<Exit>) -> Result<Exit> {
    interrupt::listen();
    let result = work();
    interrupt::obey();
    result.or_else(|error| {
        eprintln!("error: {}", error.downcast::<Unbuilt>()?);
        Ok(Exit::NoVerdicts)
    })
}

/// With a comma between thousands, and the noun in the right number.
pub fn counted(count: usize, noun: &str) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    let plural = if count == 1 {
        ""
    } else if noun.ends_with("ch") {
        "es"
    } else {
        "s"
    };
    format!("{} {noun}{plural}", groups.join(","))
}
