//! The end of a process's output, however much it writes.

use crate::libtest;

const KEPT: usize = 32 * 1024;

#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
        if self.0.len() > 2 * KEPT {
            self.0.drain(..self.0.len() - KEPT);
        }
    }

    /// Whether the last `fresh` bytes completed libtest's word that a test failed.
    pub fn shows_failure(&self, fresh: usize) -> bool {
        let recent = &self.0[self.0.len().saturating_sub(fresh + libtest::FAILED.len())..];
        String::from_utf8_lossy(recent).contains(libtest::FAILED)
    }

    pub fn into_text(self) -> String {
        String::from_utf8_lossy(&self.0).into_owned()
    }
}
