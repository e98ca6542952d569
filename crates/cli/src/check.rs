//! `regscope check`: proves a saved trace, or marks a student's answer.

use crate::arguments::ProgramArguments;
use crate::input::{Failure, Input};
use crate::progress;
use regscope_core::Allocator;
use regscope_driver::{Mark, Slip};
use regscope_ir::{Diagnostic, Span};
use regscope_trace::{Replay, summary};
use serde_json::{Value, json};
use std::io::Write;
use std::path::Path;

pub fn check(
    program: &ProgramArguments,
    answer: Option<&Path>,
    json: bool,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let options = program.options();
    let input = Input::open(&program.file, program.lang)?;
    let Some(answer) = answer else { return check_trace(&input, json, out) };
    if answer == program.file {
        return Err(input.complain("the program and the answer must be two files"));
    }
    let (unit, answer) = (input.unit()?, Input::open(answer, None)?);
    let function =
        unit.function(program.function.as_deref()).map_err(|error| input.report(&error))?;
    let mark = progress::during("Marking", || unit.mark(function, &options, &answer.text));
    let mark = mark.map_err(|error| input.report(&error))?;
    let allocated = unit.allocate(function, &options, &mut Allocator::default());
    let allocator_cost = allocated.ok().map(|allocated| allocated.report().figures.cost);
    if json {
        let mut report = report(&mark);
        if report["correct"] == true {
            report["allocator_cost"] = json!(allocator_cost);
        }
        writeln!(out, "{report:#}")?;
    }
    let replay = match mark {
        Mark::Drawn(replay) => replay,
        Mark::Slip(slip) => return Err(answer.complain(slip)),
    };
    match replay.verdict() {
        Ok(()) if json => Ok(()),
        Ok(()) => {
            writeln!(out, "ok: the answer is correct ({})", summary(replay.figures()))?;
            if let Some(cost) = allocator_cost.filter(|&cost| cost < replay.figures().cost) {
                writeln!(out, "note: {} does it at cost {cost}", options.allocator.title())?;
            }
            Ok(())
        }
        Err(fault) => {
            let inst = fault.clash.map(|clash| clash.inst).or(fault.inst).unwrap_or_default();
            let [start, end] = replay.trace().listing.insts[inst].span;
            let message = format!("the answer is wrong. {}", fault.message);
            Err(input.report(&Diagnostic::new(Span { start, end }, message)))
        }
    }
}

fn check_trace(input: &Input, json: bool, out: &mut impl Write) -> Result<(), Failure> {
    if !input.is_trace() && input.unit().is_ok() {
        return Err(input.complain("this is a program, not a trace: name an answer after it"));
    }
    let replay = progress::during("Reading", || regscope_driver::open_trace(&input.text));
    if let (Ok(replay), true) = (&replay, json) {
        writeln!(out, "{:#}", judgement(replay))?;
    }
    let replay = input.checked(replay)?;
    if !json {
        let (name, figures) = (&replay.trace().listing.name, summary(replay.figures()));
        writeln!(out, "ok: every operand of {name} gets the right value ({figures})")?;
    }
    Ok(())
}

fn report(mark: &Mark) -> Value {
    match mark {
        Mark::Drawn(replay) => judgement(replay),
        Mark::Slip(slip @ Slip::Missing(names)) => {
            json!({"correct": false, "verdict": "missing", "message": slip.to_string(), "missing": names})
        }
        Mark::Slip(Slip::Malformed { message, line, .. }) => {
            json!({"correct": false, "verdict": "malformed", "message": message, "line": line})
        }
    }
}

fn judgement(replay: &Replay) -> Value {
    let (program, trace) = (replay.program(), replay.trace());
    let name = |value| program.value(value).to_string();
    let Err(fault) = replay.verdict() else {
        let spilled: Vec<_> = trace.result.spilled.iter().map(|&value| name(value)).collect();
        let figures = replay.figures();
        return json!({"correct": true, "verdict": "correct", "message": summary(figures), "figures": figures, "spilled": spilled});
    };
    let inst = fault.clash.map(|clash| clash.inst).or(fault.inst);
    let before = |inst| trace.source.text.get(..trace.listing.insts[inst].span[0] as usize);
    let values = fault.clash.iter().flat_map(|clash| [Some(clash.lost), clash.by]).flatten();
    json!({
        "correct": false,
        "verdict": "conflict",
        "message": fault.message.to_string(),
        "values": values.map(name).collect::<Vec<_>>(),
        "place": fault.clash.map(|clash| program.loc_name(clash.place)),
        "instruction": inst.map(|inst| program.line(inst).to_string()),
        "line": inst.and_then(before).map(|text| text.split('\n').count()),
    })
}
