//! Deleting calls and assignments.
//!
//! A statement that runs only sometimes must not be what initialises a variable, ends a borrow or
//! makes its block diverge.

use quote::quote_spanned;
use syn::Expr;

use crate::rewrite::analysis::facts::{Effects, Facts, Kind};
use crate::rewrite::analysis::names::{self, listed};
use crate::rewrite::analysis::noise;
use crate::rewrite::analysis::scope::Holding;
use crate::rewrite::analysis::shape::{self, Precedence};
use crate::rewrite::catalogue::Operator;
use crate::rewrite::edit::{Edit, Extent};
use crate::rewrite::table::Mutant;
use crate::rewrite::walk::{Position, Walker};
use crate::rewrite::{attributes, emit};

#[derive(Clone, Copy)]
pub enum Standing {
    /// `moved_before` says whether an earlier statement of the block may have moved something.
    Statement {
        semicolon: Extent,
        is_last: bool,
        moved_before: bool,
    },
    Tail,
    /// The body of an arm or a closure.
    Arm,
}

impl Walker<'_> {
    /// Rewrites an expression that stands where it could be deleted.
    pub fn statement(&mut self, expression: &mut Expr, at: Position, standing: Standing) -> Facts {
        let Some(operator) = self.deletion(expression, at, standing) else {
            return if matches!(standing, Standing::Statement { .. }) {
                self.expression(expression, at)
            } else {
                self.value(expression, at)
            };
        };
        let mut attributes = attributes::take_from(expression);
        attributes::relax_expectations(&mut attributes);
        let extent = Extent::of(expression).with_attributes(&attributes);
        let edit = match standing {
            Standing::Statement { semicolon, .. } => Edit::whole(extent.to(semicolon), ""),
            Standing::Tail => Edit::whole(extent, ""),
            Standing::Arm => Edit::whole(extent, "{}"),
        };
        let (facts, switch) = self.under(&attributes, |walker| {
            let facts = walker.expression(expression, at);
            let wanted = facts.is_optional() && at.can_enclose(&facts);
            let switch = walker.site(extent.first, [wanted.then(|| Mutant::new(operator, edit))]);
            (facts, switch)
        });
        let original = emit::take(expression);
        *expression = match switch {
            Some(switch) => {
                let (off, consume) = (switch.off(), switch.consume(&facts.moved));
                Expr::Verbatim(quote_spanned!(switch.span=> #(#attributes)* (if #off { #original; } else { #consume })))
            }
            None if attributes.is_empty() => original,
            None => Expr::Verbatim(quote::quote!(#(#attributes)* #original)),
        };
        facts
    }

    fn deletion(&self, expression: &Expr, at: Position, standing: Standing) -> Option<Operator> {
        match (expression, standing) {
            _ if self.matches.skips(expression) || self.matches.skips(shape::without_error_handling(expression)) => {
                None
            }
            (Expr::Assign(_), _) => Some(Operator::Assignment),
            (Expr::Binary(binary), _) if !matches!(binary.op, syn::BinOp::And(_) | syn::BinOp::Or(_)) => {
                (Precedence::of_operator(binary.op) == Precedence::Loosest).then_some(Operator::Assignment)
            }
            (_, Standing::Statement { is_last, moved_before, .. }) if !noise::is_quiet(expression) => {
                let call = shape::without_error_handling(expression);
                let name = match call {
                    Expr::Macro(call) => self.known_macro(&call.mac)?,
                    call => shape::callee(call)?,
                };
                let returns = !std::ptr::eq(call, expression) && !matches!(expression, Expr::Await(_))
                    || listed(names::MUTATORS, &name);
                let may_rely_on_divergence =
                    is_last && !at.last && (!at.may_complete || moved_before || self.scope.has_deferred());
                let deletable = returns
                    || !listed(names::DIVERGING, &name) && !may_rely_on_divergence && !shape::is_capitalised(&name);
                deletable.then(|| {
                    if listed("sort sort_* dedup dedup_*", &name) { Operator::Removal } else { Operator::Call }
                })
            }
            _ => None,
        }
    }

    pub fn assignment(&mut self, assignment: &mut syn::ExprAssign) -> Facts {
        let route = shape::route(&assignment.left, &self.scope);
        let (target, is_place) =
            (route.as_ref().and_then(|route| self.scope.get(&route.variable)), shape::is_place(&assignment.left));
        let is_number = matches!(*assignment.right, Expr::Lit(_) | Expr::Cast(_));
        let value = self.value(&mut assignment.right, Position::default());
        if let Some(variable) = shape::single_name(&assignment.left).filter(|_| !value.open && !self.is_conditional()) {
            self.scope.settle(variable);
        }
        // Anything but a place is a pattern.
        let place = if is_place { self.place(&mut assignment.left, Position::place()) } else { self.unseen() };
        let is_copy = is_number && value.kind == Kind::Scalar;
        let only_overwrites = match (&route, target) {
            (Some(route), Some(target)) if !target.deferred => match (&route.field, route.dereferenced) {
                _ if route.indexed || is_copy => true,
                (None, false) => target.is_plain(),
                // Nothing moves out through a reference, but it can out of a `Box`.
                (field, _) => {
                    target.holding == Holding::Exclusive
                        || !self.mentions.may_move(&route.variable.to_string(), field.as_deref().unwrap_or("*"), 1)
                }
            },
            (Some(_), _) => false,
            _ => is_place && !matches!(*assignment.left, Expr::Path(_) | Expr::Group(_) | Expr::Macro(_)),
        };
        let facts = value.and(&place).with_kind(Kind::Unknown).with_effects(Effects::Any);
        Facts { initialises: facts.initialises || !only_overwrites, ..facts }
    }
}
