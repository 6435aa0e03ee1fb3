//! The fixed sets of changes. A model wrote them, without sight of the search that they measure.
//!
//! Each crate has a file of `[[regression]]` and `[[refactor]]` tables. A table is one edit, or holds several as `edit`:
//!
//! - `file`, `old` and `new`: `old` occurs once in `file`, and ` … ` in it stands for the text up to what follows.
//! - `after`: text that occurs once. The first `old` after it is meant.
//! - `everywhere`: every `old` is meant.
//!
//! A regression's `witness` is the body of a test, with the crate's public items in scope.

use mutandis_tests::Project;
use toml_edit::{DocumentMut, Item, Table};

pub struct Change {
    pub name: String,
    /// Only a regression has one.
    pub witness: Option<String>,
    edits: Vec<Table>,
}

pub fn changes(package: &str) -> Vec<Change> {
    let text = match package {
        "strsim" => include_str!("strsim.toml"),
        "semver" => include_str!("semver.toml"),
        "humantime" => include_str!("humantime.toml"),
        _ => panic!("there are sets for strsim, semver and humantime only"),
    };
    let document: DocumentMut = text.parse().unwrap();
    let of_kind = |kind: &'static str| {
        document[kind].as_array_of_tables().unwrap().iter().zip(1..).map(move |(table, number)| Change {
            name: format!("{kind}_{number:02}"),
            witness: (kind == "regression").then(|| table["witness"].as_str().unwrap().into()),
            edits: match table.get("edit").and_then(Item::as_array_of_tables) {
                Some(edits) => edits.iter().cloned().collect(),
                None => vec![table.clone()],
            },
        })
    };
    of_kind("regression").chain(of_kind("refactor")).collect()
}

impl Change {
    pub fn apply(&self, project: &Project) {
        for edit in &self.edits {
            let field = |name| edit[name].as_str().unwrap();
            let (old, new, mut code) = (field("old"), field("new"), project.read(field("file")));
            if edit.contains_key("everywhere") {
                assert!(code.contains(old), "{}: no {old:?}", self.name);
                code = code.replace(old, new);
            } else {
                let (first, last) = old.split_once(" … ").unwrap_or((old, ""));
                let landmark = edit.get("after").and_then(Item::as_str).unwrap_or(first);
                assert_eq!(code.matches(landmark).count(), 1, "{}: occurrences of {landmark:?}", self.name);
                let find = |text, from: usize| {
                    from + code[from..].find(text).unwrap_or_else(|| panic!("{}: no {text:?}", self.name))
                };
                let start = find(first, find(landmark, 0));
                let end = find(last, start + first.len()) + last.len();
                code.replace_range(start..end, new);
            }
            project.write(field("file"), code);
        }
    }
}
