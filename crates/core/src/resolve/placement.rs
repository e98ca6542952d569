//! The finished pieces, arranged to answer "where is this value at that position?" quickly.

use crate::index::Span;
use crate::{IndexVec, Loc, Piece, Pieces, Place, Pos, Value};

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// The place of the first piece.
    first: Place,
    /// Where `Place::Memory` is. A constant has no other home than itself.
    home: Loc,
    /// In `parts`; empty for a value that was never split.
    parts: Span,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Placement {
    entries: IndexVec<Value, Entry>,
    parts: Vec<Piece>,
    /// The values with more than one piece.
    pub split: Vec<Value>,
    /// The values with a piece in memory, constants included.
    pub in_memory: Vec<Value>,
}

impl Placement {
    pub fn build(&mut self, values: impl Iterator<Item = Value>, pieces: &Pieces) {
        self.entries.clear();
        self.parts.clear();
        self.split.clear();
        self.in_memory.clear();
        for value in values {
            let first = pieces[Pieces::first(value)].place;
            let start = self.parts.len();
            if pieces.is_split(value) {
                self.parts.extend(pieces.of(value));
                self.split.push(value);
            }
            let parts = &self.parts[start..];
            if first == Place::Memory || parts.iter().any(|part| part.place == Place::Memory) {
                self.in_memory.push(value);
            }
            let parts = Span::new(start, self.parts.len());
            self.entries.push(Entry { first, home: Loc::Constant, parts });
        }
    }

    /// The pieces of a split value, in order.
    #[inline]
    pub fn parts(&self, value: Value) -> &[Piece] {
        &self.parts[self.entries[value].parts.range()]
    }

    /// The pieces of a split value that start after `pos`.
    #[inline]
    pub fn parts_after(&self, value: Value, pos: Pos) -> &[Piece] {
        let parts = self.parts(value);
        &parts[parts.partition_point(|part| part.span.start <= pos)..]
    }

    /// The value must be live at `pos`, or a literal.
    #[inline]
    pub fn place(&self, value: Value, pos: Pos) -> Place {
        let entry = self.entries[value];
        if entry.parts.range().is_empty() {
            return entry.first;
        }
        let parts = self.parts(value);
        parts[parts.partition_point(|part| part.span.end <= pos)].place
    }

    #[inline]
    pub fn loc(&self, value: Value, pos: Pos) -> Loc {
        self.resolve(value, self.place(value, pos))
    }

    #[inline]
    pub fn resolve(&self, value: Value, place: Place) -> Loc {
        place.reg().map_or(self.home(value), Loc::Reg)
    }

    #[inline]
    pub fn home(&self, value: Value) -> Loc {
        self.entries[value].home
    }

    pub fn set_home(&mut self, value: Value, home: Loc) {
        self.entries[value].home = home;
    }
}
