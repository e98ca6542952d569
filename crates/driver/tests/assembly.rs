//! Each line of assembly leads to a step that is about it.

use regscope_core::{Algorithm, Decision, Id};
use regscope_driver::{AssemblyLine, Cause, Unit, assembly};
use regscope_formats::Language;
use regscope_trace::{Options, Replay, Target};

const PROGRAM: &str = "fn work(a, b) {
    call greet()
    gap = a - b
    call show(gap)
    if gap > 0 goto last
    call show(3)
    last: call greet()
    return gap ult a ? a : b
}";

fn listings() -> impl Iterator<Item = (Replay, Vec<AssemblyLine>)> {
    let unit = Unit::read(PROGRAM, Language::Tac).unwrap();
    Algorithm::ALL.into_iter().map(move |allocator| {
        let options = Options { allocator, target: Target::X86_64, regs: 5, ..Options::default() };
        let replay = Replay::new(unit.trace(0, &options).unwrap()).unwrap();
        let lines = assembly(&replay, Some(&unit)).unwrap();
        (replay, lines)
    })
}

#[test]
fn a_call_with_no_result_leads_to_its_own_place() {
    for (replay, lines) in listings() {
        let calls =
            Vec::from_iter(lines.iter().filter(|it| it.code.to_string().starts_with("call")));
        assert_eq!(calls.len(), 4);
        for line in calls {
            let (call, state) =
                (line.inst(&replay).unwrap(), replay.at(line.step(&replay).unwrap()));
            match state.decision().unwrap() {
                Decision::Ranges { block, .. } => {
                    assert_eq!(*block, replay.program().function.block_of(call))
                }
                _ => assert_eq!(state.focus_row(), Some(call.index())),
            }
        }
    }
}

#[test]
fn every_line_but_the_frames_has_a_step_and_every_tie_has_a_line() {
    for (replay, lines) in listings() {
        let own = lines.iter().filter(|line| line.cause != Cause::Frame);
        let reached = Vec::from_iter(own.map(|line| line.step(&replay).unwrap()));
        let subtraction = lines
            .iter()
            .filter(|it| it.cause != Cause::Frame)
            .find(|it| it.code.to_string().starts_with("sub"))
            .unwrap();
        let step = subtraction.step(&replay).unwrap();
        let Some(Decision::Tie(tie)) = replay.at(step).decision() else { panic!("no tie") };
        assert!(tie.ending.source().is_some() && tie.attempts.iter().all(|attempt| !attempt.made));
        assert!(subtraction.settled_at(&replay) > Some(step), "its registers come later");
        let events = (1..).zip(&replay.trace().events);
        let mut ties = events.filter(|(_, event)| matches!(event.decision, Decision::Tie(_)));
        assert!(ties.all(|(step, _)| reached.contains(&step)));
    }
}
