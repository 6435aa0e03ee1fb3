//! Finds the test binaries, by asking cargo to build them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::{Package, Project, failure, run};
use crate::arguments::TestPackages;
use crate::error::{Error, Result};
use crate::keep;
use crate::order::Order;

/// A test executable.
pub struct Binary {
    pub path: PathBuf,
    /// The file at its root, from the workspace.
    pub source: String,
    pub package: &'static Package,
    /// What asks cargo for this binary alone, if it is the package's own and not optimised.
    pub selector: Option<String>,
    pub modified: Option<SystemTime>,
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

impl Binary {
    /// Another cargo may have built it again, with other mutants.
    pub fn was_replaced(&self) -> bool {
        modified(&self.path) != self.modified
    }
}

pub struct Artifacts {
    pub tests: Vec<Binary>,
    pub has_doctests: bool,
    /// Every library that a doctest might link.
    pub libraries: Vec<PathBuf>,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// What cargo says of each thing that it built.
fn build(mut cargo: Command, patience: Duration) -> Result<Vec<Value>> {
    cargo.args(["--no-run", "--message-format=json-render-diagnostics"]);
    let (succeeded, output, command) = run(cargo, patience)?;
    if succeeded {
        return Ok(artifacts_in(&output));
    }
    let errors: Vec<_> = output.lines().filter(|line| !line.starts_with("{\"reason\"")).collect();
    Err(failure(command, errors.join("\n")))
}

fn artifacts_in(output: &str) -> Vec<Value> {
    let messages = output.lines().filter(|line| line.starts_with(r#"{"reason":"compiler-artifact""#));
    messages.filter_map(|line| serde_json::from_str(line).ok()).collect()
}

impl Artifacts {
    pub fn has_library(&self, name: &str) -> bool {
        let prefix = format!("lib{name}-");
        self.libraries.iter().filter_map(|library| library.file_name()?.to_str()).any(|file| file.starts_with(&prefix))
    }
}

impl Project {
    pub fn artifacts(&self, wanted: &TestPackages) -> Result<Artifacts> {
        let others = self.test_packages(wanted)?;
        let mut tests = Vec::new();
        if !others.is_empty() {
            let built = build(self.cargo_test_with(&others), Duration::MAX)?;
            tests.extend(others.iter().flat_map(|package| self.binaries(package, &built)));
        }
        // Last, so that the package's own programs are those of its own features.
        let built = match self.build.answers.filter(|_| others.is_empty()) {
            Some(answers) => artifacts_in(&answers.built),
            None => build(self.cargo_test(), Duration::MAX)?,
        };
        tests.extend(self.binaries(&self.package, &built));
        tests.order_by(|one, other| one.source.cmp(&other.source));
        let libraries = built.iter().filter(|message| message["executable"].is_null());
        let mut libraries: Vec<PathBuf> = libraries.map(|message| text(&message["filenames"][0]).into()).collect();
        libraries.order_by(Ord::cmp);
        let has_doctests = built
            .iter()
            .any(|message| message["package_id"] == self.package.id && message["target"]["doctest"] == true);
        Ok(Artifacts { tests, has_doctests, libraries })
    }

    /// The same binaries with the package's own code optimised, or none if they are not built in time.
    pub fn optimised(&self, binaries: &[&Binary], patience: Duration) -> Result<Vec<Binary>> {
        let profile =
            self.profile_arguments.iter().find_map(|argument| argument.strip_prefix("--profile=")).unwrap_or("test");
        let mut cargo = self.cargo_test();
        for setting in ["opt-level=2", "debug=false", "incremental=false"] {
            cargo.arg(format!("--config=profile.{profile}.package.{}.{setting}", Value::from(&*self.package.id)));
        }
        cargo.args(binaries.iter().flat_map(|binary| &binary.selector));
        match build(cargo, patience) {
            Err(Error::Cargo { .. }) => Ok(Vec::new()),
            built => Ok(self.binaries(&self.package, &built?)),
        }
    }

    /// The other members whose tests judge too.
    pub fn test_packages(&self, wanted: &TestPackages) -> Result<Vec<&Package>> {
        if let Some(unknown) = wanted.names.iter().find(|&name| self.members.iter().all(|member| member.name != *name))
        {
            let members: Vec<_> = self.members.iter().map(|member| member.name.as_str()).collect();
            return Err(Error::Usage(format!(
                "the workspace has no package `{unknown}`; it has {}",
                members.join(", ")
            )));
        }
        let others = self.members.iter().filter(|member| member.id != self.package.id);
        Ok(others.filter(|member| wanted.all || wanted.names.contains(&member.name)).collect())
    }

    fn binaries(&self, package: &Package, built: &[Value]) -> Vec<Binary> {
        let own =
            built.iter().filter(|message| message["package_id"] == package.id && message["executable"].is_string());
        let (tests, programs): (Vec<_>, Vec<_>) = own.partition(|message| message["profile"]["test"] == true);
        let mut package = package.clone();
        package.variables.extend(programs.iter().filter(|program| program["target"]["kind"][0] == "bin").map(
            |program| {
                (format!("CARGO_BIN_EXE_{}", text(&program["target"]["name"])), text(&program["executable"]).into())
            },
        ));
        let package = keep(package);
        let is_harness = |target: &Value| {
            target["kind"][0] == "test" && text(&target["name"]).replace('-', "_") == self.build.harness
        };
        let selector = |target: &Value| match text(&target["kind"][0]) {
            kind @ ("test" | "bin" | "example" | "bench") => format!("--{kind}={}", text(&target["name"])),
            _ => "--lib".into(),
        };
        let binary = |test: &Value| Binary {
            selector: (package.id == self.package.id && test["profile"]["opt_level"] == "0")
                .then(|| selector(&test["target"])),
            path: text(&test["executable"]).into(),
            modified: modified(text(&test["executable"]).as_ref()),
            source: self.relative(text(&test["target"]["src_path"]).as_ref()),
            package,
        };
        tests.into_iter().filter(|test| !is_harness(&test["target"])).map(binary).collect()
    }
}
