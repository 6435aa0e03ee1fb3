//! Sites that `cargo mutandis run` took out because they did not compile.
//!
//! A site's key is one line: file, function, operator, the text of its source line, and a count
//! among equal ones. It therefore survives edits elsewhere.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use quote::quote;

use super::edit::Point;
use super::source;

const FILE_NAME: &str = "mutandis-withdrawn.txt";

/// Names a file of more keys, which the subcommand is trying out. It then reads the key of every
/// site from the compiler's standard error.
const TRIAL_VARIABLE: &str = "MUTANDIS_TRY_WITHDRAWING";

pub struct Withdrawn {
    path: PathBuf,
    keys: HashSet<String>,
    announce: bool,
    /// The file and the function.
    prefix: String,
    body: (Point, Point),
    lines: Vec<String>,
    seen: HashMap<String, usize>,
}

impl Withdrawn {
    /// `None` in the usual case, where keys are of no use.
    pub fn load(file: &Path, function: &str, body: (Point, Point)) -> Option<Self> {
        let root = source::package_root();
        let path = root.join(FILE_NAME);
        let trial = std::env::var_os(TRIAL_VARIABLE).map(PathBuf::from);
        let announce = trial.is_some();
        if !announce && !path.exists() {
            return None;
        }
        let lines = |path: &Path| -> Vec<String> {
            std::fs::read_to_string(path)
                .unwrap_or_default()
                .lines()
                .map(|line| line.trim().replace('\t', " "))
                .collect()
        };
        let absolute = std::path::absolute(file).unwrap_or_default();
        let relative = absolute.strip_prefix(&root).unwrap_or(file).to_string_lossy().replace('\\', "/");
        let keys = trial.iter().chain([&path]).flat_map(|path| lines(path)).collect();
        let prefix = format!("{relative} | {function}");
        Some(Self { path, keys, announce, prefix, body, lines: lines(file), seen: HashMap::new() })
    }

    pub fn holds_function(&mut self) -> bool {
        self.holds(format!("{} | *", self.prefix), self.body)
    }

    pub fn holds_site(&mut self, operator: &str, extent: (Point, Point), anchor: Point) -> bool {
        let line: String = self.lines.get(anchor.line - 1).into_iter().flat_map(|line| line.chars()).take(80).collect();
        let key = format!("{} | {operator} | {line}", self.prefix);
        let count = self.seen.entry(key.clone()).or_default();
        *count += 1;
        let key = format!("{key} | {count}");
        self.holds(key, extent)
    }

    fn holds(&self, key: String, (start, end): (Point, Point)) -> bool {
        if self.announce {
            let (first, last) = (self.body.0.line, self.body.1.line);
            let line = format!(
                "mutandis-site {first} {last} {} {} {} {} {key}\n",
                start.line, start.column, end.line, end.column
            );
            eprint!("{line}");
        }
        self.keys.contains(&key)
    }

    /// Makes cargo build again when the keys change.
    pub fn dependency(&self) -> TokenStream {
        let path = self.path.to_str().filter(|_| self.path.exists()).into_iter();
        quote! {
            #(const _: &[::core::primitive::u8] = ::core::include_bytes!(#path);)*
            const _: ::core::option::Option<&::core::primitive::str> = ::core::option_env!(#TRIAL_VARIABLE);
        }
    }
}
