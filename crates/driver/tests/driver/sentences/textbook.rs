//! Claims about Poletto and Sarkar's scan, and about the local allocator.

use super::facts::{Step, positions};
use regscope_core::{
    Algorithm, Constraint, Decision, LocalAction, Place, Point, Pos, Range, Reg, Value, Victim,
};
use regscope_trace::Claim::{self, *};

/// Who has the register at `at`. Poletto and Sarkar's intervals keep theirs through their holes.
fn holder(step: &Step, reg: Reg, at: Pos) -> Option<Value> {
    let keeps_holes = step.run.replay.algorithm() == Algorithm::Poletto;
    let mut pieces = step.before.pieces.iter().map(|(_, piece)| piece);
    let holds = |it: &&regscope_core::Piece| {
        if keeps_holes && step.run.function.values()[it.value].pinned().is_none() {
            it.span.contains(at)
        } else {
            step.before.covers(it, at)
        }
    };
    pieces.find(|piece| piece.place == Place::Reg(reg) && holds(piece)).map(|piece| piece.value)
}

/// The reads of what the value holds, from the next instruction to the end of the block.
fn references(step: &Step, value: Value, at: Pos) -> Vec<Pos> {
    let end = step.run.function.extent(step.run.function.block_at(at)).end;
    let ahead = step.run.flow.of(value, at.next(), end).take_while(|it| !it.writes);
    ahead.map(|it| it.pos).filter(|pos| pos.inst() > at.inst()).collect()
}

fn block_now(step: &Step) -> Range {
    let Some(Decision::Local(local)) = step.after.state.decision() else { panic!("no local step") };
    step.run.function.extent(step.run.function.block_at(local.at))
}

fn demand(step: &Step, reg: Reg) -> usize {
    let Range { start, end } = block_now(step);
    let mut insts: Vec<_> =
        positions(start, end).filter(|&pos| step.run.is_barred(reg, pos)).map(Pos::inst).collect();
    insts.dedup();
    insts.len()
}

fn is_stored(step: &Step, value: Value, at: Pos) -> bool {
    let (run, inst) = (step.run, at.inst());
    let edits =
        run.replay.trace().result.edits.iter().filter(|edit| edit.point.inst(run.function) == inst);
    let is_for_phi = |edit: &regscope_core::Edit| matches!(edit.point, Point::Edge(edge) if !run.flow.live_in(run.function.target(edge)).contains(&value));
    edits
        .filter(|edit| !is_for_phi(edit))
        .any(|edit| edit.value == Some(value) && Some(edit.to) == run.home(value))
}

pub fn weighted_mentions(step: &Step, value: Value) -> u64 {
    let weight = |pos| 10_u64.pow(step.run.loops.depth(step.run.function.block_at(pos)));
    step.run.flow.of(value, Pos(0), Pos::NEVER).map(|it| weight(it.pos)).sum()
}

pub fn about_textbook_scans(step: &Step, claim: &Claim) -> Option<bool> {
    let (run, before, function) = (step.run, &step.before, step.run.function);
    let (span, set_aside) =
        (|value| run.replay.span(value), run.replay.set_aside(step.after.state.step));
    Some(match *claim {
        Lasts { value, start, end } => {
            let mut life = run.live_within(value, Range { start: Pos(0), end: run.flow.end() });
            (life.clone().next(), life.by_ref().last()) == (Some(start), Some(end.previous()))
        }
        Expired { ref values, start } => values.iter().all(|&value| {
            span(value).end <= start && before.of(value).all(|piece| piece.place.reg().is_some())
        }),
        Barred { value, regs } => (regs - set_aside).iter().all(|reg| {
            positions(span(value).start, span(value).end).any(|pos| run.is_barred(reg, pos))
        }),
        EndsLast { value, among } => {
            let Some(regscope_trace::Focus::Position(now)) = step.after.state.focus() else {
                return Some(false);
            };
            among
                .iter()
                .filter_map(|reg| holder(step, reg, now))
                .all(|it| span(it).end <= span(value).end)
        }
        SetAside { regs } => (regs - set_aside).is_empty(),
        Full { regs, at } => regs.iter().all(|reg| holder(step, reg, at).is_some()),
        References { value, at, references: count } => references(step, value, at).len() == count,
        NextReference { value, at, next } => {
            references(step, value, at).first().map(|it| it.inst()) == Some(next.inst())
        }
        BestVictim { value, among, at } => {
            let merit = |value| match (
                run.replay.trace().options.settings.victim,
                references(step, value, at),
            ) {
                (Victim::FurthestUse, left) => left.first().map_or(u32::MAX, |next| next.inst().0),
                (Victim::FewestReferences, left) => u32::MAX - left.len() as u32,
            };
            among
                .iter()
                .filter_map(|reg| holder(step, reg, at))
                .all(|other| merit(other) <= merit(value))
        }
        Demand { reg, demand: count } => demand(step, reg) == count,
        LeastDemand { reg, among } => {
            among.iter().all(|other| demand(step, other) >= demand(step, reg))
        }
        FreeLongest { reg, among, at } => {
            let last_held = |reg| {
                positions(Pos(0), at)
                    .rfind(|&pos| before.holder(reg, pos).is_some() && !run.is_named(reg, pos))
            };
            // A register that is left at one instruction is released at the next, at the latest.
            let row = |reg| last_held(reg).map_or(0, |pos| pos.inst().0);
            among.iter().all(|other| row(other) + 1 >= row(reg))
        }
        Affinity { value, reg, affinity } => {
            let Range { start, end } = block_now(step);
            let fixed =
                run.flow.of(value, start, end).filter(|it| it.constraint == Constraint::Fixed(reg));
            let ties = run.links().into_iter().filter(|&(point, to, from)| {
                to == value && before.of(from).any(|piece| piece.place == Place::Reg(reg))
                    || from == value && before.is_in(to, reg, run.sides(point)[1])
            });
            fixed.count() + ties.count() >= affinity
        }
        StoredHere { ref values, at } => values.iter().all(|&value| is_stored(step, value, at)),
        NotStoredHere { ref values, at } => !values.iter().any(|&value| is_stored(step, value, at)),
        Ends { block, at } => function.terminator(block) == at.inst(),
        Mentioned { value, weight } => weight == Some(weighted_mentions(step, value)),
        Pinned { value, reg } => {
            run.last.of(value).all(|piece| piece.place == Place::Reg(reg))
                && run.home(value).is_none()
        }
        Hottest { value } => {
            let later =
                run.replay.trace().events[step.after.state.step..].iter().map_while(|it| match &it
                    .decision
                {
                    Decision::Local(local) if let LocalAction::Pin { value, .. } = local.action => {
                        Some(value)
                    }
                    _ => None,
                });
            let crosses = |&other: &Value| {
                function
                    .blocks()
                    .any(|block| block.0 > 0 && run.flow.live_in(block).contains(&other))
                    && run.registers_for(other) == run.registers_for(value)
                    && before.of(other).all(|piece| piece.place == Place::Undecided)
            };
            let mut rivals = function.values().ids().filter(crosses).chain(later);
            rivals.all(|other| weighted_mentions(step, other) <= weighted_mentions(step, value))
        }
        _ => return None,
    })
}
