//! Where the switch of a rule's mutant goes: around the smallest piece of code that ends its own
//! temporaries, and whose copy has the same type.

use mutandis_rules::{MOST_COPIED, Mutation};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Attribute, Block, Expr, Item, Lit, Stmt};

use super::copy::{self, Written};
use super::{Points, encloses};
use crate::rewrite::analysis::facts::{Facts, Kind};
use crate::rewrite::analysis::shape::{self, Precedence};
use crate::rewrite::analysis::types::spells;
use crate::rewrite::attributes;
use crate::rewrite::edit::{Edge, Extent};
use crate::rewrite::emit::{self, Switch};
use crate::rewrite::table::Mutant;
use crate::rewrite::walk::{Position, Walker};

pub const TOO_LONG: &str = "too long: the rest of the rules' matches, whose copies of the function would pass 1 MB";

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

/// Each mutant's switch, and its copy.
struct Variants(Vec<(Switch, TokenStream)>);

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

impl Variants {
    /// `original` comes first, so that it drives inference.
    fn select(&self, original: TokenStream, arm: impl Fn(&TokenStream) -> TokenStream) -> TokenStream {
        let span = self.0[0].0.span;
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
        let span = variants.0[0].0.span;
        if at.discarded {
            return Some(
                variants.select(quote_spanned!(span=> { (#rewritten); }), |copy| quote_spanned!(span=> { #copy; })),
            );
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

    fn variants(&mut self, written: &Written, at: Position) -> Option<Variants> {
        let inside: Vec<_> =
            self.matches.pending.extract_if(.., |(points, _)| encloses(written.points, *points)).collect();
        let (first, length) = (inside.first()?.1.extent.first, written.tokens.to_string().len());
        if at.returned && self.matches.returns_closure && copy::has_closure(&written.tokens) {
            self.table.unmutated(first, "beside a closure: a rule's copy of this result would have another type");
            return None;
        }
        let variants = inside.into_iter().filter_map(|(points, mutation)| {
            let had_room = self.matches.copied <= MOST_COPIED;
            if self.matches.copied + length > MOST_COPIED {
                self.matches.copied = MOST_COPIED + 1;
                had_room.then(|| self.table.unmutated(mutation.extent.first, TOO_LONG));
                return None;
            }
            let copy = copy::edited(&written.tokens, points, &mutation.tokens)?;
            self.variant(mutation, copy, written.is_statements).inspect(|_| self.matches.copied += length)
        });
        Some(Variants(variants.collect())).filter(|variants| !variants.0.is_empty())
    }

    /// The copy is the body of a macro, so that an error in it names the rule and the site. The safety net reads that name.
    fn variant(
        &mut self,
        mutation: Mutation<'static>,
        copy: TokenStream,
        is_statements: bool,
    ) -> Option<(Switch, TokenStream)> {
        let Mutation { rule, edit, advice, .. } = mutation;
        let (anchor, line) = (edit.within.first, Edge::Before(edit.within.first).point().line);
        let count = self.matches.counts.entry((&rule.name, line)).or_default();
        *count += 1;
        let name = format_ident!("rule_{}_line_{line}_match_{count}", rule.name, span = Span::call_site());
        let switch = self.site(anchor, [Some(Mutant::of_rule(rule, edit, advice))])?;
        let span = emit::generated_at(anchor);
        let body = if is_statements { quote_spanned!(span=> { #copy }) } else { quote_spanned!(span=> (#copy)) };
        // The user's span gives the copy the user's edition.
        let definition = quote_spanned!(anchor=> macro_rules! #name { () => { #body } });
        Some((switch, quote_spanned!(span=> { #definition #name!() })))
    }
}
