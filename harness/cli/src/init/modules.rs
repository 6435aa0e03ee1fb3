//! Follows `mod` declarations from each target, to learn what each file is for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Item, Meta, Token};

use crate::package::{Package, Role};

/// By real path. A file with several roles has the one that says most about annotating it.
#[derive(Default)]
pub struct Modules(BTreeMap<PathBuf, Role>);

fn nested(meta: &Meta) -> Punctuated<Meta, Token![,]> {
    meta.require_list().and_then(|list| list.parse_args_with(Punctuated::parse_terminated)).unwrap_or_default()
}

pub fn is_test_code(attributes: &[Attribute]) -> bool {
    fn says_test(meta: &Meta) -> bool {
        match meta.path().segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default().as_str() {
            "cfg" | "all" => nested(meta).iter().any(says_test),
            name => {
                ["test", "doctest", "bench", "rstest", "proptest", "test_case", "quickcheck"].contains(&name)
                    || name.ends_with("_test")
            }
        }
    }
    attributes.iter().any(|attribute| says_test(&attribute.meta))
}

pub fn lacks_prelude(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident("no_implicit_prelude"))
}

/// The values of `#[path]`, conditional or not.
fn explicit_paths(attributes: &[Attribute]) -> Vec<String> {
    let metas =
        attributes.iter().flat_map(|attribute| nested(&attribute.meta).into_iter().chain([attribute.meta.clone()]));
    let value = |meta: Meta| match &meta.require_name_value().ok().filter(|pair| pair.path.is_ident("path"))?.value {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(path), .. }) => Some(path.value()),
        _ => None,
    };
    metas.filter_map(value).collect()
}

/// Where the modules declared at some point of a file are looked for.
#[derive(Clone)]
struct Folders {
    by_name: PathBuf,
    by_path: PathBuf,
}

impl Modules {
    pub fn of(package: &Package) -> Self {
        let mut modules = Self::default();
        for target in &package.targets {
            modules.file(&target.root, None, target.role);
        }
        modules
    }

    pub fn role(&self, file: &Path) -> Option<Role> {
        self.0.get(file).copied()
    }

    pub fn product_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().filter(|&(_, &role)| role == Role::Product).map(|(file, _)| file)
    }

    /// `own_folder` is for a file such as `name.rs`, whose modules are in `name/`.
    fn file(&mut self, path: &Path, own_folder: Option<&str>, role: Role) {
        let Ok(real) = path.canonicalize() else { return };
        // Whoever annotates a file that cannot be read or parsed says so.
        let syntax = std::fs::read_to_string(&real).ok().and_then(|text| syn::parse_file(&text).ok());
        let is_left_alone =
            syntax.as_ref().is_some_and(|syntax| is_test_code(&syntax.attrs) || lacks_prelude(&syntax.attrs));
        let role = if is_left_alone && role == Role::Product { Role::Test } else { role };
        if self.role(&real).is_some_and(|known| known >= role) {
            return;
        }
        self.0.insert(real, role);
        let by_path = path.parent().unwrap_or(path).to_owned();
        let folders = Folders { by_name: by_path.join(own_folder.unwrap_or_default()), by_path };
        self.items(&syntax.map(|syntax| syntax.items).unwrap_or_default(), &folders, role);
    }

    fn items(&mut self, items: &[Item], folders: &Folders, role: Role) {
        for item in items {
            match item {
                Item::Mod(module) => self.module(module, folders, role),
                Item::Macro(call) if call.mac.path.is_ident("include") => {
                    if let Ok(path) = call.mac.parse_body::<syn::LitStr>() {
                        self.file(&folders.by_path.join(path.value()), None, role);
                    }
                }
                Item::Macro(call) if call.ident.is_none() && !is_test_code(&call.attrs) => {
                    self.macro_input(call.mac.tokens.clone(), folders, role)
                }
                _ => {}
            }
        }
    }

    fn module(&mut self, module: &syn::ItemMod, folders: &Folders, role: Role) {
        let role = if role == Role::Product && (is_test_code(&module.attrs) || lacks_prelude(&module.attrs)) {
            Role::Test
        } else {
            role
        };
        let (name, paths) = (module.ident.unraw().to_string(), explicit_paths(&module.attrs));
        if let Some((_, items)) = &module.content {
            let folder = paths.first().map_or_else(|| folders.by_name.join(&name), |path| folders.by_path.join(path));
            return self.items(items, &Folders { by_name: folder.clone(), by_path: folder }, role);
        }
        paths.iter().for_each(|path| self.file(&folders.by_path.join(path), None, role));
        if !module.attrs.iter().any(|attribute| attribute.path().is_ident("path")) {
            self.file(&folders.by_name.join(format!("{name}.rs")), Some(&name), role);
            self.file(&folders.by_name.join(&name).join("mod.rs"), None, role);
        }
    }

    /// Macros such as `cfg_if!` hold items, at some depth.
    fn macro_input(&mut self, tokens: TokenStream, folders: &Folders, role: Role) {
        if let Ok(file) = syn::parse2::<syn::File>(tokens.clone()) {
            return self.items(&file.items, folders, role);
        }
        for token in tokens {
            if let TokenTree::Group(group) = token {
                self.macro_input(group.stream(), folders, role);
            }
        }
    }
}
