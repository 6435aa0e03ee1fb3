//! What a mutant does in place of the original, in forms that compile for any type.
//!
//! There are two methods. Where the user's types are settled, an inherent method with bounds
//! shadows a trait method without, and the compiler picks. Elsewhere, type ids decide at run time.
//! Either way, a mutant that does not fit ends the process, and the harness leaves it out.
//!
//! Raw pointers here come from `&raw` on a live place in generated code. They stand in for
//! references because the place may be a packed field.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use crate::protocol::Ending;

pub mod iterator;
pub mod operator;
pub mod scalar;
pub mod sequence;
pub mod value;

#[cold]
pub(crate) fn unfit() -> ! {
    crate::session::end(Ending::Unfit)
}

/// `value` as the type that the original expression has.
pub fn cast<T, Original>(value: T) -> Original {
    if typeid::of::<T>() != typeid::of::<Original>() {
        unfit();
    }
    // SAFETY: the types differ in lifetimes at most, and callers derive `value` from the operands
    // that the original result would have borrowed.
    unsafe { std::mem::transmute_copy(&ManuallyDrop::new(value)) }
}

/// For a branch that is never taken, and must not be seen to diverge.
pub fn never<T>() -> T {
    unreachable!()
}

pub fn not<T>(value: T) -> T {
    cast(!cast::<T, bool>(value))
}

/// Keeps `other` for good, as a value of `model`'s type.
pub fn like<'a, T>(_model: &T, other: T) -> &'a mut T {
    Box::leak(Box::new(other))
}

/// Names the type of a value.
pub struct Witness<T>(PhantomData<fn(T)>);

impl<T> Witness<T> {
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }
}

impl<T: ?Sized> Witness<&mut T> {
    /// The skipped code may only have read through it.
    pub fn consume_value(self, _: &T) {}
}

pub trait OwnedWitness<T>: Sized {
    /// Moves a value, as the skipped code would have. A destructor would run at another time than
    /// after the real edit.
    fn consume_value(self, _: T) {
        if std::mem::needs_drop::<T>() {
            crate::session::end(Ending::Unfaithful);
        }
    }
}

impl<T> OwnedWitness<T> for Witness<T> {}

/// A field of a struct just built, which should come from the base instead. The base's type may
/// have other lifetimes.
pub struct Field<T>(pub *mut T);

impl<T> Field<T> {
    /// Takes the field of a base that is never used or dropped again.
    pub fn take<B>(self, base: *const B) {
        self.set(cast(duplicate(base)));
    }

    fn set(self, value: ManuallyDrop<T>) {
        // SAFETY: see the module's note on pointers. The old value leaks.
        unsafe { self.0.write_unaligned(ManuallyDrop::into_inner(value)) }
    }
}

impl<T: Copy> Field<T> {
    pub fn copy_field<B>(self, base: *const B) {
        self.take(base);
    }
}

impl<T: Clone> Field<T> {
    pub fn clone_field<B>(self, base: *const B) {
        self.set(cast::<_, ManuallyDrop<T>>(duplicate(base)).clone());
    }
}

pub trait UnfitField: Sized {
    fn copy_field<B>(self, _: *const B) {
        unfit()
    }

    fn clone_field<B>(self, _: *const B) {
        unfit()
    }
}

impl<T> UnfitField for Field<T> {}

fn duplicate<T>(place: *const T) -> ManuallyDrop<T> {
    // SAFETY: see the module's note on pointers. The copy is not dropped.
    ManuallyDrop::new(unsafe { place.read_unaligned() })
}
