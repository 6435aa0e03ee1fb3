//! Splits the value of a string into words and signs.

use std::ops::Range;

use crate::rule::is_word;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Name,
    Sign,
    Open,
    Close,
    /// Of a format string.
    Field,
    /// The rest are SQL's.
    Parameter,
    Quoted,
    Comment,
}

#[derive(Clone)]
pub struct Word {
    pub kind: Kind,
    /// What a pattern compares.
    pub text: String,
    pub range: Range<usize>,
}

pub fn run(text: &str, from: usize, belongs: impl Fn(char) -> bool) -> usize {
    text.len() - text[from..].trim_start_matches(belongs).len()
}

/// `special` may claim what a text starts with, and says how long that is.
pub fn split(text: &str, has_fields: bool, special: impl Fn(&str) -> Option<(Kind, usize)>) -> Vec<Word> {
    let is_comparing = |c: char| "<>=!|".contains(c);
    let (mut words, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let (kind, length) = special(rest).unwrap_or_else(|| match first {
            '{' | '}' if has_fields && rest[1..].starts_with(first) => (Kind::Sign, 2),
            '{' | '}' if has_fields => (Kind::Field, rest.find('}').map_or(1, |end| end + 1)),
            '(' | '[' | '{' => (Kind::Open, 1),
            ')' | ']' | '}' => (Kind::Close, 1),
            _ if is_word(first) => (Kind::Name, run(rest, 0, is_word)),
            _ if is_comparing(first) => (Kind::Sign, run(rest, 0, is_comparing)),
            _ => (Kind::Sign, first.len_utf8()),
        });
        let start = text.len() - rest.len();
        words.push(Word { kind, text: rest[..length].into(), range: start..start + length });
        rest = rest[length..].trim_start();
    }
    words
}
