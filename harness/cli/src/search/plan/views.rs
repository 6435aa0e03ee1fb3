//! What a test can see of a result. A derived `Debug` that shows private fields is not public behaviour, and is not used.

use crate::search::api::ty::Ty;
use crate::search::api::{Api, Call};
use crate::search::spell::{attach, fill};

const MOST_VIEWS: usize = 48;
const MOST_VARIANTS: usize = 12;
const MOST_ACCESSORS: usize = 12;
const DEEPEST: usize = 5;
/// Of an iterator, which may have no end.
const MOST_ITEMS: usize = 20;

/// An expression with one hole, whose value is compared by its `Debug`.
pub struct View {
    /// The argument that fills the hole, once the call has changed it. `None` for the call itself.
    pub argument: Option<usize>,
    pub template: String,
    pub ty: Ty,
}

/// A line of the driver, which finds its value in `it`.
pub struct Line {
    pub code: String,
    /// How many blocks are around it.
    pub nesting: usize,
}

#[derive(Default)]
pub struct Inspection {
    /// The first is of the result.
    pub views: Vec<View>,
    pub lines: Vec<Line>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Clarity {
    Opaque,
    /// Its `Debug` is public behaviour, and may leave something out.
    Partial,
    Full,
}

pub fn has_debug(ty: &Ty, api: &Api) -> bool {
    let own = if let Ty::Own(path, _) = ty { api.types.get(path).is_some_and(|it| it.has("Debug")) } else { true };
    own && !matches!(ty, Ty::Unknown(_) | Ty::Iterator(_)) && ty.parts().iter().all(|part| has_debug(part, api))
}

/// `around` holds the types being asked about, which may hold themselves.
fn clarity(ty: &Ty, api: &Api, around: &[&String]) -> Clarity {
    let least = |parts: &[Ty], around: &[&String]| {
        parts.iter().map(|part| clarity(part, api, around)).min().unwrap_or(Clarity::Full)
    };
    match ty {
        Ty::Unknown(_) | Ty::Iterator(_) | Ty::Shown | Ty::Function(..) => Clarity::Opaque,
        Ty::Standard(path, _) if ["Hash", "SystemTime", "IntoIter", "Chars"].iter().any(|name| path.contains(name)) => {
            Clarity::Opaque
        }
        Ty::Own(path, _) if around.contains(&path) => Clarity::Full,
        Ty::Own(path, arguments) => match api.types.get(path) {
            Some(definition) if definition.is_reshaped => Clarity::Opaque,
            Some(definition) if definition.written.contains("Debug") => least(arguments, around).min(Clarity::Partial),
            Some(definition)
                if definition.has("Debug") && definition.forms.iter().all(|form| !form.has_private_fields) =>
            {
                let fields = definition.forms.iter().flat_map(|form| &form.fields);
                least(&fields.map(|field| field.ty.given(arguments)).collect::<Vec<_>>(), &[around, &[path]].concat())
            }
            _ => Clarity::Opaque,
        },
        _ => least(ty.parts(), around),
    }
}

/// A value on the way to a view.
#[derive(Clone)]
struct Subject {
    argument: Option<usize>,
    template: String,
    ty: Ty,
    is_owned: bool,
    nesting: usize,
    /// An accessor led here, so no other is tried.
    is_accessed: bool,
}

impl Subject {
    fn then(&self, suffix: &str, ty: Ty, is_owned: bool) -> Self {
        Self { template: attach(&self.template, suffix), ty, is_owned, nesting: self.nesting + 1, ..self.clone() }
    }
}

impl Inspection {
    pub fn of(call: &Call, api: &Api) -> Self {
        let mut inspection = Self::default();
        let result = Subject {
            argument: None,
            template: "@0".into(),
            ty: Ty::UNIT,
            is_owned: true,
            nesting: 1,
            is_accessed: false,
        };
        // That the call returns is worth knowing of any type.
        inspection.enter("{ let it = ();", &result, api);
        if call.output != Ty::UNIT {
            inspection.enter("{ let it = result;", &Subject { ty: call.output.clone(), ..result.clone() }, api);
        }
        for (place, input) in call.inputs.iter().enumerate() {
            if let Ty::Mut(changed) = input {
                let subject =
                    Subject { argument: Some(place), ty: (**changed).clone(), is_owned: false, ..result.clone() };
                inspection.enter(&format!("{{ let it = &*a{place};"), &subject, api);
            }
        }
        inspection
    }

    /// Leaves out the block that holds a line which does not compile.
    pub fn withdraw(&mut self, line: usize) {
        let nesting = self.lines[line].nesting;
        let is_inside = |line: &&Line| line.nesting > nesting;
        let is_opening = self.lines[line].code.starts_with('{');
        let count = if is_opening { self.lines[line + 1..].iter().take_while(is_inside).count() + 2 } else { 1 };
        self.lines[line..line + count].iter_mut().for_each(|line| line.code.clear());
    }

    /// `opening` starts a block, or two, and binds `it`.
    fn enter(&mut self, opening: &str, subject: &Subject, api: &Api) {
        if subject.nesting > DEEPEST || self.views.len() >= MOST_VIEWS {
            return;
        }
        let (lines, views, nesting) = (self.lines.len(), self.views.len(), subject.nesting - 1);
        self.lines.push(Line { code: opening.replacen('{', &format!("{{ seen.expect({views});"), 1), nesting });
        self.look(subject, api);
        self.lines.push(Line { code: "}".repeat(1 + usize::from(opening.ends_with('{'))), nesting });
        if self.views.len() == views {
            self.lines.truncate(lines);
        }
    }

    fn call(&mut self, subject: &Subject, suffix: &str, ty: Ty, api: &Api) {
        let is_owned = !matches!(ty, Ty::Ref(_) | Ty::Mut(_));
        self.enter(&format!("{{ let it = it{suffix};"), &subject.then(suffix, ty, is_owned), api);
    }

    fn field(&mut self, subject: &Subject, name: &str, ty: Ty, api: &Api) {
        self.enter(&format!("{{ let it = &it.{name};"), &subject.then(&format!(".{name}"), ty, false), api);
    }

    fn look(&mut self, subject: &Subject, api: &Api) {
        let clarity = clarity(&subject.ty, api, &[]);
        if clarity > Clarity::Opaque {
            self.lines.push(Line { code: format!("seen.show({}, &it);", self.views.len()), nesting: subject.nesting });
            self.views.push(View {
                argument: subject.argument,
                template: subject.template.clone(),
                ty: subject.ty.clone(),
            });
        }
        let ty = subject.ty.referent();
        let subject = &Subject { is_owned: subject.is_owned && *ty == subject.ty, ..subject.clone() };
        match (ty, ty.parts()) {
            _ if clarity == Clarity::Full => {}
            (Ty::Shown, _) => self.call(subject, ".to_string()", Ty::STRING, api),
            (Ty::Own(path, arguments), _) => self.look_at_own(subject, path, arguments, api),
            (Ty::Standard("Option", _), [some]) => {
                self.call(subject, ".is_some()", Ty::Bool, api);
                self.unwrap(subject, "Some", ".unwrap()", some, api);
            }
            (Ty::Standard("Result", _), [ok, error]) => {
                self.call(subject, ".is_ok()", Ty::Bool, api);
                let suffix = if has_debug(ok, api) { ".unwrap_err()" } else { ".err().unwrap()" };
                // An error is only borrowed, so that the value can still be taken.
                self.enter("{ if let Err(it) = &it {", &self::unwrapped(subject, suffix, error, false), api);
                self.unwrap(subject, "Ok", if has_debug(error, api) { ".unwrap()" } else { ".ok().unwrap()" }, ok, api);
            }
            (Ty::Standard("Box" | "std::rc::Rc" | "std::sync::Arc", _), [inner]) => {
                self.look(&Subject { ty: inner.clone(), ..subject.clone() }, api)
            }
            (Ty::Standard("std::time::SystemTime", _), _) => {
                let since = Ty::Standard("std::time::Duration", Vec::new()).option();
                self.call(subject, ".duration_since(std::time::UNIX_EPOCH).ok()", since, api);
            }
            (Ty::Standard(path, _), parts) if path.contains("Hash") => {
                let sorted = if parts.len() == 1 { "std::collections::BTreeSet" } else { "std::collections::BTreeMap" };
                let suffix = format!(".iter().collect::<{sorted}<{}>>()", vec!["_"; parts.len()].join(", "));
                self.call(subject, ".len()", Ty::INDEX, api);
                self.call(subject, &suffix, Ty::Standard(sorted, parts.to_vec()), api);
            }
            (Ty::Standard("Vec" | "std::collections::VecDeque", _) | Ty::Slice(_) | Ty::Array(..), [item]) => {
                self.call(subject, ".len()", Ty::INDEX, api);
                for place in 0..3 {
                    let item = subject.then(&format!("[{place}]"), item.clone(), false);
                    self.enter(&format!("{{ if let Some(it) = it.get({place}) {{"), &item, api);
                }
            }
            (Ty::Tuple(_), parts) => {
                (0..).zip(parts).for_each(|(place, part)| self.field(subject, &format!("{place}"), part.clone(), api))
            }
            (Ty::Iterator(_) | Ty::Standard("std::vec::IntoIter", _), [item]) => self.collect(subject, item, api),
            _ => {}
        }
    }

    fn unwrap(&mut self, subject: &Subject, variant: &str, suffix: &str, inner: &Ty, api: &Api) {
        self.enter(
            &format!("{{ if let {variant}(it) = it {{"),
            &unwrapped(subject, suffix, inner, subject.is_owned),
            api,
        );
    }

    fn collect(&mut self, subject: &Subject, item: &Ty, api: &Api) {
        if subject.is_owned {
            self.call(subject, &format!(".take({MOST_ITEMS}).collect::<Vec<_>>()"), item.clone().vec(), api);
        }
    }

    fn look_at_own(&mut self, subject: &Subject, path: &str, arguments: &[Ty], api: &Api) {
        let Some(definition) = api.types.get(path) else { return };
        if definition.has("Display") || definition.derived.contains("Error") {
            self.call(subject, ".to_string()", Ty::STRING, api);
        }
        for field in definition.forms.iter().filter(|form| form.variant.is_none()).flat_map(|form| &form.fields) {
            self.field(subject, &field.name, field.ty.given(arguments), api);
        }
        for form in definition.forms.iter().filter(|form| form.variant.is_some()).take(MOST_VARIANTS) {
            let pattern = form.pattern(path, None);
            let is_it = Subject {
                template: format!("matches!({}, {pattern})", subject.template),
                ..subject.then("", Ty::Bool, true)
            };
            self.enter(&format!("{{ let it = matches!(it, {pattern});"), &is_it, api);
            for field in &form.fields {
                let (pattern, ty) = (form.pattern(path, Some(field)), Ty::Ref(field.ty.given(arguments).into()));
                let template = format!(
                    "(match {} {{ {pattern} => it, _ => unreachable!() }})",
                    fill("&@0", std::slice::from_ref(&subject.template))
                );
                self.enter(
                    &format!("{{ if let {pattern} = &it {{"),
                    &Subject { template, ..subject.then("", ty, false) },
                    api,
                );
            }
        }
        let this = [subject.ty.referent().clone().borrowed()];
        let accessors = api.calls.iter().filter(|call| call.inputs == this && !call.is_generic && call.body.is_some());
        for call in accessors.take(if subject.is_accessed { 0 } else { MOST_ACCESSORS }) {
            if let Some(suffix) = call.template.strip_prefix("@0") {
                self.call(&Subject { is_accessed: true, ..subject.clone() }, suffix, call.output.clone(), api);
            }
        }
        if let Some(item) = &definition.item {
            self.collect(subject, item, api);
        }
    }
}

/// A test can take the inside of what it owns, and must borrow that of anything else.
fn unwrapped(subject: &Subject, suffix: &str, inner: &Ty, is_owned: bool) -> Subject {
    match subject.is_owned {
        true => subject.then(suffix, inner.clone(), is_owned),
        false => subject.then(&format!(".as_ref(){suffix}"), Ty::Ref(inner.clone().into()), false),
    }
}
