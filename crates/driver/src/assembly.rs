//! The x86-64 assembly that a trace's allocation gives, with where each line comes from.

use crate::Unit;
use crate::any_op::for_x64;
use regscope_core::{Decision, Id, IndexVec, Inst, Loc, Operand, Reg, Unobserved};
use regscope_formats::Language;
use regscope_trace::{Replay, RunKind, Target, Text};
use regscope_x64::{Asm, Cause, Failures, Label, Printer, emit, plain_name};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssemblyLine {
    /// In AT&T's syntax.
    pub code: Text,
    pub is_label: bool,
    pub cause: Cause,
    /// Of inserted code.
    purpose: Text,
    steps: Steps,
}

/// The steps that have to do with one instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Steps {
    /// The two-address pass's last turn at it, which gave it its copy, another form or another place.
    rewritten: Option<usize>,
    /// The first decision that is made at it, such as to spill for a call or to move an argument.
    first_at: Option<usize>,
    /// The walk through its block, which finds what it reads and clobbers.
    walked: Option<usize>,
}

impl Unit {
    /// C is compiled with no checks of its own.
    pub(crate) fn failures(&self) -> Failures {
        if self.language == Language::Llvm { Failures::Ignored } else { Failures::Reported }
    }
}

/// `None` unless the trace is for x86-64, passes the checker, and holds the instructions that its
/// source gives. If the caller has that source `read` already, it is not read again.
pub fn assembly(replay: &Replay, read: Option<&Unit>) -> Option<Vec<AssemblyLine>> {
    let trace = replay.trace();
    replay.verdict().ok().filter(|()| trace.options.target == Target::X86_64)?;
    let unit = match read.filter(|unit| unit.source() == trace.source) {
        Some(unit) => unit,
        None => &Unit::read(&trace.source.text, trace.source.language.parse().ok()?).ok()?,
    };
    let function = unit.module.find_function(&trace.listing.name)?;
    let code = unit.prepare(function, &trace.options, &mut Unobserved).ok()?;
    let lowered = Some(for_x64(code.lowered)).filter(|it| it.function == trace.function)?;
    let lines = emit(&unit.module, &code.source, &lowered, &trace.result, unit.failures()).lines;
    let label = &|Label(number)| match code.source.blocks.get(number as usize) {
        Some(block) => format!(".L.{}", plain_name(&block.name)),
        None => format!(".L{number}"),
    };
    let (steps, purposes) =
        (steps_by_instruction(replay), replay.program().purposes(&trace.result));
    let line = |(asm, cause)| {
        let mut printer =
            Printer { module: &unit.module, label, text: String::new(), registers: Vec::new() };
        printer.line(asm);
        AssemblyLine {
            code: marking(printer.text.trim_start(), &printer.registers),
            is_label: matches!(asm, Asm::Label(_)),
            cause,
            purpose: if let Cause::Edit(index) = cause {
                purposes[index].clone()
            } else {
                Text::default()
            },
            steps: if let Cause::Inst(inst) = cause { steps[inst] } else { Steps::default() },
        }
    };
    Some(lines.into_iter().filter(|line| line.0 != Asm::Align).map(line).collect())
}

fn steps_by_instruction(replay: &Replay) -> IndexVec<Inst, Steps> {
    let function = replay.program().function;
    let mut steps = IndexVec::filled(function.insts().len(), Steps::default());
    for (step, event) in (1..).zip(&replay.trace().events) {
        match (&event.decision, replay.at(step).focus_row().map(Inst::new)) {
            (&Decision::Ranges { block, .. }, _) => {
                function.insts_of(block).for_each(|inst| steps[inst].walked = Some(step))
            }
            (Decision::Tie(_), Some(inst)) => steps[inst].rewritten = Some(step),
            (_, Some(inst)) => steps[inst].first_at = steps[inst].first_at.or(Some(step)),
            (_, None) => {}
        }
    }
    steps
}

/// The text, with each of the `registers` that it names marked as a place.
fn marking(code: &str, registers: &[Reg]) -> Text {
    let (mut parts, mut registers) = (code.split('%'), registers.iter());
    let mut text = Text::from(parts.next().unwrap_or_default());
    for part in parts {
        let end = part.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(part.len());
        let (name, rest) = part.split_at(end);
        let reg = (name != "rip").then(|| registers.next()).flatten().filter(|_| name != "rsp");
        let kind = reg.map_or(RunKind::Plain, |&reg| RunKind::Loc(Loc::Reg(reg)));
        text.push(Text::new(kind, format!("%{name}")));
        text.push(rest);
    }
    text
}

impl AssemblyLine {
    /// The instruction that it carries out, or that its move comes before.
    pub fn inst(&self, replay: &Replay) -> Option<Inst> {
        match self.cause {
            Cause::Frame => None,
            Cause::Inst(inst) => Some(inst),
            Cause::Edit(index) => {
                Some(replay.trace().result.edits[index].point.inst(&replay.trace().function))
            }
        }
    }

    /// The same in terms of values.
    pub fn comment(&self, replay: &Replay) -> Text {
        match self.cause {
            Cause::Frame => Text::default(),
            Cause::Inst(inst) => replay.program().line(inst),
            Cause::Edit(_) => self.purpose.clone(),
        }
    }

    /// The step that inserted it, rewrote it, or placed its result or a value that it shows. A
    /// call or a jump may have none of those, and leads to what was decided where it stands.
    pub fn step(&self, replay: &Replay) -> Option<usize> {
        match self.cause {
            Cause::Frame => None,
            Cause::Edit(index) => replay.edit_steps().get(index).copied(),
            Cause::Inst(inst) => {
                let Steps { rewritten, first_at, walked } = self.steps;
                rewritten.or_else(|| placing_steps(replay, inst).next()).or(first_at).or(walked)
            }
        }
    }

    /// The step after which all that it shows is known.
    pub fn settled_at(&self, replay: &Replay) -> Option<usize> {
        let placed = if let Cause::Inst(inst) = self.cause {
            placing_steps(replay, inst).max()
        } else {
            None
        };
        self.step(replay).max(placed)
    }
}

/// An argument is left out: it is passed in a fixed place, wherever its value was put.
fn placing_steps(replay: &Replay, inst: Inst) -> impl Iterator<Item = usize> {
    let end = replay.at(usize::MAX);
    let is_shown = |operand: &&Operand| operand.is_def() || !operand.is_moved();
    end.program().function.operands(inst).iter().filter(is_shown).filter_map(move |operand| {
        let mut pieces = end.pieces_of(operand.value);
        end.placed_at(pieces.find(|(_, piece)| piece.span.contains(operand.position(inst)))?.0)
    })
}
