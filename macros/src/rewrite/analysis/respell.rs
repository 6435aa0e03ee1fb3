//! Other names for a return type, free of the function's lifetimes.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::names::listed;
use super::types::{Types, spells};
use crate::rewrite::items::Owner;

#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// For use inside the function, with each lifetime left to inference.
    Unbound,
    /// For use in an item, where the function's generic parameters do not exist.
    Detached,
}

/// `None` if the type cannot be spelled that way.
pub fn respell(tokens: TokenStream, spelling: Spelling, owner: &Owner, types: &Types) -> Option<TokenStream> {
    let detached = spelling == Spelling::Detached;
    if detached && matches!(owner, Owner::Unseen) {
        return None;
    }
    let mut respelled = TokenStream::new();
    let mut trees = tokens.into_iter().peekable();
    while let Some(tree) = trees.next() {
        let word = if let TokenTree::Ident(word) = &tree { word.to_string() } else { String::new() };
        let continues =
            trees.peek().is_some_and(|next| matches!(next, TokenTree::Punct(colon) if colon.as_char() == ':'));
        respelled.extend(match tree {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), respell(group.stream(), spelling, owner, types)?).into_token_stream()
            }
            TokenTree::Punct(apostrophe) if apostrophe.as_char() == '\'' => {
                trees.next();
                if detached { quote!('static) } else { quote!('_) }
            }
            _ if word == "Self" => {
                let Owner::Impl { self_type, associated, .. } = owner else { return None };
                let member = continues.then(|| trees.nth(2).map(|name| name.to_string()));
                let meant = match member {
                    Some(name) => &associated.iter().find(|(known, _)| Some(known.to_string()) == name)?.1,
                    None => self_type,
                };
                if spells(meant, |word| word == "Self" || word == "impl")
                    || trees.peek().is_some_and(|next| next.to_string() == ":")
                {
                    return None;
                }
                let meant = respell(meant.to_token_stream(), spelling, owner, types)?;
                quote!((#meant))
            }
            // In these, `'_` would mean something else, or be ambiguous.
            _ if word == "for" || !detached && !word.is_empty() && listed("as fn Fn FnMut FnOnce", &word) => {
                return None;
            }
            _ if detached && types.is_unbounded(&word) && !continues => quote!(::mutandis::__private::value::Anything),
            _ if detached && types.parameters.contains(&word) => return None,
            other => other.into_token_stream(),
        });
    }
    Some(respelled)
}
