//! Random programs under random options and choices. The checker and all engines must agree.

use crate::program::expect_refusal;
use crate::{one_of, viewing};
use fastrand::Rng;
use regscope_core::{Algorithm, Allocator, Settings, Transformation, Victim};
use regscope_driver::{Engine, Unit, open_trace};
use regscope_formats::Language;
use regscope_ir::Linkage;
use regscope_ir::random::{self, Shape};
use regscope_trace::{Options, Replay, Target};

pub fn try_one(random: &mut Rng) -> bool {
    let mut options = any_options(random);
    let shape = any_shape(random, options.regs);
    let text = random::program(random.u64(..), &shape).to_string();
    let mut unit = Unit::read(&text, Language::Tac).expect("a random program is valid");
    // A native run does this too. Done first, it leaves the choices' steps where they were.
    unit.module.symbols.iter_mut().for_each(|symbol| symbol.linkage = Linkage::Internal);
    let main = unit.function(None).expect("it has a main");
    if random.u8(..3) == 0 {
        let Some(replay) = with_choices(&unit, main, &options, random) else { return false };
        options = replay.trace().options.clone();
        let unwatched = unit.allocate(main, &options, &mut Allocator::default());
        assert_eq!(unwatched.map(|it| it.allocation).as_ref(), Ok(&replay.trace().result));
        if random.u8(..8) == 0 {
            let reopened = open_trace(&replay.trace().to_json()).expect("a saved trace opens");
            assert!(reopened.trace().events == replay.trace().events, "{options:?}\n{text}");
            viewing::look_at(reopened, random);
        }
    }
    let run = |engine, options: &Options| {
        let mut output = Vec::new();
        let result = unit.run(main, options, engine, &[], &mut output);
        (result, String::from_utf8_lossy(&output).into_owned())
    };
    let source = run(Engine::Source, &Options::default());
    assert!(source.0.is_ok(), "{source:?}\n{text}");
    assert_eq!(source, run(Engine::Allocated, &options), "{options:?}\n{text}");
    if options.target == Target::X86_64 && cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        assert_eq!(source, run(Engine::Native, &options), "natively, {options:?}\n{text}");
        // As C it gets no checks, so its own addressing and the choices are what runs.
        let (unchecked, mut output) = (Unit { language: Language::Llvm, ..unit }, Vec::new());
        let result = unchecked.run(main, &options, Engine::Native, &[], &mut output);
        assert_eq!(
            source,
            (result, String::from_utf8_lossy(&output).into()),
            "{options:?}\n{text}"
        );
    }
    true
}

/// Mostly small numbers, and now and then one up to `most`.
fn skewed(random: &mut Rng, most: usize) -> usize {
    let bound = random.usize(..=most);
    random.usize(..=bound)
}

fn any_shape(random: &mut Rng, regs: u8) -> Shape {
    Shape {
        functions: skewed(random, 3),
        blocks: 1 + skewed(random, 24),
        statements: 1 + skewed(random, 8),
        variables: 2 + skewed(random, 48),
        max_params: skewed(random, 24),
        narrow: random.bool(),
        floats: random.bool(),
        memory: random.bool(),
        loops: random.u8(..4) > 0,
        phis: random.bool(),
        two_inputs: regs == 2,
    }
}

pub fn any_options(random: &mut Rng) -> Options {
    let target = one_of(&[Target::Teaching, Target::X86_64], random);
    let counts = target.register_counts();
    let regs = counts.start() + skewed(random, counts.len() - 1) as u8;
    let is_default = random.u8(..4) == 0;
    Options {
        allocator: if is_default { Algorithm::default() } else { one_of(&Algorithm::ALL, random) },
        settings: Settings {
            copies_interfere: random.bool(),
            move_biasing: random.bool(),
            victim: one_of(&[Victim::FurthestUse, Victim::FewestReferences], random),
            pin_hot: random.bool(),
        },
        target,
        regs,
        caller_saved: random.bool().then(|| random.u8(..=regs)),
        ssa: random.bool(),
        two_address: random.u8(..4) == 0,
        switched_off: Transformation::ALL.into_iter().filter(|_| random.u8(..5) == 0).collect(),
        choices: Vec::new(),
    }
}

/// A run in which a few questions are answered at random. `None` if there is no allocation.
pub fn with_choices(
    unit: &Unit,
    function: usize,
    options: &Options,
    random: &mut Rng,
) -> Option<Replay> {
    let replay = |options: &Options| {
        let trace = unit.trace(function, options).inspect_err(|why| expect_refusal(unit, why));
        let replay = Replay::new(trace.ok()?).expect("our own trace is whole");
        assert_eq!(replay.verdict(), Ok(()), "{options:?}\n{}", unit.text);
        Some(replay)
    };
    let (mut current, mut step) = (replay(options)?, 0);
    for _ in 0..skewed(random, 8) {
        let Some(next) = current.question_after(step + skewed(random, current.steps() / 2)) else {
            break;
        };
        step = next;
        let question = current.at(step).question().expect("the step has a question");
        let choice = random.choice(question.answers).map(|answer| answer.choice);
        current = replay(&current.trace().options.choosing(step, choice)).unwrap_or(current);
    }
    Some(current)
}
