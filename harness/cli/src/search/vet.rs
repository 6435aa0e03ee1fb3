//! Refuses a model's code that could read or reach anything but the crate. Confinement does not hinder reading, and
//! what a test prints may be sent to a model.

use anyhow::{Result, bail};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

const MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne format format_args matches \
                      panic print println eprintln todo unimplemented unreachable vec write writeln";

/// Words after which `!` means "not".
const KEYWORDS: &str = "if while return in match else break mut";

const ATTRIBUTES: &str = "test should_panic derive doc";

/// The parts of the standard library that only compute.
const MODULES: &str = "any array ascii borrow boxed cell char clone cmp collections convert default error f32 f64 fmt hash \
                       i128 i16 i32 i64 i8 io isize iter marker mem num ops option panic rc result slice str string sync time \
                       u128 u16 u32 u64 u8 usize vec";

/// These open ways around the rest.
const WORDS: &str = "unsafe extern mod macro_rules stdin mutandis include include_str include_bytes option_env";

/// So that the parser, which recurses, never sees more.
const DEEPEST: usize = 100;

fn is_among(word: &impl ToString, list: &str) -> bool {
    list.split_whitespace().any(|known| known == word.to_string().trim_start_matches("r#"))
}

pub fn vet(code: TokenStream) -> Result<()> {
    check(code, 0)
}

fn check(code: TokenStream, depth: usize) -> Result<()> {
    use TokenTree::{Group, Ident, Punct};
    if depth > DEEPEST {
        bail!("it nests too deeply");
    }
    let tokens = Vec::from_iter(code);
    let is = |mark: &proc_macro2::Punct, wanted: char| mark.as_char() == wanted;
    let is_pure = |tree: &TokenTree| match tree {
        Group(group) => {
            let tokens = Vec::from_iter(group.stream());
            let mut paths = tokens.split(|token| matches!(token, Punct(comma) if is(comma, ',')));
            paths.all(|path| path.first().is_none_or(|module| is_among(module, MODULES)))
        }
        module => is_among(module, MODULES),
    };
    for place in 0..tokens.len() {
        match &tokens[place..] {
            [Ident(word), ..] if is_among(word, WORDS) => bail!("it uses `{word}`"),
            [Ident(name), Punct(bang), Group(_), ..]
                if is(bang, '!') && !is_among(name, MACROS) && !is_among(name, KEYWORDS) =>
            {
                bail!("it uses `{name}!`")
            }
            [Ident(alias), Ident(name), ..]
                if alias == "as" && [MACROS, KEYWORDS, ATTRIBUTES].iter().any(|list| is_among(name, list)) =>
            {
                bail!("it renames something to `{name}`")
            }
            [Ident(root), Punct(_), Punct(_), module, ..] if is_among(root, "std core alloc") && is_pure(module) => {}
            [Ident(root), rest @ ..] if is_among(root, "std core alloc") => {
                bail!("it uses `{root}{}`", rest.iter().take(3).map(ToString::to_string).collect::<String>())
            }
            [Punct(hash), Group(attribute), ..] | [Punct(hash), Punct(_), Group(attribute), ..]
                if is(hash, '#')
                    && attribute.delimiter() == Delimiter::Bracket
                    && !attribute.stream().into_iter().next().is_some_and(|name| is_among(&name, ATTRIBUTES)) =>
            {
                bail!("it uses the attribute `#{attribute}`")
            }
            [Group(group), ..] => check(group.stream(), depth + 1)?,
            _ => {}
        }
    }
    Ok(())
}
