//! What the allocator knew and had decided after some number of steps.

use crate::text::say;
use crate::{LandmarkKind, Phase, Program, Replay, RunKind, Text};
use regscope_core::{
    Arrange, Block, ColouringStep, Decision, Edit, Event, Id, LinkOutcome, Loc, Piece, PieceId,
    Pieces, Place, Point, PolettoStep, Pos, ScanLists, Value, range_at,
};

#[derive(Clone, Copy)]
pub struct State<'a> {
    pub replay: &'a Replay,
    pub step: usize,
    /// Whether the next decision is being asked for. The focus is then on that question.
    pub is_asking: bool,
}

/// Where in the function a step happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Block(Block),
    Position(Pos),
    Point(Point),
}

impl<'a> State<'a> {
    pub fn program(self) -> Program<'a> {
        self.replay.program()
    }

    /// The step's own event. Step 0 has none.
    pub fn event(self) -> Option<&'a Event> {
        self.replay.trace().events.get(self.step.checked_sub(1)?)
    }

    pub fn decision(self) -> Option<&'a Decision> {
        self.event().map(|event| &event.decision)
    }

    pub fn phase(self) -> Option<Phase> {
        self.decision().map(Phase::of)
    }

    pub fn previous(self) -> Self {
        Self { step: self.step.saturating_sub(1), is_asking: false, ..self }
    }

    pub fn is_last(self) -> bool {
        self.step >= self.replay.steps()
    }

    /// Intervals are built backwards, and are known from this position on.
    pub fn intervals_known_from(self) -> Pos {
        match self.decision() {
            Some(&Decision::Ranges { block, .. }) => self.program().function.extent(block).start,
            _ if self.step < *self.replay.walk.start() => Pos::NEVER,
            _ => Pos(0),
        }
    }

    /// A piece as it is now, and the step that last changed it (0 if none has).
    fn piece_since(self, id: PieceId) -> Option<(usize, Piece)> {
        self.replay.history[id].iter().rfind(|(step, _)| *step <= self.step).copied()
    }

    /// The piece as it is now or, if it does not exist yet, as it will first be.
    pub fn piece(self, id: PieceId) -> Piece {
        self.piece_since(id).unwrap_or(self.replay.history[id][0]).1
    }

    /// The step that gave the piece the place that it has now.
    pub fn placed_at(self, id: PieceId) -> Option<usize> {
        let place = Some(self.piece(id).place).filter(|&place| place != Place::Undecided)?;
        let earlier = self.replay.history[id].iter().rev().filter(|(step, _)| *step <= self.step);
        earlier.take_while(|(_, piece)| piece.place == place).last().map(|&(step, _)| step)
    }

    /// The next step that changes the piece: for an unhandled one, its turn.
    pub fn next_change(self, id: PieceId) -> Option<usize> {
        self.replay.history[id].iter().map(|&(step, _)| step).find(|&step| step > self.step)
    }

    /// The step that cut the piece from its value's earlier pieces.
    pub fn cut_at(self, id: PieceId) -> usize {
        self.replay.history[id][0].0
    }

    /// The value's pieces, oldest first. A value that is never live has none.
    pub fn pieces_of(self, value: Value) -> impl Iterator<Item = (PieceId, Piece)> + 'a {
        let ids = self.replay.pieces_of[value].iter();
        let existing = ids.map_while(move |&id| Some((id, self.piece_since(id)?.1)));
        existing.filter(|(_, piece)| piece.span.start < piece.span.end)
    }

    pub fn pieces(self) -> impl Iterator<Item = (PieceId, Piece)> + 'a {
        self.program().function.values().ids().flat_map(move |value| self.pieces_of(value))
    }

    /// `x` for a value's first piece, then `x′`, `x″` and so on for its second chances.
    pub fn piece_name(self, id: PieceId) -> Text {
        let value = self.piece(id).value;
        let primes = match self.replay.primes[id] {
            // Temporaries are numbered, as in the books. The first piece may have become one.
            count @ 1.. if self.rewritten_at(value).is_some() => format!("′{count}"),
            _ if id == Pieces::first(value) => String::new(),
            count @ 0..=2 => ["", "′", "″"][count as usize].into(),
            count => format!("′{count}"),
        };
        Text::new(
            RunKind::Value(value),
            say!("{}{}", self.program().value(value), primes).to_string(),
        )
    }

    /// Where the value is at `pos`, as far as that is decided.
    pub fn loc(self, value: Value, pos: Pos) -> Option<Loc> {
        let info = self.program().function.values()[value];
        let piece = self.pieces_of(value).find(|(_, piece)| piece.span.contains(pos));
        match piece.map_or(Place::Memory, |(_, piece)| piece.place) {
            Place::Reg(reg) => Some(Loc::Reg(reg)),
            Place::Memory if info.is_constant() => Some(Loc::Constant),
            Place::Memory => self.home(value),
            Place::Undecided => None,
        }
    }

    pub fn home(self, value: Value) -> Option<Loc> {
        self.replay.home(value).filter(|&(step, _)| step <= self.step).map(|(_, home)| home)
    }

    /// The code inserted so far.
    pub fn edits(self) -> &'a [Edit] {
        let count = self.replay.edit_steps().partition_point(|&step| step <= self.step);
        &self.replay.trace().result.edits[..count]
    }

    /// How many steps so far were of this kind.
    pub fn count(self, kind: LandmarkKind) -> usize {
        let so_far = self.replay.landmarks().iter().take_while(|mark| mark.step <= self.step);
        so_far.filter(|mark| mark.kind == kind).count()
    }

    /// Linear scan's lists after this step, if it is a step of linear scan.
    pub fn scan_lists(self) -> Option<ScanLists> {
        let Decision::Scan(scan) = self.decision()? else { return None };
        let position = self.piece(scan.piece).span.start;
        let mut lists = ScanLists::default();
        for id in self.replay.primes.ids() {
            let Some((_, piece)) = self.piece_since(id) else { break };
            let is_live = || range_at(self.replay.ranges(piece.value), position).is_some();
            match piece.place {
                _ if piece.span.end <= position => {}
                _ if self.program().function.values()[piece.value].pinned().is_some() => {}
                Place::Undecided => lists.unhandled.push(id),
                Place::Reg(_) if is_live() => lists.active.push(id),
                Place::Reg(_) => lists.inactive.push(id),
                Place::Memory => {}
            }
        }
        Some(lists)
    }

    pub fn focus(self) -> Option<Focus> {
        if self.is_asking {
            return self.focus_of_question();
        }
        let start = |value| Focus::Position(self.replay.span(value).start);
        Some(match self.decision()? {
            Decision::Tie(step) => {
                Focus::Position(self.replay.trace().listing.draft(&step.before[0])?.row.reads())
            }
            Decision::Loops(_) => return None,
            Decision::LiveIn { block, .. }
            | Decision::Ranges { block, .. }
            | Decision::Idle { header: block, .. } => Focus::Block(*block),
            Decision::Given { value, .. } => start(*value),
            Decision::Link(link) => match link.outcome {
                LinkOutcome::Hinted { from: later, .. } | LinkOutcome::Overlap { later, .. } => {
                    start(later)
                }
                LinkOutcome::Chained | LinkOutcome::TooLong => start(link.result),
            },
            Decision::Scan(scan) => Focus::Position(self.piece(scan.piece).span.start),
            Decision::Local(step) => Focus::Position(step.at),
            Decision::Poletto(step) => match **step {
                PolettoStep::Scan { value, .. } => start(value),
                PolettoStep::SetAside(_) => return None,
            },
            Decision::Colouring(step) if let ColouringStep::Coalesce { tested, .. } = **step => {
                let function = self.program().function;
                Focus::Position(self.graph_move(tested)?.point.inst(function).reads())
            }
            Decision::Colouring(step) => {
                Focus::Position(self.piece(step.node()?.piece()).span.start)
            }
            Decision::Rewrite { value, .. } => start(*value),
            Decision::Stores(plan) => {
                plan.points.first().map_or(start(plan.value), |&at| Focus::Point(at))
            }
            Decision::Home { value, .. } => {
                let waiting =
                    self.pieces_of(*value).filter(|(_, piece)| piece.place == Place::Memory);
                waiting
                    .map(|(_, piece)| piece.span.start)
                    .min()
                    .map_or(start(*value), Focus::Position)
            }
            Decision::ParallelCopy { point, .. } => Focus::Point(*point),
            Decision::Edit { edit, .. } => Focus::Point(edit.point),
        })
    }

    /// The row that a view should keep in sight.
    pub fn focus_row(self) -> Option<usize> {
        let function = self.program().function;
        Some(match self.focus()? {
            Focus::Block(block) => function.label(block).index(),
            Focus::Position(pos) => pos.inst().index(),
            Focus::Point(point) => point.inst(function).index(),
        })
    }
}

pub(crate) fn sorted(values: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut values: Vec<_> = values.collect();
    values.arrange();
    values.dedup();
    values
}
