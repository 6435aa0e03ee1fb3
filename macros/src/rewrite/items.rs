//! Finds the functions in an item, and what surrounds each.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, Generics, Ident, ImplItem, Item, TraitItem, Type};

use super::edit::{Edge, Extent};
use super::selection::{Arguments, Selection};
use super::table::Table;
use super::{attributes, function};

#[derive(Clone)]
pub struct Surroundings {
    pub selection: Selection,
    /// The names of the enclosing items, each with `::` after it.
    pub path: String,
    /// The header of the enclosing `impl`, if any.
    pub header: String,
    pub owner: Owner,
}

/// What `Self` and the generic parameters around a function are.
#[derive(Clone)]
pub enum Owner {
    /// The attribute is on the function itself, which may be in any `impl`.
    Unseen,
    None,
    Trait(Generics),
    Impl {
        generics: Generics,
        self_type: Box<Type>,
        associated: Vec<(Ident, Type)>,
    },
}

impl Surroundings {
    pub fn of_annotated(item: &Item, arguments: Arguments) -> Self {
        let indented = matches!(item, Item::Fn(function) if {
            let first = Extent::of_tokens(&[function.vis.to_token_stream(), function.sig.to_token_stream()].into_iter().collect::<TokenStream>());
            function.sig.receiver().is_some() || Edge::Before(first.first).point().column > 1
        });
        let owner = if indented && !matches!(arguments, Arguments::InModule) { Owner::Unseen } else { Owner::None };
        Self { selection: Selection::default().with(arguments), path: String::new(), header: String::new(), owner }
    }

    pub fn inside(&self, name: &str, owner: Owner) -> Self {
        Self { path: format!("{}{name}::", self.path), owner, ..self.clone() }
    }

    /// The surroundings of an item with these attributes, or `None` if it is test code.
    fn enter(&self, attributes: &mut [Attribute]) -> Option<Self> {
        let selection = match attributes::take_arguments(attributes) {
            Some(arguments) => self.selection.with(arguments),
            None => self.selection.clone(),
        };
        attributes::relax_expectations(attributes);
        (!attributes::mark_test_code(attributes)).then(|| Self { selection, ..self.clone() })
    }
}

pub fn rewrite(item: &mut Item, around: &Surroundings) {
    match item {
        Item::Fn(item) => method(&mut item.attrs, &item.sig, &mut item.block, around),
        Item::Mod(module) => {
            if let (Some(around), Some((_, items))) = (around.enter(&mut module.attrs), &mut module.content) {
                let around = around.inside(&module.ident.to_string(), Owner::None);
                items.iter_mut().for_each(|item| rewrite(item, &around));
            }
        }
        Item::Trait(item) => {
            let Some(around) = around.enter(&mut item.attrs) else { return };
            let around = around.inside(&item.ident.to_string(), Owner::Trait(item.generics.clone()));
            for member in &mut item.items {
                if let TraitItem::Fn(syn::TraitItemFn { attrs, sig, default: Some(body), .. }) = member {
                    method(attrs, sig, body, &around);
                }
            }
        }
        Item::Impl(item) => {
            let Some(around) = around.enter(&mut item.attrs) else { return };
            let associated = item.items.iter().filter_map(|member| match member {
                ImplItem::Type(alias)
                    if alias.generics.params.is_empty() && alias.attrs.iter().all(|a| a.path().is_ident("doc")) =>
                {
                    Some((alias.ident.clone(), alias.ty.clone()))
                }
                _ => None,
            });
            let owner = Owner::Impl {
                generics: item.generics.clone(),
                self_type: item.self_ty.clone(),
                associated: associated.collect(),
            };
            let (self_type, implemented) = (&item.self_ty, item.trait_.as_ref().map(|(path, _)| path));
            let around = Surroundings {
                header: quote!(#implemented for #self_type).to_string(),
                ..around.inside(&short_name(self_type), owner)
            };
            for member in &mut item.items {
                if let ImplItem::Fn(member) = member {
                    method(&mut member.attrs, &member.sig, &mut member.block, &around);
                }
            }
        }
        _ => {}
    }
}

fn method(attributes: &mut [Attribute], signature: &syn::Signature, body: &mut syn::Block, around: &Surroundings) {
    if let Some(around) = around.enter(attributes) {
        function::rewrite(attributes, signature, body, &around);
    }
}

fn short_name(self_type: &Type) -> String {
    match self_type {
        Type::Path(path) => path.path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default(),
        Type::Reference(syn::TypeReference { elem, .. }) | Type::Group(syn::TypeGroup { elem, .. }) => short_name(elem),
        other => other.to_token_stream().to_string().split_whitespace().collect(),
    }
}

/// An item that cannot be parsed, unchanged but listed in the report.
pub fn leave_unparsed(item: &TokenStream, reason: &str) -> TokenStream {
    let mut trees: Vec<TokenTree> = item.clone().into_iter().collect();
    let keyword = trees.iter().position(|tree| matches!(tree, TokenTree::Ident(word) if ["fn", "impl", "trait", "mod"].iter().any(|keyword| word == keyword)));
    let (Some(keyword), Some(TokenTree::Group(body))) = (keyword, trees.pop()) else { return item.clone() };
    let is_function = trees[keyword].to_string() == "fn";
    let name = trees[keyword..].iter().take(2).map(TokenTree::to_string).collect::<Vec<_>>().join(" ");
    let mut table = Table::new(name, String::new(), body.span().into(), Selection::default());
    table.unmutated(trees[keyword].span(), reason);
    let (registration, statements) = (table.into_items(false), body.stream());
    if !is_function {
        return quote!(#item const _: () = { #registration };);
    }
    // A method can have no sibling, and the registration must follow any inner attributes.
    if statements.clone().into_iter().nth(1).is_some_and(|tree| tree.to_string() == "!") {
        return item.clone();
    }
    let mut registered = proc_macro2::Group::new(Delimiter::Brace, quote!(#registration #statements));
    registered.set_span(body.span());
    quote!(#(#trees)* #registered)
}
