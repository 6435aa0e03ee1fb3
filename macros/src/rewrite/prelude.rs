//! The names of the standard prelude that an edit may bring in, and that a `no_std` crate may lack.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use crate::build_settings;

const FROM_STD: [&str; 2] = ["Box", "vec!"];

/// Those that an edit in this file cannot say: under `no_std`, the ones that the file does not use already.
pub fn missing(file: &Path) -> Vec<&'static str> {
    static IN_CRATE: LazyLock<Vec<&str>> = LazyLock::new(|| missing_from_crate().unwrap_or_default());
    static IN_FILE: LazyLock<Mutex<HashMap<PathBuf, Vec<&str>>>> = LazyLock::new(Mutex::default);
    if IN_CRATE.is_empty() {
        return Vec::new();
    }
    let mut known = IN_FILE.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    known.entry(file.into()).or_insert_with(|| unused_in(file, &IN_CRATE)).clone()
}

/// `None` if the crate being compiled has the standard prelude.
fn missing_from_crate() -> Option<Vec<&'static str>> {
    let arguments = build_settings::arguments();
    let root = std::fs::read_to_string(arguments.iter().find(|argument| argument.ends_with(".rs"))?).ok()?;
    let mut lines = root.lines().map(|line| line.trim_start_matches(['\u{feff}', ' ', '\t']));
    let attribute = lines.find(|line| line.starts_with("#![") && line.contains("no_std"))?;
    let is_on = build_settings::features(&arguments).any(|feature| attribute.contains(&format!("{feature:?}")));
    // Most often a feature lifts it, as in `not(feature = "std")`.
    let feature_imposes = attribute.contains("feature") && !attribute.contains("not(");
    let imports_macros = root.split_whitespace().collect::<String>().contains("#[macro_use]externcrate");
    let missing = FROM_STD.into_iter().filter(|name| !(imports_macros && name.ends_with('!')));
    (is_on == feature_imposes).then(|| missing.collect())
}

fn unused_in(file: &Path, names: &[&'static str]) -> Vec<&'static str> {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let opens_tests = |line: &str| line.starts_with("mod test") && line.contains('{');
    let code = text.lines().map(str::trim_start).filter(|line| !line.starts_with("//"));
    let code = code.take_while(|line| !opens_tests(line));
    names.iter().copied().filter(|name| !code.clone().any(|line| line.contains(name))).collect()
}
