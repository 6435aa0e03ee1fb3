//! Adds tests to the package, and overwrites nothing.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use quote::ToTokens;
use toml_edit::DocumentMut;

use super::Hardening;
use crate::package::{Choice, Package};
use crate::search::bench::Library;
use crate::search::counted;
use crate::search::test::{Test, preamble, render};
use crate::text;

const HEADING: &str = "//! Written by `cargo mutandis`. Each test pins what the code did then, right or wrong.\n";

impl Hardening<'_> {
    pub fn deliver(&self, package: &Package, library: &Library, writes: bool) -> Result<()> {
        match writes {
            _ if self.tests.is_empty() => {}
            true => self.write(package, library)?,
            false => println!("next: check that each test pins what you mean the code to do; --write adds them"),
        }
        Ok(())
    }

    fn write(&self, package: &Package, library: &Library) -> Result<()> {
        let names = ["hardening".to_owned()].into_iter().chain((2..).map(|number| format!("hardening_{number}")));
        let (mut known, mut path) = (Vec::new(), PathBuf::new());
        for name in names {
            path = package.root.join("tests").join(&name).with_extension("rs");
            if path.symlink_metadata().is_err() && !path.with_extension("").exists() {
                break;
            }
            known.extend(bodies(&text::read(&path).unwrap_or_default()));
        }
        let formatted = bodies(&render(&Vec::from_iter(&self.tests), package));
        let tests: Vec<_> =
            self.tests.iter().zip(formatted).filter(|(_, body)| !known.contains(body)).map(|(test, _)| test).collect();
        if tests.is_empty() {
            println!("the package has these tests already\nnext: run the mutants again");
            return Ok(());
        }
        create(&path, &tests, package, library).with_context(|| format!("could not write {}", path.display()))?;
        println!("wrote {} to {}", counted(tests.len(), "test"), path.display());
        declare(&path, package)?;
        println!("next: check that each pins what you mean the code to do, then run the mutants again");
        Ok(())
    }
}

/// Of each function, whatever its layout.
fn bodies(code: &str) -> Vec<String> {
    let items = syn::parse_file(code).map(|file| file.items).unwrap_or_default();
    let body =
        |item| if let syn::Item::Fn(test) = item { Some(test.block.to_token_stream().to_string()) } else { None };
    items.into_iter().filter_map(body).collect()
}

fn create(path: &Path, tests: &[&Test], package: &Package, library: &Library) -> Result<()> {
    let gates: String =
        library.chosen_features()?.iter().map(|feature| format!("#![cfg(feature = {feature:?})]\n")).collect();
    let content =
        [HEADING, &gates, "\n", &preamble(&library.target.name, &library.target.edition), &render(tests, package)];
    let content = content.concat().replace('\n', text::line_ending(&text::read(&library.target.root)?));
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    Ok(fs::File::create_new(path)?.write_all(content.as_bytes())?)
}

/// Where cargo does not look for tests.
fn declare(path: &Path, package: &Package) -> Result<()> {
    if Choice::of(package.manifest()).find(None)?.targets.iter().any(|target| target.root == path) {
        return Ok(());
    }
    let (manifest, name) = (text::read(&package.manifest())?, path.file_stem().unwrap_or_default().display());
    let longer =
        manifest.clone() + &format!("\n[[test]]\nname = \"{name}\"\n").replace('\n', text::line_ending(&manifest));
    if text::split_mark(&longer).1.parse::<DocumentMut>().is_err() {
        eprintln!("note: cargo does not look for this package's tests; list `{name}` under `test` in Cargo.toml");
        return Ok(());
    }
    text::replace(&package.manifest(), &longer)?;
    println!("added it to {} as a `[[test]]`", package.manifest().display());
    Ok(())
}
