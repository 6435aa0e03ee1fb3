//! What each name means in each module, and the path by which a test names an item.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use syn::{Ident, Item, UseTree, Visibility};

use super::tree::{Tree, attributes};
use super::ty::CRATE;

#[derive(Clone, PartialEq)]
pub enum Meaning {
    Module(usize),
    Item(usize),
    /// The path of something in another crate, or in the prelude.
    Foreign(Vec<String>),
}

#[derive(Clone, PartialEq)]
struct Binding {
    meaning: Meaning,
    is_public: bool,
    is_from_glob: bool,
}

struct Import {
    module: usize,
    path: Vec<String>,
    /// `None` for a glob.
    name: Option<String>,
    is_public: bool,
}

pub struct Names {
    parents: Vec<Option<usize>>,
    scopes: Vec<BTreeMap<String, Vec<Binding>>>,
    /// The shortest path of each item that has a public one.
    pub public: HashMap<usize, String>,
}

pub fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

pub fn declared(item: &Item) -> Option<(&Ident, &Visibility)> {
    match item {
        Item::Const(item) => Some((&item.ident, &item.vis)),
        Item::Enum(item) => Some((&item.ident, &item.vis)),
        Item::Fn(item) => Some((&item.sig.ident, &item.vis)),
        Item::Mod(item) => Some((&item.ident, &item.vis)),
        Item::Static(item) => Some((&item.ident, &item.vis)),
        Item::Struct(item) => Some((&item.ident, &item.vis)),
        Item::Trait(item) => Some((&item.ident, &item.vis)),
        Item::Type(item) => Some((&item.ident, &item.vis)),
        _ => None,
    }
}

pub fn segments(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

/// Each path of a `use`, and the name that it gets.
pub fn flatten(tree: &UseTree, prefix: &[String]) -> Vec<(Vec<String>, Option<String>)> {
    let to = |last: &Ident| [prefix, &[last.to_string()][..usize::from(last != "self" || prefix.is_empty())]].concat();
    match tree {
        UseTree::Path(path) => flatten(&path.tree, &to(&path.ident)),
        UseTree::Name(name) => vec![(to(&name.ident), to(&name.ident).pop())],
        UseTree::Rename(rename) => vec![(to(&rename.ident), Some(rename.rename.to_string()))],
        UseTree::Glob(_) => vec![(prefix.to_vec(), None)],
        UseTree::Group(group) => group.items.iter().flat_map(|tree| flatten(tree, prefix)).collect(),
    }
}

impl Names {
    pub fn of(tree: &Tree) -> Self {
        let parents = tree.modules.iter().map(|module| module.parent).collect();
        let mut names = Self { parents, scopes: vec![BTreeMap::new(); tree.modules.len()], public: HashMap::new() };
        let mut imports = Vec::new();
        for (place, placed) in tree.items.iter().enumerate() {
            let is_shown = |visibility| is_public(visibility) && !tree.configuration.hides(&attributes(&placed.item));
            if let Some((name, visibility)) = declared(&placed.item) {
                let module = tree.modules.iter().position(|module| module.declaration == Some(place));
                let meaning = module.map_or(Meaning::Item(place), Meaning::Module);
                let binding = Binding { meaning, is_public: is_shown(visibility), is_from_glob: false };
                names.bind(placed.module, &name.to_string(), binding);
            } else if let Item::Use(item) = &placed.item {
                let (module, is_public) = (placed.module, is_shown(&item.vis));
                let paths = flatten(&item.tree, &[]).into_iter();
                imports.extend(paths.map(|(path, name)| Import { module, path, name, is_public }));
            }
        }
        // A name is foreign only once no import can still explain it.
        for admits_foreign in [false, true] {
            while imports.iter().filter(|import| names.import(import, admits_foreign)).count() > 0 {}
        }
        names.find_public_paths();
        names
    }

    /// Says whether that was news.
    fn bind(&mut self, module: usize, name: &str, binding: Binding) -> bool {
        let bindings = self.scopes[module].entry(name.into()).or_default();
        let is_foreign = |binding: &Binding| matches!(binding.meaning, Meaning::Foreign(_));
        let is_new = !bindings.iter().any(|known| *known == binding || is_foreign(known) && is_foreign(&binding));
        bindings.extend(is_new.then_some(binding));
        is_new
    }

    fn import(&mut self, &Import { module, ref path, ref name, is_public }: &Import, admits_foreign: bool) -> bool {
        let mut bindings = Vec::new();
        for meaning in self.resolve(module, path) {
            match (meaning, name) {
                (Meaning::Foreign(_), _) if !admits_foreign => {}
                (meaning, Some(name)) => {
                    bindings.push((name.clone(), Binding { meaning, is_public, is_from_glob: false }))
                }
                (Meaning::Module(source), None) => {
                    let sees_all = std::iter::successors(Some(module), |&at| self.parents[at]).any(|at| at == source);
                    for name in self.scopes[source].keys() {
                        let is_own = |binding: &&Binding| !matches!(binding.meaning, Meaning::Foreign(_));
                        for binding in self.bindings(source, name).filter(|binding| sees_all || is_own(binding)) {
                            let is_public = is_public && binding.is_public;
                            bindings.push((name.clone(), Binding { is_public, is_from_glob: true, ..binding.clone() }));
                        }
                    }
                }
                _ => {}
            }
        }
        bindings.into_iter().map(|(name, binding)| self.bind(module, &name, binding)).filter(|&is_new| is_new).count()
            > 0
    }

    /// A type and a function may share a name. Either hides what a glob brings.
    fn bindings(&self, module: usize, name: &str) -> impl Iterator<Item = &Binding> {
        let all = self.scopes[module].get(name).map(Vec::as_slice).unwrap_or_default();
        let has_own = all.iter().any(|binding| !binding.is_from_glob && !matches!(binding.meaning, Meaning::Module(_)));
        all.iter().filter(move |binding| !has_own || !binding.is_from_glob)
    }

    fn step(&self, from: &Meaning, name: &str) -> Vec<Meaning> {
        match (from, name) {
            (Meaning::Module(_), "crate") => vec![Meaning::Module(0)],
            (Meaning::Module(_), "self") => vec![from.clone()],
            (&Meaning::Module(module), "super") => self.parents[module].map(Meaning::Module).into_iter().collect(),
            (&Meaning::Module(module), _) => {
                self.bindings(module, name).map(|binding| binding.meaning.clone()).collect()
            }
            (Meaning::Foreign(path), _) => vec![Meaning::Foreign([&path[..], &[name.into()]].concat())],
            (Meaning::Item(_), _) => Vec::new(),
        }
    }

    pub fn resolve(&self, module: usize, path: &[String]) -> Vec<Meaning> {
        let from = |start: Meaning| {
            let step = |found: Vec<Meaning>, name: &String| found.iter().flat_map(|one| self.step(one, name)).collect();
            path.iter().fold(vec![start], step)
        };
        let found = from(Meaning::Module(module));
        // Imports start at the root in edition 2015.
        let found = if found.is_empty() && path.len() > 1 { from(Meaning::Module(0)) } else { found };
        let is_local = path.first().is_some_and(|first| !self.step(&Meaning::Module(module), first).is_empty());
        match path {
            [first, rest @ ..] if found.is_empty() && first == "crate" => vec![Meaning::Foreign(rest.to_vec())],
            _ if found.is_empty() && !is_local => vec![Meaning::Foreign(path.to_vec())],
            _ => found,
        }
    }

    fn find_public_paths(&mut self) {
        let (mut waiting, mut seen) = (VecDeque::from([(0, CRATE.to_owned())]), HashSet::from([0]));
        let mut public = HashMap::new();
        while let Some((module, prefix)) = waiting.pop_front() {
            for name in self.scopes[module].keys().filter(|&name| name != "_") {
                for binding in self.bindings(module, name).filter(|binding| binding.is_public) {
                    match binding.meaning {
                        Meaning::Module(inner) if seen.insert(inner) => {
                            waiting.push_back((inner, format!("{prefix}{name}::")))
                        }
                        Meaning::Item(item) => drop(public.entry(item).or_insert_with(|| format!("{prefix}{name}"))),
                        _ => {}
                    }
                }
            }
        }
        self.public = public;
    }
}
