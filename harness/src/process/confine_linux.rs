//! Keeps a process from changing the user's files: Landlock forbids it, and an overlay makes it harmless.
//!
//! All of this runs between `fork` and `exec`, so it makes system calls only.

use std::ffi::{CStr, CString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::Confinement;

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

fn text(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn checked(result: impl Into<i64>) -> io::Result<libc::c_int> {
    let result = result.into();
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result as libc::c_int) }
}

pub fn apply(confinement: &Confinement, command: &mut Command) -> io::Result<()> {
    if let Some((folder, layers)) = &confinement.overlay {
        let overlay = Overlay::new(folder, layers, command.get_current_dir().unwrap_or(folder))?;
        // SAFETY: the closure makes system calls only.
        unsafe { command.pre_exec(move || overlay.mount()) };
    }
    // SAFETY: with this flag the call reads no pointer.
    let version = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) };
    let (Some(writable), 1..) = (&confinement.writable, version) else { return Ok(()) };
    let since = |first, flag| if version >= first { flag } else { 0 };
    let on_files = WRITE_FILE | since(3, TRUNCATE);
    let ruleset =
        Ruleset { files: on_files | MAKE_AND_REMOVE | since(2, REFER), network: 0, scoped: since(6, SCOPE_SIGNAL) };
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

struct Overlay {
    folder: CString,
    layers: CString,
    upper: CString,
    work: CString,
    options: CString,
    working_directory: CString,
    identities: [(&'static CStr, String); 3],
}

impl Overlay {
    fn new(folder: &Path, layers: &Path, working_directory: &Path) -> io::Result<Self> {
        let (upper, work) = (layers.join("upper"), layers.join("work"));
        // SAFETY: takes no pointers.
        let (user, group) = unsafe { (libc::geteuid(), libc::getegid()) };
        Ok(Self {
            // The lower layer is named from inside, since its path may hold a comma or a colon.
            options: CString::new(format!(
                "lowerdir=.,upperdir={},workdir={},userxattr",
                upper.display(),
                work.display()
            ))?,
            folder: text(folder)?,
            layers: text(layers)?,
            upper: text(&upper)?,
            work: text(&work)?,
            working_directory: text(working_directory)?,
            identities: [
                (c"/proc/self/setgroups", "deny".into()),
                (c"/proc/self/uid_map", format!("{user} {user} 1")),
                (c"/proc/self/gid_map", format!("{group} {group} 1")),
            ],
        })
    }

    /// Mounts in a namespace of the process's own, which goes when the process does.
    fn mount(&self) -> io::Result<()> {
        // SAFETY: each pointer is to a live C string, or to bytes of the length given.
        unsafe {
            checked(libc::unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS))?;
            for (path, content) in &self.identities {
                let file = checked(libc::open(path.as_ptr(), libc::O_WRONLY | libc::O_CLOEXEC))?;
                checked(libc::write(file, content.as_ptr().cast(), content.len()) as i64)?;
            }
            checked(libc::mount(
                c"tmpfs".as_ptr(),
                self.layers.as_ptr(),
                c"tmpfs".as_ptr(),
                0,
                c"size=1g".as_ptr().cast(),
            ))?;
            checked(libc::mkdir(self.upper.as_ptr(), 0o755))?;
            checked(libc::mkdir(self.work.as_ptr(), 0o755))?;
            checked(libc::chdir(self.folder.as_ptr()))?;
            checked(libc::mount(
                c"overlay".as_ptr(),
                self.folder.as_ptr(),
                c"overlay".as_ptr(),
                0,
                self.options.as_ptr().cast(),
            ))?;
            checked(libc::chdir(self.working_directory.as_ptr())).map(drop)
        }
    }
}
