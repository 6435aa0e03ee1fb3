//! Which items a build has.

use std::collections::HashSet;

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

/// The options that are set, spelled as `rustc --print cfg` does.
#[derive(Clone, Default)]
pub struct Configuration(pub HashSet<String>);

pub fn nested(meta: &Meta) -> Vec<Meta> {
    let parsed =
        meta.require_list().and_then(|list| list.parse_args_with(Punctuated::<_, Token![,]>::parse_terminated));
    parsed.into_iter().flatten().collect()
}

impl Configuration {
    fn holds(&self, predicate: &Meta) -> bool {
        let parts = || nested(predicate).into_iter().map(|part| self.holds(&part));
        match predicate {
            Meta::List(list) if list.path.is_ident("all") => parts().all(|holds| holds),
            Meta::List(list) if list.path.is_ident("any") => parts().any(|holds| holds),
            Meta::List(_) => !parts().any(|holds| holds),
            _ => self.0.contains(&predicate.to_token_stream().to_string().replace(' ', "")),
        }
    }

    /// The attributes called `name`, those under a `cfg_attr` that holds included.
    pub fn find(&self, attributes: &[Attribute], name: &str) -> Vec<Meta> {
        let unfold = |attribute: &Attribute| match &attribute.meta {
            meta if meta.path().is_ident("cfg_attr") => match &nested(meta)[..] {
                [predicate, rest @ ..] if self.holds(predicate) => rest.to_vec(),
                _ => Vec::new(),
            },
            meta if meta.path().is_ident(name) => vec![meta.clone()],
            _ => Vec::new(),
        };
        attributes.iter().flat_map(unfold).filter(|meta| meta.path().is_ident(name)).collect()
    }

    pub fn keeps(&self, attributes: &[Attribute]) -> bool {
        self.find(attributes, "cfg").iter().flat_map(nested).all(|predicate| self.holds(&predicate))
            && self.find(attributes, "test").is_empty()
    }

    /// What is hidden from the documentation is no part of the public behaviour.
    pub fn hides(&self, attributes: &[Attribute]) -> bool {
        self.find(attributes, "doc").iter().flat_map(nested).any(|meta| meta.path().is_ident("hidden"))
    }
}
