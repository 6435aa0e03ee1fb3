//! Forbids a process to write outside the given paths, or to signal processes that it did not start.

use std::ffi::CString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use super::{checked, text};

const WRITE_FILE: u64 = 1 << 1;
/// From removing a folder to making a symbolic link.
const MAKE_AND_REMOVE: u64 = 0b1_1111_1111 << 4;
const REFER: u64 = 1 << 13;
const TRUNCATE: u64 = 1 << 14;
const SCOPE_SIGNAL: u64 = 1 << 1;
const ASK_VERSION: u32 = 1;
const PATH_BENEATH: u32 = 1;

#[repr(C)]
struct Ruleset {
    files: u64,
    network: u64,
    scoped: u64,
}

#[repr(C, packed)]
struct Rule {
    allowed: u64,
    parent: libc::c_int,
}

fn version() -> libc::c_long {
    // SAFETY: with this flag the call reads no pointer.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) }
}

/// Before its third version, Landlock lets any file be truncated.
pub fn is_enough() -> bool {
    version() >= 3
}

/// Does nothing on a system without Landlock.
pub fn apply<'a>(writable: impl Iterator<Item = &'a PathBuf>, command: &mut Command) -> io::Result<()> {
    // The first version forbids every rename from one folder to another.
    let version @ 2.. = version() else { return Ok(()) };
    let since = |first, flag| if version >= first { flag } else { 0 };
    let on_files = WRITE_FILE | since(3, TRUNCATE);
    let ruleset = Ruleset { files: on_files | MAKE_AND_REMOVE | REFER, network: 0, scoped: since(6, SCOPE_SIGNAL) };
    let mut rules: Vec<_> = [c"/dev/null", c"/dev/zero", c"/dev/full", c"/dev/tty", c"/dev/ptmx", c"/dev/pts"]
        .map(|device| (device.to_owned(), on_files))
        .into();
    for path in writable {
        rules.push((text(path)?, if path.is_dir() { ruleset.files } else { on_files }));
    }
    // SAFETY: the closure makes system calls only.
    unsafe { command.pre_exec(move || restrict(&ruleset, &rules)) };
    Ok(())
}

fn restrict(ruleset: &Ruleset, rules: &[(CString, u64)]) -> io::Result<()> {
    // SAFETY: each pointer is to a live value of the layout that the kernel expects. The descriptors close on `exec`.
    unsafe {
        let ruleset = checked(libc::syscall(libc::SYS_landlock_create_ruleset, ruleset, size_of::<Ruleset>(), 0u32))?;
        for (path, allowed) in rules {
            // What does not exist needs no rule.
            if let Ok(parent) = checked(libc::open(path.as_ptr(), libc::O_PATH | libc::O_CLOEXEC)) {
                checked(libc::syscall(
                    libc::SYS_landlock_add_rule,
                    ruleset,
                    PATH_BENEATH,
                    &Rule { allowed: *allowed, parent },
                    0u32,
                ))?;
            }
        }
        checked(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize))?;
        checked(libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0u32)).map(drop)
    }
}
