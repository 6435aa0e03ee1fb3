//! The functions of a file, and the names that each uses.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use crate::lexer::{Kind, Token};

/// A name, after `.`, after `PATH::`, or after nothing.
#[derive(PartialEq, Eq, Hash)]
pub struct Mention<'a> {
    pub qualifier: &'a str,
    pub name: &'a str,
}

/// A function as the text shows it, annotated or not.
pub struct Item<'a> {
    pub name: &'a str,
    pub lines: RangeInclusive<usize>,
    pub mentions: HashSet<Mention<'a>>,
}

fn mentions<'a>(code: &[Token<'a>]) -> HashSet<Mention<'a>> {
    let mention = |window: &[Token<'a>]| {
        let qualifier = match (window[1].text, window[3].text) {
            (".", "(" | "::") => ".",
            ("." | "fn" | "let" | "mut", _) | (_, ":" | "." | "!") => return None,
            ("::", _) => window[0].text,
            _ => "",
        };
        (window[2].kind == Kind::Word).then_some(Mention { qualifier, name: window[2].text })
    };
    code.windows(4).filter_map(mention).collect()
}

pub fn items<'a>(code: &[Token<'a>]) -> Vec<Item<'a>> {
    let item = |start: usize| {
        let (name, mut depth) = (code.get(start + 1).filter(|name| name.kind == Kind::Word)?, 0);
        let length = code[start..].iter().position(|token| {
            depth += i32::from(token.kind == Kind::Open) - i32::from(token.kind == Kind::Close);
            depth <= 0 && (token.text == "}" || token.text == ";")
        })?;
        // Attributes such as `#[should_panic]` belong to it.
        let first =
            code[..start].iter().rposition(|token| ["}", ";", "{"].contains(&token.text)).map_or(0, |end| end + 1);
        let lines = code[first].line..=code[start + length].line;
        Some(Item { name: name.text, lines, mentions: mentions(&code[start..=start + length]) })
    };
    (0..code.len()).filter(|&place| code[place].text == "fn").filter_map(item).collect()
}

pub fn short(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}
