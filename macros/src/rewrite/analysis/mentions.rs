//! Where names occur in a function's tokens, macro arguments included.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};

use crate::rewrite::edit::{Edge, Point};

#[derive(Default)]
pub struct Mentions {
    last: HashMap<String, Span>,
    /// How often each `variable.field` occurs, with `*` as the field of `*variable`.
    fields: HashMap<(String, String), usize>,
    /// Variables that are assigned to, whole or in part.
    assigned: HashSet<String>,
    /// Variables that a pattern may take apart.
    matched: HashSet<String>,
}

impl Mentions {
    pub fn of(tokens: TokenStream) -> Self {
        let mut mentions = Self::default();
        mentions.scan(tokens);
        mentions
    }

    fn scan(&mut self, tokens: TokenStream) {
        let trees: Vec<_> = tokens.into_iter().collect();
        let punct = |place: usize| match trees.get(place) {
            Some(TokenTree::Punct(punct)) => Some((punct.as_char(), punct.spacing())),
            _ => None,
        };
        let (mut root, mut previous) = (String::new(), String::new());
        for (place, tree) in trees.iter().enumerate() {
            let word = match tree {
                TokenTree::Group(group) => {
                    self.scan(group.stream());
                    root.clear();
                    continue;
                }
                TokenTree::Punct(_) => continue,
                word => word.to_string(),
            };
            let before = punct(place.wrapping_sub(1));
            if matches!(before, Some(('.', _))) && !matches!(punct(place.wrapping_sub(2)), Some(('.', _))) {
                *self.fields.entry((root.clone(), word.clone())).or_default() += 1;
            } else {
                root.clone_from(&word);
                self.last.insert(word.clone(), tree.span());
                if matches!(before, Some(('*', _))) {
                    *self.fields.entry((word.clone(), "*".into())).or_default() += 1;
                }
                let alone = !matches!(punct(place + 1), Some(('.', _)))
                    && !matches!(trees.get(place + 1), Some(TokenTree::Group(next)) if next.delimiter() != Delimiter::Brace);
                if alone && (previous == "match" || matches!(before, Some(('=', _)))) {
                    self.matched.insert(word.clone());
                }
            }
            let assigns = matches!(punct(place + 1), Some(('=', _)))
                && !matches!((punct(place + 1), punct(place + 2)), (Some((_, Spacing::Joint)), Some(('=' | '>', _))));
            if assigns && !(before.is_none() && (previous == "let" || previous == "mut")) {
                self.assigned.insert(root.clone());
            }
            previous = word;
        }
    }

    pub fn last(&self, name: &str) -> Point {
        self.last.get(name).map(|&span| Edge::Before(span).point()).unwrap_or_default()
    }

    pub fn is_assigned(&self, variable: &str) -> bool {
        self.assigned.contains(variable)
    }

    /// Whether anything may move `variable.field`, apart from the `known` mentions of it.
    pub fn may_move(&self, variable: &str, field: &str, known: usize) -> bool {
        self.matched.contains(variable)
            || self.fields.get(&(variable.into(), field.into())).is_some_and(|&count| count > known)
    }
}
