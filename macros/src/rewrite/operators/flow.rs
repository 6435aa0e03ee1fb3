//! Match arms, `break` and `continue`, and the bounds of ranges.

use quote::{ToTokens, quote_spanned};
use syn::{Arm, Expr, Pat, RangeLimits};

use crate::rewrite::analysis::facts::{Effects, Facts, Kind};
use crate::rewrite::analysis::scope::{self, Holding};
use crate::rewrite::analysis::shape::{self, Precedence};
use crate::rewrite::catalogue::Operator;
use crate::rewrite::edit::{Edge, Edit, Extent};
use crate::rewrite::emit::{self, Hoisted};
use crate::rewrite::table::Mutant;
use crate::rewrite::walk::{Outcome, Position, Walker};

/// The text of a body that is short enough to compare cheaply.
fn brief(body: &Expr) -> Option<String> {
    let is_brief = match body {
        Expr::Block(block) => block.block.stmts.is_empty(),
        Expr::Call(call) => call.args.iter().all(|argument| matches!(argument, Expr::Lit(_) | Expr::Path(_))),
        other => matches!(
            other,
            Expr::Lit(_)
                | Expr::Path(_)
                | Expr::Macro(_)
                | Expr::Tuple(_)
                | Expr::Return(_)
                | Expr::Break(_)
                | Expr::Continue(_)
        ),
    };
    is_brief.then(|| body.to_token_stream().to_string().replace("{ }", "()").replace("{}", "()"))
}

impl Walker<'_> {
    /// For each arm, its extent if a wildcard after it would take its place.
    pub fn deletable_arms(&self, scrutinee: &Expr, arms: &[Arm]) -> Vec<Option<Extent>> {
        // A binding borrows before its guard runs, and a mutable borrow that outlasts the arm would
        // then hold in the later arms too.
        let used_later = shape::route(scrutinee, &self.scope).and_then(|route| {
            self.scope.get(&route.variable).filter(|local| local.last_use > Edge::Before(route.variable.span()).point())
        });
        let may_be_exclusive = self.local(scrutinee).is_some_and(|(_, local)| {
            local.holding == Holding::Exclusive || local.kind == Kind::Unknown && local.holding == Holding::Owned
        });
        let borrows_early = |arm: &Arm| {
            used_later.is_some()
                && scope::bindings(&arm.pat)
                    .iter()
                    .any(|binding| may_be_exclusive || binding.by_ref.is_some() && binding.mutability.is_some())
        };
        let wildcard = arms.iter().position(|arm| matches!(arm.pat, Pat::Wild(_)) && arm.attrs.is_empty());
        let fallback = wildcard.and_then(|wildcard| brief(&arms[wildcard].body));
        let deletion = |(place, arm): (usize, &Arm)| {
            let is_equivalent = || Some(place + 1) == wildcard && fallback.is_some() && brief(&arm.body) == fallback;
            (Some(place) < wildcard && !matches!(arm.pat, Pat::Guard(_)) && !is_equivalent() && !borrows_early(arm))
                .then(|| {
                    let end = arm.comma.map_or_else(|| Extent::of(&arm.body), |comma| comma.span.into());
                    Extent::of_tokens(&arm.pat).to(end).with_attributes(&arm.attrs)
                })
        };
        arms.iter().enumerate().map(deletion).collect()
    }

    /// Guards the arm, so that it can be passed over.
    pub fn delete_arm(&mut self, pattern: &mut Pat, extent: Option<Extent>) -> Facts {
        if let Some(extent) = extent
            && let Some(switch) = self.site(extent.first, [Some(Mutant::new(Operator::Arm, Edit::whole(extent, "")))])
        {
            let off = switch.off();
            *pattern = Pat::Verbatim(quote_spanned!(switch.span=> #pattern if #off));
        }
        Facts::default()
    }

    pub fn jump(&mut self, jump: &mut Expr) -> Outcome {
        let leaves = Facts { open: true, effects: Effects::Any, ..Facts::default() };
        let (keyword, label, breaks) = match jump {
            Expr::Break(syn::ExprBreak { expr: Some(value), .. }) => {
                return leaves
                    .and(&self.value(value, Position { untyped: true, ..Position::default() }).enclosed())
                    .into();
            }
            Expr::Break(jump) => (jump.break_token.span, jump.label.clone(), true),
            Expr::Continue(jump) => (jump.continue_token.span, jump.label.clone(), false),
            _ => return leaves.into(),
        };
        let name = label.as_ref().map(|label| label.ident.to_string());
        let target = self.frame.loops.iter().rfind(|around| name.is_none() || around.label == name);
        // Going round again must find every variable as it was; leaving needs a loop that yields `()` anyway.
        let possible =
            target.is_some_and(|target| if breaks { !target.spent && !target.spent_here } else { target.has_exit });
        let other = if breaks { "continue" } else { "break" };
        let mutant = Mutant::new(Operator::Jump, Edit::within(Extent::of(jump)).replace(keyword, other));
        let replacement = self.site(keyword, [possible.then_some(mutant)]).map(|switch| {
            let (off, other) = (switch.off(), syn::Ident::new(other, switch.span));
            quote_spanned!(switch.span=> { if !#off { #other #label } #jump })
        });
        Outcome { facts: leaves, replacement }
    }

    /// The kinds of range are different types, so the mutants move the bounds.
    pub fn range(&mut self, range: &mut syn::ExprRange, at: Position) -> Facts {
        let dots = Extent::of_tokens(&range.limits);
        let exclusive = matches!(range.limits, RangeLimits::HalfOpen(_));
        let whole = range.start.as_deref().map_or(dots, Extent::of).to(range.end.as_deref().map_or(dots, Extent::of));
        let mut facts = Facts::default();
        if let Some(start) = &mut range.start {
            facts.absorb(&self.bound(start, whole, &[("+ 1", None)]));
        }
        if let Some(end) = &mut range.end {
            let inclusive = (exclusive && at.consumed).then_some(dots);
            facts.absorb(&self.bound(end, whole, &[("- 1", None), ("+ 1", inclusive)]));
        }
        facts.with_kind(Kind::Iterator)
    }

    /// Each step is spelled as arithmetic, or as `..=` in place of the given dots.
    fn bound(&mut self, bound: &mut Expr, range: Extent, steps: &[(&str, Option<Extent>)]) -> Facts {
        // A literal's own mutants already move the bound by one.
        let has_literal = match shape::without_parentheses(bound) {
            Expr::Binary(binary) => {
                Precedence::of_operator(binary.op) == Precedence::Sum && shape::number(&binary.right).is_some()
            }
            other => matches!(
                other,
                Expr::Lit(_) | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), .. }) | Expr::Reference(_)
            ),
        };
        let operand = self.operand(bound, Position::default());
        let wanted =
            !has_literal && !operand.needs_expected_type && matches!(operand.facts.kind, Kind::Scalar | Kind::Unknown);
        let mutants = steps.iter().filter(|_| wanted).map(|&(step, dots)| {
            let edit = match dots {
                Some(dots) => Edit::within(range).replace(dots, "..="),
                None => Edit::within(range)
                    .parenthesize_if(operand.precedence < Precedence::Sum, operand.extent)
                    .insert(operand.extent.end(), format!(" {step}")),
            };
            Some(Mutant::new(Operator::Range, edit))
        });
        if let Some(switch) = self.site(operand.extent.first, mutants.collect::<Vec<_>>()) {
            let span = switch.span;
            let mut hoisted = Hoisted::default();
            let value = hoisted.bind(emit::take(bound), span);
            let variants = steps.iter().map(|(step, _)| {
                let operator = syn::Ident::new(if step.starts_with('+') { "Add" } else { "Sub" }, span);
                quote_spanned!(span=> ::mutandis::__private::scalar::nudge(::mutandis::__private::Operator::#operator, #value))
            });
            let nudged = hoisted.around(switch.select(&value, variants), span);
            *bound = Expr::Verbatim(quote_spanned!(span=> (#nudged)));
        }
        if operand.facts.kind == Kind::Scalar { operand.facts } else { operand.facts.with_effects(Effects::Moves) }
    }
}
