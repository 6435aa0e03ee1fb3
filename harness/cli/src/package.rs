//! The package to work on, as cargo describes it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use mutandis_harness::__private::{cargo, chosen_report_directory};
use serde_json::Value;

#[derive(clap::Args)]
pub struct Choice {
    /// The workspace member [default: the one that holds the current folder]
    #[arg(short, long, value_name = "NAME")]
    package: Option<String>,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Package {
    pub name: String,
    pub root: PathBuf,
    pub workspace_root: PathBuf,
    pub target_directory: PathBuf,
    pub is_edition_2015: bool,
    pub is_set_up: bool,
    pub targets: Vec<Target>,
    /// The library that tests can link, if there is one.
    pub library: Option<Library>,
    /// Where a variable or the settings send the reports.
    pub reports: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Library {
    /// As code names it.
    pub name: String,
    pub root: PathBuf,
    pub edition: String,
}

#[derive(Clone)]
pub struct Target {
    pub role: Role,
    pub root: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A test, a benchmark or an example.
    Test,
    /// A library or a binary.
    Product,
    BuildScript,
}

fn path(value: &Value) -> PathBuf {
    value.as_str().unwrap_or_default().into()
}

fn root_of(package: &Value) -> PathBuf {
    path(&package["manifest_path"]).parent().map(Path::to_path_buf).unwrap_or_default()
}

impl Choice {
    pub fn of(manifest: PathBuf) -> Self {
        Self { package: None, manifest_path: Some(manifest) }
    }

    /// `hint` is a path inside the package, where the options do not say.
    pub fn find(&self, hint: Option<&Path>) -> Result<Package> {
        let mut command = cargo();
        command.args(["metadata", "--no-deps", "--format-version=1"]);
        if let Some(manifest) = &self.manifest_path {
            command.arg("--manifest-path").arg(manifest);
        }
        let output = command.output().context("could not run cargo")?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("error: ")
        );
        let described = String::from_utf8(output.stdout)?;
        let metadata: Value = serde_json::from_str(&described)?;
        let members = metadata["packages"].as_array().map(Vec::as_slice).unwrap_or_default();
        let here = self.manifest_path.as_deref().or(hint).unwrap_or(".".as_ref());
        let here = here.canonicalize().with_context(|| format!("could not find {}", here.display()))?;
        let holds_here = |member: &&Value| root_of(member).canonicalize().is_ok_and(|root| here.starts_with(root));
        let chosen = match (&self.package, members) {
            (Some(name), _) => members.iter().find(|member| member["name"] == **name),
            (None, [only]) => Some(only),
            (None, _) => members.iter().filter(holds_here).max_by_key(|member| root_of(member)),
        };
        let Some(package) = chosen else {
            let names: Vec<_> = members.iter().filter_map(|member| member["name"].as_str()).collect();
            bail!("choose a package with `--package`: {}", names.join(", "));
        };
        let targets = package["targets"].as_array().map(Vec::as_slice).unwrap_or_default();
        let target = |target: &Value| {
            let role = match target["kind"][0].as_str() {
                Some("test" | "bench" | "example") => Role::Test,
                Some("custom-build") => Role::BuildScript,
                _ => Role::Product,
            };
            Target { role, root: path(&target["src_path"]) }
        };
        let workspace_root = path(&metadata["workspace_root"]);
        let is_linkable = |kind: &Value| ["lib", "rlib", "dylib"].iter().any(|linkable| kind == linkable);
        let library = targets.iter().find(|target| target["kind"].as_array().into_iter().flatten().any(is_linkable));
        let library = library.map(|target| Library {
            name: target["name"].as_str().unwrap_or_default().replace('-', "_"),
            root: path(&target["src_path"]),
            edition: target["edition"].as_str().unwrap_or_default().into(),
        });
        Ok(Package {
            library,
            reports: chosen_report_directory(&described, package["name"].as_str().unwrap_or_default()),
            name: package["name"].as_str().unwrap_or_default().into(),
            root: root_of(package),
            workspace_root,
            target_directory: path(&metadata["target_directory"]),
            is_edition_2015: package["edition"] == "2015",
            is_set_up: package["features"]["mutation"].is_array()
                && targets.iter().any(|target| target["name"] == "mutation"),
            targets: targets.iter().map(target).collect(),
        })
    }
}

impl Package {
    pub fn manifest(&self) -> PathBuf {
        self.root.join("Cargo.toml")
    }

    pub fn report_directory(&self) -> PathBuf {
        self.reports.clone().unwrap_or_else(|| self.output_directory())
    }

    /// Where the scratch copies go, and by default the reports.
    pub fn output_directory(&self) -> PathBuf {
        self.target_directory.join("mutandis").join(&self.name)
    }
}
