//! Claims about the program, its liveness, its intervals and hints, and where its values are.

use super::facts::{Step, Values, positions};
use regscope_core::{
    Block, Constraint, Function, Id, Inst, Loc, Place, Point, Pos, Range, Reg, Value,
};
use regscope_trace::Claim::{self, *};

pub fn about_the_program(step: &Step, claim: &Claim) -> Option<bool> {
    let (run, function, flow) = (step.run, step.run.function, &step.run.flow);
    let at_inst = |value, at: Pos| flow.of(value, at.inst().before(), at.inst().next().before());
    Some(match *claim {
        Compete { class, values, k } => {
            let mentioned: Values = flow.mentions.iter().map(|it| it.value).collect();
            let infos = mentioned.into_iter().map(|value| function.values()[value]);
            values == infos.filter(|it| it.class == class && it.pinned().is_none()).count()
                && k == run.replay.trace().machine.allocatable.of_class(class).len()
        }
        Loops { ref headers } => {
            let reached = reached_from(function, Function::ENTRY, &[]);
            let returns = |&block: &Block, cut| reached_from(function, block, cut).contains(&block);
            let mut others = reached.iter().filter(|block| !headers.contains(block));
            headers.iter().all(|it| returns(it, &[])) && !others.any(|it| returns(it, headers))
        }
        Constant { value } => function.values()[value].is_constant(),
        Reads { at, value } => at_inst(value, at).any(|it| !it.writes),
        Writes { at, value } => at_inst(value, at).any(|it| it.writes),
        Takes { at, reg } => run.takes(reg, at),
        Named { at, reg } => run.is_named(reg, at),
        NotHandedOut { reg } => !run.replay.trace().machine.allocatable.contains(reg),
        Dead { ref values, at } => values.iter().all(|&value| {
            let is_rewritten = flow.of(value, at, at.inst().next().before()).any(|it| it.writes);
            is_rewritten || !flow.needed_after(at.inst().writes()).contains(&value)
        }),
        NextUse { value, from, at } => {
            // A late operand, or an early result, holds its register at two positions.
            let next = flow
                .uses(value, from.inst().before(), Pos::NEVER)
                .find(|&it| it >= from || it.inst() == at.inst());
            next.is_some_and(|next| next.inst() == at.inst())
        }
        NoUse { value, from, until } => flow.uses(value, from, until).next().is_none(),
        ReadAbove { value, from, above } => {
            above <= from.inst() && flow.reaches(value, from, above)
        }
        _ => return None,
    })
}

/// The blocks that one or more edges lead to, without passing any of `cut`.
fn reached_from(function: &Function, start: Block, cut: &[Block]) -> Vec<Block> {
    let (mut reached, mut pending) = (Vec::new(), vec![start]);
    while let Some(block) = pending.pop() {
        for target in function.outgoing(block).map(|edge| function.target(edge)) {
            if !cut.contains(&target) && !reached.contains(&target) {
                reached.push(target);
                pending.push(target);
            }
        }
    }
    reached
}

pub fn about_liveness(step: &Step, claim: &Claim) -> Option<bool> {
    let (run, function, flow) = (step.run, step.run.function, &step.run.flow);
    let (before, after) = (step.before.state, step.after.state);
    let live_out = |block| flow.needed_after(function.extent(block).end.previous());
    let own = |value, block| flow.in_block(value, block).filter(|it| it.pos.inst() != Inst(0));
    let last_read =
        |value, start, end| flow.of(value, start, end).rfind(|it| !it.writes).map(|it| it.pos);
    Some(match *claim {
        Added { ref values, block } => {
            let mut new = after.live_in(block);
            new.retain(|value| !before.live_in(block).contains(value));
            new == *values && values.iter().all(|value| flow.live_in(block).contains(value))
        }
        NoneLiveIn { block } => flow.live_in(block).is_empty(),
        Revisits { block, pass } => {
            let events = run.replay.trace().events[..after.step].iter();
            let visits = events.filter(|it| matches!(it.decision, regscope_core::Decision::LiveIn { block: visited, .. } if visited == block));
            (2..=pass).contains(&visits.count())
        }
        Exposed { ref values, block } => {
            values.iter().all(|&it| own(it, block).next().is_some_and(|it| !it.writes))
        }
        Passing { ref values, block } => values.iter().all(|&value| {
            own(value, block).next().is_none()
                && live_out(block).contains(&value)
                && after.live_out(block).contains(&value)
        }),
        Parameters { ref values } => values
            .iter()
            .all(|&value| function.operands(Inst(0)).iter().any(|it| it.value == value)),
        Walked { block } => after.intervals_known_from() == function.extent(block).start,
        DefinesNothing { block } => {
            !flow.mentions.iter().any(|it| it.writes && function.block_at(it.pos) == block)
        }
        Spans { value, start, end } => {
            run.replay.ranges(value).contains(&Range { start, end })
                && flow.of(value, start, start.next()).any(|it| it.writes)
        }
        LastRead { value, start, end, read } => {
            last_read(value, start, end).map(Pos::inst) == Some(read)
        }
        EndsAtRead { value, start, end } | RunsOn { value, start, end } => {
            let is_reached = flow.reaches(value, start.next(), end.previous().inst());
            last_read(value, Pos(0), end) == Some(end.previous())
                && !flow.needed_after(end.previous()).contains(&value)
                && is_reached == matches!(claim, EndsAtRead { .. })
        }
        Unread { value, start, end } => {
            last_read(value, start, end).is_none() && !flow.needed_after(start).contains(&value)
        }
        Carried { value, end, target } => {
            flow.successors(end.previous()).contains(&function.extent(target).start)
                && flow.live_in(target).contains(&value)
        }
        Holes { ref values, block } => values.iter().all(|value| {
            flow.live_in(Block::new(block.index() + 1)).contains(value)
                && !live_out(block).contains(value)
                && run.replay.span(*value).start < function.extent(block).end
        }),
        _ => return None,
    })
}

pub fn about_hints(step: &Step, claim: &Claim) -> Option<bool> {
    let run = step.run;
    let linked = |result, input| {
        run.links().into_iter().filter(move |it| (it.1, it.2) == (result, input)).map(|it| it.0)
    };
    let chain = |value| step.chain(value, &step.before);
    Some(match *claim {
        PhiOf { result, input } => run
            .function
            .edges()
            .any(|edge| run.function.phi_pairs(edge).any(|it| it == (result, input))),
        CopyOf { result, input } => linked(result, input)
            .any(|at| matches!(at, Point::Before(inst) if run.function.is_copy(inst))),
        TiedTo { result, input } => linked(result, input).any(|at| matches!(at, Point::Before(_))),
        Hints { from, to } => step.chain(from, &step.after).get(1) == Some(&to),
        NoHint { .. } => {
            run.function.values().ids().all(|value| chain(value) == step.chain(value, &step.after))
        }
        ChainsReach { result, input, one, other } => [[one, other], [other, one]]
            .iter()
            .any(|[left, right]| chain(result).contains(left) && chain(input).contains(right)),
        OneChain { result, input } => chain(result).last() == chain(input).last(),
        Overlap { earlier, later, at } => {
            run.is_live(earlier, at) && run.replay.span(later).start == at
        }
        _ => return None,
    })
}

pub fn about_places(step: &Step, claim: &Claim) -> Option<bool> {
    let (run, before, after) = (step.run, &step.before, &step.after);
    let is_constant = |value: Value| run.function.values()[value].is_constant();
    let caller_saved = run.replay.trace().machine.caller_saved;
    Some(match *claim {
        Chosen => run.replay.trace().options.choices.iter().any(|&(at, _)| at == after.state.step),
        Lives { piece, start, end, holes } => {
            let piece = before.state.piece(piece);
            let rows: Vec<_> =
                run.live_within(piece.value, piece.span).map(|pos| pos.inst().0).collect();
            let gaps = run.replay.ranges(piece.value).windows(2).filter(|two| {
                piece.span.contains(two[0].end) && two[0].end.inst() < two[1].start.inst()
            });
            piece.span == Range { start, end } && !rows.is_empty() && gaps.count() == holes
        }
        Gets { piece, reg } => after.state.piece(piece).place == Place::Reg(reg),
        InMemory { value, at } => {
            !is_constant(value) && after.place(value, at) == Some(Place::Memory)
        }
        Dropped { value, at } => {
            is_constant(value) && after.place(value, at) == Some(Place::Memory)
        }
        InRegister { value, reg, at } => after.is_in(value, reg, at),
        NeverInRegister { value } => after.of(value).all(|piece| piece.place == Place::Memory),
        Holds { reg, value, at } => {
            before.of(value).any(|it| it.place == Place::Reg(reg) && it.span.contains(at))
        }
        Unloaded { value, at } => before.place(value, at).is_none_or(|place| place.reg().is_none()),
        Empty { regs, at } => {
            regs.iter().all(|reg| before.holder(reg, at).is_none() || run.is_named(reg, at))
        }
        AllTaken { value, at, k } => {
            let regs = run.registers_for(value);
            regs.len() == k && regs.iter().all(|reg| before.holder(reg, at).is_some())
        }
        First { reg, among } => among.iter().min() == Some(reg),
        FirstCallerSaved { reg, among } => (among & caller_saved).iter().min() == Some(reg),
        SavesMove { value, start, end, reg } => saves_move(step, value, Range { start, end }, reg),
        SavesNoMove { value, start, end, reg } => {
            !saves_move(step, value, Range { start, end }, reg)
        }
        _ => return None,
    })
}

/// Whether the result lacks a move into or out of `reg`, which it would need if the value were in
/// another register during `span`.
fn saves_move(step: &Step, value: Value, span: Range, reg: Reg) -> bool {
    let (run, function, last) = (step.run, step.run.function, &step.run.last);
    let is_own = |other, pos| other == value && span.contains(pos);
    // A register that is borrowed as scratch is written more than once, and has its value back.
    let leaves_alone =
        |point| run.edits_at(point).filter(|edit| edit.to == Loc::Reg(reg)).count() != 1;
    let fixed = run.flow.of(value, span.start, span.end).any(|it| {
        let next = it.pos.inst().next();
        let stays = !it.writes
            || last.is_in(value, reg, next.reads())
                && last.is_in(value, reg, next.before())
                && leaves_alone(Point::Before(next));
        it.constraint == Constraint::Fixed(reg) && last.is_in(value, reg, it.pos) && stays
    });
    let insts = positions(span.start, span.start.next()).map(|pos| Point::Before(pos.inst()));
    let unchanged = insts.chain(function.edges().map(Point::Edge)).filter(|&point| {
        let arriving = run.sides(point)[1];
        !run.flow.of(value, arriving, arriving.next()).any(|it| it.writes)
    });
    let mut joins = run.links().into_iter().chain(unchanged.map(|point| (point, value, value)));
    fixed
        || joins.any(|(point, to, from)| {
            let [leaving, arriving] = run.sides(point);
            is_own(to, arriving) != is_own(from, leaving)
                && last.is_in(to, reg, arriving)
                && last.is_in(from, reg, leaving)
        })
}
