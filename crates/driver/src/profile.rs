//! How often the code that an allocation inserts would run.
//!
//! An allocation never changes which way a program goes. So the source is run once, counting one
//! function's jumps, and those counts serve for every allocation of it.

use crate::{Allocated, Unit};
use regscope_core::{Block, Counts, Edge, Inst, Point};
use regscope_ir::interp::{Interpreter, Limits, Status};
use regscope_ir::lower::{Kind, MachineOp};
use regscope_ir::{Diagnostic, Function, Op, Span};
use std::collections::BTreeMap;

/// A run is given up after this many instructions.
const MOST_STEPS: u64 = 20_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    /// For each block, how often it ran to its end, and how often it went to each successor.
    blocks: Vec<(u64, Vec<u64>)>,
    /// The function's calls that never returned, since the program exited within them.
    unreturned: Vec<(Block, Span)>,
}

impl Profile {
    /// Whether the function ran at all.
    pub fn was_called(&self) -> bool {
        !self.unreturned.is_empty() || self.blocks.iter().any(|&(runs, _)| runs > 0)
    }
}

/// A run that can be taken a slice at a time.
pub struct Profiler<'a> {
    interpreter: Interpreter<'a>,
    function: &'a Function,
    profile: Profile,
}

impl Unit {
    /// Begins to run the program from its usual entry, watching `function`.
    pub fn profiler(&self, function: usize, args: &[String]) -> Result<Profiler<'_>, Diagnostic> {
        let limits = Limits { steps: MOST_STEPS, ..Limits::default() };
        let interpreter =
            Interpreter::from_words(&self.module, self.function(None)?, args, limits)?;
        let function = &self.module.functions[function];
        let blocks = function.blocks.iter().map(|block| (0, vec![0; block.successors.len()]));
        let profile = Profile { blocks: blocks.collect(), unreturned: Vec::new() };
        Ok(Profiler { interpreter, function, profile })
    }
}

impl Profiler<'_> {
    /// Runs up to `steps` instructions, and gives the profile if the program has ended.
    pub fn advance(&mut self, steps: usize) -> Result<Option<Profile>, Diagnostic> {
        for _ in 0..steps {
            let frame = self.interpreter.frame();
            let (from, position) = (frame.block, frame.position());
            let block = frame.function.block(from);
            let span = block.insts[position].span;
            let is_watched = std::ptr::eq(frame.function, self.function);
            let leaves = is_watched && position + 1 == block.insts.len();
            let status = self.interpreter.step(&mut std::io::sink())?;
            if leaves {
                let (runs, taken) = &mut self.profile.blocks[from.index()];
                let to =
                    block.successors.iter().position(|&to| to == self.interpreter.frame().block);
                to.into_iter().for_each(|to| taken[to] += 1);
                *runs += 1;
            }
            if status != Status::Running {
                let callers = self.interpreter.callers().iter();
                let waiting = callers.filter(|it| std::ptr::eq(it.function, self.function));
                let calls = waiting
                    .map(|it| (it.block, it.function.block(it.block).insts[it.position()].span));
                let exit = (is_watched && !leaves).then_some((from, span));
                let unreturned = calls.chain(exit).map(|(at, span)| (Block(at.0), span)).collect();
                return Ok(Some(Profile { unreturned, ..self.profile.clone() }));
            }
        }
        Ok(None)
    }
}

impl Allocated<'_> {
    /// How often each kind of inserted code ran.
    pub fn executed(&self, profile: &Profile) -> Counts {
        let function = &self.code.lowered.function;
        // How many runs of each block stopped at each call.
        let mut stops = BTreeMap::<Inst, u64>::new();
        for call in profile.unreturned.iter().filter_map(|&(block, span)| self.call(block, span)) {
            *stops.entry(call).or_default() += 1;
        }
        let mut counts = Counts::default();
        self.allocation.for_each_cost(function, |kind, point| {
            let block = function.block_of(point.inst(function));
            let (runs, taken) = &profile.blocks[block.0 as usize];
            counts[kind] += match (point, function.outgoing(block).next()) {
                (Point::Edge(Edge(edge)), Some(Edge(first))) => taken[(edge - first) as usize],
                _ => {
                    let later = stops.range(point.inst(function)..=function.terminator(block));
                    runs + later.map(|(_, stopped)| stopped).sum::<u64>()
                }
            };
        });
        counts
    }

    /// The machine's instruction for a call of the source.
    fn call(&self, block: Block, span: Span) -> Option<Inst> {
        let lowered = &self.code.lowered;
        lowered.function.insts_of(block).find(|&inst| match &lowered.insts[inst] {
            (Kind::Op(op), at) if *at == span => {
                op.meaning().iter().any(|it| matches!(it.op, Op::Call(_)))
            }
            _ => false,
        })
    }
}
