//! Operations on primitives that are told apart by type id, with no trait bounds to satisfy.

use std::any::TypeId;
use std::cmp::Ordering;
use std::time::Duration;

use super::{cast, unfit};
use crate::protocol::{Kind, Value};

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
    /// By the numbers that generated code gives them.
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

        impl Scalar {
            /// The primitive of type `id` at `place`, or behind the reference there.
            pub(crate) fn read(id: TypeId, place: *const ()) -> Option<Self> {
                $(if id == TypeId::of::<$type>() {
                    // SAFETY: the place is live and has this type.
                    return Some(Self::$Name(unsafe { place.cast::<$type>().read_unaligned() }));
                })*
                $(if id == TypeId::of::<&$type>() {
                    // SAFETY: as above; the reference is not kept.
                    return Some(Self::$Name(*unsafe { place.cast::<&$type>().read_unaligned() }));
                })*
                None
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

fn put<T: 'static>(value: T, id: TypeId, place: *mut ()) -> bool {
    let fits = id == TypeId::of::<T>();
    if fits {
        // SAFETY: the place is live and has this type.
        unsafe { place.cast::<T>().write_unaligned(value) }
    }
    fits
}

impl Scalar {
    pub(crate) fn find<T: ?Sized>(place: *const T) -> Option<Self> {
        Self::read(typeid::of::<T>(), place.cast())
    }

    fn at<T: ?Sized>(place: *const T) -> Self {
        Self::find(place).unwrap_or_else(|| unfit())
    }

    /// `self - right`, within -2 and 2. Only integers and characters are ever one apart.
    pub(crate) fn gap(self, right: Self) -> Option<i8> {
        let (sign, value) = (self.compare(right)? as i8, self.value());
        let is_discrete = matches!(value.kind, Kind::Unsigned | Kind::Signed | Kind::Char);
        Some(if is_discrete && right.value().plus(sign).bits == value.bits { sign } else { 2 * sign })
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

pub fn binary<L, R, O>(operator: Operator, left: &L, right: &R) -> O {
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
