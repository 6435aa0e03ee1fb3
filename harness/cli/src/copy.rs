//! A scratch copy of the workspace, under its target folder.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use mutandis_harness::__private::cargo;
use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{DocumentMut, Item, KeyMut};
use walkdir::{DirEntry, WalkDir};

use crate::init::Changes;
use crate::package::Package;
use crate::text;

/// Files that the copy comes to own, and that are replaced only by newer ones.
const KEPT: [&str; 2] = ["Cargo.lock", crate::net::FILE_NAME];

/// The content that some files have in a copy, or `None` for those that it lacks.
pub type Overlay = BTreeMap<PathBuf, Option<Vec<u8>>>;

pub struct Copy {
    /// The same package, in the copy.
    pub package: Package,
    _lock: fs::File,
}

impl Copy {
    /// Brings the copy called `name` up to date. Only files that differ are written, so cargo rebuilds little.
    pub fn of(original: &Package, name: &str, changes: &Changes) -> Result<Self> {
        let overlay = changes.iter().map(|(path, text)| (path.clone(), Some(text.clone().into_bytes())));
        Self::with(original, name, &overlay.collect())
    }

    pub fn with(original: &Package, name: &str, changes: &Overlay) -> Result<Self> {
        let folder = original.output_directory().join(name);
        let tree = folder.join("tree");
        fs::create_dir_all(&tree).with_context(|| format!("could not create {}", tree.display()))?;
        let lock = fs::File::create(folder.join("lock"))?;
        lock.lock()?;
        let root = &original.workspace_root;
        let is_left_out = |entry: &DirEntry| {
            // Cargo finds the original's configuration above the copy, and would apply it twice.
            let is_inherited = entry.path() == root.join(".cargo") && tree.starts_with(root);
            let is_output = entry.path() == original.target_directory || entry.path().join("CACHEDIR.TAG").exists();
            entry.depth() > 0 && (entry.file_name() == ".git" || is_inherited || is_output)
        };
        // Links are followed, so that nothing in the copy leads back to the user's files. Broken ones are left out.
        let entries =
            WalkDir::new(root).follow_links(true).into_iter().filter_entry(|entry| !is_left_out(entry)).flatten();
        let new_files = changes.keys().filter(|path| !path.exists()).cloned();
        let mut present = HashSet::new();
        for path in entries.map(DirEntry::into_path).chain(new_files) {
            let copy = tree.join(path.strip_prefix(root)?);
            let change = changes.get(&path).or_else(|| changes.get(&path.canonicalize().ok()?));
            if change.is_some_and(Option::is_none) {
                continue;
            }
            let change = change.and_then(Option::as_ref);
            update(&path, &copy, change, root).with_context(|| format!("could not copy {}", path.display()))?;
            present.extend(copy.ancestors().map(Path::to_owned));
        }
        for entry in WalkDir::new(&tree).contents_first(true) {
            let entry = entry?;
            if !present.contains(entry.path()) && !is_kept(entry.path()) {
                if entry.file_type().is_dir() {
                    fs::remove_dir_all(entry.path())
                } else {
                    fs::remove_file(entry.path())
                }?;
            }
        }
        let mut package = Package { target_directory: folder.join("target"), ..original.clone() };
        let roots = package.targets.iter_mut().map(|target| &mut target.root);
        let roots = roots.chain(package.library.as_mut().map(|library| &mut library.root));
        for path in roots.chain([&mut package.root, &mut package.workspace_root]) {
            *path = path.strip_prefix(root).map_or(path.clone(), |inside| tree.iter().chain(inside).collect());
        }
        Ok(Self { package, _lock: lock })
    }

    /// Cargo tells members apart by their paths within the workspace, so the copy must not share a target folder.
    pub fn cargo(&self) -> Command {
        let mut command = cargo();
        command.envs(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, &self.package.target_directory)));
        // The copy is seldom debugged.
        command.env("CARGO_PROFILE_DEV_DEBUG", "false").current_dir(&self.package.root);
        command
    }
}

fn is_kept(path: &Path) -> bool {
    KEPT.iter().any(|name| path.ends_with(name))
}

fn update(path: &Path, copy: &Path, change: Option<&Vec<u8>>, root: &Path) -> Result<()> {
    if path.is_dir() {
        return Ok(fs::create_dir_all(copy)?);
    }
    let modified = |file: &Path| file.metadata().and_then(|metadata| metadata.modified()).ok();
    if change.is_none() && (!path.is_file() || is_kept(path) && modified(copy) >= modified(path)) {
        return Ok(());
    }
    let mut content = change.map_or_else(|| fs::read(path), |content| Ok(content.clone()))?;
    if path.ends_with("Cargo.toml") {
        content = relocate(&content, path, root).unwrap_or(content);
    }
    if fs::read(copy).is_ok_and(|present| present == content) {
        return Ok(());
    }
    fs::create_dir_all(copy.parent().unwrap_or(copy))?;
    fs::write(copy, content)?;
    #[cfg(unix)]
    if let Ok(metadata) = path.metadata() {
        use std::os::unix::fs::PermissionsExt;
        fs::set_permissions(copy, fs::Permissions::from_mode(metadata.permissions().mode() | 0o200))?;
    }
    Ok(())
}

/// Makes a manifest work from the copy. `None` for one that cannot be parsed, which cargo may never read.
fn relocate(content: &[u8], manifest: &Path, root: &Path) -> Option<Vec<u8>> {
    let mut document: DocumentMut = text::split_mark(std::str::from_utf8(content).ok()?).1.parse().ok()?;
    let folder = manifest.parent()?;
    OutsidePaths { folder, root: root.canonicalize().ok()? }.visit_document_mut(&mut document);
    if folder == root {
        // Otherwise cargo would look for a workspace above the copy.
        document.entry("workspace").or_insert_with(toml_edit::table);
    }
    Some(document.to_string().into_bytes())
}

/// Makes absolute each `path` that leaves the workspace.
struct OutsidePaths<'a> {
    folder: &'a Path,
    root: PathBuf,
}

impl VisitMut for OutsidePaths<'_> {
    fn visit_table_like_kv_mut(&mut self, key: KeyMut<'_>, item: &mut Item) {
        let target = item
            .as_str()
            .filter(|path| key == "path" && path.contains(".."))
            .and_then(|path| self.folder.join(path).canonicalize().ok());
        match target.filter(|target| !target.starts_with(&self.root)) {
            Some(outside) => *item = toml_edit::value(outside.to_string_lossy().as_ref()),
            None => visit_mut::visit_table_like_kv_mut(self, key, item),
        }
    }
}
