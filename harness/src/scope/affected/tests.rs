//! Finds the tests that a change to one file has changed.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::outline::Item;
use crate::lexer::{self, Kind, Token};
use crate::scope::changes::Changes;
use crate::suite::Test;

pub struct ChangedTests<'a> {
    file: &'a str,
    names: HashSet<&'a str>,
    pub docs: Vec<RangeInclusive<usize>>,
}

impl<'a> ChangedTests<'a> {
    /// `code` is `tokens` without the comments.
    pub fn find(
        file: &'a str,
        [tokens, code]: [&[Token<'a>]; 2],
        items: &[Item<'a>],
        annotated: &HashSet<&str>,
        changes: &Changes,
    ) -> Self {
        let mut names = changed_names(file, code, items, changes);
        spread(&mut names, items, annotated);
        Self { file, names, docs: changed_docs(file, tokens, changes) }
    }

    /// `roots` are the files at the roots of the test binaries. Each holds no test of another.
    pub fn include(&self, test: &Test, roots: &HashSet<&str>) -> bool {
        match place_of_doctest(test) {
            Some((file, line)) => file == self.file && self.docs.iter().any(|lines| lines.contains(&line)),
            None => {
                let may_be_here = self.file == test.source || !roots.contains(self.file);
                may_be_here && test.name.split("::").any(|part| self.names.contains(part))
            }
        }
    }
}

/// The changed functions, constants, and first arguments of macro calls.
fn changed_names<'a>(file: &str, code: &[Token<'a>], items: &[Item<'a>], changes: &Changes) -> HashSet<&'a str> {
    let mut names: HashSet<_> =
        items.iter().filter(|item| changes.touch(file, item.lines.clone())).map(|item| item.name).collect();
    // A test may come from a macro call, or rest on a constant.
    let mut start = 0;
    while let Some(last) = lexer::end_of_statement(&code[start..]).or_else(|| Some(code.get(start)?.line)) {
        let (line, end) = (code[start].line, code.partition_point(|token| token.line <= last));
        let statement = &code[start..end];
        if statement.iter().any(|token| token.text == "fn") {
            start = code.partition_point(|token| token.line <= line);
            start = items
                .iter()
                .find(|item| item.lines.contains(&line))
                .map_or(start, |item| code.partition_point(|token| token.line <= *item.lines.end()));
            continue;
        }
        if changes.touch(file, line..=last) && !statement.iter().take(2).any(|token| token.text == "use") {
            let defined = statement.windows(2).filter(|pair| ["const", "static", "(", "!"].contains(&pair[0].text));
            names.extend(defined.map(|pair| pair[1]).filter(|name| name.kind == Kind::Word).map(|name| name.text));
        }
        start = end;
    }
    names
}

/// Adds the test code that uses a changed helper. Annotated functions pass nothing on, or one edit would bring in every test.
fn spread<'a>(names: &mut HashSet<&'a str>, items: &[Item<'a>], annotated: &HashSet<&str>) {
    names.retain(|name| !annotated.contains(name));
    let uses = |item: &&Item, names: &HashSet<&str>| item.mentions.iter().any(|mention| names.contains(mention.name));
    while let Some(user) = items
        .iter()
        .filter(|item| !names.contains(item.name) && !annotated.contains(item.name))
        .find(|item| uses(item, names))
    {
        names.insert(user.name);
    }
}

/// The lines of each doc comment that changed.
fn changed_docs(file: &str, tokens: &[Token], changes: &Changes) -> Vec<RangeInclusive<usize>> {
    let is_doc = |token: &Token| token.text.starts_with("///") || token.text.starts_with("//!");
    let blocks = tokens.chunk_by(|one, other| is_doc(one) && is_doc(other)).filter(|block| is_doc(&block[0]));
    blocks
        .map(|block| block[0].line..=block[block.len() - 1].line)
        .filter(|lines| changes.touch(file, lines.clone()))
        .collect()
}

/// The file and the line in a name such as `src/lib.rs - parse (line 7)`.
fn place_of_doctest(test: &Test) -> Option<(String, usize)> {
    let line = test.name.rsplit_once("(line ")?.1.strip_suffix(')')?.parse().ok()?;
    Some((test.name.split_once(" - ")?.0.replace('\\', "/"), line))
}
