//! Comments such as `// mutandis: skip(boundary) reason`, which take mutants out of the score.

use std::ops::RangeInclusive;

use crate::error::{Error, Result};
use crate::lexer::{self, Kind, Token};
use crate::mutants::{Catalogue, Mutant};
use crate::report::Warning;
use crate::spelling;

const MARK: &str = "mutandis:";

/// Each operator with its family.
pub type Operators = &'static [(&'static str, &'static str)];

struct Comment<'a> {
    line: usize,
    covers: RangeInclusive<usize>,
    verb: &'a str,
    /// Operators, families or ids. With none, it means all.
    names: Vec<&'a str>,
    reason: &'a str,
}

#[derive(Default)]
pub struct Silences {
    /// For each mutant of the catalogue.
    pub reasons: Vec<Option<String>>,
    pub stale: Vec<Warning>,
}

impl<'a> Comment<'a> {
    /// `None` for any other token.
    fn read(tokens: &[Token<'a>], place: usize) -> Option<std::result::Result<Self, String>> {
        let token = Some(tokens[place]).filter(|token| token.kind == Kind::Comment)?;
        let text = token.text[2..].trim_end_matches("*/").trim().strip_prefix(MARK)?.trim_start();
        let is_code = |other: &&Token| other.kind != Kind::Comment;
        let trails = tokens[..place].iter().rfind(is_code).is_some_and(|code| code.last_line == token.line);
        let last = if trails { None } else { lexer::end_of_statement(&tokens[place..]) };
        let (verb, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()));
        if !["skip", "equivalent"].contains(&verb) {
            return Some(Err(format!(
                "unknown word `{verb}`: {}",
                spelling::suggestion(verb, &["skip", "equivalent"])
            )));
        }
        let (names, reason) = match rest.trim_start().strip_prefix('(').map(|list| list.split_once(')')) {
            None => (Vec::new(), rest),
            Some(Some((list, reason))) if !list.trim().is_empty() => (list.split(',').map(str::trim).collect(), reason),
            Some(_) => return Some(Err(format!("expected operators or ids in parentheses, as in `{verb}(boundary)`"))),
        };
        let reason = reason.trim_start_matches([' ', '\t', ':', '-']);
        Some(Ok(Self { line: token.line, covers: token.line..=last.unwrap_or(token.line), verb, names, reason }))
    }

    fn explanation(&self) -> String {
        let what = if self.verb == "skip" { "skipped" } else { "marked equivalent" };
        let reason = if self.reason.is_empty() { String::new() } else { format!(": {}", self.reason) };
        format!("{what} by the comment on line {}{reason}", self.line)
    }
}

fn is_named(mutant: &Mutant, name: &str, operators: Operators) -> bool {
    name == mutant.id || name == mutant.operator || operators.contains(&(&mutant.operator, name))
}

fn staleness(name: Option<&str>, covered: &[Mutant]) -> String {
    let present = crate::order::tally(covered.iter().map(|mutant| &*mutant.operator).collect());
    let present: Vec<_> = present.into_iter().map(|(operator, _)| operator).collect();
    match name.filter(|_| !present.is_empty()) {
        Some(name) => format!("`{name}` in this comment matches no mutant: {}", spelling::suggestion(name, &present)),
        None => "this comment matches no mutant in this build: move it or remove it".into(),
    }
}

impl Silences {
    pub fn of(catalogue: &Catalogue, operators: Operators) -> Result<Self> {
        let mutants = &catalogue.mutants;
        let mut silences = Self { reasons: vec![None; mutants.len()], ..Self::default() };
        for (file, source) in catalogue.sources.iter().filter(|(_, source)| source.text.contains(MARK)) {
            let tokens = lexer::tokens(&source.text);
            let first_from =
                |line| mutants.partition_point(|mutant| (&mutant.file, mutant.location.0.line) < (file, line));
            for place in 0..tokens.len() {
                let Some(comment) = Comment::read(&tokens, place) else { continue };
                let comment = comment
                    .map_err(|cause| Error::Usage(format!("{file}:{}: bad comment: {cause}", tokens[place].line)))?;
                let covered = first_from(*comment.covers.start())..first_from(comment.covers.end() + 1);
                let names = comment.names.iter().copied().map(Some);
                for name in names.chain(comment.names.is_empty().then_some(None)) {
                    let matches = |&place: &usize| name.is_none_or(|name| is_named(&mutants[place], name, operators));
                    let matching: Vec<_> = covered.clone().filter(matches).collect();
                    if matching.is_empty() {
                        let text = staleness(name, &mutants[covered.clone()]);
                        silences.stale.push(Warning { file: file.clone(), line: comment.line, text });
                    }
                    matching.into_iter().for_each(|place| silences.reasons[place] = Some(comment.explanation()));
                }
            }
        }
        Ok(silences)
    }
}
