//! Puts the attribute on each function, `impl` block and trait of a file.

use std::path::Path;

use anyhow::{Result, anyhow};
use mutandis_harness::__private::{Point, SCRATCH_ATTRIBUTE, Source};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{AttrStyle, Attribute, ImplItem, Item, Meta, TraitItem};

use super::modules::is_test_code;
use crate::text;

const ATTRIBUTE: &str = r#"#[cfg_attr(feature = "mutation", mutandis::mutate)]"#;

#[derive(Clone, Copy)]
pub enum Style {
    /// On a line of its own.
    Lines,
    /// On the item's line, so that no line moves.
    Inline,
}

/// The annotated text, or `None` if there is nothing to add.
pub fn file(path: &Path, style: Style) -> Result<Option<String>> {
    let original = text::read(path)?;
    let (mark, content) = text::split_mark(&original);
    let syntax = syn::parse_file(content)
        .map_err(|error| anyhow!("could not parse {}:{}: {error}", path.display(), start(error.span())))?;
    let mut places = Vec::new();
    if !is_test_code(&syntax.attrs) {
        collect(&syntax.items, &mut places);
    }
    let source = Source::new(content);
    let (mut annotated, mut copied) = (mark.to_owned(), 0);
    for choices in places {
        let indentation = |point: Point| {
            source.range((Point { column: 1, ..point }, point)).map(|range| (range.start, &content[range]))
        };
        let insertion = match style {
            Style::Inline => source.offset(choices[0]).map(|offset| (offset, SCRATCH_ATTRIBUTE.to_owned())),
            Style::Lines => {
                choices.into_iter().filter_map(indentation).find(|(_, before)| before.trim().is_empty()).map(
                    |(offset, before)| {
                        let nearby = if content[offset..].contains('\n') { &content[offset..] } else { content };
                        (offset, format!("{before}{ATTRIBUTE}{}", text::line_ending(nearby)))
                    },
                )
            }
        };
        let Some((offset, attribute)) = insertion else {
            eprintln!("note: not annotated: the item at {}:{} does not start its line", path.display(), choices[1]);
            continue;
        };
        annotated.extend([&content[copied..offset], &attribute]);
        copied = offset;
    }
    annotated.push_str(&content[copied..]);
    Ok((annotated != original).then_some(annotated))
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

fn is_annotation(attribute: &Attribute) -> bool {
    let names_it = |tokens: &TokenStream| {
        tokens.clone().into_iter().any(|token| matches!(token, TokenTree::Ident(name) if name == "mutate"))
    };
    match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg_attr") => names_it(&list.tokens),
        other => other.path().segments.last().is_some_and(|segment| segment.ident == "mutate"),
    }
}
