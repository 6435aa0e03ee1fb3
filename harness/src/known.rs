//! The committed list of undetected mutants that a project lives with for now.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use crate::cargo::Project;
use crate::error::{Context, Error, Result};
use crate::files;
use crate::progress::say;
use crate::report::{Report, text};

pub const FILE_NAME: &str = "mutandis-known.txt";
const VERSION: &str = "version 1";
const HEADING: &str = "# Undetected mutants that do not fail a run. `--accept` updates this file; commit it.";

pub struct Known {
    path: PathBuf,
    /// `None` if there is no file.
    text: Option<String>,
    ids: HashSet<String>,
}

/// What a line says, if it is not blank or a comment.
fn content(line: &str) -> Option<&str> {
    Some(line.trim_start_matches('\u{feff}').trim()).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn id_of(entry: &str) -> Option<&str> {
    entry.split_whitespace().next().filter(|id| id.len() == 12 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

impl Known {
    pub fn read(project: &Project) -> Result<Self> {
        let path = project.original(&project.package.root).join(FILE_NAME);
        let text = path.exists().then(|| std::fs::read_to_string(&path)).transpose();
        let text = text.context(format_args!("read {}", path.display()))?;
        let refuse = |line, cause: String| Error::Usage(format!("{}:{line}: {cause}", path.display()));
        let lines = (1..).zip(text.iter().flat_map(|text| text.lines()));
        let mut lines = lines.filter_map(|(number, line)| Some((number, content(line)?)));
        if let Some((line, found)) = lines.next().filter(|(_, first)| !first.split_whitespace().eq(VERSION.split(' ')))
        {
            let next = if found.starts_with("version") { "; a newer mutandis may have written it" } else { "" };
            return Err(refuse(line, format!("expected `{VERSION}`, found `{found}`{next}")));
        }
        let id = |(line, entry)| {
            id_of(entry)
                .map(String::from)
                .ok_or_else(|| refuse(line, format!("expected a mutant's id, found `{entry}`")))
        };
        let ids = lines.map(id).collect::<Result<_>>()?;
        Ok(Self { path, text, ids })
    }

    pub fn exists(&self) -> bool {
        self.text.is_some()
    }

    pub fn holds(&self, id: &str) -> bool {
        self.ids.contains(id)
    }

    /// Adds what the report left undetected, and drops what it detected or shows to be gone. Other lines stay.
    pub fn accept(project: &Project, report: &mut Report) -> Result<()> {
        let _lock = files::lock(&project.origin.output_directory.join("known.lock"))?;
        let known = Self::read(project)?;
        let old = known.text.as_deref().unwrap_or_default();
        let ending = if old.contains("\r\n") { "\r\n" } else { "\n" };
        let statuses: HashMap<_, _> = report.entries.iter().map(|entry| (&*entry.id, entry.status)).collect();
        let built: HashSet<_> = report.entries.iter().map(|entry| (&*entry.file, &*entry.function)).collect();
        let is_outdated = |entry: &str| {
            let (id, place) = (id_of(entry)?, entry.split(" | ").skip(1).collect::<Vec<_>>());
            Some(match (statuses.get(id), &place[..]) {
                (Some(status), _) => status.is_detected(),
                // A function that this build lacks may be there with other features.
                (None, &[file, function, ..]) => {
                    built.contains(&(file, function)) || !project.origin.workspace_root.join(file).exists()
                }
                (None, _) => false,
            })
        };
        let mut lines: Vec<_> =
            old.lines().filter(|line| content(line).and_then(is_outdated) != Some(true)).map(String::from).collect();
        if old.lines().all(|line| content(line).is_none()) {
            lines.extend([HEADING, VERSION].map(String::from));
        }
        for entry in report.entries.iter().filter(|entry| entry.status.is_undetected() && !known.holds(&entry.id)) {
            let change = text::change(&report.sources, entry);
            lines.push(format!("{} | {} | {} | {} | {change}", entry.id, entry.file, entry.function, entry.operator));
        }
        files::replace(&known.path, lines.join(ending) + ending)?;
        say(format_args!("wrote {}", known.path.display()));
        report.gate.has_list = true;
        report.entries.iter_mut().for_each(|entry| entry.is_known = entry.status.is_undetected());
        Ok(())
    }
}
