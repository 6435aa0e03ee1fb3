//! Makes testable copies of published crates.

use std::fs;
use std::path::PathBuf;

use mutandis_tests::{Project, checkout};
use toml_edit::{DocumentMut, Item};
use walkdir::WalkDir;

pub struct Crate {
    pub name: String,
    version: String,
}

/// The crates named, or else those of `default`, or else all.
pub fn choose(names: &[String], default: &str) -> Vec<Crate> {
    let known: Vec<_> = include_str!("crates.txt")
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    let mut wanted: Vec<&str> = if names.is_empty() {
        default.split_whitespace().collect()
    } else {
        names.iter().map(String::as_str).collect()
    };
    if wanted.is_empty() {
        wanted.clone_from(&known);
    }
    let resolve = |wanted: &str| {
        let listed = || known.iter().filter_map(|entry| entry.split_once('@')).find(|&(name, _)| name == wanted);
        let (name, version) = wanted
            .split_once('@')
            .or_else(listed)
            .unwrap_or_else(|| panic!("`{wanted}` is not in crates.txt; give NAME@VERSION"));
        Crate { name: name.into(), version: version.into() }
    };
    wanted.into_iter().map(resolve).collect()
}

pub fn workshop() -> PathBuf {
    checkout().join("target").join("corpus")
}

/// An empty folder for a package, which builds in the target folder that all share.
pub fn fresh(purpose: &str, name: &str) -> Project {
    let root = workshop().join(purpose).join(name);
    if root.exists() {
        fs::remove_dir_all(&root).unwrap();
    }
    Project { name: name.into(), root, target: workshop().join("target") }
}

impl Crate {
    fn download(&self) -> PathBuf {
        let Self { name, version } = self;
        let user = fresh("download", name);
        let manifest = format!(
            "[package]\nname = \"user\"\nedition = \"2021\"\n[dependencies]\n{name} = \"={version}\"\n[workspace]\n"
        );
        let metadata = user
            .write("Cargo.toml", manifest)
            .write("src/lib.rs", "")
            .cargo("metadata --format-version=1")
            .succeeds()
            .messages()
            .remove(0);
        let package = metadata["packages"]
            .as_array()
            .unwrap()
            .iter()
            .find(|package| package["name"] == **name && package["version"] == **version);
        PathBuf::from(package.unwrap()["manifest_path"].as_str().unwrap()).with_file_name("")
    }

    /// Without benchmarks, examples, or the dependencies that only they use.
    pub fn copy(&self, purpose: &str) -> Project {
        let (published, project) = (self.download(), fresh(purpose, &self.name));
        let mut code = String::new();
        for entry in
            WalkDir::new(&published).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file())
        {
            let path = entry.path().strip_prefix(&published).unwrap().to_str().unwrap();
            if !["benches", "examples", ".cargo", "rust-toolchain", "Cargo.lock"]
                .iter()
                .any(|unwanted| path.starts_with(unwanted))
            {
                let content = fs::read(entry.path()).unwrap();
                code.extend(path.ends_with(".rs").then(|| String::from_utf8_lossy(&content)));
                project.write(path, content);
            }
        }
        let mut manifest: DocumentMut = project.read("Cargo.toml").parse().unwrap();
        code.extend(manifest.get("features").map(ToString::to_string));
        manifest.retain(|table, _| table != "bench" && table != "example");
        let is_used =
            |name: &str| ["::", "!", ";", "/"].iter().any(|after| code.contains(&(name.replace('-', "_") + after)));
        let prune = |section: &mut Item| {
            let dependencies =
                section.as_table_mut().and_then(|section| section.get_mut("dev-dependencies")?.as_table_mut());
            dependencies.into_iter().for_each(|dependencies| dependencies.retain(|name, _| is_used(name)));
        };
        prune(manifest.as_item_mut());
        let targets = manifest.as_table_mut().get_mut("target").and_then(Item::as_table_mut);
        targets.into_iter().flat_map(|targets| targets.iter_mut()).for_each(|(_, target)| prune(target));
        manifest["workspace"] = toml_edit::table();
        project.write("Cargo.toml", manifest.to_string());
        project
    }

    pub fn annotated(&self, purpose: &str) -> Project {
        let project = self.copy(purpose);
        project.mutandis("init .").succeeds();
        project
    }
}
