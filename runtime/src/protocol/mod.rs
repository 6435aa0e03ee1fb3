//! Where the harness and a test process meet. Not a public interface.

mod board;

pub use board::{Board, Ending, Mode, Region, Shape};

/// Holds the path of the [`Board`]. It does nothing unless a harness has written that file.
pub const BOARD_VARIABLE: &str = "MUTANDIS_BOARD";

/// The board again, for programs that a test starts with an empty environment.
pub const BOARD_DESCRIPTOR: i32 = 199;

/// Opens and closes a function's entry in a listing, which shares standard output with libtest.
pub const ENTRY_MARK: char = '\u{1d}';

/// The first argument of a test binary that should become a fork server.
pub const SERVE_ARGUMENT: &str = "--mutandis-serve";

/// The fork server's greeting, if it can serve.
pub const READY: u8 = 1;

/// Loops report once in this many turns, and functions once in this many calls.
pub const TURNS_PER_TICK: u64 = 64;

/// The fork server's answer when a child has ended.
#[derive(Clone, Copy)]
pub struct Finished {
    pub wait_status: i32,
}

impl Finished {
    pub const SIZE: usize = size_of::<i32>();

    pub fn to_bytes(self) -> [u8; Self::SIZE] {
        self.wait_status.to_ne_bytes()
    }

    pub fn from_bytes(bytes: [u8; Self::SIZE]) -> Self {
        Self { wait_status: i32::from_ne_bytes(bytes) }
    }
}

/// Frames the arguments of one child: a length, then each argument with a NUL after it.
/// A frame with no arguments asks the server to end the running child.
pub fn request(arguments: &[&str]) -> Vec<u8> {
    let length: usize = arguments.iter().map(|argument| argument.len() + 1).sum();
    let mut frame = length.to_ne_bytes().to_vec();
    for argument in arguments {
        frame.extend_from_slice(argument.as_bytes());
        frame.push(0);
    }
    frame
}
