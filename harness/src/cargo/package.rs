//! The members of the workspace.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::json::Part;

#[derive(Clone)]
pub struct Package {
    pub name: String,
    /// The name alone could also match a dependency.
    pub id: String,
    pub root: PathBuf,
    /// What cargo would tell its tests, where that differs from what it told the harness.
    pub variables: Vec<(String, OsString)>,
    pub settings: Part,
    pub is_set_up: bool,
}

impl Package {
    /// From `cargo metadata`.
    pub fn all(metadata: Part) -> Vec<Self> {
        metadata.get("packages").items().unwrap_or_default().into_iter().filter_map(Self::read).collect()
    }

    fn read(package: Part) -> Option<Self> {
        let variables = [("CARGO_PKG_NAME", "name"), ("CARGO_PKG_VERSION", "version")]
            .map(|(variable, key)| (variable.into(), package.get(key).text().into()));
        let dependencies = package.get("dependencies").items()?;
        Some(Self {
            is_set_up: dependencies.iter().any(|dependency| dependency.get("name").text() == env!("CARGO_PKG_NAME")),
            name: package.get("name").string()?.into(),
            id: package.get("id").string()?.into(),
            root: Path::new(package.get("manifest_path").string()?).parent()?.into(),
            variables: variables.into(),
            settings: settings_in(package),
        })
    }
}

/// Of a package, or of the workspace.
pub fn settings_in(owner: Part) -> Part {
    owner.get("metadata").get("mutandis")
}
