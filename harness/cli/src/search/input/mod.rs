//! Makes up inputs, from nothing or from ones that got somewhere.

mod pool;
mod scalars;
mod text;
mod vary;

use std::collections::HashMap;

use fastrand::Rng;

use super::api::ty::Ty;
use super::plan::Plan;
use super::term::{Term, bounds};
pub use pool::{Pool, Tier};

/// How many operations a new term may have beyond those that it needs.
const FUEL: usize = 24;
const MOST_BANKED: usize = 400;
/// For each root, of the rows and of the texts.
const MOST_SEEDS: usize = 500;

pub struct Generator<'a> {
    plan: &'a Plan,
    pool: &'a Pool,
    pub rng: Rng,
    /// Values of the crate's own types that could be built.
    bank: HashMap<&'a Ty, Vec<Term>>,
    /// Literals to use before any other.
    primed: Vec<Term>,
    /// What the code compared, on the input that is being varied.
    comparisons: Vec<[i128; 2]>,
    fuel: usize,
}

impl<'a> Generator<'a> {
    pub fn new(plan: &'a Plan, pool: &'a Pool, seed: u64) -> Self {
        Self {
            plan,
            pool,
            rng: Rng::with_seed(seed),
            bank: HashMap::new(),
            primed: Vec::new(),
            comparisons: Vec::new(),
            fuel: 0,
        }
    }

    /// The root on the values of existing tests.
    pub fn seeds(&mut self, root: usize) -> Vec<Term> {
        let (plan, pool) = (self.plan, self.pool);
        let name = plan.roots[root].name.rsplit("::").next().unwrap_or_default();
        let rows = pool.rows.iter().filter(|row| row.callee == name).map(|row| row.literals.clone());
        let takes_text = plan.operations[root].inputs == [Ty::Text];
        let texts =
            [Tier::Near, Tier::Examples].into_iter().flat_map(|tier| pool.texts.of(tier)).filter(|_| takes_text);
        let texts = texts.map(|text| vec![Term::Text(text.clone())]);
        let all = rows.take(MOST_SEEDS).chain(texts.take(MOST_SEEDS)).chain([Vec::new()]);
        all.map(|literals| self.primed_with(root, literals)).collect()
    }

    pub fn input(&mut self, root: usize) -> Term {
        let row = self.rng.choice(&self.pool.rows).filter(|_| self.rng.u8(..4) == 0);
        self.primed_with(root, row.map(|row| row.literals.clone()).unwrap_or_default())
    }

    fn primed_with(&mut self, root: usize, literals: Vec<Term>) -> Term {
        (self.primed, self.fuel) = (literals, self.rng.usize(..=FUEL));
        let input = self.made(root);
        self.primed.clear();
        input
    }

    /// Keeps the parts of an input whose arguments could be built, and what its call gives if that is a `success`.
    pub fn remember(&mut self, input: &Term, is_success: bool) {
        let parts = input.places(self.plan).into_iter().filter(|(_, ty)| matches!(ty, Ty::Own(..)));
        let mut parts: Vec<_> = parts.map(|(path, ty)| (ty, input.at(&path).clone())).collect();
        for (ty, makers) in &self.plan.makers {
            let gives = |&&maker: &&usize| {
                let operation = &self.plan.operations[maker];
                operation.root == Some(input.operation())
                    && operation.depth.is_some()
                    && operation.inputs == self.plan.operations[input.operation()].inputs
                    && is_success != operation.template.contains("err()")
            };
            parts.extend(makers.iter().find(gives).map(|&maker| (ty, Term::Made(maker, input.children().to_vec()))));
        }
        for (ty, part) in parts {
            match self.bank.entry(ty).or_default() {
                banked if banked.len() < MOST_BANKED => banked.push(part),
                banked => banked[self.rng.usize(..MOST_BANKED)] = part,
            }
        }
    }

    fn made(&mut self, operation: usize) -> Term {
        let (inputs, mut arguments) = (&self.plan.operations[operation].inputs, Vec::<Term>::new());
        for ty in inputs {
            // Arguments that are nearly equal get further in a comparison than strangers do.
            let twin = arguments.iter().zip(inputs).rfind(|&(_, known)| known == ty).map(|(twin, _)| twin);
            let twin = twin.filter(|_| self.primed.is_empty() && self.rng.u8(..4) == 0);
            arguments.push(twin.map(|twin| self.near(twin, ty)).unwrap_or_else(|| self.term(ty)));
        }
        Term::Made(operation, arguments)
    }

    /// Mostly a small one.
    fn length(&mut self) -> usize {
        match self.rng.u8(..40) {
            0..=2 => {
                self.known_integer().saturating_add(self.rng.i128(-1..=1)).clamp(0, text::LONGEST as i128) as usize
            }
            3 => self.rng.usize(..=70),
            4..=12 => self.rng.usize(..=12),
            _ => self.rng.usize(..=4),
        }
    }

    fn term(&mut self, ty: &Ty) -> Term {
        let fits = |literal: &Term| match (literal, ty) {
            (Term::Integer(value), Ty::Integer(_)) => (bounds(ty).0..=bounds(ty).1).contains(value),
            pair => {
                matches!(pair, (Term::Float(_), Ty::Float(_)) | (Term::Char(_), Ty::Char) | (Term::Text(_), Ty::Text))
            }
        };
        if let Some(place) = self.primed.iter().position(fits) {
            return self.primed.remove(place);
        }
        match (ty, ty.item()) {
            (Ty::Integer(_) | Ty::Width, _) => {
                let value = self.integer();
                Term::Integer(self.fit(value, ty))
            }
            (Ty::Float(_), _) => Term::Float(self.float()),
            (Ty::Char, _) => Term::Char(self.char()),
            (Ty::Text, _) => Term::Text(self.text()),
            (_, Some(item @ (Ty::Char | Ty::Integer("u8")))) if self.rng.u8(..3) > 0 => {
                let Term::Text(text) = self.term(&Ty::Text) else { unreachable!("a text is asked for") };
                as_list(&text, item)
            }
            (_, Some(item)) => {
                let length =
                    if self.plan.depth(item) == Some(0) { self.length() } else { self.length().min(self.fuel) };
                self.fuel = self.fuel.saturating_sub(length);
                Term::List((0..length).map(|_| self.term(item)).collect())
            }
            _ => {
                let banked = self.bank.get(ty).filter(|_| self.primed.is_empty() && self.rng.u8(..3) > 0);
                if let Some(banked) = banked.and_then(|banked| self.rng.choice(banked)) {
                    return banked.clone();
                }
                self.fuel = self.fuel.saturating_sub(1);
                // With no fuel left, each step down must bring the end nearer.
                let ends = |&maker: &usize| self.fuel > 0 || self.plan.operations[maker].depth == self.plan.depth(ty);
                let makers: Vec<_> = self.plan.usable(ty).filter(ends).collect();
                let maker = self.rng.choice(makers).expect("the plan has only types that can be built");
                self.made(maker)
            }
        }
    }
}

/// Characters or bytes. A character that fits in a byte stands for that byte.
fn as_list(text: &str, item: &Ty) -> Term {
    let bytes = |c: char| u8::try_from(c).map_or_else(|_| c.to_string().into_bytes(), |byte| vec![byte]);
    Term::List(match item {
        Ty::Char => text.chars().map(Term::Char).collect(),
        _ => text.chars().flat_map(bytes).map(|byte| Term::Integer(byte.into())).collect(),
    })
}
