//! Declarations and uses of local variables.

use syn::{Expr, Ident, Pat, Type};

use super::Walker;
use crate::rewrite::analysis::facts::{Facts, Kind};
use crate::rewrite::analysis::scope::{self, Holding, Local};
use crate::rewrite::analysis::{shape, types};
use crate::rewrite::edit::Edge;

impl Walker<'_> {
    pub(super) fn declare(&mut self, name: String, local: Local) {
        let local = Local { last_use: self.mentions.last(&name), loop_depth: self.frame.loops.len(), ..local };
        self.scope.declare(name, local);
    }

    /// Declares the variables of a pattern that matches a value like `whole`.
    pub(super) fn bind(&mut self, pattern: &Pat, whole: Local) {
        let is_whole = match pattern {
            Pat::Type(typed) => return self.bind_typed(&typed.pat, &typed.ty, whole),
            Pat::Ident(binding) => binding.by_ref.is_none(),
            _ => false,
        };
        let local = if is_whole { whole } else { Local { kind: Kind::Unknown, holding: Holding::Owned, ..whole } };
        for binding in scope::bindings(pattern) {
            self.declare(binding.ident.to_string(), Local { mutable: binding.mutability.is_some(), ..local });
        }
    }

    pub(super) fn bind_typed(&mut self, pattern: &Pat, spelled: &Type, whole: Local) {
        let (kind, holding) = self.types.classify(spelled);
        let open = whole.open && types::spells(spelled, |word| word == "_");
        self.bind(pattern, Local { kind, holding, open, presumed: false, ..whole });
    }

    /// A variable that holds, or is part of, a value with these facts.
    pub(super) fn local_from(facts: &Facts) -> Local {
        Local {
            kind: facts.kind,
            open: facts.open,
            presumed: facts.presumed,
            lent_until: facts.lent_until,
            ..Local::default()
        }
    }

    pub fn local(&self, expression: &Expr) -> Option<(Ident, Local)> {
        let name = shape::single_name(expression)?;
        Some((name.clone(), self.scope.get(name)?))
    }

    pub(super) fn path(&mut self, expression: &Expr) -> Facts {
        let Some((name, local)) = self.local(expression) else {
            return Facts {
                open: shape::single_name(expression).is_some_and(|name| name == "None"),
                ..Facts::default()
            };
        };
        let mut facts = Facts { open: local.open, presumed: local.presumed, ..Facts::of_kind(local.kind) };
        if !local.is_plain() && local.holding != Holding::Shared {
            facts.lent_until = local.last_use.max(local.lent_until);
            let reassigned = local.holding == Holding::Owned || local.mutable;
            let reassigned = reassigned && !self.frame.loops.is_empty() && self.mentions.is_assigned(&name.to_string());
            for around in self.frame.loops.iter_mut().skip(local.loop_depth) {
                around.spent |= reassigned;
                around.spent_here |= around.branches > 0;
            }
        }
        facts
    }

    /// The variable, if moving it here may matter to the code that follows: its destructor might
    /// otherwise keep a borrow alive, or keep a future from being `Send`.
    pub(super) fn holder(&self, expression: &Expr) -> Option<(Ident, Local)> {
        self.local(expression).filter(|(name, local)| {
            let suspect = !local.parameter && local.holding == Holding::Owned && local.kind != Kind::Scalar;
            suspect && (self.frame.is_async || local.lent_until > Edge::Before(name.span()).point())
        })
    }
}
