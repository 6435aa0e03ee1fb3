//! Where the harness and a test process meet. Not a public interface.
//!
//! It is a crate of its own so that the harness need not wait for the attribute to be built.

// As a path dependency, the crate is under the lints of its user's `rustflags`.
#![allow(unsafe_code)]

mod board;
pub mod quick;
#[cfg(target_os = "linux")]
mod server;
mod sight;

use std::ffi::OsStr;
use std::time::Duration;

#[cfg(target_os = "linux")]
pub use crate::server::serve;
pub use board::{Board, Ending, Mode, PROBING, Region, Shape};
pub use sight::{Kind, SAMPLED_VISITS, Sample, Sight, Value};

/// Holds the path of the [`Board`]. It does nothing unless a harness has written that file.
pub const BOARD_VARIABLE: &str = "MUTANDIS_BOARD";

/// The board again, for programs that a test starts with an empty environment.
pub const BOARD_DESCRIPTOR: i32 = 199;

/// Gives the threads of tests eight times their usual stack: in a debug build, a rewritten function can have that much larger a frame.
pub const LARGER_STACKS: (&str, &str) = ("RUST_MIN_STACK", "16777216");

/// Opens and closes a function's entry in a listing, which shares standard output with libtest.
pub const ENTRY_MARK: char = '\u{1d}';

/// The first argument of a test binary that should become a fork server.
pub const SERVE_ARGUMENT: &str = "--mutandis-serve";

/// Later arguments, which let a fork server spend memory on quicker children: for its code, and for a long list of tests.
pub const PACK_ARGUMENT: &str = "--mutandis-pack";
pub const WIDEN_ARGUMENT: &str = "--mutandis-widen";

/// The fork server's greeting, if it can serve.
pub const READY: u8 = 1;

/// Counter 0 of a function counts its calls, and those of its closures. The others count turns of its loops.
pub const CALL_COUNTER: usize = 0;

/// The fork server's answer when a child has ended.
#[derive(Clone, Copy)]
pub struct Finished {
    pub wait_status: i32,
    /// Resident, in bytes.
    pub peak_memory: u64,
    pub processor_time: Duration,
}

impl Finished {
    pub fn to_bytes(self) -> [[u8; 8]; 3] {
        [self.wait_status as u64, self.peak_memory, self.processor_time.as_micros() as u64].map(u64::to_ne_bytes)
    }

    pub fn from_bytes(bytes: [[u8; 8]; 3]) -> Self {
        let [wait_status, peak_memory, microseconds] = bytes.map(u64::from_ne_bytes);
        Self { wait_status: wait_status as i32, peak_memory, processor_time: Duration::from_micros(microseconds) }
    }
}

/// Frames the arguments of one child: a length, then each argument with a NUL after it.
/// A frame with no arguments asks the server to end the running child.
pub fn request(arguments: &[&OsStr]) -> Vec<u8> {
    let length: usize = arguments.iter().map(|argument| argument.len() + 1).sum();
    let mut frame = length.to_ne_bytes().to_vec();
    for argument in arguments {
        frame.extend_from_slice(argument.as_encoded_bytes());
        frame.push(0);
    }
    frame
}

/// How many threads the process has, where the system says. It does not allocate.
pub fn threads() -> Option<u64> {
    #[cfg(target_os = "linux")]
    return std::os::unix::fs::MetadataExt::nlink(&std::fs::metadata("/proc/self/task").ok()?).checked_sub(2);
    #[cfg(not(target_os = "linux"))]
    None
}
