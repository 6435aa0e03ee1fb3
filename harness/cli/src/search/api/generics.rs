//! Chooses a type for each generic parameter. If it misses a bound, the compiler says so and the call is left out.

use syn::{GenericParam, Generics, Item, ItemImpl, PathArguments, Type, WherePredicate};

use super::lower::{Scope, last_name, parameters, spelling, traits};
use super::names::Meaning;
use super::ty::Ty;

/// For a parameter that asks for nothing special, and for a const one.
const PLAIN: Ty = Ty::Integer("i32");
const COUNT: usize = 4;

impl Scope<'_> {
    pub fn choose(&mut self, generics: &Generics) {
        let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let predicates: Vec<_> = predicates
            .filter_map(|predicate| if let WherePredicate::Type(it) = predicate { Some(it) } else { None })
            .collect();
        let bounds_of = |name: &str| {
            let is_about = |ty: &Type| spelling(if let Type::Reference(to) = ty { &*to.elem } else { ty }) == name;
            let about = predicates.iter().filter(|predicate| is_about(&predicate.bounded_ty));
            about.flat_map(|predicate| traits(&predicate.bounds)).collect::<Vec<_>>()
        };
        // A bound may name a later parameter, so each round knows more.
        for _ in 0..3 {
            for parameter in &generics.params {
                let (name, ty) = match parameter {
                    GenericParam::Lifetime(_) => continue,
                    GenericParam::Const(parameter) => (parameter.ident.to_string(), Ty::Count(COUNT)),
                    GenericParam::Type(parameter) => {
                        let name = parameter.ident.to_string();
                        let bounds: Vec<_> = traits(&parameter.bounds).chain(bounds_of(&name)).collect();
                        let ty = self.satisfy(&bounds).unwrap_or(Ty::Unknown(name.clone()));
                        (name, ty)
                    }
                };
                if let Ty::Standard("Vec" | "std::vec::IntoIter", item) = &ty {
                    let path = format!("{name}::Item");
                    let wanted = Some(bounds_of(&path)).filter(|bounds| !bounds.is_empty());
                    let item = wanted.and_then(|bounds| self.satisfy(&bounds)).unwrap_or_else(|| item[0].clone());
                    self.known.insert(path, item.clone());
                    self.known.insert(name, if ty.item().is_some() { item.vec() } else { iterator(item) });
                } else {
                    self.known.insert(name, ty);
                }
            }
        }
    }

    /// The parameters of an `impl` block take the defaults that its type has for them.
    pub fn prefer_defaults(&mut self, block: &ItemImpl) {
        let own = if let Type::Reference(to) = &*block.self_ty { &to.elem } else { &block.self_ty };
        let Type::Path(syn::TypePath { path, .. }) = &**own else { return };
        let written = Scope::new(self.tree, self.names, self.module).arguments(path, false);
        for meaning in self.meanings(path) {
            let Meaning::Item(place) = meaning else { continue };
            let placed = &self.tree.items[place];
            let (Item::Struct(syn::ItemStruct { generics, .. }) | Item::Enum(syn::ItemEnum { generics, .. })) =
                &placed.item
            else {
                continue;
            };
            let defaults = Scope::new(self.tree, self.names, placed.module).defaults(generics);
            let named =
                written.iter().map(Ty::to_string).zip(defaults).filter_map(|(name, default)| Some((name, default?)));
            self.known
                .extend(named.filter(|(name, _)| parameters(&block.generics).any(|parameter| parameter == *name)));
        }
    }

    pub fn satisfy(&self, bounds: &[&syn::Path]) -> Option<Ty> {
        // `Sized` is named only to be relaxed.
        let fits = |ty: &Ty| {
            !matches!(ty, Ty::Slice(_)) && *ty != Ty::STR || bounds.iter().any(|bound| bound.is_ident("Sized"))
        };
        if let Some(ty) = bounds.iter().find_map(|bound| self.suggested_by(bound).filter(fits)) {
            return Some(ty);
        }
        let is_function = |bound: &&syn::Path| last_name(bound).starts_with("Fn");
        (!bounds.iter().any(is_function)).then_some(PLAIN)
    }

    fn suggested_by(&self, bound: &syn::Path) -> Option<Ty> {
        let (name, argument) = (last_name(bound), self.arguments(bound, false).into_iter().next());
        let item = || self.item(bound).unwrap_or(PLAIN);
        match (name.as_str(), argument) {
            ("Into", Some(Ty::Standard("String" | "std::borrow::Cow", _))) => Some(Ty::Text),
            ("AsRef", Some(Ty::Standard("std::path::Path", _))) => Some(Ty::Text),
            ("AsRef" | "Borrow", Some(target)) => Some(target.borrowed()),
            ("AsMut", Some(Ty::Slice(item))) => Some(item.vec()),
            ("Into", Some(target)) => Some(target),
            ("FromIterator" | "Extend", Some(item)) => Some(if item == Ty::Char { Ty::STRING } else { item.vec() }),
            ("IntoIterator", _) => Some(item().vec()),
            ("Iterator" | "DoubleEndedIterator" | "ExactSizeIterator", _) => Some(iterator(item())),
            ("RangeBounds", Some(end)) => Some(Ty::Standard("std::ops::Range", vec![end])),
            ("Read" | "BufRead", _) => Some(Ty::Slice(Ty::BYTE.into()).borrowed()),
            ("Write", _) => {
                let is_text = |meaning| matches!(meaning, Meaning::Foreign(path) if path.contains(&"fmt".into()));
                Some(if self.meanings(bound).into_iter().any(is_text) { Ty::STRING } else { Ty::BYTE.vec() })
            }
            ("Float" | "Real" | "FloatCore", _) => Some(Ty::Float("f64")),
            ("Unsigned", _) => Some(Ty::Integer("u32")),
            ("Fn" | "FnMut" | "FnOnce", _) => match &bound.segments.last()?.arguments {
                PathArguments::Parenthesized(signature) => {
                    let inputs = signature.inputs.iter().map(|input| self.input(&input.ty)).collect();
                    Some(Ty::Function(inputs, self.output(&signature.output).into()))
                }
                _ => None,
            },
            _ => self.implementer(bound),
        }
    }

    /// The first plain type that implements one of the crate's own traits.
    fn implementer(&self, bound: &syn::Path) -> Option<Ty> {
        let wanted = self.meanings(bound).into_iter().find(|meaning| matches!(meaning, Meaning::Item(_)))?;
        self.tree.items.iter().find_map(|placed| {
            let Item::Impl(block) = &placed.item else { return None };
            let there = Scope::new(self.tree, self.names, placed.module);
            there.meanings(&block.trait_.as_ref()?.0).contains(&wanted).then_some(())?;
            Some(there.input(&block.self_ty)).filter(Ty::is_nameable)
        })
    }
}

fn iterator(item: Ty) -> Ty {
    Ty::Standard("std::vec::IntoIter", vec![item])
}
