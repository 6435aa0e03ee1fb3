//! Which mutants a run is about.

mod affected;
mod changes;
mod diff;
mod files;
pub mod git;

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::mutants::Mutant;
use crate::progress::say;
use crate::report::IN_ANOTHER_SHARD;
use crate::session::Session;

pub enum Change {
    Since(String),
    Diff(PathBuf),
    /// A diff on standard input.
    Piped,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Shard {
    /// From 1.
    pub number: usize,
    pub count: usize,
}

pub struct Scope {
    pub change: Option<Change>,
    pub affected: bool,
    pub files: Vec<String>,
    pub excluded: Vec<String>,
    pub only_undetected: bool,
    pub shard: Option<Shard>,
}

#[derive(Clone, PartialEq)]
pub enum Choice {
    Judged,
    Silenced(String),
    LeftOut(&'static str),
}

impl Choice {
    /// Why the mutant is not judged.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Judged => None,
            Self::Silenced(reason) => Some(reason),
            Self::LeftOut(reason) => Some(reason),
        }
    }
}

impl Shard {
    pub fn parse(text: &str) -> Result<Self> {
        let numbers = || text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        let shard = numbers().filter(|&(number, count)| (1..=count).contains(&number));
        let refusal = || Error::Usage(format!("bad shard `{text}`: expected K/N with K from 1 to N, as in `1/4`"));
        shard.map(|(number, count)| Self { number, count }).ok_or_else(refusal)
    }
}

/// A choice for each mutant of the catalogue.
pub fn choose(session: &Session) -> Result<Vec<Choice>> {
    let (arguments, mutants) = (session.arguments, &session.catalogue.mutants);
    let scope = &arguments.scope;
    let mut choices = vec![Choice::Judged; mutants.len()];
    let mut keep = |reason, is_kept: &mut dyn FnMut(usize, &Mutant) -> bool| {
        for (place, (choice, mutant)) in choices.iter_mut().zip(mutants).enumerate() {
            if *choice == Choice::Judged && !is_kept(place, mutant) {
                *choice = Choice::LeftOut(reason);
            }
        }
    };
    // Other filters may be meant for the ordinary tests.
    for filter in arguments.filters.iter().filter(|filter| filter.ends_with(".rs")) {
        if !session.catalogue.sources.keys().any(|file| file.contains(filter)) {
            files::chosen(std::slice::from_ref(filter), session)?;
        }
    }
    let (files, excluded) = (files::chosen(&scope.files, session)?, files::excluded(&scope.excluded, session)?);
    keep("filtered out", &mut |_, mutant| {
        arguments.selects(&mutant.name())
            && (scope.files.is_empty() || files.contains(&mutant.file))
            && !excluded.contains(&mutant.file)
    });
    if let Some(change) = &scope.change {
        let changes = changes::Changes::read(change, session.project)?
            .follow_links(session.catalogue.sources.keys(), session.project);
        let widened = scope.affected.then(|| affected::mutants(&changes, session)).transpose()?;
        keep("outside the change", &mut |place, mutant| {
            widened.as_ref().is_some_and(|widened| widened[place])
                || changes.touch(&mutant.file, mutant.location.0.line..=mutant.location.1.line)
        });
    }
    if scope.only_undetected {
        if session.history.is_empty() {
            say("no earlier run has detected anything, so every mutant is judged");
        }
        let gone = session.history.lost_killers(&session.tests);
        keep("detected by an earlier run", &mut |_, mutant| {
            session.history.killer(mutant).is_none_or(|killer| gone.contains(killer))
        });
    }
    let mut judged = 0;
    for (choice, silence) in
        choices.iter_mut().zip(&session.silences.reasons).filter(|(choice, _)| **choice == Choice::Judged)
    {
        if let Some(reason) = silence {
            *choice = Choice::Silenced(reason.clone());
            continue;
        }
        // Neighbours cost alike, so dealing them out evens the shards.
        if scope.shard.is_some_and(|shard| judged % shard.count != shard.number - 1) {
            *choice = Choice::LeftOut(IN_ANOTHER_SHARD);
        }
        judged += 1;
    }
    Ok(choices)
}
