//! Generated tests, as text.

use std::collections::HashSet;
use std::io::Write;
use std::process::{Command, Stdio};

use mutandis_harness::__private::text::printable;

use super::bench::linkable;
use crate::package::Package;

#[derive(Clone, PartialEq)]
pub struct Test {
    pub name: String,
    /// Lines to stand above it, each after `//`.
    pub remarks: Vec<String>,
    pub attributes: String,
    /// From the parentheses on.
    pub rest: String,
}

impl Test {
    pub fn new(name: &str, attributes: &str, rest: &str) -> Self {
        Self { name: name.into(), remarks: Vec::new(), attributes: attributes.into(), rest: rest.into() }
    }

    pub fn code(&self) -> String {
        // A line break would end the comment, and the compiler refuses one that changes the direction of text.
        let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let remarks: String =
            self.remarks.iter().map(|remark| format!("// {}\n", remark.replace(is_unsafe, " "))).collect();
        format!("{remarks}{}fn {}{}\n", self.attributes, self.name, self.rest)
    }
}

/// Numbers those whose names are taken.
pub fn name_apart<'a>(tests: impl IntoIterator<Item = &'a mut Test>) {
    let mut taken = HashSet::new();
    for test in tests {
        let numbered = (2..).map(|number| format!("{}_{number}", test.name));
        test.name =
            [test.name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default();
    }
}

/// As the package's rustfmt would have them, if there is one.
pub fn render(tests: &[&Test], package: &Package) -> String {
    let code = tests.iter().map(|test| test.code()).collect::<Vec<_>>().join("\n");
    let format = || {
        let mut rustfmt = Command::new(std::env::var_os("RUSTFMT").unwrap_or_else(|| "rustfmt".into()));
        rustfmt.args(["--edition", &linkable(package).ok()?.edition]).current_dir(&package.root);
        let mut child = rustfmt.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        // It reads all of its input before it writes.
        child.stdin.take()?.write_all(code.as_bytes()).ok()?;
        let output = child.wait_with_output().ok().filter(|output| output.status.success())?;
        String::from_utf8(output.stdout).ok()
    };
    printable(&format().unwrap_or(code).replace("\r\n", "\n"))
}

/// What a file of tests needs before them.
pub fn preamble(name: &str, edition: &str) -> String {
    if edition == "2015" { format!("extern crate {name};\n\n") } else { String::new() }
}
