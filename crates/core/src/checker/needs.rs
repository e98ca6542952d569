//! The set of needs at one point, which can be searched by place and by value.

use super::Reader;
use crate::{IndexVec, Loc, Value};

/// `place` must hold `value`, or else `reader` gets something wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Need {
    pub place: Loc,
    pub value: Value,
    pub reader: Reader,
}

pub(super) struct Needs {
    /// By [`Loc::cell`].
    by_place: Vec<Vec<Need>>,
    by_value: IndexVec<Value, Vec<Loc>>,
    /// The places that have had a need since the last `drain`.
    touched: Vec<Loc>,
}

impl Needs {
    pub fn new(values: usize) -> Self {
        let by_value = IndexVec::filled(values, Vec::new());
        Self { by_place: Vec::new(), by_value, touched: Vec::new() }
    }

    pub fn add(&mut self, need: Need) {
        let Some(cell) = need.place.cell() else { return };
        if self.by_value[need.value].contains(&need.place) {
            return;
        }
        if cell >= self.by_place.len() {
            self.by_place.resize(cell + 1, Vec::new());
        }
        if self.by_place[cell].is_empty() {
            self.touched.push(need.place);
        }
        self.by_place[cell].push(need);
        self.by_value[need.value].push(need.place);
    }

    pub fn at(&self, place: Loc) -> &[Need] {
        place.cell().and_then(|cell| self.by_place.get(cell)).map_or(&[], Vec::as_slice)
    }

    /// Moves the needs of `place` to `taken`.
    pub fn take_place(&mut self, place: Loc, taken: &mut Vec<Need>) {
        let Some(needs) = place.cell().and_then(|cell| self.by_place.get_mut(cell)) else { return };
        for need in needs.drain(..) {
            self.by_value[need.value].retain(|&other| other != place);
            taken.push(need);
        }
    }

    /// Moves the needs of `value` to `taken`.
    pub fn take_value(&mut self, value: Value, taken: &mut Vec<Need>) {
        for cell in self.by_value[value].drain(..).filter_map(Loc::cell) {
            taken.extend(self.by_place[cell].extract_if(.., |need| need.value == value));
        }
    }

    pub fn drain(&mut self, taken: &mut Vec<Need>) {
        while let Some(place) = self.touched.pop() {
            self.take_place(place, taken);
        }
    }
}
