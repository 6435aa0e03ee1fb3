//! Puts the attribute on each function, `impl` block and trait of a file.

use std::path::Path;

use anyhow::{Result, anyhow};
use mutandis_harness::__private::{Point, SCRATCH_MARK, Source};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{AttrStyle, Attribute, ImplItem, Item, Meta, TraitItem};

use super::modules::is_test_code;
use crate::text;

const ATTRIBUTE: &str = r#"#[cfg_attr(feature = "mutation", mutandis::mutate)]"#;
/// Within a line, its indentation no longer tells the attribute a function from a method.
const INLINE_ATTRIBUTE: &str = r#"#[cfg_attr(feature = "mutation", mutandis::mutate(__in_module))]"#;
const ALLOWANCE: &str = r#"#![cfg_attr(feature = "mutation", allow(unused_crate_dependencies))]"#;

#[derive(Clone, Copy)]
pub enum Style {
    /// On a line of its own.
    Lines,
    /// On the item's line, so that no line moves.
    Inline,
}

/// The annotated text, or `None` if there is nothing to add.
pub fn file(path: &Path, original: &str, style: Style) -> Result<Option<String>> {
    let syntax = parse(path, original)?;
    let mut places = Vec::new();
    if !is_test_code(&syntax.attrs) {
        collect(&syntax.items, &mut places);
    }
    Ok(insert(path, original, places, if matches!(style, Style::Inline) { INLINE_ATTRIBUTE } else { ATTRIBUTE }, style))
}

/// The root of a crate with the lint on unused dependencies relaxed, if it has that lint on: the
/// harness is a dependency that a library must never load.
pub fn allow_unused_harness(path: &Path, original: &str, manifests: &str, style: Style) -> Result<Option<String>> {
    const LINT: &str = "unused_crate_dependencies";
    if !original.contains(LINT) && !manifests.contains(LINT) || original.contains(ALLOWANCE) {
        return Ok(None);
    }
    let syntax = parse(path, original)?;
    let settings: Vec<_> = syntax
        .attrs
        .iter()
        .map(|attribute| attribute.to_token_stream().to_string())
        .filter(|text| text.contains(LINT))
        .collect();
    let is_wanted = settings
        .last()
        .map_or(manifests.contains(LINT), |setting| !setting.contains("forbid") && !setting.contains("allow"));
    let places = syntax.items.first().filter(|_| is_wanted).map(|first| [start(first.span()); 2]);
    Ok(insert(path, original, places, ALLOWANCE, style))
}

fn parse(path: &Path, text: &str) -> Result<syn::File> {
    syn::parse_file(text)
        .map_err(|error| anyhow!("could not parse {}:{}: {error}", path.display(), start(error.span())))
}

/// Puts the attribute at the first of each pair of places that will take it.
fn insert(
    path: &Path,
    original: &str,
    places: impl IntoIterator<Item = [Point; 2]>,
    attribute: &str,
    style: Style,
) -> Option<String> {
    let (mark, content) = text::split_mark(original);
    let source = Source::new(&content.replace(SCRATCH_MARK, &" ".repeat(SCRATCH_MARK.len())));
    let (mut annotated, mut copied) = (mark.to_owned(), 0);
    for choices in places {
        let indentation = |point: Point| {
            source.range((Point { column: 1, ..point }, point)).map(|range| (range.start, &content[range]))
        };
        let insertion = match style {
            Style::Inline => {
                source.offset(choices[0]).map(|offset| (offset, [SCRATCH_MARK, attribute, SCRATCH_MARK].concat()))
            }
            Style::Lines => {
                choices.into_iter().filter_map(indentation).find(|(_, before)| before.trim().is_empty()).map(
                    |(offset, before)| {
                        let nearby = if content[offset..].contains('\n') { &content[offset..] } else { content };
                        (offset, format!("{before}{attribute}{}", text::line_ending(nearby)))
                    },
                )
            }
        };
        let Some((offset, insertion)) = insertion else {
            eprintln!("note: not annotated: the item at {}:{} does not start its line", path.display(), choices[1]);
            continue;
        };
        annotated.extend([&content[copied..offset], &insertion]);
        copied = offset;
    }
    annotated.push_str(&content[copied..]);
    (annotated != original).then_some(annotated)
}

fn start(span: Span) -> Point {
    Point { line: span.start().line, column: span.start().column + 1 }
}

/// For each item to annotate, the place after its documentation and the place before it. Either
/// is ahead of any other macro that rewrites the item.
fn collect(items: &[Item], places: &mut Vec<[Point; 2]>) {
    for item in items {
        let (attributes, has_code) = match item {
            Item::Fn(function) => (&function.attrs, true),
            Item::Impl(block) => (&block.attrs, block.items.iter().any(|member| matches!(member, ImplItem::Fn(_)))),
            Item::Trait(block) => (
                &block.attrs,
                block.items.iter().any(|member| matches!(member, TraitItem::Fn(method) if method.default.is_some())),
            ),
            // Without the prelude, the attribute's name resolves only outside the module.
            Item::Mod(module) => {
                (&module.attrs, module.content.is_some() && super::modules::lacks_prelude(&module.attrs))
            }
            _ => continue,
        };
        if is_test_code(attributes) || attributes.iter().any(is_annotation) {
            continue;
        }
        if has_code {
            let documented = attributes.iter().take_while(|attribute| {
                matches!(attribute.style, AttrStyle::Outer) && attribute.path().is_ident("doc")
            });
            // Each attribute is two tokens.
            let mut tokens = item.to_token_stream().into_iter();
            places.extend(tokens.nth(2 * documented.count()).map(|token| [start(token.span()), start(item.span())]));
        } else if let Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) = item {
            // An attribute on the module itself would be refused if it holds a `mod name;`.
            collect(items, places);
        }
    }
}

pub fn is_annotation(attribute: &Attribute) -> bool {
    let names_it = |tokens: &TokenStream| {
        tokens.clone().into_iter().any(|token| matches!(token, TokenTree::Ident(name) if name == "mutate"))
    };
    match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg_attr") => names_it(&list.tokens),
        other => other.path().segments.last().is_some_and(|segment| segment.ident == "mutate"),
    }
}
