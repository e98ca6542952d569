//! An answer as its author gave it, and all that is wrong with it.
//!
//! The trace of an answer also has a completed allocation, in which values in memory borrow
//! registers. That is drawn and costed, but the verdict is on the answer alone.

mod conflicts;
mod goal;
mod moves;
mod task;

pub use task::{Goal, Task};

use crate::{Clash, Fault, Replay, Source, Text, Trace, TraceError};
use regscope_core::{Allocator, Block, Decision, Edit, IndexVec, Inst, Stay, Value};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Given {
    /// By value, and then by position.
    pub stays: Vec<Stay>,
    /// The moves that it writes out for the loop's back edge.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Edit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<Goal>,
    /// The lines of the source that no instruction has: each phi's, and the list of inputs'.
    pub phi_lines: IndexVec<Block, Vec<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs_line: Option<u32>,
}

/// One thing that is wrong with an allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Finding {
    pub message: Text,
    /// The line of the source where it happens, and the code there.
    pub line: Option<u32>,
    pub code: Option<Text>,
    pub clash: Option<Clash>,
    /// The instruction that would go wrong.
    pub reader: Option<Inst>,
    pub is_next_iteration: bool,
    /// Whether the allocation would work, but is not what the question asks for.
    pub misses_goal: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Findings {
    /// Conflicts in the order of the code, and then what the goal lacks.
    pub all: Vec<Finding>,
    /// Whether there may be more conflicts than are listed.
    pub is_cut_short: bool,
}

/// Tells which line of a source a byte is on.
pub struct Lines {
    first: u32,
    breaks: Vec<usize>,
}

impl Source {
    pub fn lines(&self) -> Lines {
        let breaks = self.text.match_indices('\n').map(|(at, _)| at).collect();
        Lines { first: self.first_line.unwrap_or(1), breaks }
    }
}

impl Lines {
    pub fn of(&self, byte: u32) -> u32 {
        self.first.saturating_add(self.breaks.partition_point(|&at| at < byte as usize) as u32)
    }
}

impl Trace {
    /// Whether someone else chose the places, so that no allocator would make this trace again.
    pub fn is_given(&self) -> bool {
        self.events.iter().any(|event| matches!(event.decision, Decision::Given { .. }))
    }

    /// What the answer was marked against.
    pub fn task(&self) -> Task {
        Task { regs: self.options.regs, goal: self.given.as_ref().and_then(|given| given.goal) }
    }
}

struct Examiner<'a> {
    replay: &'a Replay,
    given: &'a Given,
    lines: Lines,
}

impl Findings {
    /// What is wrong with the answer or, failing that, what the checker has found.
    pub(crate) fn of(replay: &Replay) -> Result<Self, TraceError> {
        let trace = replay.trace();
        let mut findings = match &trace.given {
            Some(given) => Self::of_answer(replay, given)?,
            None => Self::default(),
        };
        if let (Err(fault), true) = (replay.verdict(), findings.all.is_empty()) {
            // The entry's label stands for no one line.
            let inst = fault.clash.map(|it| it.inst).filter(|&it| it != Inst(0)).or(fault.inst);
            findings.all.push(Finding {
                message: fault.message.clone(),
                line: inst.map(|inst| trace.source.lines().of(trace.listing.insts[inst].span[0])),
                code: inst.map(|inst| trace.program().line(inst)),
                clash: fault.clash,
                reader: fault.inst,
                ..Finding::default()
            });
        }
        Ok(findings)
    }

    fn of_answer(replay: &Replay, given: &Given) -> Result<Self, TraceError> {
        let Trace { function, machine, options, source, .. } = replay.trace();
        let judgement = Allocator::default()
            .judge(function, *machine, &given.stays, options.settings.copies_interfere)
            .map_err(|error| TraceError::Damaged(error.to_string()))?;
        if judgement.is_cut_short && judgement.conflicts.is_empty() {
            return Err(TraceError::Unusable(Given::TOO_INTRICATE.into()));
        }

        let examiner = Examiner { replay, given, lines: source.lines() };
        let mut all: Vec<_> = judgement.conflicts.iter().map(|it| examiner.conflict(it)).collect();
        let mut missed = given.goal.map_or(Vec::new(), |goal| examiner.shortfalls(goal));
        // Moves between places that conflict have no right order.
        if all.is_empty() && (given.goal == Some(Goal::Cycle) || !given.moves.is_empty()) {
            missed.extend(examiner.faults_of_moves());
        }
        all.extend(missed.into_iter().map(|finding| Finding { misses_goal: true, ..finding }));
        Ok(Self { all, is_cut_short: judgement.is_cut_short })
    }

    /// Says so, if the list is cut short.
    pub fn omission(&self) -> Option<&'static str> {
        self.is_cut_short.then_some("The list stops here, and there may be more conflicts.")
    }

    pub(crate) fn verdict(&self) -> Result<(), Fault> {
        let Some(first) = self.all.first() else { return Ok(()) };
        let inst = first.reader.or(first.clash.map(|clash| clash.inst));
        Err(Fault { message: first.message.clone(), inst, clash: first.clash, is_malformed: false })
    }
}

impl Given {
    pub const TOO_INTRICATE: &str = "too many copies share places for the answer to be marked";

    pub fn stays_of(&self, value: Value) -> &[Stay] {
        let later = &self.stays[self.stays.partition_point(|stay| stay.value < value)..];
        &later[..later.partition_point(|stay| stay.value == value)]
    }
}

impl From<Text> for Finding {
    fn from(message: Text) -> Self {
        Self { message, ..Self::default() }
    }
}
