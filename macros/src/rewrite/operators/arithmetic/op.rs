//! Which operator replaces which.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::{BinOp, Ident};

use crate::rewrite::analysis::shape::Precedence;
use crate::rewrite::catalogue::Operator;

/// In the order of the runtime's `Operator`.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Op {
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

impl Op {
    pub fn of(operator: BinOp) -> Option<Self> {
        use BinOp::*;
        Some(match operator {
            Add(_) | AddAssign(_) => Self::Add,
            Sub(_) | SubAssign(_) => Self::Sub,
            Mul(_) | MulAssign(_) => Self::Mul,
            Div(_) | DivAssign(_) => Self::Div,
            Rem(_) | RemAssign(_) => Self::Rem,
            BitAnd(_) | BitAndAssign(_) => Self::BitAnd,
            BitOr(_) | BitOrAssign(_) => Self::BitOr,
            BitXor(_) | BitXorAssign(_) => Self::BitXor,
            Shl(_) | ShlAssign(_) => Self::Shl,
            Shr(_) | ShrAssign(_) => Self::Shr,
            _ => return None,
        })
    }

    pub fn spelling(self) -> (&'static str, Precedence) {
        match self {
            Self::Add => ("+", Precedence::Sum),
            Self::Sub => ("-", Precedence::Sum),
            Self::Mul => ("*", Precedence::Product),
            Self::Div => ("/", Precedence::Product),
            Self::Rem => ("%", Precedence::Product),
            Self::BitAnd => ("&", Precedence::BitAnd),
            Self::BitOr => ("|", Precedence::BitOr),
            Self::BitXor => ("^", Precedence::BitXor),
            Self::Shl => ("<<", Precedence::Shift),
            Self::Shr => (">>", Precedence::Shift),
        }
    }

    /// One or two. `^=` replaces nothing: it equals `|=` wherever distinct bits are gathered.
    pub fn replacements(self, assigns: bool) -> &'static [Self] {
        use Op::*;
        match self {
            Add => &[Sub, Mul],
            Sub | Mul => &[Add, Div],
            Div => &[Rem, Mul],
            Rem => &[Div, Add],
            BitAnd if assigns => &[BitOr],
            BitOr if assigns => &[BitAnd],
            BitAnd => &[BitOr, BitXor],
            BitOr => &[BitAnd, BitXor],
            BitXor => &[BitOr, BitAnd],
            Shl => &[Shr],
            Shr => &[Shl],
        }
    }

    pub fn operator(self, assigns: bool) -> Operator {
        match (self.spelling().1, assigns) {
            (Precedence::Shift, _) => Operator::Shift,
            (Precedence::Sum | Precedence::Product, false) => Operator::Arithmetic,
            (Precedence::Sum | Precedence::Product, true) => Operator::AssignArithmetic,
            (_, false) => Operator::Bitwise,
            (_, true) => Operator::AssignBitwise,
        }
    }

    /// Whether literal operands make `other` equivalent to this, or an error at compile time.
    pub fn is_pointless_as(self, other: Self, left: Option<f64>, right: Option<f64>) -> bool {
        use Op::*;
        match (self, other) {
            (_, Div | Rem) if right == Some(0.0) => true,
            (Add, Sub) | (Sub, Add) | (Shl, Shr) | (Shr, Shl) | (BitOr, BitXor) | (BitXor, BitOr)
                if right == Some(0.0) =>
            {
                true
            }
            (Mul, Div) | (Div, Mul) if right == Some(1.0) || left == Some(0.0) => true,
            (Add, Mul) | (Mul, Add) if left == right && matches!(left, Some(0.0 | 2.0)) => true,
            (_, Sub) => left.zip(right).is_some_and(|(left, right)| left < right),
            _ => false,
        }
    }

    /// A value for the literal on the right that only repeats another mutant, or cannot compile.
    pub fn needless_right(self, right: Option<f64>) -> Option<f64> {
        match (self, right?) {
            (Self::Add | Self::Sub | Self::Div | Self::Rem, 1.0) => Some(0.0),
            (Self::Div | Self::Rem, _) => Some(0.0),
            (Self::Shl | Self::Shr, amount @ (7.0 | 15.0 | 31.0 | 63.0)) => Some(amount + 1.0),
            _ => None,
        }
    }

    pub fn method(self, verb: &str, span: Span) -> Ident {
        Ident::new(&format!("{verb}_{self:?}").to_lowercase(), span)
    }

    pub fn path(self, span: Span) -> TokenStream {
        let variant = Ident::new(&format!("{self:?}"), span);
        quote_spanned!(span=> ::mutandis::__private::Operator::#variant)
    }
}
