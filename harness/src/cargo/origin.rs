//! Where the user is, when the harness runs in a scratch copy or is started by the subcommand.

use std::path::{Path, PathBuf};
use std::process::Command;

const VARIABLES: [&str; 3] = ["MUTANDIS_ORIGIN_ROOT", "MUTANDIS_ORIGIN_OUTPUT", "MUTANDIS_ORIGIN_FOLDER"];

pub struct Origin {
    pub workspace_root: PathBuf,
    pub output_directory: PathBuf,
    /// What the user's relative paths start from.
    pub called_from: PathBuf,
}

impl Origin {
    pub fn tell(&self, harness: &mut Command) {
        harness.envs(VARIABLES.into_iter().zip([&self.workspace_root, &self.output_directory, &self.called_from]));
    }

    pub(super) fn told() -> Option<Self> {
        let [root, output, folder] = VARIABLES.map(|name| std::env::var_os(name).map(PathBuf::from));
        Some(Self { workspace_root: root?, output_directory: output?, called_from: folder? })
    }

    /// The top of the repository, or else of the workspace.
    pub fn repository(&self) -> &Path {
        self.workspace_root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&self.workspace_root)
    }
}
