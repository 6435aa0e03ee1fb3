//! The state of the files in a folder, to tell later what has changed.

use std::collections::BTreeMap;
use std::fs::{FileType, Permissions};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Clone, PartialEq)]
pub struct Stamp {
    pub kind: FileType,
    pub length: u64,
    pub modified: Option<SystemTime>,
    pub permissions: Permissions,
}

/// By paths from the root, so that a folder comes before what it holds.
pub struct Snapshot(pub BTreeMap<PathBuf, Stamp>);

impl Snapshot {
    /// Follows no link, and goes into no folder that is `left_out`.
    pub fn of(root: &Path, left_out: impl Fn(&Path) -> bool) -> Self {
        let (mut stamps, mut pending) = (BTreeMap::new(), vec![PathBuf::new()]);
        while let Some(path) = pending.pop() {
            let full = root.join(&path);
            let Ok(metadata) = full.symlink_metadata() else { continue };
            if metadata.is_dir() {
                if full != root && left_out(&full) {
                    continue;
                }
                pending
                    .extend(full.read_dir().into_iter().flatten().flatten().map(|entry| path.join(entry.file_name())));
            }
            let (kind, length, modified) = (metadata.file_type(), metadata.len(), metadata.modified().ok());
            stamps.insert(path, Stamp { kind, length, modified, permissions: metadata.permissions() });
        }
        Self(stamps)
    }

    /// What is gone or changed in a `later` snapshot, then what is new in it.
    pub fn differences<'a>(&'a self, later: &'a Self) -> impl Iterator<Item = &'a Path> {
        let changed = self.0.iter().filter(|&(path, stamp)| later.0.get(path) != Some(stamp)).map(|(path, _)| path);
        changed.chain(later.0.keys().filter(|&path| !self.0.contains_key(path))).map(PathBuf::as_path)
    }
}
