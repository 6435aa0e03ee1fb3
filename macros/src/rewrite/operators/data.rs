//! Leaving out a field beside `..base`, or an element of `vec!`.
//!
//! Both mutants build the value as written and then mend it, so they are limited to parts whose
//! evaluation has no effect.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::{Expr, ExprStruct, Macro, Member};

use crate::rewrite::analysis::facts::{Effects, Facts, Kind};
use crate::rewrite::analysis::scope::Holding;
use crate::rewrite::analysis::shape;
use crate::rewrite::catalogue::Operator;
use crate::rewrite::edit::{Edge, Edit, Extent};
use crate::rewrite::emit::Hoisted;
use crate::rewrite::table::Mutant;
use crate::rewrite::walk::{Elements, Outcome, Position, Walker};

/// Longer lists are tables, whose elements have mutants enough.
const MOST_PARTS: usize = 16;

/// How a field can be had from the base of a struct literal.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// The base can be made a second time.
    Fresh,
    /// A real edit could only copy out of it.
    Borrowed,
    /// A real edit would move out of it, for which a clone can stand.
    Owned,
}

impl Walker<'_> {
    pub fn struct_literal(&mut self, literal: &mut ExprStruct) -> Outcome {
        let base = literal.rest.as_deref().cloned();
        let coerces = base.is_some()
            && literal
                .fields
                .iter()
                .any(|field| matches!(field.expr, Expr::Reference(_)) || shape::needs_expected_type(&field.expr));
        let mut facts = Facts::default().with_effects(Effects::Moves);
        let mut deletable = Vec::new();
        for mut pair in literal.fields.pairs_mut() {
            let end = pair.punct().map(|comma| comma.span);
            let field = pair.value_mut();
            let extent = end.map(|comma| Extent::of_tokens(&field.member).to(comma));
            let part = self.under(&field.attrs, |walker| walker.value(&mut field.expr, Position::default()));
            if let Some(extent) = extent.filter(|_| field.attrs.is_empty() && part.effects < Effects::Any) {
                deletable.push((field.member.clone(), extent));
            }
            facts.absorb(&if field.attrs.is_empty() {
                part
            } else {
                Facts { temporaries: part.temporaries, ..part.enclosed() }
            });
        }
        let rest = literal.rest.as_mut().map(|rest| self.place(rest, Position::default())).unwrap_or_default();
        let wanted = !facts.temporaries && !coerces;
        let replacement = base.filter(|_| wanted).and_then(|base| self.drop_field(literal, &base, &rest, deletable));
        Outcome { facts: Facts { open: facts.open, ..facts.and(&rest).with_kind(Kind::Named) }, replacement }
    }

    fn source(&self, base: &Expr, facts: &Facts) -> Option<Source> {
        if let Some(route) = shape::route(base, &self.scope) {
            let local = self.scope.get(&route.variable).filter(|_| !facts.open && facts.effects == Effects::None)?;
            let is_last_use = local.last_use <= Edge::Before(route.variable.span()).point()
                && local.loop_depth == self.frame.loops.len();
            let owned = !route.dereferenced && !route.indexed && local.holding == Holding::Owned && is_last_use;
            return Some(if owned { Source::Owned } else { Source::Borrowed });
        }
        let repeatable = match base {
            Expr::Call(call) => call.args.is_empty() && matches!(*call.func, Expr::Path(_)),
            Expr::MethodCall(call) => {
                call.method == "clone" && shape::route(&call.receiver, &self.scope).is_some_and(|route| !route.indexed)
            }
            other => matches!(other, Expr::Path(_)),
        };
        repeatable.then_some(Source::Fresh)
    }

    fn drop_field(
        &mut self,
        literal: &ExprStruct,
        base: &Expr,
        facts: &Facts,
        mut fields: Vec<(Member, Extent)>,
    ) -> Option<TokenStream> {
        let source = self.source(base, facts)?;
        if let Some(route) = shape::route(base, &self.scope).filter(|route| !route.dereferenced) {
            let may_have_moved = |member: &Member| {
                let field = route.field.clone().unwrap_or_else(|| member.to_token_stream().to_string());
                self.mentions.may_move(&route.variable.to_string(), &field, usize::from(route.field.is_some()))
            };
            fields.retain(|(member, _)| !may_have_moved(member));
        }
        fields.truncate(MOST_PARTS);
        let mutants = fields.iter().map(|&(_, extent)| {
            Some(Mutant::new(Operator::Field, Edit::whole(extent, "")).doubtful_if(source == Source::Borrowed))
        });
        let switch = self.site(fields.first()?.1.first, mutants.collect::<Vec<_>>())?;
        let span = switch.span;
        let mut hoisted = Hoisted::default();
        let built = hoisted.bind_mutable(literal, span);
        let mendings = fields.iter().map(|(member, _)| {
            let field = quote_spanned!(span=> ::mutandis::__private::Field(&raw mut #built.#member));
            match source {
                Source::Fresh => quote_spanned! {span=> {
                    let __mutandis_base = ::mutandis::__private::like(&#built, (#base));
                    #field.take(&raw const __mutandis_base.#member)
                }},
                Source::Borrowed => quote_spanned!(span=> #field.copy_field(&raw const (#base).#member)),
                Source::Owned => quote_spanned!(span=> #field.clone_field(&raw const (#base).#member)),
            }
        });
        let mend = switch.select(quote_spanned!(span=> ()), mendings);
        Some(hoisted.around(quote_spanned!(span=> { #mend #built }), span))
    }

    pub fn drop_element(&mut self, call: &Macro, elements: &Elements) -> Option<TokenStream> {
        if !(2..=MOST_PARTS).contains(&elements.len()) {
            return None;
        }
        let whole = Extent::of_tokens(&call.path).to(call.delimiter.span().close());
        let text = |extent: Extent| {
            extent.first.source_text().filter(|_| Extent::from(extent.first).points() == extent.points())
        };
        let mutants = elements.iter().enumerate().map(|(place, &(element, removable))| {
            let previous = place.checked_sub(1).map(|place| elements[place].0);
            let repeats = previous.is_some_and(|previous| text(element).is_some() && text(previous) == text(element));
            let edit = match previous {
                Some(previous) => Edit::within(whole).splice(previous.end(), element.end(), ""),
                None => Edit::within(whole).splice(element.start(), elements[1].0.start(), ""),
            };
            (removable && !repeats).then(|| Mutant::new(Operator::Element, edit))
        });
        let switch = self.site(whole.first, mutants.collect::<Vec<_>>())?;
        let variant = switch.select(0u8, [quote_spanned!(switch.span=> __MUTANDIS.variant())]);
        Some(quote_spanned!(switch.span=> ::mutandis::__private::without(#call, #variant)))
    }
}
