//! Explains a parallel copy, and each instruction inserted for it.

use super::Explanation;
use crate::Claim::*;
use crate::{State, Text};
use regscope_core::{Arrange, Class, CopyRule, Edit, EditKind, Loc, Move, Point};
use std::collections::{HashMap, HashSet};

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
        let values: Vec<_> = find_cycle(moves).iter().map(|member| member.value).collect();
        let sources: HashSet<_> = moves.iter().map(|wanted| wanted.from).collect();
        let needs = "{point:subject} needs {moves:move}";
        let (heading, why, claim) = match (values.len(), moves) {
            (2, _) => (
                "{point:subject} has a cycle",
                "{values} trade places. Either move would overwrite the other's source.",
                Cycle { values },
            ),
            (3.., _) => (
                "{point:subject} has a cycle of {values:#}",
                "{values} each want the place of another. Whichever moved first would overwrite a value that is still needed.",
                Cycle { values },
            ),
            (_, &[Move { value, info, .. }]) if info.is_storable() => (
                needs,
                "The constant {value} must go to memory, and can be written there as it is.",
                Storable { value },
            ),
            (_, &[Move { value, .. }]) => (
                needs,
                "{value} must go to memory, and can get there only through a register.",
                ToMemory { value },
            ),
            _ if moves.iter().any(|wanted| sources.contains(&wanted.to)) => (
                needs,
                "One move's destination is another's source, so the order matters.",
                Ordered,
            ),
            _ => (
                needs,
                "They must act as if made at once. None overwrites another's source, so any order is safe.",
                Unordered,
            ),
        };
        let claims = [Moves { point, moves: moves.len() }, claim];
        let (inputs, phis): (Vec<_>, Vec<_>) =
            self.settled_phis(point).into_iter().map(|(_, input, phi)| (input, phi)).unzip();
        let settled = (!phis.is_empty()).then(|| {
            let why = "{inputs} {inputs:is/are} already where {phis} {phis:wants it/want them}.";
            self.tell(why, [Settled { inputs, phis }])
        });
        Explanation::new("Parallel copy", self.tell(heading, claims.clone()), PARALLEL_COPY, 0)
            .saying([self.tell(why, claims)])
            .saying(settled)
    }

    pub(super) fn explain_edit(self, &edit: &Edit, rule: CopyRule) -> Explanation {
        let class = edit.from.reg().map_or(Class::Int, |reg| reg.class());
        let (kind, heading, line, why, claims) = match rule {
            CopyRule::Ready if !self.gives_register_back(edit) => return self.explain_ready(edit),
            CopyRule::Given => (
                "Given",
                "Insert {edit}",
                0,
                "The trace inserts this {edit:point}, and does not say why.",
                vec![],
            ),
            CopyRule::Stage => (
                "Scratch",
                "Bring {edit:value} into {edit:to}",
                4,
                "It can reach memory only through a register. Nothing needs {edit:to} just now, so it serves as scratch.",
                vec![Spare { place: edit.to }],
            ),
            CopyRule::Park => (
                "Scratch",
                "Park {edit:from} in {edit:to}",
                5,
                "A scratch register is needed, and none is free. {edit:from} is saved in the frame and borrowed.",
                vec![NoSpare { class }],
            ),
            CopyRule::Ready | CopyRule::Restore => (
                "Scratch",
                "Give {edit:to} back",
                5,
                "The borrowed register gets its content back from {edit:from}.",
                vec![Borrowed { place: edit.to }],
            ),
            CopyRule::Exchange => {
                let (why, claims) = match self.is_supplied() {
                    _ if self.exchange_makes_both_moves(edit) => (
                        "{edit:to} and {edit:from} each want what the other holds, so one exchange makes both moves.",
                        vec![OnPair { place: edit.to }],
                    ),
                    true => (
                        "An exchange was chosen. It puts {edit:value} in its place, and leaves a shorter cycle.",
                        vec![Chosen, OnCycle { place: edit.to }],
                    ),
                    false => (
                        "No register is free for scratch. An exchange puts {edit:value} in its place, and leaves a shorter cycle.",
                        vec![NoSpare { class }, OnCycle { place: edit.to }],
                    ),
                };
                ("Cycle", "Exchange {edit:to} and {edit:from}", 7, why, claims)
            }
            CopyRule::Save => (
                "Cycle",
                "Save {edit:value} in {edit:to}",
                8,
                "Every move of the cycle would overwrite a needed value. With {edit:value} safe in {edit:to}, {edit:from} can be filled, and the cycle unwinds.",
                vec![OnCycle { place: edit.from }, Spare { place: edit.to }],
            ),
        };
        let inserts = |pattern| self.tell(pattern, [Inserts { edit }]);
        Explanation::new(kind, inserts(heading), PARALLEL_COPY, line)
            .saying([inserts(why).claiming(claims)])
    }

    /// A register that was borrowed while it held a move's source is filled by no move of the copy.
    fn gives_register_back(self, edit: Edit) -> bool {
        self.current_copy().is_some_and(|copy| copy.moves.iter().all(|wanted| wanted.to != edit.to))
    }

    /// If so, no later instruction of the copy has to fill the exchange's other place.
    fn exchange_makes_both_moves(self, edit: Edit) -> bool {
        self.current_copy().is_some_and(|copy| {
            let mut later = copy.edits.iter().skip(self.step - copy.first_step);
            later.all(|(next, rule)| {
                let fills = matches!(rule, CopyRule::Ready | CopyRule::Exchange);
                !fills || next.to != edit.from && !(next.swap && next.from == edit.from)
            })
        })
    }

    fn explain_ready(self, edit: Edit) -> Explanation {
        let (kind, heading) = match edit.kind() {
            EditKind::Spill => ("Store", "Store {edit:value} in {edit:to}"),
            EditKind::Reload => ("Reload", "Reload {edit:value} into {edit:to}"),
            EditKind::Constant => ("Constant", "Make {edit:from} in {edit:to}"),
            EditKind::Argument if edit.to.is_memory() => {
                ("Argument", "Pass {edit:value} on the stack")
            }
            EditKind::Argument => ("Argument", "Fetch {edit:value} into {edit:to}"),
            EditKind::Move | EditKind::Swap => ("Move", "Move {edit:value} to {edit:to}"),
        };
        let inserts = |pattern| self.tell(pattern, [Inserts { edit }]);
        let safe: Option<Text> =
            self.current_copy().filter(|copy| copy.moves.len() > 1).map(|_| {
                self.tell(
                    "No move that is left needs what {place} holds.",
                    [Unneeded { place: edit.to }],
                )
            });
        Explanation::new(kind, inserts(heading), PARALLEL_COPY, 3)
            .saying(edit.value.map(|value| self.why_wanted(edit, value)))
            .saying([inserts("So {edit} is inserted {edit:point}.")])
            .saying(safe)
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
