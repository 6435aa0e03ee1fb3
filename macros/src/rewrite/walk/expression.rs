//! Sends each kind of expression to the code that knows it.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{BinOp, Expr, UnOp};

use super::{Outcome, Position, Walker};
use crate::rewrite::analysis::facts::{Effects, Facts, Kind};
use crate::rewrite::analysis::scope::{Holding, Local};
use crate::rewrite::analysis::shape::{self, Precedence, Route};
use crate::rewrite::analysis::{names, types};
use crate::rewrite::edit::Extent;
use crate::rewrite::rules::Host;
use crate::rewrite::{attributes, emit};

/// An expression that has been rewritten, with what had to be noted of it before.
pub struct Operand {
    pub facts: Facts,
    pub extent: Extent,
    pub precedence: Precedence,
    pub ends_in_cast: bool,
    pub needs_expected_type: bool,
    pub number: Option<f64>,
    pub local: Option<Local>,
    pub route: Option<Route>,
    /// The expression as written, if it is a place.
    pub place: Option<Expr>,
}

impl Operand {
    /// Whether it is a path that names no variable.
    pub fn is_constant(&self) -> bool {
        matches!(self.place, Some(Expr::Path(_))) && self.route.is_none()
    }

    /// A raw pointer to the place, if that can be taken without any effect.
    pub fn address(&self, span: Span) -> Option<TokenStream> {
        let place = self.place.as_ref().filter(|_| self.facts.effects == Effects::None && !self.facts.temporaries)?;
        match (&self.route, place) {
            (Some(_), _) => Some(quote_spanned!(span=> &raw const (#place))),
            (None, Expr::Path(_)) => Some(quote_spanned!(span=> &#place)),
            _ => None,
        }
    }
}

impl Walker<'_> {
    pub fn operand(&mut self, expression: &mut Expr, at: Position) -> Operand {
        let mut operand = Operand {
            facts: Facts::default(),
            extent: Extent::of(expression),
            precedence: Precedence::of(expression),
            ends_in_cast: shape::ends_in_cast(expression),
            needs_expected_type: shape::needs_expected_type(expression),
            number: shape::number(expression),
            local: self.local(expression).map(|(_, local)| local),
            route: shape::route(expression, &self.scope),
            place: shape::is_place(expression).then(|| expression.clone()),
        };
        operand.facts = self.expression(expression, at);
        operand
    }

    /// Whether `later` can be evaluated before `place` is read, with the same result.
    pub fn commutes(&self, place: &Operand, later: &Operand) -> bool {
        let Some((route, local)) =
            place.route.as_ref().and_then(|route| Some((route, self.scope.get(&route.variable)?)))
        else {
            return later.number.is_some() || place.is_constant();
        };
        let cannot_move = local.holding != Holding::Owned || local.is_plain();
        let cannot_change = cannot_move && local.holding != Holding::Exclusive && !local.mutable && !route.indexed;
        let is_safe = match later.facts.effects {
            Effects::None => true,
            Effects::Moves => cannot_move || later.facts.lent_until < local.last_use,
            Effects::Any => cannot_change,
        };
        later.number.is_some() || place.facts.effects == Effects::None && is_safe
    }

    /// Rewrites an expression whose value is used: stored, passed or returned.
    pub fn value(&mut self, expression: &mut Expr, at: Position) -> Facts {
        let holder = self.holder(expression);
        let moves = shape::is_place(expression);
        let mut facts = self.expression(expression, at);
        match holder {
            Some((_, local)) if self.frame.is_async || local.open => facts.pinned = true,
            holder => facts.moved.extend(holder.map(|(name, _)| name)),
        }
        if moves && facts.kind != Kind::Scalar { facts.with_effects(Effects::Moves) } else { facts }
    }

    /// Rewrites an expression that is used as a place, which a value becomes as a temporary.
    pub fn place(&mut self, expression: &mut Expr, at: Position) -> Facts {
        let lasts = self.leaves_no_temporary(expression);
        let facts = self.expression(expression, at);
        Facts { temporaries: facts.temporaries || !lasts && facts.kind != Kind::Scalar, ..facts }
    }

    pub(super) fn leaves_no_temporary(&self, expression: &Expr) -> bool {
        match shape::without_parentheses(expression) {
            Expr::Lit(_) | Expr::Reference(_) | Expr::Range(_) => true,
            Expr::MethodCall(call) => names::gives_view(&call.method.to_string()),
            Expr::Macro(_) => false,
            other => shape::is_place(other),
        }
    }

    pub fn expression(&mut self, expression: &mut Expr, at: Position) -> Facts {
        match self.possible_host(expression, at) {
            Some(host) => self.hosting(host, expression, at),
            None => self.rewrite(expression, at),
        }
    }

    /// Rewrites an expression that holds what some rule matches.
    fn hosting(&mut self, host: Host, expression: &mut Expr, at: Position) -> Facts {
        let needs_no_semicolon = shape::ends_statement(expression);
        let mut attributes = attributes::take_from(expression);
        attributes::relax_expectations(&mut attributes);
        let (facts, switched) = self.under(&attributes, |walker| {
            let facts = walker.rewrite(expression, at);
            let switched = walker.host(host, expression, &facts, at);
            (facts, switched)
        });
        *expression = match (switched, attributes::of_expression(expression)) {
            (Some(switched), _) if needs_no_semicolon => Expr::Verbatim(quote!(#(#attributes)* #switched)),
            (Some(switched), _) => enclose(&attributes, switched, at),
            (None, Some(place)) => {
                *place = attributes;
                return facts;
            }
            (None, None) => Expr::Verbatim(quote!(#(#attributes)* #expression)),
        };
        facts
    }

    fn rewrite(&mut self, expression: &mut Expr, at: Position) -> Facts {
        if at.borrowed && shape::is_constant(expression, &self.scope)
            || at.cast && shape::takes_type_from_cast(expression)
        {
            return constant(expression);
        }
        // These keep their own delimiters, and gain none.
        let levels = usize::from(!matches!(expression, Expr::If(_) | Expr::Block(_) | Expr::Paren(_)));
        let mut attributes = attributes::take_from(expression);
        attributes::relax_expectations(&mut attributes);
        let Outcome { facts, replacement } =
            self.under(&attributes, |walker| walker.nested(levels, |walker| walker.dispatch(expression, at)));
        match (replacement, attributes::of_expression(expression)) {
            (Some(replacement), _) => *expression = enclose(&attributes, replacement, at),
            (None, Some(place)) => *place = attributes,
            (None, None) => {}
        }
        facts
    }

    fn dispatch(&mut self, expression: &mut Expr, at: Position) -> Outcome {
        match expression {
            Expr::Binary(binary) => match binary.op {
                BinOp::And(_) | BinOp::Or(_) => self.lazy_chain(expression),
                BinOp::Eq(_) | BinOp::Ne(_) => self.equality(binary, at),
                operator => match Precedence::of_operator(operator) {
                    Precedence::Comparison => self.ordering(binary, at),
                    Precedence::Loosest => self.compound_assignment(binary, at),
                    _ => self.arithmetic_chain(expression, at),
                },
            },
            Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => self.unary(expression),
            Expr::Lit(literal) => self.literal(&literal.lit, at),
            Expr::Call(_) => self.call(expression, at),
            Expr::MethodCall(_) => self.method_call(expression, at),
            Expr::Macro(call) => self.macro_call(&mut call.mac),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Return(exit) => self.early_return(exit),
            Expr::Break(_) | Expr::Continue(_) => self.jump(expression),
            Expr::Assign(assignment) => self.assignment(assignment).into(),
            Expr::Range(range) => self.range(range, at).into(),
            Expr::If(branches) => self.conditional(branches, at).into(),
            Expr::Match(choice) => self.choice(choice, at).into(),
            Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) => self.repetition(expression).into(),
            Expr::Closure(closure) => self.closure(closure, at, |_| {}).into(),
            Expr::Async(future) => self.future(&mut future.block).into(),
            Expr::Path(_) => self.path(expression).into(),
            _ => self.plain(expression, at).into(),
        }
    }

    /// Expressions that are no site themselves.
    fn plain(&mut self, expression: &mut Expr, at: Position) -> Facts {
        let part = Position { untyped: at.untyped, ..Position::default() };
        match expression {
            Expr::Paren(inner) => self.expression(&mut inner.expr, Position { loosest: Precedence::Loosest, ..at }),
            Expr::Block(inner) => {
                let facts = self.block(&mut inner.block, Position { consumed: false, ..at });
                Facts { open: facts.open || inner.label.is_some(), ..facts }
            }
            Expr::Unsafe(inner) => {
                if !self.frozen {
                    self.table.unmutated(inner.unsafe_token.span, "unsafe block");
                }
                self.frozen_if(true, |walker| walker.block(&mut inner.block, at))
            }
            Expr::Let(binding) => {
                let facts = self.scrutinee(&mut binding.expr);
                self.bind(&binding.pat, Self::local_from(&facts));
                facts.with_kind(Kind::Scalar)
            }
            Expr::Field(access) => self.place(&mut access.base, Position::place()).with_kind(Kind::Unknown),
            Expr::Unary(dereference) => self.place(&mut dereference.expr, Position::place()),
            Expr::Index(access) => {
                let base = self.place(&mut access.expr, Position::place());
                let slices = matches!(&*access.index, Expr::Range(_));
                let index = self.value(&mut access.index, Position { consumed: true, ..Position::default() });
                let kind =
                    if slices && matches!(base.kind, Kind::Text | Kind::Slice) { base.kind } else { Kind::Unknown };
                base.and(&index).with_kind(kind)
            }
            Expr::Reference(syn::ExprReference { expr, .. }) | Expr::RawAddr(syn::ExprRawAddr { expr, .. }) => {
                let lasts =
                    shape::is_place(expr) && !matches!(**expr, Expr::Macro(_)) || shape::is_constant(expr, &self.scope);
                let facts = self.expression(expr, Position { hinted: true, ..Position::place() });
                // A reference to a number has a lifetime, so it does not count as one.
                let kind = if facts.kind == Kind::Scalar { Kind::Unknown } else { facts.kind };
                let lent_until = shape::route(expr, &self.scope)
                    .and_then(|route| self.scope.get(&route.variable))
                    .map(|local| local.last_use);
                Facts {
                    kind,
                    temporaries: facts.temporaries || !lasts,
                    lent_until: facts.lent_until.max(lent_until.unwrap_or_default()),
                    ..facts
                }
            }
            Expr::Cast(cast) => {
                let facts =
                    self.expression(&mut cast.expr, Position { cast: true, loosest: Precedence::Tightest, ..part });
                let kind = if matches!(*cast.ty, syn::Type::Reference(_)) {
                    Kind::Unknown
                } else {
                    self.types.classify(&cast.ty).0
                };
                Facts { kind, open: types::spells(&cast.ty, |word| word == "_"), ..facts }
            }
            Expr::Try(syn::ExprTry { expr, .. }) | Expr::Await(syn::ExprAwait { base: expr, .. }) => {
                let facts = self.value(expr, Position { borrowed: false, ..Position::place() });
                facts.with_kind(Kind::Unknown).with_effects(Effects::Any)
            }
            Expr::Tuple(tuple) => self.values(&mut tuple.elems, part),
            Expr::Array(array) => {
                let facts = self.values(&mut array.elems, part);
                Facts { open: facts.open || array.elems.is_empty(), ..facts.with_kind(Kind::Slice) }
            }
            Expr::Repeat(array) => self.value(&mut array.expr, part).with_kind(Kind::Slice),
            _ => self.unseen(),
        }
    }

    pub fn values<'e>(&mut self, expressions: impl IntoIterator<Item = &'e mut Expr>, at: Position) -> Facts {
        let mut all = Facts::default();
        for expression in expressions {
            let conditional = attributes::of_expression(expression).is_some_and(|attributes| !attributes.is_empty());
            let facts = self.value(expression, at);
            all.absorb(&if conditional { Facts { temporaries: facts.temporaries, ..facts.enclosed() } } else { facts });
        }
        all
    }

    /// Facts for code that might do anything to the variables in scope.
    pub fn unseen(&mut self) -> Facts {
        for around in &mut self.frame.loops {
            around.spent_here |= around.branches > 0;
        }
        Facts { initialises: self.scope.has_deferred(), bulky: true, ..Facts::opaque() }
    }
}

fn constant(expression: &Expr) -> Facts {
    match shape::without_parentheses(expression) {
        Expr::Lit(literal) => Facts::of_kind(crate::rewrite::operators::literal::kind(&literal.lit)),
        Expr::Range(_) => Facts::of_kind(Kind::Iterator),
        Expr::Array(array) => Facts { open: array.elems.is_empty(), ..Facts::of_kind(Kind::Slice) },
        Expr::Group(_) => Facts::opaque(),
        other => Facts { open: types::spells(other, |word| names::listed("None Ok Err", word)), ..Facts::default() },
    }
}

fn enclose(attributes: &[syn::Attribute], replacement: TokenStream, at: Position) -> Expr {
    let span =
        replacement.clone().into_iter().next().map_or_else(Span::call_site, |first| emit::generated_at(first.span()));
    // The base of a field has no expected type.
    let enclosed =
        if at.hinted { quote_spanned!(span=> ((#replacement,).0)) } else { quote_spanned!(span=> (#replacement)) };
    Expr::Verbatim(if attributes.is_empty() { enclosed } else { quote!(#(#attributes)* #enclosed) })
}
