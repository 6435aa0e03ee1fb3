//! The opposites of the standard methods on text and slices.

use std::any::TypeId;
use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use super::{cast, unfit};

/// A receiver or an argument, as far as the mutants of methods understand it.
#[derive(Clone, Copy)]
pub enum View<'a> {
    Text(&'a str),
    Char(char),
    Byte(u8),
    Items {
        start: *const u8,
        count: usize,
        stride: usize,
        optional_item: TypeId,
    },
    /// An `Option` or a `Result`.
    Variant,
    Other,
}

pub trait Viewed {
    fn viewed(&self) -> View<'_>;
}

impl Viewed for str {
    fn viewed(&self) -> View<'_> {
        View::Text(self)
    }
}

impl<T> Viewed for [T] {
    fn viewed(&self) -> View<'_> {
        let optional_item = typeid::of::<Option<&T>>();
        View::Items { start: self.as_ptr().cast(), count: self.len(), stride: size_of::<T>(), optional_item }
    }
}

macro_rules! viewed {
    ($([$($generics:tt)*] $type:ty => |$this:pat_param| $view:expr;)*) => {
        $(impl<$($generics)*> Viewed for $type {
            fn viewed(&self) -> View<'_> {
                let $this = self;
                $view
            }
        })*
    };
}

viewed! {
    [] String => |text| View::Text(text);
    [] char => |character| View::Char(*character);
    [T] Vec<T> => |items| items[..].viewed();
    [T, const N: usize] [T; N] => |items| items[..].viewed();
    [T] Option<T> => |_| View::Variant;
    [T, E] Result<T, E> => |_| View::Variant;
    [T: Viewed + ?Sized] &T => |inner| T::viewed(inner);
    [T: Viewed + ?Sized] &mut T => |inner| T::viewed(inner);
    [T: Viewed + ?Sized] Box<T> => |inner| T::viewed(inner);
    [T: Viewed + ?Sized] Rc<T> => |inner| T::viewed(inner);
    [T: Viewed + ?Sized] Arc<T> => |inner| T::viewed(inner);
    [T: Viewed + ?Sized + ToOwned] Cow<'_, T> => |inner| T::viewed(inner);
}

/// A value that a method is called on or given.
pub struct Subject<T: ?Sized>(*const T);

impl<T: ?Sized> Subject<T> {
    pub fn of(place: *const T) -> Self {
        Self(place)
    }
}

impl<T: Viewed + ?Sized> Subject<T> {
    /// The view lasts while the original's result would have.
    pub fn subject_view<'a>(self) -> View<'a>
    where
        T: 'a,
    {
        // SAFETY: the place is live, and the original method takes a reference to it.
        unsafe { &*self.0 }.viewed()
    }
}

pub trait UnfitSubject {
    fn subject_view<'a>(self) -> View<'a>;
}

impl<T: ?Sized> UnfitSubject for Subject<T> {
    // `u8` is found by type id: an impl would decide the type of an integer literal.
    fn subject_view<'a>(self) -> View<'a> {
        match typeid::of::<T>() {
            // SAFETY: the place is live and has this type.
            id if id == TypeId::of::<u8>() => View::Byte(unsafe { *self.0.cast::<u8>() }),
            // SAFETY: as above.
            id if id == TypeId::of::<&u8>() => View::Byte(*unsafe { self.0.cast::<&u8>().read_unaligned() }),
            _ => View::Other,
        }
    }
}

impl<'a> View<'a> {
    fn text(self) -> &'a str {
        if let Self::Text(text) = self { text } else { unfit() }
    }

    fn bytes(self) -> Cow<'a, [u8]> {
        match self {
            Self::Char(character) => character.to_string().into_bytes().into(),
            Self::Items { start, count, optional_item, .. } if optional_item == TypeId::of::<Option<&u8>>() => {
                // SAFETY: these are the parts of a live slice of bytes.
                unsafe { std::slice::from_raw_parts(start, count) }.into()
            }
            _ => self.text().as_bytes().into(),
        }
    }

    fn item<O>(self, index: fn(usize) -> usize) -> O {
        let Self::Items { start, count, stride, optional_item } = self else { unfit() };
        if optional_item != typeid::of::<O>() {
            unfit();
        }
        let item = if count == 0 { std::ptr::null() } else { start.wrapping_add(index(count) * stride) };
        // SAFETY: `O` is `Option<&T>`, which is a pointer to an item of the live slice, or null.
        unsafe { std::mem::transmute_copy(&item) }
    }

    pub fn expect_variant(self) -> bool {
        matches!(self, Self::Variant) || unfit()
    }

    pub fn first<O>(self) -> O {
        self.item(|_| 0)
    }

    pub fn last<O>(self) -> O {
        self.item(|count| count - 1)
    }

    pub fn starts_with<O>(self, prefix: Self) -> O {
        cast(self.bytes().starts_with(&prefix.bytes()))
    }

    pub fn ends_with<O>(self, suffix: Self) -> O {
        cast(self.bytes().ends_with(&suffix.bytes()))
    }

    pub fn trim_start<O>(self) -> O {
        cast(self.text().trim_start())
    }

    pub fn trim_end<O>(self) -> O {
        cast(self.text().trim_end())
    }

    pub fn to_lowercase<O>(self) -> O {
        cast(self.text().to_lowercase())
    }

    pub fn to_uppercase<O>(self) -> O {
        cast(self.text().to_uppercase())
    }
}

macro_rules! ascii_case {
    ($($method:ident)*) => {
        impl View<'_> {
            $(pub fn $method<O>(self) -> O {
                match self {
                    Self::Text(text) => cast(text.$method()),
                    Self::Char(character) => cast(character.$method()),
                    Self::Byte(byte) => cast(byte.$method()),
                    _ => cast(self.bytes().$method()),
                }
            })*
        }
    };
}

ascii_case!(to_ascii_lowercase to_ascii_uppercase);

/// `items` without the one that `variant` counts to, from 1.
pub fn without<T>(mut items: Vec<T>, variant: u8) -> Vec<T> {
    if variant != 0 {
        items.remove(usize::from(variant) - 1);
    }
    items
}
