//! The language of rules, without a compiler.

mod code;
mod errors;
mod sql;

use mutandis_rules::edit::Point;
use mutandis_rules::{Error, FILE_NAME, Function, Rules};

fn load(text: &str) -> Result<Rules, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(FILE_NAME), text).unwrap();
    Rules::load(folder.path(), &|_| None)
}

/// The body of a function after each edit that the rules make to it.
fn edits(rules: &Rules, body: &str) -> Vec<String> {
    let source = format!("fn f() {{\n{body}\n}}");
    let function: syn::ItemFn = syn::parse_str(&source).unwrap();
    let start = Point { line: 2, column: 1 };
    let offset = |at: Point| {
        (0..=body.len()).find(|&end| body.get(..end).is_some_and(|before| start.past(before) == at)).unwrap()
    };
    let findings = rules.find(Function { file: "lib.rs".as_ref(), signature: &function.sig, body: &function.block });
    let edited = findings.mutations.iter().map(|mutation| {
        let [(from, to, text)] = &mutation.edit.splices[..] else { panic!("an edit is one splice") };
        [&body[..offset(from.point())], text, &body[offset(to.point())..]].concat()
    });
    edited.collect()
}
