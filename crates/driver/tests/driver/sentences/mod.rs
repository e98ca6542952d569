//! Holds every claim of every sentence to the picture beside it, and to the final result.
//!
//! A sentence that makes no claim must be one of those in `rules.txt`, which are true of any
//! program. There, `_` stands for a name and `#` for a number.

mod cases;
mod facts;
mod graph;
mod pictures;
mod program;
mod scan;
mod spill_code;
mod textbook;
mod ties;

use crate::support::{on_x64, random_unit, read, with_regs};
use facts::{Picture, Run, Step};
use regscope_core::{Algorithm, Decision, Inst, Settings, Victim};
use regscope_driver::{Engine, Unit};
use regscope_ir::lower::{Kind, MachineOp};
use regscope_ir::random::Shape;
use regscope_trace::{Claim, Options, Replay, RunKind, State, Text};
use std::collections::{BTreeMap, BTreeSet};

/// What no random program has: named registers, and a loop with other code between its blocks.
const WRITTEN: [&str; 3] = [
    "live-in: r1, r2, r3\nc = r3\na = r1\nb = r2\nd = 0\ne = a\nloop:\nd = d + b\ne = e - 1\n\
     if e > 0 goto loop\nr1 = d\nr3 = c\nlive-out: r1, r3",
    "x = a + b\n%rax = x\ny = x * a\nz = %rax\nw = z + y\nprint w, b",
    "fn main(n, k) {\nkept = k * 3\nhead:\nif n > 5 goto away\nif n > 0 goto tail\nprint kept\nreturn 0\n\
     away:\na = n + 1\nb = n + 2\nc = a * b\nd = c + n\nprint d, a, kept\nreturn 1\n\
     tail:\nn = n - 1\ngoto head\n}",
];

/// On x86-64, the two-address pass follows these results to the registers that they end in.
const TIED_TO_REGISTERS: &str = "fn f(a, b, c) {\nif c > 0 goto sum\nloop:\nb = a * 2\nc = b * c\n\
    a = a - 1\nif a > 0 goto loop\nreturn c\nsum:\nx = call f(0, 0, 0)\ny = a * x\nreturn y\n}\n\
    fn g(a, b) {\nc = a + b\nreturn c\n}";

#[derive(Default)]
struct Audit {
    kinds: BTreeSet<String>,
    rules: BTreeSet<String>,
    /// One case of each kind of fault.
    faults: BTreeMap<String, String>,
}

/// All that the page says at a step.
fn texts(state: State) -> Vec<Text> {
    let why = state.explanation();
    let tables = why.candidates.into_iter().chain(state.register_file());
    let cells = tables.flat_map(|table| table.rows).flat_map(|row| row.cells);
    let mut texts: Vec<_> =
        [why.heading].into_iter().chain(why.sentences).chain(why.notes).chain(cells).collect();
    // Objections are judged against the allocator's own decision, so none is shown after a choice.
    if let Some(question) = state.question().filter(|_| !state.is_supplied()) {
        texts.extend(question.givens);
        texts.extend(
            question.answers.into_iter().flat_map(|it| it.objection.into_iter().chain([it.detail])),
        );
    }
    texts
}

/// The words of a text, with each name and number left out.
fn skeleton(text: &Text) -> String {
    let mut letters = Vec::new();
    for run in &text.runs {
        let words = if run.kind == RunKind::Plain { &run.text } else { "_" };
        letters.extend(words.chars().map(|it| if it.is_ascii_digit() { '#' } else { it }));
    }
    letters.dedup_by(|a, b| a == b && "#_".contains(*a));
    letters.into_iter().collect()
}

impl Audit {
    fn run(&mut self, unit: &Unit, function: usize, replay: &Replay) {
        let options = &replay.trace().options;
        assert_eq!(replay.verdict(), Ok(()));
        let arguments = vec!["1".into(); unit.module.functions[function].params.len()];
        let [source, allocated] = [Engine::Source, Engine::Allocated].map(|engine| {
            let mut output = Vec::new();
            (unit.run(function, options, engine, &arguments, &mut output).unwrap(), output)
        });
        assert_eq!(source, allocated);

        let given = unit.lower(function, options).unwrap().lowered;
        let latency = |inst: Inst| {
            if let Kind::Op(op) = &given.insts[inst].0 { op.properties().latency } else { 0 }
        };
        let (run, mut code) = (Run::new(replay), ties::Code::new(&given.function, &latency));
        for state in (0..=replay.steps()).map(|step| replay.at(step)) {
            let step = Step {
                run: &run,
                before: Picture::new(state.previous()),
                after: Picture::new(state),
            };
            let context = || {
                format!(
                    "step {} of {} under {options:?}\n{}",
                    state.step,
                    replay.trace().listing.name,
                    unit.text
                )
            };
            self.step(&step, &code, &context);
            if let Some(Decision::Tie(tie)) = state.decision() {
                code.rewrite(tie);
            }
        }
    }

    fn step(&mut self, step: &Step, code: &ties::Code, context: &dyn Fn() -> String) {
        let graphs =
            graph::Graphs { before: step.before.state.graph(), after: step.after.state.graph() };
        let holds = |claim: &Claim| {
            let plain = [
                program::about_the_program,
                program::about_liveness,
                program::about_hints,
                program::about_places,
                scan::about_the_scan,
                textbook::about_textbook_scans,
                graph::about_rewriting,
                spill_code::about_stores_and_slots,
                spill_code::about_copies,
            ];
            (plain.iter().find_map(|about| about(step, claim)))
                .or_else(|| graph::about_the_graph(step, &graphs, claim))
                .or_else(|| ties::about_ties(step, code, claim))
        };
        for text in texts(step.after.state) {
            if text.claims().is_empty() {
                self.rules.insert(skeleton(&text));
            }
            for claim in text.claims() {
                let kind = format!("{claim:?}").split(' ').next().unwrap().to_owned();
                if holds(claim) != Some(true) {
                    let fault = || format!("“{text}” claims {claim:?}, at {}", context());
                    self.faults.entry(kind.clone()).or_insert_with(fault);
                }
                self.kinds.insert(kind);
            }
        }
        if let Err(fault) = pictures::check(step) {
            self.faults
                .entry("picture".into())
                .or_insert_with(|| format!("{fault}, at {}", context()));
        }
    }

    /// The allocator's own run, and one in which some of its decisions are made for it.
    fn runs(&mut self, unit: &Unit, function: usize, options: &Options, seed: u64) {
        let replay =
            |options: &Options| Some(Replay::new(unit.trace(function, options).ok()?).unwrap());
        let mut current = replay(options).unwrap_or_else(|| panic!("{options:?}\n{}", unit.text));
        self.run(unit, function, &current);
        let (mut rng, mut step) = (fastrand::Rng::with_seed(seed), 0);
        while let Some(next) = current.question_after(step + rng.usize(..=current.steps() / 8)) {
            step = next;
            let answer = rng.choice(current.at(step).question().unwrap().answers).unwrap();
            let chosen = current.trace().options.choosing(step, Some(answer.choice));
            current = replay(&chosen).unwrap_or(current);
        }
        self.run(unit, function, &current);
    }
}

/// Every answer to every question of the opening example, with registers to spare and without.
fn audit_every_alternative(audit: &mut Audit) {
    let unit = read(cases::ROTATE);
    for options in [4, 6].map(with_regs) {
        let own = Replay::new(unit.trace(0, &options).unwrap()).unwrap();
        for step in 1..=own.steps() {
            for answer in own.at(step).question().into_iter().flat_map(|it| it.answers) {
                if let Ok(trace) = unit.trace(0, &options.choosing(step, Some(answer.choice))) {
                    audit.run(&unit, 0, &Replay::new(trace).unwrap());
                }
            }
        }
    }
}

fn random_options(allocator: Algorithm, rng: &mut fastrand::Rng) -> Options {
    let machine = if rng.u8(..3) == 0 { on_x64(rng.u8(4..7)) } else { with_regs(rng.u8(3..6)) };
    let victim = if rng.bool() { Victim::FurthestUse } else { Victim::FewestReferences };
    let settings = Settings {
        copies_interfere: rng.u8(..4) == 0,
        move_biasing: rng.u8(..4) > 0,
        victim,
        pin_hot: rng.bool(),
    };
    Options { allocator, settings, ssa: rng.bool(), two_address: rng.u8(..5) == 0, ..machine }
}

#[test]
fn every_claim_of_every_step_is_true() {
    let (mut audit, seeds) = (Audit::default(), std::env::var("REGSCOPE_SENTENCE_SEEDS"));
    for seed in 0..seeds.map_or(150, |seeds| seeds.parse().unwrap()) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (blocks, variables) = (rng.usize(2..7), rng.usize(3..8));
        let shape = Shape {
            blocks,
            statements: rng.usize(1..4),
            variables,
            max_params: 7,
            ..Shape::default()
        };
        // Linear scan has the most to say, so it has every other turn.
        let allocator = if seed % 2 == 0 {
            Algorithm::LinearScan
        } else {
            Algorithm::ALL[seed as usize / 2 % 6 + 1]
        };
        audit.runs(
            &random_unit(seed, &shape),
            rng.usize(..3),
            &random_options(allocator, &mut rng),
            seed,
        );
    }
    for (text, allocator) in
        WRITTEN.into_iter().flat_map(|text| Algorithm::ALL.map(|it| (text, it)))
    {
        for (regs, two_address) in [(3, false), (4, true)] {
            audit.runs(
                &read(text),
                0,
                &Options { allocator, two_address, ..with_regs(regs) },
                regs.into(),
            );
        }
    }
    for (function, ssa) in [(0, false), (0, true), (1, false)] {
        audit.runs(&read(TIED_TO_REGISTERS), function, &Options { ssa, ..on_x64(6) }, 0);
    }
    audit_every_alternative(&mut audit);
    assert!(audit.faults.is_empty(), "{}", Vec::from_iter(audit.faults.into_values()).join("\n\n"));
    let rules: BTreeSet<_> = include_str!("rules.txt").lines().chain([""]).collect();
    let unlisted: Vec<_> = audit.rules.iter().filter(|it| !rules.contains(it.as_str())).collect();
    assert!(unlisted.is_empty(), "these claim nothing, and are no rules: {unlisted:#?}");
    let unmet: Vec<_> = Claim::KINDS.iter().filter(|&&kind| !audit.kinds.contains(kind)).collect();
    assert!(unmet.is_empty(), "no run makes these claims: {unmet:?}");
}
