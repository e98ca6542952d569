//! The new function, written in order, and what its current block has done with each value so far.

use super::deaths::Mention;
use super::{Draft, Form, Node};
use crate::{
    Constraint, Function, FunctionBuilder, FunctionError, Id, IndexVec, Inst, Operand, Reg,
};
use crate::{RegSet, Value, ValueInfo};

/// The result of the pass. It has the given blocks and values, and a value for each unfolded load.
#[derive(Clone, Debug)]
pub struct Rewritten {
    pub function: Function,
    /// Which of the given instructions each one is, or helps.
    pub sources: IndexVec<Inst, (Inst, Form)>,
}

/// Times are numbers of instructions written, so zero is before them all.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct History {
    pub defined_at: u32,
    pub ready_at: u32,
    pub last_read_at: u32,
    /// The fixed register that it came from, through copies and ties.
    pub origin: Option<Reg>,
    /// It is a copy of something that lives on, so its own death frees no register.
    pub is_shared: bool,
}

pub(super) struct Output {
    builder: FunctionBuilder,
    sources: IndexVec<Inst, (Inst, Form)>,
    histories: IndexVec<Value, History>,
    block_start: u32,
    operands: Vec<Operand>,
}

impl Output {
    pub fn new(function: &Function) -> Self {
        let mut builder = FunctionBuilder::default();
        for &info in function.values().iter() {
            builder.value(info);
        }
        let histories = IndexVec::filled(function.values().len(), History::default());
        Self { builder, sources: IndexVec::default(), histories, block_start: 0, operands: vec![] }
    }

    pub fn len(&self) -> usize {
        self.sources.len()
    }

    pub fn info(&self, value: Value) -> ValueInfo {
        self.builder.info(value)
    }

    pub fn add_value(&mut self, info: ValueInfo) -> Value {
        self.histories.push(History::default());
        self.builder.value(info)
    }

    /// Without anything that happened before this block.
    pub fn history(&self, value: Value) -> History {
        let history = self.histories[value];
        let last_read_at = Some(history.last_read_at).filter(|&at| at >= self.block_start);
        let local = Some(history).filter(|history| history.defined_at >= self.block_start);
        let local = local.unwrap_or_default();
        let origin = self.info(value).pinned().or(local.origin);
        History { last_read_at: last_read_at.unwrap_or(0), origin, ..local }
    }

    pub fn write(&mut self, function: &Function, node: Node, mentions: &[Mention], latency: u8) {
        let (inst, block) = (node.inst, function.block_of(node.inst));
        let is_copy = node.form == Form::Copy || function.is_copy(inst);
        self.sources.push((inst, node.form));
        self.operands.clear();
        self.operands.extend(mentions.iter().map(|mention| mention.operand));
        if inst == function.label(block) {
            self.builder.begin_block(function.phis(block), &self.operands);
            self.block_start = self.len() as u32;
        } else if is_copy {
            self.builder.copy(self.operands[0].value, self.operands[1].value);
        } else {
            let clobbers =
                if node.form == Form::Load { RegSet::EMPTY } else { function.clobbers(inst) };
            self.builder.inst(&self.operands, clobbers);
        }
        if inst == function.terminator(block) {
            for edge in function.outgoing(block) {
                self.builder.edge(function.target(edge), function.phi_inputs(edge));
            }
        }
        self.remember(mentions, is_copy, latency);
    }

    fn remember(&mut self, mentions: &[Mention], is_copy: bool, latency: u8) {
        let now = self.len() as u32;
        let tied = mentions.get(1).filter(|second| second.operand.constraint == Constraint::Tied);
        let tied = tied.map(|tied| (tied.dies, self.history(tied.operand.value)));
        let made = History {
            defined_at: now,
            ready_at: now + u32::from(latency),
            last_read_at: 0,
            origin: tied.and_then(|(dies, input)| input.origin.filter(|_| dies)),
            is_shared: is_copy && tied.is_some_and(|(dies, input)| !dies || input.is_shared),
        };
        for &Mention { operand, .. } in mentions.iter().rev() {
            let history = &mut self.histories[operand.value];
            match operand.is_def() {
                true => {
                    *history =
                        History { origin: operand.constraint.fixed().or(made.origin), ..made }
                }
                false => history.last_read_at = now,
            }
        }
    }

    /// The instructions from number `first` on.
    pub fn drafts(&self, first: usize) -> impl Iterator<Item = Draft> {
        (first..self.len()).map(Inst::new).map(|written| {
            let (inst, form) = self.sources[written];
            let values =
                self.builder.operands(written).iter().map(|operand| operand.value).collect();
            Draft { inst, form, values }
        })
    }

    pub fn finish(self) -> Result<Rewritten, FunctionError> {
        Ok(Rewritten { function: self.builder.finish()?, sources: self.sources })
    }
}
