//! Systems without process groups or resource limits.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Mutex;

use super::Confinement;

static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn shut_down() {
    for folder in FOLDERS.lock().into_iter().flat_map(|folders| folders.clone()) {
        let _ = std::fs::remove_dir_all(folder);
    }
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir(path)?;
    FOLDERS.lock().into_iter().for_each(|mut folders| folders.push(path.into()));
    Ok(())
}

pub fn start(command: &mut Command) -> io::Result<Child> {
    command.spawn()
}

pub fn has_exited(child: &mut Child) -> bool {
    !matches!(child.try_wait(), Ok(None))
}

pub fn sweep(child: &mut Child) {
    // It may be gone already.
    let _ = child.kill();
}

pub fn physical_memory() -> Option<u64> {
    None
}

pub fn share_board(_: &mut Command, _: File) {}

impl Confinement {
    pub fn apply(&self, _: &mut Command) -> io::Result<()> {
        Ok(())
    }
}
