//! Types, as far as a test must know them.

use std::fmt;

/// Stands for the name of the crate under test, in paths and templates.
pub const CRATE: &str = "$crate::";

const INTEGERS: [&str; 12] = ["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Ty {
    Bool,
    Char,
    Integer(&'static str),
    Float(&'static str),
    /// `&str`.
    Text,
    /// A `usize` that a formatter accepts.
    Width,
    Slice(Box<Ty>),
    Array(Box<Ty>, usize),
    Tuple(Vec<Ty>),
    Ref(Box<Ty>),
    Mut(Box<Ty>),
    /// A type of the standard library, by the path that a test would write.
    Standard(&'static str, Vec<Ty>),
    /// A public type of the crate, by its path.
    Own(String, Vec<Ty>),
    /// A const argument.
    Count(usize),
    /// A generic parameter of a type's definition.
    Parameter(usize),
    /// A function pointer.
    Function(Vec<Ty>, Box<Ty>),
    /// A result that is only known to be an iterator.
    Iterator(Box<Ty>),
    /// A result that is only known to have `Display`.
    Shown,
    /// As the source spells it.
    Unknown(String),
}

impl Ty {
    pub const UNIT: Self = Self::Tuple(Vec::new());
    pub const STRING: Self = Self::Standard("String", Vec::new());
    pub const STR: Self = Self::Standard("str", Vec::new());
    pub const BYTE: Self = Self::Integer("u8");
    pub const INDEX: Self = Self::Integer("usize");

    pub fn primitive(name: &str) -> Option<Self> {
        match name {
            "bool" => Some(Self::Bool),
            "char" => Some(Self::Char),
            "f32" => Some(Self::Float("f32")),
            "f64" => Some(Self::Float("f64")),
            "str" => Some(Self::STR),
            _ => INTEGERS.into_iter().find(|&integer| integer == name).map(Self::Integer),
        }
    }

    pub fn vec(self) -> Self {
        Self::Standard("Vec", vec![self])
    }

    pub fn option(self) -> Self {
        Self::Standard("Option", vec![self])
    }

    pub fn borrowed(self) -> Self {
        if self == Self::STR { Self::Text } else { Self::Ref(self.into()) }
    }

    /// Without the references around it.
    pub fn referent(&self) -> &Self {
        if let Self::Ref(inner) | Self::Mut(inner) = self { inner.referent() } else { self }
    }

    /// The type of a vector's items.
    pub fn item(&self) -> Option<&Self> {
        if let Self::Standard("Vec", items) = self { items.first() } else { None }
    }

    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Slice(one) | Self::Array(one, _) | Self::Ref(one) | Self::Mut(one) | Self::Iterator(one) => {
                std::slice::from_ref(one)
            }
            Self::Tuple(parts) | Self::Standard(_, parts) | Self::Own(_, parts) => parts,
            _ => &[],
        }
    }

    pub fn depth(&self) -> usize {
        1 + self.parts().iter().map(Self::depth).max().unwrap_or(0)
    }

    /// With `arguments` in place of a definition's parameters.
    pub fn given(&self, arguments: &[Self]) -> Self {
        let mut ty = self.clone();
        match &mut ty {
            Self::Parameter(place) => return arguments.get(*place).cloned().unwrap_or(Self::Unknown("_".into())),
            Self::Slice(one) | Self::Array(one, _) | Self::Ref(one) | Self::Mut(one) | Self::Iterator(one) => {
                **one = one.given(arguments)
            }
            Self::Tuple(parts) | Self::Standard(_, parts) | Self::Own(_, parts) => {
                parts.iter_mut().for_each(|part| *part = part.given(arguments))
            }
            _ => {}
        }
        ty
    }

    pub fn is_nameable(&self) -> bool {
        !matches!(self, Self::Unknown(_) | Self::Iterator(_) | Self::Shown)
            && self.parts().iter().all(Self::is_nameable)
    }

    /// As the start of a path in an expression.
    pub fn as_prefix(&self) -> String {
        match self {
            Self::Own(path, arguments) if !arguments.is_empty() => format!("{path}::<{}>", list(arguments)),
            Self::Standard(path, arguments) if !arguments.is_empty() => format!("{path}::<{}>", list(arguments)),
            Self::Own(..) | Self::Standard(..) | Self::Integer(_) | Self::Float(_) => self.to_string(),
            _ => format!("<{self}>"),
        }
    }

    /// For a message.
    pub fn plain(&self) -> String {
        self.to_string().replace(CRATE, "")
    }
}

pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A tuple of one has a comma.
pub fn tuple(items: impl ExactSizeIterator<Item = impl ToString>) -> String {
    let comma = if items.len() == 1 { "," } else { "" };
    format!("({}{comma})", list(items))
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let generic = |path: &str, arguments: &[Self]| match arguments {
            [] => path.to_owned(),
            _ => format!("{path}<{}>", list(arguments)),
        };
        out.write_str(&match self {
            Self::Bool => "bool".into(),
            Self::Char => "char".into(),
            Self::Integer(name) | Self::Float(name) => (*name).into(),
            Self::Text => "&str".into(),
            Self::Width => "usize".into(),
            Self::Slice(item) => format!("[{item}]"),
            Self::Array(item, length) => format!("[{item}; {length}]"),
            Self::Tuple(parts) => tuple(parts.iter()),
            Self::Ref(inner) => format!("&{inner}"),
            Self::Mut(inner) => format!("&mut {inner}"),
            Self::Standard(path, arguments) => generic(path, arguments),
            Self::Own(path, arguments) => generic(path, arguments),
            Self::Count(count) => count.to_string(),
            Self::Parameter(_) => "_".into(),
            Self::Function(inputs, output) => format!("fn({}) -> {output}", list(inputs)),
            Self::Iterator(item) => format!("impl Iterator<Item = {item}>"),
            Self::Shown => "impl Display".into(),
            Self::Unknown(spelling) => spelling.clone(),
        })
    }
}
