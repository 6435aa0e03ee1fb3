//! Comparisons. They borrow their operands in ways that no function can, so the operators stay
//! operators, and a place is never bound to a variable.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{BinOp, Expr, ExprBinary};

use crate::rewrite::analysis::facts::{Effects, Facts, Kind};
use crate::rewrite::analysis::shape::{self, Precedence};
use crate::rewrite::catalogue::Operator;
use crate::rewrite::edit::{Edit, Extent};
use crate::rewrite::emit::Hoisted;
use crate::rewrite::table::Mutant;
use crate::rewrite::walk::{Operand, Outcome, Position, Walker};

/// The outcomes for which a comparison holds, as the runtime's `compare` takes them.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Less = 0b001,
    Equal = 0b010,
    AtMost = 0b011,
    Greater = 0b100,
    AtLeast = 0b110,
}

impl Relation {
    fn symbol(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::Equal => "==",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }

    fn tokens(self, span: Span) -> TokenStream {
        match self {
            Self::Less => quote_spanned!(span=> <),
            Self::Equal => quote_spanned!(span=> ==),
            Self::AtMost => quote_spanned!(span=> <=),
            Self::Greater => quote_spanned!(span=> >),
            Self::AtLeast => quote_spanned!(span=> >=),
        }
    }

    /// The original, then the mutant that moves the boundary, then the others.
    fn variants(operator: BinOp) -> &'static [Self] {
        use Relation::*;
        match operator {
            BinOp::Lt(_) => &[Less, AtMost, Greater, Equal],
            BinOp::Gt(_) => &[Greater, AtLeast, Less, Equal],
            BinOp::Le(_) => &[AtMost, Less, Greater],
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

impl Walker<'_> {
    /// `PartialEq` promises that `!=` is the negation of `==`.
    pub fn equality(&mut self, binary: &mut ExprBinary) -> Outcome {
        let (left, right) = (
            self.operand(&mut binary.left, side()),
            self.operand(&mut binary.right, Position { untyped: false, ..side() }),
        );
        let token = Extent::of_tokens(&binary.op);
        let other = if matches!(binary.op, BinOp::Eq(_)) { "!=" } else { "==" };
        let mutant = Mutant::new(Operator::Equality, Edit::within(left.extent.to(right.extent)).replace(token, other));
        let replacement = self.site(token.first, [Some(mutant)]).map(|switch| {
            let off = switch.off();
            quote_spanned!(switch.span=> (#binary) == #off)
        });
        Outcome { facts: compared(&left, &right), replacement }
    }

    pub fn ordering(&mut self, binary: &mut ExprBinary, at: Position) -> Outcome {
        let relations = Relation::variants(binary.op);
        // `x < 5` to `x < 6` is the same mutant as `x <= 5`.
        let step = if matches!(relations[0], Relation::Less | Relation::AtLeast) { 1.0 } else { -1.0 };
        let needless = |side: &Expr, step: f64| shape::integer(side).map(|value| value as f64 + step);
        let written = (*binary.right).clone();
        let on_left = Position { needless: needless(&binary.left, -step), ..side() };
        let left = self.operand(&mut binary.left, on_left);
        let right = self.operand(&mut binary.right, Position { needless: needless(&written, step), ..side() });
        let replacement = self.swap_relation(binary, &left, &right, &written, at);
        Outcome { facts: compared(&left, &right), replacement }
    }

    fn swap_relation(
        &mut self,
        binary: &ExprBinary,
        left: &Operand,
        right: &Operand,
        written: &Expr,
        at: Position,
    ) -> Option<TokenStream> {
        // A constant such as `None` has a type only where the operator gives it one.
        let hoist_left = left.place.is_none() || left.is_constant();
        let hoist_right = right.is_constant()
            || right.place.is_none() && !right.needs_expected_type && (hoist_left || self.commutes(left, right));
        let can_copy = |side: &Operand| at.can_enclose(&side.facts) && !side.facts.bulky && !side.facts.initialises;
        let right_lasts = right.place.is_some() || right.facts.kind == Kind::Scalar || left.facts.kind == Kind::Scalar;
        if !(hoist_left || can_copy(left)) || !(hoist_right || can_copy(right) && (right_lasts || at.ends_temporaries))
        {
            return None;
        }
        // A type may have many impls of `PartialEq`, among which a copy of the right side could not choose.
        let has_equal = hoist_right || right.place.is_some() || !right.facts.open;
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
            Some(Mutant::new(if place == 0 { Operator::Boundary } else { Operator::Ordering }, edit))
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
        let choice = match (&l.address, &r.address) {
            (Some(l), Some(r)) => {
                let (idle, codes) = (
                    switch.idle(),
                    Literal::byte_string(&relations.iter().map(|&relation| relation as u8).collect::<Vec<_>>()),
                );
                quote_spanned! {span=>
                    (if #idle { 0u8 } else {
                        if __MUTANDIS.watching(#switch) { __MUTANDIS.compare(#switch, #codes, #l, #r) }
                        __MUTANDIS.variant(#switch)
                    })
                }
            }
            _ => switch.choice(),
        };
        let arms = switch.arms(relations[1..].iter().map(|relation| {
            let (l, r, symbol) = (&l.copy, &r.copy, relation.tokens(span));
            quote_spanned!(span=> (#l) #symbol (#r))
        }));
        let (l, r, operator) = (l.original, r.original, binary.op);
        Some(hoisted.around(quote_spanned!(span=> match #choice { 0u8 => (#l) #operator (#r), #arms }), span))
    }
}
