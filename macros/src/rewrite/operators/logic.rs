//! `&&` and `||`, and conditions forced true or false.

use proc_macro2::{Literal, TokenStream};
use quote::quote_spanned;
use syn::{BinOp, Expr};

use crate::rewrite::analysis::facts::{Effects, Facts, Kind};
use crate::rewrite::analysis::{names, shape};
use crate::rewrite::catalogue::Operator;
use crate::rewrite::edit::{Edit, Extent};
use crate::rewrite::emit::{self, Switch};
use crate::rewrite::table::Mutant;
use crate::rewrite::walk::{Outcome, Position, Walker};

/// An operand of a chain, with the operator before it. The first counts as following `||`.
struct Link<'e> {
    operator: Option<BinOp>,
    operand: &'e mut Expr,
    extent: Extent,
    facts: Facts,
}

impl Link<'_> {
    fn follows_and(&self) -> bool {
        matches!(self.operator, Some(BinOp::And(_)))
    }
}

/// The operands in source order, as far as parentheses allow. A loop, since chains can be thousands long.
fn flatten(chain: &mut Expr) -> Vec<Link<'_>> {
    let (mut links, mut pending) = (Vec::new(), vec![(None, chain)]);
    while let Some((operator, operand)) = pending.pop() {
        match operand {
            Expr::Binary(syn::ExprBinary { left, op: inner @ (BinOp::And(_) | BinOp::Or(_)), right, .. }) => {
                pending.extend([(Some(*inner), &mut **right), (operator, &mut **left)]);
            }
            _ => links.push(Link { operator, extent: Extent::of(operand), operand, facts: Facts::default() }),
        }
    }
    links
}

fn opens_conjunction(links: &[Link], place: usize) -> bool {
    !links[place].follows_and() && links.get(place + 1).is_some_and(Link::follows_and)
}

/// What a truth value says of a site's variants, as the fields of the runtime's `Sight`.
#[derive(Clone, Copy, Default)]
struct Sight {
    infected: u8,
    differed: u8,
    unknown: u8,
}

/// For the runtime's `close`. An edit also drops the effects of code that is not silent, so its value alone cannot clear a test.
fn sights(if_false: Sight, if_true: Sight, facts: &Facts) -> Literal {
    let noisy = if facts.is_silent() { 0 } else { if_false.infected | if_true.infected };
    let fields = [if_false, if_true].map(|sight| [sight.infected | noisy, sight.differed, sight.unknown]);
    emit::packed(fields.as_flattened())
}

/// The variants are those of the runtime's `step`.
fn sights_of_link(links: &[Link], place: usize) -> Literal {
    let (link, opens_conjunction) = (&links[place], opens_conjunction(links, place));
    let (dropping, swapping) = (if opens_conjunction { 0b100 } else { 0b001 }, if place == 0 { 0 } else { 0b010 });
    let both = dropping | swapping;
    // Only the last operand surely gives the chain its value.
    let (deciding, yielding) = match place + 1 == links.len() {
        true => (Sight { infected: both, differed: both, unknown: 0 }, Sight::default()),
        false => (
            Sight { infected: both, differed: 0, unknown: both },
            Sight { infected: swapping, differed: 0, unknown: swapping },
        ),
    };
    match opens_conjunction || link.follows_and() {
        true => sights(deciding, yielding, &link.facts),
        false => sights(yielding, deciding, &link.facts),
    }
}

/// Whether the expression is fixed when the crate is compiled.
fn is_configuration(expression: &Expr) -> bool {
    match shape::without_parentheses(expression) {
        Expr::Macro(call) => names::listed("cfg *_feature_detected", &shape::last_name(&call.mac.path)),
        Expr::Unary(unary) => is_configuration(&unary.expr),
        other => matches!(other, Expr::Lit(_)),
    }
}

impl Walker<'_> {
    /// A chain runs as a flat sequence of steps, so a swapped operator regroups it just as the edit does.
    pub fn lazy_chain(&mut self, chain: &mut Expr) -> Outcome {
        let binds = shape::binds(chain);
        let mut links = flatten(chain);
        let mut all = Facts::of_kind(Kind::Scalar).with_effects(Effects::Moves);
        for link in &mut links {
            link.facts = self.expression(link.operand, Position::enclosed());
            // Only the first operand is sure to run.
            all.absorb(&if link.operator.is_none() { link.facts.clone() } else { link.facts.clone().enclosed() });
        }
        let facts = Facts { open: false, overloaded: all.overloaded || all.temporaries, temporaries: false, ..all };
        if binds || facts.initialises {
            return facts.into();
        }
        let switches: Vec<_> = (0..links.len()).map(|place| self.link_site(&links, place)).collect();
        let replacement = switches.iter().flatten().next().map(|first| {
            let span = first.span;
            let steps = switches.iter().enumerate().map(|(place, &switch)| step(&links, place, switch, span));
            quote_spanned!(span=> { let mut __mutandis_state = 0u8; #(#steps)* __mutandis_state != 0u8 })
        });
        Outcome { facts, replacement }
    }

    /// The variants are those of the runtime's `step`.
    fn link_site(&mut self, links: &[Link], place: usize) -> Option<Switch> {
        let (link, next) = (&links[place], links.get(place + 1));
        let previous = place.checked_sub(1).map(|place| &links[place]);
        let opens_conjunction = opens_conjunction(links, place);
        let dropping = match (previous, next) {
            (Some(previous), _) if !opens_conjunction => {
                Edit::within(previous.extent.to(link.extent)).splice(previous.extent.end(), link.extent.end(), "")
            }
            (_, next) => {
                Edit::within(link.extent.to(next?.extent)).splice(link.extent.start(), next?.extent.start(), "")
            }
        };
        let droppable = previous.is_some() || link.facts.is_optional();
        let dropping = droppable.then(|| Mutant::new(Operator::Operand, dropping));
        let swapping = previous.zip(link.operator).map(|(previous, operator)| {
            let other = if link.follows_and() { "||" } else { "&&" };
            Mutant::new(
                Operator::Connective,
                Edit::within(previous.extent.to(link.extent)).replace(Extent::of_tokens(&operator), other),
            )
        });
        let mutants = if opens_conjunction { [None, swapping, dropping] } else { [dropping, swapping, None] };
        self.site(link.extent.first, mutants)
    }

    /// Rewrites the condition of an `if`, a `while` or a guard.
    pub fn condition(&mut self, condition: &mut Expr, operator: Operator, may_force_true: bool) -> Facts {
        let fixed = shape::binds(condition) || is_configuration(condition);
        let extent = Extent::of(condition);
        let facts = self.expression(condition, Position::enclosed());
        if fixed || !facts.is_optional() {
            return facts;
        }
        let forced = |value: &str| Mutant::new(operator, Edit::whole(extent, value));
        if let Some(switch) = self.site(extent.first, [Some(forced("false")), may_force_true.then(|| forced("true"))]) {
            let (idle, consume, original) = (switch.idle(), switch.consume(&facts.moved), emit::take(condition));
            let changing = |variant: u8| Sight { infected: variant, differed: variant, unknown: 0 };
            let sights = sights(changing(if may_force_true { 0b10 } else { 0 }), changing(0b01), &facts);
            let kept = quote_spanned! {switch.span=>
                if #idle || __MUTANDIS.open(#switch) {
                    let __mutandis_value = (#original);
                    if #idle { __mutandis_value } else { __MUTANDIS.close(#switch, #sights, __mutandis_value) }
                }
            };
            let forced = quote_spanned!(switch.span=> (#kept else { #consume __MUTANDIS.is_second() }));
            *condition = Expr::Verbatim(forced);
        }
        facts
    }
}

/// The state is 0 or 1 for the value of the current conjunction, and 2 once the chain is decided.
fn step(links: &[Link], place: usize, switch: Option<Switch>, span: proc_macro2::Span) -> TokenStream {
    let link = &links[place];
    let (or, operand) = (!link.follows_and(), &*link.operand);
    // A later operand may diverge, and after `&&` that leaves no code unreachable.
    let shield = link.operator.map(|_| quote_spanned!(span=> true &&));
    let evaluate = quote_spanned!(span=> __mutandis_state = if #shield (#operand) { 1u8 } else { 0u8 };);
    let wanted = match or {
        true => quote_spanned!(span=> if __mutandis_state != 0u8 { __mutandis_state = 2u8; false } else { true }),
        false => quote_spanned!(span=> __mutandis_state == 1u8),
    };
    match switch {
        None if link.operator.is_none() => evaluate,
        None => quote_spanned!(span=> if #wanted { #evaluate }),
        Some(switch) => {
            let (idle, sights) = (switch.idle(), sights_of_link(links, place));
            let consume = link.operator.is_none().then(|| switch.consume(&link.facts.moved));
            quote_spanned! {switch.span=>
                if if #idle { #wanted } else { __MUTANDIS.step(#switch, #or, &mut __mutandis_state) } {
                    #evaluate
                    if #idle {} else { __MUTANDIS.close(#switch, #sights, __mutandis_state != 0u8); }
                } else {
                    #consume
                }
            }
        }
    }
}
