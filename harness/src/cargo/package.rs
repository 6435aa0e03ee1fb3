//! The members of the workspace.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::Value;

#[derive(Clone)]
pub struct Package {
    pub name: String,
    /// The name alone could also match a dependency.
    pub id: String,
    pub root: PathBuf,
    /// What cargo would tell its tests, where that differs from what it told the harness.
    pub variables: Vec<(String, OsString)>,
    pub settings: Value,
    pub is_set_up: bool,
}

impl Package {
    /// From `cargo metadata`.
    pub fn all(metadata: &Value) -> Vec<Self> {
        metadata["packages"].as_array().into_iter().flatten().filter_map(Self::read).collect()
    }

    fn read(package: &Value) -> Option<Self> {
        let variables = [("CARGO_PKG_NAME", "name"), ("CARGO_PKG_VERSION", "version")]
            .map(|(variable, key)| (variable.into(), package[key].as_str().unwrap_or_default().into()));
        let mut dependencies = package["dependencies"].as_array()?.iter();
        Some(Self {
            is_set_up: dependencies.any(|dependency| dependency["name"] == env!("CARGO_PKG_NAME")),
            name: package["name"].as_str()?.into(),
            id: package["id"].as_str()?.into(),
            root: Path::new(package["manifest_path"].as_str()?).parent()?.into(),
            variables: variables.into(),
            settings: package["metadata"]["mutandis"].clone(),
        })
    }
}
