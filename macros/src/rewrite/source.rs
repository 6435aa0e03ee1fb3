//! The little that the attribute needs to know about the package around it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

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
