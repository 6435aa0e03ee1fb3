//! The literals that inputs start from: those of the code in question, of the rest of the crate, and of its tests.

use std::collections::HashSet;
use std::path::Path;

use fastrand::Rng;
use proc_macro2::{TokenStream, TokenTree};
use syn::Lit;

use crate::search::term::Term;

/// In bytes.
const LONGEST_TEXT: usize = 200;
const LARGEST_FILE: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Tier {
    Near,
    Code,
    Examples,
}

/// The literals of one kind, by tier.
pub struct Stock<T>([Vec<T>; 3]);

impl<T> Default for Stock<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T: Clone> Stock<T> {
    pub fn any(&self, rng: &mut Rng) -> Option<T> {
        let first = rng.usize(..3);
        let tier = (0..3).map(|step| &self.0[(first + step) % 3]).find(|tier| !tier.is_empty())?;
        rng.choice(tier).cloned()
    }

    pub fn of(&self, tier: Tier) -> &[T] {
        &self.0[tier as usize]
    }
}

/// The literals of one call in a test, in order.
pub struct Row {
    pub callee: String,
    pub literals: Vec<Term>,
}

#[derive(Default)]
pub struct Pool {
    pub integers: Stock<i128>,
    pub floats: Stock<f64>,
    pub chars: Stock<char>,
    pub texts: Stock<String>,
    pub rows: Vec<Row>,
    known: HashSet<(usize, String)>,
}

fn term(literal: Lit, sign: i128) -> Option<Term> {
    Some(match literal {
        Lit::Str(text) => Term::Text(text.value()),
        Lit::ByteStr(bytes) => Term::Text(bytes.value().into_iter().map(char::from).collect()),
        Lit::Byte(byte) => Term::Char(byte.value().into()),
        Lit::Char(c) => Term::Char(c.value()),
        Lit::Int(integer) => Term::Integer(sign * integer.base10_parse::<i128>().ok()?),
        Lit::Float(float) => Term::Float(sign as f64 * float.base10_parse::<f64>().ok()?),
        _ => return None,
    })
}

impl Pool {
    /// Every Rust file of a package, with the examples in its documentation.
    pub fn read_package(&mut self, root: &Path) {
        let is_own = |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.path().join("Cargo.toml").exists();
        for entry in walkdir::WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_own).flatten() {
            let is_small = entry.metadata().is_ok_and(|metadata| metadata.len() < LARGEST_FILE);
            if entry.path().extension().is_some_and(|extension| extension == "rs")
                && let Some(text) = is_small.then(|| std::fs::read_to_string(entry.path()).ok()).flatten()
            {
                let documented = text
                    .lines()
                    .map(str::trim_start)
                    .filter_map(|line| line.strip_prefix("///").or(line.strip_prefix("//!")));
                for code in documented.chain([crate::text::split_mark(&text).1]) {
                    self.read(code.parse().unwrap_or_default(), Tier::Examples);
                }
            }
        }
    }

    /// Returns the first literals of the tokens.
    pub fn read(&mut self, tokens: TokenStream, tier: Tier) -> Vec<Term> {
        let (mut all, mut before) = (Vec::new(), String::new());
        // For products such as `24 * 60 * 60`.
        let mut product = None;
        for token in tokens {
            match &token {
                TokenTree::Group(_) if before == "#" || before == "!#" => {}
                TokenTree::Group(group) => {
                    let literals = self.read(group.stream(), tier);
                    if matches!(tier, Tier::Examples) && (1..=8).contains(&literals.len()) {
                        self.rows.push(Row { callee: before.clone(), literals: literals.clone() });
                    }
                    all.extend(literals.into_iter().take(9));
                }
                TokenTree::Literal(literal) => {
                    let found = term(Lit::new(literal.clone()), if before == "-" { -1 } else { 1 });
                    product = match (&found, product.filter(|_| before == "*")) {
                        (Some(Term::Integer(factor)), so_far) => factor.checked_mul(so_far.unwrap_or(1)),
                        _ => None,
                    };
                    found.iter().chain(&product.map(Term::Integer)).for_each(|literal| self.add(literal, tier));
                    all.extend(found);
                }
                _ => {}
            }
            before = match token {
                TokenTree::Punct(mark) if mark.as_char() == '!' && before == "#" => "!#".into(),
                TokenTree::Group(_) => String::new(),
                other => other.to_string(),
            };
        }
        all
    }

    fn add(&mut self, literal: &Term, tier: Tier) {
        let tier = tier as usize;
        if !self.known.insert((tier, format!("{literal:?}"))) {
            return;
        }
        match literal {
            Term::Integer(integer) => self.integers.0[tier].push(*integer),
            Term::Float(float) => self.floats.0[tier].push(*float),
            Term::Char(c) => self.chars.0[tier].push(*c),
            Term::Text(text) if text.len() <= LONGEST_TEXT => self.texts.0[tier].push(text.clone()),
            _ => {}
        }
    }
}
