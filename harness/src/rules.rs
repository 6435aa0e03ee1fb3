//! What the harness has to do with `mutandis.rules`. The attribute reads and applies it.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use crate::cargo::{Build, Project};
use crate::error::{Context, Exit, Result};
use crate::listing::Function;
use crate::process::tie;
use crate::report::Warning;

/// The file, the line and the title of each rule or pack. `None` if the package had no rules when it was built.
pub type Declarations = Option<&'static [(&'static str, usize, &'static str)]>;

/// Code that was built while its package had no rules depends on this variable, since cargo cannot
/// watch a file that is not there.
fn variable(package: &str, root: &Path) -> Option<String> {
    root.join("mutandis.rules").exists().then(|| format!("MUTANDIS_RULES_OF_{package}"))
}

/// Has `cargo` build the package again if its rules are new.
pub fn announce<'c>(cargo: &'c mut Command, package: &str, root: &Path) -> &'c mut Command {
    cargo.envs(variable(package, root).map(|name| (name, "1")))
}

/// If the rules are new to this very harness, hands the run to one that is built with them.
pub fn rerun_if_new(build: Build, arguments: &[OsString]) -> Result<Option<ExitCode>> {
    let variable = variable(build.package, build.manifest_directory.as_ref());
    if build.rules.is_some() || variable.is_none_or(|name| std::env::var_os(name).is_some()) {
        return Ok(None);
    }
    let mut cargo = Project::locate(build)?.cargo_test();
    let status = tie(cargo.args(["--test", build.harness, "--"]).args(arguments)).status().context("run cargo")?;
    Ok(Some(Exit::passed_on(status)))
}

pub fn unmatched(project: &Project, functions: &[Function]) -> Vec<Warning> {
    let own = functions.iter().filter(|function| function.package == project.build.package);
    let matched: HashSet<_> = own.flat_map(|function| &function.rules).collect();
    let declarations = project.build.rules.unwrap_or_default().iter().enumerate();
    let warning = |(_, &(file, line, title)): (_, &(&str, _, &str))| Warning {
        file: project.relative(file.as_ref()),
        line,
        text: format!("{title} matches nothing in the annotated code: mend it or remove it"),
    };
    declarations.filter(|(place, _)| !matched.contains(place)).map(warning).collect()
}
