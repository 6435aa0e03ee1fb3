//! Widens a change to its callers and callees, and to what changed tests reach.

mod calls;
mod outline;
mod tests;

use std::collections::{HashMap, HashSet};

use super::changes::Changes;
use crate::error::Result;
use crate::lexer::{self, Kind};
use crate::session::Session;
use crate::suite::Test;
use outline::short;
use tests::ChangedTests;

/// Says for each mutant of the catalogue whether the change affects it.
pub fn mutants(changes: &Changes, session: &Session) -> Result<Vec<bool>> {
    let project = session.project;
    let functions: Vec<_> =
        session.functions.iter().map(|function| (function, project.relative(function.file.as_ref()))).collect();
    let read = |file: &String| std::fs::read_to_string(project.origin.workspace_root.join(file)).unwrap_or_default();
    let texts: HashMap<_, _> =
        changes.files().chain(session.catalogue.sources.keys()).map(|file| (file, read(file))).collect();
    let (mut outlines, mut changed_tests) = (HashMap::new(), Vec::new());
    for (&file, text) in &texts {
        let tokens = lexer::tokens(text);
        let code: Vec<_> = tokens.iter().copied().filter(|token| token.kind != Kind::Comment).collect();
        let items = outline::items(&code);
        if changes.has(file) {
            let annotated = functions.iter().filter(|(_, own)| own == file).map(|(function, _)| short(&function.name));
            changed_tests.push(ChangedTests::find(file, [&tokens, &code], &items, &annotated.collect(), changes));
        }
        outlines.insert(file, items);
    }

    let tests: HashSet<_> = session.tests.iter().map(|test| short(&test.name)).collect();
    let annotated = functions.iter().map(|(function, file)| {
        let mut items = outlines.get(file).into_iter().flatten();
        (*function, items.rfind(|item| item.lines.contains(&function.body.0.line)))
    });
    let annotated: Vec<_> = annotated.collect();
    let is_annotated = |item| annotated.iter().any(|&(_, own)| own.is_some_and(|own| std::ptr::eq(own, item)));
    let changed =
        outlines.iter().flat_map(|(file, items)| items.iter().filter(|item| changes.touch(file, item.lines.clone())));
    let changed: Vec<_> = changed.filter(|&item| !tests.contains(item.name) || is_annotated(item)).collect();
    let related = calls::related(&annotated, &changed);

    let roots: HashSet<_> = session.tests.iter().map(|test| &*test.source).collect();
    let is_changed = |test: &Test| changed_tests.iter().any(|changed| changed.include(test, &roots));
    let mut baselines = Vec::new();
    if session.tests.iter().any(is_changed) {
        baselines.push(session.baseline()?);
    }
    if changed_tests.iter().any(|changed| !changed.docs.is_empty()) {
        baselines.extend(session.doctest_baseline()?);
    }
    let flags: Vec<Vec<_>> = baselines
        .iter()
        .map(|baseline| baseline.tests.iter().map(|probed| is_changed(&probed.test)).collect())
        .collect();
    let gone = session.history.lost_killers(&session.tests);
    let affected = session.catalogue.mutants.iter().map(|mutant| {
        let mut juries = baselines.iter().zip(&flags);
        mutant.switches.iter().any(|switch| related[switch.function])
            || session.history.killer(mutant).is_some_and(|killer| gone.contains(killer))
            || juries.any(|(baseline, flags)| baseline.reaching(mutant).iter().any(|reach| flags[reach.test]))
    });
    Ok(affected.collect())
}
