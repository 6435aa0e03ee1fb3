//! The files that the user names. A pattern that names none is an error, since CI would pass on it.

use std::collections::HashSet;

use crate::cargo::{Package, Project};
use crate::error::{Error, Result};
use crate::session::Session;

/// Whether the pattern names the file or a folder above it.
fn is_within(file: &str, pattern: &str) -> bool {
    let (file, pattern) = (format!("{file}/"), pattern.replace('\\', "/").replace("**/", "*"));
    let pattern = format!("{}/", pattern.trim_start_matches("./").trim_end_matches('/'));
    let mut parts = pattern.split('*');
    let rest = file.strip_prefix(parts.next().unwrap_or_default());
    rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

/// A pattern may start from the workspace, from the file's package, or from the top.
fn names(pattern: &str, file: &str, package: &Package, project: &Project) -> bool {
    let inside = file.strip_prefix(&format!("{}/", project.relative(&package.root)));
    let whole = format!("{}/{file}", project.origin.workspace_root.display());
    [file, inside.unwrap_or(file), &whole].iter().any(|spelling| is_within(spelling, pattern))
}

/// The annotated files that the patterns name. One may instead name a file of a member that `excuses` it.
fn named<'a>(
    patterns: &[String],
    session: &'a Session,
    excuses: &dyn Fn(&Package) -> bool,
) -> Result<HashSet<&'a String>> {
    let (project, annotated) = (session.project, || session.catalogue.sources.keys());
    let is_excused = |pattern| {
        project.snapshot().0.keys().filter(|file| file.extension().is_some_and(|kind| kind == "rs")).any(|file| {
            let path = project.workspace_root.join(file);
            let around = project.members.iter().filter(|member| path.starts_with(&member.root));
            let owner = around.max_by_key(|member| &member.root);
            owner.is_some_and(|owner| excuses(owner) && names(pattern, &project.relative(file), owner, project))
        })
    };
    let mut named = HashSet::new();
    for pattern in patterns {
        let mut matching = annotated().filter(|file| names(pattern, file, &project.package, project)).peekable();
        if matching.peek().is_none() && !is_excused(pattern) {
            let example = annotated().next().cloned().unwrap_or_default();
            return Err(Error::NoSuchFile { pattern: pattern.clone(), example });
        }
        named.extend(matching);
    }
    Ok(named)
}

/// Every member of a workspace is given the same patterns.
pub fn chosen<'a>(patterns: &[String], session: &'a Session) -> Result<HashSet<&'a String>> {
    named(patterns, session, &|owner| owner.is_set_up && owner.id != session.project.package.id)
}

/// What is excluded may have no mutants in this build.
pub fn excluded<'a>(patterns: &[String], session: &'a Session) -> Result<HashSet<&'a String>> {
    named(patterns, session, &|_| true)
}
