//! An input: a call, and how each of its arguments is built.

use super::api::ty::Ty;
use super::driver::wire::Writer;
use super::plan::Plan;

#[derive(Clone, PartialEq, Debug)]
pub enum Term {
    Integer(i128),
    Float(f64),
    Char(char),
    Text(String),
    List(Vec<Term>),
    /// An operation of the plan, and its inputs.
    Made(usize, Vec<Term>),
}

/// The way down to a part, and its type.
pub type Place<'a> = (Vec<usize>, &'a Ty);

impl Term {
    pub fn children(&self) -> &[Self] {
        if let Self::List(children) | Self::Made(_, children) = self { children } else { &[] }
    }

    /// The root of a whole input.
    pub fn operation(&self) -> usize {
        if let Self::Made(operation, _) = self { *operation } else { 0 }
    }

    pub fn at(&self, path: &[usize]) -> &Self {
        path.iter().fold(self, |term, &step| &term.children()[step])
    }

    pub fn at_mut(&mut self, path: &[usize]) -> &mut Self {
        match (self, path) {
            (Self::List(children) | Self::Made(_, children), [step, rest @ ..]) => children[*step].at_mut(rest),
            (term, _) => term,
        }
    }

    pub fn with(&self, path: &[usize], part: Self) -> Self {
        let mut whole = self.clone();
        *whole.at_mut(path) = part;
        whole
    }

    /// Every part of a whole input, outer ones first.
    pub fn places<'a>(&self, plan: &'a Plan) -> Vec<Place<'a>> {
        let mut places = Vec::new();
        self.collect(None, &[], plan, &mut places);
        places
    }

    fn collect<'a>(&self, ty: Option<&'a Ty>, path: &[usize], plan: &'a Plan, places: &mut Vec<Place<'a>>) {
        for (step, child) in self.children().iter().enumerate() {
            let ty = match self {
                Self::Made(operation, _) => &plan.operations[*operation].inputs[step],
                _ => ty.and_then(Ty::item).expect("a list is a vector"),
            };
            let path = [path, &[step]].concat();
            places.push((path.clone(), ty));
            child.collect(Some(ty), &path, plan, places);
        }
    }

    pub fn any(&self, holds: &impl Fn(&Self) -> bool) -> bool {
        holds(self) || self.children().iter().any(|child| child.any(holds))
    }

    pub fn largest_number(&self) -> u128 {
        let own = if let Self::Integer(value) = self { value.unsigned_abs() } else { 0 };
        self.children().iter().map(Self::largest_number).fold(own, u128::max)
    }

    /// Shrinking lowers this, and so ends.
    pub fn rank(&self) -> (u64, u128) {
        fn sum(term: &Term) -> u128 {
            term.children()
                .iter()
                .map(sum)
                .fold(if term.children().is_empty() { term.largest_number() } else { 0 }, u128::saturating_add)
        }
        (self.size(), sum(self))
    }

    /// Roughly the effort of reading it.
    pub fn size(&self) -> u64 {
        let of_char = |c: char| match c {
            'a'..='c' | '0'..='1' => 40 + u64::from(c) % 16,
            'd'..='z' | '2'..='9' => 44,
            ' '..='~' => 46,
            _ if c.is_alphabetic() => 60,
            _ => 120,
        };
        let own = match self {
            Self::Integer(value) => {
                u64::from(128 - value.unsigned_abs().leading_zeros()) * 8
                    + u64::from(*value < 0)
                    + digits(&value.to_string())
            }
            Self::Float(value) if !value.is_finite() => 1000,
            Self::Float(value) => 20 * format!("{value:?}").len() as u64 + digits(&value.to_string()),
            Self::Char(c) => of_char(*c),
            Self::Text(text) => text.chars().map(of_char).sum(),
            Self::List(items) => 40 * items.len() as u64,
            Self::Made(..) => 150,
        };
        own + self.children().iter().map(Self::size).sum::<u64>()
    }

    pub fn encode(&self, out: &mut Writer) {
        match self {
            Self::Integer(value) => out.wide(*value),
            Self::Float(value) => out.wide(value.to_bits().into()),
            Self::Char(c) => out.number(*c as usize),
            Self::Text(text) => out.bytes(text.as_bytes()),
            Self::List(items) => out.number(items.len()),
            Self::Made(operation, _) => out.number(*operation),
        }
        self.children().iter().for_each(|child| child.encode(out));
    }
}

/// Round numbers read more easily.
fn digits(number: &str) -> u64 {
    number.bytes().filter(|digit| (b'1'..=b'9').contains(digit)).count() as u64
}

/// The least and the greatest value of a type of integers, as far as a term can hold them.
pub fn bounds(ty: &Ty) -> (i128, i128) {
    let Ty::Integer(name) = ty else { return (0, 40) };
    let bits = name[1..].parse().unwrap_or(usize::BITS);
    match name.starts_with('i') {
        true => (i128::MIN >> (128 - bits), i128::MAX >> (128 - bits)),
        false => (0, i128::MAX >> 127u32.saturating_sub(bits)),
    }
}
