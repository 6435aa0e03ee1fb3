//! Makes a test binary a fork server before `main`, if it is asked to be one. Each child goes on into `main`.

use std::ffi::{CStr, c_char, c_int};
use std::sync::atomic::Ordering::Relaxed;

use crate::protocol::{SERVE_ARGUMENT, serve};
use crate::session;

crate::__before_main!(hook: unsafe extern "C" fn(c_int, *mut *mut c_char));

/// # Safety
/// `count` and `arguments` are the process's own, as glibc passes them to initialisers.
unsafe extern "C" fn hook(count: c_int, arguments: *mut *mut c_char) {
    if count < 2 || session::board().is_none() {
        return;
    }
    // SAFETY: the vector has `count` C strings and a null, is writable, and nothing else runs yet.
    let (first, slots) =
        unsafe { (CStr::from_ptr(*arguments.add(1)), std::slice::from_raw_parts_mut(arguments, count as usize + 1)) };
    if first.to_bytes() != SERVE_ARGUMENT.as_bytes() {
        return;
    }
    // Only a child comes back. Its request has the name and the value of a variable, and then all the arguments.
    let Some(Ok(request)) = (!session::SWITCH_READ.load(Relaxed)).then(serve) else {
        // SAFETY: ends the process without running the user's exit handlers.
        unsafe { libc::_exit(0) }
    };
    let mut words = request.leak().split_inclusive_mut(|&byte| byte == 0).map(|text| text.as_mut_ptr().cast());
    if let Some((name, value)) = words.next().zip(words.next()) {
        // SAFETY: both are C strings, and the child has one thread. An empty name sets nothing.
        unsafe { libc::setenv(name, value, 1) };
    }
    // The standard library reads the vector when asked, and stops at the first null.
    for (slot, argument) in slots.iter_mut().zip(words.chain([std::ptr::null_mut()])) {
        *slot = argument;
    }
}
