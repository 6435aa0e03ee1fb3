//! The fork server: starts a child for each request, and sweeps up after it.
//!
//! The parent never runs a test, so every child starts as a fresh process would.

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::time::Duration;

use crate::{Finished, READY};

/// Forks for each request on standard input, and returns it in the child. The server itself returns only to end.
pub fn serve() -> io::Result<Vec<u8>> {
    let mut control = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let null = File::open("/dev/null")?;
    // SAFETY: both descriptors are open.
    unsafe { libc::dup2(null.as_raw_fd(), libc::STDIN_FILENO) };
    // An earlier initialiser may have started threads, which a fork would lose.
    if crate::threads() != Some(1) {
        return Err(io::ErrorKind::Unsupported.into());
    }
    watch(std::process::id() as libc::pid_t)?;
    // SAFETY: takes no pointers. Whatever a test starts stays below this process, however it detaches.
    unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong) };
    control.write_all(&[READY])?;
    loop {
        let mut length = [0; size_of::<usize>()];
        control.read_exact(&mut length)?;
        let mut request = vec![0; usize::from_ne_bytes(length)];
        control.read_exact(&mut request)?;
        if request.is_empty() {
            continue;
        }
        // SAFETY: the process has one thread.
        let child = unsafe { libc::fork() };
        if child < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: takes no pointers. Both sides call it, so the group exists whichever runs first.
        unsafe { libc::setpgid(child, child) };
        if child == 0 {
            // SAFETY: takes no pointers.
            unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) };
            return Ok(request);
        }
        let waited = wait_for_either(child, &control);
        let finished = sweep(child);
        waited?;
        control.write_all(finished.to_bytes().as_flattened())?;
    }
}

fn watch(process: libc::pid_t) -> io::Result<OwnedFd> {
    // SAFETY: takes no pointers.
    match unsafe { libc::syscall(libc::SYS_pidfd_open, process, 0) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the call returned a new descriptor that nothing else owns.
        descriptor => Ok(unsafe { OwnedFd::from_raw_fd(descriptor as c_int) }),
    }
}

/// Returns when the child ends, or when the harness speaks or dies.
fn wait_for_either(child: libc::pid_t, control: &File) -> io::Result<()> {
    let child = watch(child)?;
    let mut watched =
        [child.as_raw_fd(), control.as_raw_fd()].map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
    // SAFETY: the array holds two entries.
    match unsafe { libc::poll(watched.as_mut_ptr(), 2, -1) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Ends the child and everything that it started.
fn sweep(child: libc::pid_t) -> Finished {
    let mut wait_status = 0;
    // SAFETY: all zeroes is a valid `rusage`. The child is not yet reaped, so its id names no other process or group.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::kill(-child, libc::SIGKILL);
        libc::kill(child, libc::SIGKILL);
        libc::wait4(child, &mut wait_status, 0, &mut usage);
        usage
    };
    while end_orphans() {}
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Finished {
        wait_status,
        peak_memory: usage.ru_maxrss as u64 * 1024,
        processor_time: time(usage.ru_utime) + time(usage.ru_stime),
    }
}

/// Says whether there were any. Their own children then come to this process in turn.
fn end_orphans() -> bool {
    // SAFETY: a null status is allowed.
    match unsafe { libc::waitpid(-1, std::ptr::null_mut(), libc::WNOHANG) } {
        -1 => return false,
        0 => {}
        _ => return true,
    }
    let orphans = std::fs::read_to_string("/proc/thread-self/children").unwrap_or_default();
    // SAFETY: each is a child that is not yet reaped, so its id names no other process.
    let end = |&orphan: &libc::pid_t| unsafe {
        libc::kill(orphan, libc::SIGKILL) == 0 && libc::waitpid(orphan, std::ptr::null_mut(), 0) == orphan
    };
    orphans.split_whitespace().flat_map(str::parse).filter(end).count() > 0
}
