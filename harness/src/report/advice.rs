//! What to do about a mutant that the tests let through.

use crate::baseline::Probed;
use crate::control::Standing;
use crate::mutants::Mutant;
use crate::verdict::{TestRef, Verdict};

/// Three of the tests by name, those named after the function first.
fn some_of(tests: &[TestRef], function: &str) -> String {
    const NAMED: usize = 3;
    let function = function.rsplit("::").next().unwrap_or(function);
    let (near, far): (Vec<_>, Vec<_>) =
        tests.iter().map(|probed| &probed.test.name).partition(|name| name.contains(function));
    let names: Vec<_> = near.into_iter().chain(far).take(NAMED).map(|name| format!("`{name}`")).collect();
    match tests.len().saturating_sub(NAMED) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

pub fn for_unconfined(probed: &Probed) -> String {
    format!(
        "`{}` writes outside its scratch space, so no mutant runs under it; allow that with --allow-write PATH or --unconfined",
        probed.test.name
    )
}

/// What control runs found wrong with a test, if anything.
pub fn for_unsteady(probed: &Probed) -> Option<&'static str> {
    match probed.trust.standing() {
        Standing::Sound => None,
        Standing::Collides => Some("collides with tests beside it, so it ran alone"),
        Standing::Flaky => Some("is flaky: it both passed and failed with no mutant on, so it decided nothing"),
    }
}

/// What was seen, and the next step. `None` for a mutant that needs none.
pub fn for_undetected(mutant: &Mutant, verdict: &Verdict) -> Option<(String, String)> {
    let function = &mutant.function;
    let (reached_by, infected) = match verdict {
        Verdict::Survived { reached_by, infected } => (some_of(reached_by, function), *infected),
        Verdict::Uncovered(Some(flaky)) => {
            let seen = format!("only flaky tests reach this code, such as `{}`", flaky.test.name);
            return Some((seen, "make that test pass every time".into()));
        }
        Verdict::Uncovered(None) => {
            return Some((
                "no test reaches this code".into(),
                format!("add a test that takes `{function}` through this line, and check its result"),
            ));
        }
        _ => return None,
    };
    let seen = if infected {
        format!("reached by {reached_by}, and no check notices the change")
    } else {
        format!("reached by {reached_by}, never with values that tell the two apart")
    };
    let next = match (mutant.operator.as_str(), mutant.replacement.as_str()) {
        ("boundary", _) => "add a test where both sides are equal, and check its result".into(),
        ("condition" | "guard", "true") => {
            "add a test where this condition is false, and check what is then different".into()
        }
        ("condition" | "guard", _) => {
            "add a test where this condition is true, and check what is then different".into()
        }
        ("ordering" | "equality", _) => "test both outcomes of this comparison, and check their results".into(),
        ("operand" | "connective", _) => "add a test for each operand in which it alone decides the outcome".into(),
        ("call" | "assignment", _) => "check what this statement changes, or remove it if nothing needs it".into(),
        ("body", "{}") => format!("check an effect of `{function}`"),
        ("body" | "early_return" | "some", _) => {
            format!("check the value that `{function}` gives here, in a case where it differs from the replacement")
        }
        ("arm", _) => "check a result that this arm gives and the wildcard does not".into(),
        ("range", _) => "check the first and the last item of this range, and the one past it".into(),
        ("jump", _) => "add a test with more items after the one that takes this path".into(),
        ("field" | "element", _) => "check this part of the value".into(),
        ("integer" | "float" | "boolean" | "character" | "string", _) => {
            "check a result that depends on this exact value".into()
        }
        _ => "check the exact result, with inputs for which the two versions differ".into(),
    };
    Some((seen, next))
}
