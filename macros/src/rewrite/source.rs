//! The little that the attribute needs to know about the package around it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use crate::build_settings;

/// The standard macros that the rewriter enters.
pub const KNOWN_MACROS: [&str; 5] = ["vec", "format", "write", "writeln", "matches"];

pub fn package_root() -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into()
}

/// Whether the package has a macro of its own by this standard name, whose arguments may mean anything.
pub fn redefines(name: &str, file: &Path) -> bool {
    static FOUND: LazyLock<Mutex<HashMap<PathBuf, Vec<&str>>>> = LazyLock::new(Mutex::default);
    let mut found = FOUND.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    [package_root().join("src"), file.into()]
        .into_iter()
        .any(|path| found.entry(path).or_insert_with_key(|path| redefinitions(path)).contains(&name))
}

fn redefinitions(path: &Path) -> Vec<&'static str> {
    if let Ok(entries) = path.read_dir() {
        let real = entries.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
        return real.flat_map(|entry| redefinitions(&entry.path())).collect();
    }
    let Some(Ok(text)) = path.extension().filter(|&extension| extension == "rs").map(|_| std::fs::read_to_string(path))
    else {
        return Vec::new();
    };
    let named_after = |keyword| {
        text.split(keyword)
            .skip(1)
            .filter_map(|rest| rest.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next())
    };
    let names = named_after("macro_rules!").chain(named_after(" as "));
    names.filter_map(|name| KNOWN_MACROS.into_iter().find(|&known| known == name)).collect()
}

/// Whether an edit in this file can say `name`, from the standard prelude. Under `no_std`, only if the file does already.
pub fn may_name(name: &str, file: &Path) -> bool {
    static ROOT_WITHOUT_STD: LazyLock<Option<String>> = LazyLock::new(|| {
        let arguments = build_settings::arguments();
        let root = std::fs::read_to_string(arguments.iter().find(|argument| argument.ends_with(".rs"))?).ok()?;
        let mut lines = root.lines().map(|line| line.trim_start_matches(['\u{feff}', ' ', '\t']));
        let attribute = lines.find(|line| line.starts_with("#![") && line.contains("no_std"))?;
        let is_on = build_settings::features(&arguments).any(|feature| attribute.contains(&format!("{feature:?}")));
        // Most often a feature lifts it, as in `not(feature = "std")`.
        let feature_imposes = attribute.contains("feature") && !attribute.contains("not(");
        (is_on == feature_imposes).then_some(root)
    });
    let Some(root) = &*ROOT_WITHOUT_STD else { return true };
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let code = text.lines().map(str::trim_start).filter(|line| !line.starts_with("//"));
    let opens_tests = |line: &str| line.starts_with("mod test") && line.contains('{');
    name.ends_with('!') && root.split_whitespace().collect::<String>().contains("#[macro_use]externcrate")
        || code.take_while(|line| !opens_tests(line)).any(|line| line.contains(name))
}
