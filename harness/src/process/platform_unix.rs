//! Process groups and resource limits on Unix.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use mutandis_protocol::BOARD_DESCRIPTOR;

pub use std::os::unix::fs::symlink;

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    std::fs::DirBuilder::new().mode(0o700).create(path)
}

/// Lets the owner empty a folder.
pub fn unlock_folder(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o700))
}

/// On Linux, ends the child even if this process is killed outright. The calling thread must wait for it.
pub fn tie(command: &mut Command) -> &mut Command {
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            Ok(())
        })
    };
    command
}

/// Does not reap the child.
pub fn has_exited(child: &mut Child) -> bool {
    // SAFETY: all zeroes is a valid `siginfo_t`, which `waitid` fills in if the child has exited.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(libc::P_PID, child.id() as libc::id_t, &mut info, libc::WEXITED | libc::WNOHANG | libc::WNOWAIT)
            != 0
            || info.si_signo != 0
    }
}

/// Ends the child and everything that it started.
pub fn sweep(child: &mut Child) {
    // SAFETY: takes no pointers. The leader is our child and not yet reaped, so the id is still its own.
    unsafe { libc::kill(-(child.id() as libc::pid_t), libc::SIGKILL) };
    // It may have left the group, or be gone already.
    let _ = child.kill();
}

pub fn physical_memory() -> Option<u64> {
    // SAFETY: takes no pointers.
    let (pages, size) = unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_PAGESIZE)) };
    u64::try_from(pages).ok()?.checked_mul(size.try_into().ok()?)
}

pub fn share_board(command: &mut Command, board: File) {
    let inherit = move || {
        // SAFETY: takes no pointers. If there is no room for it, the variable still names the board.
        unsafe { libc::dup2(board.as_raw_fd(), BOARD_DESCRIPTOR) };
        Ok(())
    };
    // SAFETY: the closure makes one system call.
    unsafe { command.pre_exec(inherit) };
}

/// In a group of its own, a test never gets the Ctrl-C that is meant for the harness.
pub fn isolate(command: &mut Command, memory: Option<u64>) {
    let limit = move || {
        // A limit of one byte also stops core dumps that go to a pipe.
        for (resource, most) in [(libc::RLIMIT_CORE, Some(1)), (libc::RLIMIT_DATA, memory)] {
            let Some(most) = most.map(|most| most as libc::rlim_t) else { continue };
            // SAFETY: the limit outlives the call, which fails only if a lower one holds already.
            unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
        }
        Ok(())
    };
    // SAFETY: the closure makes system calls only.
    unsafe { command.process_group(0).pre_exec(limit) };
}

/// Undoes the group that [`isolate`] gives, since only the terminal's own group may read from it.
pub fn keep_terminal(command: &mut Command) -> &mut Command {
    // SAFETY: takes no pointers.
    command.process_group(unsafe { libc::getpgrp() })
}
