//! Literals. Each variant is a literal of the same kind in another branch, so it needs no type.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Lit, LitFloat, LitInt};

use crate::rewrite::analysis::facts::{Facts, Kind};
use crate::rewrite::catalogue::Operator;
use crate::rewrite::edit::{Edit, Extent};
use crate::rewrite::emit;
use crate::rewrite::table::Mutant;
use crate::rewrite::walk::{Outcome, Position, Walker};

pub fn kind(literal: &Lit) -> Kind {
    match literal {
        Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Char(_) | Lit::Byte(_) => Kind::Scalar,
        Lit::Str(_) => Kind::Text,
        Lit::ByteStr(_) => Kind::Slice,
        _ => Kind::Unknown,
    }
}

/// Whether `value` is the largest of some integer type, which the literal may have.
fn is_largest(value: u128) -> bool {
    [7, 8, 15, 16, 31, 32, 63, 64, 127, 128].iter().any(|bits| value == u128::MAX >> (128 - bits))
}

/// Spells `value` in the base and with the suffix of `model`.
fn like(model: &LitInt, value: u128) -> String {
    let (text, suffix) = (model.to_string(), model.suffix());
    let digits = &text[..text.len() - suffix.len()];
    match digits.get(..2) {
        Some("0x") if digits.contains(|c: char| c.is_ascii_uppercase()) => format!("{value:#X}{suffix}"),
        Some("0x") => format!("{value:#x}{suffix}"),
        Some("0o") => format!("{value:#o}{suffix}"),
        Some("0b") => format!("{value:#b}{suffix}"),
        _ => format!("{value}{suffix}"),
    }
}

fn neighbours(value: u128, needless: Option<f64>) -> impl Iterator<Item = u128> {
    let others = [(!is_largest(value)).then(|| value + 1), value.checked_sub(1)].into_iter().flatten();
    others.filter(move |&other| value > 1 << 52 || Some(other as f64) != needless)
}

fn integers(literal: &LitInt, needless: Option<f64>) -> Vec<String> {
    let Ok(value) = literal.base10_parse::<u128>() else { return Vec::new() };
    neighbours(value, needless).map(|other| like(literal, other)).collect()
}

fn floats(digits: &str, suffix: &str, needless: Option<f64>) -> Vec<String> {
    let Ok(value) = digits.parse::<f64>() else { return Vec::new() };
    // Adding one to a large `f32` changes nothing. The rounding keeps `1.1 + 1` from growing digits.
    let next = (value < 1e6).then(|| ((value + 1.0) * 1e9).round() / 1e9);
    let others = [next, (value != 0.0).then_some(0.0)].into_iter().flatten();
    others.filter(|&other| Some(other) != needless).map(|other| format!("{other:?}{suffix}")).collect()
}

fn next_byte(byte: u8) -> u8 {
    if byte == b'~' || byte == u8::MAX { byte - 1 } else { byte + 1 }
}

fn variants(literal: &Lit, needless: Option<f64>) -> (Operator, Vec<String>) {
    match literal {
        Lit::Int(number) if number.suffix().starts_with('f') => {
            (Operator::Float, floats(number.base10_digits(), number.suffix(), needless))
        }
        Lit::Int(number) => (Operator::Integer, integers(number, needless)),
        Lit::Float(number) => (Operator::Float, floats(number.base10_digits(), number.suffix(), needless)),
        Lit::Bool(truth) => (Operator::Boolean, vec![(!truth.value).to_string()]),
        Lit::Char(character) => {
            let other =
                u8::try_from(character.value()).ok().filter(u8::is_ascii).map_or('x', |byte| next_byte(byte).into());
            (Operator::Character, vec![format!("{other:?}")])
        }
        Lit::Byte(byte) => (Operator::Character, vec![Literal::byte_character(next_byte(byte.value())).to_string()]),
        Lit::Str(text) => (Operator::String, vec![if text.value().is_empty() { "\"xyzzy\"" } else { "\"\"" }.into()]),
        Lit::ByteStr(bytes) => {
            // The length is part of the type.
            let mut other = bytes.value();
            let changed = other.first_mut().map(|first| *first = next_byte(*first));
            (Operator::String, changed.map(|()| Literal::byte_string(&other).to_string()).into_iter().collect())
        }
        _ => (Operator::String, Vec::new()),
    }
}

/// By how much each variant of an integer or an ASCII character differs from it. `None` for other literals.
pub fn steps(literal: &Lit, needless: Option<f64>) -> Option<Vec<i8>> {
    let step = |byte: u8| vec![next_byte(byte).wrapping_sub(byte) as i8];
    match literal {
        Lit::Int(number) if !number.suffix().starts_with('f') => {
            let value = number.base10_parse().ok()?;
            Some(neighbours(value, needless).map(|other| other.wrapping_sub(value) as i8).collect())
        }
        Lit::Char(character) => u8::try_from(character.value()).ok().filter(u8::is_ascii).map(step),
        Lit::Byte(byte) => Some(step(byte.value())),
        _ => None,
    }
}

fn tokens(spelling: &str, span: Span) -> TokenStream {
    match spelling.strip_prefix('-') {
        Some(magnitude) => {
            let magnitude = tokens(magnitude, span);
            quote_spanned!(span=> -#magnitude)
        }
        None if spelling == "true" || spelling == "false" => syn::Ident::new(spelling, span).into_token_stream(),
        None => {
            let mut literal: Literal = spelling.parse().expect("variants are spelled as literals");
            literal.set_span(span);
            literal.into_token_stream()
        }
    }
}

impl Walker<'_> {
    pub fn literal(&mut self, literal: &Lit, at: Position) -> Outcome {
        let (operator, spellings) = variants(literal, at.needless);
        let spellings = spellings.into_iter().map(|spelling| (operator, spelling)).collect();
        let replacement = self.respell(literal.to_token_stream(), literal.span().into(), spellings);
        Outcome { facts: Facts::of_kind(kind(literal)), replacement }
    }

    /// `-128` fits an `i8` only whole, so the sign and the digits are one site.
    pub fn negative_literal(&mut self, whole: &syn::ExprUnary, magnitude: &Lit) -> Outcome {
        let (is_zero, is_smallest) = match magnitude {
            Lit::Int(number) => number
                .base10_parse::<u128>()
                .map_or((false, true), |value| (value == 0, is_largest(value.wrapping_sub(1)))),
            Lit::Float(number) => (LitFloat::base10_parse::<f64>(number).is_ok_and(|value| value == 0.0), false),
            _ => (true, true),
        };
        let (operator, others) = variants(magnitude, Some(0.0));
        let others = others.into_iter().skip(usize::from(is_smallest && operator == Operator::Integer));
        let positive =
            (!is_zero && !is_smallest).then(|| (Operator::Negation, magnitude.to_token_stream().to_string()));
        let spellings = positive.into_iter().chain(others.map(|other| (operator, format!("-{other}")))).collect();
        let replacement = self.respell(quote!(#whole), Extent::of_tokens(whole), spellings);
        Outcome { facts: Facts::of_kind(Kind::Scalar), replacement }
    }

    fn respell(
        &mut self,
        original: TokenStream,
        extent: Extent,
        spellings: Vec<(Operator, String)>,
    ) -> Option<TokenStream> {
        let mutants =
            spellings.iter().map(|(operator, spelling)| Some(Mutant::new(*operator, Edit::whole(extent, spelling))));
        let switch = self.site(extent.first, mutants.collect::<Vec<_>>())?;
        let span = emit::generated_at(extent.first);
        let mut variants: Vec<_> = spellings.iter().map(|(_, spelling)| tokens(spelling, span)).collect();
        // A call is quicker to compile than a `match`.
        if let [first, second] = &variants[..] {
            variants = vec![quote_spanned!(span=> __MUTANDIS.pick(#first, #second))];
        }
        Some(switch.select(original, variants))
    }
}
