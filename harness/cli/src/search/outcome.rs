//! What came of an input, and how two such outcomes differ.

use super::api::ty::Ty;
use super::plan::Root;

/// Floats that are closer than this share of their size, or of 1, differ only by rounding.
pub const DOUBLE_TOLERANCE: f64 = 1e-10;
pub const SINGLE_TOLERANCE: f64 = 1e-5;

/// How the language's own panics start. To pin one would be to pin a bug.
const ACCIDENTS: [&str; 17] = [
    "attempt to ",
    "index out of bounds",
    "called `",
    "byte index ",
    "begin <= end",
    "begin > end",
    "start byte index",
    "end byte index",
    "range start ",
    "range end ",
    "slice index ",
    "capacity overflow",
    "overflow ",
    "internal error",
    "a Display implementation",
    "removal index",
    "insertion index",
];

#[derive(Clone, PartialEq, Debug)]
pub enum Sight {
    /// Its `Debug`.
    Value(String),
    /// A digest of a value that is too long for a test.
    Long(String),
    Panic(String),
    /// A budget ran out.
    Endless,
    Crash,
}

/// The views that were taken, in order. There are none where the arguments could not be built.
#[derive(Clone, PartialEq, Default)]
pub struct Outcome(pub Vec<(usize, Sight)>);

#[derive(Clone)]
pub struct Difference {
    pub view: usize,
    pub before: Sight,
    pub after: Sight,
}

impl Sight {
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::Endless | Self::Crash)
    }

    fn can_be_pinned(&self) -> bool {
        match self {
            Self::Panic(message) => !ACCIDENTS.iter().any(|start| message.starts_with(start)),
            other => matches!(other, Self::Value(_)),
        }
    }
}

impl Outcome {
    pub fn is_valid(&self) -> bool {
        self.0.last().is_some_and(|(_, sight)| !sight.is_fatal())
    }

    pub fn of(&self, view: usize) -> Option<&Sight> {
        self.0.iter().find(|&&(taken, _)| taken == view).map(|(_, sight)| sight)
    }

    /// Whether the test of one view of this outcome would fail on `after`.
    pub fn difference_in(&self, view: usize, after: &Self, root: &Root) -> Option<Difference> {
        let before = self.of(view).filter(|sight| sight.can_be_pinned())?;
        let is_single = || root.inspection.views[view].ty.to_string().contains("f32");
        let after = match (before, after.of(view), after.0.last()) {
            (Sight::Panic(_), None | Some(Sight::Panic(_)), _) => return None,
            (Sight::Value(old), Some(Sight::Value(new)), _) if old == new || is_rounding(old, new, is_single()) => {
                return None;
            }
            (_, Some(sight), _) => sight,
            // The call itself failed, so every view would.
            (_, None, Some((0, sight))) if !matches!(sight, Sight::Value(_)) => sight,
            _ => return None,
        };
        Some(Difference { view, before: before.clone(), after: after.clone() })
    }

    /// The first view that differs, of those that are `trusted`. One that shows a value is better than one that does not.
    pub fn difference(&self, after: &Self, root: &Root, trusted: impl Fn(usize) -> bool) -> Option<Difference> {
        if self == after {
            return None;
        }
        let views = self.0.iter().map(|&(view, _)| view).filter(|&view| trusted(view));
        let found = views.filter_map(|view| self.difference_in(view, after, root));
        found.min_by_key(|difference| {
            let view = &root.inspection.views[difference.view];
            let is_denial = view.template.starts_with("matches!") && difference.before == Sight::Value("false".into());
            (view.ty == Ty::UNIT, is_denial, matches!(&difference.before, Sight::Value(text) if text.len() > 60))
        })
    }
}

/// Whether two `Debug` texts differ only in the last digits of floats.
fn is_rounding(old: &str, new: &str, is_single: bool) -> bool {
    let tolerance = if is_single { SINGLE_TOLERANCE } else { DOUBLE_TOLERANCE };
    let is_boundary = |c: char| ",()[]{} ".contains(c);
    let float = |word: &str| word.parse::<f64>().ok().filter(|value| value.is_finite() && word.contains(['.', 'e']));
    let is_close = |(old, new): (&str, &str)| {
        let close = |(old, new): (f64, f64)| (old - new).abs() <= 2.0 * tolerance * old.abs().max(1.0);
        old == new || float(old).zip(float(new)).is_some_and(close)
    };
    let unquoted = |(place, (old, new)): (usize, (&str, &str))| match place % 2 {
        0 => {
            old.matches(is_boundary).eq(new.matches(is_boundary))
                && old.split(is_boundary).zip(new.split(is_boundary)).all(is_close)
        }
        _ => old == new,
    };
    let [old, new] = [old, new].map(|text| text.replace("\\\\", "\\/").replace("\\\"", "\\'"));
    old.matches('"').count() == new.matches('"').count() && old.split('"').zip(new.split('"')).enumerate().all(unquoted)
}
