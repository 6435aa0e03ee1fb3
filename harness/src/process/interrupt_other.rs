//! Here, Ctrl-C ends the harness and its tests alike.

pub fn listen() {}

pub fn is_requested() -> bool {
    false
}

pub fn obey() {}

pub fn parent() -> u32 {
    0
}

pub fn follow(_: u32) {}
