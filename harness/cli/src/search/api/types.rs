//! The crate's public structs and enums.

use std::collections::BTreeSet;

use syn::{Fields, Item};

use super::cfg::nested;
use super::lower::{Scope, last_name, parameters};
use super::names::is_public;
use super::tree::attributes;
use super::ty::{Ty, list};

#[derive(Clone, PartialEq)]
pub struct Field {
    /// A number, in a tuple struct.
    pub name: String,
    pub ty: Ty,
}

/// A struct, or one variant of an enum.
#[derive(Clone, PartialEq)]
pub struct Form {
    pub variant: Option<String>,
    /// The public ones.
    pub fields: Vec<Field>,
    pub has_private_fields: bool,
    pub is_exhaustive: bool,
    pub has_braces: bool,
}

#[derive(Clone, Default)]
pub struct Definition {
    pub forms: Vec<Form>,
    pub derived: BTreeSet<String>,
    /// The traits that it implements by hand.
    pub written: BTreeSet<String>,
    /// What it yields, if it is an iterator.
    pub item: Option<Ty>,
    /// Its `Display` looks at the formatter's width, precision or flags.
    pub heeds_format: bool,
    /// Its fields differ between the two versions.
    pub is_reshaped: bool,
}

impl Form {
    /// An expression of this form, given one for each field.
    pub fn spell(&self, path: &str, values: impl Iterator<Item = String>) -> String {
        let path = self.variant.as_ref().map_or(path.into(), |variant| format!("{path}::{variant}"));
        match (self.has_braces, self.fields.is_empty()) {
            (true, _) => {
                let fields = self.fields.iter().zip(values).map(|(field, value)| format!("{}: {value}", field.name));
                format!("{path} {{ {} }}", list(fields))
            }
            (false, true) => path,
            (false, false) => format!("{path}({})", list(values)),
        }
    }

    /// A pattern for this variant, which binds one field to `it`.
    pub fn pattern(&self, path: &str, bound: Option<&Field>) -> String {
        let path = format!("{path}::{}", self.variant.as_deref().unwrap_or_default());
        match bound {
            _ if !self.has_braces && self.can_be_spelled() && self.fields.is_empty() => path,
            _ if !self.has_braces && self.can_be_spelled() => {
                format!(
                    "{path}({})",
                    list(self.fields.iter().map(|field| if Some(field) == bound { "it" } else { "_" }))
                )
            }
            Some(field) => format!("{path} {{ {}: it, .. }}", field.name),
            None => format!("{path} {{ .. }}"),
        }
    }

    pub fn can_be_spelled(&self) -> bool {
        self.is_exhaustive && !self.has_private_fields
    }
}

impl Definition {
    pub fn of(item: &Item, path: &str, mut scope: Scope) -> Option<Self> {
        let configuration = &scope.tree.configuration;
        let (generics, forms): (_, Vec<_>) = match item {
            Item::Struct(item) => (&item.generics, vec![(None, &item.attrs, &item.fields)]),
            Item::Enum(item) => {
                let variants = item.variants.iter().filter(|variant| configuration.keeps(&variant.attrs));
                let variants = variants.filter(|variant| !configuration.hides(&variant.attrs));
                (&item.generics, variants.map(|it| (Some(it.ident.to_string()), &it.attrs, &it.fields)).collect())
            }
            _ => return None,
        };
        let own: Vec<_> = (0..parameters(generics).count()).map(Ty::Parameter).collect();
        scope.known.extend(parameters(generics).zip(own.clone()).chain([("Self".into(), Ty::Own(path.into(), own))]));
        let form = |(variant, attributes, fields): (Option<String>, &Vec<syn::Attribute>, &Fields)| {
            let all: Vec<_> = fields.iter().filter(|field| configuration.keeps(&field.attrs)).collect();
            let public = all.iter().enumerate().filter(|(_, field)| {
                (variant.is_some() || is_public(&field.vis)) && !configuration.hides(&field.attrs)
            });
            let public: Vec<_> = public
                .map(|(place, field)| Field {
                    name: field.ident.as_ref().map_or(place.to_string(), ToString::to_string),
                    ty: scope.lower(&field.ty, true),
                })
                .collect();
            Form {
                has_private_fields: public.len() < all.len(),
                is_exhaustive: configuration.find(attributes, "non_exhaustive").is_empty(),
                has_braces: matches!(fields, Fields::Named(_)),
                fields: public,
                variant,
            }
        };
        let derived = configuration.find(&attributes(item), "derive");
        let derived = derived.iter().flat_map(nested).map(|meta| last_name(meta.path())).collect();
        Some(Self { forms: forms.into_iter().map(form).collect(), derived, ..Self::default() })
    }

    pub fn has(&self, name: &str) -> bool {
        self.derived.contains(name) || self.written.contains(name)
    }

    /// Keeps what a test can rely on in the `other` version too.
    pub fn narrow(&mut self, other: &Self) {
        for form in &mut self.forms {
            let counterpart = other.forms.iter().find(|other| other.variant == form.variant);
            if counterpart != Some(form) {
                form.fields.retain(|field| counterpart.is_some_and(|other| other.fields.contains(field)));
                (form.has_private_fields, self.is_reshaped) = (true, true);
            }
        }
        self.derived.retain(|name| other.has(name));
        // A derived `Debug` shows private fields, which one written by hand may have hidden.
        self.written.retain(|name| other.written.contains(name) || other.has(name) && name != "Debug");
        self.item.take_if(|item| other.item.as_ref() != Some(item));
    }
}
