//! An allocated function made ready to be watched as it runs.

use crate::{Allocated, Unit};
use regscope_core::{
    Class, Counts, EditKind, Id, IndexVec, Inst, Loc, Point, Reg, RegSet, Unobserved, Value,
};
use regscope_ir::{BlockId, Diagnostic, Module, Span, Type, Var};
use regscope_trace::{AllocatedLine, Origin, Replay, allocated_program};
use std::sync::Arc;

/// What the simulation meets before one of its instructions.
#[derive(Clone, Default)]
pub(super) struct Stop {
    /// The phis, and the copies that need no instruction, that give a place's content a new name.
    pub renames: Vec<(Loc, Value)>,
    /// The line that begins here.
    pub line: Option<usize>,
}

pub struct Executable {
    /// The watched function is allocated code. The others are as their source has them.
    pub(super) module: Module,
    pub(super) function: usize,
    pub replay: Arc<Replay>,
    pub lines: Vec<AllocatedLine>,
    /// By block and position.
    pub(super) stops: Vec<Vec<Stop>>,
    /// The registers and the memory that the function uses, in order, each with its variable.
    pub(super) places: Vec<(Loc, Var)>,
    pub(super) types: IndexVec<Value, Type>,
    costs: Vec<(usize, EditKind)>,
}

/// Which line each instruction, edit and added jump is on.
struct Numbering {
    insts: Vec<usize>,
    edits: Vec<usize>,
    jumps: Vec<Option<usize>>,
}

impl Unit {
    /// `replay` must be of one of this unit's functions. Its allocation runs, right or wrong.
    pub fn watchable(&self, replay: Arc<Replay>) -> Result<Executable, Diagnostic> {
        let trace = replay.trace();
        let function = self.function(Some(&trace.listing.name))?;
        let mut code = self.prepare(function, &trace.options, &mut Unobserved)?;
        if trace.given.is_some() && code.lowered.function != trace.function {
            code.lowered.function.keep_copied_constants();
        }
        if code.lowered.function != trace.function {
            let why = "this trace was not made from its program by this regscope, so it cannot run";
            return Err(Diagnostic::new(Span::default(), why));
        }
        let types = code.lowered.values.iter().map(|value| value.ty).collect();
        let allocated = Allocated { code, allocation: trace.result.clone() };
        let (simulation, starts, mut places) = allocated.mapped_simulation();
        let ends = trace.result.edits.iter().flat_map(|edit| [edit.from, edit.to]);
        let used = ends.chain(trace.result.operands.iter().copied()).filter_map(Loc::reg).collect();
        places.retain(|(at, _)| at.reg().is_none_or(|reg| is_shown(reg, used, &replay)));
        places.sort_unstable_by_key(|&(at, _)| at);

        let lines = allocated_program(replay.program(), &trace.result);
        let numbering = Numbering::new(&replay, &lines);
        let blocks = simulation.blocks.iter();
        let stops = blocks.map(|block| vec![Stop::default(); block.insts.len() + 1]).collect();
        let mut module = self.module.clone();
        module.functions[function] = simulation;
        let costs = numbering.costs(&replay);
        let mut executable =
            Executable { module, function, replay, lines, stops, places, types, costs };
        for (block, position, origin) in starts {
            executable.add_stop(block, position, origin, &numbering);
        }
        Ok(executable)
    }
}

/// Unused integer registers are shown too, as long as they are few.
fn is_shown(reg: Reg, used: RegSet, replay: &Replay) -> bool {
    let all = replay.trace().machine.allocatable.of_class(Class::Int);
    used.contains(reg) || all.contains(reg) && all.len() <= 8
}

impl Numbering {
    fn new(replay: &Replay, lines: &[AllocatedLine]) -> Self {
        let trace = replay.trace();
        let mut numbering = Self {
            insts: vec![0; trace.function.insts().len()],
            edits: vec![0; trace.result.edits.len()],
            jumps: vec![None; trace.function.edges().len()],
        };
        for (number, line) in lines.iter().enumerate() {
            match line.origin {
                Origin::Label(inst) | Origin::Inst(inst) | Origin::Removed(inst) => {
                    numbering.insts[inst.index()] = number;
                }
                Origin::Inserted(index, _) => numbering.edits[index] = number,
                Origin::EdgeJump(edge) => numbering.jumps[edge.index()] = Some(number),
                Origin::EdgeLabel(_) => {}
            }
        }
        numbering
    }

    fn costs(&self, replay: &Replay) -> Vec<(usize, EditKind)> {
        let (trace, mut costs) = (replay.trace(), Vec::new());
        // The edits are visited first, in order, and then the operands in memory.
        trace.result.for_each_cost(&trace.function, |kind, point| {
            let own = || self.insts[point.inst(&trace.function).index()];
            costs.push((self.edits.get(costs.len()).copied().unwrap_or_else(own), kind));
        });
        costs
    }

    /// The simulation makes an edge's moves after its jump, and the listing may make them before.
    fn follows_its_moves(&self, replay: &Replay, jump: Inst) -> bool {
        let trace = replay.trace();
        let mut edges = trace.function.outgoing(trace.function.block_of(jump));
        let edits =
            edges.next().map(|it| trace.result.edit_range(&trace.function, Point::Edge(it)));
        let last = edits.and_then(Iterator::last);
        last.is_some_and(|last| self.edits[last] + 1 == self.insts[jump.index()])
    }
}

impl Executable {
    fn add_stop(&mut self, block: BlockId, position: usize, origin: Origin, lines: &Numbering) {
        let (replay, stop) = (&*self.replay, &mut self.stops[block.index()][position]);
        let (function, result) = (&replay.trace().function, &replay.trace().result);
        stop.line = match origin {
            Origin::Inserted(index, _) => Some(lines.edits[index]),
            Origin::EdgeJump(edge) => {
                let jump = function.terminator(function.source(edge));
                let is_late = lines.follows_its_moves(replay, jump);
                is_late.then(|| lines.insts[jump.index()]).or(lines.jumps[edge.index()])
            }
            Origin::Inst(inst) => {
                let (line, block) = (lines.insts[inst.index()], function.block_of(inst));
                if inst == function.label(block) {
                    let (end, start) = (replay.at(usize::MAX), function.extent(block).start);
                    let placed = |&phi: &Value| Some((end.loc(phi, start)?, phi));
                    let is_live = |phi: &&Value| !replay.ranges(**phi).is_empty();
                    stop.renames
                        .extend(function.phis(block).iter().filter(is_live).filter_map(placed));
                }
                let is_removed = matches!(self.lines[line].origin, Origin::Removed(_));
                if is_removed {
                    let (copy, at) = (function.operands(inst)[0], result.places(function, inst)[0]);
                    stop.renames.push((at, copy.value));
                }
                (!is_removed && !lines.follows_its_moves(replay, inst)).then_some(line)
            }
            _ => None,
        };
    }

    /// The names of the function's parameters, and an argument for each to begin with.
    pub fn parameters(&self) -> Vec<(String, String)> {
        let function = &self.module.functions[self.function];
        let parameter = |(index, &var): (usize, &Var)| {
            let variable = function.variable(var);
            let argument = match variable.ty {
                Type::Bool => "true".into(),
                Type::Char => "a".into(),
                // They differ, so that each can be followed.
                _ => (3 + 2 * index % 100).to_string(),
            };
            (variable.name.clone(), argument)
        };
        function.params.iter().enumerate().map(parameter).collect()
    }

    /// What lines cost that have run as often as `runs` says.
    pub(super) fn executed(&self, runs: &[u64]) -> Counts {
        let mut counts = Counts::default();
        self.costs.iter().for_each(|&(line, kind)| counts[kind] += runs[line]);
        counts
    }
}
