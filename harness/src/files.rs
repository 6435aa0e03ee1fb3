//! Writes files that another run may be reading or writing too.

use std::fs::{self, File};
use std::path::Path;

use crate::error::{Context, Result};

/// Readers see the whole file or the old one.
pub fn replace(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    let partial = real.with_extension(format!("{}.partial", std::process::id()));
    let written = fs::write(&partial, content).and_then(|()| fs::rename(&partial, real));
    written.inspect_err(|_| drop(fs::remove_file(partial))).context(format_args!("write {}", path.display()))
}

/// Opens a file to read and to append to. It and its folder are made if need be.
pub fn open(path: &Path) -> Result<File> {
    let open = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        File::options().read(true).append(true).create(true).open(path)
    };
    open().context(format_args!("open {}", path.display()))
}

/// Waits until no other run holds the lock at `path`, and holds it until the file is dropped.
pub fn lock(path: &Path) -> Result<File> {
    let file = open(path)?;
    file.lock().context(format_args!("lock {}", path.display()))?;
    Ok(file)
}
