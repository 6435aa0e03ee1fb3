//! The edited copies of one piece of code, and the choice among them.

use mutandis_rules::{MOST_COPIED, Mutation};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};

use super::copy::{self, Written};
use super::encloses;
use crate::rewrite::edit::Edge;
use crate::rewrite::emit::Switch;
use crate::rewrite::table::Mutant;
use crate::rewrite::walk::{Position, Walker};

pub const TOO_LONG: &str = "too long: the rest of the rules' matches, each of which needs a copy of its statement";

/// Each mutant's switch, and its copy.
pub struct Variants(Vec<(Switch, TokenStream)>);

impl Variants {
    pub fn span(&self) -> Span {
        self.0[0].0.span
    }

    /// `original` comes first, so that it drives inference.
    pub fn select(&self, original: TokenStream, arm: impl Fn(&TokenStream) -> TokenStream) -> TokenStream {
        let span = self.span();
        let numbers: Vec<_> = (1..=self.0.len()).map(Literal::usize_suffixed).collect();
        let (off, copies): (Vec<_>, Vec<_>) = self.0.iter().map(|(switch, copy)| (switch.off(), arm(copy))).unzip();
        let last = numbers.last().into_iter().map(|_| quote_spanned!(span=> _));
        let patterns = numbers[..numbers.len() - 1].iter().map(ToTokens::to_token_stream).chain(last);
        quote_spanned! {span=>
            match match () { #(_ if !#off => #numbers,)* _ => 0usize } {
                0usize => #original,
                #(#[allow(warnings)] #patterns => #copies,)*
            }
        }
    }
}

impl Walker<'_> {
    /// Takes the matches that are left in `written`.
    pub(super) fn variants(&mut self, written: &Written, at: Position) -> Option<Variants> {
        let inside: Vec<_> =
            self.matches.pending.extract_if(.., |(points, _)| encloses(written.points, *points)).collect();
        let (first, length) = (inside.first()?.1.extent.first, written.tokens.to_string().len());
        if at.returned && self.matches.returns_closure && copy::has_closure(&written.tokens) {
            self.table.unmutated(first, "beside a closure: a rule's copy of this result would have another type");
            return None;
        }
        let variants = inside.into_iter().filter_map(|(points, mutation)| {
            let had_room = self.matches.copied <= MOST_COPIED;
            self.matches.copied += length;
            if self.matches.copied > MOST_COPIED {
                had_room.then(|| self.table.unmutated(mutation.edit.within.first, TOO_LONG));
                return None;
            }
            let (copy, anchor) = (copy::edited(&written.tokens, points, &mutation.tokens)?, mutation.edit.within.first);
            let (switch, name) = self.rule_site(mutation)?;
            let span = switch.span;
            let body = match (written.is_statements, at.discarded) {
                (true, _) => quote_spanned!(span=> { #copy }),
                (_, true) => quote_spanned!(span=> { (#copy); }),
                _ => quote_spanned!(span=> (#copy)),
            };
            // The user's span gives the copy the user's edition.
            let definition = quote_spanned!(anchor=> macro_rules! #name { () => { #body } });
            Some((switch, quote_spanned!(span=> { #definition #name!() })))
        });
        Some(Variants(variants.collect())).filter(|variants| !variants.0.is_empty())
    }

    /// Also names the macro whose body is the copy, so that an error in it names the rule and the site.
    /// The safety net reads that name.
    fn rule_site(&mut self, Mutation { rule, edit, advice, .. }: Mutation<'static>) -> Option<(Switch, syn::Ident)> {
        let (anchor, line) = (edit.within.first, Edge::Before(edit.within.first).point().line);
        let count = self.matches.counts.entry((&rule.name, line)).or_default();
        *count += 1;
        let name = format_ident!("rule_{}_line_{line}_match_{count}", rule.name, span = Span::call_site());
        Some((self.site(anchor, [Some(Mutant::of_rule(rule, edit, advice))])?, name))
    }
}
