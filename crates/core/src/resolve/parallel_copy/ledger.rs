//! The bookkeeping of a parallel copy: which place holds, and which wants, each content.

use super::ParallelCopy;
use crate::{Class, Loc, Value};

/// What one source held at the start, and where that can be found now.
#[derive(Clone, Copy, Debug)]
pub(super) struct Content {
    pub at: Loc,
    /// `None` for the content of a borrowed register.
    pub value: Option<Value>,
    pub class: Class,
    pub size: u8,
    pub storable: bool,
    /// How many moves still want it.
    pub readers: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cell {
    /// The content here that some move still wants.
    pub holds: Option<u32>,
    /// The content that must end up here.
    pub wants: Option<u32>,
    /// The value that it is wanted as. A copy and its source may be one content.
    pub wanted_as: Option<Value>,
}

impl ParallelCopy {
    #[inline]
    pub(super) fn cell(&self, loc: Loc) -> Cell {
        cell(&self.cells, loc)
    }

    #[inline]
    fn cell_mut(&mut self, loc: Loc) -> Option<&mut Cell> {
        let index = loc.cell()?;
        if index >= self.cells.len() {
            self.cells.resize(index + 1, Cell::default());
        }
        Some(&mut self.cells[index])
    }

    #[inline]
    pub(super) fn wanted(&self, to: Loc) -> Content {
        self.contents[self.cell(to).wants.expect("a move ends here") as usize]
    }

    #[inline]
    pub(super) fn add(&mut self, content: Content) -> u32 {
        let id = self.contents.len() as u32;
        self.contents.push(content);
        self.settle(id, content.at);
        id
    }

    #[inline]
    pub(super) fn demand(&mut self, to: Loc, content: u32, value: Option<Value>) {
        let cell = self.cell_mut(to).expect("a move ends in a place");
        debug_assert!(cell.wants.is_none(), "two moves end at {to:?}");
        (cell.wants, cell.wanted_as) = (Some(content), value);
        self.contents[content as usize].readers += 1;
        self.moves_left += 1;
        match to {
            Loc::Reg(reg) => self.wanting.insert(reg),
            _ => self.in_memory.push(to),
        }
    }

    /// Strikes off the move that ends at `to`, and gives its content.
    #[inline]
    pub(super) fn satisfy(&mut self, to: Loc) -> u32 {
        let content =
            self.cell_mut(to).and_then(|cell| cell.wants.take()).expect("a move ends here");
        self.contents[content as usize].readers -= 1;
        self.moves_left -= 1;
        if let Some(reg) = to.reg() {
            self.wanting.remove(reg);
            self.filled.insert(reg);
        }
        content
    }

    #[inline]
    pub(super) fn settle(&mut self, content: u32, at: Loc) {
        self.contents[content as usize].at = at;
        if let Some(cell) = self.cell_mut(at) {
            cell.holds = Some(content);
        }
        self.holding |= at.reg().into_iter().collect();
    }

    #[inline]
    pub(super) fn vacate(&mut self, loc: Loc) {
        let Some(cell) = self.cell_mut(loc) else { return };
        cell.holds = None;
        match loc {
            Loc::Reg(reg) => self.holding.remove(reg),
            _ if cell.wants.is_some() => self.ready_memory.push_back(loc),
            _ => {}
        }
    }
}

#[inline]
pub(super) fn cell(cells: &[Cell], loc: Loc) -> Cell {
    loc.cell().and_then(|index| cells.get(index)).copied().unwrap_or_default()
}
