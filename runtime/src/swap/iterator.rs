//! Iterators that stand in for the user's, since both sides of a switch need one type.

use std::fmt;
use std::iter::{FusedIterator, Rev};

use super::{cast, unfit};

/// An iterator about to be consumed: the result of `rev`, or the receiver of `min` or `max`.
pub struct Consumed<T>(pub T);

impl<I: DoubleEndedIterator> Consumed<Rev<I>> {
    pub fn undo_rev(self, undone: bool) -> Reversible<Rev<I>> {
        Reversible { inner: self.0, undone }
    }
}

impl<I: Iterator<Item: Ord>> Consumed<I> {
    pub fn swap_min<O>(self) -> O {
        cast(self.0.min())
    }

    pub fn swap_max<O>(self) -> O {
        cast(self.0.max())
    }
}

pub trait UnfitConsumed<T>: Sized {
    fn undo_rev(self, undone: bool) -> T;

    fn swap_min<O>(self) -> O {
        unfit()
    }

    fn swap_max<O>(self) -> O {
        unfit()
    }
}

impl<T> UnfitConsumed<T> for Consumed<T> {
    fn undo_rev(self, undone: bool) -> T {
        if undone { unfit() } else { self.0 }
    }
}

#[derive(Clone, Debug)]
pub struct Reversible<I> {
    inner: I,
    undone: bool,
}

impl<I: DoubleEndedIterator> Iterator for Reversible<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        if self.undone { self.inner.next_back() } else { self.inner.next() }
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        if self.undone { self.inner.nth_back(n) } else { self.inner.nth(n) }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.inner.size_hint()
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Reversible<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        if self.undone { self.inner.next() } else { self.inner.next_back() }
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        if self.undone { self.inner.nth(n) } else { self.inner.nth_back(n) }
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> ExactSizeIterator for Reversible<I> {}
impl<I: DoubleEndedIterator + FusedIterator> FusedIterator for Reversible<I> {}

/// What a function that returns `impl Iterator` returns instead. It holds a maker and no item, so
/// that it is `Send`, `Sync` and `Clone` whenever the original is.
pub enum Substitute<I: Iterator> {
    Original(I),
    AtMostOne(Option<fn() -> I::Item>),
}

/// Runs a method of the original, or else of the replacement.
macro_rules! either {
    ($this:expr, $items:pat => $call:expr, $make:pat => $otherwise:expr) => {
        match $this {
            Self::Original($items) => $call,
            Self::AtMostOne($make) => $otherwise,
        }
    };
}

impl<I: Iterator> Iterator for Substitute<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        either!(self, items => items.next(), make => make.take().map(|make| make()))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        either!(self, items => items.size_hint(), make => make.iter().size_hint())
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        either!(self, items => items.nth(n), _ => self.next().filter(|_| n == 0))
    }

    fn last(mut self) -> Option<I::Item> {
        either!(self, items => items.last(), _ => self.next())
    }

    fn count(self) -> usize {
        either!(self, items => items.count(), make => make.iter().len())
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Substitute<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        either!(self, items => items.next_back(), _ => self.next())
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        either!(self, items => items.nth_back(n), _ => self.nth(n))
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Substitute<I> {}
impl<I: FusedIterator> FusedIterator for Substitute<I> {}

impl<I: Iterator + Clone> Clone for Substitute<I> {
    fn clone(&self) -> Self {
        either!(self, items => Self::Original(items.clone()), make => Self::AtMostOne(*make))
    }
}

impl<I: Iterator + fmt::Debug> fmt::Debug for Substitute<I> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        either!(self, items => items.fmt(out), make => make.fmt(out))
    }
}
