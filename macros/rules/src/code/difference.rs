//! The least edit that turns an expression into a new text, so that the code around the change stays as written.

use proc_macro2::{Delimiter, Span, TokenTree};
use quote::ToTokens;
use syn::Expr;

use crate::edit::{Edge, Edit, Extent, Point};
use crate::rule::is_word;

/// A token, or a pair of delimiters with all between them.
struct Piece {
    text: String,
    tree: TokenTree,
}

impl Piece {
    fn span(&self) -> Span {
        self.tree.span()
    }

    /// A list that has a line for each item is still the same list.
    fn spellings(&self) -> impl Iterator<Item = String> {
        let in_one_line = std::iter::once(&self.tree).filter_map(|tree| {
            let TokenTree::Group(group) = tree else { return None };
            let (open, close) = (self.text.chars().next()?, self.text.chars().next_back()?);
            Some(format!("{open}{}{close}", spell(&group.stream()).trim_end_matches(',')))
        });
        std::iter::once(self.text.clone()).chain(in_one_line)
    }
}

fn pieces(code: &impl ToTokens) -> Vec<Piece> {
    let piece = |tree: TokenTree| {
        let written = match &tree {
            // The parentheses that the attribute gives a fragment are not in the source, but its `$` is.
            TokenTree::Group(group) => group
                .span()
                .source_text()
                .filter(|text| group.delimiter() == Delimiter::None || text.starts_with(['(', '[', '{', '$'])),
            _ => None,
        };
        Piece { text: written.unwrap_or_else(|| tree.to_string()), tree }
    };
    code.to_token_stream().into_iter().map(piece).collect()
}

/// The code as written, but with no line break or comment outside its delimiters.
pub fn spell(code: &impl ToTokens) -> String {
    let (mut text, mut end) = (String::new(), None::<Point>);
    for piece in pieces(code) {
        let start = Edge::Before(piece.span()).point();
        let is_spaced = end.is_some_and(|end| end < start && (end.line == start.line || piece.text != "."));
        text.extend([if is_spaced { " " } else { "" }, &piece.text]);
        end = Some(Edge::After(piece.span()).point());
    }
    text
}

/// `None` if nothing would change.
pub fn edit(expression: &Expr, new: &str) -> Option<Edit> {
    let (old, extent) = (pieces(expression), Extent::of(expression));
    let (mut first, mut last, mut rest) = (0, old.len(), new);
    let splits_word = |left: &str, right: &str| left.ends_with(is_word) && right.starts_with(is_word);
    while let Some(piece) = old.get(first)
        && let Some(after) = piece
            .spellings()
            .find_map(|text| rest.trim_start().strip_prefix(&text))
            .filter(|after| !splits_word(&piece.text, after))
    {
        (first, rest) = (first + 1, after);
    }
    while let Some(piece) = old[first..last].last()
        && let Some(before) = piece
            .spellings()
            .find_map(|text| rest.trim_end().strip_suffix(&text))
            .filter(|before| !splits_word(before, &piece.text))
    {
        (last, rest) = (last - 1, before);
    }
    if first == last && rest.trim().is_empty() {
        return None;
    }
    let is_dot = |piece: &&Piece| piece.text == ".";
    let from = match old[first..last].first().filter(is_dot) {
        Some(dot) if !rest.starts_with(' ') => Edge::Before(dot.span()),
        _ => old[..first].last().map_or(extent.start(), |kept| Edge::After(kept.span())),
    };
    let to = match (old.get(last), old[first..last].last()) {
        (Some(kept), Some(gone)) if is_dot(&kept) && !rest.ends_with(' ') => Edge::After(gone.span()),
        (kept, _) => kept.map_or(extent.end(), |kept| Edge::Before(kept.span())),
    };
    // Of a chain that spans lines, a reader is shown the call that changes.
    let dot =
        old[..last.min(first + 1)].iter().rfind(is_dot).filter(|_| extent.start().point().line != from.point().line);
    Some(Edit::within(dot.map_or(extent, |dot| Extent::from(dot.span()).to(extent))).splice(from, to, rest))
}
