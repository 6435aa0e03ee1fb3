//! Finds the test binaries, by asking cargo to build them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use super::{Package, Project, failure, run};
use crate::arguments::TestPackages;
use crate::error::{Error, Result};
use crate::json::{self, Part};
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

fn kind(target: Part) -> &'static str {
    target.get("kind").first().text()
}

/// What cargo says of each thing that it built.
fn build(mut cargo: Command, patience: Duration) -> Result<Vec<Part>> {
    cargo.args(["--no-run", "--message-format=json-render-diagnostics"]);
    let (succeeded, output, command) = run(cargo, patience)?;
    if succeeded {
        return Ok(artifacts_in(&output));
    }
    let errors: Vec<_> = output.lines().filter(|line| !line.starts_with("{\"reason\"")).collect();
    Err(failure(command, errors.join("\n")))
}

fn artifacts_in(output: &str) -> Vec<Part> {
    let messages = output.lines().filter(|line| line.starts_with(r#"{"reason":"compiler-artifact""#));
    messages.filter_map(|line| Part::read(line).ok()).collect()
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
        let libraries = built.iter().filter(|message| message.get("executable").string().is_none());
        let mut libraries: Vec<PathBuf> =
            libraries.map(|message| message.get("filenames").first().text().into()).collect();
        libraries.order_by(Ord::cmp);
        let has_doctests = built.iter().any(|message| {
            message.get("package_id").text() == self.package.id
                && message.get("target").get("doctest").spelling() == "true"
        });
        Ok(Artifacts { tests, has_doctests, libraries })
    }

    /// The same binaries with the package's own code optimised, or none if they are not built in time.
    pub fn optimised(&self, binaries: &[&Binary], patience: Duration) -> Result<Vec<Binary>> {
        let profile =
            self.profile_arguments.iter().find_map(|argument| argument.strip_prefix("--profile=")).unwrap_or("test");
        let mut cargo = self.cargo_test();
        for setting in ["opt-level=2", "debug=false", "incremental=false"] {
            cargo.arg(format!("--config=profile.{profile}.package.{}.{setting}", json::write(&self.package.id)));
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

    fn binaries(&self, package: &Package, built: &[Part]) -> Vec<Binary> {
        let (mut package, mut tests) = (package.clone(), Vec::new());
        for &message in built.iter().filter(|message| message.get("package_id").text() == package.id) {
            let (target, Some(executable)) = (message.get("target"), message.get("executable").string()) else {
                continue;
            };
            let (name, profile) = (target.get("name").text(), message.get("profile"));
            match (profile.get("test").spelling(), kind(target)) {
                ("true", "test") if name.replace('-', "_") == self.build.harness => {}
                ("true", _) => tests.push((target, profile, Path::new(executable))),
                (_, "bin") => package.variables.push((format!("CARGO_BIN_EXE_{name}"), executable.into())),
                _ => {}
            }
        }
        let package = keep(package);
        let selector = |target: Part| match kind(target) {
            kind @ ("test" | "bin" | "example" | "bench") => format!("--{kind}={}", target.get("name").text()),
            _ => "--lib".into(),
        };
        let binary = |&(target, profile, executable): &(Part, Part, &Path)| Binary {
            selector: (package.id == self.package.id && profile.get("opt_level").text() == "0")
                .then(|| selector(target)),
            path: executable.into(),
            modified: modified(executable),
            source: self.relative(target.get("src_path").text().as_ref()),
            package,
        };
        tests.iter().map(binary).collect()
    }
}
