//! Starts tests, watches them, and cleans up after them.

#[cfg(target_os = "linux")]
mod confine_linux;
#[cfg(unix)]
mod fork;
mod output;
#[cfg_attr(unix, path = "platform_unix.rs")]
#[cfg_attr(not(unix), path = "platform_other.rs")]
mod platform;
mod scratch;
pub mod spawn;
mod worker;

use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::Duration;

pub use scratch::Scratch;
pub use worker::{Leash, Pool, Worker};

#[derive(Clone, Copy)]
pub enum End {
    Exited(ExitStatus),
    /// Stopped because its output said that a test had failed.
    Failing,
    TimedOut,
}

pub struct Run {
    pub end: End,
    /// The end of standard output and standard error, together.
    pub output: String,
    pub elapsed: Duration,
}

/// What a process may use. The limits on writing hold on Linux.
#[derive(Default)]
pub struct Confinement {
    /// In bytes.
    pub memory: Option<u64>,
    /// The only files and folders that it may change. `None` allows all.
    pub writable: Option<Vec<PathBuf>>,
    /// A folder whose changes only the process sees, and an empty one to keep them in.
    pub overlay: Option<(PathBuf, PathBuf)>,
}

/// Keeps test libraries from varying between runs, shrinking for minutes, or rewriting their expectations.
pub fn tame(command: &mut Command) -> &mut Command {
    let unless_set = [
        ("PROPTEST_RNG_SEED", "0"),
        // Rewritten functions have larger frames.
        ("RUST_MIN_STACK", "8388608"),
    ];
    let always = [
        ("RUST_BACKTRACE", "0"),
        ("PROPTEST_MAX_SHRINK_ITERS", "0"),
        ("PROPTEST_DISABLE_FAILURE_PERSISTENCE", "1"),
        ("INSTA_UPDATE", "no"),
    ];
    command.envs(unless_set.into_iter().filter(|(name, _)| std::env::var_os(name).is_none())).envs(always);
    for name in [
        "RUST_TEST_NOCAPTURE",
        "RUST_TEST_SHUFFLE",
        "UPDATE_EXPECT",
        "INSTA_FORCE_PASS",
        "SNAPSHOTS",
        "TRYBUILD",
        "TRYCMD",
    ] {
        command.env_remove(name);
    }
    command
}
