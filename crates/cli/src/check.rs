//! `regscope check`: proves a saved trace, or marks a student's answer.

use crate::arguments::{ProgramArguments, wrong_usage};
use crate::input::{Failure, Input};
use crate::progress;
use regscope_core::Allocator;
use regscope_driver::{Mark, Slip};
use regscope_trace::{Finding, Goal, Options, Replay, Task, summary};
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::Path;

pub fn check(
    program: &ProgramArguments,
    answer: Option<&Path>,
    json: bool,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let input = Input::open(&program.file, program.lang)?;
    let Some(answer) = answer else { return check_trace(&input, json, out) };
    if answer == program.file {
        return Err(input.complain("the program and the answer must be two files"));
    }
    let (unit, answer) = (input.unit()?, Input::open(answer, None)?);
    let in_program = |error| input.report(&error);
    let (options, task) = terms(program, unit.task().map_err(in_program)?);
    let function = unit.function(program.function.as_deref()).map_err(in_program)?;
    let mark = progress::during("Marking", || unit.mark(function, &options, &answer.text));
    let (mut report, outcome) = match mark.map_err(in_program)? {
        Mark::Slip(slip) => (slip_report(&slip), Err(answer.complain(slip))),
        Mark::Drawn(replay) if replay.verdict().is_ok() => {
            (judgement(&replay), Ok(replay.figures()))
        }
        Mark::Drawn(replay) => (
            judgement(&replay),
            Err(input.report_findings("the answer is wrong", replay.findings())),
        ),
    };
    state_task(&mut report, task);
    let mut text = String::new();
    if let Ok(figures) = outcome {
        let allocated = unit.allocate(function, &options, &mut Allocator::default());
        let cost = allocated.ok().map(|allocated| allocated.report().figures.cost);
        report["allocator_cost"] = json!(cost);
        text = format!("ok: the answer is correct ({})\ntask: {task}\n", summary(figures));
        if let Some(cost) = cost.filter(|&cost| cost < figures.cost) {
            text += &format!("note: {} does it at cost {cost}\n", options.allocator.title());
        }
    }
    print(out, if json { format!("{report:#}\n") } else { text })?;
    outcome.map(drop).map_err(|Failure(message)| Failure(format!("{message}\ntask: {task}")))
}

/// What the answer is marked against. Ends the process if a flag contradicts the exercise.
fn terms(program: &ProgramArguments, set: Option<Task>) -> (Options, Task) {
    let options = program.options();
    let task = set.unwrap_or(Task { regs: options.regs, goal: None });
    let contradiction = match program.regs {
        Some(regs) if regs != task.regs => format!("--regs {regs}"),
        _ if options.settings.copies_interfere && task.goal == Some(Goal::Coalesce) => {
            "--copies-interfere".into()
        }
        _ => return (Options { regs: task.regs, ..options }, task),
    };
    wrong_usage(format!("{contradiction} contradicts the exercise, so leave it out. {task}"))
}

/// The exit status is the verdict, whether or not anyone is still reading.
fn print(out: &mut impl Write, text: String) -> Result<(), Failure> {
    match out.write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn check_trace(input: &Input, json: bool, out: &mut impl Write) -> Result<(), Failure> {
    if !input.is_trace() && input.unit().is_ok() {
        return Err(input.complain("this is a program, not a trace: name an answer after it"));
    }
    let replay = progress::during("Reading", || regscope_driver::open_trace(&input.text));
    if let (Ok(replay), true) = (&replay, json) {
        let mut report = judgement(replay);
        state_task(&mut report, replay.trace().task());
        print(out, format!("{report:#}\n"))?;
    }
    let replay = input.checked(replay)?;
    if !json {
        let (name, figures) = (&replay.trace().listing.name, summary(replay.figures()));
        print(out, format!("ok: every operand of {name} gets the right value ({figures})\n"))?;
    }
    Ok(())
}

fn state_task(report: &mut Value, task: Task) {
    report["regs"] = json!(task.regs);
    report["goal"] = json!(task.goal.map(Goal::name));
    report["task"] = json!(task.to_string());
}

fn slip_report(slip: &Slip) -> Value {
    match slip {
        Slip::Missing(names) => {
            json!({"correct": false, "verdict": "missing", "message": slip.to_string(), "missing": names})
        }
        Slip::Malformed { message, line, .. } => {
            json!({"correct": false, "verdict": "malformed", "message": message, "line": line})
        }
    }
}

fn judgement(replay: &Replay) -> Value {
    let (program, findings) = (replay.program(), replay.findings());
    let name = |value| program.value(value).to_string();
    let Some(first) = findings.all.first() else {
        let spilled: Vec<_> = replay.trace().result.spilled.iter().map(|&it| name(it)).collect();
        let figures = replay.figures();
        return json!({"correct": true, "verdict": "correct", "message": summary(figures), "figures": figures, "spilled": spilled});
    };
    let describe =
        |Finding { message, line, code, clash, is_next_iteration, misses_goal, .. }: &Finding| {
            let mut fields = json!({"message": message.to_string(), "line": line});
            if !misses_goal {
                let values = clash.iter().flat_map(|clash| [Some(clash.lost), clash.by]).flatten();
                fields["values"] = json!(values.map(name).collect::<Vec<_>>());
                fields["place"] = json!(clash.map(|clash| program.loc_name(clash.place)));
                fields["instruction"] = json!(code.as_ref().map(ToString::to_string));
                fields["next_iteration"] = json!(is_next_iteration);
            }
            fields
        };
    let list = |of_goal| -> Value {
        findings.all.iter().filter(|it| it.misses_goal == of_goal).map(describe).collect()
    };
    let mut report = describe(first);
    report["correct"] = json!(false);
    report["verdict"] = json!(if first.misses_goal { "goal" } else { "conflict" });
    (report["conflicts"], report["unmet"]) = (list(false), list(true));
    report["cut_short"] = json!(findings.is_cut_short);
    report
}
