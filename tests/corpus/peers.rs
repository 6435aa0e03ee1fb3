//! Installs and times cargo-mutants and cargo-gamma.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use mutandis_harness::__private::cargo;
use mutandis_tests::run;
use serde_json::Value;

use crate::fetch::{self, Crate};

/// A peer that is still going after this many seconds is rated on what it has judged.
const PATIENCE: u32 = 480;

#[derive(Clone, Copy, PartialEq)]
pub enum Peer {
    Mutants,
    Gamma,
}

/// Mutants that got a verdict, and the wall time of the whole run.
#[derive(Clone, Copy)]
pub struct Rate {
    pub mutants: usize,
    pub seconds: f64,
}

impl Rate {
    pub fn per_second(self) -> f64 {
        self.mutants as f64 / self.seconds
    }
}

/// Peers take minutes, so `CORPUS_REUSE=1` takes their last figures where there are any.
fn kept(name: &str, measure: impl FnOnce() -> Rate) -> Rate {
    let path = fetch::workshop().join("peers").join(name).with_extension("json");
    let last = std::env::var_os("CORPUS_REUSE").and_then(|_| serde_json::from_slice(&fs::read(&path).ok()?).ok());
    last.map(|(mutants, seconds)| Rate { mutants, seconds }).unwrap_or_else(|| {
        let rate = measure();
        fs::write(path, serde_json::to_vec(&(rate.mutants, rate.seconds)).unwrap()).unwrap();
        rate
    })
}

/// Where cargo-mutants leaves its outcomes for a crate.
pub fn mutants_output(name: &str) -> PathBuf {
    fetch::workshop().join("cargo-mutants").join(name)
}

/// The outcomes of its mutants that compiled.
pub fn viable_outcomes(name: &str) -> Option<Vec<Value>> {
    let text = fs::read_to_string(mutants_output(name).join("mutants.out").join("outcomes.json")).ok()?;
    let outcomes: Value = serde_json::from_str(&text).unwrap();
    let outcomes = outcomes["outcomes"].as_array().unwrap().iter();
    Some(outcomes.filter(|one| one["scenario"].is_object() && one["summary"] != "Unviable").cloned().collect())
}

impl Peer {
    pub fn name(self) -> &'static str {
        if self == Self::Mutants { "cargo-mutants" } else { "cargo-gamma" }
    }

    fn installer(self) -> Command {
        let version = if self == Self::Mutants { "27.1.0" } else { "0.4.0" };
        let mut command = cargo();
        command.args(["install", self.name(), "--locked", "--version", version, "--root"]);
        command.arg(fetch::workshop().join("peers")).env_remove("CARGO_TARGET_DIR");
        command
    }

    /// With its sources downloaded.
    pub fn seconds_to_install(self) -> f64 {
        run(&mut self.installer()).succeeds();
        run(self.installer().args(["--force", "--offline"])).succeeds().elapsed.as_secs_f64()
    }

    /// Runs the peer with 2 jobs on a fresh copy, and gives it `seconds` to finish.
    pub fn judge(self, published: &Crate, seconds: u32, more: &[&str]) -> Rate {
        run(&mut self.installer()).succeeds();
        let project = published.copy("peer-work");
        project.cargo("fetch").succeeds();
        let mut shell = Command::new("sh");
        // Neither tool limits the memory of a mutant here.
        shell.args(["-c", &format!("ulimit -d 4000000; exec timeout -s INT -k 20 {seconds} \"$@\""), "sh"]);
        shell.arg(fetch::workshop().join("peers").join("bin").join(self.name()));
        match self {
            Self::Mutants => {
                fs::create_dir_all(mutants_output(&project.name)).unwrap();
                shell.args(["mutants", "-j2", "--output"]).arg(mutants_output(&project.name))
            }
            Self::Gamma => {
                shell.args("gamma run --jobs 2 --memory off --minimum-test-timeout 1 --progress always".split(' '))
            }
        };
        shell.args(more).current_dir(&project.root).env("RUST_BACKTRACE", "0").env_remove("CARGO_TARGET_DIR");
        let output = run(&mut shell);
        let text = output.all();
        fs::write(project.root.join(self.name()).with_extension("log"), &text).unwrap();
        let finished = || text.rsplit_once("Summary: ")?.1.split(' ').next()?.parse().ok();
        let so_far = || text.rsplit_once(" mutants evaluated")?.0.rsplit([' ', '/']).nth(1)?.parse().ok();
        let mutants = match self {
            Self::Mutants => viable_outcomes(&project.name).map(|outcomes| outcomes.len()),
            Self::Gamma => finished().or_else(so_far),
        };
        let is_stopped = output.elapsed.as_secs() >= seconds.into();
        assert!(mutants.is_some() || is_stopped, "{} failed:\n{text}", self.name());
        Rate { mutants: mutants.unwrap_or(0), seconds: output.elapsed.as_secs_f64().min(seconds.into()) }
    }

    pub fn rate(self, published: &Crate) -> Rate {
        kept(&format!("{}-{}", self.name(), published.name), || self.judge(published, PATIENCE, &[]))
    }
}
