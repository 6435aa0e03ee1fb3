//! Tells the harness, before `main`, which mutants this binary holds.

use std::io::Write;
use std::sync::Once;

use crate::protocol::{ENTRY_MARK, LARGER_STACKS, Mode, threads};
use crate::session;

/// Has the loader call `$function` before `main`.
///
/// `ctor` and `inventory` do the same, but put `#[allow]` in the user's crate, where it conflicts
/// with `#[forbid]`.
#[doc(hidden)]
#[macro_export]
macro_rules! __before_main {
    ($function:ident: $signature:ty) => {
        #[used]
        #[cfg_attr(all(unix, not(target_vendor = "apple")), unsafe(link_section = ".init_array"))]
        #[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
        #[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
        static __MUTANDIS_BEFORE_MAIN: $signature = $function;
    };
}

/// Registers one annotated function.
#[doc(hidden)]
#[macro_export]
macro_rules! __function {
    ($key:literal, $description:literal, $conditions:expr) => {
        extern "C" fn __mutandis_register() {
            $crate::__private::register($key, $description, &$conditions)
        }
        $crate::__private::before_main!(__mutandis_register: extern "C" fn());
    };
}

/// `conditions` holds what only the compiler knows: which `cfg`s are on and which values fit.
pub fn register(key: u64, description: &str, conditions: &[bool]) {
    static FIRST: Once = Once::new();
    FIRST.call_once(enlarge_stacks);
    if session::board().is_some_and(|board| board.mode() == Some(Mode::List)) {
        let conditions: String = conditions.iter().map(|&holds| if holds { '1' } else { '0' }).collect();
        // If the harness has gone, nobody is left to tell.
        let _ = writeln!(std::io::stdout(), "{ENTRY_MARK}{key} {conditions} {description}{ENTRY_MARK}");
    }
}

/// For the ordinary tests, which cargo starts.
fn enlarge_stacks() {
    let ((name, size), is_set) = (LARGER_STACKS, |name| std::env::var_os(name).is_some());
    if is_set("CARGO_MANIFEST_DIR") && !is_set(name) && threads().is_none_or(|threads| threads == 1) {
        // SAFETY: `main` has not begun, and no other thread is known of.
        unsafe { std::env::set_var(name, size) };
    }
}
