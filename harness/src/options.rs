//! Each option of the harness, and the places that can set it: the command line, then a variable,
//! then the package's settings, then the workspace's.

use std::collections::HashMap;
use std::path::Path;

use mutandis_protocol::BOARD_VARIABLE;

use crate::error::{Error, Result};
use crate::json::Part;
use crate::spelling;

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    One(&'static str),
    /// With the name of its variable and its setting, which hold a list.
    Many(&'static str, &'static str),
}

struct Spec {
    flag: &'static str,
    takes: Takes,
    /// False for what concerns one run.
    is_setting: bool,
    help: &'static str,
}

const fn setting(flag: &'static str, takes: Takes, help: &'static str) -> Spec {
    Spec { flag, takes, is_setting: true, help }
}

const fn of_a_run(flag: &'static str, takes: Takes, help: &'static str) -> Spec {
    Spec { flag, takes, is_setting: false, help }
}

#[rustfmt::skip]
const SPECS: &[Spec] = {
    use Takes::*;
    &[
        of_a_run("since", One("REF"), "Keep to the lines changed since the merge base with REF"),
        of_a_run("in-diff", One("FILE"), "Keep to the lines that a unified diff changes; `-` reads standard input"),
        of_a_run("affected", Nothing, "Widen those to callers, callees and what changed tests reach"),
        setting("file", Many("PATH", "files"), "Keep to this file or folder; `*` matches anything"),
        setting("exclude", Many("PATH", "exclude"), "Leave out this file or folder"),
        of_a_run("only-undetected", Nothing, "Leave out what earlier runs detected"),
        of_a_run("shard", One("K/N"), "Take the Kth of N parts, from 1"),
        setting("min-score", One("PERCENT"), "Pass with undetected mutants, if the score is this high"),
        of_a_run("accept", Nothing, "Record the undetected mutants in mutandis-known.txt, so that only new ones fail"),
        setting("brief", Nothing, "Print one line for each undetected mutant, and the summary"),
        setting("matrix", Nothing, "Find every test that detects each mutant, and the tests that detect none"),
        setting("report", Many("FORMAT", "reports"), "Also give `github`, `markdown`, `sarif` or `junit`"),
        setting("report-dir", One("DIR"), "Where the reports go [default: target/mutandis/PACKAGE]"),
        of_a_run("project-root", One("DIR"), "The folder that the report says its paths start from"),
        of_a_run("replay", One("ID"), "Run one mutant, and show the output of its tests; filters choose among them"),
        of_a_run("debugger", One("COMMAND"), "With --replay: start the first test under this, such as `rust-gdb`"),
        setting("no-doc", Nothing, "Judge by unit and integration tests only"),
        setting("test-package", Many("NAME", "test-packages"), "Judge by this workspace member's tests too"),
        setting("test-workspace", Nothing, "Judge by the tests of every member"),
        setting("allow-write", Many("PATH", "allow-write"), "Let the tests that need it write there"),
        setting("unconfined", Nothing, "Let the tests that need it write anywhere, under mutants too"),
        setting("backend", One("fork|spawn"), "How tests are started [default: fork where it is safe]"),
        setting("no-shortcuts", Nothing, "Run every test that reaches a mutant, in order, by itself and as it was built"),
    ]
};

const PREFIX: &str = "MUTANDIS_";

/// The options of libtest that take a value.
const WITH_VALUE: [&str; 6] = ["--test-threads", "--logfile", "--skip", "--color", "--format", "-Z"];

impl Spec {
    fn key(&self) -> &'static str {
        if let Takes::Many(_, key) = self.takes { key } else { self.flag }
    }

    fn variable(&self) -> String {
        format!("{PREFIX}{}", self.key().to_uppercase().replace('-', "_"))
    }

    /// An empty variable sets nothing, since that is what a workflow gives for a missing value.
    fn in_environment(&self) -> Result<Option<Vec<String>>> {
        let name = self.variable();
        let Some(text) = std::env::var(&name).ok().filter(|text| !text.trim().is_empty()) else { return Ok(None) };
        Ok(Some(match (self.takes, text.trim()) {
            (Takes::Nothing, "1" | "true") => vec![String::new()],
            (Takes::Nothing, "0" | "false") => Vec::new(),
            (Takes::Nothing, _) => return Err(Error::Usage(format!("{name} is `{text}`: expected `1` or `0`"))),
            _ if self.flag == "allow-write" => {
                std::env::split_paths(&text).map(|path| path.to_string_lossy().into_owned()).collect()
            }
            (Takes::Many(..), list) => list.split(',').map(|item| item.trim().into()).collect(),
            (Takes::One(_), value) => vec![value.into()],
        }))
    }

    fn in_settings(&self, value: Part) -> std::result::Result<Vec<String>, &'static str> {
        let (text, spelling) = (|value: Part| value.string().map(String::from), value.spelling());
        match self.takes {
            Takes::Nothing => {
                spelling.parse().map(|on: bool| vec![String::new(); on.into()]).or(Err("`true` or `false`"))
            }
            Takes::One("PERCENT") => spelling.parse().map(|number: f64| vec![number.to_string()]).or(Err("a number")),
            Takes::One(_) => text(value).map(|text| vec![text]).ok_or("a string"),
            Takes::Many(..) => {
                value.items().and_then(|list| list.into_iter().map(text).collect()).ok_or("a list of strings")
            }
        }
    }
}

/// A misspelt variable would silently turn a gate off.
fn check_variables() -> Result<()> {
    for name in
        std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(|name| name != BOARD_VARIABLE)
    {
        let nearest = name
            .strip_prefix(PREFIX)
            .and_then(|key| spelling::nearest(&key.replace('_', "-"), SPECS.iter().map(Spec::key)));
        let meant = SPECS.iter().find(|spec| Some(spec.key()) == nearest).map(Spec::variable);
        if let Some(meant) = meant.filter(|meant| *meant != name) {
            return Err(Error::Usage(format!("unknown variable {name}: did you mean {meant}?")));
        }
    }
    Ok(())
}

fn help() -> String {
    let line = |spec: &Spec| {
        let usage = match spec.takes {
            Takes::Nothing => format!("--{}", spec.flag),
            Takes::One(value) | Takes::Many(value, _) => format!("--{} <{value}>", spec.flag),
        };
        format!("      {usage:<24}{} [env: {}]\n", spec.help, spec.variable())
    };
    let lines: String = SPECS.iter().map(line).collect();
    format!("Each mutant is a test, named `FILE:LINE:COLUMN FUNCTION OPERATOR ID`.\n\nOptions of mutandis:\n{lines}")
}

pub struct Given {
    pub text: String,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    CommandLine,
    Variable,
    Package,
    Workspace,
}

#[derive(Default)]
pub struct Options {
    values: HashMap<&'static str, Vec<Given>>,
    pub filters: Vec<String>,
    pub for_libtest: Vec<String>,
}

impl Options {
    /// From the command line and the environment.
    pub fn parse(mut words: impl Iterator<Item = String>) -> Result<Self> {
        let mut options = Self { for_libtest: words.next().into_iter().collect(), ..Self::default() };
        while let Some(word) = words.next() {
            let (name, attached) =
                word.split_once('=').map_or((&*word, None), |(name, value)| (name, Some(value.to_owned())));
            let is_bare = attached.is_none();
            let value =
                || attached.or_else(|| words.next()).ok_or_else(|| Error::Usage(format!("`{name}` needs a value")));
            let flag = name.strip_prefix("--").unwrap_or_default();
            if let Some(spec) = SPECS.iter().find(|spec| spec.flag == flag) {
                let text = match spec.takes {
                    Takes::Nothing if is_bare => String::new(),
                    Takes::Nothing => return Err(Error::Usage(format!("`{name}` takes no value"))),
                    _ => value()?,
                };
                options.add(spec, [text], Place::CommandLine);
                continue;
            }
            match name {
                "--no-capture" | "--nocapture" => options.for_libtest.push("--nocapture".into()),
                "--help" | "-h" => {
                    println!("{}", help());
                    options.for_libtest.push(word);
                }
                _ if WITH_VALUE.contains(&name) => options.for_libtest.push(format!("{name}={}", value()?)),
                _ if !name.starts_with('-') => options.filters.push(word),
                _ => match spelling::nearest(flag, SPECS.iter().map(|spec| spec.flag)) {
                    Some(ours) => {
                        return Err(Error::Usage(format!("unknown option `{name}`: did you mean `--{ours}`?")));
                    }
                    None => options.for_libtest.push(word),
                },
            }
        }
        check_variables()?;
        for spec in SPECS {
            if let Some(texts) = spec.in_environment()?
                && (matches!(spec.takes, Takes::Many(..)) || !options.values.contains_key(spec.flag))
            {
                options.add(spec, texts, Place::Variable);
            }
        }
        Ok(options)
    }

    fn add(&mut self, spec: &Spec, texts: impl IntoIterator<Item = String>, place: Place) {
        let texts = texts.into_iter().filter(|text| !text.is_empty() || !matches!(spec.takes, Takes::Many(..)));
        self.values.entry(spec.flag).or_default().extend(texts.map(|text| Given { text, place }));
    }

    /// Takes what is still unset from a manifest's table.
    pub fn add_settings(&mut self, owner: Place, table: Part, folder: &Path) -> Result<()> {
        let kind = if owner == Place::Package { "package" } else { "workspace" };
        let place = format!("[{kind}.metadata.mutandis] of {}", folder.join("Cargo.toml").display());
        if table.spelling() == "null" {
            return Ok(());
        }
        let entries = table.members().ok_or_else(|| Error::Usage(format!("{place} must be a table")))?;
        for (key, value) in entries {
            let Some(spec) = SPECS.iter().find(|spec| spec.key() == key) else {
                let keys: Vec<_> = SPECS.iter().filter(|spec| spec.is_setting).map(Spec::key).collect();
                return Err(Error::Usage(format!(
                    "unknown key `{key}` in {place}: {}",
                    spelling::suggestion(key, &keys)
                )));
            };
            if !spec.is_setting {
                let instead = format!("give `--{key}` or set {}", spec.variable());
                return Err(Error::Usage(format!("`{key}` in {place} concerns one run: {instead}")));
            }
            let texts =
                spec.in_settings(value).map_err(|kind| Error::Usage(format!("`{key}` in {place} must be {kind}")))?;
            if !self.values.contains_key(spec.flag) {
                self.add(spec, texts, owner);
            }
        }
        Ok(())
    }

    pub fn all(&self, flag: &str) -> &[Given] {
        debug_assert!(SPECS.iter().any(|spec| spec.flag == flag));
        self.values.get(flag).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, flag: &str) -> bool {
        !self.all(flag).is_empty()
    }

    pub fn text(&self, flag: &str) -> Option<&str> {
        self.all(flag).last().map(|given| &*given.text)
    }

    pub fn texts(&self, flag: &str) -> Vec<String> {
        self.all(flag).iter().map(|given| given.text.clone()).collect()
    }
}
