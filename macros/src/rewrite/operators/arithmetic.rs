//! Arithmetic, bitwise and unary operators, and compound assignment.
//!
//! The original operator stays in the code and drives inference. Its operands are bound once, so
//! a chain grows linearly.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{BinOp, Expr, ExprBinary, Ident, UnOp};

use crate::rewrite::analysis::facts::{Effects, Kind};

use crate::rewrite::analysis::shape::{self, Precedence};
use crate::rewrite::catalogue::Operator;
use crate::rewrite::edit::{Edit, Extent};
use crate::rewrite::emit::{self, Hoisted, Switch};
use crate::rewrite::table::Mutant;
use crate::rewrite::walk::{Operand, Outcome, Position, Walker};

/// Past this many terms, an edit that puts the chain so far in parentheses would make the report quadratic.
const REGROUPING_LIMIT: usize = 32;

#[derive(Clone, Copy, PartialEq, Debug)]
enum Op {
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
    fn of(operator: BinOp) -> Option<Self> {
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

    fn spelling(self) -> (&'static str, Precedence) {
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

    /// `^=` replaces nothing: it equals `|=` wherever distinct bits are gathered.
    fn replacements(self, assigns: bool) -> &'static [Self] {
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

    fn operator(self, assigns: bool) -> Operator {
        match (self.spelling().1, assigns) {
            (Precedence::Shift, _) => Operator::Shift,
            (Precedence::Sum | Precedence::Product, false) => Operator::Arithmetic,
            (Precedence::Sum | Precedence::Product, true) => Operator::AssignArithmetic,
            (_, false) => Operator::Bitwise,
            (_, true) => Operator::AssignBitwise,
        }
    }

    /// Whether literal operands make `other` equivalent to this, or an error at compile time.
    fn is_pointless_as(self, other: Self, left: Option<f64>, right: Option<f64>) -> bool {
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
    fn needless_right(self, right: Option<f64>) -> Option<f64> {
        match (self, right?) {
            (Self::Add | Self::Sub | Self::Div | Self::Rem, 1.0) => Some(0.0),
            (Self::Div | Self::Rem, _) => Some(0.0),
            (Self::Shl | Self::Shr, amount @ (7.0 | 15.0 | 31.0 | 63.0)) => Some(amount + 1.0),
            _ => None,
        }
    }

    fn method(self, span: Span) -> Ident {
        Ident::new(&format!("swap_{self:?}").to_lowercase(), span)
    }

    fn path(self, span: Span) -> TokenStream {
        let variant = Ident::new(&format!("{self:?}"), span);
        quote_spanned!(span=> ::mutandis::__private::Operator::#variant)
    }
}

fn in_chain(expression: &Expr) -> bool {
    matches!(expression, Expr::Binary(binary) if binary.attrs.is_empty() && Precedence::of_operator(binary.op) > Precedence::Comparison)
}

/// An operator of a chain with its right operand, and the parentheses around the chain so far.
struct Link {
    operator: BinOp,
    right: Expr,
    parentheses: Option<syn::token::Paren>,
}

/// The first operand, and the links from last to first.
fn unchain(mut left: Expr) -> (Expr, Vec<Link>) {
    let (mut links, mut parentheses) = (Vec::new(), None);
    loop {
        left = match left {
            Expr::Paren(group) if in_chain(&group.expr) => {
                parentheses = Some(group.paren_token);
                *group.expr
            }
            Expr::Binary(binary) if in_chain(&left) => {
                links.push(Link { operator: binary.op, right: *binary.right, parentheses: parentheses.take() });
                *binary.left
            }
            first => return (first, links),
        }
    }
}

/// The loosest expression that can stand to the right of an operator of this precedence.
fn right_of(precedence: Precedence) -> Precedence {
    use Precedence::*;
    [BitOr, BitXor, BitAnd, Shift, Sum, Product].into_iter().find(|&tighter| tighter > precedence).unwrap_or(Tightest)
}

/// The results of a long chain so far, one statement each. Nested, they would overflow the compiler's stack.
#[derive(Default)]
struct Steps(Vec<TokenStream>);

impl Steps {
    /// Each `let` opens a scope, and scopes should not nest deeply either.
    const PER_BLOCK: usize = 32;

    /// Returns the name of the result.
    fn push(&mut self, result: TokenStream) -> Expr {
        self.0.push(quote!(let __mutandis_chain = #result;));
        Expr::Verbatim(quote!(__mutandis_chain))
    }

    /// One expression that runs the steps, and then `last`.
    fn enclose(&mut self, last: TokenStream) -> Expr {
        let steps = std::mem::take(&mut self.0);
        let blocks =
            steps.chunks(Self::PER_BLOCK).map(|steps| quote!(let __mutandis_chain = { #(#steps)* __mutandis_chain };));
        Expr::Verbatim(if steps.is_empty() { last } else { quote!(({ #(#blocks)* #last })) })
    }
}

impl Walker<'_> {
    /// Walks `(a + b) * c` as a loop: it can be thousands long.
    pub fn arithmetic_chain(&mut self, expression: &mut Expr, at: Position) -> Outcome {
        let (mut left, mut links) = unchain(emit::take(expression));
        let is_long = links.len() > Steps::PER_BLOCK;
        let loosest_before =
            |links: &[Link]| links.last().map_or(at.loosest, |link| Precedence::of_operator(link.operator));
        let first = Position { loosest: loosest_before(&links), untyped: true, ..Position::default() };
        let mut so_far = self.nested(links.len().min(Steps::PER_BLOCK), |walker| walker.operand(&mut left, first));
        let (mut terms, mut nesting, mut replacement, mut steps) = (1, 0, None, Steps::default());
        while let Some(Link { operator, mut right, parentheses }) = links.pop() {
            terms += 1;
            let next =
                self.nested(links.len().min(Steps::PER_BLOCK), |walker| walker.right_operand(operator, &mut right));
            // A step would end temporaries early, so a chain that has them must nest.
            let nests = !is_long || so_far.facts.temporaries || next.facts.temporaries;
            nesting += usize::from(nests);
            left = match (replacement, nests) {
                (Some(inner), false) => steps.push(inner),
                (Some(inner), true) => steps.enclose(quote!((#inner))),
                (None, true) if !steps.0.is_empty() => steps.enclose(left.into_token_stream()),
                (None, _) => left,
            };
            let mut binary =
                ExprBinary { attrs: Vec::new(), left: Box::new(left), op: operator, right: Box::new(right) };
            let loosest = if parentheses.is_some() { Precedence::Loosest } else { loosest_before(&links) };
            let may_regroup = terms <= REGROUPING_LIMIT;
            replacement =
                self.nested(nesting, |walker| walker.arithmetic(&mut binary, &so_far, &next, loosest, may_regroup));
            let scalar = so_far.facts.kind == Kind::Scalar && next.facts.kind == Kind::Scalar;
            let kind = if scalar || so_far.facts.kind == Kind::Text { so_far.facts.kind } else { Kind::Unknown };
            let kinds = [so_far.facts.kind, next.facts.kind];
            let facts = so_far.facts.and(&next.facts).with_operator(kinds).with_kind(kind).with_effects(if scalar {
                Effects::None
            } else {
                Effects::Moves
            });
            let (extent, precedence) = (so_far.extent.to(next.extent), Precedence::of_operator(operator));
            so_far = Operand { facts, extent, precedence, number: None, local: None, route: None, place: None, ..next };
            left = Expr::Binary(binary);
            if let Some(paren_token) = parentheses {
                so_far = Operand {
                    extent: paren_token.span.join().into(),
                    precedence: Precedence::Tightest,
                    ends_in_cast: false,
                    ..so_far
                };
                left = Expr::Paren(syn::ExprParen { attrs: Vec::new(), paren_token, expr: Box::new(left) });
            }
        }
        if !steps.0.is_empty() {
            let last = replacement.unwrap_or_else(|| left.to_token_stream());
            replacement = Some(steps.enclose(last).into_token_stream());
        }
        *expression = left;
        Outcome { facts: so_far.facts, replacement }
    }

    fn right_operand(&mut self, operator: BinOp, right: &mut Expr) -> Operand {
        let needless = Op::of(operator).and_then(|op| op.needless_right(shape::number(right)));
        let loosest = match Precedence::of_operator(operator) {
            Precedence::Loosest => Precedence::Loosest,
            precedence => right_of(precedence),
        };
        self.operand(right, Position { loosest, needless, ..Position::default() })
    }

    /// The replacements worth trying, each with whether its edit may well not compile.
    fn candidates(&self, op: Op, assigns: bool, left: &Operand, right: &Operand) -> Vec<(Op, bool)> {
        let kinds = [left.facts.kind, right.facts.kind];
        if kinds.iter().any(|kind| matches!(kind, Kind::Text | Kind::Slice)) || right.needs_expected_type {
            return Vec::new();
        }
        let useful =
            op.replacements(assigns).iter().filter(|&&other| !op.is_pointless_as(other, left.number, right.number));
        useful
            .filter_map(|&other| {
                let bound = format!("{other:?}{}", if assigns { "Assign" } else { "" });
                let likely = kinds == [Kind::Scalar; 2] || self.types.suggest_operator(&bound);
                // Type ids see through generics, to operators that the bounds do not grant.
                (likely || !left.facts.open && !right.facts.open)
                    .then_some((other, !likely || kinds.contains(&Kind::Named)))
            })
            .collect()
    }

    fn arithmetic(
        &mut self,
        binary: &mut ExprBinary,
        left: &Operand,
        right: &Operand,
        loosest: Precedence,
        may_regroup: bool,
    ) -> Option<TokenStream> {
        let (op, token) = (Op::of(binary.op)?, Extent::of_tokens(&binary.op));
        let whole = left.extent.to(right.extent);
        let mut others = self.candidates(op, false, left, right);
        let groups_left = |other: Op| left.precedence < other.spelling().1 || other == Op::Shl && left.ends_in_cast;
        others.retain(|&(other, _)| may_regroup || !groups_left(other) && other.spelling().1 >= loosest);
        let mutants = others.iter().map(|&(other, doubtful)| {
            let (symbol, precedence) = other.spelling();
            let edit = Edit::within(whole)
                .insert_if(precedence < loosest, whole.start(), "(")
                .parenthesize_if(groups_left(other), left.extent)
                .replace(token, symbol)
                .parenthesize_if(right.precedence <= precedence, right.extent)
                .insert_if(precedence < loosest, whole.end(), ")");
            Some(Mutant::new(other.operator(false), edit).doubtful_if(doubtful))
        });
        let switch = self.site(token.first, mutants.collect::<Vec<_>>())?;
        let (span, operator) = (switch.span, binary.op);
        let mut hoisted = Hoisted::default();
        let l = hoisted.bind(emit::take(&mut binary.left), left.extent.first);
        let r = hold_right(&mut hoisted, &binary.right, right, token.first);
        let original = quote!(#l #operator #r);
        let body = if left.facts.open || right.facts.open {
            let variants = others.iter().map(|(other, _)| other.path(span));
            switch.select(
                original,
                variants.map(|other| quote_spanned!(span=> ::mutandis::__private::scalar::binary(#other, &#l, &#r))),
            )
        } else {
            let variants = others.iter().map(|(other, _)| other.method(span));
            let variants = variants.map(|method| quote_spanned!(span=> __mutandis_types.#method(#l, #r)));
            by_types(switch, original, quote_spanned!(span=> &#l, &#r), variants)
        };
        Some(hoisted.around(body, span))
    }

    pub fn compound_assignment(&mut self, binary: &mut ExprBinary, at: Position) -> Outcome {
        let written = (*binary.right).clone();
        let left = self.operand(&mut binary.left, Position::place());
        let right = self.right_operand(binary.op, &mut binary.right);
        let facts = left.facts.clone().and(&right.facts).with_kind(Kind::Unknown).with_effects(Effects::Any);
        let replacement =
            at.can_enclose(&facts).then(|| self.assign_operator(binary, &left, &right, &written)).flatten();
        Outcome { facts, replacement }
    }

    fn assign_operator(
        &mut self,
        binary: &ExprBinary,
        left: &Operand,
        right: &Operand,
        written: &Expr,
    ) -> Option<TokenStream> {
        let (op, token) = (Op::of(binary.op)?, Extent::of_tokens(&binary.op));
        let place = left
            .place
            .as_ref()
            .filter(|place| !matches!(place, Expr::Group(_) | Expr::Macro(_)) && !left.facts.bulky)?;
        // Primitives evaluate the right side first, and other types the left.
        let direct = left.route.as_ref().is_some_and(|route| !route.indexed);
        let in_any_order = direct || right.local.is_some() || self.commutes(left, right);
        if !in_any_order && (right.facts.bulky || right.facts.initialises) {
            return None;
        }
        let others = self.candidates(op, true, left, right);
        let mutants = others.iter().map(|&(other, doubtful)| {
            let edit = Edit::within(left.extent.to(right.extent)).replace(token, format!("{}=", other.spelling().0));
            Some(Mutant::new(other.operator(true), edit).doubtful_if(doubtful))
        });
        let switch = self.site(token.first, mutants.collect::<Vec<_>>())?;
        let (span, operator) = (switch.span, binary.op);
        let (target, value) = if in_any_order { (&*binary.left, &*binary.right) } else { (place, written) };
        let mut hoisted = Hoisted::default();
        let r = hold_right(&mut hoisted, value, right, token.first);
        let variants = others.iter().map(|(other, _)| {
            let (path, method) = (other.path(span), other.method(span));
            match left.facts.open || right.facts.open {
                true => quote_spanned!(span=> ::mutandis::__private::scalar::assign(#path, &raw mut (#place), &#r)),
                false => quote_spanned!(span=> ::mutandis::__private::Assign::of(&raw mut (#place), &#r).#method(#r)),
            }
        });
        let mutated = hoisted.around(switch.select(quote!(#target #operator #r), variants), span);
        let off = switch.off();
        Some(if in_any_order { mutated } else { quote_spanned!(span=> if #off { #binary } else { #mutated }) })
    }

    pub fn unary(&mut self, unary: &mut syn::ExprUnary) -> Outcome {
        let (sign, negates) = (Extent::of_tokens(&unary.op), matches!(unary.op, UnOp::Neg(_)));
        if let (true, Expr::Lit(literal)) = (negates, shape::without_parentheses(&unary.expr)) {
            return self.negative_literal(unary, &literal.lit);
        }
        let repeats = matches!(&*unary.expr, Expr::Unary(inner) if !matches!(inner.op, UnOp::Deref(_)));
        let at = Position {
            hinted: true,
            inverted: !negates,
            loosest: Precedence::Tightest,
            untyped: true,
            ..Position::default()
        };
        let operand = self.operand(&mut unary.expr, at);
        let operator = if negates { Operator::Negation } else { Operator::Not };
        let edit = Edit::within(sign.to(operand.extent)).replace(sign, "");
        let mutant = Mutant::new(operator, edit).doubtful_if(operand.facts.kind == Kind::Named);
        let wanted = !repeats && !operand.facts.initialises && !operand.needs_expected_type;
        let replacement = self.site(sign.first, [wanted.then_some(mutant)]).map(|switch| {
            let (span, operator) = (switch.span, unary.op);
            let mut hoisted = Hoisted::default();
            let value = hoisted.bind(&unary.expr, sign.first);
            let original = quote!(#operator #value);
            let body = if operand.facts.open {
                switch.select(original, [quote_spanned!(span=> ::mutandis::__private::scalar::identity(#value))])
            } else {
                by_types(
                    switch,
                    original,
                    quote_spanned!(span=> &#value, &()),
                    [quote_spanned!(span=> __mutandis_types.swap_identity(#value))],
                )
            };
            hoisted.around(body, span)
        });
        let facts = match operand.facts.kind {
            Kind::Scalar => operand.facts,
            _ => operand.facts.with_kind(Kind::Unknown).with_effects(Effects::Moves),
        };
        Outcome { facts, replacement }
    }
}

/// A variable stays where it is, so that a `&mut` is reborrowed and not moved.
fn hold_right(hoisted: &mut Hoisted, value: &Expr, right: &Operand, span: Span) -> TokenStream {
    if right.local.is_some() { value.to_token_stream() } else { hoisted.bind(value, span).into_token_stream() }
}

/// Lets the compiler pick each variant by the types of the operands and of the original's result.
fn by_types(
    switch: Switch,
    original: TokenStream,
    operands: TokenStream,
    variants: impl IntoIterator<Item = TokenStream>,
) -> TokenStream {
    let (choice, arms) = (switch.choice(), switch.arms(variants));
    quote_spanned! {switch.span=>
        match #choice {
            0u8 => #original,
            __mutandis_variant => {
                let __mutandis_types = ::mutandis::__private::Binary::of(#operands);
                if false { __mutandis_types.yields(#original) }
                match __mutandis_variant { #arms }
            }
        }
    }
}
