//! Makes up numbers and characters, and changes them a little.

use super::Generator;
use crate::search::api::ty::Ty;
use crate::search::term::bounds;

const FLOATS: [f64; 12] = [0.0, 1.0, -1.0, 0.5, 2.0, -0.5, 0.1, 100.0, 1e-6, 1e9, -2.5, 10.0];
const RARE_FLOATS: [f64; 3] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];

/// Of each length in UTF-8, with and without case, blank or not, and at the edges of ASCII and of a byte.
const ODD_CHARS: &str = " \t\n\r\0\"'\\\u{7f}\u{80}\u{a0}éÉßµÿĀяİ٣\u{301}\u{2003}香€😀";

impl Generator<'_> {
    pub fn integer(&mut self) -> i128 {
        let near = self.rng.i128(-1..=1);
        match self.rng.u8(..20) {
            0..=4 => self.rng.i128(0..=3),
            5..=6 => self.rng.i128(-4..=20),
            7..=12 => self.known_integer().saturating_add(near),
            13 => self.known_integer().saturating_mul(self.known_integer()).saturating_add(near),
            14 => self.limit(),
            15 => 10i128.pow(self.rng.u32(1..=20)) + near,
            16 => self.limit() / self.known_integer().max(1) + near,
            17 => -self.integer(),
            _ => (self.rng.u64(..) >> self.rng.u32(..64)).into(),
        }
    }

    /// The greatest value of some type, or one beside it.
    pub fn limit(&mut self) -> i128 {
        (1 << self.rng.choice([7, 8, 15, 16, 31, 32, 32, 63, 64, 64, 64]).unwrap_or(0))
            - self.rng.choice([0, 1, 1, 2]).unwrap_or(1)
    }

    pub fn known_integer(&mut self) -> i128 {
        self.pool.integers.any(&mut self.rng).unwrap_or(2)
    }

    pub fn other_integer(&mut self, value: i128) -> i128 {
        let sign = if self.rng.bool() { 1 } else { -1 };
        match self.rng.u8(..16) {
            0..=2 => value.saturating_add(sign),
            3 => value.saturating_add(sign * self.rng.i128(2..=16)),
            4..=6 => value.saturating_add(
                self.known_integer().saturating_mul(sign * (1 + (self.rng.i128(0..400) >> self.rng.u8(..12)))),
            ),
            7 => value.saturating_add(self.integer().saturating_mul(sign)),
            8 => value ^ 1 << self.rng.u32(..=(value | 1).unsigned_abs().ilog2().min(120) + 1),
            9 => value.saturating_mul(self.rng.choice([2, 10, -1]).unwrap_or(2)),
            10 => value / self.rng.choice([2, 10]).unwrap_or(2),
            11 => (value - value % self.known_integer().max(1)).saturating_sub(self.rng.i128(0..=1)),
            12..=14 => {
                // What was compared may be this value, counted in other units.
                let scale = if self.rng.bool() { 1 } else { self.known_integer().saturating_mul(sign) };
                self.comparison()
                    .map_or(0, |[from, to]| value.saturating_add(to.saturating_sub(from).saturating_mul(scale)))
            }
            _ => self.integer(),
        }
    }

    /// A value that the code saw, and one at the edge of what it was compared with.
    pub fn comparison(&mut self) -> Option<[i128; 2]> {
        let mut pair = *self.rng.choice(&self.comparisons)?;
        pair.rotate_left(usize::from(self.rng.u8(..4) == 0));
        Some([pair[0], pair[1].saturating_add(self.rng.choice([-1, 0, 0, 1])?)])
    }

    pub fn fit(&mut self, value: i128, ty: &Ty) -> i128 {
        let (least, most) = bounds(ty);
        match self.rng.u8(..50) {
            0 => most - self.rng.i128(0..=1),
            1 => least,
            _ if (least..=most).contains(&value) => value,
            2..=15 => value.clamp(least, most),
            _ => value.rem_euclid(most.saturating_add(1)) % if value < 0 { 20 } else { i128::MAX },
        }
    }

    pub fn float(&mut self) -> f64 {
        match self.rng.u8(..40) {
            0 => self.rng.choice(RARE_FLOATS).unwrap_or_default(),
            1..=12 => self.pool.floats.any(&mut self.rng).unwrap_or_default(),
            13..=20 => self.rng.choice(FLOATS).unwrap_or_default(),
            21..=26 => self.integer().clamp(-1 << 32, 1 << 32) as f64,
            _ => f64::from(self.rng.i32(-200..=400)) / self.rng.choice([1.0, 4.0, 10.0, 100.0]).unwrap_or(1.0),
        }
    }

    pub fn other_float(&mut self, value: f64) -> f64 {
        let changed = match self.rng.u8(..6) {
            0 => -value,
            1 => value * self.rng.choice([0.5, 2.0, 10.0, 0.1]).unwrap_or(2.0),
            2 | 3 => value + self.rng.choice([1.0, -1.0, 0.5, -0.5, 0.01, -0.01]).unwrap_or(1.0),
            _ => return self.float(),
        };
        (changed * 1e6).round() / 1e6
    }

    pub fn char(&mut self) -> char {
        let known = match self.rng.u8(..12) {
            0..=2 => self.pool.chars.any(&mut self.rng),
            3 => self.pool.chars.any(&mut self.rng).and_then(|c| self.neighbour(c)),
            4 => self.pool.texts.any(&mut self.rng).and_then(|text| self.rng.choice(Vec::from_iter(text.chars()))),
            5 => self.rng.choice(Vec::from_iter(ODD_CHARS.chars())),
            6 => char::from_u32(self.rng.u32(0x430..0x450) + self.rng.choice([0, 0x4a00]).unwrap_or(0)),
            7 => Some(self.rng.char(' '..='~')),
            8 => Some(self.rng.digit(10)),
            9 => Some(self.rng.alphabetic()),
            _ => None,
        };
        known.unwrap_or_else(|| self.rng.char('a'..='d'))
    }

    pub fn neighbour(&mut self, c: char) -> Option<char> {
        char::from_u32(u32::from(c).checked_add_signed(self.rng.choice([-1, 1])?)?)
    }
}
