//! Gets the doctests as executables, compiled once.
//!
//! `cargo test --doc` is given the harness as its runner, which keeps each executable and fails.
//! rustdoc then prints the runner's output under the doctest's name.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use super::{Artifacts, Project, command, failure, output_of, run};
use crate::error::{Context, Result};
use crate::files;
use crate::memory::digest;
use crate::order::Order;
use crate::snapshot::Snapshot;

/// Followed by a folder and an executable, this makes the harness act as the runner.
pub const KEEP_ARGUMENT: &str = "--mutandis-keep-doctest";

const KEPT: &str = "mutandis kept ";
const TRANSCRIPT: &str = "rustdoc.txt";
const CHECK: &str = "check";
const IN_USE: &str = "in-use";

pub struct Doctest {
    pub name: String,
    pub path: PathBuf,
    /// Its place in a binary of merged doctests.
    pub number: Option<usize>,
    pub should_panic: bool,
}

/// Selects one doctest of a merged binary.
pub const NUMBER_VARIABLE: &str = "RUSTDOC_DOCTEST_RUN_NB_TEST";

pub fn keep(folder: &Path, executable: &Path) -> io::Result<()> {
    // rustdoc gives each executable a folder of its own.
    let unique = executable.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let name = format!("{unique}-{}{}", std::process::id(), std::env::consts::EXE_SUFFIX);
    fs::copy(executable, folder.join(&name))?;
    println!("{KEPT}{name}");
    Ok(())
}

pub fn collect(project: &Project, artifacts: &Artifacts) -> Result<Vec<Doctest>> {
    let cache = project.output_directory().join("doctests");
    let folder = cache.join(format!("{:016x}", stamp(project, artifacts)));
    let _compiling = files::lock(&cache.with_extension("lock"))?;
    if fs::read_to_string(folder.join(CHECK)).ok() != Some(check(&folder)) {
        crate::progress::say("compiling the doctests");
        for old in cache.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            if old == folder || !files::open(&old.join(IN_USE)).is_ok_and(|file| file.try_lock().is_err()) {
                let _ = fs::remove_dir_all(old);
            }
        }
        fs::create_dir_all(&folder).context("create the doctest cache")?;
        compile(project, &folder)?;
        fs::write(folder.join(CHECK), check(&folder)).context("keep the doctests")?;
    }
    // Until this process ends, no other run removes them.
    crate::keep(files::open(&folder.join(IN_USE))?).lock_shared().context("lock the doctest cache")?;
    read(&folder).context("read the doctest cache")
}

/// Changes if the cache is damaged.
fn check(folder: &Path) -> String {
    let files = Snapshot::of(folder, |_| true)
        .0
        .into_iter()
        .filter(|(file, _)| is_kept(file.as_os_str()) || file == TRANSCRIPT);
    digest(files.map(|(file, stamp)| (file, stamp.length, stamp.modified)).collect::<Vec<_>>()).to_string()
}

fn is_kept(file: &OsStr) -> bool {
    ["", TRANSCRIPT, CHECK, IN_USE].iter().all(|other| file != *other)
}

/// Changes whenever a doctest might: documents included only under `cfg(doctest)` rebuild no library.
fn stamp(project: &Project, artifacts: &Artifacts) -> u64 {
    let is_text = |file: &PathBuf| {
        file.extension().is_some_and(|kind| ["rs", "md", "toml"].map(Into::into).contains(&kind.to_owned()))
    };
    let texts = project.snapshot().0.into_keys().filter(is_text).map(|file| project.workspace_root.join(file));
    let files = artifacts.libraries.iter().cloned().chain(texts);
    let files = files.map(|file| (file.metadata().and_then(|metadata| metadata.modified()).ok(), file));
    digest((std::env::var_os("RUSTDOCFLAGS"), files.collect::<Vec<_>>()))
}

/// The key of a runner that comes before any of the user's.
fn runner_key(project: &Project) -> Result<String> {
    // Cargo is slow to name the host, and the subcommand has seen that the user has no runner.
    if project.build.answers.is_some() {
        return Ok("cfg(all())".into());
    }
    let version = output_of(command().arg("-vV"))?;
    let host = version.lines().find_map(|line| line.strip_prefix("host: "));
    Ok(project.build.target.or(host).unwrap_or_default().into())
}

fn compile(project: &Project, folder: &Path) -> Result<()> {
    let target = runner_key(project)?;
    let harness = std::env::current_exe().context("find the harness")?;
    let runner = crate::json::write(&[harness.to_string_lossy(), KEEP_ARGUMENT.into(), folder.to_string_lossy()]);
    let mut cargo = project.cargo_test();
    cargo.arg("--doc").arg("--config").arg(format!("target.\"{target}\".runner={runner}"));
    cargo.args(["--config", r#"build.rustdocflags=["-Cstrip=symbols"]"#, "--", "--format=pretty", "--color=never"]);
    cargo.env_remove("RUST_TEST_NOCAPTURE");
    let (succeeded, transcript, words) = run(cargo, std::time::Duration::MAX)?;
    let broken: Vec<_> = failures(&transcript).filter(|(_, text)| !text.contains(KEPT)).collect();
    if let Some((name, text)) = broken.first() {
        return Err(crate::error::Error::Baseline {
            test: (*name).into(),
            program: "the doctests".into(),
            output: (*text).into(),
        });
    }
    if !succeeded && !transcript.contains(KEPT) {
        return Err(failure(words, transcript));
    }
    fs::write(folder.join(TRANSCRIPT), transcript).context("keep the doctests")
}

/// The name and the output of each doctest that failed.
fn failures(transcript: &str) -> impl Iterator<Item = (&str, &str)> {
    transcript.split("\n---- ").skip(1).filter_map(|block| block.split_once(" stdout ----"))
}

fn kept_in(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.strip_prefix(KEPT))
}

fn read(folder: &Path) -> io::Result<Vec<Doctest>> {
    let transcript = fs::read_to_string(folder.join(TRANSCRIPT))?;
    let mut files: Vec<_> =
        folder.read_dir()?.map(|entry| entry.map(|entry| entry.file_name())).collect::<io::Result<_>>()?;
    files.retain(|file| is_kept(file));
    files.order_by(Ord::cmp);
    let named: Vec<_> = failures(&transcript).filter_map(|(name, text)| Some((name, kept_in(text).next()?))).collect();
    let mut doctests = Vec::new();
    for file in files {
        let path = folder.join(&file);
        if let Some((name, _)) = named.iter().find(|&&(_, kept)| file == kept) {
            doctests.push(Doctest { name: (*name).into(), path, number: None, should_panic: false });
        } else if kept_in(&transcript).any(|kept| file == kept) {
            doctests.extend(merged(&path)?);
        } else {
            // rustdoc took the runner's failure for the expected panic, and printed nothing.
            doctests.push(Doctest { name: "a `should_panic` doctest".into(), path, number: None, should_panic: true });
        }
    }
    doctests.order_by(|one, other| one.name.cmp(&other.name));
    Ok(doctests)
}

/// A merged binary takes no arguments. Told to run each doctest by a program that does not exist,
/// it prints their names in order and runs none.
fn merged(path: &Path) -> io::Result<Vec<Doctest>> {
    let mut binary = Command::new(path);
    binary
        .env("RUST_TEST_THREADS", "1")
        .env("RUST_BACKTRACE", "0")
        .env("RUSTDOC_DOCTEST_BIN_PATH", path.with_extension("absent"));
    let output = binary.stdin(Stdio::null()).output()?;
    let output = String::from_utf8_lossy(&output.stdout);
    let results = output.lines().take_while(|line| !line.starts_with("failures:"));
    let results = results.filter_map(|line| line.strip_prefix("test ")?.rsplit_once(" ... ")).enumerate();
    let runs = results.filter(|(_, (name, result))| !result.starts_with("ignored") && !name.ends_with(" - compile"));
    let doctest = |(number, (name, _)): (usize, (&str, &str))| {
        let panicking = name.strip_suffix(" - should panic");
        Doctest {
            name: panicking.unwrap_or(name).into(),
            path: path.into(),
            number: Some(number),
            should_panic: panicking.is_some(),
        }
    };
    Ok(runs.map(doctest).collect())
}
