//! Turns Ctrl-C and its kin into a request, which whatever watches a process notices.

use std::os::unix::process::parent_id;
use std::sync::atomic::{AtomicI32, AtomicU32, Ordering::Relaxed};

static SIGNAL: AtomicI32 = AtomicI32::new(0);

/// The cargo that started this process, or 0. It passes no signal on when it is ended.
static CARGO: AtomicU32 = AtomicU32::new(0);

/// A process that is not the parent, and whose end is a request too; or 0.
static FOLLOWED: AtomicU32 = AtomicU32::new(0);

pub fn parent() -> u32 {
    parent_id()
}

/// Takes the end of this process for a request, in place of the parent's. 0 stands for none.
pub fn follow(process: u32) {
    CARGO.store(0, Relaxed);
    FOLLOWED.store(process, Relaxed);
}

pub fn listen() {
    extern "C" fn on_signal(signal: libc::c_int) {
        SIGNAL.store(signal, Relaxed);
    }
    if std::env::var_os("CARGO_MANIFEST_DIR").is_some() {
        CARGO.store(parent_id(), Relaxed);
    }
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler only stores to an atomic. A signal that was ignored stays so.
        unsafe {
            if libc::signal(signal, on_signal as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

pub fn is_requested() -> bool {
    let (cargo, followed) = (CARGO.load(Relaxed), FOLLOWED.load(Relaxed));
    // SAFETY: takes no pointers. Signal 0 only asks whether the process exists.
    let has_ended = || unsafe { libc::kill(followed as libc::pid_t, 0) } != 0;
    SIGNAL.load(Relaxed) != 0 || cargo != 0 && cargo != parent_id() || followed != 0 && has_ended()
}

/// Ends the process as the signal would have, if one came.
pub fn obey() {
    if let signal @ 1.. = SIGNAL.load(Relaxed) {
        // SAFETY: takes no pointers.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}
