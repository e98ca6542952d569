//! The finished pieces, arranged to answer "where is this value at that position?" quickly.

use crate::analysis::Facts;
use crate::index::Span;
use crate::sort::Arrange;
use crate::{IndexVec, Loc, Piece, Pieces, Place, Pos, Value};

/// An instruction with more operands than this is not searched once for each of them.
const FEW_OPERANDS: usize = 16;

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// Where its first piece is, which for most values is all there is to know.
    first: Loc,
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
    pub fn build(&mut self, values: usize, pieces: &Pieces) {
        let (firsts, tails) = pieces.all().split_at(values);
        let entry = |piece: &Piece| Entry {
            first: piece.place.reg().map_or(Loc::Constant, Loc::Reg),
            home: Loc::Constant,
            parts: Span::default(),
        };
        self.entries.clear();
        self.entries.extend(firsts.iter().map(entry));
        let in_memory = pieces.in_memory();
        list_values(&mut self.in_memory, in_memory);
        list_values(&mut self.split, tails.iter());
        self.parts.clear();
        for &value in &self.split {
            let start = self.parts.len();
            self.parts.extend(pieces.starting_with(Pieces::first(value)));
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

    /// The value must be split, and live at `pos`.
    #[inline]
    pub fn place(&self, value: Value, pos: Pos) -> Place {
        let parts = self.parts(value);
        parts[parts.partition_point(|part| part.span.end <= pos)].place
    }

    /// The value must be live at `pos`, or a literal.
    #[inline]
    pub fn loc(&self, value: Value, pos: Pos) -> Loc {
        match self.entries[value] {
            Entry { first, parts: Span { end: 0, .. }, .. } => first,
            _ => self.resolve(value, self.place(value, pos)),
        }
    }

    #[inline]
    pub fn resolve(&self, value: Value, place: Place) -> Loc {
        place.reg().map_or_else(|| self.home(value), Loc::Reg)
    }

    /// Lists the value's own place for each operand, before any fixed or tied one is moved.
    pub fn locate_operands(&self, Facts { function, mentions, .. }: Facts, places: &mut Vec<Loc>) {
        places.resize(function.all_operands().len(), Loc::Constant);
        for (place, operand) in places.iter_mut().zip(function.all_operands()) {
            *place = self.entries[operand.value].first;
        }
        let mut wide = Vec::new();
        for &value in &self.split {
            let mut parts = self.parts(value);
            for mention in mentions.uses_from(value, parts[0].span.end) {
                while parts[0].span.end <= mention.pos {
                    parts = &parts[1..];
                }
                let inst = mention.pos.inst();
                let operands = function.operands(inst);
                if operands.len() > FEW_OPERANDS {
                    wide.push(inst);
                    continue;
                }
                for (operand, place) in
                    operands.iter().zip(&mut places[function.operand_range(inst)])
                {
                    if operand.value == value && operand.position(inst) == mention.pos {
                        *place = self.resolve(value, parts[0].place);
                    }
                }
            }
        }
        wide.arrange();
        wide.dedup();
        for inst in wide {
            let places = &mut places[function.operand_range(inst)];
            for (operand, place) in function.operands(inst).iter().zip(places) {
                *place = self.loc(operand.value, operand.position(inst));
            }
        }
    }

    #[inline]
    pub fn home(&self, value: Value) -> Loc {
        self.entries[value].home
    }

    pub fn set_home(&mut self, value: Value, home: Loc) {
        let entry = &mut self.entries[value];
        entry.home = home;
        entry.first = entry.first.reg().map_or(home, Loc::Reg);
    }
}

fn list_values<'a>(values: &mut Vec<Value>, pieces: impl Iterator<Item = &'a Piece>) {
    values.clear();
    values.extend(pieces.map(|piece| piece.value));
    values.arrange();
    values.dedup();
}
