//! A library as a test sees it, read from its source.
//!
//! Reading source only approximates the compiler. A call that this gets wrong does not compile, and is left out.

mod bodies;
mod calls;
mod cfg;
mod generics;
mod lower;
mod names;
mod tree;
pub mod ty;
mod types;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{ImplItem, Item, TraitItem};

pub use bodies::{Body, mentions};
pub use calls::hole;
pub use cfg::Configuration;
use lower::Scope;
use names::Names;
use tree::Tree;
use ty::Ty;
pub use types::Definition;

/// A public function or constant.
#[derive(Clone)]
pub struct Call {
    pub name: String,
    /// An expression with a [`hole`] for each input.
    pub template: String,
    pub inputs: Vec<Ty>,
    pub output: Ty,
    /// The types of its arguments cannot be left to inference.
    pub is_generic: bool,
    pub body: Option<usize>,
}

/// A constant, a static, a macro, or a call of one that stands among the items.
#[derive(Clone)]
pub struct Datum {
    pub name: String,
    pub tokens: TokenStream,
}

#[derive(Clone, Default)]
pub struct Api {
    pub calls: Vec<Call>,
    /// By public path.
    pub types: BTreeMap<String, Definition>,
    pub bodies: Vec<Body>,
    pub data: Vec<Datum>,
    pub files: BTreeSet<PathBuf>,
    /// Why a public function is not called, by its body.
    pub obstacles: HashMap<usize, String>,
    callers: Vec<Vec<usize>>,
}

impl Api {
    pub fn read(root: &Path, configuration: Configuration) -> Result<Self> {
        let tree = Tree::read(root, configuration)?;
        let (names, mut api) = (Names::of(&tree), Self::default());
        let items = || {
            let scoped = tree.items.iter().map(|placed| (placed, Scope::new(&tree, &names, placed.module)));
            scoped.enumerate().map(|(place, (placed, scope))| (placed, names.public.get(&place), scope))
        };
        for (placed, path, scope) in items() {
            api.files.insert(placed.file.clone());
            api.add_data(&placed.item);
            if let Item::Trait(definition) = &placed.item {
                for member in &definition.items {
                    let TraitItem::Fn(syn::TraitItemFn { sig, default: Some(block), .. }) = member else { continue };
                    let name = format!("{}::{}", definition.ident, sig.ident);
                    api.bodies.push(Body::new(name, placed.file.clone(), sig, block, &scope));
                }
            }
            api.types.extend(path.and_then(|path| Some((path.clone(), Definition::of(&placed.item, path, scope)?))));
        }
        for (placed, path, scope) in items() {
            match (&placed.item, path) {
                (Item::Fn(function), _) => api.add_function(placed, function, path, scope),
                (Item::Impl(block), _) => api.add_impl(placed, block, scope),
                (Item::Const(constant), Some(path)) => api.add_constant(path.clone(), scope.input(&constant.ty)),
                _ => {}
            }
        }
        api.add_derived_calls();
        api.callers = bodies::callers(&api.bodies);
        api.spare_the_outside();
        Ok(api)
    }

    fn add_data(&mut self, item: &Item) {
        let mut add = |name: &dyn ToString, tokens| self.data.push(Datum { name: name.to_string(), tokens });
        match item {
            Item::Const(constant) => add(&constant.ident, constant.expr.to_token_stream()),
            Item::Static(constant) => add(&constant.ident, constant.expr.to_token_stream()),
            Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. }) => add(name, mac.tokens.clone()),
            Item::Macro(call) => add(&format!("{}!", lower::last_name(&call.mac.path)), call.mac.to_token_stream()),
            Item::Impl(block) => block.items.iter().for_each(|member| {
                if let ImplItem::Const(constant) = member {
                    add(&constant.ident, constant.expr.to_token_stream())
                }
            }),
            _ => {}
        }
    }

    /// What derived traits do depends on the order of fields and variants, and on the traits of their types.
    fn add_derived_calls(&mut self) {
        for (path, definition) in &self.types {
            let is_generic = |ty: &Ty| ty.given(&[]) != *ty;
            if definition.forms.iter().flat_map(|form| &form.fields).any(|field| is_generic(&field.ty)) {
                continue;
            }
            let this = Ty::Own(path.clone(), Vec::new());
            let (both, ordering) = (vec![this.clone().borrowed(); 2], Ty::Standard("std::cmp::Ordering", Vec::new()));
            let calls = [
                ("Default", "default", format!("{path}::default()"), Vec::new(), this.clone()),
                ("PartialEq", "eq", "*@0 == *@1".into(), both.clone(), Ty::Bool),
                ("Hash", "hash", calls::same_hash(), both.clone(), Ty::Bool),
                ("PartialOrd", "partial_cmp", "@0.partial_cmp(@1)".into(), both, ordering.option()),
                ("Clone", "clone", "@0.clone()".into(), vec![this.clone().borrowed()], this.clone()),
            ];
            for (_, method, template, inputs, output) in
                calls.into_iter().filter(|call| definition.derived.contains(call.0))
            {
                let name = format!("{}::{method}", this.plain());
                self.calls.push(Call { name, template, inputs, output, is_generic: false, body: None });
            }
        }
    }

    fn spare_the_outside(&mut self) {
        let direct: Vec<_> =
            self.bodies.iter().enumerate().filter_map(|(place, body)| Some((place, body.outside?))).collect();
        for (place, what) in direct {
            for caller in self.leading_to([place]) {
                let what = *self.bodies[caller].outside.get_or_insert(what);
                self.obstacles.insert(caller, format!("it may use {what}, so made-up arguments could do harm"));
            }
        }
        self.calls.retain(|call| call.body.is_none_or(|body| self.bodies[body].outside.is_none()));
    }

    /// The bodies given, and all that may call one by name.
    pub fn leading_to(&self, bodies: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        bodies::leading_to(&self.callers, bodies)
    }

    pub fn body_at(&self, file: &Path, line: usize) -> Option<usize> {
        self.bodies.iter().position(|body| body.lines.contains(&line) && body.file == file)
    }

    /// Keeps what a test can use in the `other` version too.
    pub fn narrow(&mut self, other: &Self) {
        let (kept, lost) = std::mem::take(&mut self.calls).into_iter().partition::<Vec<_>, _>(|call| {
            let signature = (&call.template, &call.inputs, &call.output);
            other.calls.iter().any(|other| (&other.template, &other.inputs, &other.output) == signature)
        });
        self.calls = kept;
        for Call { name, body, .. } in lost {
            let counterpart = other.bodies.iter().position(|other| other.name == name);
            let reason = match counterpart {
                Some(place) => other.obstacles.get(&place).map_or("its signature changed", String::as_str),
                None => "it is gone",
            };
            self.obstacles.extend(body.map(|body| (body, reason.to_owned())));
        }
        for (path, definition) in &mut self.types {
            definition.narrow(other.types.get(path).unwrap_or(&Definition::default()));
        }
    }
}
