//! Keeps tests away from the user's checkout where mounts cannot: by a copy, and by a guard.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use super::{platform, scratch};
use crate::cargo::Project;
use crate::snapshot::Snapshot;

/// A copy of the workspace for tests to run in.
pub struct Mirror {
    project: &'static Project,
    pub root: PathBuf,
    clean: Snapshot,
}

impl Mirror {
    pub fn create(project: &'static Project, root: PathBuf) -> io::Result<Self> {
        let mut mirror = Self { project, root, clean: project.snapshot() };
        mirror.restore()?;
        Ok(mirror)
    }

    /// Undoes what a test has done to the copy.
    pub fn restore(&mut self) -> io::Result<()> {
        let found = Snapshot::of(&self.root, |_| false);
        if self.clean.differences(&found).next().is_none() {
            return Ok(());
        }
        for path in self.clean.differences(&found) {
            // Without a slash at its end, which would follow a link.
            let copy: PathBuf = self.root.join(path).components().collect();
            let original = self.project.workspace_root.join(path);
            let is_folder = |snapshot: &Snapshot| snapshot.0.get(path).is_some_and(|stamp| stamp.kind.is_dir());
            if is_folder(&self.clean) && is_folder(&found) {
                platform::unlock_folder(&copy)?;
                continue;
            }
            if self.is_inside(&copy) {
                scratch::remove(&copy)?;
            }
            match self.clean.0.get(path).map(|stamp| stamp.kind) {
                Some(kind) if kind.is_dir() => fs::create_dir(&copy)?,
                Some(kind) if kind.is_symlink() => platform::symlink(original.read_link()?, &copy)?,
                Some(kind) if kind.is_file() => drop(fs::copy(original, copy)?),
                _ => {}
            }
        }
        // Tests write there by relative paths.
        if let Ok(target) = self.project.target_directory.strip_prefix(&self.project.workspace_root) {
            fs::create_dir_all(self.root.join(target).join("tmp"))?;
        }
        self.clean = Snapshot::of(&self.root, |_| false);
        Ok(())
    }

    /// False below a folder that has just become a link again.
    fn is_inside(&self, path: &Path) -> bool {
        !path.ancestors().skip(1).take_while(|above| above.starts_with(&self.root)).any(Path::is_symlink)
    }
}

/// Removes what runs leave in a folder that they must share.
#[derive(Default)]
pub struct Sweeper {
    /// How many runs are under way, and the folder before the first. A later look could take their files for old ones.
    state: Mutex<(usize, Option<Snapshot>)>,
}

impl Sweeper {
    pub fn around<T>(&self, folder: &Path, run: impl FnOnce() -> T) -> T {
        let (state, list) =
            (|| self.state.lock().expect("no thread panics with the lock"), || Snapshot::of(folder, |_| false));
        match &mut *state() {
            first @ (0, _) => *first = (1, Some(list())),
            (running, _) => *running += 1,
        }
        let result = run();
        let (running, before) = &mut *state();
        *running -= 1;
        let is_new = |path: &PathBuf| before.as_ref().is_some_and(|before| !before.0.contains_key(path));
        list().0.into_keys().filter(is_new).for_each(|path| drop(scratch::remove(&folder.join(path))));
        result
    }
}

/// Notices changes to the checkout, on a system that cannot prevent them.
pub struct Guard {
    project: &'static Project,
    /// The checkout as last seen, and each change so far.
    seen: Mutex<(Snapshot, Vec<PathBuf>)>,
}

impl Guard {
    pub fn new(project: &'static Project) -> Self {
        Self { project, seen: Mutex::new((Self::snapshot(project), Vec::new())) }
    }

    /// Editors refresh git's index all the time, so `HEAD` stands for the repository.
    fn snapshot(project: &Project) -> Snapshot {
        let mut snapshot = project.snapshot();
        let head = Snapshot::of(&project.workspace_root.join(".git"), |_| true).0.get(Path::new("HEAD")).cloned();
        head.map(|stamp| snapshot.0.insert(".git/HEAD".into(), stamp));
        snapshot
    }

    pub fn changes_so_far(&self) -> usize {
        self.seen.lock().expect("no thread panics with the lock").1.len()
    }

    /// A path that has changed since there were `known` changes.
    pub fn change_after(&self, known: usize) -> Option<PathBuf> {
        let (last, changes) = &mut *self.seen.lock().expect("no thread panics with the lock");
        let now = Self::snapshot(self.project);
        changes.extend(last.differences(&now).last().map(|path| self.project.workspace_root.join(path)));
        *last = now;
        changes.get(known).cloned()
    }
}
