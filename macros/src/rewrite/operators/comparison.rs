//! Comparisons. They borrow their operands in ways that no function can, so the operators stay
//! operators, and a place is never bound to a variable.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{BinOp, Expr, ExprBinary};

use super::literal;
use crate::rewrite::analysis::facts::{Effects, Facts, Kind};
use crate::rewrite::analysis::shape::{self, Precedence};
use crate::rewrite::catalogue::Operator;
use crate::rewrite::edit::{Edit, Extent};
use crate::rewrite::emit::{self, Hoisted};
use crate::rewrite::table::Mutant;
use crate::rewrite::walk::{Operand, Outcome, Position, Walker};

/// The gaps at which a comparison holds, as the runtime's `compare` takes them: from the lowest
/// bit, the left side is further below the right, one below, equal, one above, further above.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Less = 0b00011,
    Equal = 0b00100,
    AtMost = 0b00111,
    Greater = 0b11000,
    Unequal = 0b11011,
    AtLeast = 0b11100,
}

impl Relation {
    fn symbol(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::Equal => "==",
            Self::Unequal => "!=",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }

    fn tokens(self, span: Span) -> TokenStream {
        match self {
            Self::Less => quote_spanned!(span=> <),
            Self::Equal => quote_spanned!(span=> ==),
            Self::Unequal => quote_spanned!(span=> !=),
            Self::AtMost => quote_spanned!(span=> <=),
            Self::Greater => quote_spanned!(span=> >),
            Self::AtLeast => quote_spanned!(span=> >=),
        }
    }

    /// The gaps at which the outcome changes if the left side grows by `step`.
    fn moved(self, step: i8) -> u8 {
        let holds = |gap: i8| (self as u8) >> (gap.clamp(-2, 2) + 2) & 1;
        (-2..=2).map(|gap| (holds(gap) ^ holds(gap + step)) << (gap + 2)).sum()
    }

    /// The original, then the mutant that moves the boundary, then the others.
    fn variants(operator: BinOp) -> &'static [Self] {
        use Relation::*;
        match operator {
            BinOp::Lt(_) => &[Less, AtMost, Greater, Equal],
            BinOp::Gt(_) => &[Greater, AtLeast, Less, Equal],
            BinOp::Le(_) => &[AtMost, Less, Greater],
            BinOp::Eq(_) => &[Equal, Unequal],
            BinOp::Ne(_) => &[Unequal, Equal],
            _ => &[AtLeast, Greater, Less],
        }
    }
}

/// An operand as the original, the mutants and the probe each name it.
struct Held {
    original: TokenStream,
    copy: TokenStream,
    address: Option<TokenStream>,
}

impl Held {
    fn borrowed(value: &Expr, hoisted: &mut Hoisted, span: Span) -> Self {
        let name = hoisted.bind(quote_spanned!(span=> &(#value)), span);
        let place = quote_spanned!(span=> *#name);
        Self { original: place.clone(), copy: place, address: Some(name.into_token_stream()) }
    }
}

fn side() -> Position {
    Position { loosest: Precedence::BitOr, untyped: true, ..Position::default() }
}

fn compared(left: &Operand, right: &Operand) -> Facts {
    let makes_temporary = |side: &Operand| side.place.is_none() && side.facts.kind != Kind::Scalar;
    let scalar = left.facts.kind == Kind::Scalar || right.facts.kind == Kind::Scalar;
    let facts = Facts { temporaries: !scalar && (makes_temporary(left) || makes_temporary(right)), ..Facts::default() };
    facts
        .and(&left.facts)
        .and(&right.facts)
        .with_operator([left.facts.kind, right.facts.kind])
        .with_kind(Kind::Scalar)
        .with_effects(Effects::Moves)
}

/// The operands of a comparison, rewritten.
struct Sides {
    left: Operand,
    right: Operand,
    /// The right one as it was.
    written: Expr,
    /// The site and the variant of each mutant of a literal operand, and what it adds to the left side's lead.
    literals: Vec<((u32, usize), i8)>,
}

fn literal_steps(operand: &Expr, needless: Option<f64>) -> Option<Vec<i8>> {
    if let Expr::Lit(operand) = operand { literal::steps(&operand.lit, needless) } else { None }
}

impl Walker<'_> {
    /// `PartialEq` promises that `!=` is the negation of `==`.
    pub fn equality(&mut self, binary: &mut ExprBinary, at: Position) -> Outcome {
        let has_literal = literal_steps(&binary.right, None).is_some();
        // Only a literal is ever copied.
        let written = if has_literal { (*binary.right).clone() } else { Expr::Verbatim(TokenStream::new()) };
        let sides = self.sides(binary, written, [side(), Position { untyped: false, ..side() }]);
        let facts = compared(&sides.left, &sides.right);
        if let Some(hoisting) = self.hoisting(&sides, at).filter(|_| has_literal) {
            return Outcome { facts, replacement: self.swap_relation(binary, &sides, hoisting) };
        }
        let token = Extent::of_tokens(&binary.op);
        let other = if matches!(binary.op, BinOp::Eq(_)) { "!=" } else { "==" };
        let edit = Edit::within(sides.left.extent.to(sides.right.extent)).replace(token, other);
        let replacement = self.site(token.first, [Some(Mutant::new(Operator::Equality, edit))]).map(|switch| {
            let off = switch.off();
            quote_spanned!(switch.span=> (#binary) == #off)
        });
        Outcome { facts, replacement }
    }

    pub fn ordering(&mut self, binary: &mut ExprBinary, at: Position) -> Outcome {
        // `x < 5` to `x < 6` is the same mutant as `x <= 5`.
        let step = if matches!(binary.op, BinOp::Lt(_) | BinOp::Ge(_)) { 1.0 } else { -1.0 };
        let positions = [(&binary.left, -step), (&binary.right, step)].map(|(operand, step)| Position {
            needless: shape::integer(operand).map(|value| value as f64 + step),
            ..side()
        });
        let sides = self.sides(binary, (*binary.right).clone(), positions);
        let replacement = self.hoisting(&sides, at).and_then(|hoisting| self.swap_relation(binary, &sides, hoisting));
        Outcome { facts: compared(&sides.left, &sides.right), replacement }
    }

    fn sides(&mut self, binary: &mut ExprBinary, written: Expr, at: [Position; 2]) -> Sides {
        let mut literals = Vec::new();
        let mut walk = |operand: &mut Expr, at: Position, sign: i8| {
            let (site, steps) = (self.table.sites(), literal_steps(operand, at.needless));
            let operand = self.operand(operand, at);
            let steps = steps.filter(|_| self.table.sites() > site).unwrap_or_default();
            literals.extend(steps.into_iter().zip(1..).map(|(step, variant)| ((site, variant), sign * step)));
            operand
        };
        let (left, right) = (walk(&mut binary.left, at[0], 1), walk(&mut binary.right, at[1], -1));
        Sides { left, right, written, literals }
    }

    /// Whether each side is bound to a variable, and not copied. `None` if one can be neither.
    fn hoisting(&self, Sides { left, right, .. }: &Sides, at: Position) -> Option<[bool; 2]> {
        // A constant such as `None` has a type only where the operator gives it one.
        let hoist_left = left.place.is_none() || left.is_constant();
        let hoist_right = right.is_constant()
            || right.place.is_none() && !right.needs_expected_type && (hoist_left || self.commutes(left, right));
        let can_copy = |side: &Operand| at.can_enclose(&side.facts) && !side.facts.bulky && !side.facts.initialises;
        let right_lasts = right.place.is_some() || right.facts.kind == Kind::Scalar || left.facts.kind == Kind::Scalar;
        let right_fits = hoist_right || can_copy(right) && (right_lasts || at.ends_temporaries);
        ((hoist_left || can_copy(left)) && right_fits).then_some([hoist_left, hoist_right])
    }

    fn swap_relation(&mut self, binary: &ExprBinary, sides: &Sides, hoisting: [bool; 2]) -> Option<TokenStream> {
        let (Sides { left, right, written, literals }, [hoist_left, hoist_right]) = (sides, hoisting);
        let is_equality = matches!(binary.op, BinOp::Eq(_) | BinOp::Ne(_));
        // A type may have many impls of `PartialEq`, among which a copy of the right side could not choose.
        let has_equal = is_equality || hoist_right || right.place.is_some() || !right.facts.open;
        let relations: Vec<_> = Relation::variants(binary.op)
            .iter()
            .copied()
            .filter(|&relation| has_equal || relation != Relation::Equal)
            .collect();
        let token = Extent::of_tokens(&binary.op);
        let mutants = relations[1..].iter().enumerate().map(|(place, &relation)| {
            let edit = Edit::within(left.extent.to(right.extent))
                .parenthesize_if(relation == Relation::Less && left.ends_in_cast, left.extent)
                .replace(token, relation.symbol());
            let operator = match place {
                _ if is_equality => Operator::Equality,
                0 => Operator::Boundary,
                _ => Operator::Ordering,
            };
            Some(Mutant::new(operator, edit))
        });
        let switch = self.site(token.first, mutants.collect::<Vec<_>>())?;
        let span = switch.span;
        let mut hoisted = Hoisted::default();
        let mut hold = |hoist: bool, value: &Expr, side: &Operand| match hoist {
            true => Held::borrowed(value, &mut hoisted, span),
            false => Held {
                original: value.to_token_stream(),
                copy: side.place.as_ref().unwrap_or(written).to_token_stream(),
                address: side.address(span),
            },
        };
        let (l, r) = (hold(hoist_left, &binary.left, left), hold(hoist_right, &binary.right, right));
        let off = match (&l.address, &r.address) {
            (Some(l), Some(r)) => {
                let own = (1..relations.len())
                    .map(|variant| ((switch.site, variant), relations[0] as u8 ^ relations[variant] as u8));
                let mut gaps = vec![relations[0] as u8];
                for (mutant, differing) in
                    own.chain(literals.iter().map(|&(mutant, step)| (mutant, relations[0].moved(step))))
                {
                    self.table.watch(mutant, switch, gaps.len() - 1, differing);
                    gaps.push(differing);
                }
                let gaps = emit::packed(&gaps);
                switch.off_by(quote_spanned!(span=> compare(#switch, #gaps, #l, #r)))
            }
            _ => switch.off(),
        };
        let variants = relations[1..].iter().map(|relation| {
            let (l, r, symbol) = (&l.copy, &r.copy, relation.tokens(span));
            quote_spanned!(span=> (#l) #symbol (#r))
        });
        let (l, r, operator) = (&l.original, &r.original, binary.op);
        Some(hoisted.around(switch.select_by(off, quote_spanned!(span=> (#l) #operator (#r)), variants), span))
    }
}
