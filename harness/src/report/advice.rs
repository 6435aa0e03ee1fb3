//! What to say where the probe saw no values: of a kind of mutant, or of a test.

use crate::baseline::Probed;
use crate::control::Standing;
use crate::mutants::Mutant;

pub const WRITES_OUTSIDE: &str =
    "writes outside its scratch space, so no mutant runs under it; allow that with --allow-write PATH or --unconfined";

pub fn for_unconfined(probed: &Probed) -> String {
    format!("`{}` {WRITES_OUTSIDE}", probed.test.name)
}

/// What control runs found wrong with a test, if anything.
pub fn for_unsteady(probed: &Probed) -> Option<&'static str> {
    match probed.trust.standing() {
        Standing::Sound => None,
        Standing::Collides => Some("collides with tests beside it, so it ran alone"),
        Standing::Flaky => Some("is flaky: it both passed and failed with no mutant on, so it decided nothing"),
    }
}

pub fn for_survivor(mutant: &Mutant) -> String {
    let function = &mutant.function;
    match (mutant.operator.as_str(), mutant.replacement.as_str()) {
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
    }
}
