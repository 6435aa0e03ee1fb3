//! What to say where the probe saw no values: of a kind of mutant, or of a test.

use super::text::quote;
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

/// The operand that a mutant takes out of a chain, and the value with which it decides the chain.
pub fn dropped_operand<'a>(original: &'a str, kept: &str) -> Option<(&'a str, bool)> {
    let dropped = original.strip_prefix(kept).or_else(|| original.strip_suffix(kept))?.trim();
    let beside = |sign| dropped.strip_prefix(sign).or_else(|| dropped.strip_suffix(sign)).map(str::trim);
    beside("&&").map(|operand| (operand, false)).or_else(|| Some((beside("||")?, true)))
}

/// `original` is the text that the mutant replaces.
pub fn for_survivor(mutant: &Mutant, original: &str) -> String {
    if let Some(advice) = &mutant.advice {
        return advice.clone();
    }
    let (function, code) = (&mutant.function, quote(original));
    if let ("operand", Some((dropped, value))) = (&*mutant.operator, dropped_operand(original, &mutant.replacement)) {
        return format!("add a test where {} alone is {value}, and check what is then different", quote(dropped));
    }
    match (mutant.operator.as_str(), mutant.replacement.as_str()) {
        ("boundary", _) => "add a test where both sides are equal, and check its result".into(),
        ("condition" | "guard", forced) => {
            format!("add a test where {code} is {}, and check what is then different", forced != "true")
        }
        ("ordering" | "equality", _) => "test both outcomes of this comparison, and check their results".into(),
        ("operand" | "connective", _) => {
            "add a test where one side is true and the other false, and check its result".into()
        }
        ("call" | "assignment", _) => "check what this statement changes, or remove it if nothing needs it".into(),
        ("body", "{}") => format!("check an effect of `{function}`"),
        ("body" | "early_return" | "some", _) => {
            format!("check the value that `{function}` gives here, in a case where it differs from the replacement")
        }
        ("arm", _) => "check a result that this arm gives and the wildcard does not".into(),
        ("range", _) => "check the first and the last item of this range, and the one past it".into(),
        ("jump", _) => "add a test with more items after the one that takes this path".into(),
        ("field" | "element", _) => "check this part of the value".into(),
        ("integer" | "float" | "boolean" | "character" | "string", other) => {
            format!("check a result that depends on this being {code} and not {}", quote(other))
        }
        _ => "check the exact result, with inputs for which the two versions differ".into(),
    }
}
