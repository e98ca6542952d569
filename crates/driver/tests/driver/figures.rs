//! One figure has one name and one number, wherever it is reported.

use crate::execution::{replay, run_to_the_end};
use crate::support::{agree, on_x64, read, using, with_regs};
use regscope_core::{Algorithm, Allocator, Counts, EditKind, Figure, Figures};
use regscope_driver::{Profile, Unit};
use regscope_trace::{Options, allocated_program, summary};

/// It has no branch, so each of its instructions runs once.
const STRAIGHT: &str = "fn main(a, b, c, d, e) {
    k = 123456789012
    p = a * b; q = c - d; r = p + e; s = r * k
    print p, q, r, s, a, b, c
    t = call mix(b, a)
    u = call many(t, s, r, q, p, e, d, c)
    v = u - k
    print v, a
}
fn mix(x, y) { z = call less(y, x); return z }
fn less(x, y) { z = x - y; return z }
fn many(a, b, c, d, e, f, g, h) { z = a + h; return z }";

fn profile(unit: &Unit, function: usize, args: &[&str]) -> Profile {
    let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
    unit.profiler(function, &args).unwrap().advance(usize::MAX).unwrap().unwrap()
}

fn listed(counts: Counts) -> [u64; 6] {
    EditKind::ALL.map(|kind| counts[kind])
}

fn inserted(figures: Figures) -> [u64; 6] {
    EditKind::ALL.map(|kind| figures.get(Figure::Count(kind)))
}

fn configurations() -> impl Iterator<Item = Options> {
    let machines = [with_regs(2), with_regs(3), on_x64(5)].into_iter();
    machines.flat_map(|it| Algorithm::ALL.map(|allocator| Options { allocator, ..it.clone() }))
}

#[test]
fn straight_line_code_executes_what_was_inserted_and_its_listing_marks_as_much() {
    let (unit, mut seen, mut marks) = (read(STRAIGHT), Counts::default(), 0);
    let args = ["1", "2", "3", "4", "5"];
    for options in configurations() {
        agree(&unit, &options, &args);
        for function in 0..4 {
            let allocated = unit.allocate(function, &options, &mut Allocator::default()).unwrap();
            let figures = allocated.report().figures;
            let executed = allocated.executed(&profile(&unit, function, &args));
            assert_eq!(listed(executed), inserted(figures), "{function}, {options:?}");
            assert_eq!(figures.cost, inserted(figures).iter().sum::<u64>());
            EditKind::ALL.into_iter().for_each(|kind| seen[kind] += executed[kind]);
        }
        let replay = replay(&unit, &options);
        let (figures, result) = (replay.figures(), &replay.trace().result);
        let lines = allocated_program(replay.program(), result);
        let marked = |noun: &str| {
            let parts = lines.iter().filter(|line| line.has_operand_in_memory).map(|line| {
                let comment = line.comment.to_string();
                comment.split("; ").filter(|part| part.starts_with(noun)).count()
            });
            parts.sum::<usize>()
        };
        let edits = |kind| result.edits.iter().filter(|edit| edit.kind() == kind).count();
        assert_eq!(edits(EditKind::Spill) + marked("spill "), figures.spills, "{options:?}");
        assert_eq!(edits(EditKind::Reload) + marked("reload "), figures.reloads, "{options:?}");
        marks += marked("reload ");
        let run = run_to_the_end(&unit, replay, &args);
        assert_eq!(listed(run.executed()), inserted(figures), "{options:?}");
    }
    assert!(marks > 0 && !listed(seen).contains(&0), "{marks}, {seen:?}");
}

#[test]
fn a_figure_has_one_name_in_json_in_a_summary_and_in_the_manual() {
    let figures = Figures {
        spills: 2,
        reloads: 3,
        moves: 4,
        swaps: 5,
        constants: 6,
        stack_arguments: 7,
        slots: 8,
        cost: 9,
    };
    let json = serde_json::to_value(figures).unwrap();
    let manual = include_str!("../../../../docs/linear-scan.md");
    assert_eq!(json.as_object().unwrap().len(), Figure::all().count());
    for (figure, number) in Figure::all().zip(2..) {
        let name = figure.title().to_lowercase();
        let key = name.replace(' ', "_");
        assert_eq!((json[&key].as_u64(), figures.get(figure)), (Some(number), number));
        let words = [format!("{number} {name}"), format!("{name} {number}")];
        assert!(summary(figures).contains(&words[usize::from(figure == Figure::Cost)]));
        assert!(manual.contains(&format!("| `{key}` | {}", figure.definition())), "{key}");
    }
}

#[test]
fn executed_code_is_counted_by_how_often_its_block_or_edge_ran() {
    let unit = read(
        "fn main(n) { call sum(n); call sum(2) }
         fn sum(n) { s = 0\n loop: s = s + n; n = n - 1; if n > 0 goto loop\n print s }
         fn spin(a, b) { entry: n = 3\n loop: x = phi(entry: a, loop: y); y = phi(entry: b, loop: x); print x; n = n - 1; if n > 0 goto loop }",
    );
    let allocated =
        unit.allocate(1, &using(Algorithm::Local, 4), &mut Allocator::default()).unwrap();
    assert_eq!(inserted(allocated.report().figures), [4, 3, 0, 0, 0, 0]);
    // Two calls, and seven turns of the loop.
    let executed = allocated.executed(&profile(&unit, 1, &["5"]));
    assert_eq!(listed(executed), [2 * 2 + 7 * 2, 7 * 2 + 2, 0, 0, 0, 0]);
    assert!(profile(&unit, 1, &["5"]).was_called() && !profile(&unit, 2, &["5"]).was_called());

    let unit = read(&unit.text.replace("call sum(n); call sum(2)", "call spin(n, 1)"));
    let allocated =
        unit.allocate(2, &using(Algorithm::Iterated, 4), &mut Allocator::default()).unwrap();
    assert_eq!(inserted(allocated.report().figures), [0, 0, 0, 1, 0, 0]);
    assert_eq!(listed(allocated.executed(&profile(&unit, 2, &["5"]))), [0, 0, 0, 2, 0, 0]);
}

#[test]
fn what_ran_before_the_program_exited_is_counted_and_what_follows_is_not() {
    for leave in ["exit", "quit"] {
        let unit = read(&format!(
            "fn main(a, b, c) {{ d = a * b; e = d + c; f = e - a\n call {leave}(f)
                 g = d + e; h = g + b; i = h * c; return i }}
             fn quit(status) {{ call exit(status) }}"
        ));
        let profile = profile(&unit, 0, &["1", "2", "3"]);
        assert!(profile.was_called());
        for options in configurations() {
            agree(&unit, &options, &["1", "2", "3"]);
            let allocated = unit.allocate(0, &options, &mut Allocator::default()).unwrap();
            let executed = allocated.executed(&profile);
            let run = run_to_the_end(&unit, replay(&unit, &options), &["1", "2", "3"]);
            assert_eq!(executed, run.executed(), "{options:?}");
            assert!(executed[EditKind::Spill] > 0, "{options:?}");
        }
    }
}
