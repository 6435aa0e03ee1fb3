//! Finds the annotated functions that call changed ones, or that they call.
//!
//! Calls are found by name, so they err on the side of too many. Those made through an operator or a macro are missed.

use std::collections::HashMap;

use super::outline::{Item, Mention, short};
use crate::listing::Function;

impl Mention<'_> {
    fn may_mean(&self, function: &Function) -> bool {
        let is_type = |name: &str| name.starts_with(char::is_uppercase);
        let owner = function.name.rsplit("::").nth(1).filter(|owner| is_type(owner));
        self.name == short(&function.name)
            && match self.qualifier {
                "." => function.identity.contains("self"),
                "" => owner.is_none(),
                // One letter is most often a type parameter.
                named if is_type(named) && named != "Self" && named.len() > 1 => {
                    owner.is_none_or(|owner| owner == named) || function.identity.contains(named)
                }
                _ => true,
            }
    }
}

/// Says so for each function, which comes with its text. So does each `changed` one that is annotated.
pub fn related(functions: &[(&Function, Option<&Item>)], changed: &[&Item]) -> Vec<bool> {
    let annotated: HashMap<_, _> =
        functions.iter().filter_map(|&(function, item)| Some((std::ptr::from_ref(item?), function))).collect();
    let (mut defined, mut used) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for &item in changed {
        defined.entry(item.name).or_default().push(item);
        item.mentions.iter().for_each(|mention| used.entry(mention.name).or_default().push(mention));
    }
    let means_changed = |mention: &Mention| {
        let callees = defined.get(mention.name).into_iter().flatten();
        callees
            .map(|&item| annotated.get(&std::ptr::from_ref(item)))
            .any(|callee| callee.is_none_or(|callee| mention.may_mean(callee)))
    };
    let is_related = |&(function, item): &(&Function, Option<&Item>)| {
        let is_called = used.get(short(&function.name)).into_iter().flatten().any(|mention| mention.may_mean(function));
        is_called
            || item.is_some_and(|item| {
                defined.get(item.name).into_iter().flatten().any(|&other| std::ptr::eq(item, other))
                    || item.mentions.iter().any(means_changed)
            })
    };
    functions.iter().map(is_related).collect()
}
