//! Adds the dependencies, the feature and the test target to a manifest, and keeps the rest as it is.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, Value, value};

use crate::package::Package;
use crate::text;

const VERSION: &str = concat!(env!("CARGO_PKG_VERSION_MAJOR"), ".", env!("CARGO_PKG_VERSION_MINOR"));

/// Where the user's package gets mutandis from.
#[derive(PartialEq)]
pub enum Origin {
    Registry,
    Checkout(PathBuf),
    Git(String),
}

impl Origin {
    /// By default, the checkout that this program was built from, if it is still there.
    pub fn choose(source: Option<&str>) -> Result<Self> {
        let checkout = |path: &Path| {
            let whole =
                ["macros", "runtime", "harness"].iter().all(|part| path.join(part).join("Cargo.toml").is_file());
            path.canonicalize().ok().filter(|_| whole).map(Self::Checkout)
        };
        match source {
            None => Ok(checkout(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")).unwrap_or(Self::Registry)),
            Some("crates.io") => Ok(Self::Registry),
            Some(url) if url.contains("://") => Ok(Self::Git(url.into())),
            Some(path) => checkout(path.as_ref())
                .with_context(|| format!("`{path}` is neither a checkout of mutandis nor a git URL with a scheme")),
        }
    }

    fn dependency(&self, folder: &str) -> InlineTable {
        let mut dependency = InlineTable::from_iter([("version", VERSION)]);
        match self {
            Self::Registry => None,
            Self::Checkout(root) => dependency.insert("path", root.join(folder).to_string_lossy().as_ref().into()),
            Self::Git(url) => dependency.insert("git", url.into()),
        };
        dependency.insert("optional", true.into());
        dependency
    }
}

fn table<'a>(document: &'a mut DocumentMut, name: &str) -> Result<&'a mut dyn TableLike> {
    document
        .entry(name)
        .or_insert_with(toml_edit::table)
        .as_table_like_mut()
        .with_context(|| format!("`{name}` is not a table"))
}

/// `None` if the manifest is set up already.
pub fn set_up(manifest: &str, package: &Package, origin: &Origin) -> Result<Option<String>> {
    let (mark, original) = text::split_mark(manifest);
    let mut document: DocumentMut = original.parse()?;
    let before = document.to_string();
    // New tables go after the comments that end the file.
    let (trailing, tables) = (document.trailing().clone(), document.len());
    let mut wanted = Vec::new();
    for (name, folder) in [("mutandis", "runtime"), ("mutandis-harness", "harness")] {
        let dependency =
            table(&mut document, "dependencies")?.entry(name).or_insert_with(|| value(origin.dependency(folder)));
        wanted
            .extend((dependency.get("optional").and_then(Item::as_bool) == Some(true)).then(|| format!("dep:{name}")));
        wanted.extend((name == "mutandis").then(|| "mutandis/enabled".to_owned()));
    }
    let feature =
        table(&mut document, "features")?.entry("mutation").or_insert_with(|| value(Array::from_iter(&wanted)));
    let feature = feature.as_array_mut().context("the feature `mutation` is not a list")?;
    ensure!(
        feature.iter().any(|entry| entry.as_str().is_some_and(|entry| entry.contains("mutandis"))),
        "the package has a feature `mutation` of its own; rename it first"
    );
    wanted.retain(|entry| !feature.iter().any(|present| present.as_str() == Some(entry)));
    feature.extend(wanted);
    add_test_target(&mut document, package)?;
    let first_new = document.iter_mut().nth(tables).and_then(|(_, item)| match item {
        Item::ArrayOfTables(tables) => tables.get_mut(0),
        item => item.as_table_mut(),
    });
    if let (Some(first_new), Some(comments)) = (first_new, trailing.as_str().filter(|comments| comments.contains('#')))
    {
        first_new.decor_mut().set_prefix(format!("{}\n\n", comments.trim_end()));
        document.set_trailing("");
    }
    let after = document.to_string();
    Ok((after != before).then(|| format!("{mark}{}", with_endings_of(original, &after))))
}

pub fn is_harness_target(target: &dyn TableLike) -> bool {
    target.get("name").and_then(Item::as_str) == Some("mutation")
}

fn add_test_target(document: &mut DocumentMut, package: &Package) -> Result<()> {
    // In edition 2015, naming one test stops cargo from finding the others.
    if package.is_edition_2015 && !document.contains_key("test") {
        table(document, "package")?.entry("autotests").or_insert(value(true));
    }
    let fields = [
        ("name", Value::from("mutation")),
        ("harness", false.into()),
        ("required-features", Array::from_iter(["mutation"]).into()),
    ];
    match document.entry("test").or_insert_with(toml_edit::array) {
        Item::ArrayOfTables(targets) if targets.iter().any(|target| is_harness_target(target)) => {}
        Item::ArrayOfTables(targets) => targets.push(Table::from_iter(fields)),
        Item::Value(Value::Array(targets))
            if targets.iter().filter_map(Value::as_inline_table).any(|target| is_harness_target(target)) => {}
        Item::Value(Value::Array(targets)) => targets.push(InlineTable::from_iter(fields)),
        _ => bail!("`test` is not a list of targets"),
    }
    Ok(())
}

/// `toml_edit` writes every line ending as LF. An old line gets its own ending back, and a new one the file's first.
fn with_endings_of(original: &str, edited: &str) -> String {
    let mut old_lines = original.split_inclusive('\n').peekable();
    let restore = |line: &str| match old_lines.next_if(|old| old.ends_with('\n') && old.lines().next() == Some(line)) {
        Some(old) => old.to_owned(),
        None => format!("{line}{}", text::line_ending(original)),
    };
    edited.lines().map(restore).collect()
}
