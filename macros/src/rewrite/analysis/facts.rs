//! What is known about an expression, gathered from the leaves up.

use syn::Ident;

use crate::rewrite::edit::Point;

/// The broad kind of a value, through any references.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Unknown,
    /// A number, `bool` or `char`.
    Scalar,
    Text,
    Slice,
    Iterator,
    /// Some other named type.
    Named,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effects {
    /// It can be evaluated twice.
    #[default]
    None,
    /// It may move or allocate, but its value can be thrown away as if it were never evaluated.
    Moves,
    Any,
}

#[derive(Clone, Default)]
pub struct Facts {
    pub kind: Kind,
    /// Its type may still hold an inference variable, on which method resolution would commit too early.
    pub open: bool,
    /// It is taken not to be open, but comes from a function of a type that may have parameters.
    pub presumed: bool,
    pub effects: Effects,
    /// It may run the user's code through an operator, a destructor, or a method that only convention calls harmless.
    pub overloaded: bool,
    /// It makes temporaries that have destructors or are borrowed.
    pub temporaries: bool,
    /// It initialises a variable, so the compiler must see just when it runs.
    pub initialises: bool,
    /// It may end a borrow by moving its holder, in a way that cannot be imitated.
    pub pinned: bool,
    /// Variables that it moves, and that may hold a borrow until then.
    pub moved: Vec<Ident>,

    /// It holds statements or closures, which should not be copied.
    pub bulky: bool,
    /// The last place that names a variable from which it may borrow.
    pub lent_until: Point,
}

impl Facts {
    pub fn of_kind(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// For code that the rewriter does not look into.
    pub fn opaque() -> Self {
        let lent_until = Point { line: usize::MAX, column: 0 };
        Self { open: true, effects: Effects::Any, temporaries: true, lent_until, ..Self::default() }
    }

    /// Adds what holds for a part. The kind stays.
    pub fn absorb(&mut self, part: &Self) {
        self.open |= part.open;
        self.presumed |= part.presumed;
        self.effects = self.effects.max(part.effects);
        self.overloaded |= part.overloaded;
        self.temporaries |= part.temporaries;
        self.initialises |= part.initialises;
        self.pinned |= part.pinned;
        self.moved.extend(part.moved.iter().cloned());

        self.bulky |= part.bulky;
        self.lent_until = self.lent_until.max(part.lent_until);
    }

    pub fn and(mut self, part: &Self) -> Self {
        self.absorb(part);
        self
    }

    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind, open: self.open && kind != Kind::Scalar, ..self }
    }

    pub fn with_effects(self, effects: Effects) -> Self {
        Self { effects: self.effects.max(effects), ..self }
    }

    /// For an operator applied to values of these kinds. One primitive among them is taken to mean a built-in one.
    pub fn with_operator(self, kinds: [Kind; 2]) -> Self {
        Self { overloaded: self.overloaded || !kinds.contains(&Kind::Scalar), ..self }
    }

    /// Whether nothing but its value or a panic can tell that it ran.
    pub fn is_silent(&self) -> bool {
        self.effects < Effects::Any && !self.overloaded && !self.temporaries
    }

    /// For a part that has a scope of its own, and may not run.
    pub fn enclosed(self) -> Self {
        let (overloaded, pinned) = (self.overloaded || self.temporaries, self.pinned || !self.moved.is_empty());
        Self { temporaries: false, overloaded, pinned, moved: Vec::new(), ..self }
    }

    /// Whether the code still compiles if this is evaluated only sometimes, given that the other
    /// branch consumes `moved`.
    pub fn is_optional(&self) -> bool {
        !self.initialises && !self.pinned
    }
}
