//! Reads a library's modules.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use mutandis_harness::__private::relative;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Attribute, Expr, ExprLit, Item, ItemMod, Lit, Meta};

use super::cfg::Configuration;
use crate::text;

pub struct Module {
    pub parent: Option<usize>,
    /// Its declaration, among the items.
    pub declaration: Option<usize>,
}

pub struct Placed {
    pub module: usize,
    pub file: PathBuf,
    pub item: Item,
}

/// The items that are compiled. The first module is the root.
pub struct Tree {
    pub modules: Vec<Module>,
    pub items: Vec<Placed>,
    pub configuration: Configuration,
}

pub fn attributes(item: &impl ToTokens) -> Vec<Attribute> {
    let leading = |input: syn::parse::ParseStream| {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<proc_macro2::TokenStream>().map(|_| attributes)
    };
    leading.parse2(item.to_token_stream()).unwrap_or_default()
}

/// Where some items stand, and where the modules that they declare are looked for.
struct Site<'a> {
    module: usize,
    file: &'a Path,
    by_name: PathBuf,
    by_path: PathBuf,
}

impl Tree {
    pub fn read(root: &Path, configuration: Configuration) -> Result<Self> {
        let mut tree =
            Self { modules: vec![Module { parent: None, declaration: None }], items: Vec::new(), configuration };
        tree.file(root, "", 0)?;
        Ok(tree)
    }

    /// `own_folder` is for a file such as `name.rs`, whose modules are in `name/`.
    fn file(&mut self, file: &Path, own_folder: &str, module: usize) -> Result<()> {
        let syntax = syn::parse_file(&text::read(file)?)
            .map_err(|error| anyhow!("could not parse {}:{}: {error}", file.display(), error.span().start().line))?;
        let by_path = file.parent().unwrap_or(file).to_owned();
        match self.configuration.keeps(&syntax.attrs) {
            true => self.add(syntax.items, &Site { module, file, by_name: by_path.join(own_folder), by_path }),
            false => Ok(()),
        }
    }

    fn add(&mut self, items: Vec<Item>, site: &Site) -> Result<()> {
        for mut item in items {
            let content = if let Item::Mod(module) = &mut item { module.content.take() } else { None };
            if !self.configuration.keeps(&attributes(&item)) {
                continue;
            }
            let declaration = if let Item::Mod(module) = &item { Some(module.clone()) } else { None };
            self.items.push(Placed { module: site.module, file: relative(Path::new(""), site.file).into(), item });
            if let Some(declaration) = declaration {
                self.module(&declaration, content.map(|(_, items)| items), site)?;
            }
        }
        Ok(())
    }

    fn module(&mut self, declaration: &ItemMod, content: Option<Vec<Item>>, site: &Site) -> Result<()> {
        let (module, name) = (self.modules.len(), declaration.ident.unraw().to_string());
        self.modules.push(Module { parent: Some(site.module), declaration: Some(self.items.len() - 1) });
        let explicit = self.configuration.find(&declaration.attrs, "path").into_iter().find_map(|meta| match meta {
            Meta::NameValue(syn::MetaNameValue { value: Expr::Lit(ExprLit { lit: Lit::Str(path), .. }), .. }) => {
                Some(site.by_path.join(path.value()))
            }
            _ => None,
        });
        if let Some(items) = content {
            let folder = explicit.unwrap_or_else(|| site.by_name.join(&name));
            return self.add(items, &Site { module, file: site.file, by_name: folder.clone(), by_path: folder });
        }
        let named = [(site.by_name.join(format!("{name}.rs")), &*name), (site.by_name.join(&name).join("mod.rs"), "")];
        match explicit.map(|path| (path, "")).into_iter().chain(named).find(|(path, _)| path.is_file()) {
            Some((path, own_folder)) => self.file(&path, own_folder, module),
            None => Ok(()),
        }
    }
}
