//! The right side of a rule.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Expr;

use super::pattern::callee;
use super::tree::{self, Part, Role, Strength};
use super::{Bindings, STAND_IN, hole_at, hole_name, is_list, is_spaced, spell, stand_in};
use crate::file::Fault;
use crate::file::lexer::{Kind, Token};

pub struct Template {
    words: Vec<Word>,
    /// `None` if it is one hole.
    strength: Option<Strength>,
    head: String,
}

struct Word {
    text: String,
    kind: Kind,
    is_spaced: bool,
    /// For a hole.
    needs: Strength,
}

/// A template with its holes filled.
pub struct Filled<'b> {
    /// As a person would write it.
    pub text: String,
    /// The same, with a stand-in for each of `values`.
    skeleton: String,
    values: Vec<&'b Expr>,
}

impl Template {
    /// `holes` are those of the pattern.
    pub fn parse(tokens: &[Token], holes: &[&str]) -> Result<Self, Fault> {
        let expression = super::parse(tokens)?;
        if let Some(stray) = tokens.iter().find(|token| token.kind == Kind::Hole && !holes.contains(&token.text)) {
            let choices = if holes.is_empty() { String::new() } else { format!("; it has `{}`", holes.join("`, `")) };
            return Err(stray.fault(format!("the pattern does not bind `{}`{choices}", stray.text)));
        }
        let word = |(place, token): (usize, &Token)| Word {
            text: token.text.into(),
            kind: token.kind,
            is_spaced: is_spaced(tokens, place)
                && (token.text != "." || tokens.get(place + 1).is_some_and(|next| next.text == ".")),
            // Inside a macro, only the neighbours say whether it is an operand.
            needs: match (place.checked_sub(1).map(|before| &tokens[before]), tokens.get(place + 1)) {
                (Some(before), Some(after)) if "([{,".contains(before.text) && ")]},".contains(after.text) => {
                    Strength::default()
                }
                _ => Strength::TIGHTEST,
            },
        };
        let mut words: Vec<_> = tokens.iter().enumerate().map(word).collect();
        let mut pending = vec![Part::Expression(&expression, Role::FREE)];
        while let Some(part) = pending.pop() {
            if let Part::Expression(part, role) = part {
                hole_at(part).into_iter().for_each(|place| words[place].needs = role.needs());
                pending.extend(tree::parts(part));
            }
        }
        let strength = hole_at(&expression).is_none().then(|| Strength::of(&expression));
        Ok(Self { words, strength, head: tree::head(&expression).unwrap_or_default() })
    }

    /// The name of the function or method whose result it is.
    pub fn callee(&self) -> &str {
        callee(&self.head)
    }

    /// What it comes to, if it is one hole.
    pub fn only_value<'b>(&self, found: &'b Bindings) -> Option<&'b Expr> {
        Some(found.get(hole_name(&self.words[0].text)).filter(|_| self.strength.is_none())?.first()?)
    }

    /// `replaced` is the head of the pattern, and `needs` is what its place asks.
    pub fn fill<'b>(&self, found: &'b Bindings, replaced: &str, needs: Strength) -> Filled<'b> {
        let mut filled = Filled { text: String::new(), skeleton: String::new(), values: Vec::new() };
        let strength = self.strength.or_else(|| self.only_value(found).map(Strength::of)).unwrap_or_default();
        // The new function takes the old one's place, under its module and with its generic arguments.
        let has_old_name = self.words.iter().any(|word| word.text == callee(replaced));
        let is_same_kind = self.head.replace(self.callee(), "") == replaced.replace(callee(replaced), "");
        let heir = (is_same_kind && !has_old_name)
            .then(|| self.words.iter().rposition(|word| word.text == self.callee()))
            .flatten();
        let text_at = |place: usize| self.words.get(place).map_or("", |word| &word.text);
        let is_empty_list =
            |place: usize| is_list(text_at(place)) && found.get(hole_name(text_at(place))).is_some_and(<[_]>::is_empty);
        filled.push(if strength < needs { "(" } else { "" });
        for (place, word) in self.words.iter().enumerate() {
            let (before, after) = (place.wrapping_sub(1), place + 1);
            let opens_list = |place: usize| is_empty_list(place) && text_at(place.wrapping_sub(1)) != ",";
            if is_empty_list(place) || word.text == "," && (is_empty_list(after) || opens_list(before)) {
                continue;
            }
            filled.push(if word.is_spaced && !filled.text.ends_with(['(', '[']) { " " } else { "" });
            if word.kind == Kind::Hole {
                for (nth, value) in found.get(hole_name(&word.text)).into_iter().flatten().enumerate() {
                    filled.push(if nth > 0 { ", " } else { "" });
                    let stays = place == 0 && found.receiver.is_some_and(|receiver| std::ptr::eq(receiver, &**value));
                    filled.push_value(value, if stays { Strength::default() } else { word.needs });
                }
                continue;
            }
            let name = if heir == Some(place) { callee(replaced) } else { &word.text };
            let inherited =
                |from: &'b [(&str, String)]| from.iter().find(|(known, _)| *known == name).map_or("", |(_, text)| text);
            filled.push(if ["::", "."].contains(&text_at(before)) { "" } else { inherited(&found.qualifiers) });
            filled.push(&word.text);
            filled.push(if text_at(after) == "(" { inherited(&found.generics) } else { "" });
        }
        filled.push(if strength < needs { ")" } else { "" });
        filled
    }
}

impl<'b> Filled<'b> {
    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.skeleton.push_str(text);
    }

    fn push_value(&mut self, value: &'b Expr, needs: Strength) {
        let encloses = Strength::of(value) < needs;
        self.push(if encloses { "(" } else { "" });
        self.text.push_str(&spell(value));
        self.skeleton.push_str(&format!(" {STAND_IN}{} ", self.values.len()));
        self.values.push(value);
        self.push(if encloses { ")" } else { "" });
    }

    /// What the holes matched keeps its own spans. The rule's tokens get `span`.
    pub fn tokens(&self, span: Span) -> Option<TokenStream> {
        Some(self.substitute(self.skeleton.parse().ok()?, span))
    }

    fn substitute(&self, skeleton: TokenStream, span: Span) -> TokenStream {
        let convert = |tree: TokenTree| {
            let mut tree = match tree {
                TokenTree::Ident(name) => match stand_in(&name).and_then(|place| self.values.get(place)) {
                    Some(value) => return value.to_token_stream(),
                    None => name.into(),
                },
                TokenTree::Group(group) if group.delimiter() != Delimiter::None => {
                    Group::new(group.delimiter(), self.substitute(group.stream(), span)).into()
                }
                other => other,
            };
            tree.set_span(span);
            tree.into()
        };
        skeleton.into_iter().map(convert).collect()
    }
}
