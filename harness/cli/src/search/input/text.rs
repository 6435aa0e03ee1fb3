//! Makes up text, and changes it in the ways that matter to a parser.

use std::ops::Range;

use super::Generator;
use super::pool::Tier;

/// In characters.
pub const LONGEST: usize = 300;

/// Each stretch of characters of one kind.
fn runs(text: &[char], is_wanted: impl Fn(&char) -> bool) -> Vec<Range<usize>> {
    let mut start = 0;
    let all = text.chunk_by(|one, other| is_wanted(one) == is_wanted(other)).map(|run| {
        start += run.len();
        start - run.len()..start
    });
    all.filter(|run| is_wanted(&text[run.start])).collect()
}

/// A printable ASCII character as a letter of another script, where ASCII would start at `script`.
fn transliterate(c: char, script: Option<u32>) -> char {
    script.filter(|_| c.is_ascii_graphic()).and_then(|start| char::from_u32(start + u32::from(c))).unwrap_or(c)
}

impl Generator<'_> {
    /// Latin, Cyrillic, or some stretch of the Chinese characters.
    fn script(&mut self) -> Option<u32> {
        let chinese = self.rng.u32(0x4e00..0x9000);
        self.rng.choice([0x100, 0x3cf, 0x4e00, chinese])
    }

    pub fn text(&mut self) -> String {
        let known = match self.rng.u8(..10) {
            0..=4 => self.rng.choice(self.pool.texts.of(Tier::Examples)).cloned(),
            5 => self.pool.texts.any(&mut self.rng),
            6 => Some((0..self.rng.usize(1..=4)).map(|_| self.piece()).collect()),
            _ => None,
        };
        known.unwrap_or_else(|| {
            let (size, script) = (self.rng.usize(1..=16), self.script().filter(|_| self.rng.u8(..3) == 0));
            let alphabet: Vec<_> = (0..size).map(|_| self.char()).map(|c| transliterate(c, script)).collect();
            match self.rng.u8(..4) {
                0 => ('a'..='z').cycle().take(self.length() + size / 2).map(|c| transliterate(c, script)).collect(),
                _ => (0..self.length()).filter_map(|_| self.rng.choice(&alphabet)).collect(),
            }
        })
    }

    /// A token of some grammar.
    fn piece(&mut self) -> String {
        match self.rng.u8(..6) {
            0 | 1 => self.word(),
            2 => self.integer().unsigned_abs().to_string(),
            _ => self.char().into(),
        }
    }

    fn word(&mut self) -> String {
        let words = std::iter::repeat_with(|| self.pool.texts.any(&mut self.rng)).take(4).flatten();
        words.into_iter().find(|word| word.len() <= 16).unwrap_or_else(|| "a".into())
    }

    /// Mostly a short one.
    pub fn stretch(&mut self, length: usize) -> Range<usize> {
        let start = self.rng.usize(..=length);
        let most = self.rng.choice([1, 1, 2, 4, length]).unwrap_or(1);
        start..length.min(start + self.rng.usize(1..=most.max(1)))
    }

    /// An edge of a token is a likelier place than its middle.
    fn gap(&mut self, text: &[char]) -> usize {
        let edges = runs(text, |c| c.is_alphanumeric()).into_iter().flat_map(|run| [run.start, run.end]);
        let edges: Vec<_> = edges.chain([0, text.len(), text.len()]).collect();
        if self.rng.bool() { self.rng.usize(..=text.len()) } else { self.rng.choice(edges).unwrap_or(0) }
    }

    /// `sibling` is another text of the same input.
    pub fn other_text(&mut self, text: &str, sibling: Option<&str>) -> String {
        let mut text: Vec<_> = text.chars().collect();
        let (gap, piece) = (self.gap(&text), self.piece());
        let (range, replacement) = self.edit(&text, sibling).unwrap_or((gap..gap, piece));
        text.splice(range, replacement.chars());
        text.into_iter().take(LONGEST).collect()
    }

    fn edit(&mut self, text: &[char], sibling: Option<&str>) -> Option<(Range<usize>, String)> {
        let (gap, stretch) = (self.gap(text), self.stretch(text.len()));
        let one = text.get(stretch.start).map(|&c| (stretch.start..stretch.start + 1, c));
        let of = |range: Range<usize>| String::from_iter(&text[range]);
        Some(match self.rng.u8(..27) {
            0 | 1 => (stretch, String::new()),
            2 => (self.rng.choice([0..gap, gap..text.len()])?, String::new()),
            3 | 4 => (one?.0, self.char().into()),
            5 => (one.clone()?.0, self.neighbour(one?.1)?.into()),
            6 => {
                (stretch.clone(), if self.rng.bool() { of(stretch).to_uppercase() } else { of(stretch).to_lowercase() })
            }
            7 => (stretch.start..stretch.start + 2, text.get(stretch.start..stretch.start + 2)?.iter().rev().collect()),
            8 => (gap..gap, of(stretch)),
            9 => (stretch.clone(), of(stretch).repeat(self.length().max(2))),
            10 | 11 => (self.rng.choice(runs(text, |c| c.is_alphabetic()))?, self.word()),
            12 => (self.rng.choice(runs(text, |c| c.is_alphanumeric()))?, self.piece()),
            13 => (self.rng.choice(runs(text, |c| !c.is_alphanumeric()))?, self.piece()),
            14..=17 => {
                let digits = self.rng.choice(runs(text, char::is_ascii_digit))?;
                let value = of(digits.clone()).parse().unwrap_or(0);
                let value = if self.rng.u8(..6) == 0 { self.limit() } else { self.other_integer(value) }.unsigned_abs();
                let width = if self.rng.bool() { digits.len() } else { 0 };
                (digits, format!("{value:0width$}"))
            }
            18 | 19 => {
                let donor: Vec<_> =
                    sibling.filter(|_| self.rng.bool()).map_or_else(|| self.text(), String::from).chars().collect();
                let from = self.gap(&donor);
                match self.rng.u8(..3) {
                    0 => (gap..text.len(), donor[from..].iter().collect()),
                    1 => (0..gap, donor[..from].iter().collect()),
                    _ => (text.len()..text.len(), self.char().to_string() + &String::from_iter(donor)),
                }
            }
            20 => {
                // What follows a prefix of marks, as `1.2` does in `>=1.2`.
                let start = text.iter().position(|c| c.is_alphanumeric()).unwrap_or(text.len());
                (start..text.len(), sibling?.trim_start_matches(|c: char| !c.is_alphanumeric()).into())
            }
            21..=23 => self.follow_comparison(text)?,
            24 => {
                let (range, script) = (self.rng.choice([stretch, 0..text.len()])?, self.script());
                (range.clone(), text[range].iter().map(|&c| transliterate(c, script)).collect())
            }
            _ => return None,
        })
    }

    /// Finds a value that the code compared, as a number, a character or a length, and moves it to the other side.
    fn follow_comparison(&mut self, text: &[char]) -> Option<(Range<usize>, String)> {
        let [from, to] = self.comparison()?;
        let mut edits = Vec::new();
        for digits in runs(text, char::is_ascii_digit).into_iter().filter(|_| to >= 0) {
            let (width, is_it) = (digits.len(), String::from_iter(&text[digits.clone()]).parse() == Ok(from));
            edits.extend(is_it.then(|| (digits, format!("{to:0width$}"))));
        }
        if let Some(c) = u32::try_from(to).ok().and_then(char::from_u32) {
            let places = (0..text.len()).filter(|&place| text[place] as i128 == from);
            edits.extend(places.map(|place| (place..place + 1, c.into())));
        }
        let tokens = runs(text, |c| c.is_alphanumeric()).into_iter().chain(std::iter::once(0..text.len()));
        for token in tokens.filter(|token| token.len() as i128 == from && (0..=LONGEST as i128).contains(&to)) {
            let filler = std::iter::repeat(text[token.clone()].last().unwrap_or(&'a'));
            edits.push((token.clone(), text[token].iter().chain(filler).take(to as usize).collect()));
        }
        self.rng.choice(edits)
    }
}
