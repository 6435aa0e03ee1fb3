//! Calls cargo again, with the settings of the call that started the harness.

pub mod doctests;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::error::{Context, Error, Result};

/// What was known when the harness was compiled.
#[derive(Clone, Copy)]
pub struct Build {
    pub manifest_directory: &'static str,
    pub package: &'static str,
    /// The crate name of the harness's own test target.
    pub harness: &'static str,
    pub target_tmp: &'static str,
    pub features: &'static [&'static str],
    pub target: Option<&'static str>,
}

pub struct Project {
    pub build: Build,
    pub package_root: PathBuf,
    pub workspace_root: PathBuf,
    pub target_directory: PathBuf,
    /// Arguments for `cargo test` that choose the profile and the target.
    pub profile_arguments: Vec<String>,
    /// The name alone could also match a dependency.
    package_id: String,
    has_own_target_directory: bool,
}

/// A test executable.
pub struct Binary {
    pub path: PathBuf,
    /// The file at its root, from the workspace.
    pub source: String,
}

pub struct Artifacts {
    pub tests: Vec<Binary>,
    pub has_doctests: bool,
    /// Every library that a doctest might link.
    pub libraries: Vec<PathBuf>,
}

/// Cargo, without the variables that it gives to tests: build scripts would see them change and run again.
pub fn command() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    for (name, _) in std::env::vars_os() {
        let given = ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_BIN_EXE_"]
            .iter()
            .any(|prefix| name.to_string_lossy().starts_with(prefix));
        if given || name == "OUT_DIR" {
            cargo.env_remove(name);
        }
    }
    cargo
}

fn output_of(cargo: &mut Command) -> Result<String> {
    let output = cargo.stdin(Stdio::null()).output().context("run cargo")?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    Err(failure(cargo, &output.stderr))
}

fn failure(cargo: &Command, output: &[u8]) -> Error {
    let words: Vec<_> = cargo.get_args().map(|word| word.to_string_lossy()).collect();
    Error::Cargo { command: format!("cargo {}", words.join(" ")), output: String::from_utf8_lossy(output).into_owned() }
}

impl Project {
    pub fn locate(build: Build) -> Result<Self> {
        let package_root = PathBuf::from(build.manifest_directory);
        let metadata = output_of(command().current_dir(&package_root).args([
            "metadata",
            "--no-deps",
            "--offline",
            "--format-version=1",
        ]))?;
        let metadata: Value =
            serde_json::from_str(&metadata).map_err(std::io::Error::from).context("read cargo's metadata")?;
        let path = |key: &str| metadata[key].as_str().map(PathBuf::from);
        let configured = path("target_directory").unwrap_or_default();
        // The harness is BUILD/[TARGET/]PROFILE/.../harness, and its temporary folder is BUILD/[TARGET/]tmp.
        let mut built_in = Path::new(build.target_tmp).parent().unwrap_or(&configured);
        let triple = build.target.and_then(|target| Path::new(target.trim_end_matches(".json")).file_name());
        if triple.is_some() && built_in.file_name() == triple {
            built_in = built_in.parent().unwrap_or(built_in);
        }
        let harness = std::env::current_exe().and_then(|path| path.canonicalize()).context("find the harness")?;
        let profiles = built_in.join(triple.unwrap_or_default()).canonicalize().context("find the target folder")?;
        let profile = harness
            .strip_prefix(profiles)
            .ok()
            .and_then(|inside| inside.iter().next()?.to_str())
            .filter(|&profile| profile != "debug");
        let profile_arguments = profile
            .map(|profile| format!("--profile={profile}"))
            .into_iter()
            .chain(build.target.map(|target| format!("--target={target}")));
        let has_own_target_directory = built_in != path("build_directory").as_ref().unwrap_or(&configured);
        let package =
            metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == build.package);
        Ok(Self {
            build,
            package_id: package.and_then(|package| package["id"].as_str()).unwrap_or(build.package).into(),
            workspace_root: path("workspace_root").unwrap_or_default(),
            target_directory: if has_own_target_directory { built_in.into() } else { configured.clone() },
            profile_arguments: profile_arguments.collect(),
            has_own_target_directory,
            package_root,
        })
    }

    /// Where the report and the caches go.
    pub fn output_directory(&self) -> PathBuf {
        self.target_directory.join("mutandis").join(self.build.package)
    }

    fn cargo_test(&self) -> Command {
        let mut cargo = command();
        cargo.current_dir(&self.package_root).args(["test", "--offline", "--no-default-features"]);
        cargo.arg(format!("--features={}", self.build.features.join(","))).args(&self.profile_arguments);
        cargo.arg("--package").arg(&self.package_id);
        if self.has_own_target_directory {
            cargo.arg("--target-dir").arg(&self.target_directory);
        }
        cargo
    }

    pub fn artifacts(&self) -> Result<Artifacts> {
        let messages = output_of(self.cargo_test().args(["--no-run", "--message-format=json-render-diagnostics"]))?;
        let manifest = self.package_root.join("Cargo.toml");
        let mut artifacts = Artifacts { tests: Vec::new(), has_doctests: false, libraries: Vec::new() };
        let messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        for message in messages.filter(|message| message["reason"] == "compiler-artifact") {
            let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
            let (target, is_ours) = (&message["target"], Path::new(&text(&message["manifest_path"])) == manifest);
            if message["executable"].is_null() {
                artifacts.libraries.push(text(&message["filenames"][0]).into());
            }
            artifacts.has_doctests |= is_ours && target["doctest"] == true;
            let is_harness =
                target["kind"][0] == "test" && text(&target["name"]).replace('-', "_") == self.build.harness;
            if is_ours && message["profile"]["test"] == true && !is_harness {
                artifacts.tests.push(Binary {
                    path: text(&message["executable"]).into(),
                    source: self.relative(text(&target["src_path"]).as_ref()),
                });
            }
        }
        artifacts.tests.sort_by(|one, other| one.source.cmp(&other.source));
        artifacts.libraries.sort();
        Ok(artifacts)
    }

    /// A path from the workspace's root, with forward slashes and no `..` that can be avoided.
    pub fn relative(&self, path: &Path) -> String {
        let mut parts: Vec<String> = Vec::new();
        for part in path.strip_prefix(&self.workspace_root).unwrap_or(path).components() {
            match part {
                std::path::Component::ParentDir if parts.last().is_some_and(|last| last != "..") => drop(parts.pop()),
                std::path::Component::RootDir => parts.extend(parts.is_empty().then(String::new)),
                part => parts.push(part.as_os_str().to_string_lossy().into_owned()),
            }
        }
        parts.join("/")
    }
}
