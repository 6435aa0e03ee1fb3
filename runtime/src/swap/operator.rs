//! Another operator on the same operands, if their types have it.

use std::marker::PhantomData;
use std::ops::*;

use super::{cast, duplicate, unfit};

/// The left operand, and what tells the type of the right. That one is passed later, so that a `&mut` is reborrowed.
pub struct Operands<L, R>(pub L, pub *const R);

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
            impl<L: $Binary<R>, R> Operands<L, R> {
                pub fn $swap<O>(self, right: R) -> O {
                    cast(self.0.$binary(right))
                }
            }

            impl<L: $Assign<R>, R> Assign<L, R> {
                pub fn $swap(self, right: R) {
                    self.update(|left| left.$assign(right))
                }
            }
        )*

        pub trait UnfitOperands<R>: Sized {
            $(fn $swap<O>(self, _: R) -> O { unfit() })*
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

impl<L, R> UnfitOperands<R> for Operands<L, R> {}
impl<L: ?Sized, R> UnfitAssign<R> for Assign<L, R> {}
