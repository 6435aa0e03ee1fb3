//! The attribute's arguments, and the operators and the budget that they leave in force.

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, LitInt, LitStr, Token, parenthesized};

use super::catalogue::{OPERATORS, Operator};

/// Replaces the arguments of an inner attribute that an outer one has already obeyed.
pub const EXPANDED: &str = "__expanded";

/// A bit for each operator.
type Operators = u64;

pub enum Arguments {
    Choose {
        only: Option<Operators>,
        not: Operators,
        budget: Option<u64>,
    },
    Skip(String),
    Expanded,
    /// From `cargo mutandis run --all`, which annotates no lone method.
    InModule,
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        const EXPECTED: &str = "expected `only(..)`, `not(..)`, `budget = TURNS` or `skip`";
        let (mut only, mut not, mut budget) = (None, 0, None);
        while !input.is_empty() {
            let name = Ident::parse_any(input).map_err(|error| Error::new(error.span(), EXPECTED))?;
            match name.to_string().as_str() {
                "only" => only = Some(only.unwrap_or(0) | operators(input)?),
                "not" => not |= operators(input)?,
                "budget" => budget = Some(turns(input, &name)?),
                "skip" if input.parse::<Option<Token![=]>>()?.is_some() => {
                    return Ok(Self::Skip(format!("skipped: {}", input.parse::<LitStr>()?.value())));
                }
                "skip" => return Ok(Self::Skip("skipped".into())),
                EXPANDED => return Ok(Self::Expanded),
                "__in_module" => return Ok(Self::InModule),
                _ => return Err(Error::new(name.span(), format!("unknown argument `{name}`: {EXPECTED}"))),
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(Self::Choose { only, not, budget })
    }
}

fn turns(input: ParseStream, name: &Ident) -> syn::Result<u64> {
    let turns = input.parse::<Token![=]>().and_then(|_| input.parse::<LitInt>()?.base10_parse());
    let message = "expected a number of turns from 1 to 10^15, as in `budget = 10_000_000`";
    turns.ok().filter(|turns| (1..=10u64.pow(15)).contains(turns)).ok_or_else(|| Error::new(name.span(), message))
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
pub struct Selection {
    operators: Operators,
    /// The reason, if nothing is mutated.
    pub skipped: Option<String>,
    /// The turns that each loop may make in one test.
    pub budget: Option<u64>,
}

impl Default for Selection {
    fn default() -> Self {
        Self { operators: Operators::MAX, skipped: None, budget: None }
    }
}

impl Selection {
    /// An inner `only` or `budget` replaces the outer one, and an inner `not` narrows the choice.
    pub fn with(&self, arguments: Arguments) -> Self {
        match arguments {
            Arguments::Choose { only, not, budget } => {
                Self { operators: only.unwrap_or(self.operators) & !not, skipped: None, budget: budget.or(self.budget) }
            }
            Arguments::Skip(reason) => Self { skipped: Some(reason), ..Self::default() },
            Arguments::Expanded | Arguments::InModule => self.clone(),
        }
    }

    pub fn allows(&self, operator: Operator) -> bool {
        self.skipped.is_none() && self.operators & 1 << operator as u32 != 0
    }
}
