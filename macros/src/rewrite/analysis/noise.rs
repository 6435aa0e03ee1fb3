//! Code whose mutants no reasonable test would catch, or that would only deadlock.

use syn::{Block, Expr, Stmt};

use super::names::listed;
use super::shape;

const HINTS: &str = "with_capacity* reserve reserve_exact try_reserve* shrink_to shrink_to_fit";
const WAITS: &str = "sleep* yield_now spin_loop";
const LOCKS: &str = "lock try_lock unlock notify notify_* wake wake_by_ref park park_timeout unpark wait wait_* acquire release drop forget";
const LOGGING: &str = "trace debug info warn error log event *span eprint eprintln dbg log_enabled enabled";
const MESSAGES: &str = "expect expect_err";

/// Whether a call's arguments are left alone.
pub fn has_quiet_arguments(function: &str) -> bool {
    listed(HINTS, function) || listed(WAITS, function) || listed(MESSAGES, function)
}

/// Whether this is a method call on a logger, such as `self.logger.warn(..)`.
pub fn is_logger_call(call: &syn::ExprMethodCall) -> bool {
    let receiver = match &*call.receiver {
        Expr::Field(syn::ExprField { member: syn::Member::Named(name), .. }) => name.to_string(),
        Expr::Path(path) => shape::last_name(&path.path),
        _ => return false,
    };
    listed("log *logger span tracer", &receiver)
        && (listed(LOGGING, &call.method.to_string()) || call.method == "record")
}

pub fn is_quiet(expression: &Expr) -> bool {
    let name = match shape::without_error_handling(expression) {
        Expr::Macro(call) => return listed(LOGGING, &shape::last_name(&call.mac.path)),
        Expr::MethodCall(call) if is_logger_call(call) => return true,
        other => shape::callee(other).unwrap_or_default(),
    };
    !name.is_empty() && [HINTS, WAITS, LOCKS].iter().any(|list| listed(list, &name))
}

/// Whether the block does nothing but log, hint, wait or wake.
pub fn is_quiet_block(block: &Block) -> bool {
    block.stmts.iter().all(|statement| match statement {
        Stmt::Expr(expression, _) => is_quiet(expression),
        Stmt::Macro(call) => listed(LOGGING, &shape::last_name(&call.mac.path)),
        _ => false,
    })
}
