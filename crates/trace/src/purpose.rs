//! What each inserted instruction is for, in a few words: "spill x".
//!
//! An edit names the value that it reads. A store for a copy or a phi writes the slot of another
//! value, and that is the one which is spilled.

use crate::text::say;
use crate::{Program, Text};
use regscope_core::{Allocation, Constraint, Edit, EditKind, Loc, Point, Value};
use std::collections::{BTreeMap, HashSet};

impl Program<'_> {
    /// One for each of the allocation's edits.
    pub fn purposes(self, allocation: &Allocation) -> Vec<Text> {
        let owners = Owners::new(self, allocation);
        let purpose = |edit: &Edit| match edit.value.zip(owners.other_owner(edit)) {
            Some((value, owner)) if edit.kind() == EditKind::Spill => {
                say!("spill {}, from {}", self.value(owner), self.value(value))
            }
            _ => self.purpose(edit),
        };
        allocation.edits.iter().map(purpose).collect()
    }

    fn purpose(self, edit: &Edit) -> Text {
        let verb = match edit.kind() {
            EditKind::Move => "move {}",
            EditKind::Swap => return "exchange".into(),
            EditKind::Spill => "spill {}",
            EditKind::Reload => "reload {}",
            EditKind::Constant => "constant {}",
            EditKind::Argument => "stack argument {}",
        };
        say!(verb, edit.value.map_or("a borrowed register".into(), |value| self.value(value)))
    }
}

/// An allocation does not say which slot a phi has, so that is told from where it is read.
struct Owners<'a> {
    program: Program<'a>,
    allocation: &'a Allocation,
    read_from: HashSet<(Value, Loc)>,
    /// The spilled phis that take a value along an edge.
    takers: BTreeMap<(Point, Value), Vec<Value>>,
}

impl<'a> Owners<'a> {
    fn new(program: Program<'a>, allocation: &'a Allocation) -> Self {
        let function = program.function;
        let operands = function.all_operands().iter().map(|it| it.value).zip(&allocation.operands);
        let moved = allocation.edits.iter().filter_map(|edit| Some((edit.value?, &edit.from)));
        let in_memory = operands.chain(moved).filter(|(_, at)| at.is_memory());
        let spilled: HashSet<_> = allocation.spilled.iter().collect();
        let mut takers = BTreeMap::<_, Vec<_>>::new();
        for edge in function.edges() {
            for (phi, input) in function.phi_pairs(edge).filter(|(phi, _)| spilled.contains(phi)) {
                takers.entry((Point::Edge(edge), input)).or_default().push(phi);
            }
        }
        Self {
            program,
            allocation,
            read_from: in_memory.map(|(it, &at)| (it, at)).collect(),
            takers,
        }
    }

    /// Whose place the edit writes, if not that of its own value.
    fn other_owner(&self, edit: &Edit) -> Option<Value> {
        let (function, value) = (self.program.function, edit.value?);
        let owner = match edit.point {
            Point::Before(inst) => {
                let (operands, places) =
                    (function.operands(inst), self.allocation.places(function, inst));
                let is_tied = operands
                    .iter()
                    .any(|it| (it.value, it.constraint) == (value, Constraint::Tied));
                (is_tied && places[0] == edit.to).then(|| operands[0].value)
            }
            Point::Edge(_) => {
                let phis = self.takers.get(&(edit.point, value))?;
                let mut candidates = phis.iter().copied().chain([value]);
                let reader = candidates.find(|&it| self.read_from.contains(&(it, edit.to)));
                reader.or(phis.first().copied())
            }
        };
        owner.filter(|&owner| owner != value)
    }
}
