//! The temporary folder of a run.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use super::platform;

pub struct Scratch(PathBuf);

impl Scratch {
    pub fn create() -> io::Result<Self> {
        let moment = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().subsec_nanos();
        let path =
            std::path::absolute(std::env::temp_dir())?.join(format!("mutandis-{}-{moment:x}", std::process::id()));
        platform::create_private_folder(&path)?;
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = remove(&self.0);
    }
}

/// Removes whatever a test may have left at `path`. It follows no link.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(_) => Ok(()),
        Ok(metadata) if !metadata.is_dir() => fs::remove_file(path),
        Ok(_) => fs::remove_dir_all(path).or_else(|_| empty(path).and_then(|()| fs::remove_dir(path))),
    }
}

/// Leaves an empty folder at `path`, whatever a test has made of the one that was there.
pub fn empty(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        return remove(path).and_then(|()| platform::create_private_folder(path));
    }
    platform::unlock_folder(path)?;
    path.read_dir()?.try_for_each(|entry| remove(&entry?.path()))
}
