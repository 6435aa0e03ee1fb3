//! Questions about the form of an expression that has not been rewritten.

pub use mutandis_rules::{last_name, without_parentheses};
use syn::{BinOp, Expr, Ident, Lit, Stmt, UnOp};

use super::names::listed;
use super::scope::Scope;

pub fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// The name of the function or method that the expression calls.
pub fn callee(expression: &Expr) -> Option<String> {
    match expression {
        Expr::MethodCall(call) => Some(call.method.to_string()),
        Expr::Call(call) => {
            Some(if let Expr::Path(function) = &*call.func { last_name(&function.path) } else { String::new() })
        }
        _ => None,
    }
}

/// Strips `?`, `.await`, `.unwrap()` and the like from the end.
pub fn without_error_handling(mut expression: &Expr) -> &Expr {
    loop {
        expression = match expression {
            Expr::Try(inner) => &inner.expr,
            Expr::Await(inner) => &inner.base,
            Expr::MethodCall(call) if listed("unwrap expect ok map_err", &call.method.to_string()) => &call.receiver,
            _ => return expression,
        }
    }
}

pub fn single_name(expression: &Expr) -> Option<&Ident> {
    match expression {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

pub fn integer(expression: &Expr) -> Option<u128> {
    match without_parentheses(expression) {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(literal), .. }) => literal.base10_parse().ok(),
        _ => None,
    }
}

/// The value of a number literal, roughly.
pub fn number(expression: &Expr) -> Option<f64> {
    match without_parentheses(expression) {
        Expr::Lit(syn::ExprLit { lit: Lit::Float(literal), .. }) => literal.base10_parse().ok(),
        other => integer(other).map(|value| value as f64),
    }
}

pub fn tail(block: &syn::Block) -> Option<&Expr> {
    if let Stmt::Expr(tail, None) = block.stmts.last()? { Some(tail) } else { None }
}

/// Whether it needs no semicolon to stand as a statement.
pub fn ends_statement(expression: &Expr) -> bool {
    use Expr::*;
    matches!(expression, If(_) | Match(_) | Block(_) | Unsafe(_) | While(_) | Loop(_) | ForLoop(_))
}

/// Whether a cast around this expression would give a literal its type.
pub fn takes_type_from_cast(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(_) | Expr::Group(_) => true,
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Unary(syn::ExprUnary { expr, .. }) => {
            takes_type_from_cast(expr)
        }
        Expr::Block(block) => tail(&block.block).is_some_and(takes_type_from_cast),
        _ => false,
    }
}

/// Whether a reference to this expression might be promoted to `'static`.
pub fn is_constant(expression: &Expr, scope: &Scope) -> bool {
    let mut pending = vec![expression];
    while let Some(part) = pending.pop() {
        match part {
            Expr::Lit(_) | Expr::Const(_) | Expr::Group(_) => {}
            Expr::Macro(_) | Expr::Closure(_) if !std::ptr::eq(part, expression) => {}
            Expr::Path(_) if single_name(part).is_none_or(|name| scope.get(name).is_none()) => {}
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Repeat(syn::ExprRepeat { expr, .. })
            | Expr::Field(syn::ExprField { base: expr, .. }) => pending.push(expr),
            Expr::Binary(binary) => pending.extend([&*binary.left, &*binary.right]),
            Expr::Index(index) => pending.extend([&*index.expr, &*index.index]),
            Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
                pending.extend(elems)
            }
            Expr::Range(range) => pending.extend(range.start.iter().chain(&range.end).map(|bound| &**bound)),
            Expr::Struct(literal) => {
                pending.extend(literal.fields.iter().map(|field| &field.expr).chain(literal.rest.as_deref()))
            }
            Expr::Block(block) if block.block.stmts.len() == 1 && tail(&block.block).is_some() => {
                pending.extend(tail(&block.block))
            }
            Expr::Call(call) if callee(part).is_some_and(|name| is_promotable(&name)) => pending.extend(&call.args),
            _ => return false,
        }
    }
    true
}

fn is_promotable(function: &str) -> bool {
    is_capitalised(function) || listed("size_of align_of null null_mut max_value min_value", function)
}

/// Whether the expression may rely on its expected type to coerce a part of itself, or to type a
/// closure. Bound to a variable first, it would have none.
pub fn needs_expected_type(expression: &Expr) -> bool {
    fn coerces(part: &Expr) -> bool {
        match part {
            Expr::Reference(_) | Expr::Lit(syn::ExprLit { lit: Lit::ByteStr(_), .. }) => true,
            _ => {
                callee(part).is_some_and(|name| name == "new")
                    && matches!(part, Expr::Call(call) if is_pointer_constructor(&call.func))
                    || needs_expected_type(part)
            }
        }
    }
    fn is_pointer_constructor(function: &Expr) -> bool {
        matches!(function, Expr::Path(path) if path.path.segments.iter().any(|segment| listed("Box Rc Arc", &segment.ident.to_string())))
    }
    match expression {
        Expr::Closure(_) => true,
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Reference(syn::ExprReference { expr, .. }) => {
            needs_expected_type(expr)
        }
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter().any(coerces)
        }
        Expr::Call(call) => {
            callee(expression).is_some_and(|name| is_capitalised(&name) || name == "new")
                && call.args.iter().any(coerces)
        }
        Expr::Struct(literal) => literal.fields.iter().any(|field| coerces(&field.expr)),
        Expr::Block(block) => tail(&block.block).is_some_and(coerces),
        Expr::If(branch) => {
            tail(&branch.then_branch).is_some_and(coerces)
                || branch.else_branch.as_ref().is_some_and(|(_, other)| coerces(other))
        }
        Expr::Match(choice) => choice.arms.iter().any(|arm| coerces(&arm.body)),
        _ => false,
    }
}

pub fn is_place(expression: &Expr) -> bool {
    use Expr::*;
    matches!(
        without_parentheses(expression),
        Path(_) | Field(_) | Index(_) | Group(_) | Macro(_) | Unary(syn::ExprUnary { op: UnOp::Deref(_), .. })
    )
}

/// The way from a variable to a place in it.
#[derive(Clone)]
pub struct Route {
    pub variable: Ident,
    /// The first field on the way.
    pub field: Option<String>,
    pub dereferenced: bool,
    pub indexed: bool,
}

pub fn route(place: &Expr, scope: &Scope) -> Option<Route> {
    match place {
        Expr::Paren(inner) => route(&inner.expr, scope),
        Expr::Field(access) => route(&access.base, scope).map(|route| {
            let field = quote::ToTokens::to_token_stream(&access.member).to_string();
            Route { field: route.field.or(Some(field)), ..route }
        }),
        Expr::Index(access) => route(&access.expr, scope).map(|route| Route { indexed: true, ..route }),
        Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => {
            route(expr, scope).map(|route| Route { dereferenced: true, ..route })
        }
        _ => single_name(place).filter(|name| scope.get(name).is_some()).map(|name| Route {
            variable: name.clone(),
            field: None,
            dereferenced: false,
            indexed: false,
        }),
    }
}

/// Whether `let` binds somewhere in this condition.
pub fn binds(mut condition: &Expr) -> bool {
    while let Expr::Binary(syn::ExprBinary { left, op: BinOp::And(_), right, .. }) = condition {
        if binds(right) {
            return true;
        }
        condition = left;
    }
    matches!(condition, Expr::Let(_))
}

/// How tightly an expression holds together.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    #[default]
    Loosest,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Tightest,
}

impl Precedence {
    pub fn of(expression: &Expr) -> Self {
        match expression {
            Expr::Binary(binary) => Self::of_operator(binary.op),
            Expr::Closure(_) | Expr::Range(_) | Expr::Assign(_) | Expr::Return(_) | Expr::Break(_) => Self::Loosest,
            _ => Self::Tightest,
        }
    }

    pub fn of_operator(operator: BinOp) -> Self {
        use BinOp::*;
        match operator {
            Mul(_) | Div(_) | Rem(_) => Self::Product,
            Add(_) | Sub(_) => Self::Sum,
            Shl(_) | Shr(_) => Self::Shift,
            BitAnd(_) => Self::BitAnd,
            BitXor(_) => Self::BitXor,
            BitOr(_) => Self::BitOr,
            Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) => Self::Comparison,
            _ => Self::Loosest,
        }
    }
}

/// A `<` after such an expression would open generic arguments.
pub fn ends_in_cast(expression: &Expr) -> bool {
    match expression {
        Expr::Binary(binary) => ends_in_cast(&binary.right),
        other => matches!(other, Expr::Cast(_)),
    }
}
