//! Code as written, from which each mutant gets an edited copy.

use proc_macro2::{Group, TokenStream, TokenTree};

use super::{Points, encloses};
use crate::rewrite::edit::Extent;

pub struct Written {
    pub tokens: TokenStream,
    /// Of the part in which matches are sought.
    pub points: Points,
    pub is_statements: bool,
}

fn points(tree: &TokenTree) -> Points {
    Extent::from(tree.span()).points()
}

/// With `new` in place of the tokens at `old`. `None` if no run of them is just there.
pub fn edited(tokens: &TokenStream, old: Points, new: &TokenStream) -> Option<TokenStream> {
    let mut trees: Vec<TokenTree> = tokens.clone().into_iter().collect();
    for first in 0..trees.len() {
        let own = points(&trees[first]);
        if own.0 == old.0 {
            let last = first + trees[first..].iter().position(|tree| points(tree).1 == old.1)?;
            trees.splice(first..=last, new.clone());
            return Some(trees.into_iter().collect());
        }
        if let TokenTree::Group(group) = &trees[first]
            && encloses(own, old)
        {
            let mut changed = Group::new(group.delimiter(), edited(&group.stream(), old, new)?);
            changed.set_span(group.span());
            trees[first] = changed.into();
            return Some(trees.into_iter().collect());
        }
    }
    None
}

/// Whether the code may hold a closure or an async block.
pub fn has_closure(tokens: &TokenStream) -> bool {
    tokens.clone().into_iter().any(|tree| match tree {
        TokenTree::Group(group) => has_closure(&group.stream()),
        TokenTree::Punct(sign) => sign.as_char() == '|',
        TokenTree::Ident(word) => word == "async",
        TokenTree::Literal(_) => false,
    })
}
