//! Operations on primitives that are told apart by type id, with no trait bounds to satisfy.

use std::any::TypeId;
use std::cmp::Ordering;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::{cast, unfit};
use crate::protocol::{Kind, Value, quick};

/// A live place and its type. The functions that take one are compiled once, and not for each type.
pub(crate) type Erased = (fn() -> TypeId, *const ());

/// Reading its field is no call in a debug build.
#[repr(C, packed)]
struct Unaligned<T>(T);

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
}

impl Operator {
    /// In the order of the numbers that generated code gives them.
    pub(crate) const ALL: [Self; 10] = {
        use Operator::*;
        [Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr]
    };
}

#[derive(Clone, Copy)]
pub enum Method {
    Min,
    Max,
    CheckedAdd,
    CheckedSub,
    CheckedMul,
    CheckedDiv,
    SaturatingAdd,
    SaturatingSub,
    SaturatingMul,
    SaturatingDiv,
    WrappingAdd,
    WrappingSub,
    WrappingMul,
    WrappingDiv,
}

macro_rules! scalars {
    (integers: $($Int:ident $int:ty),*; floats: $($Float:ident $float:ty),*; others: $($Other:ident $other:ty),*) => {
        scalars!(@all $($Int $int,)* $($Float $float,)* $($Other $other),*);

        impl Scalar {
            fn apply(self, operator: Operator, right: Self) -> Self {
                use Operator::*;
                match (self, operator, right) {
                    $(
                        (Self::$Int(l), Shl, r) => Self::$Int(l << r.shift()),
                        (Self::$Int(l), Shr, r) => Self::$Int(l >> r.shift()),
                        (Self::$Int(l), _, Self::$Int(r)) => Self::$Int(match operator {
                            BitAnd => l & r,
                            BitOr => l | r,
                            BitXor => l ^ r,
                            _ => scalars!(@arithmetic operator l r),
                        }),
                    )*
                    $((Self::$Float(l), _, Self::$Float(r)) => Self::$Float(scalars!(@arithmetic operator l r)),)*
                    (Self::Bool(l), BitAnd, Self::Bool(r)) => Self::Bool(l & r),
                    (Self::Bool(l), BitOr, Self::Bool(r)) => Self::Bool(l | r),
                    (Self::Bool(l), BitXor, Self::Bool(r)) => Self::Bool(l ^ r),
                    _ => unfit(),
                }
            }

            /// `None` where the operation would panic, or does not exist.
            pub(crate) fn checked(self, operator: Operator, right: Self) -> Option<Self> {
                use Operator::*;
                let amount = || u32::try_from(right.value().bits).ok();
                Some(match (self, operator, right) {
                    $(
                        (Self::$Int(l), Shl, _) => Self::$Int(l.checked_shl(amount()?)?),
                        (Self::$Int(l), Shr, _) => Self::$Int(l.checked_shr(amount()?)?),
                        (Self::$Int(l), _, Self::$Int(r)) => Self::$Int(match operator {
                            Add => l.checked_add(r)?,
                            Sub => l.checked_sub(r)?,
                            Mul => l.checked_mul(r)?,
                            Div => l.checked_div(r)?,
                            Rem => l.checked_rem(r)?,
                            _ => return Some(self.apply(operator, right)),
                        }),
                    )*
                    $((Self::$Float(_), Add | Sub | Mul | Div | Rem, Self::$Float(_)) => self.apply(operator, right),)*
                    (Self::Bool(_), BitAnd | BitOr | BitXor, Self::Bool(_)) => self.apply(operator, right),
                    _ => return None,
                })
            }

            /// `self - right`, within -2 and 2. Only integers and characters are ever one apart.
            pub(crate) fn gap(&self, right: &Self) -> Option<i8> {
                Some(match (self, right) {
                    $((&Self::$Int(l), &Self::$Int(r)) => scalars!(@gap l r),)*
                    (&Self::Char(l), &Self::Char(r)) => {
                        let (l, r) = (l as u32, r as u32);
                        scalars!(@gap l r)
                    }
                    _ => 2 * self.compare(*right)? as i8,
                })
            }

            pub(crate) fn value(self) -> Value {
                let (kind, bits) = match self {
                    $(Self::$Int(value) => (if <$int>::MIN == 0 { Kind::Unsigned } else { Kind::Signed }, value as u128),)*
                    Self::F32(value) => (Kind::Single, f64::from(value).to_bits().into()),
                    Self::F64(value) => (Kind::Double, value.to_bits().into()),
                    Self::Char(value) => (Kind::Char, value as u128),
                    Self::Bool(value) => (Kind::Bool, value as u128),
                    Self::Time(value) => (Kind::Nanoseconds, value.as_nanos()),
                };
                Value { kind, bits }
            }

            fn call(self, method: Method, right: Self) -> Option<Self> {
                use Method::*;
                match (self, method, right) {
                    $((Self::$Float(l), Min, Self::$Float(r)) => Some(Self::$Float(l.min(r))),)*
                    $((Self::$Float(l), Max, Self::$Float(r)) => Some(Self::$Float(l.max(r))),)*
                    (_, Min | Max, _) => {
                        let greater = self.compare(right).unwrap_or_else(|| unfit()).is_gt();
                        Some(if greater == matches!(method, Max) { self } else { right })
                    }
                    $((Self::$Int(l), _, Self::$Int(r)) => Some(Self::$Int(match method {
                        CheckedAdd => l.checked_add(r)?,
                        CheckedSub => l.checked_sub(r)?,
                        CheckedMul => l.checked_mul(r)?,
                        CheckedDiv => l.checked_div(r)?,
                        SaturatingAdd => l.saturating_add(r),
                        SaturatingSub => l.saturating_sub(r),
                        SaturatingMul => l.saturating_mul(r),
                        SaturatingDiv => l.saturating_div(r),
                        WrappingAdd => l.wrapping_add(r),
                        WrappingSub => l.wrapping_sub(r),
                        WrappingMul => l.wrapping_mul(r),
                        WrappingDiv => l.wrapping_div(r),
                        Min | Max => unreachable!(),
                    })),)*
                    (Self::Time(l), CheckedAdd, Self::Time(r)) => l.checked_add(r).map(Self::Time),
                    (Self::Time(l), CheckedSub, Self::Time(r)) => l.checked_sub(r).map(Self::Time),
                    (Self::Time(l), SaturatingAdd, Self::Time(r)) => Some(Self::Time(l.saturating_add(r))),
                    (Self::Time(l), SaturatingSub, Self::Time(r)) => Some(Self::Time(l.saturating_sub(r))),
                    _ => unfit(),
                }
            }

            fn shift(self) -> i128 {
                match self {
                    $(Self::$Int(amount) => amount as i128,)*
                    _ => unfit(),
                }
            }

            fn one(self) -> Self {
                match self {
                    $(Self::$Int(_) => Self::$Int(1),)*
                    _ => unfit(),
                }
            }
        }
    };
    (@gap $l:ident $r:ident) => {
        match () {
            _ if $l < $r => if $l + 1 == $r { -1 } else { -2 },
            _ if $l > $r => if $l - 1 == $r { 1 } else { 2 },
            _ => 0,
        }
    };
    (@arithmetic $operator:ident $l:ident $r:ident) => {
        match $operator {
            Add => $l + $r,
            Sub => $l - $r,
            Mul => $l * $r,
            Div => $l / $r,
            Rem => $l % $r,
            _ => unfit(),
        }
    };
    (@all $($Name:ident $type:ty),*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Scalar {
            $($Name($type),)*
        }

        #[derive(Clone, Copy)]
        enum Primitive {
            $($Name,)*
        }

        static PRIMITIVES: &[Primitive] = &[$(Primitive::$Name),*];

        /// Twice the type's place among the primitives, and one more for a reference to it.
        fn number(id: TypeId) -> u8 {
            let ids = [$(TypeId::of::<$type>, TypeId::of::<&$type>),*];
            ids.iter().position(|known| known() == id).map_or(u8::MAX, |place| place as u8)
        }

        impl Scalar {
            /// The primitive at the place, or behind the reference there.
            pub(crate) fn read((id, mut place): Erased) -> Option<Self> {
                let number = remembered_number(id);
                if number == u8::MAX {
                    return None;
                }
                // SAFETY: the place is live and has the type of this number. A reference is not kept.
                unsafe {
                    if number & 1 == 1 {
                        place = (*(place as *const Unaligned<*const ()>)).0;
                    }
                    Some(match PRIMITIVES[number as usize >> 1] {
                        $(Primitive::$Name => Self::$Name((*(place as *const Unaligned<$type>)).0),)*
                    })
                }
            }

            fn compare(self, right: Self) -> Option<Ordering> {
                match (self, right) {
                    $((Self::$Name(l), Self::$Name(r)) => l.partial_cmp(&r),)*
                    _ => None,
                }
            }

            /// Writes `value` to `place`, as the type `id`: the type of `self`, or an `Option` of it.
            fn write(self, value: Option<Self>, id: TypeId, place: *mut ()) {
                match (self, value) {
                    $(
                        (_, Some(Self::$Name(value))) => {
                            if !put(value, id, place) && !put(Some(value), id, place) {
                                unfit()
                            }
                        }
                        (Self::$Name(_), None) if put(None::<$type>, id, place) => {}
                    )*
                    _ => unfit(),
                }
            }
        }
    };
}

scalars! {
    integers: Usize usize, U8 u8, U32 u32, I32 i32, U64 u64, I64 i64, U16 u16, I16 i16, I8 i8, Isize isize, U128 u128, I128 i128;
    floats: F64 f64, F32 f32;
    others: Char char, Bool bool, Time Duration
}

/// Asking for a type's id, and comparing it, would be most of the cost of a probe. One function always gives one id.
#[inline(always)]
fn remembered_number(id: fn() -> TypeId) -> u8 {
    static KNOWN: [AtomicU64; 256] = [const { AtomicU64::new(0) }; 256];
    let address = id as usize as u64;
    let slot = &KNOWN[(address >> 4) as u8 as usize];
    let mut known = quick::load(slot);
    if known >> 8 != address {
        known = address << 8 | number(id()) as u64;
        slot.store(known, Relaxed);
    }
    known as u8
}

fn put<T: 'static>(value: T, id: TypeId, place: *mut ()) -> bool {
    let fits = id == TypeId::of::<T>();
    if fits {
        // SAFETY: the place is live and has this type.
        unsafe { place.cast::<T>().write_unaligned(value) }
    }
    fits
}

impl Scalar {
    fn at<T: ?Sized>(place: *const T) -> Self {
        Self::read((typeid::of::<T>, place as *const ())).unwrap_or_else(|| unfit())
    }

    pub(crate) fn is(self, number: i8) -> bool {
        match self.value() {
            Value { kind: Kind::Single | Kind::Double, bits } => bits == f64::from(number).to_bits().into(),
            Value { bits, .. } => bits == number as u128,
        }
    }

    fn result<O>(self, value: Option<Self>) -> O {
        let mut output = std::mem::MaybeUninit::<O>::uninit();
        self.write(value, typeid::of::<O>(), output.as_mut_ptr().cast());
        // SAFETY: `write` returns only after writing an `O`.
        unsafe { output.assume_init() }
    }
}

pub fn binary<L, R, O>(operator: Operator, left: *const L, right: *const R) -> O {
    let left = Scalar::at(left);
    left.result(Some(left.apply(operator, Scalar::at(right))))
}

pub fn assign<L: ?Sized, R>(operator: Operator, place: *mut L, right: &R) {
    let left = Scalar::at(place);
    left.write(Some(left.apply(operator, Scalar::at(right))), typeid::of::<L>(), place.cast());
}

pub fn method<L: ?Sized, R: ?Sized, O>(method: Method, receiver: *const L, argument: *const R) -> O {
    let receiver = Scalar::at(receiver);
    receiver.result(receiver.call(method, Scalar::at(argument)))
}

/// `bound + 1` or `bound - 1`, for an integer.
pub fn nudge<T>(operator: Operator, bound: T) -> T {
    let bound = Scalar::at(&bound);
    bound.result(Some(bound.apply(operator, bound.one())))
}

/// The operand of a dropped `-` or `!`, for a primitive.
pub fn identity<T, O>(operand: T) -> O {
    Scalar::at(&operand);
    cast(operand)
}
