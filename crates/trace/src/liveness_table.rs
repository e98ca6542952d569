//! Liveness as homework asks for it: use and def for each instruction, then out and in for each pass.
//!
//! The allocator solves the equations a block at a time. Within a block the sets follow from its
//! `out` in one walk backwards, just as a pass over single instructions would find them.

use crate::text::say;
use crate::{State, Text};
use regscope_core::{Block, Decision, Id, Inst, Value};
use std::collections::BTreeSet;
use std::ops::Range;

/// Of more passes than this, only the latest are shown.
const MOST_PASSES: u32 = 5;
/// A cell names all of a set of up to this many values, and a few of a larger one.
const LONGEST_SET: usize = 12;
const FEW: usize = 4;

#[derive(Clone, PartialEq, Eq)]
pub struct LivenessTable {
    pub columns: Vec<Text>,
    pub rows: Vec<LivenessRow>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct LivenessRow {
    pub cells: Vec<Text>,
    /// Whether this step visits the row's block.
    pub is_current: bool,
    /// The step that first visits it.
    pub step: Option<usize>,
}

/// What is live out of an instruction, and into it.
type Sets = [Vec<Value>; 2];

impl State<'_> {
    /// The table so far, for the instructions in `rows`. A `+` marks what a later pass adds.
    pub fn liveness_table(self, rows: Range<usize>) -> LivenessTable {
        let function = self.program().function;
        let visits: Vec<_> = (1..)
            .zip(&self.replay.trace().events)
            .filter_map(|(step, event)| {
                let Decision::LiveIn { block, pass, .. } = event.decision else { return None };
                Some((step, block, pass))
            })
            .collect();
        let begun = visits.iter().filter(|&&(step, ..)| step <= self.step);
        let last = begun.map(|&(.., pass)| pass).max().unwrap_or(1);
        let passes = last.saturating_sub(MOST_PASSES) + 1..=last;

        let mut table = LivenessTable {
            columns: ["", "Instruction", "use", "def"].map(Text::from).into(),
            rows: Vec::new(),
        };
        for pass in passes.clone() {
            table.columns.extend(["out", "in"].map(|set| format!("{set}, pass {pass}").into()));
        }
        let rows = rows.start..rows.end.min(function.insts().len());
        let mut blocks: Vec<_> =
            rows.clone().map(|row| function.block_of(Inst::new(row))).collect();
        blocks.dedup();
        for block in blocks {
            let insts: Vec<_> =
                function.insts_of(block).filter(|inst| rows.contains(&inst.index())).collect();
            let own: Vec<_> = visits.iter().filter(|&&(_, visited, _)| visited == block).collect();
            let own = || own.iter().copied();
            let first_row = table.rows.len();
            table.rows.extend(insts.iter().map(|&inst| LivenessRow {
                cells: self.fixed_cells(inst),
                is_current: own().any(|&(step, ..)| step == self.step),
                step: own().next().map(|&(step, ..)| step),
            }));
            let mut before = Vec::new();
            for pass in passes.clone() {
                let visit = own().find(|&&(step, _, made_in)| made_in == pass && step <= self.step);
                let now = visit.map(|&(step, ..)| self.replay.at(step - 1).sets(block, &insts));
                // A pass skips a block whose successors have not changed.
                let is_skipped = !own().any(|&(.., made_in)| made_in == pass);
                for (index, row) in table.rows[first_row..].iter_mut().enumerate() {
                    row.cells.extend([0, 1].map(|side| match &now {
                        Some(now) => self.set_text(
                            &now[index][side],
                            before.get(index).map(|old: &Sets| &old[side][..]),
                        ),
                        None => if is_skipped { "same" } else { "" }.into(),
                    }));
                }
                before = now.unwrap_or(before);
            }
        }
        table
    }

    /// What an instruction reads and writes. A label writes its phis, and a jump reads their inputs.
    fn use_and_def(self, inst: Inst) -> Sets {
        let function = self.program().function;
        let block = function.block_of(inst);
        let mut sets = Sets::default();
        // As in an exam, the parameters are live on entry, and not defined there.
        for operand in function.operands(inst).iter().filter(|_| inst != Inst(0)) {
            sets[usize::from(operand.is_def())].push(operand.value);
        }
        if inst == function.label(block) {
            sets[1].extend(function.phis(block));
        } else if inst == function.terminator(block) {
            sets[0].extend(function.outgoing(block).flat_map(|edge| function.phi_inputs(edge)));
        }
        sets.map(|set| {
            crate::state::sorted(set.into_iter().filter(|&v| !function.values()[v].is_literal()))
        })
    }

    fn fixed_cells(self, inst: Inst) -> Vec<Text> {
        let [uses, defs] = self.use_and_def(inst).map(|set| self.set_text(&set, None));
        vec![inst.before().into(), self.program().line(inst).as_code(), uses, defs]
    }

    /// The sets of the block's `shown` instructions, from what is known of its successors now.
    fn sets(self, block: Block, shown: &[Inst]) -> Vec<Sets> {
        let function = self.program().function;
        let successors =
            function.outgoing(block).flat_map(|edge| self.live_in(function.target(edge)));
        let mut live = BTreeSet::new();
        live.extend(successors);
        let mut all = Vec::new();
        for inst in function.insts_of(block).rev().take_while(|&inst| inst >= shown[0]) {
            let out = (Some(&inst) <= shown.last()).then(|| live.iter().copied().collect());
            let [uses, defs] = self.use_and_def(inst);
            defs.iter().for_each(|value| _ = live.remove(value));
            live.extend(uses);
            all.extend(out.map(|out| [out, live.iter().copied().collect()]));
        }
        all.reverse();
        all
    }

    fn set_text(self, set: &[Value], before: Option<&[Value]>) -> Text {
        let name = |value: &Value| {
            let is_new = before.is_some_and(|old| old.binary_search(value).is_err());
            say!("{}{}", if is_new { "+" } else { "" }, self.program().value(*value))
        };
        let named = if set.len() <= LONGEST_SET { set.len() } else { FEW };
        let more = (named < set.len()).then(|| format!("and {} more", set.len() - named).into());
        let mut shown = Vec::from(&set[..named]);
        shown.sort_unstable_by_key(|&value| &self.program().listing.values[value].name);
        match set {
            [] => "–".into(),
            _ => Text::join(shown.iter().map(name).chain(more), ", "),
        }
    }
}
