//! What one run leaves for the next, under the target folder. Whatever fails its check is discarded.

pub mod history;
pub mod journal;

use std::hash::{DefaultHasher, Hash, Hasher};

pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
