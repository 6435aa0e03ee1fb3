//! Splits text into Rust's tokens, and says where each is. The compiler's own lexer gives a macro no positions.

use super::Fault;
use crate::rule::is_word;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    /// `$name`, `$..name` or `$..`.
    Hole,
    String,
    /// A character or a lifetime.
    Quoted,
    Symbol,
    Open,
    Close,
    /// A line that starts with `///`.
    Advice,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub offset: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.offset + self.text.len()
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault { offset: self.offset, message: message.into() }
    }
}

fn word(text: &str) -> usize {
    text.find(|c| !is_word(c)).unwrap_or(text.len())
}

/// `text` starts with its opening quote.
fn quoted(text: &str) -> Option<usize> {
    let (bytes, mut place) = (text.as_bytes(), 1);
    while *bytes.get(place)? != bytes[0] {
        place += if bytes[place] == b'\\' { 2 } else { 1 };
    }
    Some(place + 1)
}

fn block_comment(text: &str) -> Option<usize> {
    let (mut depth, mut place) = (0, 0);
    loop {
        (depth, place) = match text.as_bytes().get(place..place + 2)? {
            b"/*" => (depth + 1, place + 2),
            b"*/" if depth == 1 => return Some(place + 2),
            b"*/" => (depth - 1, place + 2),
            _ => (depth, place + 1),
        };
    }
}

/// The kind, if it is no comment, and the length of what `rest` starts with.
fn next(rest: &str, first: char) -> Result<(Option<Kind>, usize), String> {
    const OPEN_STRING: &str = "this string is never closed";
    let (kind, length) = match first {
        '/' if rest.starts_with("//") => {
            let is_advice = rest.starts_with("///") && !rest.starts_with("////");
            return Ok((is_advice.then_some(Kind::Advice), rest.find('\n').unwrap_or(rest.len())));
        }
        '/' if rest.starts_with("/*") => return Ok((None, block_comment(rest).ok_or("this comment is never closed")?)),
        '"' => (Kind::String, quoted(rest).ok_or(OPEN_STRING)?),
        '\'' if rest[1..].starts_with('\\') || rest.chars().nth(2) == Some('\'') => {
            (Kind::Quoted, quoted(rest).ok_or("this character is never closed")?)
        }
        '\'' => (Kind::Quoted, 1 + word(&rest[1..])),
        '$' => {
            let sign = if rest.starts_with("$..") { 3 } else { 1 };
            (Kind::Hole, sign + word(&rest[sign..]))
        }
        '(' | '[' | '{' => (Kind::Open, 1),
        ')' | ']' | '}' => (Kind::Close, 1),
        _ if is_word(first) => {
            let (prefix, after) = rest.split_at(word(rest));
            let hashes = &after[..after.len() - after.trim_start_matches('#').len()];
            match (prefix, after[hashes.len()..].strip_prefix('"')) {
                ("r" | "br" | "cr", Some(inside)) => {
                    let content = inside.find(&format!("\"{hashes}")).ok_or(OPEN_STRING)?;
                    (Kind::String, rest.len() - inside.len() + content + 1 + hashes.len())
                }
                _ => (Kind::Word, prefix.len()),
            }
        }
        _ if rest.starts_with("=>") || rest.starts_with("::") => (Kind::Symbol, 2),
        _ if "!#%&*+,-./:;<=>?@^|~".contains(first) => (Kind::Symbol, 1),
        _ => return Err(format!("unexpected character {first:?}")),
    };
    Ok((Some(kind), length))
}

pub fn tokens(text: &str) -> Result<Vec<Token<'_>>, Fault> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let offset = text.len() - rest.len();
        let (kind, length) = next(rest, first).map_err(|message| Fault { offset, message })?;
        tokens.extend(kind.map(|kind| Token { kind, text: &rest[..length], offset }));
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}
