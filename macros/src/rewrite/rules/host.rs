//! Where the switch of a rule's mutant goes: around the smallest piece of code that ends its own
//! temporaries, and whose copy has the same type.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Attribute, Block, Expr, Item, Lit, Stmt};

use super::copy::{self, Written};
use super::{Points, encloses};
use crate::rewrite::analysis::facts::{Facts, Kind};
use crate::rewrite::analysis::shape::{self, Precedence};
use crate::rewrite::analysis::types::spells;
use crate::rewrite::attributes;
use crate::rewrite::edit::Extent;
use crate::rewrite::walk::{Position, Walker};

/// An expression that holds a match, before it is rewritten.
pub struct Host {
    written: Written,
    is_place: bool,
}

/// The statements of a block from some place on, before they are rewritten.
pub struct Rest {
    from: usize,
    /// Of the statement that holds the match.
    attributes: Vec<Attribute>,
    written: Written,
}

/// Whether it has no parts, and is a value wherever it is not borrowed.
fn is_leaf(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Str(_)),
        Expr::Path(path) => {
            shape::last_name(&path.path).contains(char::is_lowercase)
                && shape::is_capitalised(&shape::last_name(&path.path))
        }
        _ => false,
    }
}

impl Walker<'_> {
    fn holds_match(&self, points: Points) -> bool {
        self.matches.pending.iter().any(|&(inner, _)| encloses(points, inner))
    }

    /// `None` unless a switch for some match may go around this expression.
    pub fn possible_host(&self, expression: &mut Expr, at: Position) -> Option<Host> {
        if self.matches.pending.is_empty() || self.is_frozen() {
            return None;
        }
        let is_free_leaf = is_leaf(expression) && !at.borrowed && at.loosest < Precedence::Tightest;
        // A switch further out would exist even where a `cfg` leaves the match out.
        let is_conditional = attributes::of_expression(expression).is_some_and(|attributes| !attributes.is_empty());
        let fits = is_free_leaf || (at.ends_temporaries || at.tail || is_conditional) && !shape::binds(expression);
        let points = fits.then(|| Extent::of(expression).points()).filter(|&points| self.holds_match(points))?;
        let is_place = shape::is_place(expression) && !is_free_leaf && !matches!(expression, Expr::Macro(_));
        // Its attributes will stand before the switch.
        let mut bare = expression.clone();
        attributes::take_from(&mut bare);
        Some(Host { written: Written { tokens: bare.into_token_stream(), points, is_statements: false }, is_place })
    }

    /// The switches for the matches that are left in `host`, around its `rewritten` form.
    pub fn host(&mut self, host: Host, rewritten: &dyn ToTokens, facts: &Facts, at: Position) -> Option<TokenStream> {
        let Host { written, is_place } = host;
        // The code that uses such a value must be copied with it.
        if at.untyped && (is_place || facts.kind == Kind::Iterator || copy::has_closure(&written.tokens)) {
            return None;
        }
        let variants = self.variants(&written, at)?;
        let span = variants.span();
        if at.discarded {
            return Some(variants.select(quote_spanned!(span=> { (#rewritten); }), Clone::clone));
        }
        if at.can_enclose(facts) || spells(&written.tokens, |word| word == "break" || word == "continue") {
            return Some(variants.select(quote_spanned!(span=> (#rewritten)), Clone::clone));
        }
        // Before edition 2024, the temporaries of a block's tail outlive its variables. So the original
        // stays a tail, in a block that has the user's edition.
        let users = Extent::of_tokens(&written.tokens).last;
        let label = quote_spanned!(users=> '__mutandis_rule);
        let leave = variants.select(quote_spanned!(span=> {}), |copy| quote_spanned!(span=> break #label (#copy)));
        let statements = quote_spanned!(span=> #leave (#rewritten));
        Some(quote_spanned!(users=> #label: { #statements }))
    }

    /// The rest of `block` from each statement that holds a match and is no expression, in order.
    pub fn possible_rests(&self, block: &Block) -> Vec<Rest> {
        if self.matches.pending.is_empty() || self.is_frozen() {
            return Vec::new();
        }
        let rest = |(place, statement): (usize, &Stmt)| {
            let (from, attributes, extent) = match statement {
                Stmt::Local(local) => {
                    (place, &local.attrs, Extent::from(local.let_token.span).to(local.semi_token.span))
                }
                Stmt::Macro(call) => (place, &call.attrs, Extent::of_tokens(&call.mac)),
                // A constant is seen from the whole block, and from the other items.
                Stmt::Item(Item::Const(constant)) => (0, &constant.attrs, Extent::of(&constant.expr)),
                _ => return None,
            };
            let points = Some(extent.points()).filter(|&points| self.holds_match(points))?;
            let is_copied = |other: &&Stmt| matches!(statement, Stmt::Item(_)) || !matches!(other, Stmt::Item(_));
            let statements = block.stmts[from..].iter().filter(is_copied);
            let written = Written { tokens: quote!(#(#statements)*), points, is_statements: true };
            Some(Rest { from, attributes: attributes.clone(), written })
        };
        let mut rests: Vec<_> = block.stmts.iter().enumerate().filter_map(rest).collect();
        rests.sort_by_key(|rest| rest.from);
        rests
    }

    pub fn host_rests(&mut self, block: &mut Block, rests: Vec<Rest>, at: Position) {
        let braces = block.brace_token.span.join();
        for Rest { from, attributes, written } in rests.into_iter().rev() {
            let Some(variants) = self.under(&attributes, |walker| walker.variants(&written, at)) else { continue };
            // The statements before may use the items too.
            let is_shared = |statement: &Stmt| matches!(statement, Stmt::Item(_));
            let (items, rest): (Vec<_>, Vec<_>) = block.stmts.drain(from..).partition(is_shared);
            block.stmts.extend(items);
            let original = quote_spanned!(braces=> { #(#rest)* });
            block.stmts.push(Stmt::Expr(Expr::Verbatim(variants.select(original, Clone::clone)), None));
        }
    }
}
