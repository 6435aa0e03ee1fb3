//! What can be told about the user's code from its syntax alone. Every answer errs on the side of
//! leaving code as it is.

pub mod facts;
pub mod mentions;
pub mod names;
pub mod noise;
pub mod respell;
pub mod scope;
pub mod shape;
pub mod types;
