//! Writes the part of the driver that names the crate under test.

use std::collections::HashMap;

use crate::search::api::ty::{CRATE, Ty};
use crate::search::plan::{Kind, Operation, Plan};
use crate::search::spell::fill;

/// What to give up if a line does not compile.
#[derive(Clone)]
pub enum Blame {
    Nothing,
    Operations(Vec<usize>),
    View { root: usize, line: usize },
}

pub struct Source {
    pub text: String,
    /// For each line.
    pub blames: Vec<Blame>,
}

impl Source {
    pub fn of(plan: &Plan) -> Self {
        let mut source = Self { text: String::new(), blames: Vec::new() };
        let types: Vec<_> = plan.makers.keys().filter(|ty| plan.depth(ty).is_some()).collect();
        let places: HashMap<_, _> = types.iter().copied().zip(0..).collect();
        let make = |ty: &Ty| format!("make{}(input)", places[ty]);
        let bind = |operation: &Operation| {
            let binding = |(place, ty)| format!("let mut a{place} = {}; ", make(ty));
            operation.inputs.iter().enumerate().map(binding).collect::<String>()
        };
        source.line(Blame::Nothing, "use support::{Input, Seen}; fn main() { support::serve(call).unwrap() }");
        for ty in &types {
            let whole = || Blame::Operations(plan.usable(ty).collect());
            source.line(whole(), &format!("fn make{}(input: &'static Input) -> {ty} {{", places[ty]));
            let direct = match (ty, ty.item()) {
                (_, Some(item)) => {
                    format!("let mut all = Vec::new(); for _ in 0..input.number() {{ all.push({}) }} all", make(item))
                }
                (Ty::Integer(_) | Ty::Width, _) => "input.integer() as _".into(),
                (Ty::Float(_), _) => "input.float() as _".into(),
                (Ty::Char, _) => "input.char()".into(),
                (Ty::Text, _) => "input.text()".into(),
                _ => String::new(),
            };
            if !direct.is_empty() {
                source.line(Blame::Nothing, &format!("{direct} }}"));
                continue;
            }
            source.line(whole(), "match input.number() {");
            for maker in plan.usable(ty) {
                let operation = &plan.operations[maker];
                let value = match operation.kind {
                    Kind::Borrow | Kind::MutableBorrow => "let it = Box::leak(Box::new(a0)); return it;".into(),
                    Kind::Step { .. } => format!("{}; return a0;", apply(operation, |place| place == 0, "&mut ")),
                    _ => format!("return {};", apply(operation, |_| false, "")),
                };
                source.line(Blame::Operations(vec![maker]), &format!("{maker} => {{ {}{value} }}", bind(operation)));
            }
            source.line(whole(), "_ => unreachable!() } }");
        }
        for root in plan.usable_roots() {
            let operation = &plan.operations[root];
            let call = apply(operation, |place| matches!(operation.inputs[place], Ty::Mut(_)), "&mut *");
            let opening = format!(
                "fn root{root}(input: &'static Input, seen: &mut Seen) {{ {}seen.call(); let result = {call};",
                bind(operation)
            );
            source.line(Blame::Operations(vec![root]), &opening);
            for (line, view) in plan.roots[root].inspection.lines.iter().enumerate() {
                source.line(Blame::View { root, line }, &view.code);
            }
            source.line(Blame::Operations(vec![root]), "}");
        }
        let arms: String = plan.usable_roots().map(|root| format!("{root} => root{root}(input, seen), ")).collect();
        source.line(
            Blame::Nothing,
            &format!(
                "fn call(root: usize, input: &'static Input, seen: &mut Seen) {{ match root {{ {arms}_ => {{}} }} }}"
            ),
        );
        source
    }

    fn line(&mut self, blame: Blame, code: &str) {
        self.text.extend([&code.replace(CRATE, "subject::"), "\n"]);
        self.blames.push(blame);
    }
}

/// The operation on its bound inputs, of which some are lent.
fn apply(operation: &Operation, is_lent: impl Fn(usize) -> bool, loan: &str) -> String {
    let argument = |place| if is_lent(place) { format!("({loan}a{place})") } else { format!("a{place}") };
    fill(&operation.template, &(0..operation.inputs.len()).map(argument).collect::<Vec<_>>())
}
