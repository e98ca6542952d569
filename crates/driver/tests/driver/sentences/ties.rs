//! Claims about the two-address pass, held to the code as it stands before each of its steps.

use super::facts::{Dataflow, Step};
use regscope_core::{Constraint, Decision, Form, Function, Inst, Operand, Point, TieStep, Value};
use regscope_trace::Claim::{self, *};

/// An instruction in one of its forms, as its results and its inputs.
#[derive(Clone)]
struct Line {
    inst: Inst,
    is_copy: bool,
    operands: Vec<Operand>,
}

impl Line {
    fn mentions(&self, value: Value, writes: bool) -> bool {
        self.operands.iter().any(|it| it.value == value && it.is_def() == writes)
    }

    fn tied(&self) -> Option<Value> {
        self.operands.iter().find(|it| it.constraint == Constraint::Tied).map(|it| it.value)
    }
}

/// The function that the pass was given, rewritten step by step.
pub struct Code<'a> {
    given: Dataflow<'a>,
    latency: &'a dyn Fn(Inst) -> u8,
    lines: Vec<Line>,
}

impl<'a> Code<'a> {
    pub fn new(function: &'a Function, latency: &'a dyn Fn(Inst) -> u8) -> Self {
        let line = |inst| Line {
            inst,
            is_copy: function.is_copy(inst),
            operands: function.operands(inst).into(),
        };
        Self {
            given: Dataflow::new(function),
            latency,
            lines: function.insts().map(line).collect(),
        }
    }

    fn index(&self, tie: &TieStep) -> usize {
        self.lines.iter().rposition(|line| line.inst == tie.before[0].inst).unwrap()
    }

    pub fn rewrite(&mut self, tie: &TieStep) {
        let (start, function) = (self.index(tie), self.given.function);
        let new = tie.after.iter().map(|draft| {
            let given = function.operands(draft.inst);
            let results = given.iter().filter(|it| it.is_def()).count();
            let operand = |(index, &value): (usize, &Value)| {
                let constraint = match draft.form {
                    Form::Given => given[index].constraint,
                    Form::ThreeAddress | Form::Load => Constraint::Reg,
                    _ => {
                        if index == 1 {
                            Constraint::Tied
                        } else {
                            Constraint::Reg
                        }
                    }
                };
                if index < results {
                    Operand::write(value, constraint)
                } else {
                    Operand::read(value, constraint)
                }
            };
            let is_copy = draft.form == Form::Copy || function.is_copy(draft.inst);
            Line {
                inst: draft.inst,
                is_copy,
                operands: draft.values.iter().enumerate().map(operand).collect(),
            }
        });
        self.lines.splice(start..start + tie.before.len(), new.collect::<Vec<_>>());
    }

    /// The lines of the block up to this one, and those after it.
    fn around(&self, index: usize) -> [&[Line]; 2] {
        let block = |line: &Line| self.given.function.block_of(line.inst);
        let own = block(&self.lines[index]);
        let [start, end] =
            [0, 1].map(|past| self.lines.partition_point(|it| block(it).0 < own.0 + past));
        [&self.lines[start..index], &self.lines[index + 1..end]]
    }

    fn is_needed_after(&self, index: usize, value: Value) -> bool {
        let (function, line) = (self.given.function, &self.lines[index]);
        let end = function.extent(function.block_of(line.inst)).end.previous();
        let is_live_out = || {
            self.given.needed_after(end).contains(&value)
                || self.given.of(value, end, end.next()).next().is_some()
        };
        let next = self.around(index)[1]
            .iter()
            .find(|it| it.mentions(value, false) || it.mentions(value, true));
        !line.mentions(value, true)
            && next.map_or_else(is_live_out, |next| next.mentions(value, false))
    }

    fn last_use(&self, index: usize, value: Value) -> Option<usize> {
        let mut ahead = (1..).zip(self.around(index)[1]);
        ahead
            .find(|(far, it)| {
                it.mentions(value, false) && !self.is_needed_after(index + far, value)
            })
            .map(|it| it.0)
    }

    fn definition(&self, index: usize, value: Value) -> Option<usize> {
        let earlier = self.around(index)[0];
        Some(index - earlier.len() + earlier.iter().rposition(|line| line.mentions(value, true))?)
    }

    /// The lines whose results are copied or tied, one into the next, to make the value.
    fn origins(&self, index: usize, value: Value) -> impl Iterator<Item = usize> {
        std::iter::successors(self.definition(index, value), |&at| {
            self.definition(at, self.lines[at].tied()?)
        })
    }

    fn is_wanted_in(&self, index: usize, value: Value, reg: regscope_core::Reg) -> bool {
        self.given.function.values()[value].pinned() == Some(reg)
            || (index + 1..).zip(self.around(index)[1]).any(|(at, line)| {
                line.operands
                    .iter()
                    .any(|it| it.value == value && it.constraint == Constraint::Fixed(reg))
                    || line.tied() == Some(value)
                        && self.is_wanted_in(at, line.operands[0].value, reg)
            })
    }

    fn becomes(&self, from: Value, to: Value, most_steps: usize) -> bool {
        let function = self.given.function;
        let copies = function
            .insts()
            .filter(|&it| function.is_copy(it))
            .map(|it| (function.operands(it)[0].value, function.operands(it)[1].value));
        let mut links = function.edges().flat_map(|edge| function.phi_pairs(edge)).chain(copies);
        from == to
            || most_steps > 0
                && links.any(|it| it.1 == from && self.becomes(it.0, to, most_steps - 1))
    }
}

pub fn about_ties(step: &Step, code: &Code, claim: &Claim) -> Option<bool> {
    let Decision::Tie(tie) = step.after.state.decision()? else { return None };
    let (index, function) = (code.index(tie), step.run.function);
    let (line, [earlier, ahead]) = (&code.lines[index], code.around(index));
    let inputs = || line.operands[1..].iter().take(2).map(|it| it.value);
    let copy = tie.after.iter().find(|it| it.form == Form::Copy);
    Some(match *claim {
        Overwrites { result, input } => {
            line.operands[0].value == result && line.tied() == Some(input)
        }
        Made { transformation } => {
            tie.before != tie.after
                && tie.attempts.iter().any(|it| it.made && it.transformation == transformation)
        }
        NeededLater { value } => {
            let is_read_late =
                line.operands[2..].iter().any(|it| it.value == value) && copy.is_some();
            code.is_needed_after(index, value) || is_read_late
        }
        // An unfolded load's value is made by the step, for this instruction alone.
        DiesHere { value } => !line.mentions(value, false) || !code.is_needed_after(index, value),
        CopyOfLive { value } => {
            code.origins(index, value).take_while(|&at| code.lines[at].is_copy).any(|at| {
                let source = code.lines[at].tied().unwrap();
                function.values()[source].is_literal() || code.is_needed_after(at, source)
            })
        }
        LastUse { value, distance } => code.last_use(index, value) == Some(distance),
        LastUseIsTied { value } => ahead[code.last_use(index, value)? - 1].tied() == Some(value),
        OutOfReach { value, reach } => code.last_use(index, value).is_none_or(|far| far > reach),
        MentionedAhead { value } => {
            ahead.iter().any(|it| it.mentions(value, false) || it.mentions(value, true))
        }
        ReadEarlier { value } => earlier.iter().any(|it| it.mentions(value, false)),
        Younger { value } => {
            inputs().all(|other| code.definition(index, other) <= code.definition(index, value))
        }
        Slow { value } => {
            let mut definitions =
                earlier.iter().chain([line]).filter(|it| it.mentions(value, true));
            definitions.next_back().is_some_and(|it| (code.latency)(it.inst) > 1)
        }
        WantedIn { result, target } => code.is_wanted_in(index, result, target),
        Becomes { result, value } => code.becomes(result, value, 3),
        ComesFrom { origin } => inputs().any(|input| {
            let mut sources = code.origins(index, input).flat_map(|at| &code.lines[at].operands);
            let is_named = |value: Value| function.values()[value].pinned() == Some(origin);
            is_named(input)
                || sources
                    .any(|it| it.constraint == Constraint::Fixed(origin) || is_named(it.value))
        }),
        CopiedFirst { result, source } => copy.is_some_and(|copy| copy.values == [result, source]),
        NotCopied { .. } => copy.is_none(),
        CopyRemains { result } => {
            let mut copies = function
                .insts()
                .filter(|&it| function.is_copy(it) && function.operands(it)[0].value == result);
            copies.any(|inst| {
                let place = step.run.final_loc(result, inst.reads());
                step.run
                    .edits_at(Point::Before(inst))
                    .any(|edit| Some(edit.to) == place || edit.swap)
            })
        }
        _ => return None,
    })
}
