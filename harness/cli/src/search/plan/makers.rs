//! The ways to build a value, through what the crate makes public.

use super::{Kind, Operation, standard, views};
use crate::search::api::ty::Ty;
use crate::search::api::{Api, Call, hole};

/// For each type, of the functions that return it and of those that change it.
const MOST_FUNCTIONS: usize = 24;

/// A generic type may hold a larger one of its own kind, without end.
const DEEPEST_TYPE: usize = 8;

pub fn of(ty: &Ty, api: &Api, roots: &[Operation]) -> Vec<Operation> {
    let Ty::Own(path, arguments) = ty else { return standard::makers(ty) };
    let Some(definition) = api.types.get(path).filter(|_| ty.is_nameable() && ty.depth() < DEEPEST_TYPE) else {
        return Vec::new();
    };
    let mut makers = Vec::new();
    for form in &definition.forms {
        let fields = form.fields.iter().map(|field| (&field.name, field.ty.given(arguments)));
        if form.can_be_spelled() {
            let template = form.spell(&ty.as_prefix(), (0..form.fields.len()).map(hole));
            makers.push(Operation::new(template, fields.map(|(_, ty)| ty).collect(), Kind::Plain));
        } else if form.variant.is_none() {
            let step = Kind::Step { is_generic: false };
            makers.extend(
                fields.map(|(name, field)| Operation::new(format!("@0.{name} = @1"), vec![ty.clone(), field], step)),
            );
        }
    }
    let linked = |call: &Call, operation: Operation| {
        let root = roots.iter().position(|root| (&root.template, &root.inputs) == (&call.template, &call.inputs));
        Operation { root, ..operation }
    };
    let callable =
        || api.calls.iter().filter(|call| call.inputs.iter().all(Ty::is_nameable) && !call.name.ends_with("::clone"));
    let mut returning: Vec<_> = callable()
        .filter_map(|call| Some(linked(call, Operation::of(call, unwrapping(&call.output, ty, api)?))))
        .collect();
    returning.sort_by_key(|operation| operation.inputs.iter().any(|input| input.referent() == ty));
    let changing = callable().filter(|call| matches!(call.inputs.first(), Some(Ty::Mut(subject)) if **subject == *ty));
    let steps = changing.map(|call| {
        let discard = if matches!(call.output, Ty::Standard("Result", _)) { "let _ = " } else { "" };
        let inputs = [ty].into_iter().chain(&call.inputs[1..]).cloned().collect();
        linked(
            call,
            Operation::new(format!("{discard}{}", call.template), inputs, Kind::Step { is_generic: call.is_generic }),
        )
    });
    makers.extend(returning.into_iter().take(MOST_FUNCTIONS).chain(steps.take(MOST_FUNCTIONS)));
    makers
}

/// What turns an `output` into the `wanted` type.
fn unwrapping(output: &Ty, wanted: &Ty, api: &Api) -> Option<&'static str> {
    let has_debug = |ty| views::has_debug(ty, api);
    match (output, output.parts()) {
        _ if output == wanted => Some(""),
        (Ty::Standard("Option", _), [some]) if some == wanted => Some(".unwrap()"),
        (Ty::Standard("Result", _), [ok, error]) if ok == wanted => {
            Some(if has_debug(error) { ".unwrap()" } else { ".ok().unwrap()" })
        }
        (Ty::Standard("Result", _), [ok, error]) if error == wanted => {
            Some(if has_debug(ok) { ".unwrap_err()" } else { ".err().unwrap()" })
        }
        _ => None,
    }
}
