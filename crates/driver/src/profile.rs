//! How often the code that an allocation inserts would run.
//!
//! An allocation never changes which way a program goes. So the source is run once, counting one
//! function's jumps, and those counts serve for every allocation of it.

use crate::{Allocated, Unit};
use regscope_core::{Edge, EditKind, Point};
use regscope_ir::interp::{Interpreter, Limits, Status};
use regscope_ir::{Diagnostic, Function};

/// A run is given up after this many instructions.
const MOST_STEPS: u64 = 20_000_000;

/// Counts of inserted code. A swap counts as a move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub spills: u64,
    pub reloads: u64,
    pub moves: u64,
}

impl Traffic {
    pub(crate) fn add(&mut self, kind: EditKind, times: u64) {
        match kind {
            EditKind::Spill => self.spills += times,
            EditKind::Reload => self.reloads += times,
            EditKind::Move | EditKind::Swap => self.moves += times,
            EditKind::Constant | EditKind::Argument => {}
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    /// For each block, how often it ran to its end, and how often it went to each successor.
    blocks: Vec<(u64, Vec<u64>)>,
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
        Ok(Profiler { interpreter, function, profile: Profile { blocks: blocks.collect() } })
    }
}

impl Profiler<'_> {
    /// Runs up to `steps` instructions, and gives the profile if the program has ended.
    pub fn advance(&mut self, steps: usize) -> Result<Option<Profile>, Diagnostic> {
        for _ in 0..steps {
            let frame = self.interpreter.frame();
            let (from, position) = (frame.block, frame.position());
            let block = frame.function.block(from);
            let leaves =
                std::ptr::eq(frame.function, self.function) && position + 1 == block.insts.len();
            let status = self.interpreter.step(&mut std::io::sink())?;
            if leaves {
                let (runs, taken) = &mut self.profile.blocks[from.index()];
                let to =
                    block.successors.iter().position(|&to| to == self.interpreter.frame().block);
                to.into_iter().for_each(|to| taken[to] += 1);
                *runs += 1;
            }
            if status != Status::Running {
                return Ok(Some(self.profile.clone()));
            }
        }
        Ok(None)
    }
}

impl Allocated<'_> {
    /// The code that was inserted or, with a profile, that ran.
    pub fn traffic(&self, profile: Option<&Profile>) -> Traffic {
        let function = &self.code.lowered.function;
        let runs = |profile: &Profile, point: Point| {
            let block = function.block_of(point.inst(function));
            let (runs, taken) = &profile.blocks[block.0 as usize];
            match (point, function.outgoing(block).next()) {
                (Point::Edge(Edge(edge)), Some(Edge(first))) => taken[(edge - first) as usize],
                _ => *runs,
            }
        };
        let mut traffic = Traffic::default();
        self.allocation.for_each_cost(function, |kind, point| {
            traffic.add(kind, profile.map_or(1, |profile| runs(profile, point)));
        });
        traffic
    }
}
