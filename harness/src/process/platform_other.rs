//! Systems without process groups or resource limits.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

pub fn unlock_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Making a link takes privileges here, so the copy goes without it.
pub fn symlink(_: PathBuf, _: &Path) -> io::Result<()> {
    Ok(())
}

pub fn tie(command: &mut Command) -> &mut Command {
    command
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

pub fn isolate(_: &mut Command, _: Option<u64>) {}

pub fn keep_terminal(command: &mut Command) -> &mut Command {
    command
}
