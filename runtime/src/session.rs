//! This process's link to a harness, if one started it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::protocol::{BOARD_DESCRIPTOR, BOARD_VARIABLE, Board, Ending};

static BOARD: OnceLock<Option<Board>> = OnceLock::new();
static ATTACHING: AtomicBool = AtomicBool::new(false);

/// Set once annotated code has read its switch. A fork would inherit that stale reading.
pub(crate) static SWITCH_READ: AtomicBool = AtomicBool::new(false);

/// Opening the board allocates, and an annotated allocator then asks for the board.
pub(crate) struct StillAttaching;

/// The board, looked for once and before `main`, so that no test can change the answer.
pub(crate) fn attach() -> Result<Option<&'static Board>, StillAttaching> {
    if BOARD.get().is_none() && ATTACHING.swap(true, Relaxed) {
        return Err(StillAttaching);
    }
    let inherited = || format!("/dev/fd/{BOARD_DESCRIPTOR}").into();
    let open = || Board::open(std::env::var_os(BOARD_VARIABLE).unwrap_or_else(inherited).as_ref());
    Ok(BOARD.get_or_init(open).as_ref())
}

pub(crate) fn board() -> Option<&'static Board> {
    attach().ok().flatten()
}

/// Ends the process at once. A panic could be caught, or satisfy `#[should_panic]`.
#[cold]
pub(crate) fn end(ending: Ending) -> ! {
    unsafe extern "C" {
        safe fn _exit(status: std::ffi::c_int) -> !;
    }
    if let Some(board) = board() {
        board.end(ending);
    }
    _exit(1)
}
