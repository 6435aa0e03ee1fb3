//! Rules that match expressions.

mod difference;
mod guard;
mod pattern;
mod template;
pub mod tree;

use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Ident};

use crate::file::Fault;
use crate::file::lexer::{Kind, Token};
pub use difference::{edit, spell};
pub use guard::{Guard, Origins};
pub use pattern::{Bindings, Pattern};
pub use template::Template;

/// While syn parses a rule, each hole is a variable with this name and the hole's place among the tokens.
const STAND_IN: &str = "__mutandis_hole_";

pub fn hole_name(hole: &str) -> &str {
    hole.trim_start_matches(['$', '.'])
}

/// Whether the hole stands for any number of arguments.
pub fn is_list(hole: &str) -> bool {
    hole.starts_with("$..")
}

fn stand_in(name: &Ident) -> Option<usize> {
    name.to_string().strip_prefix(STAND_IN)?.parse().ok()
}

fn hole_at(expression: &Expr) -> Option<usize> {
    if let Expr::Path(path) = expression { stand_in(path.path.get_ident()?) } else { None }
}

/// Whether there is space before the token at `place`.
fn is_spaced(tokens: &[Token], place: usize) -> bool {
    place > 0 && tokens[place - 1].end() < tokens[place].offset
}

fn with_stand_ins(tokens: &[Token]) -> String {
    let spelled = tokens.iter().enumerate().map(|(place, token)| match token.kind {
        Kind::Hole => format!(" {STAND_IN}{place}"),
        _ => format!("{}{}", if is_spaced(tokens, place) { " " } else { "" }, token.text),
    });
    spelled.collect()
}

/// Syn's error, and whether it lies at the end of the input.
fn try_parse(tokens: &[Token]) -> Result<Expr, (String, bool)> {
    let stream: TokenStream = with_stand_ins(tokens).parse().map_err(|_| ("invalid token".to_owned(), false))?;
    let parser = |input: ParseStream| input.parse::<Expr>();
    parser.parse2(stream).map_err(|error| {
        let message = error.to_string();
        let is_at_end = message.starts_with("unexpected end of input");
        (message.trim_start_matches("unexpected end of input, ").into(), is_at_end)
    })
}

/// One side of a rule, as an expression.
fn parse(tokens: &[Token]) -> Result<Expr, Fault> {
    if let Some(nameless) = tokens.iter().find(|token| token.text == "$") {
        return Err(nameless.fault("expected a name after `$`"));
    }
    try_parse(tokens).map_err(|(message, _)| {
        // Syn's errors have no position here. The culprit ends the shortest start that fails as the whole does.
        let fails = |length: &usize| {
            let (start, mut closers) = (&tokens[..*length], Vec::new());
            for token in start {
                match (token.kind, token.text) {
                    (Kind::Open, "(") => closers.push(")"),
                    (Kind::Open, "[") => closers.push("]"),
                    (Kind::Open, _) => closers.push("}"),
                    (Kind::Close, _) => _ = closers.pop(),
                    _ => {}
                }
            }
            let closers = closers.into_iter().rev().map(|text| Token { kind: Kind::Close, text, offset: 0 });
            let closed: Vec<_> = start.iter().copied().chain(closers).collect();
            try_parse(&closed).is_err_and(|(other, is_at_end)| other == message && !is_at_end)
        };
        let offset =
            (1..=tokens.len()).find(fails).map_or(tokens[tokens.len() - 1].end(), |length| tokens[length - 1].offset);
        let message = if message.len() > 80 { "expected an expression" } else { &message };
        Fault { offset, message: format!("not a Rust expression: {message}") }
    })
}
