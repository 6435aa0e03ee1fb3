//! Makes the input safe to parse and to print again.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use syn::Expr;

use super::emit;

/// Parsing recurses on the compiler's stack, in a debug build.
pub const NESTING_LIMIT: usize = 320;

/// Gives real parentheses to the `$e:expr` fragments that need them: the compiler forgets the
/// invisible ones of tokens that a macro has taken apart. `None` if the input nests too deeply.
pub fn prepare(input: TokenStream) -> Option<TokenStream> {
    Some(regroup(input.clone(), 0)?.unwrap_or(input))
}

/// The inner `None` means that nothing changed.
fn regroup(stream: TokenStream, depth: usize) -> Option<Option<TokenStream>> {
    if depth > NESTING_LIMIT {
        return None;
    }
    let mut trees: Vec<TokenTree> = stream.into_iter().collect();
    let (mut changed, mut chained) = (false, 0);
    for place in 0..trees.len() {
        // Each call of a method chain is a level too.
        if let TokenTree::Punct(punct) = &trees[place] {
            chained = if ".?".contains(punct.as_char()) { chained + 1 } else { 0 };
        }
        if depth + chained > NESTING_LIMIT {
            return None;
        }
        let TokenTree::Group(group) = &trees[place] else { continue };
        let inner = regroup(group.stream(), depth + 1)?;
        let exposed = group.delimiter() == Delimiter::None && is_exposed(&trees, place, group);
        let (delimiter, span) = match (exposed, &inner) {
            (true, _) => (Delimiter::Parenthesis, emit::generated_at(group.span())),
            (false, Some(_)) => (group.delimiter(), group.span()),
            (false, None) => continue,
        };
        let mut group = Group::new(delimiter, inner.unwrap_or_else(|| group.stream()));
        group.set_span(span);
        trees[place] = group.into();
        changed = true;
    }
    Some(changed.then(|| trees.into_iter().collect()))
}

/// Whether a neighbour could bind more tightly than the fragment's own operator.
fn is_exposed(trees: &[TokenTree], place: usize, fragment: &Group) -> bool {
    let is_punct = |place: Option<usize>, characters: &str| matches!(place.and_then(|place| trees.get(place)), Some(TokenTree::Punct(punct)) if characters.contains(punct.as_char()));
    let joined = matches!(place.checked_sub(2).map(|place| &trees[place]), Some(TokenTree::Punct(p)) if p.spacing() == Spacing::Joint);
    let arrow = joined && is_punct(place.checked_sub(1), ">") && is_punct(place.checked_sub(2), "=-");
    let before = !arrow && is_punct(place.checked_sub(1), "+-*/%^!&|<>.")
        || joined && is_punct(place.checked_sub(1), "=")
        || matches!(place.checked_sub(1).map(|place| &trees[place]), Some(TokenTree::Ident(word)) if word == "mut");
    let after = match trees.get(place + 1) {
        Some(TokenTree::Punct(_)) => is_punct(Some(place + 1), "+-*/%^!&|<>.?") || is_punct(Some(place + 2), "="),
        Some(TokenTree::Ident(word)) => word == "as",
        Some(TokenTree::Group(_)) => true,
        _ => false,
    };
    use Expr::*;
    (before || after)
        && matches!(
            syn::parse2(fragment.stream()),
            Ok(Binary(_) | Cast(_) | Closure(_) | Range(_) | Reference(_) | Struct(_) | Unary(_) | If(_) | Match(_))
        )
}
