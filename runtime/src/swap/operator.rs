//! Another operator on the same operands, if their types have it.

use std::marker::PhantomData;
use std::ops::*;

use super::{duplicate, unfit};

/// The types of a binary or unary operation: left, right and output.
pub struct Binary<L, R, O>(PhantomData<fn(L, R) -> O>);

impl<L, R, O> Binary<L, R, O> {
    pub fn of(_: &L, _: &R) -> Self {
        Self(PhantomData)
    }

    /// Never called: it only tells the compiler what the original yields.
    pub fn yields(self, _: O) -> ! {
        unreachable!()
    }
}

impl<T> Binary<T, (), T> {
    pub fn swap_identity(self, operand: T) -> T {
        operand
    }
}

/// The place and the right-hand type of a compound assignment.
pub struct Assign<L: ?Sized, R>(*mut L, PhantomData<fn(R)>);

impl<L: ?Sized, R> Assign<L, R> {
    pub fn of(place: *mut L, _: &R) -> Self {
        Self(place, PhantomData)
    }
}

impl<L, R> Assign<L, R> {
    fn update(self, change: impl FnOnce(&mut L)) {
        if self.0.is_aligned() {
            // SAFETY: the place is live and aligned, and the original would have borrowed it mutably.
            return change(unsafe { &mut *self.0 });
        }
        let mut value = duplicate(self.0);
        change(&mut value);
        super::Field(self.0).set(value);
    }
}

macro_rules! operators {
    ($($swap:ident: $Binary:ident $binary:ident, $Assign:ident $assign:ident;)*) => {
        $(
            impl<L: $Binary<R, Output = O>, R, O> Binary<L, R, O> {
                pub fn $swap(self, left: L, right: R) -> O {
                    left.$binary(right)
                }
            }

            impl<L: $Assign<R>, R> Assign<L, R> {
                pub fn $swap(self, right: R) {
                    self.update(|left| left.$assign(right))
                }
            }
        )*

        pub trait UnfitBinary<L, R, O>: Sized {
            $(fn $swap(self, _: L, _: R) -> O { unfit() })*

            fn swap_identity(self, _: L) -> O {
                unfit()
            }
        }

        pub trait UnfitAssign<R>: Sized {
            $(fn $swap(self, _: R) { unfit() })*
        }
    };
}

operators! {
    swap_add: Add add, AddAssign add_assign;
    swap_sub: Sub sub, SubAssign sub_assign;
    swap_mul: Mul mul, MulAssign mul_assign;
    swap_div: Div div, DivAssign div_assign;
    swap_rem: Rem rem, RemAssign rem_assign;
    swap_bitand: BitAnd bitand, BitAndAssign bitand_assign;
    swap_bitor: BitOr bitor, BitOrAssign bitor_assign;
    swap_bitxor: BitXor bitxor, BitXorAssign bitxor_assign;
    swap_shl: Shl shl, ShlAssign shl_assign;
    swap_shr: Shr shr, ShrAssign shr_assign;
}

impl<L, R, O> UnfitBinary<L, R, O> for Binary<L, R, O> {}
impl<L: ?Sized, R> UnfitAssign<R> for Assign<L, R> {}
