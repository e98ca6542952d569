//! Dense typed indices, and the flat arrays that they index.

use serde::{Deserialize, Serialize};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

/// A typed position in an [`IndexVec`].
pub trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        pub struct $name(pub u32);

        impl Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A variable of the program, which needs a place to live.
    Value,
    /// An instruction, numbered through the whole function.
    Inst,
    /// A basic block, numbered in layout order.
    Block,
    /// A control-flow edge, numbered in the order of the blocks that it leaves.
    Edge,
    /// A loop. Inner loops are numbered before the loops that hold them.
    LoopId,
    /// A spill slot in the stack frame.
    Slot,
    /// A part of a value's lifetime. A value's first piece has the value's own number.
    PieceId,
    /// A node of an interference graph: one of the 64 registers, or after them a piece.
    Node,
    /// A move between two nodes of an interference graph.
    MoveId,
}

/// A run of consecutive entries of a flat array.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// Empties the spans and sets them apart, each with room to grow to its old end. Gives the
    /// room of all.
    #[inline]
    pub fn line_up<'a>(spans: impl Iterator<Item = &'a mut Self>) -> usize {
        let place = |start, span| start + std::mem::replace(span, Self { start, end: start }).end;
        spans.fold(0, place) as usize
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn ids<I: Id>(self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + use<I> {
        self.range().map(I::new)
    }
}

/// A `Vec` that only its own kind of index can subscript.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct IndexVec<I, T> {
    items: Vec<T>,
    #[serde(skip)]
    id: PhantomData<I>,
}

impl<I: Id, T> IndexVec<I, T> {
    #[inline]
    pub fn push(&mut self, item: T) -> I {
        self.items.push(item);
        I::new(self.items.len() - 1)
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + use<I, T> {
        (0..self.items.len()).map(I::new)
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (I, &T)> {
        self.ids().zip(&self.items)
    }

    /// Refills the array with `len` copies of `item`, keeping its memory.
    pub fn reset(&mut self, len: usize, item: T)
    where
        T: Clone,
    {
        self.items.clear();
        self.items.resize(len, item);
    }

    pub fn filled(len: usize, item: T) -> Self
    where
        T: Clone,
    {
        Self { items: vec![item; len], id: PhantomData }
    }
}

impl<I, T> Default for IndexVec<I, T> {
    fn default() -> Self {
        Self { items: Vec::new(), id: PhantomData }
    }
}

impl<I, T> FromIterator<T> for IndexVec<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Self { items: items.into_iter().collect(), id: PhantomData }
    }
}

impl<I: Id, T> Index<I> for IndexVec<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.items[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for IndexVec<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.items[id.index()]
    }
}

impl<I, T> Deref for IndexVec<I, T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<I, T> DerefMut for IndexVec<I, T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.items
    }
}

/// Lists of items, one list for each key, stored end to end in one array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups<I, T> {
    spans: IndexVec<I, Span>,
    items: Vec<T>,
}

impl<I: Id, T: Copy> Groups<I, T> {
    /// Groups `pairs` by key, keeping their order.
    pub fn collect(keys: usize, pairs: impl IntoIterator<Item = (I, T)>) -> Self {
        let mut groups = Self::default();
        groups.fill(keys, &pairs.into_iter().collect::<Vec<_>>());
        groups
    }

    /// As [`Self::collect`], but keeping the memory.
    pub fn fill(&mut self, keys: usize, pairs: &[(I, T)]) {
        self.spans.reset(keys, Span::default());
        let Some(&(_, filler)) = pairs.first() else { return };
        pairs.iter().for_each(|&(key, _)| self.spans[key].end += 1);
        self.items.resize(Span::line_up(self.spans.iter_mut()), filler);
        for &(key, item) in pairs {
            self.items[self.spans[key].end as usize] = item;
            self.spans[key].end += 1;
        }
    }
}

impl<I, T> Default for Groups<I, T> {
    fn default() -> Self {
        Self { spans: IndexVec::default(), items: Vec::new() }
    }
}

impl<I: Id, T> Index<I> for Groups<I, T> {
    type Output = [T];

    #[inline]
    fn index(&self, key: I) -> &[T] {
        &self.items[self.spans[key].range()]
    }
}
