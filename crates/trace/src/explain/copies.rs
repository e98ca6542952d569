//! Explains a parallel copy, and each instruction inserted for it.

use super::{Explanation, count};
use crate::text::say;
use crate::{State, Text};
use regscope_core::{
    Arrange, Constraint, CopyRule, Edit, EditKind, Id, Inst, Loc, Move, Point, Value,
};
use std::collections::HashMap;

const PARALLEL_COPY: &[&str] = &[
    "gather the moves at this point",
    "while a move is left:",
    "  if its destination is not needed:",
    "    make it",
    "    memory to memory: via scratch",
    "    no scratch: park a register",
    "  else only cycles remain:",
    "    exchange two registers,",
    "    or save one member aside",
];

impl State<'_> {
    pub(super) fn explain_copy(self, point: Point, moves: &[Move]) -> Explanation {
        let program = self.program();
        let place = match point {
            Point::Edge(edge) => say!("Edge {}", program.edge(edge)),
            Point::Before(inst) => say!("Instruction {}", inst.before()),
        };
        let cycle = find_cycle(moves);
        let members = || program.values(cycle.iter().map(|member| member.value));
        let is_chained = || {
            let sources: std::collections::HashSet<_> =
                moves.iter().map(|wanted| wanted.from).collect();
            moves.iter().any(|wanted| sources.contains(&wanted.to))
        };
        let (heading, why) = match cycle.len() {
            2 => (
                say!("{} has a cycle", place),
                say!("{} trade places. Either move would overwrite the other's source.", members()),
            ),
            3.. => (
                say!("{} has a cycle of {}", place, cycle.len().to_string()),
                say!(
                    "{} each want the place of another. Whichever moved first would overwrite a value that is still needed.",
                    members()
                ),
            ),
            _ => {
                let why = match moves {
                    [only] => say!(
                        "{} must go to memory, which can only be written from a register.",
                        program.value(only.value)
                    ),
                    _ if is_chained() => {
                        say!("One move's destination is another's source, so the order matters.")
                    }
                    _ => say!(
                        "They must act as if made at once. None overwrites another's source, so any order is safe."
                    ),
                };
                (say!("{} needs {}", place, count(moves.len(), "move")), why)
            }
        };
        let settled = self.settled_phis(point);
        let settled = settled.iter().take(2).map(|&(_, input, phi)| {
            say!("{} is already where {} wants it.", program.value(input), program.value(phi))
        });
        Explanation::new("Parallel copy", heading, PARALLEL_COPY, 0).saying([why]).saying(settled)
    }

    pub(super) fn explain_edit(self, edit: &Edit, rule: CopyRule) -> Explanation {
        let program = self.program();
        let (from, to) = (|| program.source_of(edit.value, edit.from), || program.loc(edit.to));
        let name = || edit.value.map_or("its content".into(), |value| program.value(value));
        let (kind, heading, why, line) = match rule {
            CopyRule::Ready => return self.explain_ready(edit),
            CopyRule::Given => (
                "Given",
                say!("Insert {}", program.edit(edit)),
                say!("The trace inserts this {}, and does not say why.", program.point(edit.point)),
                0,
            ),
            CopyRule::Stage => (
                "Scratch",
                say!("Bring {} into {}", name(), to()),
                say!(
                    "Memory can only be written from a register. Nothing needs {} just now, so it serves as scratch.",
                    to()
                ),
                4,
            ),
            CopyRule::Park => (
                "Scratch",
                say!("Park {} in {}", from(), to()),
                say!(
                    "A scratch register is needed, and none is free. {} is saved in the frame and borrowed.",
                    from()
                ),
                5,
            ),
            CopyRule::Restore => (
                "Scratch",
                say!("Give {} back", to()),
                say!("The borrowed register gets its content back from {}.", from()),
                5,
            ),
            CopyRule::Exchange => {
                let closes = self.current_copy().is_some_and(|copy| {
                    let later = copy.edits.iter().skip(self.step - copy.first_step);
                    later.into_iter().all(|(next, _)| {
                        next.to != edit.from && !(next.swap && next.from == edit.from)
                    })
                });
                let why = if closes {
                    say!(
                        "{} and {} each want what the other holds, so one exchange makes both moves.",
                        to(),
                        from()
                    )
                } else {
                    say!(
                        "No register is free for scratch. An exchange puts {} in its place, and leaves a shorter cycle.",
                        name()
                    )
                };
                ("Cycle", say!("Exchange {} and {}", to(), from()), why, 7)
            }
            CopyRule::Save => (
                "Cycle",
                say!("Save {} in {}", name(), to()),
                say!(
                    "Every move left would overwrite a needed value. With {} safe in {}, {} can be filled, and the cycle unwinds.",
                    name(),
                    to(),
                    from()
                ),
                8,
            ),
        };
        Explanation::new(kind, heading, PARALLEL_COPY, line).saying([why])
    }

    fn explain_ready(self, edit: &Edit) -> Explanation {
        let program = self.program();
        let (from, to) = (|| program.source_of(edit.value, edit.from), || program.loc(edit.to));
        let name = || edit.value.map(|value| program.value(value)).unwrap_or_default();
        let (kind, heading) = match edit.kind() {
            EditKind::Spill => ("Store", say!("Store {} in {}", name(), to())),
            EditKind::Reload => ("Reload", say!("Reload {} into {}", name(), to())),
            EditKind::Constant => ("Constant", say!("Make {} in {}", from(), to())),
            EditKind::Argument if edit.to.is_memory() => {
                ("Argument", say!("Pass {} on the stack", name()))
            }
            EditKind::Argument => ("Argument", say!("Fetch {} into {}", name(), to())),
            EditKind::Move | EditKind::Swap => ("Move", say!("Move {} to {}", name(), to())),
        };
        let inserted =
            say!("So {} is inserted {}.", program.edit(edit).as_code(), program.point(edit.point));
        let safe = self.current_copy().filter(|copy| copy.moves.len() > 1);
        Explanation::new(kind, heading, PARALLEL_COPY, 3)
            .saying(edit.value.map(|value| self.purpose(edit, value)))
            .saying([inserted])
            .saying(safe.map(|_| say!("No move that is left needs what {} holds.", to())))
    }

    /// Why `value` is wanted at the edit's destination.
    fn purpose(self, edit: &Edit, value: Value) -> Text {
        let (program, function) = (self.program(), self.program().function);
        let (name, to) = (program.value(value), program.loc(edit.to));
        let result = &self.replay.trace().result;
        let inst = match edit.point {
            Point::Before(inst) => inst,
            Point::Edge(edge) => {
                let target = function.target(edge);
                let wants = |phi| self.loc(phi, function.extent(target).start) == Some(edit.to);
                return match function
                    .phi_pairs(edge)
                    .find(|&(phi, input)| input == value && wants(phi))
                {
                    Some((phi, _)) => say!(
                        "The phi {} lives in {}, and takes {} along this edge.",
                        program.value(phi),
                        to,
                        name
                    ),
                    None => say!(
                        "{} expects {} in {}, but on this edge it is elsewhere.",
                        program.block_in_words(target).capitalised(),
                        name,
                        to
                    ),
                };
            }
        };
        let operands = |inst| function.operands(inst).iter().zip(result.places(function, inst));
        let wanted =
            operands(inst).find(|(op, at)| op.value == value && !op.is_def() && **at == edit.to);
        let previous = Inst::new(inst.index() - 1);
        let arrived = operands(previous)
            .any(|(op, at)| op.value == value && op.is_def() && op.is_moved() && *at == edit.from);
        match wanted.map(|(operand, _)| operand.constraint) {
            Some(Constraint::Tied) => {
                let result = program.value(function.operands(inst)[0].value);
                say!(
                    "{} starts as a copy of {}, and they did not get the same place.",
                    result,
                    name
                )
            }
            Some(Constraint::Fixed(_) | Constraint::Stack) => {
                say!("Instruction {} takes {} in {} only.", inst.before(), name, to)
            }
            _ if arrived => {
                say!("{} arrives in {}, but lives in {}.", name, program.loc(edit.from), to)
            }
            _ if edit.to.is_memory() => {
                say!("{} will leave its register, and its slot is not up to date.", name)
            }
            _ if edit.from == Loc::Constant => {
                say!("{} is a constant, so it is made again, not reloaded.", name)
            }
            Some(_) => say!("Instruction {} reads {} from {}.", inst.before(), name, to),
            None => say!("{} was split here, and its next piece is in {}.", name, to),
        }
    }
}

/// The moves of one cycle, if there is any.
fn find_cycle(moves: &[Move]) -> Vec<Move> {
    let mut into: HashMap<Loc, Move> = moves.iter().map(|&wanted| (wanted.to, wanted)).collect();
    for start in moves {
        let mut path: Vec<Move> = Vec::new();
        let mut place = start.to;
        while let Some(next) = into.remove(&place) {
            path.push(next);
            place = next.from;
        }
        if let Some(first) = path.iter().position(|member| member.to == place) {
            let mut cycle = path.split_off(first);
            cycle.arrange_by_key(|member| member.from);
            return cycle;
        }
    }
    Vec::new()
}
