//! One build of a library.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mutandis_harness::__private::{Confinement, End, Limits, run_supervised};
use serde_json::Value;
use toml_edit::DocumentMut;

use super::{Unbuilt, Workshop};
use crate::copy::Copy;
use crate::package::{self, Package};
use crate::search::api::Api;
use crate::search::driver::wire::digest;

/// The copies of a package. They share the workshop's target folder.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Now,
    NowAnnotated,
    Before,
    BeforeAnnotated,
    /// With a model's edit, so that building it is not trusted either.
    Mutant,
}

impl Slot {
    pub fn name(self) -> &'static str {
        ["now", "now-annotated", "before", "before-annotated", "mutant"][self as usize]
    }
}

pub struct Library<'a> {
    pub workshop: &'a Workshop,
    pub copy: Copy,
    pub target: package::Library,
    features: Vec<String>,
    rlib: PathBuf,
    /// What lets rustc find the library's dependencies.
    arguments: BTreeSet<OsString>,
    pub(super) runtime: Option<PathBuf>,
}

pub fn linkable(package: &Package) -> Result<&package::Library> {
    package.library.as_ref().with_context(|| {
        format!(
            "`{}` has no library that a test can call\nnext: move the logic to src/lib.rs, and call it from there",
            package.name
        )
    })
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

impl<'a> Library<'a> {
    pub fn build(workshop: &'a Workshop, copy: Copy, slot: Slot) -> Result<Self> {
        let (target, folder) = (linkable(&copy.package)?.clone(), workshop.folder.join("target"));
        let mut cargo = copy.cargo();
        cargo
            .envs(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, &folder)))
            .env("CARGO_INCREMENTAL", "0");
        cargo
            .args(["rustc", "--lib", "--crate-type=rlib", "--message-format=json", "--quiet"])
            .args(&workshop.features);
        // Cargo would take the members of two copies for the same. A setting of their own keeps them apart, and leaves
        // their dependencies shared.
        let units = 17 + digest(&copy.package.workspace_root) % (1 << 30);
        let settings = [
            format!("codegen-units={units}"),
            format!("build-override.codegen-units={units}"),
            "package.\"*\".codegen-units=16".into(),
            "panic=\"unwind\"".into(),
            "lto=false".into(),
        ];
        cargo.args(settings.iter().map(|setting| format!("--config=profile.dev.{setting}")));
        if matches!(slot, Slot::NowAnnotated | Slot::BeforeAnnotated) {
            cargo.args(["--features=mutation", "--config=profile.dev.package.mutandis.opt-level=2"]);
        }
        cargo.args((slot == Slot::Mutant).then_some("--offline")).args(["--", "--cap-lints=allow"]);
        let run = match slot {
            Slot::Mutant => workshop.sandbox.build(cargo, vec![folder.clone(), copy.package.workspace_root.clone()])?,
            _ => {
                Confinement::default().apply(&mut cargo)?;
                run_supervised(cargo, Limits { kept_output: usize::MAX, ..Limits::NONE })
                    .context("could not run cargo")?
            }
        };
        ensure!(!matches!(run.end, End::Interrupted), "interrupted");
        let (messages, complaints): (Vec<_>, Vec<_>) = run.output.lines().partition(|line| line.starts_with('{'));
        let messages: Vec<Value> = messages.into_iter().filter_map(|line| serde_json::from_str(line).ok()).collect();
        if !matches!(run.end, End::Exited(status) if status.success()) {
            let errors = messages.iter().map(|it| &it["message"]).filter(|message| message["level"] == "error");
            let errors: String = errors.filter_map(|message| message["rendered"].as_str()).collect();
            let version =
                if matches!(slot, Slot::Now | Slot::NowAnnotated) { "" } else { " as it was before the change" };
            let details = errors + &complaints.join("\n");
            return Err(Unbuilt(format!("`{}` does not build{version}\n{details}", copy.package.name)).into());
        }
        let rlib_of =
            |message: &Value| strings(&message["filenames"]).find(|file| file.ends_with(".rlib")).map(PathBuf::from);
        let is_own = |message: &&Value| {
            let source = message["target"]["src_path"].as_str().and_then(|path| Path::new(path).canonicalize().ok());
            rlib_of(message).is_some() && source == target.root.canonicalize().ok()
        };
        let own = messages.iter().find(is_own).context("cargo built no library")?;
        let (built, rlib) =
            (rlib_of(own).unwrap_or_default(), workshop.sandbox.new_path("libsubject").with_extension("rlib"));
        // The next build puts its library in the same place.
        std::fs::copy(&built, &rlib)?;
        let mut arguments = BTreeSet::new();
        for message in &messages {
            let folders = strings(&message["filenames"]).filter_map(|file| Path::new(file).parent());
            arguments.extend(folders.map(|folder| format!("-Ldependency={}", folder.display()).into()));
            arguments.extend(strings(&message["linked_paths"]).map(|path| format!("-L{path}").into()));
        }
        if let Some(triple) =
            built.strip_prefix(&folder).ok().and_then(|inside| inside.iter().next()).filter(|&first| first != "debug")
        {
            arguments.insert(format!("--target={}", triple.display()).into());
        }
        let runtime = messages.iter().filter(|message| message["target"]["name"] == "mutandis").find_map(rlib_of);
        let features = strings(&own["features"]).map(String::from).collect();
        Ok(Self { workshop, copy, target, features, rlib, arguments, runtime })
    }

    /// A call of the compiler in which the library goes by `name`.
    pub fn rustc(&self, name: &str, output: &Path) -> Command {
        let mut rustc = self.workshop.sandbox.command(&self.workshop.rustc);
        rustc.args(&self.arguments).arg("--extern").arg(format!("{name}={}", self.rlib.display()));
        rustc.args(["-Cstrip=debuginfo", "-o"]).arg(output);
        rustc
    }

    /// The features that are on, and would not be by default.
    pub fn chosen_features(&self) -> Result<Vec<String>> {
        let manifest: DocumentMut = crate::text::read(&self.copy.package.manifest())?.parse()?;
        let mut defaults = vec!["default"];
        for place in 0.. {
            let Some(&feature) = defaults.get(place) else { break };
            let enabled = manifest.get("features").and_then(|features| features.get(feature)?.as_array());
            let new = enabled.into_iter().flatten().filter_map(|entry| entry.as_str()?.split('/').next());
            defaults.extend(new.filter(|feature| !defaults.contains(feature)).collect::<Vec<_>>());
        }
        Ok(self.features.iter().filter(|feature| !defaults.contains(&feature.as_str())).cloned().collect())
    }

    pub fn api(&self) -> Result<Api> {
        let mut configuration = self.workshop.configuration.clone();
        configuration.0.extend(self.features.iter().map(|feature| format!("feature={feature:?}")));
        Api::read(&self.target.root, configuration)
    }
}
