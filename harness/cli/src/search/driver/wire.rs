//! The files between the search and its driver. Both are compiled with this.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// How far an input got with a goal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Entered,
    Reached,
    /// The mutant might have made a difference.
    Infected,
    /// It would have changed a value.
    Differed,
}

impl Level {
    pub const ALL: [Self; 4] = [Self::Entered, Self::Reached, Self::Infected, Self::Differed];
}

/// What opens each record of the driver's answer.
pub mod tag {
    /// The arguments are built, and the call starts.
    pub const CALL: usize = 0;
    pub const VALUE: usize = 1;
    pub const LONG: usize = 2;
    pub const PANIC: usize = 3;
    /// The input is done with. What the probe saw follows.
    pub const END: usize = 4;
}

pub fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// The driver's exit code when an input has taken too long.
pub const LATE: i32 = 99;

/// Features are numbers below this.
pub const FEATURES: usize = 1 << 22;

#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn number(&mut self, number: usize) {
        self.0.extend_from_slice(&(number as u32).to_le_bytes());
    }

    pub fn wide(&mut self, number: i128) {
        self.0.extend_from_slice(&number.to_le_bytes());
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len());
        self.0.extend_from_slice(bytes);
    }

    pub fn list<T>(&mut self, items: &[T], put: impl Fn(&mut Self, &T)) {
        self.number(items.len());
        items.iter().for_each(|item| put(self, item));
    }
}

/// Each method gives `None` at the end, which a crash may have cut short.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*taken)
    }

    pub fn number(&mut self) -> Option<usize> {
        Some(u32::from_le_bytes(self.take()?) as usize)
    }

    pub fn wide(&mut self) -> Option<i128> {
        Some(i128::from_le_bytes(self.take()?))
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        let (taken, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        Some(taken)
    }

    pub fn list<T>(&mut self, get: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| get(self)).collect()
    }
}
