//! What the name of a place means on a trace's machine.

use regscope_core::{Loc, Place, RegSet, Slot};
use regscope_trace::{Text, Trace};

pub(crate) const MEMORY: [&str; 5] = ["spill", "spilled", "stack", "memory", "mem"];
/// A frame has room for every slot up to the highest that is named.
const HIGHEST_SLOT: u32 = 99_999;

/// `s3` or `slot 3`, in lower case.
pub(crate) fn slot_number(name: &str) -> Option<u32> {
    let number = name.strip_prefix("slot").map(str::trim_start).or(name.strip_prefix('s'))?;
    number.parse().ok().filter(|_| number.starts_with(|c: char| c.is_ascii_digit()))
}

/// The place called `name`: one of `registers`, or a slot, or memory.
pub(super) fn place(trace: &Trace, registers: RegSet, name: &str) -> Option<(Place, Option<Slot>)> {
    let name = name.trim().to_lowercase();
    let bare = name.trim_start_matches(['%', '$']);
    let is_named = |reg: &_| trace.listing.registers.get(reg).is_some_and(|own| own == bare);
    let register = registers.iter().find(is_named).map(|reg| (Place::Reg(reg), None));
    let slot = slot_number(&name).filter(|&number| number <= HIGHEST_SLOT).map(Slot);
    let in_memory = slot.is_some() || MEMORY.contains(&name.as_str());
    register.or(in_memory.then_some((Place::Memory, slot)))
}

pub(super) fn names(trace: &Trace, registers: RegSet) -> Text {
    Text::list(registers.iter().map(|reg| trace.program().loc(Loc::Reg(reg))))
}
