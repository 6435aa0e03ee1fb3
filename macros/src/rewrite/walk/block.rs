//! Blocks and their statements.

use syn::{Block, Expr, Pat, Stmt};

use super::{Position, Walker};
use crate::rewrite::analysis::facts::{Effects, Facts};
use crate::rewrite::analysis::scope::{self, Holding, Local};
use crate::rewrite::attributes;
use crate::rewrite::edit::Extent;
use crate::rewrite::items::{self, Owner, Surroundings};
use crate::rewrite::operators::statement::Standing;

impl Walker<'_> {
    pub fn block(&mut self, block: &mut Block, at: Position) -> Facts {
        let mark = self.scope.mark();
        let outer_names = self.hidden_names;
        self.hidden_names |= block.stmts.iter().any(|statement| matches!(statement, Stmt::Item(_)));
        let ends_temporaries =
            at.ends_temporaries && !block.stmts.iter().any(|statement| matches!(statement, Stmt::Local(_)));
        let tail = Position {
            ends_temporaries,
            tail: !at.cast,
            cast: at.cast,
            types_closure: at.types_closure,
            ..at.branch()
        };
        let rests = self.possible_rests(block);
        let last = last_unconditional(&mut block.stmts);
        let only_tail = matches!(block.stmts[..], [Stmt::Expr(_, None)]);
        // Where a value is wanted, a block without one diverges, and so says nothing of the type.
        let (mut all, mut value) = (Facts::default(), Facts { open: !at.may_complete, ..Facts::default() });
        let mut moved_before = false;
        for (place, statement) in block.stmts.iter_mut().enumerate() {
            let is_last = place >= last;
            let ending = Position {
                may_complete: at.may_complete || !is_last,
                last: at.last && is_last,
                ..Position::enclosed()
            };
            let facts = match statement {
                Stmt::Local(declaration) => self.declaration(declaration),
                Stmt::Item(item) => {
                    let around = Surroundings {
                        path: format!("{}::", self.table.name),
                        owner: Owner::None,
                        ..self.around.clone()
                    };
                    items::rewrite(item, &around);
                    Facts::default()
                }
                Stmt::Macro(call) => {
                    value = Facts::opaque();
                    self.under(&call.attrs, |walker| walker.macro_arguments(&mut call.mac)).0
                }
                Stmt::Expr(expression, None) if is_last => {
                    value = self.statement(expression, tail, Standing::Tail);
                    value.clone()
                }
                Stmt::Expr(expression, None) => self.expression(expression, ending),
                Stmt::Expr(expression, Some(semicolon)) => {
                    let standing =
                        Standing::Statement { semicolon: Extent::from(semicolon.span), is_last, moved_before };
                    self.statement(expression, Position { discarded: true, ..ending }, standing)
                }
            };
            moved_before |= facts.effects > Effects::None;
            all.absorb(&facts.enclosed());
        }
        self.host_rests(block, rests, at);
        self.hidden_names = outer_names;
        self.scope.leave(mark);
        let all = if only_tail { all } else { Facts { bulky: true, ..all.with_effects(Effects::Any) } };
        Facts { kind: value.kind, open: value.open, temporaries: value.temporaries, ..all }
    }

    fn declaration(&mut self, declaration: &mut syn::Local) -> Facts {
        attributes::relax_expectations(&mut declaration.attrs);
        let Some(initial) = &mut declaration.init else {
            self.bind(&declaration.pat, Local { open: true, deferred: true, ..Self::local_from(&Facts::opaque()) });
            return Facts::default();
        };
        let at = Position {
            borrowed: scope::bindings(&declaration.pat).iter().any(|binding| binding.by_ref.is_some()),
            untyped: !matches!(declaration.pat, Pat::Type(_)),
            ..Position::enclosed()
        };
        let holding = match &*initial.expr {
            Expr::Reference(syn::ExprReference { mutability: Some(_), .. }) => Holding::Exclusive,
            Expr::Reference(_) => Holding::Shared,
            other => self.local(other).map(|(_, local)| local.holding).unwrap_or_default(),
        };
        let (value, otherwise) = self.under(&declaration.attrs, |walker| {
            let value = walker.value(&mut initial.expr, at);
            let otherwise = initial
                .diverge
                .as_mut()
                .map(|(_, block)| walker.branch(|walker| walker.expression(block, Position::enclosed())));
            (value, otherwise.unwrap_or_default())
        });
        if attributes::cfg_predicates(&declaration.attrs).next().is_none() {
            self.bind(&declaration.pat, Local { holding, ..Self::local_from(&value) });
            return value.and(&otherwise);
        }
        // An earlier declaration of the name may be the one that is compiled.
        for binding in scope::bindings(&declaration.pat) {
            let earlier = self.scope.get(&binding.ident).unwrap_or_default();
            let unknown = Self::local_from(&Facts { open: value.open || earlier.open, ..Facts::opaque() });
            self.declare(binding.ident.to_string(), Local { mutable: true, deferred: earlier.deferred, ..unknown });
        }
        value.and(&otherwise)
    }
}

/// The first statement that may be the block's last, once `cfg` has removed others.
fn last_unconditional(statements: &mut [Stmt]) -> usize {
    let is_conditional = |attributes: &[syn::Attribute]| attributes::cfg_predicates(attributes).next().is_some();
    let always_runs = |statement: &mut Stmt| match statement {
        Stmt::Local(declaration) => !is_conditional(&declaration.attrs),
        Stmt::Macro(call) => !is_conditional(&call.attrs),
        Stmt::Expr(expression, _) => {
            attributes::of_expression(expression).is_none_or(|attributes| !is_conditional(attributes))
        }
        Stmt::Item(_) => false,
    };
    statements.iter_mut().rposition(always_runs).unwrap_or(0)
}
