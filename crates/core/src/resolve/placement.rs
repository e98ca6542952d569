//! The finished pieces, arranged to answer "where is this value at that position?" quickly.

use crate::analysis::Facts;
use crate::index::Span;
use crate::{IndexVec, Loc, Operand, Piece, Pieces, Place, Pos, Value};

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// Where `Place::Memory` is. A constant has no other home than itself.
    home: Loc,
    /// In `parts`; empty for a value that was never split.
    parts: Span,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Placement {
    /// The place of each value's first piece, which for most values is all there is to know.
    first: IndexVec<Value, Place>,
    entries: IndexVec<Value, Entry>,
    parts: Vec<Piece>,
    /// The values with more than one piece.
    pub split: Vec<Value>,
    /// The values with a piece in memory, constants included.
    pub in_memory: Vec<Value>,
}

impl Placement {
    pub fn build(&mut self, values: usize, pieces: &Pieces) {
        let (firsts, tails) = pieces.all().split_at(values);
        self.first.clear();
        self.first.extend(firsts.iter().map(|piece| piece.place));
        self.entries.reset(values, Entry { home: Loc::Constant, parts: Span::default() });
        let in_memory = pieces.all().iter().filter(|piece| piece.place == Place::Memory);
        list_values(&mut self.in_memory, in_memory);
        list_values(&mut self.split, tails.iter());
        self.parts.clear();
        for &value in &self.split {
            let start = self.parts.len();
            self.parts.extend(pieces.of(value));
            self.entries[value].parts = Span::new(start, self.parts.len());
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
        match self.parts(value) {
            [] => self.first[value],
            parts => parts[parts.partition_point(|part| part.span.end <= pos)].place,
        }
    }

    #[inline]
    pub fn loc(&self, value: Value, pos: Pos) -> Loc {
        self.resolve(value, self.place(value, pos))
    }

    #[inline]
    pub fn resolve(&self, value: Value, place: Place) -> Loc {
        place.reg().map_or_else(|| self.home(value), Loc::Reg)
    }

    /// Lists the value's own place for each operand, before any fixed or tied one is moved.
    pub fn locate_operands(&self, Facts { function, intervals, .. }: Facts, places: &mut Vec<Loc>) {
        let first = |operand: &Operand| self.resolve(operand.value, self.first[operand.value]);
        places.extend(function.all_operands().iter().map(first));
        for &value in &self.split {
            let mut parts = self.parts(value);
            for mention in intervals.uses_from(value, parts[0].span.end) {
                while parts[0].span.end <= mention.pos {
                    parts = &parts[1..];
                }
                let inst = mention.pos.inst();
                for (operand, place) in
                    function.operands(inst).iter().zip(&mut places[function.operand_range(inst)])
                {
                    if operand.value == value && operand.position(inst) == mention.pos {
                        *place = self.resolve(value, parts[0].place);
                    }
                }
            }
        }
    }

    #[inline]
    pub fn home(&self, value: Value) -> Loc {
        self.entries[value].home
    }

    pub fn set_home(&mut self, value: Value, home: Loc) {
        self.entries[value].home = home;
    }
}

fn list_values<'a>(values: &mut Vec<Value>, pieces: impl Iterator<Item = &'a Piece>) {
    values.clear();
    values.extend(pieces.map(|piece| piece.value));
    values.sort_unstable();
    values.dedup();
}
