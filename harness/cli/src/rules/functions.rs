//! The functions of a file to which the attribute would apply rules.

use quote::ToTokens;
use syn::{Attribute, Block, ImplItem, Item, Safety, Signature, Stmt, TraitItem};

use crate::init::{is_annotation, is_test_code};

pub struct Found<'a> {
    pub name: String,
    pub signature: &'a Signature,
    pub body: &'a Block,
    pub is_annotated: bool,
}

#[derive(Clone, Default)]
struct Around {
    /// Each name with `::` after it.
    path: String,
    is_annotated: bool,
    is_skipped: bool,
}

impl Around {
    /// `None` for test code.
    fn enter(&self, name: &dyn ToTokens, attributes: &[Attribute]) -> Option<Self> {
        let own = attributes.iter().find(|attribute| is_annotation(attribute));
        let name = name.to_token_stream().to_string();
        (!is_test_code(attributes)).then(|| Self {
            path: format!("{}{}::", self.path, name.split('<').next().unwrap_or_default().trim()),
            is_annotated: self.is_annotated || own.is_some(),
            is_skipped: own.map_or(self.is_skipped, |own| {
                own.to_token_stream().to_string().replace(' ', "").contains("mutate(skip")
            }),
        })
    }

    fn function<'a>(&self, attributes: &[Attribute], signature: &'a Signature, body: &'a Block) -> Vec<Found<'a>> {
        let is_left_alone = signature.constness.is_some() || matches!(signature.safety, Safety::Unsafe(_));
        let Some(inside) =
            self.enter(&signature.ident, attributes).filter(|inside| !inside.is_skipped && !is_left_alone)
        else {
            return Vec::new();
        };
        let own = Found {
            name: inside.path.trim_end_matches(':').into(),
            signature,
            body,
            is_annotated: inside.is_annotated,
        };
        let nested =
            body.stmts.iter().filter_map(|statement| if let Stmt::Item(item) = statement { Some(item) } else { None });
        [own].into_iter().chain(nested.flat_map(|item| inside.item(item).unwrap_or_default())).collect()
    }

    fn item<'a>(&self, item: &'a Item) -> Option<Vec<Found<'a>>> {
        Some(match item {
            Item::Fn(function) => self.function(&function.attrs, &function.sig, &function.block),
            Item::Mod(module) => {
                let inside = self.enter(&module.ident, &module.attrs)?;
                module.content.as_ref()?.1.iter().filter_map(|item| inside.item(item)).flatten().collect()
            }
            Item::Impl(block) => {
                let inside = self.enter(&block.self_ty, &block.attrs)?;
                let methods = block
                    .items
                    .iter()
                    .filter_map(|member| if let ImplItem::Fn(method) = member { Some(method) } else { None });
                methods.flat_map(|method| inside.function(&method.attrs, &method.sig, &method.block)).collect()
            }
            Item::Trait(block) => {
                let inside = self.enter(&block.ident, &block.attrs)?;
                let provided = block.items.iter().filter_map(|member| match member {
                    TraitItem::Fn(method) => {
                        Some(inside.function(&method.attrs, &method.sig, method.default.as_ref()?))
                    }
                    _ => None,
                });
                provided.flatten().collect()
            }
            _ => return None,
        })
    }
}

pub fn of(items: &[Item]) -> Vec<Found<'_>> {
    items.iter().filter_map(|item| Around::default().item(item)).flatten().collect()
}
