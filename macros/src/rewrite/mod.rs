//! From an annotated item to the same item with its mutants compiled in.
//!
//! The rewriter sees no types, so it emits only forms that compile whenever the original does,
//! and that keep its order of evaluation and of drops while no mutant is on.

mod analysis;
mod attributes;
mod emit;
mod function;
mod items;
mod operators;
mod prelude;
pub mod rules;
pub mod selection;
mod source;
mod table;
mod tokens;
mod twin;
mod walk;
mod withdrawn;

use mutandis_rules::{catalogue, edit};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, Item, TraitItemFn};

use items::Surroundings;
use selection::Arguments;

/// An error comes with the original item, so that it causes no others.
pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    try_expand(arguments, &item).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #item)
    })
}

fn try_expand(arguments: TokenStream, input: &TokenStream) -> syn::Result<TokenStream> {
    // The arguments may name rules. If those are malformed, an earlier item has said so.
    if !rules::package::load()? {
        return Ok(input.clone());
    }
    let arguments: Arguments = syn::parse2(arguments)?;
    if matches!(arguments, Arguments::Expanded) || is_only_reading() {
        return Ok(input.clone());
    }
    let Some(prepared) = tokens::prepare(input.clone()) else {
        let reason = format!("nested more than {} levels deep", tokens::NESTING_LIMIT);
        return Ok(items::leave_unparsed(input, &reason));
    };
    let mut item = match syn::parse2::<Item>(prepared) {
        Ok(item @ (Item::Fn(_) | Item::Impl(_) | Item::Trait(_))) => item,
        Ok(Item::Mod(module)) if module.content.is_some() => Item::Mod(module),
        // A trait's method without a body has nothing to mutate.
        _ if syn::parse2::<TraitItemFn>(input.clone()).is_ok() => return Ok(input.clone()),
        Ok(_) => {
            let message = "`#[mutate]` goes on a function, an `impl` block, a trait or an inline module";
            return Err(Error::new(Span::call_site(), message));
        }
        // The compiler has parsed the item, so this is syntax too old or too new for syn.
        Err(error) => return Ok(items::leave_unparsed(input, &format!("unsupported syntax: {error}"))),
    };
    let surroundings = Surroundings::of_annotated(&item, arguments);
    items::rewrite(&mut item, &surroundings);
    let dependency = rules::package::dependency();
    match &mut item {
        // A method can have no sibling.
        Item::Fn(function) if !attributes::has(&function.attrs, "naked") => {
            function.block.stmts.insert(0, emit::statement(dependency));
            Ok(item.into_token_stream())
        }
        Item::Fn(_) => Ok(item.into_token_stream()),
        _ => Ok(quote!(#item #dependency)),
    }
}

/// Clippy and rustdoc should see the code as written, and make no binary of it.
fn is_only_reading() -> bool {
    let reads = |name: &std::ffi::OsStr| name == "clippy-driver" || name == "rustdoc";
    std::env::current_exe().is_ok_and(|compiler| compiler.file_stem().is_some_and(reads))
}
