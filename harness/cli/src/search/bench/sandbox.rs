//! Runs generated code, and the compiler on it, where it can do no harm.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use mutandis_harness::__private::{Confinement, End, Limits, Run, Usage, run_supervised, tame};

/// All that generated code learns of the environment: what a compiler and a linker need.
const PASSED_ON: [&str; 17] = [
    "PATH",
    "HOME",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "LD_LIBRARY_PATH",
    "LIBRARY_PATH",
    "DYLD_FALLBACK_LIBRARY_PATH",
    "SDKROOT",
    "DEVELOPER_DIR",
    "SystemRoot",
    "SystemDrive",
    "USERPROFILE",
    "ProgramFiles",
    "ProgramFiles(x86)",
    "ProgramData",
    "VCINSTALLDIR",
    "LIB",
];

const TEMPORARY: [&str; 3] = ["TMPDIR", "TMP", "TEMP"];

/// In bytes, of memory and of output.
#[derive(Clone, Copy)]
pub enum Room {
    Program = 512 << 20,
    Compiler = 2047 << 20,
}

pub struct Sandbox {
    folder: tempfile::TempDir,
    paths: AtomicUsize,
}

impl Sandbox {
    pub fn new() -> Result<Self> {
        let folder =
            tempfile::Builder::new().prefix("mutandis-").tempdir().context("could not create a temporary folder")?;
        std::fs::create_dir(folder.path().join("tmp"))?;
        Ok(Self { folder, paths: AtomicUsize::new(0) })
    }

    pub fn new_path(&self, purpose: &str) -> PathBuf {
        self.folder.path().join(format!("{purpose}{}", self.paths.fetch_add(1, Relaxed)))
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let (mut command, temporary) = (Command::new(program), self.folder.path().join("tmp"));
        let is_passed_on = |name: &OsStr| PASSED_ON.iter().any(|known| name.eq_ignore_ascii_case(known));
        command.env_clear().envs(
            std::env::vars_os().filter(|(name, _)| is_passed_on(name) || name.as_encoded_bytes().starts_with(b"NIX_")),
        );
        tame(&mut command).envs(TEMPORARY.map(|name| (name, &temporary))).current_dir(temporary);
        command
    }

    /// `patience` is for time on a processor, and again for time asleep.
    pub fn run(&self, command: Command, patience: Duration, room: Room) -> Result<Run> {
        self.confine(command, Vec::new(), patience, room)
    }

    /// Cargo keeps its environment, or it would build everything again.
    pub fn build(&self, mut cargo: Command, writable: Vec<PathBuf>) -> Result<Run> {
        cargo.envs(TEMPORARY.map(|name| (name, self.folder.path().join("tmp")))).env("RUSTC_WRAPPER", "");
        self.confine(cargo, writable, super::COMPILER_PATIENCE, Room::Compiler)
    }

    fn confine(&self, mut command: Command, mut writable: Vec<PathBuf>, patience: Duration, room: Room) -> Result<Run> {
        writable.push(self.folder.path().into());
        let (writable, bytes) = (Some(writable), room as u64);
        let memory = if matches!(room, Room::Program) { bytes } else { 4 * bytes };
        Confinement::plain(memory, writable).apply(&mut command)?;
        #[cfg(target_os = "linux")]
        super::offline::apply(&mut command);
        let most = Usage { busy: patience, asleep: patience, output: bytes, ..Limits::NONE.most };
        let name = command.get_program().to_owned();
        let run = run_supervised(command, Limits { most, kept_output: 4 << 20, ..Limits::NONE });
        let run = run.with_context(|| format!("could not run {}", name.display()))?;
        ensure!(
            !matches!(run.end, End::Interrupted) && !mutandis_harness::__private::interrupt::is_requested(),
            "interrupted"
        );
        Ok(run)
    }
}
