//! The `where` of a rule. No types are known, so it goes by the names that a value comes from.

use std::collections::HashMap;

use syn::{Expr, Pat, Type};

use super::Bindings;
use super::tree::{self, Role};

#[derive(Clone)]
pub struct Guard {
    pub hole: String,
    /// `None` for `&mut`.
    pub names: Option<Vec<String>>,
    /// In the rules file.
    pub offset: usize,
}

/// The names that each variable so far comes from.
#[derive(Default)]
pub struct Origins(HashMap<String, Vec<String>>);

impl Guard {
    /// `role` is that of the match.
    pub fn holds(&self, found: &Bindings, role: Role, origins: &Origins) -> bool {
        found.get(&self.hole).into_iter().flatten().all(|value| match &self.names {
            Some(names) => origins.of(value).iter().any(|origin| names.contains(origin)),
            None => matches!(role, Role::Receiver | Role::Statement(_)) || is_lent(value),
        })
    }
}

/// Whether it is a later link of a builder's chain, which gives a reference and not the builder itself.
fn is_lent(value: &Expr) -> bool {
    const OWNING: [&str; 6] = ["clone", "to_owned", "take", "unwrap", "expect", "into"];
    matches!(value, Expr::MethodCall(call) if matches!(*call.receiver, Expr::MethodCall(_) | Expr::Call(_))
        && !OWNING.iter().any(|name| call.method == name))
}

fn names_of_type(spelled: &Type) -> Vec<String> {
    match spelled {
        Type::Reference(reference) => names_of_type(&reference.elem),
        Type::Path(named) => vec![tree::last_name(&named.path)],
        _ => Vec::new(),
    }
}

impl Origins {
    fn of(&self, mut value: &Expr) -> Vec<String> {
        let mut names = Vec::new();
        loop {
            names.extend(tree::path(value).iter().flat_map(|path| &path.segments).map(|part| part.ident.to_string()));
            value = match value {
                Expr::MethodCall(call) => {
                    names.push(call.method.to_string());
                    &call.receiver
                }
                Expr::Paren(_) | Expr::Reference(_) | Expr::Unary(_) | Expr::Try(_) | Expr::Await(_) => {
                    tree::operands(value)[0]
                }
                Expr::Field(access) => break names.push(tree::compact(&access.member)),
                Expr::Struct(literal) => break names.push(tree::last_name(&literal.path)),
                _ => {
                    break names.extend(
                        self.variable(value).and_then(|name| self.0.get(&name)).into_iter().flatten().cloned(),
                    );
                }
            }
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    fn variable(&self, value: &Expr) -> Option<String> {
        if let Expr::Path(named) = value { named.path.get_ident().map(ToString::to_string) } else { None }
    }

    pub fn declare(&mut self, pattern: &Pat, spelled: Option<&Type>, value: Option<&Expr>) {
        match pattern {
            Pat::Type(typed) => self.declare(&typed.pat, Some(&typed.ty), value),
            Pat::Ident(binding) => {
                let names = spelled.map(names_of_type).into_iter().chain(value.map(|value| self.of(value)));
                self.0.insert(binding.ident.to_string(), names.flatten().collect());
            }
            Pat::Guard(syn::PatGuard { pat, .. }) | Pat::Reference(syn::PatReference { pat, .. }) => {
                self.declare(pat, None, None)
            }
            Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
                elems.iter().for_each(|part| self.declare(part, None, None))
            }
            Pat::Struct(fields) => fields.fields.iter().for_each(|field| self.declare(&field.pat, None, None)),
            _ => {}
        }
    }

    /// A method that is called on a variable says something about it too.
    pub fn note(&mut self, call: &syn::ExprMethodCall) {
        if let Some(names) = self.variable(&call.receiver).and_then(|name| self.0.get_mut(&name)) {
            let method = call.method.to_string();
            names.extend((!names.contains(&method)).then_some(method));
        }
    }
}
