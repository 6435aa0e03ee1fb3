//! The temporary folder of a run.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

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

    /// Ends every process of the run and removes the folder. No test can start or finish after this.
    pub fn close(&self) {
        platform::shut_down();
    }
}
