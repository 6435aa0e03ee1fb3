//! A string literal's value, and where each byte of it is spelled.

use std::ops::Range;

pub struct Literal<'a> {
    pub spelling: &'a str,
    pub value: String,
    /// For each byte of the value.
    places: Vec<Range<usize>>,
}

/// The character, if any, and the length of the escape that `text` starts with.
fn unescape(text: &str) -> Option<(Option<char>, usize)> {
    let coded = |digits: &str, length| {
        Some((Some(char::from_u32(u32::from_str_radix(&digits.replace('_', ""), 16).ok()?)?), length))
    };
    match text[1..].chars().next()? {
        'n' => Some((Some('\n'), 2)),
        'r' => Some((Some('\r'), 2)),
        't' => Some((Some('\t'), 2)),
        '0' => Some((Some('\0'), 2)),
        itself @ ('\\' | '\'' | '"') => Some((Some(itself), 2)),
        'x' => coded(text.get(2..4)?, 4),
        'u' => text.find('}').and_then(|end| coded(text.get(3..end)?, end + 1)),
        '\n' | '\r' => Some((None, text.len() - text[1..].trim_ascii_start().len())),
        _ => None,
    }
}

impl<'a> Literal<'a> {
    /// `None` if it is not one valid string.
    pub fn read(spelling: &'a str) -> Option<Self> {
        let (mut place, end) = (spelling.find('"')? + 1, spelling.rfind('"')?);
        let mut literal = Self { spelling, value: String::new(), places: Vec::new() };
        while let Some(first) = spelling.get(place..end)?.chars().next() {
            let (character, length) = match first {
                '\\' if !literal.is_raw() => unescape(&spelling[place..end])?,
                _ => (Some(first), first.len_utf8()),
            };
            literal.value.extend(character);
            literal.places.resize(literal.value.len(), place..place + length);
            place += length;
        }
        Some(literal)
    }

    fn is_raw(&self) -> bool {
        self.spelling.starts_with('r')
    }

    /// Where a part of the value, which is not empty, is spelled.
    pub fn locate(&self, part: &Range<usize>) -> Range<usize> {
        self.places[part.start].start..self.places[part.end - 1].end
    }

    /// `text` as it is spelled inside this literal.
    pub fn escape(&self, text: &str) -> String {
        let escaped = |c: char| if c == '\'' || self.is_raw() { c.to_string() } else { c.escape_debug().to_string() };
        text.chars().map(escaped).collect()
    }
}
