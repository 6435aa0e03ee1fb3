//! What the attribute and `cargo mutandis rules` share. Not a public interface.

extern crate proc_macro;

pub mod catalogue;
pub mod edit;
