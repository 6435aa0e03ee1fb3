//! Lays out a fork server's memory so that its children take few page faults, which are most of a short run.
//!
//! Each step may fail, and then changes nothing.

use std::ffi::{c_int, c_void};

const HUGE_PAGE: usize = 2 << 20;

/// What a server may spend on copies.
const MOST_COPIED: usize = 4 * HUGE_PAGE;

/// Pages of a file that the process cannot write to.
struct Mapping {
    start: usize,
    length: usize,
    protection: c_int,
}

impl Mapping {
    /// From a line of `/proc/self/maps`. Of a long one it takes the end, where the linker puts libtest and the standard library.
    fn read(line: &str) -> Option<Self> {
        let (start, rest) = line.split_once('-').filter(|_| line.contains(" /"))?;
        let (end, rest) = rest.split_once(' ')?;
        let protection = match rest.get(..4)? {
            "r--p" => libc::PROT_READ,
            "r-xp" => libc::PROT_READ | libc::PROT_EXEC,
            _ => return None,
        };
        let (start, end) = (usize::from_str_radix(start, 16).ok()?, usize::from_str_radix(end, 16).ok()?);
        let length = (end - start).min(HUGE_PAGE);
        Some(Self { start: end - length, length, protection })
    }
}

/// A child maps a file's pages anew, a few for each fault. Anonymous pages it inherits, and those of one huge page at once.
/// So code and constants are replaced by copies.
pub(crate) fn pack_code() {
    // Such a process will not serve.
    if crate::protocol::threads() != Some(1) {
        return;
    }
    let (maps, mut total) = (std::fs::read_to_string("/proc/self/maps").unwrap_or_default(), 0);
    let mut mappings = Vec::new();
    for mapping in maps.lines().filter_map(Mapping::read) {
        if total + mapping.length <= MOST_COPIED {
            total += mapping.length;
            mappings.push(mapping);
        }
    }
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the copies fit in the new mapping, and the originals are readable. Each copy takes the place of equal
    // bytes with equal protection in one step, so not even the code that is running can tell. No other thread
    // can map anything into the gaps that the copies leave, before the whole room is unmapped.
    unsafe {
        let room = libc::mmap(std::ptr::null_mut(), MOST_COPIED + HUGE_PAGE, access, kind, -1, 0);
        if room == libc::MAP_FAILED {
            return;
        }
        let first = room.byte_add(room.align_offset(HUGE_PAGE));
        libc::madvise(first, MOST_COPIED, libc::MADV_HUGEPAGE);
        // All are copied before any is moved, or the huge pages would be split before they were filled.
        let mut copy = first;
        for &Mapping { start, length, .. } in &mappings {
            libc::memcpy(copy, start as *const c_void, length);
            copy = copy.byte_add(length);
        }
        copy = first;
        for &Mapping { start, length, protection } in &mappings {
            if libc::mprotect(copy, length, protection) == 0 {
                libc::mremap(copy, length, length, libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED, start as *mut c_void);
            }
            copy = copy.byte_add(length);
        }
        libc::munmap(room, MOST_COPIED + HUGE_PAGE);
    }
}

/// Otherwise the thread of each test maps a heap of its own.
pub(crate) fn share_heap() {
    // SAFETY: takes no pointers.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
}

/// Has the next allocations come from a huge page. libtest begins by copying its list of tests.
pub(crate) fn widen_heap() {
    // SAFETY: the advice is for a block that this function owns, and changes no byte.
    unsafe {
        // As high as glibc would raise them by itself.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
        let block = libc::malloc(2 * HUGE_PAGE);
        if !block.is_null() {
            let padding = block.align_offset(HUGE_PAGE);
            libc::madvise(block.byte_add(padding), HUGE_PAGE, libc::MADV_HUGEPAGE);
            // The part before the page stays taken.
            std::hint::black_box(libc::realloc(block, padding.max(1)));
        }
    }
}
