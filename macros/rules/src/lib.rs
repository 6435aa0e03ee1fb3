//! The rules of a package: how they are read, and what they match. The attribute and
//! `cargo mutandis rules` share this crate, which is not a public interface.
//!
//! Rules hold no tokens, since those last only as long as one expansion.

extern crate proc_macro;

pub mod catalogue;
mod code;
pub mod edit;
mod file;
mod find;
mod rule;
mod scope;
mod text;

pub use code::tree::{last_name, without_parentheses};
pub use file::{Dependencies, Error, FILE_NAME};
pub use find::{Change, Findings, Function, MOST_COPIED, Mutation, Skip};
pub use rule::{Declaration, FAMILY, Rule, Rules};
