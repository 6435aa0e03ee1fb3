//! Builds versions of a library in scratch copies, and compiles programs against them.

mod annotated;
mod library;
#[cfg(target_os = "linux")]
mod offline;
mod sandbox;

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use mutandis_harness::__private::End;
use serde_json::Value;

use super::api::Configuration;
use crate::copy::Copy;
use crate::init::Changes;
use crate::package::Package;
pub use annotated::{Annotated, Setting};
pub use library::{Library, Slot, linkable};
pub use sandbox::{Room, Sandbox};

const COMPILER_PATIENCE: Duration = Duration::from_secs(300);

/// It did not build, so there is nothing to compare.
#[derive(Debug)]
pub struct Unbuilt(pub String);

impl std::fmt::Display for Unbuilt {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Unbuilt {}

pub struct CompileError {
    /// In the program's own text.
    pub line: Option<usize>,
    pub message: String,
    pub text: String,
}

pub struct Workshop {
    /// Lasts between runs, and is shared by the members of a workspace.
    pub folder: PathBuf,
    pub sandbox: Sandbox,
    /// Cargo's arguments for features.
    features: Vec<String>,
    rustc: PathBuf,
    configuration: Configuration,
}

impl Workshop {
    pub fn open(package: &Package, features: Vec<String>) -> Result<Self> {
        let folder = package.target_directory.join("mutandis/.search");
        fs::create_dir_all(&folder).with_context(|| format!("could not create {}", folder.display()))?;
        // Asked from the package's folder, where a toolchain file holds.
        let program = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
        let mut rustc = Command::new(&program);
        let output = rustc
            .args(["--print=sysroot", "--print=cfg"])
            .current_dir(&package.root)
            .output()
            .context("could not run rustc")?;
        ensure!(output.status.success(), "rustc failed: {}", String::from_utf8_lossy(&output.stderr));
        let output = String::from_utf8_lossy(&output.stdout);
        let mut lines = output.lines().map(String::from);
        let rustc = PathBuf::from(lines.next().unwrap_or_default())
            .join("bin/rustc")
            .with_extension(std::env::consts::EXE_EXTENSION);
        let rustc = if rustc.exists() { rustc } else { program.into() };
        Ok(Self { folder, features, rustc, sandbox: Sandbox::new()?, configuration: Configuration(lines.collect()) })
    }

    /// A copy of a copy, which goes beside it and not inside it.
    pub fn copy_again(&self, copy: &Copy, slot: Slot, changes: &Changes) -> Result<Copy> {
        Copy::of(
            &Package { target_directory: self.folder.join("copies"), ..copy.package.clone() },
            slot.name(),
            changes,
        )
    }

    /// Runs a [`Library::rustc`] on the text. No errors means success.
    pub fn compile(&self, mut rustc: Command, text: &str) -> Result<Vec<CompileError>> {
        let path = self.sandbox.new_path("source").with_extension("rs");
        fs::write(&path, text)?;
        rustc.arg(&path).args(["--error-format=json", "--cap-lints=allow"]);
        let run = self.sandbox.run(rustc, COMPILER_PATIENCE, Room::Compiler)?;
        if matches!(run.end, End::Exited(status) if status.success()) {
            return Ok(Vec::new());
        }
        let error = |message: Value| {
            let spans = message["spans"].as_array()?.iter().filter(|span| span["is_primary"] == true);
            let mut with_callers =
                spans.flat_map(|span| std::iter::successors(Some(span), |span| span["expansion"].get("span")));
            let own = with_callers.find(|span| span["file_name"].as_str().is_some_and(|name| path.as_os_str() == name));
            (message["level"] == "error").then_some(CompileError {
                line: own.and_then(|span| span["line_start"].as_u64()).map(|line| line as usize),
                message: message["message"].as_str()?.into(),
                text: message["rendered"].as_str()?.into(),
            })
        };
        let mut errors: Vec<_> =
            run.output.lines().filter_map(|line| error(serde_json::from_str(line).ok()?)).collect();
        if errors.is_empty() {
            errors.push(CompileError { line: None, message: "the compiler failed".into(), text: run.output });
        }
        Ok(errors)
    }
}
