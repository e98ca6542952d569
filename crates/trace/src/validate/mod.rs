//! Makes sure that everything a trace refers to exists, since anyone may have written it.

mod textbook;

use crate::{Given, Trace, TraceError};
use regscope_core::{
    CheckError, Checker, Decision, Draft, Edit, Event, HintOutcome, HintSource, Id, LinkOutcome,
    Loc, Obstacle, Piece, PieceId, Place, Point, Pos, Range, ScanDecision, TieStep, Value,
};

struct Validator<'a> {
    trace: &'a Trace,
    /// The value of each piece made so far.
    pieces: Vec<Value>,
    /// The latest interference graph.
    graph: Option<textbook::KnownGraph>,
}

impl Trace {
    /// Makes sure that all that the trace refers to exists, as [`crate::Replay::new`] does.
    pub fn validate(&self) -> Result<(), TraceError> {
        listing(self).map_err(TraceError::Damaged)?;
        if let Err(error @ (CheckError::Shape(_) | CheckError::Edit { .. })) =
            Checker::new(&self.function, self.machine, &self.result)
        {
            return Err(TraceError::Damaged(error.to_string()));
        }
        events(self).map_err(TraceError::Damaged)
    }
}

pub(crate) fn listing(trace: &Trace) -> Result<(), String> {
    let Trace { function, listing, source, .. } = trace;
    let fits = listing.values.len() == function.values().len()
        && listing.blocks.len() == function.blocks().len()
        && listing.insts.len() == function.insts().len()
        && (listing.insts.iter().map(|line| line.span))
            .all(|[start, end]| source.text.get(start as usize..end as usize).is_some());
    if fits { Ok(()) } else { Err("its listing does not match its function and source".into()) }
}

pub(crate) fn events(trace: &Trace) -> Result<(), String> {
    let mut validator =
        Validator { trace, pieces: trace.function.values().ids().collect(), graph: None };
    if let Some(index) = trace.events.iter().position(|event| !validator.event(event)) {
        return Err(format!("step {} refers to something that does not exist", index + 1));
    }
    if !trace.given.iter().all(|given| validator.given(given)) {
        return Err("its given places refer to something that does not exist".into());
    }
    if Event::edits(&trace.events).eq(trace.result.edits.iter().copied()) {
        Ok(())
    } else {
        Err("its steps and its result disagree".into())
    }
}

impl Validator<'_> {
    fn event(&mut self, event: &Event) -> bool {
        event.changes.iter().all(|&(id, piece)| self.change(id, piece))
            && self.decision(&event.decision)
    }

    fn change(&mut self, id: PieceId, piece: Piece) -> bool {
        if id.index() == self.pieces.len() {
            self.pieces.push(piece.value);
        }
        self.value(piece.value)
            && self.range(piece.span)
            && self.pieces.get(id.index()) == Some(&piece.value)
    }

    fn decision(&mut self, decision: &Decision) -> bool {
        let blocks = self.trace.function.blocks().len();
        match decision {
            Decision::Tie(step) => self.tie(step),
            Decision::Loops(loops) => loops.iter().all(|found| {
                found.header.index() < blocks && found.depth > 0 && self.range(found.extent)
            }),
            Decision::LiveIn { block, added, .. } => {
                block.index() < blocks && added.iter().all(|&value| self.value(value))
            }
            Decision::Ranges { block, ranges } => {
                block.index() < blocks
                    && ranges.iter().all(|&(v, range)| self.value(v) && self.range(range))
            }
            Decision::Given { value, .. } => self.value(*value),
            Decision::Link(link) => {
                let (one, other) = match link.outcome {
                    LinkOutcome::Hinted { from, to } => (from, to),
                    LinkOutcome::Overlap { earlier, later } => (earlier, later),
                    LinkOutcome::Chained | LinkOutcome::TooLong => (link.result, link.input),
                };
                [link.result, link.input, one, other].into_iter().all(|value| self.value(value))
            }
            Decision::Scan(scan) => self.scan(scan),
            Decision::Idle { value, header } => self.value(*value) && header.index() < blocks,
            Decision::Local(step) => self.local(step),
            Decision::Poletto(step) => self.poletto(step),
            Decision::Colouring(step) => self.colouring(step),
            Decision::Rewrite { value, temporaries } => {
                self.value(*value) && temporaries.iter().all(|&piece| self.piece(piece))
            }
            Decision::Stores(plan) => {
                self.value(plan.value) && plan.points.iter().all(|&at| self.point(at))
            }
            Decision::Home { value, home, after } => {
                self.value(*value) && after.is_none_or(|v| self.value(v)) && self.loc(*home)
            }
            Decision::ParallelCopy { point, moves } => {
                self.point(*point)
                    && moves
                        .iter()
                        .all(|m| self.value(m.value) && self.loc(m.from) && self.loc(m.to))
            }
            // These must equal the result's, which the checker has seen.
            Decision::Edit { .. } => true,
        }
    }

    fn given(&self, Given { stays, moves, .. }: &Given) -> bool {
        let is_move =
            |edit: &Edit| self.point(edit.point) && edit.value.is_none_or(|v| self.value(v));
        stays.iter().all(|stay| self.value(stay.value) && stay.place != Place::Undecided)
            && stays.is_sorted_by(|one, next| (one.value, one.from) < (next.value, next.from))
            && moves.iter().all(is_move)
    }

    fn tie(&self, step: &TieStep) -> bool {
        let is_listed = |draft: &Draft| {
            let row = self.trace.listing.draft(draft).map(|text| text.row.index());
            row.is_some_and(|row| row < self.trace.function.insts().len())
                && draft.values.iter().all(|&value| self.value(value))
        };
        let named = step.attempts.iter().filter_map(|attempt| attempt.reason.value());
        step.before.first().is_some_and(|own| own.values.len() >= 2)
            && step.before.iter().chain(&step.after).all(is_listed)
            && named.chain(step.ending.source()).all(|value| self.value(value))
    }

    fn scan(&self, scan: &ScanDecision) -> bool {
        let hints = scan.hints.iter().all(|hint| {
            !matches!(hint.source, HintSource::Value(value) if !self.value(value))
                && !matches!(hint.outcome, HintOutcome::Blocked(_, by) if !self.obstacle(by))
        });
        hints
            && self.piece(scan.piece)
            && scan.claimant.is_none_or(|value| self.value(value))
            && scan.candidates.iter().all(|candidate| self.obstacle(candidate.obstacle))
            && scan.cuts.iter().all(|cut| self.piece(cut.head) && self.piece(cut.tail))
    }

    fn obstacle(&self, obstacle: Obstacle) -> bool {
        obstacle.piece().is_none_or(|piece| self.piece(piece))
    }

    fn piece(&self, piece: PieceId) -> bool {
        piece.index() < self.pieces.len()
    }

    fn value(&self, value: Value) -> bool {
        value.index() < self.trace.function.values().len()
    }

    fn range(&self, range: Range) -> bool {
        range.start < range.end && range.end <= Pos(4 * self.trace.function.insts().len() as u32)
    }

    fn point(&self, point: Point) -> bool {
        match point {
            Point::Before(inst) => inst.index() < self.trace.function.insts().len(),
            Point::Edge(edge) => edge.index() < self.trace.function.edges().len(),
        }
    }

    fn loc(&self, loc: Loc) -> bool {
        !matches!(loc, Loc::Slot(slot) if slot.index() >= self.trace.result.slots.len())
    }
}
