//! Puts the renderings of a report where they go.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::{Report, github, html, json, junit, markdown, sarif, table};
use crate::error::{Context, Result};
use crate::{files, spelling};

const FILES: [&str; 6] = ["report.json", "report.html", "report.md", "report.sarif", "junit.xml", "matrix.csv"];
const LOCK: &str = ".mutandis.lock";

/// The formats that are given only when asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Github,
    Markdown,
    Sarif,
    Junit,
}

impl Format {
    pub fn parse(name: &str) -> std::result::Result<Self, String> {
        const NAMES: [&str; 4] = ["github", "markdown", "sarif", "junit"];
        let place = NAMES.iter().position(|known| *known == name.trim());
        let format = place.map(|place| [Self::Github, Self::Markdown, Self::Sarif, Self::Junit][place]);
        format.ok_or_else(|| format!("unknown report `{name}`: {}", spelling::suggestion(name, &NAMES)))
    }
}

/// What the last report in a folder wrote, by the list in its lock file. Other files there are the user's.
fn written_before(folder: &Path) -> Vec<&'static str> {
    let list = std::fs::read_to_string(folder.join(LOCK)).unwrap_or_default();
    FILES.into_iter().filter(|&name| name == FILES[0] || list.lines().any(|line| line == name)).collect()
}

/// A run that ends without verdicts must not leave the last run's in place.
pub fn withdraw(folder: &Path) -> Result<()> {
    replace_all(folder, Vec::new()).map(drop)
}

fn replace_all(folder: &Path, renderings: Vec<(&str, String)>) -> Result<Vec<PathBuf>> {
    let mut lock = files::lock(&folder.join(LOCK))?;
    for name in written_before(folder).into_iter().filter(|name| renderings.iter().all(|(new, _)| new != name)) {
        let path = folder.join(name);
        path.exists()
            .then(|| std::fs::remove_file(&path))
            .transpose()
            .context(format_args!("remove {}", path.display()))?;
    }
    let list: String = renderings.iter().flat_map(|(name, _)| [name, "\n"]).collect();
    lock.set_len(0).and_then(|()| lock.write_all(list.as_bytes())).context("list the reports")?;
    let write = |(name, text)| files::replace(&folder.join(name), text).map(|()| folder.join(name));
    renderings.into_iter().map(write).collect()
}

/// Returns the files. Two runs at once leave those of one or of the other.
pub fn write(report: &Report, formats: &[Format], folder: &Path) -> Result<Vec<PathBuf>> {
    let (json, wants) = (json::render(report), |format| formats.contains(&format));
    let html = html::render(report, &json);
    let renderings = [
        Some(json),
        Some(html),
        wants(Format::Markdown).then(|| markdown::render(report)),
        wants(Format::Sarif).then(|| sarif::render(report)),
        wants(Format::Junit).then(|| junit::render(report)),
        report.has_matrix().then(|| table::render(report)),
    ];
    replace_all(folder, FILES.into_iter().zip(renderings).filter_map(|(name, text)| Some((name, text?))).collect())
}

/// Adds to the job's summary, and returns the annotations to print.
pub fn for_github(report: &Report, formats: &[Format]) -> Result<String> {
    if !formats.contains(&Format::Github) {
        return Ok(String::new());
    }
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") {
        files::open(path.as_ref())?
            .write_all(markdown::render(report).as_bytes())
            .context("write the job's summary")?;
    }
    Ok(github::render(report))
}
