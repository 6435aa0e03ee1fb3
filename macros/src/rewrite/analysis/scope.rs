//! The local variables in scope.

use std::collections::HashMap;

use syn::{Ident, Pat};

use super::facts::Kind;
use super::shape::is_capitalised;
use crate::rewrite::edit::Point;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Holding {
    /// Or not known to be a reference.
    #[default]
    Owned,
    Shared,
    Exclusive,
}

#[derive(Clone, Copy, Default)]
pub struct Local {
    pub kind: Kind,
    pub holding: Holding,
    pub open: bool,
    pub presumed: bool,
    pub mutable: bool,
    pub parameter: bool,
    /// Declared without a value.
    pub deferred: bool,
    /// The last place that names this variable.
    pub last_use: Point,
    /// The last place that names a variable from which this one may borrow.
    pub lent_until: Point,
    /// The number of loops around the declaration.
    pub loop_depth: usize,
}

impl Local {
    /// Whether it is `Copy` and borrows nothing.
    pub fn is_plain(self) -> bool {
        self.kind == Kind::Scalar && self.holding == Holding::Owned && !self.deferred
    }
}

#[derive(Default)]
pub struct Scope {
    by_name: HashMap<String, Vec<Local>>,
    declared: Vec<String>,
    deferred: usize,
}

/// A moment to which a [`Scope`] can return.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl Scope {
    pub fn declare(&mut self, name: String, local: Local) {
        self.deferred += usize::from(local.deferred);
        self.by_name.entry(name.clone()).or_default().push(local);
        self.declared.push(name);
    }

    pub fn get(&self, name: &Ident) -> Option<Local> {
        self.by_name.get(&name.to_string())?.last().copied()
    }

    /// Notes that the variable's type is known from here on.
    pub fn settle(&mut self, name: &Ident) {
        if let Some(local) = self.by_name.get_mut(&name.to_string()).and_then(|locals| locals.last_mut()) {
            local.open = false;
        }
    }

    pub fn has_deferred(&self) -> bool {
        self.deferred > 0
    }

    pub fn mark(&self) -> Mark {
        Mark(self.declared.len())
    }

    pub fn leave(&mut self, mark: Mark) {
        for name in self.declared.split_off(mark.0) {
            let local = self.by_name.get_mut(&name).and_then(Vec::pop);
            self.deferred -= usize::from(local.is_some_and(|local| local.deferred));
        }
    }
}

/// The variables that a pattern binds. Capitalised names are taken for constants and variants.
pub fn bindings(pattern: &Pat) -> Vec<&syn::PatIdent> {
    let (mut found, mut pending) = (Vec::new(), vec![pattern]);
    while let Some(pattern) = pending.pop() {
        match pattern {
            Pat::Ident(binding) => {
                found.extend(
                    (!is_capitalised(&binding.ident.to_string()) || binding.mutability.is_some()).then_some(binding),
                );
                pending.extend(binding.subpat.iter().map(|(_, inner)| &**inner));
            }
            Pat::Guard(syn::PatGuard { pat, .. })
            | Pat::Paren(syn::PatParen { pat, .. })
            | Pat::Reference(syn::PatReference { pat, .. })
            | Pat::Type(syn::PatType { pat, .. }) => pending.push(pat),
            Pat::Or(alternatives) => pending.extend(alternatives.cases.first()),
            Pat::Slice(syn::PatSlice { elems, .. })
            | Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => pending.extend(elems),
            Pat::Struct(fields) => pending.extend(fields.fields.iter().map(|field| &*field.pat)),
            _ => {}
        }
    }
    found
}
