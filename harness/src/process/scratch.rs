//! The temporary folder of a run.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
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

/// The temporary folder of one test after another.
pub struct Temporary {
    pub path: PathBuf,
    /// As it was last left empty.
    tidy: Option<(SystemTime, fs::Permissions)>,
}

impl Temporary {
    pub fn create(path: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(&path).map(|()| Self { path, tidy: None })
    }

    fn state(&self) -> Option<(SystemTime, fs::Permissions)> {
        let metadata = self.path.symlink_metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.permissions()))
    }

    /// Most tests leave it alone. It is dated back, so that any change shows, however coarse the clock.
    pub fn empty(&mut self) -> io::Result<()> {
        if self.tidy.is_none() || self.tidy != self.state() {
            empty(&self.path)?;
            let earlier = SystemTime::now() - Duration::from_secs(60);
            let dated = fs::File::open(&self.path).and_then(|folder| folder.set_modified(earlier));
            self.tidy = dated.ok().and_then(|()| self.state());
        }
        Ok(())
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
fn empty(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        return remove(path).and_then(|()| platform::create_private_folder(path));
    }
    platform::unlock_folder(path)?;
    path.read_dir()?.try_for_each(|entry| remove(&entry?.path()))
}
