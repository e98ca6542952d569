//! Indexes a trace by what each step made.
//!
//! Every fact is stored with the step that established it. The state at a step is then the facts
//! up to that step, so seeking needs neither checkpoints nor undoing, and costs nothing.

use crate::graph_view::Adjacency;
use crate::uses::Mention;
use crate::{
    Fault, Findings, Landmark, Phase, Program, State, Trace, TraceError, outline, validate,
};
use regscope_core::{
    Block, CheckError, Class, ColouringStep, Decision, Figures, Groups, HintOutcome, HintSource,
    Id, IndexVec, Inst, Loc, Loop, Piece, PieceId, Place, PolettoStep, Range, RegSet, ScanDecision,
    StorePlan, Value, check,
};
use std::ops::RangeInclusive;
use std::sync::OnceLock;

/// `from` would like the register of `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hint {
    pub from: Value,
    pub to: Value,
    pub made_at: usize,
    /// The step that first weighed it, and what came of it.
    pub verdict: Option<(usize, HintOutcome)>,
}

#[derive(Clone, Debug)]
pub struct Replay {
    trace: Trace,
    verdict: Result<(), Fault>,
    findings: Findings,
    figures: Figures,
    phases: Vec<(Phase, RangeInclusive<usize>)>,
    landmarks: Vec<Landmark>,
    pressure: IndexVec<Inst, [u32; 2]>,
    ranges: Groups<Value, Range>,
    hints: IndexVec<Value, Option<Hint>>,
    homes: IndexVec<Value, Option<(usize, Loc)>>,
    edit_steps: Vec<usize>,
    rounds: Vec<usize>,
    pub(crate) whole_graph: OnceLock<Option<ColouringStep>>,
    /// Of each round's graph, or else of the whole graph. Each is made when it is first needed.
    pub(crate) adjacency: Vec<OnceLock<Adjacency>>,
    set_aside: Vec<(usize, RegSet)>,
    /// The step that places each spilled value's stores.
    stores_at: IndexVec<Value, Option<usize>>,
    pub(crate) rewritten_at: IndexVec<Value, Option<usize>>,
    pub(crate) live_in: Groups<Block, (usize, Value)>,
    /// The steps of liveness that visit each block.
    pub(crate) visits: Groups<Block, usize>,
    pub(crate) mentions: OnceLock<Groups<Value, Mention>>,
    /// In order of position.
    pub(crate) final_pieces: OnceLock<Groups<Value, Piece>>,
    /// The first and last step that built ranges.
    pub(crate) walk: RangeInclusive<usize>,
    pub(crate) pieces_of: Groups<Value, PieceId>,
    /// The successive states of each piece.
    pub(crate) history: Groups<PieceId, (usize, Piece)>,
    /// For each piece, how many earlier pieces of its value had a turn of their own.
    pub(crate) primes: IndexVec<PieceId, u32>,
}

impl Replay {
    /// Validates the trace and runs the checker on its result.
    pub fn new(trace: Trace) -> Result<Self, TraceError> {
        let outcome = check(&trace.function, trace.machine, &trace.result);
        Self::checked(trace, outcome)
    }

    /// As [`Self::new`], for a caller who has run the checker on the trace's result already.
    pub fn checked(trace: Trace, outcome: Result<(), CheckError>) -> Result<Self, TraceError> {
        validate::listing(&trace).map_err(TraceError::Damaged)?;
        let verdict = outcome.map_err(|error| trace.program().describe(error));
        if let Err(Fault { is_malformed: true, message, .. }) = &verdict {
            return Err(TraceError::Damaged(message.to_string()));
        }
        validate::events(&trace).map_err(TraceError::Damaged)?;
        let values = trace.function.values().len();
        let mut replay = Self {
            verdict,
            findings: Findings::default(),
            figures: trace.result.figures(&trace.function),
            phases: outline::phases(&trace.events),
            landmarks: outline::landmarks(&trace.events),
            pressure: IndexVec::default(),
            ranges: Groups::default(),
            hints: IndexVec::filled(values, None),
            homes: IndexVec::filled(values, None),
            edit_steps: Vec::new(),
            rounds: Vec::new(),
            whole_graph: OnceLock::new(),
            adjacency: Vec::new(),
            set_aside: Vec::new(),
            stores_at: IndexVec::filled(values, None),
            rewritten_at: IndexVec::filled(values, None),
            live_in: Groups::default(),
            visits: Groups::default(),
            mentions: OnceLock::new(),
            final_pieces: OnceLock::new(),
            walk: 0..=0,
            pieces_of: Groups::default(),
            history: Groups::default(),
            primes: IndexVec::filled(values, 0),
            trace,
        };
        replay.index_decisions();
        if !replay
            .trace
            .function
            .values()
            .ids()
            .all(|v| replay.ranges[v].is_sorted_by(|a, b| a.end <= b.start))
        {
            return Err(TraceError::Damaged("a value's ranges overlap or are out of order".into()));
        }
        replay.adjacency.resize(replay.rounds.len().max(1), OnceLock::new());
        replay.index_liveness();
        replay.index_pieces();
        replay.measure_pressure();
        replay.findings = Findings::of(&replay)?;
        replay.verdict = replay.findings.verdict();
        Ok(replay)
    }

    fn index_decisions(&mut self) {
        let mut found = Vec::new();
        for (step, event) in (1..).zip(&self.trace.events) {
            match &event.decision {
                Decision::Ranges { ranges, .. } => {
                    self.walk =
                        if *self.walk.start() == 0 { step } else { *self.walk.start() }..=step;
                    found.extend_from_slice(ranges);
                }
                Decision::Tie(_) | Decision::LiveIn { .. } | Decision::Given { .. } => {}
                Decision::Link(link) => {
                    if let regscope_core::LinkOutcome::Hinted { from, to } = link.outcome {
                        self.hints[from] = Some(Hint { from, to, made_at: step, verdict: None });
                    }
                }
                Decision::Scan(scan) => note_verdict(&mut self.hints, scan, step),
                Decision::Home { value, home, .. } => self.homes[*value] = Some((step, *home)),
                Decision::Edit { .. } => self.edit_steps.push(step),
                Decision::Colouring(colouring) => {
                    self.rounds
                        .extend(matches!(**colouring, ColouringStep::Build { .. }).then_some(step));
                }
                Decision::Poletto(poletto) => {
                    if let PolettoStep::SetAside(regs) = **poletto {
                        self.set_aside.push((step, regs));
                    }
                }
                Decision::Stores(plan) => self.stores_at[plan.value] = Some(step),
                Decision::Rewrite { value, .. } => self.rewritten_at[*value] = Some(step),
                Decision::Idle { .. }
                | Decision::Local(_)
                | Decision::Loops(_)
                | Decision::ParallelCopy { .. } => {}
            }
        }
        self.ranges = Groups::collect(self.trace.function.values().len(), found.into_iter().rev());
    }

    fn index_pieces(&mut self) {
        let values = self.trace.function.values();
        let whole = |value: Value| {
            let place = values[value].pinned().map_or(Place::Undecided, Place::Reg);
            (PieceId(value.0), (0, Piece { value, span: self.span(value), place }))
        };
        let mut history: Vec<_> = values.ids().map(whole).collect();
        let mut pieces_of: Vec<_> = values.ids().map(|value| (value, PieceId(value.0))).collect();
        let mut turns = IndexVec::<Value, u32>::filled(values.len(), 0);
        for (step, event) in (1..).zip(&self.trace.events) {
            for &(id, piece) in &event.changes {
                if id.index() == pieces_of.len() {
                    pieces_of.push((piece.value, id));
                    // A piece that is born in memory is just the value itself, waiting.
                    turns[piece.value] += u32::from(piece.place != Place::Memory);
                    self.primes.push(if piece.place == Place::Memory {
                        0
                    } else {
                        turns[piece.value]
                    });
                }
                history.push((id, (step, piece)));
            }
            if let Decision::Rewrite { temporaries, .. } = &event.decision {
                (1..).zip(temporaries).for_each(|(count, &id)| self.primes[id] = count);
            }
        }
        self.history = Groups::collect(pieces_of.len(), history);
        self.pieces_of = Groups::collect(values.len(), pieces_of);
    }

    fn measure_pressure(&mut self) {
        let function = &self.trace.function;
        let mut changes = vec![[0_i64; 2]; 4 * function.insts().len() + 1];
        for (value, info) in function.values().entries() {
            for range in &self.ranges[value] {
                changes[range.start.0 as usize][info.class as usize] += 1;
                changes[range.end.0 as usize][info.class as usize] -= 1;
            }
        }
        let mut live = [0; 2];
        let most = |positions: &[[i64; 2]]| {
            positions.iter().fold([0; 2], |most: [u32; 2], change| {
                live = [live[0] + change[0], live[1] + change[1]];
                [most[0].max(live[0] as u32), most[1].max(live[1] as u32)]
            })
        };
        self.pressure = changes.chunks_exact(4).map(most).collect();
    }

    /// The state after `step` decisions, or after all of them if there are fewer.
    pub fn at(&self, step: usize) -> State<'_> {
        State { replay: self, step: step.min(self.steps()), is_asking: false }
    }

    /// The state once all is decided, with no step in the spotlight.
    pub fn finished(&self) -> State<'_> {
        State { replay: self, step: self.steps() + 1, is_asking: false }
    }

    pub fn steps(&self) -> usize {
        self.trace.events.len()
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    pub fn program(&self) -> Program<'_> {
        self.trace.program()
    }

    /// All that is wrong with the allocation.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// The first fault of the answer, if this is one, or else what the independent checker says.
    pub fn verdict(&self) -> Result<(), &Fault> {
        self.verdict.as_ref().copied()
    }

    pub fn figures(&self) -> Figures {
        self.figures
    }

    /// The phases that have any steps, in order.
    pub fn phases(&self) -> &[(Phase, RangeInclusive<usize>)] {
        &self.phases
    }

    /// In order of step.
    pub fn landmarks(&self) -> &[Landmark] {
        &self.landmarks
    }

    pub fn loops(&self) -> &[Loop] {
        let found = self.trace.events.iter().find_map(|event| match &event.decision {
            Decision::Loops(loops) => Some(&loops[..]),
            _ => None,
        });
        found.unwrap_or_default()
    }

    pub fn ranges(&self, value: Value) -> &[Range] {
        &self.ranges[value]
    }

    /// From the value's first live position to its last. Empty if it is never live.
    pub fn span(&self, value: Value) -> Range {
        let ends = self.ranges[value].first().zip(self.ranges[value].last());
        ends.map_or(Range::default(), |(first, last)| Range { start: first.start, end: last.end })
    }

    /// The most values of `class` that are live at once during `inst`.
    pub fn pressure(&self, inst: Inst, class: Class) -> u32 {
        self.pressure[inst][class as usize]
    }

    pub fn hint(&self, from: Value) -> Option<Hint> {
        self.hints[from]
    }

    /// A spilled value's home, and the step that chose it.
    pub fn home(&self, value: Value) -> Option<(usize, Loc)> {
        self.homes[value]
    }

    /// Where a spilled value is stored, and the step that placed its stores.
    pub(crate) fn store_plan(&self, value: Value) -> Option<(usize, &StorePlan)> {
        let step = self.stores_at[value]?;
        let Decision::Stores(plan) = self.at(step).decision()? else { return None };
        Some((step, plan))
    }

    /// The step that builds each round's interference graph.
    pub fn rounds(&self) -> &[usize] {
        &self.rounds
    }

    /// The registers that are kept for spill code, after `step` decisions.
    pub fn set_aside(&self, step: usize) -> RegSet {
        self.set_aside.iter().rfind(|&&(at, _)| at <= step).map_or(RegSet::EMPTY, |&(_, regs)| regs)
    }

    /// The step that inserted each of the result's edits.
    pub fn edit_steps(&self) -> &[usize] {
        &self.edit_steps
    }
}

fn note_verdict(hints: &mut IndexVec<Value, Option<Hint>>, scan: &ScanDecision, step: usize) {
    // Only a value's first piece has the value's own number.
    if let Some(Some(hint)) = hints.get_mut(scan.piece.index()) {
        let weighed = scan.hints.iter().find(|hint| matches!(hint.source, HintSource::Value(_)));
        hint.verdict = weighed.map(|verdict| (step, verdict.outcome));
    }
}
