//! Standard methods and their opposites, and dropping `rev` or `filter`.
//!
//! A user's method may have any of these names, so the call stays as written. The runtime computes
//! the opposite, and only for the standard types.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Ident};

use crate::rewrite::analysis::facts::{Facts, Kind};
use crate::rewrite::catalogue::Operator;
use crate::rewrite::edit::{Edge, Edit, Extent};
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

const PAIRS: &[(Family, &str, &str)] = &[
    (Family::Numeric, "min", "max"),
    (Family::Numeric, "checked_add", "checked_sub"),
    (Family::Numeric, "checked_mul", "checked_div"),
    (Family::Numeric, "saturating_add", "saturating_sub"),
    (Family::Numeric, "saturating_mul", "saturating_div"),
    (Family::Numeric, "wrapping_add", "wrapping_sub"),
    (Family::Numeric, "wrapping_mul", "wrapping_div"),
    (Family::Variant, "is_some", "is_none"),
    (Family::Variant, "is_ok", "is_err"),
    (Family::Part, "first", "last"),
    (Family::Part, "trim_start", "trim_end"),
    (Family::Affix, "starts_with", "ends_with"),
    (Family::Case, "to_lowercase", "to_uppercase"),
    (Family::Case, "to_ascii_lowercase", "to_ascii_uppercase"),
];

fn opposites(method: &str) -> Option<(Family, Vec<&'static str>)> {
    if method == "trim" {
        return Some((Family::Part, vec!["trim_start", "trim_end"]));
    }
    let &(family, one, other) = PAIRS.iter().find(|&&(_, one, other)| method == one || method == other)?;
    Some((family, vec![if method == one { other } else { one }]))
}

pub fn has_opposite(method: &str) -> bool {
    opposites(method).is_some()
}

fn camel_case(name: &str, span: Span) -> Ident {
    Ident::new(&name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect::<String>(), span)
}

/// From the receiver if it is short enough to show, else from the dot.
fn shown(call: &ExprMethodCall, receiver: &Operand) -> Extent {
    let same_line = receiver.extent.start().point().line == Edge::Before(call.dot_token.span).point().line;
    if same_line { receiver.extent } else { call.dot_token.span.into() }.to(call.paren_token.span.close())
}

fn renaming(call: &ExprMethodCall, receiver: &Operand, other: &str) -> Mutant {
    Mutant::new(Operator::Opposite, Edit::within(shown(call, receiver)).replace(call.method.span(), other))
}

fn removal(call: &ExprMethodCall, receiver: &Operand) -> Mutant {
    let part = Extent::from(call.dot_token.span).to(call.paren_token.span.close());
    Mutant::new(Operator::Removal, Edit::within(shown(call, receiver)).replace(part, ""))
}

impl Walker<'_> {
    /// `any`, `all` and `filter` on an iterator, whose mutants work inside the closure.
    pub fn predicate_call(&mut self, call: &mut ExprMethodCall, receiver: &Operand, facts: &Facts) -> Option<Outcome> {
        let name = call.method.to_string();
        let Some(Expr::Closure(closure)) =
            call.args.first().filter(|_| receiver.facts.kind == Kind::Iterator && call.args.len() == 1)
        else {
            return None;
        };
        let mutant = match name.as_str() {
            "filter" => removal(call, receiver),
            "any" => renaming(call, receiver, "all"),
            "all" => renaming(call, receiver, "any"),
            _ => return None,
        };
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
        let Arguments { receiver, only, facts } = parts;
        let is_iterator = receiver.facts.kind == Kind::Iterator;
        let replacement = match (opposites(&name), call.args.len()) {
            _ if call.turbofish.is_some() => None,
            (_, 0) if name == "rev" && is_iterator && at.consumed => self.drop_rev(call, &receiver),
            (Some((Family::Numeric, others)), 0) if is_iterator && name.len() == 3 => {
                self.swap_extreme(call, &receiver, others[0])
            }
            (Some((Family::Variant, others)), 0) if !at.inverted => self.swap_variant(call, &receiver, others[0]),
            (Some((family @ (Family::Part | Family::Case), others)), 0)
            | (Some((family @ (Family::Numeric | Family::Affix), others)), 1)
                if !is_iterator =>
            {
                self.swap_computed(call, &receiver, only.as_ref(), family, &others, at)
            }
            _ => None,
        };
        Outcome { facts, replacement }
    }

    fn drop_rev(&mut self, call: &ExprMethodCall, receiver: &Operand) -> Option<TokenStream> {
        let switch = self.site(call.method.span(), [Some(removal(call, receiver))])?;
        let off = switch.off();
        Some(quote_spanned!(switch.span=> ::mutandis::__private::Consumed(#call).undo_rev(!#off)))
    }

    fn swap_extreme(&mut self, call: &ExprMethodCall, receiver: &Operand, other: &str) -> Option<TokenStream> {
        let switch =
            self.site(call.method.span(), [receiver.place.is_none().then(|| renaming(call, receiver, other))])?;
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

    fn swap_variant(&mut self, call: &ExprMethodCall, receiver: &Operand, other: &str) -> Option<TokenStream> {
        let switch = self.site(call.method.span(), [Some(renaming(call, receiver, other))])?;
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
        others: &[&str],
        at: Position,
    ) -> Option<TokenStream> {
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
        let mutants = others
            .iter()
            .filter(|_| receiver_fits && argument_fits && kind_fits)
            .map(|other| Some(renaming(call, receiver, other).doubtful_if(doubtful)));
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
