//! How a test calls each public function.

use syn::{FnArg, ImplItem, Item, ItemImpl, ReceiverKind, Safety, Signature, TraitItem};

use super::bodies::Body;
use super::lower::{Scope, last_name, parameters, spelling};
use super::names::{Meaning, is_public};
use super::tree::Placed;
use super::ty::{CRATE, Ty, list};
use super::{Api, Call};

/// Methods of standard traits. `#` stands for the implementing type.
const IDIOMS: [(&str, &str); 29] = [
    ("from_str", "@0.parse::<#>()"),
    ("from", "#::from(@0)"),
    ("try_from", "#::try_from(@0)"),
    ("default", "#::default()"),
    ("from_iter", "#::from_iter(@0)"),
    ("eq", "*@0 == *@1"),
    ("ne", "*@0 != *@1"),
    ("lt", "*@0 < *@1"),
    ("le", "*@0 <= *@1"),
    ("gt", "*@0 > *@1"),
    ("ge", "*@0 >= *@1"),
    ("add", "@0 + @1"),
    ("sub", "@0 - @1"),
    ("mul", "@0 * @1"),
    ("div", "@0 / @1"),
    ("rem", "@0 % @1"),
    ("bitand", "@0 & @1"),
    ("bitor", "@0 | @1"),
    ("bitxor", "@0 ^ @1"),
    ("shl", "@0 << @1"),
    ("shr", "@0 >> @1"),
    ("neg", "-@0"),
    ("not", "!@0"),
    ("add_assign", "*@0 += @1"),
    ("sub_assign", "*@0 -= @1"),
    ("mul_assign", "*@0 *= @1"),
    ("div_assign", "*@0 /= @1"),
    ("rem_assign", "*@0 %= @1"),
    ("source", "std::error::Error::source(@0)"),
];

/// Their methods are called as any other.
const PRELUDE: &str =
    "Clone PartialOrd Ord Iterator DoubleEndedIterator ExactSizeIterator IntoIterator Extend ToString";

const HASHER: &str =
    "std::hash::BuildHasher::hash_one(&std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default(), ";

/// A hash itself may change with any release of Rust.
pub fn same_hash() -> String {
    format!("{HASHER}@0) == {HASHER}@1)")
}

/// The place of an argument in a template.
pub fn hole(place: usize) -> String {
    format!("@{}", char::from_digit(place as u32, 36).unwrap_or('?'))
}

/// Who provides a function.
enum Provider {
    /// The path of a free function.
    Free(String),
    Inherent(Ty),
    /// By its path, with its arguments.
    Trait {
        path: String,
        is_own: bool,
        of: Ty,
    },
}

impl Api {
    pub(super) fn add_function(
        &mut self,
        placed: &Placed,
        function: &syn::ItemFn,
        path: Option<&String>,
        scope: Scope,
    ) {
        let name = function.sig.ident.to_string();
        self.bodies.push(Body::new(name, placed.file.clone(), &function.sig, &function.block, &scope));
        if let Some(path) = path {
            self.add_call(&function.sig, &Provider::Free(path.clone()), self.bodies.len() - 1, scope);
        }
    }

    pub(super) fn add_constant(&mut self, path: String, ty: Ty) {
        let name = path.replace(CRATE, "");
        self.calls.push(Call { name, template: path, inputs: Vec::new(), output: ty, is_generic: false, body: None });
    }

    pub(super) fn add_impl(&mut self, placed: &Placed, block: &ItemImpl, mut scope: Scope) {
        scope.choose(&block.generics);
        scope.prefer_defaults(block);
        let this = scope.input(&block.self_ty);
        scope.known.insert("Self".into(), this.clone());
        for member in &block.items {
            if let ImplItem::Type(associated) = member {
                scope.known.insert(format!("Self::{}", associated.ident), scope.lower(&associated.ty, true));
            }
        }
        let implemented = block.trait_.as_ref().map(|(path, _)| path);
        let provider = match implemented {
            _ if !this.is_nameable() => None,
            None => Some(Provider::Inherent(this.clone())),
            Some(path) => self.note_trait(path, block, &this, &scope),
        };
        let owner = match &*block.self_ty {
            syn::Type::Path(ty) => last_name(&ty.path),
            other => spelling(other),
        };
        let (tree, is_own) = (scope.tree, |meaning: &Meaning| matches!(meaning, Meaning::Item(_)));
        let is_offered = |visibility, attributes| {
            (implemented.is_some() || is_public(visibility)) && !tree.configuration.hides(attributes)
        };
        for member in &block.items {
            match (member, &provider) {
                (ImplItem::Fn(method), _) if tree.configuration.keeps(&method.attrs) => {
                    let name = format!("{owner}::{}", method.sig.ident);
                    let is_implicit = implemented.is_some_and(|path| !scope.meanings(path).iter().any(is_own));
                    let body = Body::new(name, placed.file.clone(), &method.sig, &method.block, &scope);
                    self.bodies.push(Body { is_implicit, ..body });
                    if let Some(provider) = provider.as_ref().filter(|_| is_offered(&method.vis, &method.attrs)) {
                        self.add_call(&method.sig, provider, self.bodies.len() - 1, scope.clone());
                    }
                }
                (ImplItem::Const(constant), Some(Provider::Inherent(_)))
                    if tree.configuration.keeps(&constant.attrs) && is_offered(&constant.vis, &constant.attrs) =>
                {
                    self.add_constant(format!("{}::{}", this.as_prefix(), constant.ident), scope.input(&constant.ty))
                }
                _ => {}
            }
        }
        if let Some((path, provider)) = implemented.zip(provider) {
            self.add_inherited(path, block, &provider, &scope);
        }
    }

    /// The provided methods of one of the crate's traits that an `impl` block leaves as they are.
    fn add_inherited(&mut self, path: &syn::Path, block: &ItemImpl, provider: &Provider, scope: &Scope) {
        for meaning in scope.meanings(path) {
            let Meaning::Item(place) = meaning else { continue };
            let Placed { item: Item::Trait(definition), module, .. } = &scope.tree.items[place] else { continue };
            let mut there = scope.clone();
            there.module = *module;
            there.known.extend(parameters(&definition.generics).zip(scope.arguments(path, false)));
            for member in &definition.items {
                let TraitItem::Fn(method) = member else { continue };
                let is_written = |own: &ImplItem| matches!(own, ImplItem::Fn(own) if own.sig.ident == method.sig.ident);
                let name = format!("{}::{}", definition.ident, method.sig.ident);
                let body = self.bodies.iter().position(|body| body.name == name);
                if let Some(body) = body.filter(|_| !block.items.iter().any(is_written)) {
                    self.add_call(&method.sig, provider, body, there.clone());
                }
            }
        }
    }

    /// `None` for a trait that a test cannot name.
    fn note_trait(&mut self, path: &syn::Path, block: &ItemImpl, this: &Ty, scope: &Scope) -> Option<Provider> {
        let (base, is_own) = scope.meanings(path).into_iter().find_map(|meaning| match meaning {
            Meaning::Item(item) => Some((scope.names.public.get(&item)?.clone(), true)),
            Meaning::Foreign(full) if full.len() == 1 => Some((full.concat(), false)),
            Meaning::Foreign(full) if ["std", "core", "alloc"].contains(&full[0].as_str()) => {
                Some((format!("std::{}", full[1..].join("::")), false))
            }
            _ => None,
        })?;
        if let Ty::Own(own, _) = this
            && let Some(definition) = self.types.get_mut(own).filter(|_| !is_own)
        {
            let (name, code) = (trait_name(&base).to_owned(), spelling(block));
            let heeds =
                ["width", "pad", "precision", "alternate", ". fmt", "::fmt"].iter().any(|word| code.contains(word));
            definition.heeds_format |= name == "Display" && heeds;
            if name == "Iterator" {
                definition.item = scope.known.get("Self::Item").cloned();
            }
            definition.written.insert(name);
        }
        let path = match &scope.arguments(path, false)[..] {
            [] => base,
            arguments => format!("{base}<{}>", list(arguments)),
        };
        Some(Provider::Trait { path, is_own, of: this.clone() })
    }

    fn add_call(&mut self, signature: &Signature, provider: &Provider, body: usize, mut scope: Scope) {
        if signature.asyncness.is_some() || matches!(signature.safety, Safety::Unsafe(_)) {
            let kind = if signature.asyncness.is_some() { "async" } else { "unsafe" };
            return drop(self.obstacles.insert(body, format!("it is `{kind}`")));
        }
        scope.choose(&signature.generics);
        let this = scope.known.get("Self").cloned().unwrap_or(Ty::UNIT);
        let input = |input: &FnArg| match input {
            FnArg::Typed(typed) => scope.input(&typed.ty),
            FnArg::Receiver(receiver) => match &receiver.kind {
                ReceiverKind::Reference(_, _, Some(_)) => Ty::Mut(this.clone().into()),
                ReceiverKind::Reference(..) => this.clone().borrowed(),
                ReceiverKind::Typed(_, ty) => scope.input(ty),
                _ => this.clone(),
            },
        };
        let (mut inputs, mut output): (Vec<_>, _) =
            (signature.inputs.iter().map(input).collect(), scope.output(&signature.output));
        let (method, holes) = (signature.ident.to_string(), |from| list((from..signature.inputs.len()).map(hole)));
        // Where no argument decides a parameter, the call must.
        let is_inferred = |name: &String| {
            let text = spelling(&signature.inputs)
                + &spelling(&signature.generics.where_clause)
                + &spelling(&signature.generics);
            text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word == name).count() > 1
                && !signature.inputs.is_empty()
                && (spelling(&signature.inputs).contains(name)
                    || text.contains(&format!("= {name}"))
                    || text.contains(&format!("-> {name}")))
        };
        let called = match parameters(&signature.generics).all(|name| is_inferred(&name)) {
            true => method.clone(),
            false => {
                format!("{method}::<{}>", list(parameters(&signature.generics).map(|name| scope.known[&name].clone())))
            }
        };
        let as_method = format!("@0.{called}({})", holes(1));
        let idiom = IDIOMS.iter().find(|(name, _)| *name == method).map(|(_, idiom)| *idiom);
        let template = match provider {
            Provider::Free(path) => format!("{path}{}({})", &called[method.len()..], holes(0)),
            Provider::Inherent(_) if signature.receiver().is_some() => as_method,
            Provider::Inherent(of) => format!("{}::{called}({})", of.as_prefix(), holes(0)),
            Provider::Trait { path, is_own: false, .. } if method == "fmt" => {
                let style =
                    [("Display", ""), ("Debug", ":?"), ("LowerHex", ":x"), ("UpperHex", ":X"), ("Binary", ":b")];
                let Some((_, style)) = style.into_iter().find(|(name, _)| *name == trait_name(path)) else { return };
                (inputs, output) = (vec![this.borrowed()], Ty::STRING);
                if style.is_empty() { "@0.to_string()".into() } else { format!("format!(\"{{{style}}}\", *@0)") }
            }
            Provider::Trait { is_own: false, .. } if method == "hash" => {
                (inputs, output) = (vec![this.borrowed(); 2], Ty::Bool);
                same_hash()
            }
            Provider::Trait { is_own: false, .. } if method == "drop" => return,
            Provider::Trait { path, is_own, of } => match idiom.filter(|_| !is_own) {
                Some(idiom) => idiom.replace("#::", &format!("{}::", of.as_prefix())).replace('#', &of.to_string()),
                None if !is_own && PRELUDE.split(' ').any(|name| name == trait_name(path)) => as_method,
                None if signature.receiver().is_some() && !path.contains('<') => {
                    format!("{path}::{called}({})", holes(0))
                }
                None => format!("<{of} as {path}>::{called}({})", holes(0)),
            },
        };
        let is_generic = parameters(&signature.generics).next().is_some()
            || spelling(&signature.inputs).contains("impl ")
            || matches!(provider, Provider::Trait { .. });
        self.calls.push(Call {
            name: self.bodies[body].name.clone(),
            template,
            inputs,
            output,
            is_generic,
            body: Some(body),
        });
    }
}

fn trait_name(path: &str) -> &str {
    path.split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or(path)
}
