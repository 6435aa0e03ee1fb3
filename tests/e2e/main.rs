//! Each test makes a cargo project outside the checkout, and uses mutandis on it as a user would.

mod attribute;
mod catalogue;
mod distribution;
mod fixture;
mod generator;
mod harness;
mod init;
mod oracle;
mod properties;
#[cfg(target_os = "linux")]
mod safety;
mod subcommands;
mod verdicts;
