//! Calls of functions and methods.

use mutandis_rules::{Change, Rules};
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

use super::{Operand, Outcome, Position, Walker};
use crate::rewrite::analysis::facts::{Effects, Facts, Kind};
use crate::rewrite::analysis::{names, noise, shape};
use crate::rewrite::edit::Edge;

/// The rewritten parts of a method call.
pub struct Arguments {
    pub receiver: Operand,
    /// The argument, where there is just one and the method has an opposite.
    pub only: Option<Operand>,
    pub facts: Facts,
    /// What the built-in rules make of the call.
    pub changes: Vec<Change<'static>>,
}

impl Walker<'_> {
    /// Whether the other arguments, from which a closure's parameters may take their types, have known ones.
    fn types_closures(&self, arguments: &Punctuated<Expr, Token![,]>) -> bool {
        arguments.iter().all(|argument| match argument {
            Expr::Closure(_) | Expr::Lit(_) => true,
            other => shape::route(other, &self.scope)
                .and_then(|route| self.scope.get(&route.variable))
                .is_some_and(|local| !local.open),
        })
    }

    pub(super) fn call(&mut self, expression: &mut Expr, at: Position) -> Outcome {
        let (change, name) =
            (Rules::built_in().changes(expression).pop(), shape::callee(expression).unwrap_or_default());
        let Expr::Call(call) = expression else { return Facts::opaque().into() };
        let constructs = shape::is_capitalised(&name);
        let (owner, explicit) = match &*call.func {
            Expr::Path(function) => {
                let segments = &function.path.segments;
                let explicit = function.qself.is_some() || segments.iter().any(|segment| !segment.arguments.is_none());
                (segments.iter().rev().nth(1).map(|segment| segment.ident.to_string()), explicit)
            }
            _ => (None, false),
        };
        let owner = owner.unwrap_or_default();
        let callee = self.place(&mut call.func, Position::place());
        let types_closure = !constructs && name != "new" && call.args.len() > 1 && self.types_closures(&call.args);
        let inner = Position { untyped: at.untyped && constructs, types_closure, ..Position::default() };
        let arguments =
            self.frozen_if(noise::has_quiet_arguments(&name), |walker| walker.values(&mut call.args, inner));
        let decided = explicit || self.types.is_concrete(&owner);
        let undecided =
            names::listed("Ok Err", &name) || !decided && (call.args.is_empty() || names::is_polymorphic(&name));
        let kind = match owner.as_str() {
            "String" if names::listed("new from with_capacity", &name) => Kind::Text,
            "Vec" if names::listed("new from with_capacity", &name) => Kind::Slice,
            _ if names::is_scalar_type(&owner) && names::listed("from from_le_bytes from_be_bytes min max", &name) => {
                Kind::Scalar
            }
            _ => Kind::Unknown,
        };
        let effects = if constructs || kind != Kind::Unknown { Effects::Moves } else { Effects::Any };
        let facts = callee.and(&arguments).with_kind(kind).with_effects(effects);
        let presumed = facts.presumed || !decided && shape::is_capitalised(&owner);
        let facts = Facts { open: facts.open && !explicit || undecided, presumed, ..facts };
        match change.filter(|_| owner.is_empty()) {
            Some(change) => self.some(call, change, facts, at),
            None => facts.into(),
        }
    }

    pub(super) fn method_call(&mut self, expression: &mut Expr, at: Position) -> Outcome {
        let mut changes = Rules::built_in().changes(expression);
        let Expr::MethodCall(call) = expression else { return Facts::opaque().into() };
        let quiet = noise::is_logger_call(call);
        let name = call.method.to_string();
        let consumed = names::listed(names::CONSUMERS, &name) || at.consumed && names::is_adapter(&name);
        let lasts = self.leaves_no_temporary(&call.receiver);
        let may_end_borrow = self.holder(&call.receiver).is_some_and(|(variable, local)| {
            !names::borrows_receiver(&name) && local.last_use <= Edge::Before(variable.span()).point()
        });
        let receiver = self.operand(&mut call.receiver, Position { consumed, ..Position::place() });
        let kind = names::result_kind(receiver.facts.kind, &name);
        let by_value = receiver.facts.kind == Kind::Scalar
            || receiver.facts.kind == Kind::Iterator && names::takes_iterator(&name);
        let mut facts =
            Facts { temporaries: !lasts && !by_value, pinned: may_end_borrow, ..Facts::default() }.and(&receiver.facts);
        facts.overloaded |= matches!(receiver.facts.kind, Kind::Unknown | Kind::Named)
            && !names::listed("len is_empty is_some is_none", &name);
        let quiet = quiet || noise::has_quiet_arguments(&name);
        let mut outcome = self.frozen_if(quiet, |walker| {
            if let Some(outcome) = walker.predicate_call(call, &receiver, &facts, &mut changes) {
                return outcome;
            }
            let inner =
                Position { types_closure: !facts.open && walker.types_closures(&call.args), ..Position::default() };
            let only = match call.args.first_mut() {
                Some(argument) if !changes.is_empty() && crate::rewrite::operators::method::has_opposite(&name) => {
                    Some(walker.operand(argument, inner))
                }
                _ => None,
            };
            only.iter().for_each(|only| facts.absorb(&only.facts));
            let others = walker.values(call.args.iter_mut().skip(usize::from(only.is_some())), inner);
            facts.absorb(&others);
            let fills = !others.open && !walker.is_conditional() && names::listed("push push_back insert", &name);
            if let Some(collection) = shape::single_name(&call.receiver).filter(|_| fills) {
                walker.scope.settle(collection);
            }
            walker.swap_method(call, Arguments { receiver, only, facts, changes }, at)
        });
        outcome.facts.open |= call.turbofish.is_none() && names::is_polymorphic(&name);
        outcome.facts = outcome.facts.with_kind(kind).with_effects(names::effects(&name));
        outcome
    }
}
