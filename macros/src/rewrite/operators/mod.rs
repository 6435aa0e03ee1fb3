//! A file for each family of operators. Each proposes edits, and emits the code that makes them at run time.

mod arithmetic;
mod comparison;
mod data;
mod flow;
pub mod literal;
mod logic;
pub mod method;
pub mod result_probe;
pub mod returns;
pub mod statement;
mod values;
