//! The attribute's arguments, and the operators that they leave on.

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, LitStr, Token, parenthesized};

use super::catalogue::{OPERATORS, Operator};

/// Replaces the arguments of an inner attribute that an outer one has already obeyed.
pub const EXPANDED: &str = "__expanded";

/// A bit for each operator.
type Operators = u64;

pub enum Arguments {
    Choose { only: Option<Operators>, not: Operators },
    Skip(String),
    Expanded,
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        const EXPECTED: &str = "expected `only(..)`, `not(..)` or `skip`";
        let (mut only, mut not) = (None, 0);
        while !input.is_empty() {
            let name = Ident::parse_any(input).map_err(|error| Error::new(error.span(), EXPECTED))?;
            match name.to_string().as_str() {
                "only" => only = Some(only.unwrap_or(0) | operators(input)?),
                "not" => not |= operators(input)?,
                "skip" if input.parse::<Option<Token![=]>>()?.is_some() => {
                    return Ok(Self::Skip(format!("skipped: {}", input.parse::<LitStr>()?.value())));
                }
                "skip" => return Ok(Self::Skip("skipped".into())),
                EXPANDED => return Ok(Self::Expanded),
                _ => return Err(Error::new(name.span(), format!("unknown argument `{name}`: {EXPECTED}"))),
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(Self::Choose { only, not })
    }
}

fn operators(input: ParseStream) -> syn::Result<Operators> {
    let list;
    let parentheses = parenthesized!(list in input);
    if list.is_empty() {
        return Err(Error::new(parentheses.span.join(), "name at least one operator or family"));
    }
    list.parse_terminated(Ident::parse_any, Token![,])?.iter().try_fold(0, |chosen, word| {
        let named = OPERATORS.iter().filter(|(_, name, family)| word == name || word == family);
        match named.fold(0, |bits, &(operator, ..)| bits | 1 << operator as u32) {
            0 => Err(Error::new(word.span(), format!("unknown operator `{word}`; the choices are {}", choices()))),
            bits => Ok(chosen | bits),
        }
    })
}

fn choices() -> String {
    let families = OPERATORS.chunk_by(|a, b| a.2 == b.2).map(|family| {
        let names: Vec<_> = family.iter().map(|&(_, name, _)| name).collect();
        format!("{} ({})", family[0].2, names.join(", "))
    });
    families.collect::<Vec<_>>().join(", ")
}

#[derive(Clone)]
pub enum Selection {
    Operators(Operators),
    Skipped(String),
}

impl Default for Selection {
    fn default() -> Self {
        Self::Operators(Operators::MAX)
    }
}

impl Selection {
    /// An inner `only` replaces the outer choice, and an inner `not` narrows it.
    pub fn with(&self, arguments: Arguments) -> Self {
        let outer = if let Self::Operators(outer) = self { *outer } else { Operators::MAX };
        match arguments {
            Arguments::Choose { only, not } => Self::Operators(only.unwrap_or(outer) & !not),
            Arguments::Skip(reason) => Self::Skipped(reason),
            Arguments::Expanded => self.clone(),
        }
    }

    pub fn allows(&self, operator: Operator) -> bool {
        matches!(self, Self::Operators(chosen) if chosen & 1 << operator as u32 != 0)
    }
}
