//! Reads the rules once in each compiler process, and has cargo build again when they change.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::SystemTime;

use mutandis_rules::{FILE_NAME, Rules};
use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::dependency;
use crate::rewrite::source;

struct Loaded {
    /// Each file, the package's own first, with the time of its last change.
    stamps: Vec<(PathBuf, Option<SystemTime>)>,
    /// `None` if they are malformed.
    rules: Option<&'static Rules>,
}

static LOADED: Mutex<Vec<Loaded>> = Mutex::new(Vec::new());

fn stamp(file: PathBuf) -> (PathBuf, Option<SystemTime>) {
    let modified = file.metadata().and_then(|metadata| metadata.modified()).ok();
    (file, modified)
}

/// Makes [`rules`] those of the package at hand: an editor expands many packages in one process,
/// for hours. A malformed rule is an error only the first time, and then the answer is `false`.
pub fn load() -> syn::Result<bool> {
    let (root, mut loaded) = (source::package_root(), LOADED.lock().unwrap_or_else(|poisoned| poisoned.into_inner()));
    let own = root.join(FILE_NAME);
    let known = loaded.iter().position(|known| known.stamps[0].0 == own).map(|place| loaded.remove(place));
    if let Some(known) = known.filter(|known| known.stamps.iter().all(|was| stamp(was.0.clone()) == *was)) {
        let are_sound = known.rules.is_some();
        loaded.push(known);
        return Ok(are_sound);
    }
    let rules = Rules::load(&root, &dependency::folder).map(|rules| &*Box::leak(Box::new(rules)));
    let included = rules.iter().flat_map(|rules| rules.files.iter().skip(1).cloned());
    loaded.push(Loaded {
        stamps: [own].into_iter().chain(included).map(stamp).collect(),
        rules: rules.as_ref().ok().copied(),
    });
    rules.map(|_| true).map_err(|error| syn::Error::new(Span::call_site(), error))
}

pub fn rules() -> Option<&'static Rules> {
    LOADED.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).last()?.rules
}

/// Items that make the build depend on the rules. Cargo cannot watch a file that is not there, so
/// then it watches a variable, which the harness sets once the file is.
pub fn dependency() -> TokenStream {
    let files: Vec<_> = rules().iter().flat_map(|rules| &rules.files).map(|file| file.to_string_lossy()).collect();
    if !files.is_empty() {
        return quote!(const _: () = { #(::core::include_bytes!(#files);)* };);
    }
    let variable = format!("MUTANDIS_RULES_OF_{}", std::env::var("CARGO_PKG_NAME").unwrap_or_default());
    quote!(
        const _: ::core::option::Option<&::core::primitive::str> = ::core::option_env!(#variable);
    )
}
