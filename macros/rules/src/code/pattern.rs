//! The left side of a rule.

use std::borrow::Cow;

use quote::ToTokens;
use syn::Expr;

use super::{hole_at, hole_name, is_list, tree};
use crate::file::Fault;
use crate::file::lexer::{Kind, Token};

pub enum Pattern {
    /// As written, with its `$`.
    Hole(String),
    Node {
        head: String,
        /// The code's path may have more names before these.
        path: Vec<String>,
        /// With none, any generic arguments match.
        generics: Option<String>,
        parts: Vec<Pattern>,
    },
}

/// What a match holds beyond its pattern.
#[derive(Default)]
pub struct Bindings<'p, 'e> {
    /// By name. The arguments of a macro exist only once parsed, so they are owned.
    pub holes: Vec<(&'p str, Vec<Cow<'e, Expr>>)>,
    /// The first name of a path in the pattern, with what the code has before it.
    pub qualifiers: Vec<(&'p str, String)>,
    /// A function or method, with the generic arguments that the code gives it.
    pub generics: Vec<(&'p str, String)>,
    /// What stands as a receiver needs no parentheses to stay one.
    pub receiver: Option<&'e Expr>,
}

fn generics(expression: &Expr) -> Option<String> {
    match expression {
        Expr::MethodCall(call) => call.turbofish.as_ref().map(super::spell),
        _ => {
            Some(&tree::path(expression)?.segments.last()?.arguments).filter(|given| !given.is_none()).map(super::spell)
        }
    }
}

fn names(expression: &Expr) -> Vec<String> {
    tree::path(expression).iter().flat_map(|path| &path.segments).map(|segment| segment.ident.to_string()).collect()
}

/// The name in a head such as `.limit()`.
pub fn callee(head: &str) -> &str {
    head.trim_matches(['.', '(', ')', '!'])
}

impl Pattern {
    /// Also returns the named holes, as written.
    pub fn parse<'t>(tokens: &[Token<'t>]) -> Result<(Self, Vec<&'t str>), Fault> {
        let mut placed = Vec::new();
        let pattern = Self::of(&super::parse(tokens)?, tokens, &mut placed)?;
        let holes = || tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Hole);
        if let Some((_, stray)) = holes().find(|(place, _)| !placed.contains(place)) {
            return Err(
                stray.fault("a hole stands for an expression; write out the name of a function, method or type")
            );
        }
        if matches!(pattern, Self::Hole(_)) {
            return Err(tokens[0].fault("a hole alone would match every expression"));
        }
        let named = holes().map(|(_, token)| token.text).filter(|hole| !["", "_"].contains(&hole_name(hole)));
        Ok((pattern, named.collect()))
    }

    fn of(expression: &Expr, tokens: &[Token], placed: &mut Vec<usize>) -> Result<Self, Fault> {
        let expression = tree::without_parentheses(expression);
        if let Some(place) = hole_at(expression) {
            placed.push(place);
            return Ok(Self::Hole(tokens[place].text.into()));
        }
        let unsupported =
            || tokens[0].fault("a pattern holds only calls, paths, literals, fields, operators and holes");
        let head = tree::head(expression).ok_or_else(unsupported)?;
        let mut convert = |part: &Expr| Self::of(part, tokens, placed);
        let parts: Vec<_> = match expression {
            Expr::Macro(call) => tree::arguments(&call.mac).ok_or_else(unsupported)?.iter().map(convert).collect(),
            _ => tree::operands(expression).into_iter().map(&mut convert).collect::<Result<_, _>>(),
        }?;
        let first_argument = match expression {
            Expr::Call(_) | Expr::Macro(_) | Expr::Array(_) | Expr::Tuple(_) => 0,
            Expr::MethodCall(_) => 1,
            _ => parts.len(),
        };
        let lists: Vec<_> = (0..parts.len()).filter(|&place| parts[place].is_list()).collect();
        if lists.len() > 1 || lists.first().is_some_and(|&place| place < first_argument) {
            let last = tokens[..=*placed.last().unwrap_or(&0)].iter().rfind(|token| is_list(token.text));
            return Err(last.unwrap_or(&tokens[0]).fault("`$..` stands among arguments, once in each list"));
        }
        Ok(Self::Node { head, path: names(expression), generics: generics(expression), parts })
    }

    fn is_list(&self) -> bool {
        matches!(self, Self::Hole(hole) if is_list(hole))
    }

    pub fn head(&self) -> &str {
        match self {
            Self::Hole(head) | Self::Node { head, .. } => head,
        }
    }

    /// If it is a chain of method calls that starts with a hole, the number of its links.
    pub fn links_to_hole(&self) -> Option<usize> {
        match self {
            Self::Hole(_) => Some(0),
            Self::Node { head, parts, .. } if head.starts_with('.') || head == "_?" || head == "_.await" => {
                Some(1 + parts[0].links_to_hole()?)
            }
            Self::Node { .. } => None,
        }
    }

    pub fn matches<'p, 'e>(&'p self, expression: &'e Expr, found: &mut Bindings<'p, 'e>) -> bool {
        let (head, path, wanted_generics, parts) = match self {
            Self::Hole(hole) => return found.bind(hole_name(hole), vec![Cow::Borrowed(expression)]),
            Self::Node { head, path, generics, parts } => (head, path, generics, parts),
        };
        let expression = tree::without_parentheses(expression);
        if tree::head(expression).as_ref() != Some(head) || !names(expression).ends_with(path) {
            return false;
        }
        match (wanted_generics, generics(expression)) {
            (None, given) => found.generics.extend(given.map(|given| (callee(head), given))),
            (wanted, given)
                if wanted.as_ref().map(|text| text.replace(' ', ""))
                    == given.as_ref().map(|text| text.replace(' ', "")) => {}
            _ => return false,
        }
        if let Some(written) = tree::path(expression) {
            let before = written.segments.iter().take(written.segments.len() - path.len());
            let root = written.leading_colon.map(|_| "::".to_owned());
            found
                .qualifiers
                .push((&path[0], root.into_iter().chain(before.map(|name| super::spell(name) + "::")).collect()));
        }
        if let Expr::MethodCall(call) = expression {
            found.receiver = Some(&call.receiver);
        }
        let Expr::Macro(call) = expression else { return Self::all_match(parts, &tree::operands(expression), found) };
        let Some(arguments) = tree::arguments(&call.mac) else { return false };
        let mut inner = Bindings::default();
        Self::all_match(parts, &arguments.iter().collect::<Vec<_>>(), &mut inner)
            && inner.holes.into_iter().all(|(name, values)| {
                found.bind(name, values.into_iter().map(|value| Cow::Owned(value.into_owned())).collect())
            })
    }

    fn all_match<'p, 'e>(parts: &'p [Self], mut operands: &[&'e Expr], found: &mut Bindings<'p, 'e>) -> bool {
        for (place, part) in parts.iter().enumerate() {
            let count = if part.is_list() { (operands.len() + place + 1).checked_sub(parts.len()) } else { Some(1) };
            let Some((taken, rest)) = count.and_then(|count| operands.split_at_checked(count)) else { return false };
            let fits = match part.is_list() {
                true => found.bind(hole_name(part.head()), taken.iter().copied().map(Cow::Borrowed).collect()),
                false => part.matches(taken[0], found),
            };
            if !fits {
                return false;
            }
            operands = rest;
        }
        operands.is_empty()
    }
}

impl<'p, 'e> Bindings<'p, 'e> {
    pub fn get(&self, name: &str) -> Option<&[Cow<'e, Expr>]> {
        self.holes.iter().find(|(known, _)| *known == name).map(|(_, values)| &values[..])
    }

    /// A name that occurs twice must match the same code twice.
    fn bind(&mut self, name: &'p str, values: Vec<Cow<'e, Expr>>) -> bool {
        let printed = |value: &Cow<Expr>| tree::without_parentheses(value).to_token_stream().to_string();
        if let Some(earlier) = self.get(name).filter(|_| !["", "_"].contains(&name)) {
            return earlier.iter().map(printed).eq(values.iter().map(printed));
        }
        self.holes.push((name, values));
        true
    }
}
