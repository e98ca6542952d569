//! The x86-64 assembly that a trace's allocation gives, with where each line comes from.

use crate::Unit;
use crate::any_op::for_x64;
use regscope_core::{Decision, Id, IndexVec, Inst, Loc, Reg, Unobserved};
use regscope_formats::Language;
use regscope_trace::{Replay, RunKind, State, Target, Text};
use regscope_x64::{Asm, Cause, Failures, Label, Printer, emit, plain_name};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssemblyLine {
    /// In AT&T's syntax.
    pub code: Text,
    pub is_label: bool,
    pub cause: Cause,
    /// The two-address step that gave its instruction another form or place.
    rewritten_at: Option<usize>,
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
    let rewritten = rewriting_steps(replay);
    let line = |(asm, cause)| {
        let mut printer =
            Printer { module: &unit.module, label, text: String::new(), registers: Vec::new() };
        printer.line(asm);
        AssemblyLine {
            code: marking(printer.text.trim_start(), &printer.registers),
            is_label: matches!(asm, Asm::Label(_)),
            cause,
            rewritten_at: if let Cause::Inst(inst) = cause { rewritten[inst] } else { None },
        }
    };
    Some(lines.into_iter().filter(|line| line.0 != Asm::Align).map(line).collect())
}

fn rewriting_steps(replay: &Replay) -> IndexVec<Inst, Option<usize>> {
    let mut steps = IndexVec::filled(replay.program().function.insts().len(), None);
    for (step, event) in (1..).zip(&replay.trace().events) {
        if let Decision::Tie(tie) = &event.decision
            && tie.attempts.iter().any(|attempt| attempt.made)
            && let Some(row) = replay.at(step).focus_row()
        {
            steps[Inst::new(row)] = Some(step);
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
            Cause::Edit(index) => replay.program().purpose(&replay.trace().result.edits[index]),
        }
    }

    /// The step that inserted it, rewrote it, or else gave its first value a place.
    pub fn step(&self, replay: &Replay) -> Option<usize> {
        match self.cause {
            Cause::Frame => None,
            Cause::Edit(index) => replay.edit_steps().get(index).copied(),
            Cause::Inst(inst) => {
                self.rewritten_at.or_else(|| placing_step(replay.at(usize::MAX), inst))
            }
        }
    }
}

fn placing_step(end: State, inst: Inst) -> Option<usize> {
    end.program().function.operands(inst).iter().find_map(|operand| {
        let mut pieces = end.pieces_of(operand.value);
        end.placed_at(pieces.find(|(_, piece)| piece.span.contains(operand.position(inst)))?.0)
    })
}
