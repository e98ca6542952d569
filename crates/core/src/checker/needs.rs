//! The set of needs at one point.
//!
//! It is kept in chunks of neighbouring places, and copies of it share the chunks that neither has
//! changed. So a block costs what it touches, however many values only pass through it.

use crate::{IndexVec, Inst, Loc, Reg, Value};
use std::rc::Rc;

/// The first chunk is then the registers.
const CHUNK: usize = Reg::COUNT;

/// The place `cell` must hold `value`, or else an input gets something wrong.
#[derive(Clone, Copy, Debug)]
pub(super) struct Need {
    pub cell: u32,
    pub value: Value,
    /// The instruction, and which of its operands.
    pub reader: (Inst, u32),
}

impl Need {
    pub fn place(&self) -> Loc {
        Loc::of_cell(self.cell as usize)
    }

    #[inline]
    fn key(&self) -> u64 {
        u64::from(self.cell) << 32 | u64::from(self.value.0)
    }
}

/// Each chunk is sorted by key.
#[derive(Clone, Default)]
pub(super) struct Needs {
    chunks: Vec<Option<Rc<Vec<Need>>>>,
}

/// For each value, the chunks of memory where any set has needed it.
pub(super) struct Whereabouts(IndexVec<Value, Vec<u32>>);

impl Whereabouts {
    pub fn new(values: usize) -> Self {
        Self(IndexVec::filled(values, Vec::new()))
    }
}

impl Needs {
    pub fn first(&self) -> Option<Need> {
        (0..self.chunks.len()).find_map(|index| self.chunk(index).first().copied())
    }

    pub fn in_registers(&self) -> &[Need] {
        self.chunk(0)
    }

    pub fn at(&self, place: Loc) -> &[Need] {
        place.cell().map_or(&[], |cell| &self.chunk(cell / CHUNK)[self.positions(cell)])
    }

    pub fn add(&mut self, need: Need, whereabouts: &mut Whereabouts) {
        let index = need.cell as usize / CHUNK;
        if let Err(position) = self.chunk(index).binary_search_by_key(&need.key(), Need::key) {
            self.chunk_mut(index).insert(position, need);
            let known = &mut whereabouts.0[need.value];
            if index > 0 && !known.iter().rev().any(|&other| other as usize == index) {
                known.push(index as u32);
            }
        }
    }

    /// Moves the needs of `place` to `taken`.
    pub fn take_place(&mut self, place: Loc, taken: &mut Vec<Need>) {
        let Some(cell) = place.cell() else { return };
        let positions = self.positions(cell);
        if !positions.is_empty() {
            taken.extend(self.chunk_mut(cell / CHUNK).drain(positions));
        }
    }

    /// Moves the needs of `value` to `taken`.
    pub fn take_value(&mut self, value: Value, whereabouts: &Whereabouts, taken: &mut Vec<Need>) {
        for &index in [0].iter().chain(&whereabouts.0[value]) {
            let index = index as usize;
            while let Some(position) = self.chunk(index).iter().position(|it| it.value == value) {
                taken.push(self.chunk_mut(index).remove(position));
            }
        }
    }

    pub fn unite(&mut self, other: &Self) {
        self.chunks.resize(self.chunks.len().max(other.chunks.len()), None);
        for (own, other) in self.chunks.iter_mut().zip(&other.chunks) {
            match (own.as_mut(), other) {
                (_, None) => {}
                (Some(own), Some(other)) if Rc::ptr_eq(own, other) => {}
                (Some(own), Some(other)) if !is_within(own, other) => {
                    for &need in other.iter() {
                        if let Err(position) = own.binary_search_by_key(&need.key(), Need::key) {
                            Rc::make_mut(own).insert(position, need);
                        }
                    }
                }
                // To share the larger chunk keeps later comparisons short.
                _ => own.clone_from(other),
            }
        }
    }

    pub fn subtract(&mut self, other: &Self) {
        for (own, other) in self.chunks.iter_mut().zip(&other.chunks) {
            let (Some(needs), Some(other)) = (own.as_mut(), other) else { continue };
            if Rc::ptr_eq(needs, other) || is_within(needs, other) {
                *own = None;
            } else {
                let is_new = |it: &Need| other.binary_search_by_key(&it.key(), Need::key).is_err();
                Rc::make_mut(needs).retain(is_new);
            }
        }
    }

    #[inline]
    fn positions(&self, cell: usize) -> std::ops::Range<usize> {
        let chunk = self.chunk(cell / CHUNK);
        let start = chunk.partition_point(|need| (need.cell as usize) < cell);
        start..start + chunk[start..].iter().take_while(|need| need.cell as usize == cell).count()
    }

    #[inline]
    fn chunk(&self, index: usize) -> &[Need] {
        self.chunks.get(index).and_then(Option::as_deref).map_or(&[], Vec::as_slice)
    }

    #[inline]
    fn chunk_mut(&mut self, index: usize) -> &mut Vec<Need> {
        if index >= self.chunks.len() {
            self.chunks.resize(index + 1, None);
        }
        Rc::make_mut(self.chunks[index].get_or_insert_default())
    }
}

fn is_within(smaller: &[Need], larger: &[Need]) -> bool {
    let mut larger = larger.iter();
    smaller.iter().all(|need| larger.any(|other| other.key() == need.key()))
}
