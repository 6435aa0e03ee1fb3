//! Checks verdicts against real edits, many in one build.
//!
//! The fixture is a list of modules, each with a test named `holds`. Each mutant gets an edited
//! copy of its module, and plain `cargo test` runs them all.

use std::ops::Range;

use mutandis_tests::Mutant;

use crate::fixture::Fixture;

/// The module that starts at the beginning of a line and holds `offset`.
pub fn module_around(source: &str, offset: usize) -> Range<usize> {
    source[..offset].rfind("\nmod ").unwrap()..offset + source[offset..].find("\n}\n").unwrap() + 2
}

/// `shared` is what the modules need around them.
pub fn check(fixture: &Fixture, edition: u16, shared: &str, mutants: &[&Mutant]) {
    let source = fixture.read("src/lib.rs");
    // An edit that never ends would hold up the rest.
    let mutants: Vec<_> = mutants.iter().filter(|mutant| !["Ignored", "Timeout"].contains(&&*mutant.status)).collect();
    let copies = mutants.iter().map(|mutant| {
        let module = module_around(&source, mutant.range.start);
        let edited =
            [&source[module.start..mutant.range.start], &mutant.replacement, &source[mutant.range.end..module.end]]
                .concat();
        format!("mod m{} {{{edited}\n}}\n", mutant.id)
    });
    let library = format!("#![allow(warnings)]\n{shared}\n{}", copies.collect::<String>());
    let tests = Fixture::plain(&format!("{}_edited", fixture.name), edition, "", &library)
        .cargo("test --lib")
        .says("test result");
    for mutant in mutants {
        let result = tests.stdout.lines().find(|line| line.starts_with(&format!("test m{}::", mutant.id))).unwrap();
        assert_eq!(result.ends_with("FAILED"), mutant.is_detected(), "{result}, but {mutant:#?}");
    }
}
