//! Standard methods and their opposites, and dropping `rev` or `filter`.
//!
//! A user's method may have any of these names, so the call stays as written. The runtime computes
//! the opposite, and only for the standard types. The edits are those of `built_in.rules`.

use mutandis_rules::Change;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Ident};

use crate::rewrite::analysis::facts::{Facts, Kind};
use crate::rewrite::analysis::names::listed;
use crate::rewrite::emit::{self, Hoisted};
use crate::rewrite::table::Mutant;
use crate::rewrite::walk::{Arguments, Operand, Outcome, Position, Walker};

#[derive(Clone, Copy, PartialEq)]
enum Family {
    /// Takes two numbers.
    Numeric,
    /// Asks about an `Option` or a `Result`.
    Variant,
    /// Returns a part of its receiver.
    Part,
    /// Asks about text or bytes, with one argument.
    Affix,
    Case,
}

/// How the runtime computes the opposite of a method, if `built_in.rules` gives it one.
fn family(method: &str) -> Option<Family> {
    let families = [
        (Family::Numeric, "min max checked_* saturating_* wrapping_*"),
        (Family::Variant, "is_some is_none is_ok is_err"),
        (Family::Part, "first last trim trim_start trim_end"),
        (Family::Affix, "starts_with ends_with"),
        (Family::Case, "*_lowercase *_uppercase"),
    ];
    families.into_iter().find(|(_, methods)| listed(methods, method)).map(|(family, _)| family)
}

pub fn has_opposite(method: &str) -> bool {
    family(method).is_some()
}

fn camel_case(name: &str, span: Span) -> Ident {
    Ident::new(&name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect::<String>(), span)
}

impl Walker<'_> {
    /// `any`, `all` and `filter` on an iterator, whose mutants work inside the closure.
    pub fn predicate_call(
        &mut self,
        call: &mut ExprMethodCall,
        receiver: &Operand,
        facts: &Facts,
        changes: &mut Vec<Change>,
    ) -> Option<Outcome> {
        let name = call.method.to_string();
        let Some(Expr::Closure(closure)) =
            call.args.first().filter(|_| receiver.facts.kind == Kind::Iterator && call.args.len() == 1)
        else {
            return None;
        };
        let mutant = changes.pop_if(|_| listed("filter any all", &name)).map(Mutant::built_in)?;
        // A `return` would pass by the code that inverts the answer.
        let inverts = name != "filter";
        let may_return = || crate::rewrite::analysis::types::spells(&closure.body, |word| word == "return");
        let wanted = closure.asyncness.is_none()
            && matches!(closure.output, syn::ReturnType::Default)
            && !(inverts && may_return());
        let switch = self.site(call.method.span(), [wanted.then_some(mutant)])?;
        let (span, off) = (switch.span, switch.off());
        let inverted = |value: &dyn ToTokens| quote_spanned!(span=> match (#value) { __mutandis_value => if #off { __mutandis_value } else { ::mutandis::__private::not(__mutandis_value) } });
        let Some(Expr::Closure(closure)) = call.args.first_mut() else { return None };
        let at = Position { types_closure: !facts.open, ..Position::default() };
        let closure = self.closure(closure, at, |body| {
            let original = emit::take(body);
            *body = Expr::Verbatim(match inverts {
                true => inverted(&original),
                false => quote_spanned!(span=> if #off { (#original) } else { ::mutandis::__private::cast(true) }),
            });
        });
        // `all(p)` is `!any(!p)`, and stops at the same item.
        Some(Outcome {
            facts: Facts { open: facts.open, ..facts.clone().and(&closure) },
            replacement: inverts.then(|| inverted(call)),
        })
    }

    pub fn swap_method(&mut self, call: &ExprMethodCall, parts: Arguments, at: Position) -> Outcome {
        let name = call.method.to_string();
        let Arguments { receiver, only, facts, mut changes } = parts;
        let is_iterator = receiver.facts.kind == Kind::Iterator;
        let replacement = match (family(&name), call.args.len()) {
            _ if call.turbofish.is_some() || changes.is_empty() => None,
            (_, 0) if name == "rev" && is_iterator && at.consumed => self.drop_rev(call, changes.remove(0)),
            (Some(Family::Numeric), 0) if is_iterator => self.swap_extreme(call, &receiver, changes.remove(0)),
            (Some(Family::Variant), 0) if !at.inverted => self.swap_variant(call, &receiver, changes.remove(0)),
            (Some(family @ (Family::Part | Family::Case)), 0)
            | (Some(family @ (Family::Numeric | Family::Affix)), 1)
                if !is_iterator =>
            {
                self.swap_computed(call, &receiver, only.as_ref(), family, changes, at)
            }
            _ => None,
        };
        Outcome { facts, replacement }
    }

    fn drop_rev(&mut self, call: &ExprMethodCall, change: Change) -> Option<TokenStream> {
        let switch = self.site(call.method.span(), [Some(Mutant::built_in(change))])?;
        let off = switch.off();
        Some(quote_spanned!(switch.span=> ::mutandis::__private::Consumed(#call).undo_rev(!#off)))
    }

    fn swap_extreme(&mut self, call: &ExprMethodCall, receiver: &Operand, change: Change) -> Option<TokenStream> {
        let other = change.callee;
        let switch = self.site(call.method.span(), [receiver.place.is_none().then(|| Mutant::built_in(change))])?;
        let (span, method) = (switch.span, &call.method);
        let mut hoisted = Hoisted::default();
        let items = hoisted.bind_mutable(&call.receiver, span);
        let other = Ident::new(&format!("swap_{other}"), span);
        let body = switch.select(
            quote!(#items.#method()),
            [quote_spanned!(span=> ::mutandis::__private::Consumed(#items).#other())],
        );
        Some(hoisted.around(body, span))
    }

    fn swap_variant(&mut self, call: &ExprMethodCall, receiver: &Operand, change: Change) -> Option<TokenStream> {
        let switch = self.site(call.method.span(), [Some(Mutant::built_in(change))])?;
        let (span, off) = (switch.span, switch.off());
        let check = receiver.address(span).map(|address| quote_spanned!(span=> && ::mutandis::__private::Subject::of(#address).subject_view().expect_variant()));
        let mut hoisted = Hoisted::default();
        let (on, answer) = (hoisted.bind(quote_spanned!(span=> !#off #check), span), hoisted.bind(call, span));
        Some(
            hoisted
                .around(quote_spanned!(span=> if !#on { #answer } else { ::mutandis::__private::not(#answer) }), span),
        )
    }

    fn swap_computed(
        &mut self,
        call: &ExprMethodCall,
        receiver: &Operand,
        argument: Option<&Operand>,
        family: Family,
        changes: Vec<Change>,
        at: Position,
    ) -> Option<TokenStream> {
        let others: Vec<_> = changes.iter().map(|change| change.callee).collect();
        let is_standard = matches!(receiver.facts.kind, Kind::Text | Kind::Slice);
        let receiver_fits = match &receiver.place {
            Some(_) => {
                receiver.address(Span::call_site()).is_some()
                    && argument.is_none_or(|later| later.local.is_some() || self.commutes(receiver, later))
            }
            // A user's method of this name may consume a value, or return a part of it.
            None => family != Family::Part || is_standard,
        };
        let argument_fits = argument.is_none_or(|argument| {
            !argument.needs_expected_type && (family == Family::Numeric || !argument.facts.open)
        });
        let kind_fits = match family {
            Family::Numeric => !is_standard,
            Family::Case => receiver.facts.kind != Kind::Scalar || others[0].contains("ascii"),
            _ => true,
        };
        let doubtful = receiver.facts.kind == Kind::Named || family == Family::Part && !is_standard;
        let mutants = changes
            .into_iter()
            .filter(|_| receiver_fits && argument_fits && kind_fits)
            .map(|change| Some(Mutant::built_in(change).doubtful_if(doubtful)));
        let switch = self.site(call.method.span(), mutants.collect::<Vec<_>>())?;
        let (span, method) = (switch.span, &call.method);
        let mut hoisted = Hoisted::default();
        let written = &call.receiver;
        let by_value = family == Family::Numeric
            || family != Family::Part && (at.ends_temporaries || receiver.facts.kind == Kind::Scalar);
        let (subject, address) = match receiver.address(span) {
            Some(address) => (quote_spanned!(span=> (#written)), address),
            None if by_value => {
                let name = hoisted.bind_mutable(written, span);
                (quote!(#name), quote_spanned!(span=> &raw const #name))
            }
            None => {
                let name = hoisted.bind(quote_spanned!(span=> &mut (#written)), span);
                (quote_spanned!(span=> (*#name)), quote_spanned!(span=> &raw const *#name))
            }
        };
        let argument = call.args.first().zip(argument).map(|(value, operand)| match operand.local {
            Some(_) => value.to_token_stream(),
            None => hoisted.bind(value, span).into_token_stream(),
        });
        let view =
            |address: TokenStream| quote_spanned!(span=> ::mutandis::__private::Subject::of(#address).subject_view());
        let variants = others.iter().map(|other| {
            let second = argument.as_ref().map(|argument| quote_spanned!(span=> &raw const #argument));
            if family == Family::Numeric {
                let other = camel_case(other, span);
                return quote_spanned!(span=> ::mutandis::__private::scalar::method(::mutandis::__private::Method::#other, #address, #second));
            }
            let (first, second, other) = (view(address.clone()), second.map(view), Ident::new(other, span));
            quote_spanned!(span=> #first.#other(#second))
        });
        Some(hoisted.around(switch.select(quote!(#subject.#method(#argument)), variants), span))
    }
}
