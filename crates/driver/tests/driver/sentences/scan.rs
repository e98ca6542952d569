//! Claims about a step of linear scan.

use super::facts::{Step, positions};
use regscope_core::{
    Block, Constraint, Decision, Piece, Pieces, Place, Point, Pos, Reg, RegSet, Value,
};
use regscope_trace::Claim::{self, *};

/// The step's piece, as it was before the step.
fn current(step: &Step) -> Piece {
    let Some(Decision::Scan(scan)) = step.after.state.decision() else {
        panic!("no step of the scan")
    };
    step.before.state.piece(scan.piece)
}

fn free_until(step: &Step, reg: Reg) -> Pos {
    let Piece { value, span, .. } = current(step);
    let is_taken =
        |&pos: &Pos| step.before.holder(reg, pos).is_some() || step.run.is_barred(reg, pos);
    step.run.live_within(value, span).find(is_taken).unwrap_or(Pos::NEVER)
}

/// The innermost loop here wants the value above this position, and not below. Gives its end.
fn comes_round(step: &Step, value: Value) -> Option<Pos> {
    let (run, now) = (step.run, current(step).span.start);
    let extent = run.loops.around(run.function.block_at(now)).next()?.extent;
    let is_wanted = |start, end| run.flow.uses(value, start, end).next().is_some();
    (is_wanted(extent.start, now) && !is_wanted(now, extent.end)).then_some(extent.end)
}

/// The first instruction, going down, at which the current piece would be in another's way in `reg`.
fn first_need(step: &Step, reg: Reg) -> Pos {
    let (run, Piece { value, span, .. }) = (step.run, current(step));
    let mut life = run.live_within(value, span);
    let others = step.before.pieces.iter().filter(|(_, it)| it.place == Place::Reg(reg));
    let needs = others.filter_map(|(_, other)| {
        let meeting = run.live_within(value, span).find(|&pos| step.before.covers(other, pos))?;
        let in_loop = comes_round(step, other.value)
            .filter(|&end| meeting == span.start && other.span.end >= end);
        let is_held_late = run
            .flow
            .of(other.value, meeting.inst().before(), meeting)
            .any(|it| it.writes && it.pos == it.pos.inst().reads());
        let next = run.flow.uses(other.value, meeting, other.span.end).next();
        is_held_late.then_some(meeting).or(in_loop.map(Pos::previous)).or(next)
    });
    needs.chain(life.find(|&pos| run.is_barred(reg, pos))).min().unwrap_or(Pos::NEVER)
}

fn is_moved_through(step: &Step, value: Value, reg: Reg) -> bool {
    let is_named = |other: Value| step.run.function.values()[other].pinned() == Some(reg);
    step.run.flow.of(value, Pos(0), Pos::NEVER).any(|it| it.constraint == Constraint::Fixed(reg))
        || step
            .run
            .links()
            .iter()
            .any(|&(_, to, from)| to == value && is_named(from) || from == value && is_named(to))
}

/// The values whose hints lead to this one.
fn heirs(step: &Step, value: Value) -> impl Iterator<Item = Value> {
    step.run
        .function
        .values()
        .ids()
        .filter(move |&heir| step.chain(heir, &step.before)[1..].contains(&value))
}

/// The registers that earlier steps gave to the value.
fn given(step: &Step, value: Value) -> RegSet {
    let changes =
        step.run.replay.trace().events[..step.before.state.step].iter().flat_map(|it| &it.changes);
    changes
        .filter(|(_, piece)| piece.value == value)
        .filter_map(|(_, piece)| piece.place.reg())
        .collect()
}

fn is_reserved(step: &Step, reg: Reg) -> bool {
    let mut events = step.run.replay.trace().events[..step.before.state.step].iter().rev();
    let claimant = events.find_map(|event| match &event.decision {
        Decision::Scan(scan) if scan.action.reg() == Some(reg) => scan.claimant,
        _ => None,
    });
    claimant.is_some_and(|it| step.after.state.piece(Pieces::first(it)).place == Place::Undecided)
}

/// Where the value is in the blocks of the loop.
fn places_in_loop(step: &Step, value: Value, header: Block) -> [Vec<Option<Place>>; 2] {
    let (run, function) = (step.run, step.run.function);
    let inside = positions(Pos(0), run.flow.end())
        .filter(|&pos| run.loops.around(function.block_at(pos)).any(|it| it.header == header));
    assert!(inside.clone().all(|pos| run.flow.of(value, pos, pos.next()).next().is_none()));
    [&step.before, &step.after].map(|it| inside.clone().map(|pos| it.place(value, pos)).collect())
}

pub fn about_the_scan(step: &Step, claim: &Claim) -> Option<bool> {
    let (run, before, after) = (step.run, &step.before, &step.after);
    let registers = || run.registers_for(current(step).value);
    let has = |value, reg| before.of(value).any(|piece| piece.place == Place::Reg(reg));
    Some(match *claim {
        Free { regs } => regs == registers().filter(|reg| free_until(step, reg) == Pos::NEVER),
        FreeUntil { reg, at } => free_until(step, reg) == at,
        LastsLongest { reg } => {
            registers().iter().all(|it| free_until(step, it) <= free_until(step, reg))
        }
        NoneReachesUse { piece, at } => {
            let piece = before.state.piece(piece);
            let first = run.flow.uses(piece.value, at, piece.span.end).next();
            // A register that is lost during an instruction is of no use to that instruction.
            first.is_some_and(|first| {
                registers().iter().all(|it| free_until(step, it).inst() <= first.inst())
            })
        }
        Occupies { piece, reg, at } => before.holder(reg, at).is_some_and(|(id, _)| id == piece),
        NeededBy { regs, latest } => {
            regs.iter().all(|reg| first_need(step, reg).inst() <= latest.inst())
        }
        NeededAfter { reg, sooner } => first_need(step, reg).inst() >= sooner.inst(),
        LoopUses { value, above } => {
            comes_round(step, value).is_some()
                && above <= current(step).span.start.inst()
                && run.flow.uses(value, above.before(), above.next().before()).next().is_some()
        }
        Reserved { reserved } => reserved.iter().all(|reg| is_reserved(step, reg)),
        ReservedFor { reg, claimant } => {
            let Piece { value, span, .. } = current(step);
            after.is_in(value, reg, span.start)
                && step.chain(claimant, after).get(1) == Some(&value)
        }
        Unkeepable { passed } => {
            let mut lives = heirs(step, current(step).value)
                .flat_map(|it| run.live_within(it, run.replay.span(it)));
            free_until(step, passed) == Pos::NEVER && lives.any(|pos| run.is_barred(passed, pos))
        }
        Arrives { value, reg } => run
            .flow
            .of(value, Pos(0), Pos::NEVER)
            .any(|it| it.writes && it.constraint == Constraint::Fixed(reg)),
        Has { value, reg } => has(value, reg),
        OnceHad { value, reg } => given(step, value).contains(reg) && !has(value, reg),
        NeverHad { value } => given(step, value).is_empty(),
        MovedThrough { value, reg } => is_moved_through(step, value, reg),
        HeirMovedThrough { value, reg } => {
            heirs(step, value).any(|heir| is_moved_through(step, heir, reg))
        }
        InputsInMemory { phi, ref inputs } => {
            let taken: Vec<_> = run
                .links()
                .into_iter()
                .filter(|it| it.1 == phi && matches!(it.0, Point::Edge(_)))
                .collect();
            let block = run.function.block_at(current(step).span.start);
            2 * taken.iter().filter(|it| inputs.contains(&it.2)).count()
                >= run.function.incoming(block).len()
                && inputs.iter().all(|&it| before.of(it).any(|piece| piece.place == Place::Memory))
                && run
                    .flow
                    .in_block(phi, block)
                    .all(|it| it.writes || it.pos.next() == run.function.extent(block).end)
        }
        Cut { head, tail, at } => {
            let [head, tail] = [head, tail].map(|id| after.state.piece(id));
            head.value == tail.value && tail.span.start == at && head.span.end <= at
        }
        Requeued { tail } => after.state.piece(tail).place == Place::Undecided,
        LoopStarts { at } => run.loops.all().iter().any(|it| it.extent.start == at),
        NoMoveInLoop { value, at } => {
            let edits =
                run.replay.trace().result.edits.iter().filter(|edit| edit.value == Some(value));
            let is_inside =
                |pos| run.loops.around(run.function.block_at(pos)).any(|it| it.extent.start == at);
            !edits.map(|edit| run.sides(edit.point)).any(|sides| sides.into_iter().all(is_inside))
        }
        Idles { value, header } => {
            places_in_loop(step, value, header)[0].windows(2).any(|two| two[0] != two[1])
        }
        SitsOut { value, header } => {
            places_in_loop(step, value, header)[1].iter().all(|&it| it == Some(Place::Memory))
        }
        _ => return None,
    })
}
