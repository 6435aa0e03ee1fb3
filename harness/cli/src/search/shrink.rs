//! Makes a witness as small as it can be, and finds out whether it is steady.

use anyhow::Result;

use super::api::ty::Ty;
use super::bench::Setting;
use super::driver::Driver;
use super::outcome::{Difference, Outcome};
use super::pin::Witness;
use super::plan::{Kind, Plan};
use super::term::Term;

const MOST_STEPS: usize = 60;
const MOST_CANDIDATES: usize = 400;

/// In each of two processes. The order of a hash map with two keys then passes for steady once in 2³¹ times.
const REPEATS: usize = 16;

/// Two versions of the code.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub plan: &'a Plan,
    pub before: &'a Driver<'a>,
    pub after: (&'a Driver<'a>, Setting<'a>),
    /// Whether a view of a root may be used.
    pub trusts: &'a (dyn Fn(usize, usize) -> bool + Sync),
}

impl Pair<'_> {
    fn outcomes((driver, setting): (&Driver, Setting), inputs: &[&Term]) -> Result<Vec<Outcome>> {
        Ok(driver.run(setting, &[], inputs)?.into_iter().map(|trace| trace.outcome).collect())
    }

    pub fn difference(&self, input: &Term, before: &Outcome, after: &Outcome) -> Option<Difference> {
        before.difference(after, &self.plan.roots[input.operation()], |view| (self.trusts)(input.operation(), view))
    }

    /// The first of the inputs, whose outcomes before are known, on which the versions differ.
    pub fn first_witness(&self, known: &[(&Term, &Outcome)]) -> Result<Option<Witness>> {
        let afters = Self::outcomes(self.after, &known.iter().map(|&(input, _)| input).collect::<Vec<_>>())?;
        let witness = |(&(input, before), after)| {
            Some(Witness { difference: self.difference(input, before, after)?, input: input.clone() })
        };
        Ok(known.iter().zip(&afters).find_map(witness))
    }

    /// Whether the first version always gives the same, and whether the second then always gives something else.
    pub fn steadiness(&self, Witness { input, difference }: &Witness) -> Result<(bool, bool)> {
        let (inputs, root) = ([input; REPEATS], &self.plan.roots[input.operation()]);
        let befores = Self::outcomes((self.before, Setting::Judge(None)), &inputs)?;
        let is_steady = befores.len() == REPEATS
            && befores.iter().all(|before| before.of(difference.view) == Some(&difference.before));
        let differs = |after: &Outcome| befores[0].difference_in(difference.view, after, root).is_some();
        Ok((is_steady, is_steady && Self::outcomes(self.after, &inputs)?.iter().all(differs)))
    }

    /// The smallest steady witness on the way down from a steady one.
    pub fn shrink(&self, witness: Witness) -> Result<Witness> {
        let mut trail = vec![witness];
        for _ in 0..MOST_STEPS {
            let last = &trail[trail.len() - 1];
            let mut candidates: Vec<_> =
                smaller(&last.input, self.plan).into_iter().map(|term| (term.rank(), term)).collect();
            let bound = last.input.rank();
            candidates.retain(|(rank, _)| *rank < bound);
            candidates.sort_by_key(|&(rank, _)| rank);
            candidates.dedup();
            let step = candidates.len().div_ceil(MOST_CANDIDATES).max(1);
            let inputs: Vec<_> = candidates.iter().step_by(step).map(|(_, term)| term).collect();
            let befores = Self::outcomes((self.before, Setting::Probe), &inputs)?;
            // What was a wrong value must not slip into being a panic, which says less.
            let is_alike = |before: &Outcome| {
                std::mem::discriminant(&last.difference.before)
                    == std::mem::discriminant(&before.0[before.0.len() - 1].1)
            };
            let known: Vec<_> =
                inputs.into_iter().zip(&befores).filter(|(_, before)| before.is_valid() && is_alike(before)).collect();
            match self.first_witness(&known)? {
                Some(smaller) => trail.push(smaller),
                None => break,
            }
        }
        while trail.len() > 1 && !self.steadiness(&trail[trail.len() - 1])?.1 {
            trail.pop();
        }
        Ok(trail.swap_remove(trail.len() - 1))
    }
}

pub fn smaller(input: &Term, plan: &Plan) -> Vec<Term> {
    let (places, mut candidates) = (input.places(plan), Vec::new());
    for (path, ty) in &places {
        let part = input.at(path);
        let inner =
            places.iter().filter(|(other, known)| known == ty && other.len() > path.len() && other.starts_with(path));
        let versions = inner.map(|(other, _)| input.at(other).clone()).chain(simpler(part, ty, plan));
        for version in versions {
            // Equal parts often have to stay equal.
            let twins =
                places.iter().filter(|(other, known)| known == ty && input.at(other) == part).collect::<Vec<_>>();
            if twins.len() > 1 && twins[0].0 == *path {
                candidates.push(twins.iter().fold(input.clone(), |whole, (twin, _)| whole.with(twin, version.clone())));
            }
            candidates.push(input.with(path, version));
        }
        candidates.extend(promoted(part, plan));
    }
    let texts = places
        .iter()
        .filter_map(|(path, _)| if let Term::Text(text) = input.at(path) { Some((path, text)) } else { None });
    let texts: Vec<_> = texts.collect();
    let mut alphabet: Vec<_> = texts.iter().flat_map(|(_, text)| text.chars()).collect();
    alphabet.sort_unstable();
    alphabet.dedup();
    // One letter for another throughout, or for none, keeps what the texts have in common.
    let unused = ('a'..='z').find(|letter| !alphabet.contains(letter)).map(String::from);
    for (&from, to) in
        alphabet.iter().flat_map(|from| [(from, ""), (from, unused.as_deref().unwrap_or("")), (from, "0")])
    {
        let replace =
            |whole: Term, (path, text): &(&Vec<usize>, &String)| whole.with(path, Term::Text(text.replace(from, to)));
        candidates.push(texts.iter().fold(input.clone(), replace));
    }
    candidates
}

/// The call that builds a part, as an input of its own.
fn promoted(part: &Term, plan: &Plan) -> Option<Term> {
    let Term::Made(maker, arguments) = part else { return None };
    let (mut arguments, operation) = (arguments.clone(), &plan.operations[*maker]);
    let root = operation.root.filter(|&root| plan.operations[root].depth.is_some())?;
    if matches!(operation.kind, Kind::Step { .. }) {
        arguments[0] = Term::Made(plan.usable(&plan.operations[root].inputs[0]).next()?, vec![arguments[0].clone()]);
    }
    Some(Term::Made(root, arguments))
}

/// The items without one stretch, for stretches of each size.
fn cuts<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let sizes =
        std::iter::successors(Some(items.len()), |&size| Some(if size > 4 { size / 2 } else { size.checked_sub(1)? }));
    let stretches = sizes.filter(|&size| size > 0).flat_map(|size| {
        let starts = (0..=items.len() - size).step_by(if items.len() > 24 { size } else { 1 });
        starts.map(move |start| start..start + size)
    });
    stretches.map(|cut| [&items[..cut.start], &items[cut.end..]].concat()).collect()
}

fn simpler(term: &Term, ty: &Ty, plan: &Plan) -> Vec<Term> {
    match term {
        &Term::Integer(value) => {
            let halves = (1..64).map(|shift| value - (value >> shift)).chain((1..16).map(|shift| value >> (4 * shift)));
            let round =
                (1..20).map(|digits| 10i128.pow(digits)).flat_map(|unit| [value - value % unit, unit * value.signum()]);
            let all = [0, 1, 2, value.saturating_abs()].into_iter().chain(halves).chain(round);
            let mut all: Vec<_> = all.filter(|other| other.unsigned_abs() <= value.unsigned_abs()).collect();
            all.dedup();
            all.into_iter().map(Term::Integer).collect()
        }
        &Term::Float(value) => [
            0.0,
            1.0,
            2.0,
            0.5,
            -1.0,
            value.abs(),
            value.round(),
            (value / 2.0).round(),
            (value / 10.0).round(),
            (value * 10.0).round() / 10.0,
        ]
        .map(Term::Float)
        .into(),
        Term::Char(_) => ['a', 'b', '0', ' ', 'é'].map(Term::Char).into(),
        Term::Text(text) => {
            let text: Vec<_> = text.chars().collect();
            let plainer = |place: usize| {
                let simple = if text[place].is_ascii_digit() {
                    ['0', '1']
                } else if text[place].is_ascii() {
                    ['a', 'b']
                } else {
                    ['a', 'é']
                };
                simple.map(|c| [&text[..place], &[c], &text[place + 1..]].concat())
            };
            cuts(&text)
                .into_iter()
                .chain((0..text.len()).flat_map(plainer))
                .map(|text| Term::Text(text.into_iter().collect()))
                .collect()
        }
        Term::List(items) => {
            let alike = items.first().and_then(|_| simplest(&ty.parts()[0], plan)).map(|item| vec![item; items.len()]);
            cuts(items).into_iter().chain(alike).map(Term::List).collect()
        }
        Term::Made(..) => plan.usable(ty).filter_map(|maker| rebuilt(maker, term, plan)).collect(),
    }
}

/// Another way to build a value, from those of its inputs that fit.
fn rebuilt(maker: usize, term: &Term, plan: &Plan) -> Option<Term> {
    let mut parts: Vec<_> = plan.operations[term.operation()].inputs.iter().zip(term.children()).collect();
    let argument = |ty: &Ty| match parts.iter().position(|&(known, _)| known == ty) {
        Some(place) => Some(parts.remove(place).1.clone()),
        None => simplest(ty, plan),
    };
    Some(Term::Made(maker, plan.operations[maker].inputs.iter().map(argument).collect::<Option<_>>()?))
}

fn simplest(ty: &Ty, plan: &Plan) -> Option<Term> {
    Some(match ty {
        Ty::Integer(_) | Ty::Width => Term::Integer(0),
        Ty::Float(_) => Term::Float(0.0),
        Ty::Char => Term::Char('a'),
        Ty::Text => Term::Text(String::new()),
        _ if ty.item().is_some() => Term::List(Vec::new()),
        _ => {
            let maker = plan
                .usable(ty)
                .min_by_key(|&maker| (plan.operations[maker].depth, plan.operations[maker].inputs.len()))?;
            Term::Made(maker, plan.operations[maker].inputs.iter().map(|ty| simplest(ty, plan)).collect::<Option<_>>()?)
        }
    })
}
