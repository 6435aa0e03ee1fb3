//! The attribute's arguments, and the operators and the budget that they leave in force.

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, LitInt, LitStr, Token, parenthesized};

use super::catalogue::Operator;
use super::rules::package;

/// Replaces the arguments of an inner attribute that an outer one has already obeyed.
pub const EXPANDED: &str = "__expanded";

/// The names of operators, rules and families.
type Operators = Vec<String>;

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
        let (mut only, mut not, mut budget) = (None::<Operators>, Vec::new(), None);
        while !input.is_empty() {
            let name = Ident::parse_any(input).map_err(|error| Error::new(error.span(), EXPECTED))?;
            match name.to_string().as_str() {
                "only" => only.get_or_insert_default().extend(operators(input)?),
                "not" => not.extend(operators(input)?),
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
    let known = |word: Ident| match word == mutandis_rules::FAMILY
        || named().any(|(name, family)| word == name || word == family)
    {
        true => Ok(word.to_string()),
        false => Err(Error::new(word.span(), format!("unknown operator `{word}`; the choices are {}", choices()))),
    };
    list.parse_terminated(Ident::parse_any, Token![,])?.into_iter().map(known).collect()
}

/// Each operator and each rule, with each of its families.
pub fn named() -> impl Iterator<Item = (&'static str, &'static str)> {
    package::rules().into_iter().flat_map(|rules| rules.operators())
}

fn choices() -> String {
    let named: Vec<_> = named().collect();
    let families = named.chunk_by(|a, b| a.1 == b.1).map(|family| {
        let names: Vec<_> = family.iter().map(|&(name, _)| name).collect();
        format!("{} ({})", family[0].1, names.join(", "))
    });
    families.collect::<Vec<_>>().join(", ")
}

#[derive(Clone, Default)]
pub struct Selection {
    only: Option<Operators>,
    not: Operators,
    /// The reason, if nothing is mutated.
    pub skipped: Option<String>,
    /// The turns that each loop may make in one test.
    pub budget: Option<u64>,
}

impl Selection {
    /// An inner `only` or `budget` replaces the outer one, and an inner `not` narrows the choice.
    pub fn with(&self, arguments: Arguments) -> Self {
        match arguments {
            Arguments::Choose { only, mut not, budget } => {
                not.extend(self.not.iter().filter(|_| only.is_none()).cloned());
                Self { only: only.or_else(|| self.only.clone()), not, skipped: None, budget: budget.or(self.budget) }
            }
            Arguments::Skip(reason) => Self { skipped: Some(reason), ..Self::default() },
            Arguments::Expanded | Arguments::InModule => self.clone(),
        }
    }

    pub fn allows(&self, operator: &str, family: &str) -> bool {
        let is_named = |name: &String| {
            name == operator || name == family || name == mutandis_rules::FAMILY && Operator::named(operator).is_none()
        };
        self.skipped.is_none()
            && self.only.iter().all(|only| only.iter().any(is_named))
            && !self.not.iter().any(is_named)
    }
}
