//! A second copy of a function's body, with budgets but no sites. It runs when no mutant is on in
//! the function, which is nearly always, at nearly the original's speed.

use proc_macro2::{Spacing, TokenStream, TokenTree};
use quote::quote;
use syn::parse::Parser;
use syn::{Block, Signature};

use super::analysis::names::listed;
use super::analysis::types::{each_word, spells};
use super::items::Surroundings;
use super::table::Table;
use super::walk::Walker;

/// With fewer, the sites cost less to pass than the copy costs to compile. With more, the body may
/// be near the depth that the compiler takes.
const SITES: std::ops::RangeInclusive<u32> = 3..=1000;

/// Any other macro might define something that can exist only once. The keywords may stand before a `!`.
const REPEATABLE: &str = "if while return match in break vec format format_args write writeln matches assert* \
                          debug_assert* panic unreachable unimplemented todo print* eprint* cfg concat stringify \
                          line file trace debug info warn error bail ensure anyhow ready try";

pub struct Twin {
    /// Its statements as tokens, since cloning a long chain of operators recurses too deeply.
    body: TokenStream,
    /// Whether it holds a loop or an async block.
    has_loops: bool,
}

fn statements(Block { stmts, .. }: &Block) -> TokenStream {
    quote!(#(#stmts)*)
}

impl Twin {
    /// `None` if the body cannot stand twice in its function.
    pub fn of(signature: &Signature, body: &Block) -> Option<Self> {
        // Two copies of a closure have two types.
        let mut is_single = signature.asyncness.is_some() || spells(&signature.output, |word| word == "impl");
        let (tokens, mut has_loops) = (statements(body), false);
        each_word(tokens.clone(), &mut |word, next| {
            has_loops |= listed("for while loop async", &word);
            is_single |= match next {
                Some(TokenTree::Punct(mark)) if mark.as_char() == '!' && mark.spacing() == Spacing::Alone => {
                    !listed(REPEATABLE, &word)
                }
                Some(TokenTree::Ident(_)) => listed("fn static impl mod trait extern", &word),
                _ => listed("impl extern", &word),
            };
        });
        (!is_single).then_some(Self { body: tokens, has_loops })
    }

    /// `table` is that of the rewritten body, whose counters the copy shares.
    pub fn finish(self, signature: &Signature, table: &Table, around: &Surroundings) -> Option<TokenStream> {
        if !SITES.contains(&table.sites()) {
            return None;
        }
        // Closures need budgets too.
        if !self.has_loops && !self.body.to_string().contains('|') {
            return Some(self.body);
        }
        let stmts = Block::parse_within.parse2(self.body).ok()?;
        let (mut body, blank) =
            (Block { brace_token: Default::default(), stmts }, Table::blank(table.file.clone(), table.name.clone()));
        Walker::new(blank, signature, &body, around, true).function(signature, &mut body);
        Some(statements(&body))
    }
}
