//! Why an inserted instruction's value is wanted where it goes.

use crate::Claim::*;
use crate::{State, Text};
use regscope_core::{Constraint, Edge, Edit, Inst, Loc, Point, Value};

impl State<'_> {
    pub(super) fn why_wanted(self, edit: Edit, value: Value) -> Text {
        match edit.point {
            Point::Before(inst) => self.why_wanted_before(inst, edit, value),
            Point::Edge(edge) => self.why_wanted_across(edge, edit.to, value),
        }
    }

    fn why_wanted_across(self, edge: Edge, place: Loc, value: Value) -> Text {
        let (function, block) = (self.program().function, self.program().function.target(edge));
        let wants = |phi| self.loc(phi, function.extent(block).start) == Some(place);
        match function.phi_pairs(edge).find(|&(phi, input)| input == value && wants(phi)) {
            Some((result, input)) => self.tell(
                "The phi {result} lives in {place}, and takes {input} along this edge.",
                [PhiOf { result, input }, LivesIn { value: result, place }],
            ),
            None => self
                .tell(
                    "{block} expects {value} in {place}, but on this edge it is elsewhere.",
                    [Enters { block }, LivesIn { value, place }],
                )
                .capitalised(),
        }
    }

    fn why_wanted_before(self, inst: Inst, edit: Edit, value: Value) -> Text {
        let (function, place) = (self.program().function, edit.to);
        let places = self.replay.trace().result.places(function, inst);
        let mut operands = function.operands(inst).iter().zip(places);
        let wanted = operands.find(|&(op, &at)| op.value == value && !op.is_def() && at == place);
        let previous = Inst(inst.0.saturating_sub(1));
        let definition =
            function.operands(previous).iter().find(|op| op.value == value && op.is_def());
        let arrival = definition
            .and_then(|op| op.constraint.fixed())
            .filter(|&reg| edit.from == Loc::Reg(reg));
        let own =
            self.loc(value, inst.reads()).filter(|_| self.replay.is_live(value, inst.reads()));
        let lives = LivesIn { value, place };
        match (wanted.map(|(operand, _)| operand.constraint), arrival) {
            (Some(Constraint::Tied), _) => {
                let result = function.operands(inst)[0].value;
                self.tell(
                    "{result} starts as a copy of {input}, and they did not get the same place. {result} is in {place}.",
                    [TiedTo { result, input: value }, LivesIn { value: result, place }],
                )
            }
            (Some(Constraint::Fixed(_) | Constraint::Stack), _) => self.tell(
                "Instruction {inst} takes {value} in {place} only.",
                [Demands { inst, value, place }],
            ),
            (_, Some(reg)) if own == Some(place) => self.tell(
                "{value} arrives in {reg}, but lives in {place}.",
                [Arrives { value, reg }, lives],
            ),
            _ if place.is_memory() && own.is_some_and(|own| own != place) => {
                let why = match self
                    .replay
                    .store_plan(value)
                    .is_some_and(|(_, plan)| plan.at_definitions)
                {
                    true => {
                        "{value} keeps its register for now. Stored as soon as it is defined, it can leave later with no store."
                    }
                    false => "{value} will leave its register, and its slot is not up to date.",
                };
                self.tell(why, [LeavesLater { value }])
            }
            _ if place.is_memory() => self
                .tell("{value} leaves its register here, and its slot is not up to date.", [lives]),
            _ if edit.from == Loc::Constant => self.tell(
                "{value} is a constant, so it is made again, not reloaded.",
                [Constant { value }, lives],
            ),
            (Some(_), _) => self.tell(
                "Instruction {inst} reads {value} from {place}.",
                [ReadsFrom { inst, value, place }],
            ),
            (None, _) => {
                self.tell("{value} was split here, and its next piece is in {place}.", [lives])
            }
        }
    }
}
