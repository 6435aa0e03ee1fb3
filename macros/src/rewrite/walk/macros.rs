//! The arguments of the standard macros whose syntax is known.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Macro, Pat, Token};

use super::{Outcome, Position, Walker};
use crate::rewrite::analysis::facts::{Effects, Facts, Kind};
use crate::rewrite::analysis::names::listed;
use crate::rewrite::analysis::shape;
use crate::rewrite::catalogue::Operator;
use crate::rewrite::edit::Extent;
use crate::rewrite::source;

/// The places of the elements of a `vec!`, and whether each could be left out.
pub type Elements = Vec<(Extent, bool)>;

type List = Punctuated<Expr, Token![,]>;

impl Walker<'_> {
    /// The name of a standard macro that the rewriter enters.
    pub fn known_macro(&self, call: &Macro) -> Option<String> {
        let (name, segments) = (shape::last_name(&call.path), &call.path.segments);
        let standard = source::KNOWN_MACROS.contains(&name.as_str())
            && match segments.len() {
                1 => !source::redefines(&name, &self.table.file),
                _ => segments.len() == 2 && listed("std core alloc", &segments[0].ident.to_string()),
            };
        standard.then_some(name)
    }

    pub(super) fn macro_call(&mut self, call: &mut Macro) -> Outcome {
        let (facts, elements) = self.macro_arguments(call);
        Outcome { replacement: self.drop_element(call, &elements), facts }
    }

    pub(super) fn macro_arguments(&mut self, call: &mut Macro) -> (Facts, Elements) {
        let mut elements = Elements::new();
        let before = self.table.progress();
        let rewritten = match self.known_macro(call).as_deref() {
            Some("vec") => self.vector(call, &mut elements),
            Some("format") => self.formatting(call, 0),
            Some("matches") => self.matching(call),
            Some(_) => self.formatting(call, 1),
            None => None,
        };
        let Some((facts, tokens)) = rewritten else { return (self.unseen(), elements) };
        if self.table.progress() != before {
            call.tokens = tokens;
        }
        (facts, elements)
    }

    fn vector(&mut self, call: &Macro, elements: &mut Elements) -> Option<(Facts, TokenStream)> {
        let mut facts = Facts::of_kind(Kind::Slice).with_effects(Effects::Moves);
        if let Ok(mut list) = call.parse_body_with(List::parse_terminated) {
            for element in &mut list {
                let extent = Extent::of(element);
                let attributed =
                    crate::rewrite::attributes::of_expression(element).is_some_and(|attributes| !attributes.is_empty());
                let part = self.values([element], Position::default());
                elements.push((extent, part.effects < Effects::Any));
                facts.absorb(&part);
                facts.bulky |= attributed;
            }
            if facts.bulky {
                elements.clear();
            }
            return Some((Facts { open: facts.open || list.is_empty(), ..facts }, list.into_token_stream()));
        }
        let repeated = |input: ParseStream| Ok((input.parse()?, input.parse::<Token![;]>()?, input.parse()?));
        let (mut element, semicolon, mut count): (Expr, _, Expr) = call.parse_body_with(repeated).ok()?;
        facts.absorb(&self.values([&mut element, &mut count], Position::default()));
        Some((facts, quote!(#element #semicolon #count)))
    }

    /// `template` is the place of the format string among the arguments.
    fn formatting(&mut self, call: &Macro, template: usize) -> Option<(Facts, TokenStream)> {
        let mut list = call.parse_body_with(List::parse_terminated).ok()?;
        if !matches!(list.get(template)?, Expr::Lit(syn::ExprLit { lit: Lit::Str(_), .. }) | Expr::Macro(_)) {
            return None;
        }
        // The format string names variables too.
        let mut facts = Facts { open: false, bulky: false, temporaries: template > 0, ..self.unseen() };
        for argument in list.iter_mut().skip(template + 1) {
            let argument = if let Expr::Assign(named) = argument { &mut named.right } else { argument };
            facts.absorb(&self.place(argument, Position { untyped: true, ..Position::default() }));
        }
        let kind = if template == 0 { Kind::Text } else { Kind::Unknown };
        Some((Facts { kind, open: false, ..facts }, list.into_token_stream()))
    }

    fn matching(&mut self, call: &Macro) -> Option<(Facts, TokenStream)> {
        let parts = |input: ParseStream| {
            let head = (input.parse()?, input.parse::<Token![,]>()?, Pat::parse_multi_with_leading_vert(input)?);
            let guard = match input.parse::<Option<Token![if]>>()? {
                Some(keyword) => Some((keyword, input.parse::<Expr>()?)),
                None => None,
            };
            input.parse::<Option<Token![,]>>()?;
            Ok((head, guard))
        };
        let ((mut scrutinee, comma, pattern), guard) = call.parse_body_with(parts).ok()?;
        let mut facts = self.scrutinee(&mut scrutinee);
        let guard = guard.map(|(keyword, mut guard)| {
            self.branch(|walker| {
                walker.bind(&pattern, Self::local_from(&facts));
                facts.absorb(&walker.condition(&mut guard, Operator::Guard, true).enclosed());
            });
            quote!(#keyword #guard)
        });
        Some((facts.with_kind(Kind::Scalar).with_effects(Effects::Moves), quote!(#scrutinee #comma #pattern #guard)))
    }
}
