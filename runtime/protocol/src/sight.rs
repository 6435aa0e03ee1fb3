//! What a probe sees at a site: how each mutant would have fared there, and a few of the values.

use std::fmt;

/// Each field has a bit for each of a site's first eight variants, the lowest for variant 1.
#[derive(Clone, Copy, Default)]
pub struct Sight {
    /// The mutant might have made a difference, if only through a side effect.
    pub infected: u8,
    /// It would have changed the value.
    pub differed: u8,
    /// The probe could not tell whether it would have.
    pub unknown: u8,
}

impl Sight {
    pub const BLIND: Self = Self { infected: u8::MAX, differed: 0, unknown: u8::MAX };

    pub fn of_word(word: u64) -> Self {
        Self { infected: word as u8, differed: (word >> 8) as u8, unknown: (word >> 16) as u8 }
    }

    #[inline(always)]
    pub fn word(self) -> u64 {
        self.infected as u64 | (self.differed as u64) << 8 | (self.unknown as u64) << 16
    }
}

/// How many of a comparison's first visits in a test are sampled.
pub const SAMPLED_VISITS: u64 = 4;

/// The values at one visit. A comparison gives its operands and its result; arithmetic, its
/// operands, its result and the mutant's; a condition or a function, its result.
#[derive(Clone, Copy)]
pub struct Sample {
    pub function: u32,
    pub site: u32,
    pub differed: u8,
    pub values: [Value; 4],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Also the result of an operation that would panic.
    Absent,
    Unsigned,
    Signed,
    Single,
    Double,
    Char,
    Bool,
    Nanoseconds,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Value {
    pub kind: Kind,
    pub bits: u128,
}

impl Value {
    pub const ABSENT: Self = Self { kind: Kind::Absent, bits: 0 };

    pub fn truth(value: bool) -> Self {
        Self { kind: Kind::Bool, bits: value as u128 }
    }

    /// For an integer or a character.
    pub fn plus(self, step: i8) -> Self {
        Self { bits: self.bits.wrapping_add_signed(step.into()), ..self }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let bits = self.bits;
        match self.kind {
            Kind::Absent => write!(out, "an overflow"),
            Kind::Unsigned => write!(out, "{bits}"),
            Kind::Signed => write!(out, "{}", bits as i128),
            Kind::Single => write!(out, "{:?}", f64::from_bits(bits as u64) as f32),
            Kind::Double => write!(out, "{:?}", f64::from_bits(bits as u64)),
            Kind::Char => write!(out, "{:?}", char::from_u32(bits as u32).unwrap_or_default()),
            Kind::Bool => write!(out, "{}", bits != 0),
            Kind::Nanoseconds => write!(out, "{:?}s", bits as f64 / 1e9),
        }
    }
}

impl Sample {
    pub(crate) const WORDS: usize = 10;

    /// `put` takes the place of a word, and the word. The first comes last, and is never zero.
    pub(crate) fn write(&self, put: impl Fn(usize, u64)) {
        let (mut kinds, mut place) = (1 << 8 | self.differed as u64, 0);
        while place < 4 {
            let Value { kind, bits } = self.values[place];
            kinds |= (kind as u64) << (16 + 8 * place);
            put(2 + 2 * place, bits as u64);
            put(3 + 2 * place, (bits >> 64) as u64);
            place += 1;
        }
        put(1, (self.function as u64) << 32 | self.site as u64);
        put(0, kinds);
    }

    /// `None` if a process ended while it wrote the sample.
    pub(crate) fn read(get: impl Fn(usize) -> u64) -> Option<Self> {
        use Kind::*;
        let (kinds, site) = (get(0), get(1));
        let value = |place: usize| Value {
            kind: [Absent, Unsigned, Signed, Single, Double, Char, Bool, Nanoseconds]
                [(kinds >> (16 + 8 * place)) as usize % 8],
            bits: get(2 + 2 * place) as u128 | (get(3 + 2 * place) as u128) << 64,
        };
        let values = [value(0), value(1), value(2), value(3)];
        (kinds != 0).then_some(Self { function: (site >> 32) as u32, site: site as u32, differed: kinds as u8, values })
    }
}
