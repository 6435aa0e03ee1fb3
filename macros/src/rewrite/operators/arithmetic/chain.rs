//! Chains of binary operators, rewritten link by link.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{BinOp, Expr, ExprBinary};

use crate::rewrite::analysis::facts::{Effects, Kind};
use crate::rewrite::analysis::shape::Precedence;
use crate::rewrite::emit;
use crate::rewrite::walk::{Operand, Outcome, Position, Walker};

/// Past this many terms, an edit that puts the chain so far in parentheses would make the report quadratic.
const REGROUPING_LIMIT: usize = 32;

fn in_chain(expression: &Expr) -> bool {
    matches!(expression, Expr::Binary(binary) if binary.attrs.is_empty() && Precedence::of_operator(binary.op) > Precedence::Comparison)
}

/// An operator of a chain with its right operand, and the parentheses around the chain so far.
struct Link {
    operator: BinOp,
    right: Expr,
    parentheses: Option<syn::token::Paren>,
}

/// The first operand, and the links from last to first.
fn unchain(mut left: Expr) -> (Expr, Vec<Link>) {
    let (mut links, mut parentheses) = (Vec::new(), None);
    loop {
        left = match left {
            Expr::Paren(group) if in_chain(&group.expr) => {
                parentheses = Some(group.paren_token);
                *group.expr
            }
            Expr::Binary(binary) if in_chain(&left) => {
                links.push(Link { operator: binary.op, right: *binary.right, parentheses: parentheses.take() });
                *binary.left
            }
            first => return (first, links),
        }
    }
}

/// The results of a long chain so far, one statement each. Nested, they would overflow the compiler's stack.
#[derive(Default)]
struct Steps(Vec<TokenStream>);

impl Steps {
    /// Each `let` opens a scope, and scopes should not nest deeply either.
    const PER_BLOCK: usize = 32;

    /// Returns the name of the result.
    fn push(&mut self, result: TokenStream) -> Expr {
        self.0.push(quote!(let __mutandis_chain = #result;));
        Expr::Verbatim(quote!(__mutandis_chain))
    }

    /// One expression that runs the steps, and then `last`.
    fn enclose(&mut self, last: TokenStream) -> Expr {
        let steps = std::mem::take(&mut self.0);
        let blocks =
            steps.chunks(Self::PER_BLOCK).map(|steps| quote!(let __mutandis_chain = { #(#steps)* __mutandis_chain };));
        Expr::Verbatim(if steps.is_empty() { last } else { quote!(({ #(#blocks)* #last })) })
    }
}

impl Walker<'_> {
    /// Walks `(a + b) * c` as a loop: it can be thousands long.
    pub fn arithmetic_chain(&mut self, expression: &mut Expr, at: Position) -> Outcome {
        let (mut left, mut links) = unchain(emit::take(expression));
        let is_long = links.len() > Steps::PER_BLOCK;
        let loosest_before =
            |links: &[Link]| links.last().map_or(at.loosest, |link| Precedence::of_operator(link.operator));
        let first = Position { loosest: loosest_before(&links), untyped: true, ..Position::default() };
        let mut so_far = self.nested(links.len().min(Steps::PER_BLOCK), |walker| walker.operand(&mut left, first));
        let (mut terms, mut nesting, mut replacement, mut steps) = (1, 0, None, Steps::default());
        while let Some(Link { operator, mut right, parentheses }) = links.pop() {
            terms += 1;
            let next =
                self.nested(links.len().min(Steps::PER_BLOCK), |walker| walker.right_operand(operator, &mut right));
            // A step would end temporaries early, so a chain that has them must nest.
            let nests = !is_long || so_far.facts.temporaries || next.facts.temporaries;
            nesting += usize::from(nests);
            left = match (replacement, nests) {
                (Some(inner), false) => steps.push(inner),
                (Some(inner), true) => steps.enclose(quote!((#inner))),
                (None, true) if !steps.0.is_empty() => steps.enclose(left.into_token_stream()),
                (None, _) => left,
            };
            let mut binary =
                ExprBinary { attrs: Vec::new(), left: Box::new(left), op: operator, right: Box::new(right) };
            let loosest = if parentheses.is_some() { Precedence::Loosest } else { loosest_before(&links) };
            let may_regroup = terms <= REGROUPING_LIMIT;
            replacement =
                self.nested(nesting, |walker| walker.arithmetic(&mut binary, &so_far, &next, loosest, may_regroup));
            let scalar = so_far.facts.kind == Kind::Scalar && next.facts.kind == Kind::Scalar;
            let kind = if scalar || so_far.facts.kind == Kind::Text { so_far.facts.kind } else { Kind::Unknown };
            let kinds = [so_far.facts.kind, next.facts.kind];
            let facts = so_far.facts.and(&next.facts).with_operator(kinds).with_kind(kind).with_effects(if scalar {
                Effects::None
            } else {
                Effects::Moves
            });
            let (extent, precedence) = (so_far.extent.to(next.extent), Precedence::of_operator(operator));
            so_far = Operand { facts, extent, precedence, number: None, local: None, route: None, place: None, ..next };
            left = Expr::Binary(binary);
            if let Some(paren_token) = parentheses {
                so_far = Operand {
                    extent: paren_token.span.join().into(),
                    precedence: Precedence::Tightest,
                    ends_in_cast: false,
                    ..so_far
                };
                left = Expr::Paren(syn::ExprParen { attrs: Vec::new(), paren_token, expr: Box::new(left) });
            }
        }
        if !steps.0.is_empty() {
            let last = replacement.unwrap_or_else(|| left.to_token_stream());
            replacement = Some(steps.enclose(last).into_token_stream());
        }
        *expression = left;
        Outcome { facts: so_far.facts, replacement }
    }
}
