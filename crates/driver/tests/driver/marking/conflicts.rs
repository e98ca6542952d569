//! What a conflict is, what is said of it, and what a right answer costs.

use super::{marked, messages};
use crate::support::{on_x64, random_unit, with_regs};
use regscope_core::Judgement;
use regscope_ir::random::Shape;
use regscope_trace::{Location, Locations, Options, Replay};

fn faults(program: &str, regs: u8, answer: &str) -> Vec<String> {
    messages(&marked(program, &with_regs(regs), answer))
}

const SWAP: &str = "live-in: p, q
top:
  n = 4
turn:
  u = phi(top: p, turn: v)
  v = phi(top: q, turn: u)
  i = phi(top: n, turn: j)
  j = i - 1
  if j > 0 goto turn
print u, v
";

#[test]
fn no_borrowed_register_mends_a_conflict() {
    let program = "x = w + 1\ny = w + 2\nz = y - x\nprint z";
    assert_eq!(
        faults(program, 4, "w, z: r0\nx, y: s0"),
        [
            "x and y cannot share s0: line 2 (y = w + 2) writes y, while line 3 (z = y - x) still needs x."
        ]
    );
}

#[test]
fn every_conflict_is_listed_in_the_order_of_the_code() {
    let program = "b = a + 1\nc = b + 1\nnext:\nd = c + 1\ne = d + 1\nprint a, d, e";
    let replay = marked(program, &with_regs(2), "a, b, c: r0\nd, e: r1");
    let lines: Vec<_> = replay.findings().all.iter().map(|it| it.line.unwrap()).collect();
    assert_eq!((lines, replay.findings().omission()), (vec![1, 2, 5], None));
}

#[test]
fn a_list_that_is_cut_short_says_so() {
    let names = (0..50).map(|n| format!("v{n}")).collect::<Vec<_>>().join(", ");
    let replay = marked(&format!("print {names}"), &with_regs(2), &format!("{names}: r0"));
    assert_eq!(replay.findings().all.len(), Judgement::MOST_CONFLICTS);
    assert!(replay.findings().omission().is_some());
}

#[test]
fn a_clash_of_phis_or_of_inputs_names_them_and_their_line() {
    let [phis] = &faults(SWAP, 4, "p, u, v: r0\nq: r1\nn, i, j: r2")[..] else { panic!() };
    assert!(phis.starts_with("u and v cannot share r0: line 6 (v=φ(q,u)) writes v"), "{phis}");
    let replay =
        marked(&format!("# Swaps\n{SWAP}"), &with_regs(4), "p, q, u: r0\nv: r1\nn, i, j: r2");
    assert_eq!(
        messages(&replay),
        ["p and q cannot share r0: both are inputs, and so are live on entry."]
    );
    assert_eq!(replay.findings().all[0].line, Some(2));
}

#[test]
fn only_a_clash_across_a_back_edge_is_on_the_next_iteration() {
    let program = "top:\n  s = s + k\n  t = s * 2\n  if t < 99 goto top\nprint s, m";
    let next = |answer| {
        let replay = marked(program, &with_regs(4), answer);
        let [finding] = &replay.findings().all[..] else { panic!("{answer}") };
        assert_eq!(
            finding.message.to_string().contains("on the next iteration"),
            finding.is_next_iteration
        );
        finding.is_next_iteration
    };
    assert!(next("s: r0\nk, t: r1\nm: r2"));
    assert!(!next("s: r0\nk: r1\nm, t: r2"));
}

#[test]
fn a_phi_may_share_with_its_input_only_while_they_stay_equal() {
    let program = |next| {
        format!(
            "top:\nturn:\n  x = phi(top: a, turn: y)\n  y = {next}\n  if y < n goto turn\nprint a"
        )
    };
    assert!(faults(&program("x"), 3, "a, x: r0\ny: r1\nn: r2").is_empty());
    let [fault] = &faults(&program("x + 1"), 3, "a, x: r0\ny: r1\nn: r2")[..] else { panic!() };
    assert!(fault.contains("writes x on the next iteration"), "{fault}");
}

#[test]
fn a_result_that_nobody_reads_still_overwrites_but_an_unread_parameter_does_not() {
    assert_eq!(faults("d = a + 1\nprint a", 2, "a, d: r0").len(), 1);
    assert!(faults("fn f(a, unused) {\n  return a\n}", 2, "a, unused: r1").is_empty());
}

#[test]
fn a_call_takes_the_registers_of_its_arguments_too() {
    let program = "fn f(a, b, c) {\n  call f(b, b, c)\n  return a + c\n}";
    assert!(faults(program, 4, "a: r3\nb: r0\nc: r2").is_empty());
    let [fault] = &faults(program, 4, "a: r2\nb: r0\nc: r3")[..] else { panic!() };
    assert!(
        fault.starts_with("a cannot be in r2: line 2") && fault.contains("takes r2 for c"),
        "{fault}"
    );
}

#[test]
fn a_move_within_a_loop_is_undone_on_the_way_round() {
    let program = "while (i < n) {\n  t = i * i\n  print t\n  i = i + 1\n}\nprint n";
    let answer = |t| format!("n: r0\ni: r1 then r2 at line 2\nt: {t}");
    assert!(faults(program, 3, &answer("r1")).is_empty());
    assert_eq!(faults(program, 3, &answer("r2")).len(), 1);
}

#[test]
fn a_spilled_result_is_stored_and_reloaded_whatever_the_registers() {
    let cost = |program, regs, answer| {
        let replay = marked(program, &with_regs(regs), answer);
        assert_eq!(replay.verdict(), Ok(()));
        (replay.figures().spills, replay.figures().reloads)
    };
    assert_eq!(cost("y = x + 1\nz = y * 2\nprint z", 4, "x, z: r0\ny: spill"), (1, 1));
    // Both inputs live on, so one steps aside for the result.
    assert_eq!(cost("z = x * y\nprint y, x, z", 2, "x: r0\ny: r1\nz: spill"), (2, 2));
}

#[test]
fn values_may_take_turns_in_a_slot() {
    let program = "b = a + 1\nc = b + 1\nd = c + a\ne = d + 1\nprint e, a";
    let answer = "a: s0 then r1 at line 2 then s0 at line 4\nb, d, e: r0\nc: s0 then r0 at line 3";
    let replay = marked(program, &with_regs(2), answer);
    assert_eq!((replay.verdict(), replay.figures().slots), (Ok(()), 1));
}

#[test]
fn a_two_address_result_may_overwrite_either_input_only_if_they_commute() {
    let options = Options { two_address: true, ..with_regs(2) };
    let is_right = |operator, c| {
        let program = format!("c = a {operator} b\nprint c");
        marked(&program, &options, &format!("a: r0\nb: r1\nc: {c}")).verdict().is_ok()
    };
    assert!(is_right('+', "r0") && is_right('+', "r1") && is_right('-', "r0"));
    assert!(!is_right('-', "r1"));
}

/// Spills whatever is in conflict until nothing is, so each answer is at the edge of being right.
#[test]
fn on_every_machine_an_answer_without_conflicts_is_completed_rightly() {
    for seed in 0..90 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let shape =
            Shape { blocks: 5, statements: 3, variables: 6, two_inputs: true, ..Shape::default() };
        let unit = random_unit(seed, &shape);
        let options = match seed % 3 {
            0 => on_x64(random.u8(4..8)),
            kind => Options { two_address: kind == 1, ..with_regs(random.u8(2..5)) },
        };
        let (options, main) =
            (Options { ssa: seed % 2 == 0, ..options }, unit.function(None).unwrap());
        let code = unit.lower(main, &options).unwrap();
        let listing = code.listing();
        let place = |(variable, info): (&regscope_ir::Variable, &regscope_core::ValueInfo)| {
            let registers = code.machine.allocatable.of_class(info.class);
            let register = registers.iter().nth(random.usize(..registers.len() + 1));
            let place = register.map_or("s0", |reg| &listing.registers[&reg]);
            (variable.name.clone(), Location::Throughout(place.into()))
        };
        let variables = code.source.variables.iter().zip(code.lowered.function.values().iter());
        let mut locations: Locations = variables.map(place).collect();
        loop {
            let replay = Replay::new(unit.assign(main, &options, &locations).unwrap()).unwrap();
            let Err(fault) = replay.verdict() else { break };
            let lost = replay.program().value(fault.clash.expect("it is a conflict").lost);
            let spill = Location::Throughout("spill".into());
            let old = locations.insert(lost.to_string(), spill.clone());
            assert!(
                fault.message.to_string().contains(" cannot ") && old != Some(spill),
                "seed {seed}: {}",
                fault.message
            );
        }
    }
}
