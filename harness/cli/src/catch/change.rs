//! The change under review, as git tells it.

use anyhow::{Context, Result};
use mutandis_harness::__private::Repository;

use crate::copy::Overlay;
use crate::package::Package;

/// How a message says that behaviour stays as it is.
const REFACTORING: [&str; 12] = [
    "refactor",
    "clean up",
    "cleanup",
    "tidy",
    "simplify",
    "no functional change",
    "no behavior change",
    "no behaviour change",
    "no change in behavio",
    "style:",
    "perf:",
    "(nfc)",
];

pub struct Change {
    /// What turns the workspace back.
    pub reversal: Overlay,
    /// Of its Rust files.
    pub diff: String,
    /// Of its commits, and the one given.
    pub messages: Vec<String>,
}

impl Change {
    /// From where the history left `reference`, to the working tree.
    pub fn since(reference: &str, package: &Package, message: Option<&str>) -> Result<Self> {
        let root = &package.workspace_root;
        let base = Repository::around(root)?.merge_base(reference)?;
        let here = Repository { root: root.clone() };
        let mut reversal: Overlay = here
            .untracked()?
            .into_iter()
            .filter(|path| !path.starts_with(&package.target_directory))
            .map(|path| (path, None))
            .collect();
        let listed = here.ask(&["diff", "--raw", "-z", "--no-renames", "--relative", &base, "--"])?;
        for [status, file] in Vec::from_iter(listed.split('\0')).as_chunks().0 {
            // Links and submodules stay as they are.
            match status.get(1..4) {
                Some("000") => reversal.insert(root.join(file), None),
                Some("100") => {
                    let old = here.file_at(&base, file).with_context(|| format!("could not read the old {file}"))?;
                    reversal.insert(root.join(file), Some(old))
                }
                _ => None,
            };
        }
        let log = here.ask(&[
            "log",
            "--no-merges",
            "--no-show-signature",
            "--format=%B%x00",
            &format!("{base}..HEAD"),
            "--",
            ".",
        ])?;
        let messages = log.split('\0').chain(message).map(str::trim).filter(|message| !message.is_empty());
        Ok(Self { reversal, diff: here.diff(&base, 12)?, messages: messages.map(String::from).collect() })
    }

    /// One commit among others that do more says nothing of the whole.
    pub fn is_declared_refactor(&self) -> bool {
        let declares = |message: &String| REFACTORING.iter().any(|words| message.to_lowercase().contains(words));
        !self.messages.is_empty() && self.messages.iter().all(declares)
    }
}
