//! The calls to try, the ways to build their arguments, and the ways to look at their results.

mod makers;
mod standard;
mod views;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::api::ty::Ty;
use super::api::{Api, Call};
pub use views::{Inspection, View};

/// Up to this many calls are all tried. Past it, only those that may lead to the code in question.
const FEW_CALLS: usize = 120;
const MOST_CALLS: usize = 600;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    /// The types of its inputs must be spelled out.
    Generic,
    /// Part of the language, such as `Some(..)`, whose inputs are inferred if it is.
    Inferred,
    Borrow,
    MutableBorrow,
    /// A statement that changes its first input, which is then its value.
    Step {
        is_generic: bool,
    },
}

/// An expression with holes.
pub struct Operation {
    pub template: String,
    pub inputs: Vec<Ty>,
    pub kind: Kind,
    /// The root that makes the same call.
    pub root: Option<usize>,
    /// How deep the smallest term with it is. `None` if there is no such term.
    pub depth: Option<usize>,
    is_withdrawn: bool,
}

/// A call whose result is looked at. It has the same place as its operation.
pub struct Root {
    pub name: String,
    pub body: Option<usize>,
    pub inspection: Inspection,
}

pub struct Plan {
    pub operations: Vec<Operation>,
    pub roots: Vec<Root>,
    /// Each type that some input has, and the operations that give it. A literal or a vector needs none.
    pub makers: BTreeMap<Ty, Vec<usize>>,
    depths: HashMap<Ty, usize>,
}

impl Operation {
    fn new(template: impl Into<String>, inputs: Vec<Ty>, kind: Kind) -> Self {
        Self { template: template.into(), inputs, kind, root: None, depth: None, is_withdrawn: false }
    }

    fn of(call: &Call, suffix: &str) -> Self {
        let template =
            if suffix.is_empty() { call.template.clone() } else { super::spell::attach(&call.template, suffix) };
        Self::new(template, call.inputs.clone(), if call.is_generic { Kind::Generic } else { Kind::Plain })
    }
}

pub fn is_literal(ty: &Ty) -> bool {
    matches!(ty, Ty::Char | Ty::Integer(_) | Ty::Float(_) | Ty::Text | Ty::Width)
}

/// The calls, those likeliest to lead to the `targets` first.
fn relevant<'a>(api: &'a Api, targets: &BTreeSet<usize>) -> Vec<&'a Call> {
    let leading = api.leading_to(targets.iter().copied());
    let implicit = leading.iter().map(|&body| &api.bodies[body]).filter(|body| body.is_implicit);
    let owners: BTreeSet<_> = implicit.filter_map(|body| body.name.split("::").next()).collect();
    let names_owner =
        |body: usize| api.bodies[body].mentions.iter().flatten().any(|word| owners.contains(word.as_str()));
    let by_type = api.leading_to((0..api.bodies.len()).filter(|&body| names_owner(body)));
    let distance = |call: &Call| {
        let circles = [targets, &leading, &by_type];
        circles.iter().position(|circle| call.body.is_some_and(|body| circle.contains(&body))).unwrap_or(circles.len())
    };
    let mut calls: Vec<_> = api.calls.iter().collect();
    calls.sort_by_key(|call| distance(call));
    calls.truncate(calls.iter().filter(|call| distance(call) < 2).count().clamp(FEW_CALLS, MOST_CALLS));
    calls
}

impl Plan {
    pub fn new(api: &Api, targets: &BTreeSet<usize>) -> Self {
        let mut plan =
            Self { operations: Vec::new(), roots: Vec::new(), makers: BTreeMap::new(), depths: HashMap::new() };
        let calls = relevant(api, targets);
        let formatted: Vec<_> = calls.iter().flat_map(|call| with_flags(call, api)).collect();
        for call in calls.into_iter().chain(&formatted) {
            plan.operations.push(Operation::of(call, ""));
            plan.roots.push(Root { name: call.name.clone(), body: call.body, inspection: Inspection::of(call, api) });
        }
        let mut waiting: Vec<_> = plan.operations.iter().flat_map(|operation| operation.inputs.clone()).collect();
        while let Some(ty) = waiting.pop() {
            if plan.makers.contains_key(&ty) {
                continue;
            }
            let found = makers::of(&ty, api, &plan.operations[..plan.roots.len()]);
            waiting.extend(found.iter().flat_map(|operation| &operation.inputs).chain(ty.item()).cloned());
            plan.makers.insert(ty, (plan.operations.len()..).take(found.len()).collect());
            plan.operations.extend(found);
        }
        plan.settle();
        plan
    }

    /// How deep the smallest term of a type is. `None` if none can be built.
    pub fn depth(&self, ty: &Ty) -> Option<usize> {
        match ty.item() {
            _ if is_literal(ty) => Some(0),
            Some(item) => self.depth(item),
            None => self.depths.get(ty).copied(),
        }
    }

    fn settle(&mut self) {
        self.depths.clear();
        self.operations.iter_mut().for_each(|operation| operation.depth = None);
        loop {
            let depth = |operation: &Operation| {
                let deepest = operation.inputs.iter().try_fold(0, |deepest, ty| Some(self.depth(ty)?.max(deepest)));
                deepest.filter(|_| !operation.is_withdrawn).map(|deepest| deepest + 1)
            };
            let depths: Vec<_> = self.operations.iter().map(depth).collect();
            if self.operations.iter().map(|operation| operation.depth).eq(depths.iter().copied()) {
                return;
            }
            let least = |(ty, makers): (&Ty, &Vec<usize>)| {
                Some((ty.clone(), makers.iter().filter_map(|&it| depths[it]).min()?))
            };
            self.depths = self.makers.iter().filter_map(least).collect();
            self.operations.iter_mut().zip(depths).for_each(|(operation, depth)| operation.depth = depth);
        }
    }

    /// Leaves out what does not compile, and what needs it.
    pub fn withdraw(&mut self, operations: impl IntoIterator<Item = usize>) {
        operations.into_iter().for_each(|operation| self.operations[operation].is_withdrawn = true);
        self.settle();
    }

    pub fn usable(&self, ty: &Ty) -> impl Iterator<Item = usize> + Clone {
        self.makers.get(ty).into_iter().flatten().copied().filter(|&maker| self.operations[maker].depth.is_some())
    }

    pub fn usable_roots(&self) -> impl Iterator<Item = usize> {
        (0..self.roots.len()).filter(|&root| self.operations[root].depth.is_some())
    }

    /// Why a function is not called directly. `None` if it is, or if it is private.
    pub fn obstacle(&self, body: usize, api: &Api) -> Option<String> {
        let own = || self.roots.iter().zip(&self.operations).filter(|(root, _)| root.body == Some(body));
        let Some((_, operation)) = own().next() else { return api.obstacles.get(&body).cloned() };
        match operation.inputs.iter().find(|ty| self.depth(ty).is_none()) {
            _ if own().any(|(_, operation)| operation.depth.is_some()) => None,
            Some(ty) => Some(format!("no way was found to build a `{}`", ty.referent().plain())),
            None => Some("the call that was written for it does not compile".into()),
        }
    }
}

/// `Display` again, with each of the formatter's flags.
fn with_flags(call: &Call, api: &Api) -> Vec<Call> {
    let heeds =
        |ty: &Ty| matches!(ty.referent(), Ty::Own(path, _) if api.types.get(path).is_some_and(|it| it.heeds_format));
    if call.template != "@0.to_string()" || !call.inputs.iter().all(heeds) {
        return Vec::new();
    }
    let sized = ["1$", "<1$", ">1$", "*^1$", ".1$"].map(|flags| Call {
        template: format!("format!(\"{{:{flags}}}\", *@0, @1)"),
        inputs: vec![call.inputs[0].clone(), Ty::Width],
        ..call.clone()
    });
    sized.into_iter().chain([Call { template: "format!(\"{:#}\", *@0)".into(), ..call.clone() }]).collect()
}
