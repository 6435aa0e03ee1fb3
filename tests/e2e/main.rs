//! Each test makes a cargo project outside the checkout, and uses mutandis on it as a user would.

mod attribute;
mod catalogue;
#[cfg(target_os = "linux")]
mod confinement;
mod controls;
mod distribution;
mod fixture;
mod generator;
mod harness;
mod init;
#[cfg(target_os = "linux")]
mod interrupts;
mod oracle;
mod properties;
#[cfg(target_os = "linux")]
mod runaways;
mod subcommands;
#[cfg(target_os = "linux")]
mod system;
mod test_kinds;
mod verdicts;
