//! Running allocated code a line at a time.

use crate::support::{agree, on_x64, random_unit, read, with_regs};
use regscope_core::{Algorithm, Allocator, EditKind};
use regscope_driver::{Execution, Unit};
use regscope_ir::random::Shape;
use regscope_trace::{Options, Origin, Replay};
use std::sync::Arc;

const ROTATE: &str = include_str!("../../../../public/examples/rotate.tac");

pub fn replay(unit: &Unit, options: &Options) -> Replay {
    Replay::new(unit.trace(unit.function(None).unwrap(), options).unwrap()).unwrap()
}

fn start(unit: &Unit, replay: Replay, args: &[&str]) -> Execution {
    let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
    Execution::start(Arc::new(unit.watchable(Arc::new(replay)).unwrap()), &args).unwrap()
}

fn go(execution: &mut Execution, steps: u64) {
    execution.aim(steps);
    while execution.work(1000) {}
}

pub fn run_to_the_end(unit: &Unit, replay: Replay, args: &[&str]) -> Execution {
    let mut execution = start(unit, replay, args);
    go(&mut execution, u64::MAX);
    execution
}

/// "r0=a:2" for each live value.
fn live(execution: &Execution, replay: &Replay) -> String {
    let live = execution.contents().into_iter().filter(|content| content.is_live).map(|it| {
        let (place, name) = (replay.program().loc(it.place), replay.program().values(it.values));
        format!("{place}={name}:{}", it.number.unwrap())
    });
    live.collect::<Vec<_>>().join(" ")
}

#[test]
fn values_are_followed_into_a_slot_and_through_phis() {
    let unit = read(ROTATE);
    let replay = replay(&unit, &with_regs(4));
    let mut execution = start(&unit, replay.clone(), &["2", "5", "1"]);
    let mut at = |steps| {
        go(&mut execution, steps);
        (live(&execution, &replay), execution.executed()[EditKind::Spill])
    };
    assert_eq!(at(3), ("r0=a:2 r1=b:5 r2=c:1 r3=k:10 s0=k:10".into(), 1));
    assert_eq!(at(2), ("r0=a:2 r1=b:5 r2=c:1 r3=k:10".into(), 0));
    assert_eq!(at(5), ("r0=x:2 r1=y:5 r2=z:1 r3=i:2 s0=k:10".into(), 1));
    assert_eq!(at(0), (String::new(), 0));
}

#[test]
fn a_run_prints_and_counts_what_the_source_and_its_profile_say() {
    for seed in 0..42 {
        let unit = random_unit(seed, &Shape::default());
        let machine = if seed % 3 == 0 { on_x64(5) } else { with_regs(3) };
        let allocator = Algorithm::ALL[seed as usize % Algorithm::ALL.len()];
        let (options, main) =
            (Options { allocator, ssa: seed % 2 == 0, ..machine }, unit.function(None).unwrap());
        let execution = run_to_the_end(&unit, replay(&unit, &options), &[]);
        assert_eq!(execution.output(), agree(&unit, &options, &[]), "seed {seed}");
        let profile = unit.profiler(main, &[]).unwrap().advance(usize::MAX).unwrap();
        let allocated = unit.allocate(main, &options, &mut Allocator::default()).unwrap();
        assert_eq!(execution.executed(), allocated.executed(&profile.unwrap()), "seed {seed}");
    }
}

#[test]
fn before_each_instruction_its_inputs_are_named_in_their_places() {
    for seed in 0..28 {
        let unit = random_unit(seed, &Shape::default());
        let allocator = Algorithm::ALL[seed as usize % Algorithm::ALL.len()];
        let replay = replay(&unit, &Options { allocator, ssa: seed % 2 == 0, ..with_regs(3) });
        let (trace, mut execution) = (replay.trace(), start(&unit, replay.clone(), &[]));
        let lines = regscope_trace::allocated_program(replay.program(), &trace.result);
        for steps in 0..400 {
            go(&mut execution, steps);
            let Some(Origin::Inst(inst)) = execution.line().map(|line| lines[line].origin) else {
                continue;
            };
            let places = trace.result.places(&trace.function, inst);
            for (operand, &place) in trace.function.operands(inst).iter().zip(places) {
                let held = execution.contents().into_iter().find(|it| it.place == place);
                let is_named =
                    held.is_none_or(|it| it.values.contains(&operand.value) && it.is_live);
                assert!(operand.is_def() || is_named, "seed {seed}, step {steps}");
            }
        }
    }
}

#[test]
fn an_endless_loop_gives_way_and_can_be_stepped_back() {
    let unit = read("i = 0\nagain:\nprint i\ni = i + 1\ngoto again");
    let replay = replay(&unit, &with_regs(2));
    let mut execution = start(&unit, replay.clone(), &[]);
    execution.aim(u64::MAX);
    assert!((0..30).all(|_| execution.work(10_000)));
    assert!(execution.steps() >= 300_000 && execution.output().len() <= 32 << 10);
    go(&mut execution, 2 + 3 * 70_000);
    assert_eq!(live(&execution, &replay), "r0=i:70000");
    assert!(execution.output().ends_with("\n69999\n"));
}

#[test]
fn an_endless_callee_is_left_by_going_back_to_its_call() {
    let unit = read("fn spin() {\nl:\ngoto l\n}\nfn main() {\nprint 1\ncall spin()\nreturn\n}");
    let mut execution = start(&unit, replay(&unit, &with_regs(2)), &[]);
    execution.aim(u64::MAX);
    assert!(execution.work(10_000));
    let complete = execution.steps();
    go(&mut execution, complete);
    assert_eq!((complete, execution.steps(), execution.output().as_str()), (1, 1, "1\n"));
}

#[test]
fn recursion_is_stepped_into_and_a_fault_stops_at_its_line() {
    let text = "fn main(n) {\nif n == 0 goto base\nm = n - 1\nr = call main(m)\nr = r + n\nreturn r\nbase:\nreturn 0\n}";
    let unit = read(text);
    let mut execution = start(&unit, replay(&unit, &with_regs(4)), &["3"]);
    let depths = (0..100).map(|steps| {
        go(&mut execution, steps);
        execution.depth()
    });
    assert_eq!(depths.max(), Some(4));
    assert_eq!(execution.outcome(), Some(Ok(Some("6".into()))));

    let unit = read("c = a / b\nprint c");
    let execution = run_to_the_end(&unit, replay(&unit, &with_regs(2)), &["1", "0"]);
    assert_eq!(execution.outcome().unwrap().unwrap_err().message, "division by zero");
    assert_eq!(execution.line(), Some(1));
}
