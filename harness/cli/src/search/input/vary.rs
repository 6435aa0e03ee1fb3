//! Changes an input that got somewhere, in the hope of getting further.

use super::text::LONGEST;
use super::{FUEL, Generator, as_list};
use crate::search::api::ty::Ty;
use crate::search::plan::is_literal;
use crate::search::term::{Place, Term};

/// Past this, an input is only varied in ways that do not wrap it further.
const DEEPEST: usize = 40;

fn as_text(term: &Term) -> Option<String> {
    let character = |item: &Term| match *item {
        Term::Char(c) => Some(c),
        Term::Integer(byte) => u8::try_from(byte).ok().map(char::from),
        _ => None,
    };
    match term {
        Term::Text(text) => Some(text.clone()),
        Term::Integer(number) => Some(number.to_string()),
        Term::List(items) => items.iter().map(character).collect(),
        _ => None,
    }
}

impl Generator<'_> {
    /// `comparisons` are what the code compared on this input.
    pub fn vary(&mut self, input: &Term, comparisons: &[[i128; 2]]) -> Term {
        self.comparisons = comparisons.to_vec();
        let mut input = input.clone();
        for _ in 0..self.rng.choice([1, 1, 1, 2, 2, 3, 5]).unwrap_or(1) {
            self.fuel = self.rng.usize(..FUEL / 2);
            self.change(&mut input);
        }
        input
    }

    /// The same arguments, or those that fit, for another call.
    pub fn redirect(&mut self, input: &Term, root: usize) -> Term {
        let (mut parts, inputs) = (input.places(self.plan), &self.plan.operations[root].inputs);
        let mut argument = |ty: &Ty| match parts.iter().position(|&(_, known)| known == ty) {
            Some(place) => input.at(&parts.remove(place).0).clone(),
            None => self.term(ty),
        };
        Term::Made(root, inputs.iter().map(&mut argument).collect())
    }

    /// The same but for a few small changes to one literal or list.
    pub(super) fn near(&mut self, term: &Term, ty: &Ty) -> Term {
        let Term::Made(operation, parts) = term else {
            return (0..self.rng.u8(1..=3)).fold(term.clone(), |term, _| self.other(&term, ty, None, 0));
        };
        let Some(place) = self.rng.choice(0..parts.len()) else { return term.clone() };
        term.with(&[place], self.near(&parts[place], &self.plan.operations[*operation].inputs[place]))
    }

    fn change(&mut self, input: &mut Term) -> Option<()> {
        let places = input.places(self.plan);
        let is_leaf = |(path, ty): &Place| is_literal(ty) || matches!(input.at(path), Term::List(_));
        let (path, ty) = std::iter::repeat_with(|| self.rng.choice(&places))
            .take(3)
            .flatten()
            .reduce(|best, next| if is_leaf(best) { best } else { next })?;
        let twins: Vec<_> = places
            .iter()
            .filter(|(other, known)| known == ty && !other.starts_with(path) && !path.starts_with(other))
            .collect();
        let twin = self.rng.choice(twins).map(|(twin, _)| twin);
        let sibling = twin.and_then(|twin| as_text(input.at(twin)));
        match (self.rng.u8(..12), twin) {
            // Equal and nearly equal arguments are where comparisons go wrong.
            (0, Some(twin)) => *input.at_mut(path) = input.at(twin).clone(),
            (1, Some(twin)) => *input.at_mut(path) = self.other(&input.at(twin).clone(), ty, None, path.len()),
            (2, Some(twin)) => {
                let (own, same) = (self.rng.fork(), self.rng.fork());
                for path in [path, twin] {
                    self.rng = same.clone();
                    *input.at_mut(path) = self.other(input.at(path), ty, None, path.len());
                }
                self.rng = own;
            }
            (3, Some(twin)) => *input = input.with(path, input.at(twin).clone()).with(twin, input.at(path).clone()),
            _ => *input.at_mut(path) = self.other(input.at(path), ty, sibling.as_deref(), path.len()),
        }
        Some(())
    }

    fn other(&mut self, term: &Term, ty: &Ty, sibling: Option<&str>, depth: usize) -> Term {
        match term {
            _ if self.rng.u8(..16) == 0 => self.term(ty),
            &Term::Integer(value) => {
                let seen: Vec<_> = self.comparisons.iter().filter(|pair| pair.contains(&value)).collect();
                let value = match self.rng.choice(seen).filter(|_| self.rng.u8(..3) == 0) {
                    Some(&[left, right]) => {
                        (if left == value { right } else { left }).saturating_add(self.rng.i128(-1..=1))
                    }
                    None => self.other_integer(value),
                };
                Term::Integer(self.fit(value, ty))
            }
            &Term::Float(value) => Term::Float(self.other_float(value)),
            &Term::Char(c) => Term::Char(self.neighbour(c).filter(|_| self.rng.bool()).unwrap_or_else(|| self.char())),
            Term::Text(text) => Term::Text(self.other_text(text, sibling)),
            Term::List(items) => match (&ty.parts()[0], as_text(term)) {
                (item @ (Ty::Char | Ty::Integer("u8")), Some(text)) if self.rng.bool() => {
                    as_list(&self.other_text(&text, sibling), item)
                }
                (item, _) => Term::List(self.other_list(items.clone(), item)),
            },
            Term::Made(..) => self.other_made(term, ty, depth).unwrap_or_else(|| self.term(ty)),
        }
    }

    fn other_list(&mut self, mut items: Vec<Term>, item: &Ty) -> Vec<Term> {
        let (stretch, gap) = (self.stretch(items.len()), self.rng.usize(..=items.len()));
        match self.rng.u8(..9) {
            0 | 1 => drop(items.drain(stretch)),
            2 => drop(items.splice(gap..gap, items[stretch].to_vec())),
            3 => items[stretch].reverse(),
            4 => items.sort_by_key(|item| if let Term::Integer(value) = item { *value } else { 0 }),
            5 => {
                let wanted = self
                    .comparison()
                    .filter(|&[from, _]| from == items.len() as i128)
                    .map(|[_, to]| to.max(0) as usize);
                let (length, filler) = (wanted.unwrap_or_else(|| self.length()), self.term(item));
                items.resize(length.min(LONGEST), filler);
            }
            _ => items.insert(gap, self.term(item)),
        }
        items.truncate(if items.iter().all(|item| item.children().is_empty()) { LONGEST } else { DEEPEST });
        items
    }

    /// Adds steps to a value, or takes one away.
    fn other_made(&mut self, term: &Term, ty: &Ty, depth: usize) -> Option<Term> {
        let plan = self.plan;
        let slot = |operation: usize| plan.operations[operation].inputs.iter().position(|input| input == ty);
        let wrap = |inner: Term, mut step: Term| {
            let place = slot(step.operation())?;
            *step.at_mut(&[place]) = inner;
            Some(step)
        };
        let chain = std::iter::successors(Some(term), |term| term.children().get(slot(term.operation())?)).count();
        match self.rng.u8(..6) {
            0 => term.children().get(slot(term.operation())?).cloned(),
            _ if depth + chain > DEEPEST => None,
            1 => {
                let step = self.made(term.operation());
                let count = self.length().min(DEEPEST - depth - chain);
                let is_same = self.rng.bool();
                (0..count).try_fold(term.clone(), |inner, _| {
                    wrap(inner, if is_same { step.clone() } else { self.made(term.operation()) })
                })
            }
            2..=4 => {
                let step =
                    self.rng.choice(plan.usable(ty).filter(|&maker| slot(maker).is_some()).collect::<Vec<_>>())?;
                wrap(term.clone(), self.made(step))
            }
            _ => None,
        }
    }
}
