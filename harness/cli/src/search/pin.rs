//! Writes the test that pins one view of an input.

use syn::{Expr, ExprLit, Lit};

use super::api::Api;
use super::api::ty::{CRATE, Ty, list, tuple};
use super::outcome::{DOUBLE_TOLERANCE, Difference, SINGLE_TOLERANCE, Sight};
use super::plan::{Plan, View};
use super::spell::{Speller, fill, snake_case};
use super::term::Term;
use super::test::Test;
use crate::package::Library;

/// A float with no more digits than this was hardly rounded.
const EXACT_DIGITS: usize = 6;

/// What only edition 2021 brought into the prelude.
const LATER_PRELUDE: [(&str, &str); 2] =
    [("::from_iter(", "std::iter::FromIterator"), ("::try_from(", "std::convert::TryFrom")];

/// An input on which two versions differ.
#[derive(Clone)]
pub struct Witness {
    pub input: Term,
    pub difference: Difference,
}

pub struct Pen<'a> {
    pub api: &'a Api,
    pub plan: &'a Plan,
    pub library: &'a Library,
}

impl Pen<'_> {
    /// On one line, as a person would say it.
    pub fn phrase(&self, Witness { input, difference }: &Witness) -> String {
        let mut speller = Speller::new(self.plan, "");
        let expression = speller.view(input, &self.plan.roots[input.operation()].inspection.views[difference.view]);
        speller.statements.into_iter().chain([expression]).collect::<Vec<_>>().join(" ")
    }

    pub fn test(&self, Witness { input, difference }: &Witness) -> Test {
        let (root, prefix) = (&self.plan.roots[input.operation()], format!("{}::", self.library.name));
        let (view, mut speller) = (&root.inspection.views[difference.view], Speller::new(self.plan, &prefix));
        let actual = speller.view(input, view);
        let (attribute, last) = match &difference.before {
            Sight::Value(text) if view.ty != Ty::UNIT => ("", self.assertion(actual, view, text)),
            Sight::Value(_) => ("", format!("let _ = {actual};")),
            _ => ("#[should_panic]\n", format!("let _ = {actual};")),
        };
        let is_used = |call: &str| {
            input.any(&|term| matches!(term, Term::Made(it, _) if self.plan.operations[*it].template.contains(call)))
        };
        let imports = LATER_PRELUDE.iter().filter(|(call, _)| self.library.edition.as_str() < "2021" && is_used(call));
        let imports: Vec<_> = imports.map(|(_, path)| format!("use {path};")).collect();
        let body: String =
            imports.iter().chain(&speller.statements).chain([&last]).map(|line| format!("    {line}\n")).collect();
        Test::new(
            &format!("pins_{}", snake_case(&root.name)),
            &format!("#[test]\n{attribute}"),
            &format!("() {{\n{body}}}"),
        )
    }

    fn assertion(&self, actual: String, View { ty, template, .. }: &View, text: &str) -> String {
        let value = syn::parse_str::<Expr>(text).ok();
        let expected = match (ty, text, &value) {
            (Ty::Bool, "true", _) => return format!("assert!({actual});"),
            (Ty::Bool, _, _) => {
                let opposite = |(this, that)| Some(format!("assert!({}{that});", actual.strip_suffix(this)?));
                let opposites =
                    [(".is_ok()", ".is_err()"), (".is_some()", ".is_none()")].into_iter().filter(|_| template != "@0");
                return opposites.filter_map(opposite).next().unwrap_or_else(|| fill("assert!(!@0);", &[actual]));
            }
            (Ty::Float(_), "NaN", _) => return fill("assert!(@0.is_nan());", &[actual]),
            (Ty::Float(name), _, _) if text.trim_matches(['-', '0', '.']).len() > EXACT_DIGITS => {
                let tolerance = if *name == "f32" { SINGLE_TOLERANCE } else { DOUBLE_TOLERANCE };
                let size = text.parse::<f64>().map_or(1.0, |value| 10f64.powf(value.abs().max(1.0).log10().floor()));
                return fill(&format!("assert!((@0 - @1).abs() < {:.0e});", tolerance * size), &[actual, text.into()]);
            }
            (_, _, Some(Expr::Array(array))) if is_sequence(ty.referent()) && array.elems.is_empty() => {
                return fill("assert!(@0.is_empty());", &[actual]);
            }
            (_, _, Some(Expr::Array(array)))
                if is_sequence(ty) || matches!(ty, Ty::Ref(to) if matches!(**to, Ty::Slice(_))) =>
            {
                let item = &ty.referent().parts()[0];
                self.literals(array.elems.iter().map(|value| (value, comparable(item))))
                    .map(|items| format!("[{}]", list(items)))
            }
            (Ty::Standard("Option", _), "None", _) => return fill("assert!(@0.is_none());", &[actual]),
            (_, _, Some(value)) => self.literal(value, comparable(ty)),
            _ => None,
        };
        match expected {
            Some(expected) => format!("assert_eq!({actual}, {expected});"),
            None => format!("assert_eq!(format!(\"{{:?}}\", {actual}), {});", quoted(text)),
        }
    }

    fn literals<'b>(&self, values: impl Iterator<Item = (&'b Expr, &'b Ty)>) -> Option<Vec<String>> {
        values.map(|(value, ty)| self.literal(value, ty)).collect()
    }

    /// What `Debug` printed, as an expression that equals the value. Derived `Debug` prints nearly that.
    fn literal(&self, value: &Expr, ty: &Ty) -> Option<String> {
        let (name, fields): (_, Vec<_>) = match value {
            Expr::Path(unit) => (unit.path.get_ident(), Vec::new()),
            Expr::Call(call) => {
                (if let Expr::Path(it) = &*call.func { it.path.get_ident() } else { None }, call.args.iter().collect())
            }
            Expr::Struct(record) => (record.path.get_ident(), record.fields.iter().map(|field| &field.expr).collect()),
            Expr::Tuple(parts) => (None, parts.elems.iter().collect()),
            Expr::Array(items) => (None, items.elems.iter().collect()),
            _ => (None, Vec::new()),
        };
        let name = name.map(ToString::to_string).unwrap_or_default();
        let all_of = |item| self.literals(fields.iter().map(|&value| (value, item))).map(list);
        match (ty, value) {
            (Ty::Bool | Ty::Char | Ty::Integer(_) | Ty::Float(_) | Ty::Text, Expr::Lit(ExprLit { lit, .. })) => {
                Some(quote::ToTokens::to_token_stream(lit).to_string())
            }
            (Ty::Integer(_) | Ty::Float(_), Expr::Unary(negative)) => {
                Some(format!("-{}", self.literal(&negative.expr, ty)?))
            }
            (Ty::Standard("String", _), Expr::Lit(ExprLit { lit: Lit::Str(text), .. })) => {
                Some(format!("{}.to_string()", text.token()))
            }
            (Ty::Standard("std::cmp::Ordering", _), _) => Some(format!("{ty}::{name}")),
            (Ty::Standard("Option" | "Result", parts), _) if self.has_equality(ty) => match name.as_str() {
                "None" => Some(name),
                _ => Some(format!("{name}({})", all_of(parts.get(usize::from(name == "Err"))?)?)),
            },
            (Ty::Standard("Vec", items), _) if self.has_equality(ty) => Some(format!("vec![{}]", all_of(&items[0])?)),
            (Ty::Array(item, _), _) => Some(format!("[{}]", all_of(item)?)),
            (Ty::Tuple(parts), _) => Some(tuple(self.literals(fields.into_iter().zip(parts))?.into_iter())),
            (Ty::Ref(inner), _) => Some(format!("&{}", self.literal(value, inner)?)),
            (Ty::Own(path, arguments), _) if self.has_equality(ty) => {
                let definition = self.api.types.get(path).filter(|it| it.derived.contains("Debug"))?;
                let mut forms = definition.forms.iter().filter(|form| form.can_be_spelled());
                let form = forms.find(|form| form.variant.as_ref().is_none_or(|variant| *variant == name))?;
                let types: Vec<_> = form.fields.iter().map(|field| field.ty.given(arguments)).collect();
                let path = path.replace(CRATE, &format!("{}::", self.library.name));
                Some(form.spell(&path, self.literals(fields.into_iter().zip(&types))?.into_iter()))
            }
            _ => None,
        }
    }

    /// One written by hand may overlook what differs.
    fn has_equality(&self, ty: &Ty) -> bool {
        let own = if let Ty::Own(path, _) = ty {
            self.api.types.get(path).is_some_and(|it| it.derived.contains("PartialEq"))
        } else {
            true
        };
        own && ty.parts().iter().all(|part| self.has_equality(part))
    }
}

fn is_sequence(ty: &Ty) -> bool {
    matches!(ty, Ty::Standard("Vec", _) | Ty::Slice(_) | Ty::Array(..))
}

/// The simplest type that `==` takes on the right of this one.
fn comparable(ty: &Ty) -> &Ty {
    let is_text = *ty.referent() == Ty::STRING && ty.depth() <= 2
        || matches!(ty, Ty::Standard("std::borrow::Cow", of) if *of == [Ty::STR]);
    if is_text { &Ty::Text } else { ty }
}

/// Raw, where that spares the reader backslashes.
fn quoted(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_ascii_graphic() || c == ' ') && !text.contains("\"#");
    if is_plain && text.contains('"') { format!("r#\"{text}\"#") } else { format!("{text:?}") }
}
