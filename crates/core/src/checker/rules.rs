//! The rules that can be checked one operand, or one inserted instruction, at a time.

use super::CheckError;
use crate::error::{Rule, require};
use crate::{
    Access, Allocation, Constraint, Edit, Function, Id, Inst, Loc, Machine, Operand, Point, RegSet,
};

struct Rules<'a> {
    function: &'a Function,
    machine: Machine,
    allocation: &'a Allocation,
    /// The registers that the function may touch: those handed out, and those it names.
    usable: RegSet,
    incoming_arguments: usize,
    outgoing_arguments: usize,
}

pub(super) fn check(
    function: &Function,
    machine: Machine,
    allocation: &Allocation,
) -> Result<(), CheckError> {
    let on_stack = |inst| {
        function.operands(inst).iter().filter(|op| op.constraint == Constraint::Stack).count()
    };
    let pinned: RegSet = function.pinned().iter().map(|&(_, reg)| reg).collect();
    let rules = Rules {
        function,
        machine,
        allocation,
        usable: machine.allocatable | pinned | fixed_registers(function.all_operands().iter()),
        incoming_arguments: on_stack(Inst(0)),
        outgoing_arguments: function.insts().skip(1).map(on_stack).max().unwrap_or(0),
    };
    rules.shape().map_err(CheckError::Shape)?;
    // Edits come first: a wrong operand may still be drawn, but only if every edit makes sense.
    for (index, edit) in allocation.edits.iter().enumerate() {
        rules.edit(edit).map_err(|why| CheckError::Edit { index, why })?;
    }
    function.insts().try_for_each(|inst| rules.operands(inst))
}

fn fixed_registers<'a>(operands: impl Iterator<Item = &'a Operand>) -> RegSet {
    operands.filter_map(|operand| operand.constraint.fixed()).collect()
}

impl Rules<'_> {
    fn shape(&self) -> Rule {
        let Self { function, allocation, .. } = *self;
        let counted = allocation.operands.len() == function.all_operands().len();
        require(counted, "it has another number of operands")?;
        let end = |slot: &crate::SlotInfo| u64::from(slot.offset) + u64::from(slot.size);
        let apart = allocation.slots.windows(2).all(|two| end(&two[0]) <= two[1].offset.into());
        let fits = allocation.slots.iter().all(|slot| end(slot) <= u32::MAX.into());
        require(apart && fits, "its slots overlap or are out of order")?;
        let known = allocation.spilled.iter().all(|value| value.index() < function.values().len());
        require(known, "it spills an unknown value")?;
        let exists = |edit: &Edit| match edit.point {
            Point::Before(inst) if inst.index() >= function.insts().len() => false,
            Point::Before(inst) => inst != function.label(function.block_of(inst)),
            Point::Edge(edge) => edge.index() < function.edges().len(),
        };
        require(allocation.edits.iter().all(exists), "it inserts code where none can run")?;
        let in_order = allocation.edits.is_sorted_by_key(|edit| edit.point.order(function));
        require(in_order, "its inserted code is out of order")
    }

    fn operands(&self, inst: Inst) -> Result<(), CheckError> {
        let operands = self.function.operands(inst);
        let places = self.allocation.places(self.function, inst);
        let lost = self.function.clobbers(inst)
            | fixed_registers(operands.iter().filter(|operand| operand.is_def()));
        let mut stack_arguments = 0;
        for (&operand, &place) in operands.iter().zip(places) {
            let survives = !place.reg().is_some_and(|reg| lost.contains(reg));
            let shares_with_input = || {
                let inputs = operands.iter().zip(places).filter(|(other, _)| !other.is_def());
                inputs.into_iter().any(|(o, &at)| at == place && o.constraint != Constraint::Tied)
            };
            let timing = match operand.access {
                Access::LateUse => require(survives, "it is clobbered before it is read"),
                Access::EarlyDef => require(survives, "it is clobbered after it is written")
                    .and(require(!shares_with_input(), "it overwrites an unread input")),
                Access::Use | Access::Def => Ok(()),
            };
            (self.operand(operand, place, places[0], stack_arguments).and(timing))
                .map_err(|why| CheckError::Operand { inst, value: operand.value, place, why })?;
            stack_arguments += u32::from(operand.constraint == Constraint::Stack);
        }
        Ok(())
    }

    fn operand(
        &self,
        operand: Operand,
        place: Loc,
        first_place: Loc,
        stack_arguments: u32,
    ) -> Rule {
        let info = self.function.values()[operand.value];
        self.holds(place, info.size)?;
        require(place.reg().is_none_or(|reg| reg.class() == info.class), "it is of another class")?;
        require(place != Loc::Constant || info.is_constant(), "it is not a constant")?;
        if let Some(reg) = info.pinned().filter(|_| !operand.is_moved()) {
            return require(place == Loc::Reg(reg), "the program names another register");
        }
        let allocatable = place.reg().is_some_and(|reg| self.machine.allocatable.contains(reg));
        match operand.constraint {
            Constraint::Any => require(
                allocatable || !matches!(place, Loc::Reg(_) | Loc::Outgoing(_)),
                "that place is not for values",
            ),
            Constraint::Reg => require(allocatable, "it needs one of the machine's registers"),
            Constraint::Fixed(reg) => require(place == Loc::Reg(reg), "it is fixed elsewhere"),
            Constraint::Stack => {
                let cell = if operand.is_def() { Loc::Incoming } else { Loc::Outgoing };
                require(place == cell(stack_arguments), "it is passed elsewhere on the stack")
            }
            Constraint::Tied => require(place == first_place, "it is tied to the result"),
        }
    }

    /// Whether `place` exists and has room for `size` bytes.
    fn holds(&self, place: Loc, size: u8) -> Rule {
        let exists = match place {
            Loc::Reg(reg) => self.usable.contains(reg),
            Loc::Slot(slot) => {
                self.allocation.slots.get(slot.index()).is_some_and(|s| s.size >= size)
            }
            Loc::Incoming(n) => (n as usize) < self.incoming_arguments,
            Loc::Outgoing(n) => (n as usize) < self.outgoing_arguments,
            Loc::Constant => true,
        };
        require(exists, "there is no such place, or it is too small")
    }

    fn edit(&self, edit: &Edit) -> Rule {
        let Edit { from, to, size, value, swap, .. } = *edit;
        require([1, 2, 4, 8].contains(&size), "its size is not 1, 2, 4 or 8")?;
        self.holds(from, size).and(self.holds(to, size))?;
        let info = value.map(|value| self.function.values().get(value.index()));
        require(info.is_none_or(|info| info.is_some()), "it moves an unknown value")?;
        let exchangeable =
            |loc: Loc| loc.reg().is_some_and(|r| self.machine.exchangeable.contains(r));
        require(
            !swap || exchangeable(from) && exchangeable(to),
            "the machine has no such exchange",
        )?;
        match (from, to) {
            (_, Loc::Constant) => Err("it writes to a constant"),
            (Loc::Constant, _) => {
                let info = info.flatten().filter(|info| info.is_constant());
                let info = info.ok_or("its source is not a constant")?;
                let fits = to.reg().map_or(info.is_storable(), |reg| reg.class() == info.class);
                require(fits, "this constant cannot be made in that place")
            }
            (Loc::Reg(from), Loc::Reg(to)) => {
                require(from.class() == to.class(), "it mixes classes")
            }
            _ => require(!from.is_memory() || !to.is_memory(), "it goes from memory to memory"),
        }
    }
}
