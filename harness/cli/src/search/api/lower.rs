//! Turns the types of a signature into [`Ty`].

use std::collections::HashMap;

pub use mutandis_rules::last_name;
use quote::ToTokens;
use syn::{Expr, GenericArgument, GenericParam, Generics, Item, Lit, PathArguments, ReturnType, Type, TypeParamBound};

use super::names::{Meaning, Names, segments};
use super::tree::Tree;
use super::ty::Ty;

/// The standard types that tests can build or look into, and how many type arguments each has.
const STANDARD: [(&str, usize); 33] = [
    ("String", 0),
    ("Vec", 1),
    ("Option", 1),
    ("Result", 2),
    ("Box", 1),
    ("std::rc::Rc", 1),
    ("std::sync::Arc", 1),
    ("std::borrow::Cow", 1),
    ("std::cmp::Ordering", 0),
    ("std::time::Duration", 0),
    ("std::time::SystemTime", 0),
    ("std::ops::Range", 1),
    ("std::ops::RangeInclusive", 1),
    ("std::collections::VecDeque", 1),
    ("std::collections::BTreeSet", 1),
    ("std::collections::HashSet", 1),
    ("std::collections::BTreeMap", 2),
    ("std::collections::HashMap", 2),
    ("std::vec::IntoIter", 1),
    ("std::str::Chars", 0),
    ("std::path::Path", 0),
    ("std::path::PathBuf", 0),
    ("std::net::Ipv4Addr", 0),
    ("std::net::Ipv6Addr", 0),
    ("std::net::IpAddr", 0),
    ("std::num::NonZeroU8", 0),
    ("std::num::NonZeroU16", 0),
    ("std::num::NonZeroU32", 0),
    ("std::num::NonZeroU64", 0),
    ("std::num::NonZeroUsize", 0),
    ("std::num::ParseIntError", 0),
    ("std::num::ParseFloatError", 0),
    ("std::str::Utf8Error", 0),
];

/// Aliases may refer to each other in a circle, in code that is not compiled.
const MOST_ALIASES: usize = 16;

#[derive(Clone)]
pub struct Scope<'a> {
    pub tree: &'a Tree,
    pub names: &'a Names,
    pub module: usize,
    /// For generic parameters, `Self` and its associated types, by their paths.
    pub known: HashMap<String, Ty>,
    aliases: usize,
}

pub fn spelling(tokens: &impl ToTokens) -> String {
    let tight = [(" :: ", "::"), (":: ", "::"), (" < ", "<"), (" >", ">"), ("& ", "&"), (" ,", ",")];
    tight.iter().fold(tokens.to_token_stream().to_string(), |text, (loose, tight)| text.replace(loose, tight))
}

pub fn parameters(generics: &Generics) -> impl Iterator<Item = String> {
    generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(parameter) => Some(parameter.ident.to_string()),
        GenericParam::Const(parameter) => Some(parameter.ident.to_string()),
        GenericParam::Lifetime(_) => None,
    })
}

fn angled(path: &syn::Path) -> impl Iterator<Item = &GenericArgument> {
    let arguments = path.segments.last().into_iter().filter_map(|segment| match &segment.arguments {
        PathArguments::AngleBracketed(angled) => Some(&angled.args),
        _ => None,
    });
    arguments.flatten()
}

pub fn traits<'b>(bounds: impl IntoIterator<Item = &'b TypeParamBound>) -> impl Iterator<Item = &'b syn::Path> {
    bounds
        .into_iter()
        .filter_map(|bound| if let TypeParamBound::Trait(bound) = bound { Some(&bound.path) } else { None })
}

impl<'a> Scope<'a> {
    pub fn new(tree: &'a Tree, names: &'a Names, module: usize) -> Self {
        Self { tree, names, module, known: HashMap::new(), aliases: 0 }
    }

    pub fn meanings(&self, path: &syn::Path) -> Vec<Meaning> {
        self.names.resolve(self.module, &segments(path))
    }

    pub fn output(&self, output: &ReturnType) -> Ty {
        if let ReturnType::Type(_, ty) = output { self.lower(ty, true) } else { Ty::UNIT }
    }

    pub fn input(&self, ty: &Type) -> Ty {
        self.lower(ty, false)
    }

    /// The caller chooses an `impl Trait` that goes in, and cannot name one that comes out.
    pub fn lower(&self, ty: &Type, is_output: bool) -> Ty {
        let inner = |ty| self.lower(ty, is_output);
        let lowered = match ty {
            Type::Paren(syn::TypeParen { elem, .. }) | Type::Group(syn::TypeGroup { elem, .. }) => Some(inner(elem)),
            Type::Reference(to) if to.mutability.is_some() => Some(Ty::Mut(inner(&to.elem).into())),
            Type::Reference(to) => Some(inner(&to.elem).borrowed()),
            Type::Slice(slice) => Some(Ty::Slice(inner(&slice.elem).into())),
            Type::Array(array) => self.count(&array.len).map(|length| Ty::Array(inner(&array.elem).into(), length)),
            Type::Tuple(tuple) => Some(Ty::Tuple(tuple.elems.iter().map(inner).collect())),
            Type::ImplTrait(any) if !is_output => self.satisfy(&traits(&any.bounds).collect::<Vec<_>>()),
            Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
            | Type::TraitObject(syn::TypeTraitObject { bounds, .. })
                if is_output =>
            {
                traits(bounds).find_map(|path| match last_name(path).as_str() {
                    "Display" | "Error" => Some(Ty::Shown),
                    name if name.ends_with("Iterator") && name != "IntoIterator" => {
                        Some(Ty::Iterator(self.item(path)?.into()))
                    }
                    _ => None,
                })
            }
            Type::Path(path) if path.qself.is_none() => self.named(&path.path, is_output),
            _ => None,
        };
        lowered.unwrap_or_else(|| Ty::Unknown(spelling(ty)))
    }

    /// The `Item` of a bound.
    pub fn item(&self, bound: &syn::Path) -> Option<Ty> {
        angled(bound).find_map(|argument| match argument {
            GenericArgument::AssocType(item) if item.ident == "Item" => Some(self.input(&item.ty)),
            _ => None,
        })
    }

    pub fn arguments(&self, path: &syn::Path, is_output: bool) -> Vec<Ty> {
        let argument = |argument: &GenericArgument| match argument {
            GenericArgument::Type(ty) => Some(self.lower(ty, is_output)),
            GenericArgument::Const(count) => Some(self.count(count).map_or(Ty::Unknown(spelling(count)), Ty::Count)),
            _ => None,
        };
        angled(path).filter_map(argument).collect()
    }

    fn count(&self, expression: &Expr) -> Option<usize> {
        match expression {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(count), .. }) => count.base10_parse().ok(),
            Expr::Path(path) => match self.named(&path.path, false)? {
                Ty::Count(count) => Some(count),
                _ => None,
            },
            _ => None,
        }
    }

    fn named(&self, path: &syn::Path, is_output: bool) -> Option<Ty> {
        if let Some(known) = self.known.get(&segments(path).join("::")) {
            return Some(known.clone());
        }
        let arguments = self.arguments(path, is_output);
        self.meanings(path).into_iter().find_map(|meaning| match meaning {
            Meaning::Item(item) => self.own(item, arguments.clone(), is_output),
            Meaning::Foreign(full) => foreign(&full, arguments.clone()),
            Meaning::Module(_) => Ty::primitive(&last_name(path)),
        })
    }

    /// For each parameter.
    pub fn defaults(&self, generics: &Generics) -> Vec<Option<Ty>> {
        let default = |parameter: &GenericParam| match parameter {
            GenericParam::Type(parameter) => Some(parameter.default.as_ref().map(|(_, ty)| self.input(ty))),
            GenericParam::Const(parameter) => {
                Some(parameter.default.as_ref().and_then(|(_, count)| self.count(count).map(Ty::Count)))
            }
            GenericParam::Lifetime(_) => None,
        };
        generics.params.iter().filter_map(default).collect()
    }

    fn own(&self, place: usize, mut arguments: Vec<Ty>, is_output: bool) -> Option<Ty> {
        let placed = &self.tree.items[place];
        let mut there = Self { aliases: self.aliases + 1, ..Self::new(self.tree, self.names, placed.module) };
        let generics = match &placed.item {
            _ if self.aliases > MOST_ALIASES => return None,
            Item::Const(constant) => return there.count(&constant.expr).map(Ty::Count),
            Item::Struct(syn::ItemStruct { generics, .. })
            | Item::Enum(syn::ItemEnum { generics, .. })
            | Item::Type(syn::ItemType { generics, .. }) => generics,
            _ => return None,
        };
        let defaults = there.defaults(generics);
        arguments.extend(defaults.iter().skip(arguments.len()).flatten().cloned().collect::<Vec<_>>());
        if let Item::Type(alias) = &placed.item {
            there.known.extend(parameters(generics).zip(arguments));
            return Some(there.lower(&alias.ty, is_output));
        }
        // A default that a test cannot name, such as a hasher, it can leave out.
        while arguments
            .last()
            .is_some_and(|last| !last.is_nameable() && defaults.get(arguments.len() - 1) == Some(&Some(last.clone())))
        {
            arguments.pop();
        }
        Some(Ty::Own(self.names.public.get(&place)?.clone(), arguments))
    }
}

fn foreign(path: &[String], mut arguments: Vec<Ty>) -> Option<Ty> {
    let (first, name) = (path.first()?.as_str(), path.last()?.as_str());
    let is_standard = path.len() == 1 || ["std", "core", "alloc"].contains(&first);
    if name == "Result" {
        // Aliases such as `io::Result<T>` and `anyhow::Result<T>` hide an error type.
        arguments.resize(arguments.len().max(1), Ty::UNIT);
        arguments.resize(2, Ty::Shown);
    } else if !is_standard || path.iter().any(|segment| segment == "atomic") {
        return None;
    }
    let standard = || {
        let fits =
            |&&(full, count): &&(&str, usize)| full.rsplit("::").next() == Some(name) && count == arguments.len();
        STANDARD.iter().find(fits).map(|&(full, _)| Ty::Standard(full, arguments.clone()))
    };
    Ty::primitive(name).or_else(standard)
}
