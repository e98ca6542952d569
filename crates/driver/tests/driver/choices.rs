//! What-if and practice: the questions that a run puts, and what comes of answering otherwise.

use crate::execution::run_to_the_end;
use crate::support::{agree, on_x64, random_unit, read, using, with_regs};
use regscope_core::{Algorithm, Choice, Class, Decision, Loc, Recorder, Reg};
use regscope_driver::{Unit, open_trace};
use regscope_ir::random::Shape;
use regscope_trace::{Options, Practice, Question, Replay, Stage};

const ROTATE: &str = include_str!("../../../../public/examples/rotate.tac");

fn runs(seeds: u64) -> impl Iterator<Item = (u64, Unit, Options)> {
    (0..seeds).map(|seed| {
        let shape = Shape { blocks: 5, statements: 3, variables: 6, ..Shape::default() };
        let allocator = Algorithm::ALL[seed as usize % Algorithm::ALL.len()];
        let machine = if seed % 5 == 0 { on_x64(5) } else { with_regs(3 + seed as u8 % 2) };
        (seed, random_unit(seed, &shape), Options { allocator, ssa: seed % 3 > 0, ..machine })
    })
}

fn replay(unit: &Unit, options: &Options) -> Replay {
    Replay::new(unit.trace(unit.function(None).unwrap(), options).unwrap()).unwrap()
}

/// The run with another choice at `step`, or the words of its refusal.
fn choose(unit: &Unit, before: &Replay, step: usize, choice: Choice) -> Result<Replay, String> {
    let options = before.trace().options.choosing(step, Some(choice));
    let mut recording = unit.record(unit.function(None).unwrap(), &options).unwrap();
    while recording.step() == Ok(true) {}
    match recording.refusal() {
        Some(refusal) => Err(before.at(step).refusal(refusal).to_string()),
        None => Ok(Replay::new(recording.finish().unwrap()).unwrap()),
    }
}

fn find(replay: &Replay, prompt: &str) -> (usize, Question) {
    let questions =
        (1..=replay.steps()).filter_map(|step| Some((step, replay.at(step).question()?)));
    let mut asked = questions.filter(|(_, question)| question.prompt.to_string() == prompt);
    asked.next().unwrap_or_else(|| panic!("nobody asks: {prompt}"))
}

/// Each answer's label, with its objection or "right".
fn marked(question: &Question) -> Vec<String> {
    let mark = |answer: &regscope_trace::Answer| {
        let objection = answer.objection.as_ref().map_or("right".into(), ToString::to_string);
        format!("{}: {objection}", answer.label)
    };
    question.answers.iter().map(mark).collect()
}

fn r(number: u8) -> Reg {
    Reg::new(Class::Int, number)
}

#[test]
fn every_right_answer_is_legal_and_the_one_marked_taken_was_taken() {
    let (mut right, mut in_copies) = (0, 0);
    for (seed, unit, options) in runs(70) {
        let replay = replay(&unit, &options);
        let mut recording = unit.record(unit.function(None).unwrap(), &options).unwrap();
        for state in (recording.steps() + 1..=replay.steps()).map(|step| replay.at(step)) {
            let (question, own) = (state.question(), state.event().unwrap());
            for answer in question.iter().flat_map(|question| &question.answers) {
                let (mut allocator, mut heard) =
                    (recording.allocator().clone(), Recorder::default());
                let outcome =
                    allocator.step(&replay.trace().function, Some(answer.choice), &mut heard);
                let context = format!("seed {seed}, step {}: {answer:?}", state.step);
                assert!(answer.objection.is_some() || outcome == Ok(true), "{context}");
                let is_taken = question.as_ref().is_some_and(|it| it.taken == answer.choice);
                if let Decision::Edit { .. } = own.decision {
                    assert_eq!(answer.objection.is_none(), outcome.is_ok(), "{context}");
                    assert!(!is_taken || heard.events[0] == *own, "{context}");
                    in_copies += 1;
                } else if is_taken && options.allocator != Algorithm::LinearScan {
                    assert_eq!(heard.events[0].changes, own.changes, "{context}");
                }
                right += usize::from(answer.objection.is_none());
            }
            recording.step().unwrap();
        }
    }
    assert!(right > 3000 && in_copies > 300, "{right}, {in_copies}");
}

#[test]
fn any_offered_choices_are_refused_or_end_in_a_checked_allocation_that_runs_and_travels() {
    let (mut obeyed, mut refused) = ([0; Algorithm::ALL.len()], 0);
    for (seed, unit, options) in runs(42) {
        let (mut rng, mut current) = (fastrand::Rng::with_seed(seed), replay(&unit, &options));
        let mut step = 0;
        while let Some(next) = current.question_after(step + rng.usize(..current.steps() / 16)) {
            step = next;
            let answer = rng.choice(current.at(step).question().unwrap().answers).unwrap();
            match choose(&unit, &current, step, answer.choice) {
                Ok(changed) => {
                    assert_eq!(changed.verdict(), Ok(()), "seed {seed}");
                    assert_eq!(
                        changed.trace().events[..step - 1],
                        current.trace().events[..step - 1]
                    );
                    obeyed[seed as usize % obeyed.len()] += 1;
                    current = changed;
                }
                Err(_) => refused += 1,
            }
        }
        assert_eq!(open_trace(&current.trace().to_json()).unwrap().trace(), current.trace());
        let printed = run_to_the_end(&unit, current, &[]).output();
        assert_eq!(printed, agree(&unit, &options, &[]), "seed {seed}");
    }
    assert!(obeyed.iter().all(|&count| count > 20) && refused > 20, "{obeyed:?}, {refused}");
}

#[test]
fn a_wrong_victim_is_told_when_it_is_needed_and_costs_more() {
    let unit = read(ROTATE);
    let original = replay(&unit, &with_regs(4));
    let (step, question) = find(&original, "Where does n go?");
    let marks = marked(&question);
    assert_eq!(marks[0], "r0: a is needed again at 6. Another register is needed later than that.");
    assert_eq!(marks[3], "r3: right");
    assert_eq!(question.answers[3].detail.to_string(), "evict k");
    let changed = choose(&unit, &original, step, Choice::Register(r(0))).unwrap();
    assert!(changed.figures().cost > original.figures().cost);
    assert_eq!(
        choose(&unit, &original, step, Choice::Spill).unwrap_err(),
        "n must be in a register for instruction 4, n = c + 1."
    );
}

#[test]
fn any_free_register_is_right_unless_a_hint_is_free() {
    let replay = replay(&read("a = 1\nprint a\nb = a + 2\nc = b\nprint c"), &with_regs(2));
    let free = marked(&find(&replay, "Where does a go?").1);
    assert_eq!(free[..2], ["r0: right", "r1: right"]);
    let hinted = marked(&find(&replay, "Where does c go?").1);
    assert_eq!(hinted[0], "r0: right");
    assert!(hinted[1].ends_with("has a hint for, and that saves a move."), "{hinted:?}");
}

#[test]
fn a_neighbours_colour_is_refused_with_the_instruction_that_joins_them() {
    let unit = read("a = 1\nb = 2\nc = a + b\nprint c");
    let original = replay(&unit, &using(Algorithm::ChaitinBriggs, 2));
    let (a, b) =
        (find(&original, "Which colour does a get?"), find(&original, "Which colour does b get?"));
    let (first, second) = if a.0 < b.0 { (a, b) } else { (b, a) };
    let refusal = choose(&unit, &original, second.0, first.1.taken).unwrap_err();
    assert!(refusal.starts_with("Its neighbour ") && refusal.contains("b = 2"), "{refusal}");
}

#[test]
fn a_cycle_has_no_safe_move_and_can_be_opened_by_a_save_instead() {
    let unit = read(ROTATE);
    let original = replay(&unit, &with_regs(4));
    let (step, question) = find(&original, "What is safe to do next?");
    assert_eq!(question.taken, Choice::Exchange);
    assert_eq!(
        choose(&unit, &original, step, Choice::Fill(Loc::Reg(r(0)))).unwrap_err(),
        "That would destroy x: another move has yet to read it from r0."
    );
    let saved = choose(&unit, &original, step, Choice::Save).unwrap();
    assert_eq!((original.figures().swaps, saved.figures().swaps), (2, 0));
    assert_eq!(saved.verdict(), Ok(()));
}

#[test]
fn a_question_about_a_node_does_not_point_at_it() {
    let replay = replay(&read(ROTATE), &using(Algorithm::ChaitinBriggs, 4));
    let asking = |prompt| regscope_trace::State {
        is_asking: true,
        ..replay.at(find(&replay, prompt).0 - 1)
    };
    assert_eq!(asking("Which node leaves the graph next?").focus(), None);
    assert_eq!(asking("Which colour does n get?").focus_row(), Some(2));
}

#[test]
fn practice_scores_first_tries_and_shows_no_step_before_it_is_answered() {
    let replay = replay(&read(ROTATE), &with_regs(4));
    let mut practice = Practice::begin(&replay, 0);
    let first = practice.step;
    assert_eq!(practice.limit(), Some(first - 1));
    practice.note_wrong(Choice::Spill);
    practice.note_wrong(Choice::Register(r(1)));
    assert_eq!((practice.limit(), practice.score()), (Some(first - 1), 0));
    while practice.stage == Stage::Asking {
        if practice.answered == 1 {
            practice.give_up()
        } else {
            practice.note_right()
        }
        assert_eq!(practice.limit(), Some(practice.step));
        practice.go_on(&replay);
    }
    assert_eq!(practice.missed, [first, first + 1]);
    assert_eq!((practice.score() + 2, practice.limit()), (practice.answered, None));
}

#[test]
fn a_move_that_has_just_failed_its_test_is_no_right_answer_again() {
    let unit = read(include_str!("../../../../public/examples/appel-registers.tac"));
    let replay = replay(&unit, &using(Algorithm::Iterated, 3));
    let step = replay.question_after(0).unwrap();
    let [first, second] = [step, step + 1].map(|step| replay.at(step).question().unwrap());
    assert!(matches!((first.taken, second.taken), (Choice::Coalesce(_), Choice::Coalesce(_))));
    assert!(second.answer(first.taken).unwrap().objection.is_some());
}

#[test]
fn a_choice_is_made_only_in_the_function_that_it_was_for() {
    let unit =
        read("fn twice(x) { return x + x }\nfn main(a, b) { print call twice(a * b), a - b }");
    let own = replay(&unit, &on_x64(5));
    let early = own.question_after(0).unwrap();
    let options = on_x64(5).choosing(early, own.at(early).question().map(|it| it.taken));
    assert!(unit.trace(0, &options).is_err(), "the other function must refuse this choice");
    assert_eq!(agree(&unit, &options, &["5", "3"]), "30 2\n");
}
