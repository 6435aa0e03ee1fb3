//! Makes a test binary a fork server before `main`, if it is asked to be one. Each child goes on into `main`.

use std::ffi::{CStr, c_char, c_int};
use std::sync::atomic::Ordering::Relaxed;

use crate::protocol::{PACK_ARGUMENT, SERVE_ARGUMENT, WIDEN_ARGUMENT, serve};
use crate::{memory, session};

crate::__before_main!(hook: unsafe extern "C" fn(c_int, *mut *mut c_char));

/// # Safety
/// `count` and `arguments` are the process's own, as glibc passes them to initialisers.
unsafe extern "C" fn hook(count: c_int, arguments: *mut *mut c_char) {
    if count < 2 || session::board().is_none() {
        return;
    }
    // SAFETY: the vector has `count` C strings and a null, is writable, and nothing else runs yet.
    let slots = unsafe { std::slice::from_raw_parts_mut(arguments, count as usize + 1) };
    // SAFETY: as above.
    let is = |argument: *mut c_char, word: &str| unsafe { CStr::from_ptr(argument) }.to_bytes() == word.as_bytes();
    if !is(slots[1], SERVE_ARGUMENT) {
        return;
    }
    let has = |word| slots[1..count as usize].iter().any(|&argument| is(argument, word));
    let widens = has(WIDEN_ARGUMENT);
    if has(PACK_ARGUMENT) {
        memory::pack_code();
        memory::share_heap();
    }
    // Only a child comes back. Its request has the name and the value of a variable, and then all the arguments.
    let Some(Ok(request)) = (!session::SWITCH_READ.load(Relaxed)).then(serve) else {
        // SAFETY: ends the process without running the user's exit handlers.
        unsafe { libc::_exit(0) }
    };
    if widens {
        memory::widen_heap();
    }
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
