//! The part of a run that an export covers: one state, and some of the instructions.

use crate::{Error, Request, Style, View};
use regscope_core::{Block, Decision, Id, Inst, Loc, Piece, PieceId, Place, Pos, Range, Value};
use regscope_trace::{LandmarkKind, Program, Replay, State, Text, number};

pub(crate) struct Scope<'a> {
    pub state: State<'a>,
    /// Indices of instructions. There is at least one.
    pub rows: std::ops::Range<usize>,
}

/// A part of a piece with no hole in it.
pub(crate) struct Stretch {
    pub id: PieceId,
    pub piece: Piece,
    pub range: Range,
}

pub(crate) fn check_step(replay: &Replay, step: usize) -> Result<(), Error> {
    let last = replay.steps();
    let absent = || Error::Absent(format!("there is no step {step}: the steps are 0 to {last}"));
    (step <= last).then_some(()).ok_or_else(absent)
}

impl<'a> Scope<'a> {
    pub fn new(replay: &'a Replay, request: &Request) -> Result<Self, Error> {
        let state = request.step.map_or(replay.finished(), |step| replay.at(step));
        let mut scope = Self { state, rows: rows(replay, request.range)? };
        // A blank's replay ends with its question.
        scope.state = match (request.style, request.view()) {
            (Style::Blank, View::Timeline) => replay.at(state.step),
            (Style::Blank, View::Copy) => State { is_asking: true, ..replay.at(replay.steps()) },
            (Style::Blank, _) => replay.at(0),
            (_, View::Copy) => scope.copy_state(request.step.is_some())?,
            _ => state,
        };
        Ok(scope)
    }

    /// The step that was asked for or, if none was, the first cycle or else the first copy.
    fn copy_state(&self, is_chosen: bool) -> Result<State<'a>, Error> {
        let replay = self.state.replay;
        let is_in_range = |state: &State| state.focus_row().is_some_and(|r| self.rows.contains(&r));
        let announces =
            |state: &State| matches!(state.decision(), Some(Decision::ParallelCopy { .. }));
        let mut copies =
            (1..=replay.steps()).map(|s| replay.at(s)).filter(announces).filter(is_in_range);
        let cycles = replay.landmarks().iter().filter(|mark| mark.kind == LandmarkKind::Cycle);
        let found = match is_chosen {
            true => Some(self.state).filter(|state| is_in_range(state) && state.copy().is_some()),
            false => {
                cycles.map(|mark| replay.at(mark.step)).find(is_in_range).or_else(|| copies.next())
            }
        };
        found.ok_or_else(|| {
            let steps = Text::list(copies.map(|state| state.step.to_string().into()));
            Error::Absent(match steps.is_empty() {
                true => "there is no parallel copy to draw: no two moves fall together".into(),
                false => format!("step {} has no parallel copy: try {steps}", self.state.step),
            })
        })
    }

    pub fn program(&self) -> Program<'a> {
        self.state.program()
    }

    pub fn positions(&self) -> Range {
        Range { start: Inst::new(self.rows.start).before(), end: Inst::new(self.rows.end).before() }
    }

    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block> + use<> {
        let block = |row| self.program().function.block_of(Inst::new(row)).0;
        (block(self.rows.start)..block(self.rows.end - 1) + 1).map(Block)
    }

    pub fn is_live(&self, value: Value) -> bool {
        self.positions().clip(self.state.replay.ranges(value)).next().is_some()
    }

    /// By value, and then by position.
    pub fn stretches(&self) -> Vec<Stretch> {
        let (state, shown) = (self.state, self.positions());
        let stretches = state.pieces().flat_map(|(id, piece)| {
            let start = piece.span.start.max(shown.start).max(state.intervals_known_from());
            let within = Range { start, end: piece.span.end.min(shown.end) };
            let ranges = within.clip(state.replay.ranges(piece.value));
            ranges.filter(|r| r.start < r.end).map(move |range| Stretch { id, piece, range })
        });
        let mut stretches: Vec<_> = stretches.collect();
        stretches.sort_by_key(|stretch| (stretch.piece.value, stretch.range.start));
        stretches
    }

    /// Where a piece is, if that is settled.
    pub fn loc(&self, piece: Piece) -> Option<Loc> {
        match piece.place {
            Place::Reg(reg) => Some(Loc::Reg(reg)),
            Place::Memory if self.program().function.values()[piece.value].is_constant() => {
                Some(Loc::Constant)
            }
            Place::Memory => self.state.home(piece.value),
            Place::Undecided => None,
        }
    }

    pub fn place_name(&self, piece: Piece) -> String {
        let unsettled = if piece.place == Place::Memory { "memory" } else { "undecided" };
        self.loc(piece).map_or(unsettled.into(), |loc| self.program().loc_name(loc))
    }
}

pub(crate) fn rows(
    replay: &Replay,
    range: Option<(u32, u32)>,
) -> Result<std::ops::Range<usize>, Error> {
    let count = replay.program().function.insts().len();
    let Some((first, last)) = range else { return Ok(0..count) };
    let rows = first.div_ceil(2) as usize..count.min(last as usize / 2 + 1);
    let end = number(Pos::previous(Inst::new(count).before()));
    let absent = || format!("no instruction lies in {first}..{last}: they are 0, 2, … {end}");
    if rows.is_empty() { Err(Error::Absent(absent())) } else { Ok(rows) }
}
