//! Gives a process its own view of the file system: read-only, but for some paths and some
//! throwaway layers. Unlike Landlock, this also guards permissions, owners and times.

use std::ffi::{CStr, CString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::ptr::null;

use super::{checked, text};

const CLONE_TREE: libc::c_int = 1;
const RECURSIVE: libc::c_int = 0x8000;
const FROM_DESCRIPTOR: libc::c_int = 4;
/// A `mount_attr` that sets the read-only flag.
const READ_ONLY: [u64; 4] = [1, 0, 0, 0];

struct Layer {
    folder: CString,
    upper: CString,
    work: CString,
    options: CString,
}

struct View {
    identities: [(&'static CStr, String); 3],
    /// Each with room for a descriptor.
    writable: Vec<(CString, libc::c_int)>,
    store: CString,
    layers: Vec<Layer>,
    working_directory: CString,
}

/// `trial` is a program that succeeds with no input.
pub fn are_available(mut trial: Command, writable: &[PathBuf]) -> bool {
    apply(writable, &[], "".as_ref(), &mut trial)
        .and_then(|()| trial.stdin(Stdio::null()).status())
        .is_ok_and(|status| status.success())
}

/// `store` is an empty folder, over which the changes to the `layered` folders are kept in memory.
pub fn apply(writable: &[PathBuf], layered: &[PathBuf], store: &Path, command: &mut Command) -> io::Result<()> {
    // SAFETY: takes no pointers.
    let (user, group) = unsafe { (libc::geteuid(), libc::getegid()) };
    let mut view = View {
        identities: [
            (c"/proc/self/setgroups", "deny".into()),
            (c"/proc/self/uid_map", format!("{user} {user} 1")),
            (c"/proc/self/gid_map", format!("{group} {group} 1")),
        ],
        writable: writable.iter().map(|path| Ok((text(&path.canonicalize()?)?, -1))).collect::<io::Result<_>>()?,
        store: text(store)?,
        layers: layered
            .iter()
            .enumerate()
            .map(|(place, folder)| Layer::new(folder, place))
            .collect::<io::Result<_>>()?,
        working_directory: text(command.get_current_dir().unwrap_or(".".as_ref()))?,
    };
    // SAFETY: the closure makes system calls only.
    unsafe { command.pre_exec(move || view.enter()) };
    Ok(())
}

impl Layer {
    /// The upper folders are named from inside the store, which a layer may come to hide.
    fn new(folder: &Path, place: usize) -> io::Result<Self> {
        let (upper, work) = (format!("upper{place}"), format!("work{place}"));
        let mut options = format!("userxattr,upperdir={upper},workdir={work},lowerdir=").into_bytes();
        for &byte in folder.as_os_str().as_bytes() {
            options.extend(b"\\,:".contains(&byte).then_some(b'\\').into_iter().chain([byte]));
        }
        let (upper, work, options) = (CString::new(upper)?, CString::new(work)?, CString::new(options)?);
        Ok(Self { folder: text(folder)?, upper, work, options })
    }
}

impl View {
    /// The mounts are in a namespace of the process's own, which goes when the process does.
    fn enter(&mut self) -> io::Result<()> {
        let (here, root) = (libc::AT_FDCWD, c"/".as_ptr());
        // SAFETY: each pointer is to a live C string, or to bytes of the length given. The descriptors close on `exec`.
        unsafe {
            checked(libc::unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS))?;
            for (path, content) in &self.identities {
                let file = checked(libc::open(path.as_ptr(), libc::O_WRONLY | libc::O_CLOEXEC))?;
                checked(libc::write(file, content.as_ptr().cast(), content.len()) as i64)?;
                // A file that is open for writing keeps its mount from becoming read-only.
                libc::close(file);
            }
            checked(libc::mount(null(), root, null(), libc::MS_REC | libc::MS_PRIVATE, null()))?;
            for (path, tree) in &mut self.writable {
                let flags = CLONE_TREE | RECURSIVE | libc::O_CLOEXEC;
                *tree = checked(libc::syscall(libc::SYS_open_tree, here, path.as_ptr(), flags))?;
            }
            checked(libc::syscall(
                libc::SYS_mount_setattr,
                here,
                root,
                RECURSIVE,
                &READ_ONLY,
                size_of_val(&READ_ONLY),
            ))?;
            if !self.layers.is_empty() {
                let tmpfs = c"tmpfs".as_ptr();
                checked(libc::mount(tmpfs, self.store.as_ptr(), tmpfs, 0, c"size=1g".as_ptr().cast()))?;
                checked(libc::chdir(self.store.as_ptr()))?;
            }
            for Layer { folder, upper, work, options } in &self.layers {
                checked(libc::mkdir(upper.as_ptr(), 0o755))?;
                checked(libc::mkdir(work.as_ptr(), 0o755))?;
                // A folder that cannot take a layer stays read-only.
                libc::mount(c"overlay".as_ptr(), folder.as_ptr(), c"overlay".as_ptr(), 0, options.as_ptr().cast());
            }
            for (path, tree) in &self.writable {
                checked(libc::syscall(
                    libc::SYS_move_mount,
                    *tree,
                    c"".as_ptr(),
                    here,
                    path.as_ptr(),
                    FROM_DESCRIPTOR,
                ))?;
            }
            checked(libc::chdir(self.working_directory.as_ptr())).map(drop)
        }
    }
}
