//! Marking against an oracle that shares no analysis with it.
//!
//! The oracle has its own programs, one statement to a line, and the textbook's sets: what is live
//! before each line, and which pairs of variables are sure to be equal there.

use super::marked;
use crate::support::{read, with_regs};
use fastrand::Rng;
use regscope_core::check;
use regscope_driver::{Allocated, Unit};
use regscope_ir::Module;
use regscope_ir::interp::{Interpreter, Limits};
use regscope_trace::{Options, Replay, Trace};
use std::collections::BTreeSet;

const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "g"];
/// Line 1 lists the inputs.
const FIRST_LINE: usize = 2;

type Var = usize;
type Vars = BTreeSet<Var>;
type Pairs = BTreeSet<(Var, Var)>;

#[derive(Clone, Copy)]
enum Line {
    Constant(Var),
    Sum(Var, Var, Var),
    Copy(Var, Var),
    Print(Var),
    /// Its argument goes in r0, and it clobbers the first half of the registers.
    Call(Var, Var),
    /// Jumps to the label on that line.
    Branch(Var, Var, usize),
    Label,
    End(Var),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Place {
    Register(u8),
    Slot(u8),
    Spill,
}

struct Program {
    lines: Vec<Line>,
    live: Vec<Vars>,
    equal: Vec<Pairs>,
}

/// For each variable, its places with the index of the line from which each holds.
type Answer = Vec<Vec<(usize, Place)>>;

impl Line {
    fn reads(self) -> Vec<Var> {
        match self {
            Self::Sum(_, x, y) | Self::Branch(x, y, _) => vec![x, y],
            Self::Copy(_, x) | Self::Print(x) | Self::Call(_, x) | Self::End(x) => vec![x],
            Self::Constant(_) | Self::Label => vec![],
        }
    }

    fn writes(self) -> Option<Var> {
        match self {
            Self::Constant(x) | Self::Sum(x, ..) | Self::Copy(x, _) | Self::Call(x, _) => Some(x),
            _ => None,
        }
    }

    fn equal_after(self, before: &Pairs) -> Pairs {
        let source = |x| match self {
            Self::Copy(to, from) if x == to => Some(from),
            _ => Some(x).filter(|_| self.writes() != Some(x)),
        };
        let stays_equal = |&(x, y): &(Var, Var)| {
            x == y || source(x).zip(source(y)).is_some_and(|pair| before.contains(&pair))
        };
        all_pairs().into_iter().filter(stays_equal).collect()
    }
}

fn all_pairs() -> Pairs {
    (0..NAMES.len()).flat_map(|x| (0..NAMES.len()).map(move |y| (x, y))).collect()
}

impl Program {
    fn random(random: &mut Rng) -> Self {
        let (length, variables) = (random.usize(3..12), random.usize(3..=NAMES.len()));
        let labels: Vec<_> = (0..random.usize(..3)).map(|_| random.usize(1..length)).collect();
        let mut line = |index| {
            let [x, y, z] = [(); 3].map(|()| random.usize(..variables));
            match random.u8(..14) {
                _ if index == length => Line::End(x),
                _ if labels.contains(&index) => Line::Label,
                0..3 if !labels.is_empty() => {
                    Line::Branch(x, y, labels[random.usize(..labels.len())])
                }
                3..7 => Line::Copy(x, y),
                7 => Line::Print(x),
                8 => Line::Constant(x),
                9 if random.bool() => Line::Call(x, y),
                _ => Line::Sum(x, y, z),
            }
        };
        let lines = (0..=length).map(&mut line).collect();
        let mut program = Self {
            lines,
            live: vec![Vars::new(); length + 1],
            equal: vec![all_pairs(); length + 1],
        };
        program.equal[0].retain(|(x, y)| x == y);
        while program.propagate() {}
        program
    }

    fn successors(&self, index: usize) -> Vec<usize> {
        match self.lines[index] {
            Line::End(_) => vec![],
            Line::Branch(.., target) => vec![index + 1, target],
            _ => vec![index + 1],
        }
    }

    fn live_after(&self, index: usize) -> Vars {
        self.successors(index).into_iter().flat_map(|next| self.live[next].clone()).collect()
    }

    /// Gives whether any set changed.
    fn propagate(&mut self) -> bool {
        let old = (self.live.clone(), self.equal.clone());
        for (index, line) in self.lines.clone().into_iter().enumerate() {
            let passing = self.live_after(index).into_iter().filter(|&x| line.writes() != Some(x));
            self.live[index] = passing.chain(line.reads()).collect();
            let after = line.equal_after(&self.equal[index]);
            for next in self.successors(index) {
                self.equal[next].retain(|pair| after.contains(pair));
            }
        }
        old != (self.live.clone(), self.equal.clone())
    }

    fn text(&self) -> String {
        let inputs: Vec<_> = self.live[0].iter().map(|&x| NAMES[x]).collect();
        let line = |(index, line): (usize, &Line)| match *line {
            Line::Constant(x) => format!("{} = {index}\n", NAMES[x]),
            Line::Sum(x, y, z) => format!("{} = {} + {}\n", NAMES[x], NAMES[y], NAMES[z]),
            Line::Copy(x, y) => format!("{} = {}\n", NAMES[x], NAMES[y]),
            Line::Print(x) => format!("print {}\n", NAMES[x]),
            Line::Call(x, y) => format!("{} = call labs({})\n", NAMES[x], NAMES[y]),
            Line::Branch(x, y, to) => format!("if {} < {} goto L{to}\n", NAMES[x], NAMES[y]),
            Line::Label => format!("L{index}:\n"),
            Line::End(x) => format!("return {}\n", NAMES[x]),
        };
        let heading =
            if inputs.is_empty() { "#".into() } else { format!("live-in: {}", inputs.join(", ")) };
        heading + "\n" + &self.lines.iter().enumerate().map(line).collect::<String>()
    }

    fn variables(&self) -> Vars {
        self.lines.iter().flat_map(|line| line.reads().into_iter().chain(line.writes())).collect()
    }

    /// Each pair that may not share the place that it does, and each variable that a call destroys.
    fn conflicts(&self, answer: &Answer, options: &Options) -> BTreeSet<(Vec<&str>, Place)> {
        let mut found = BTreeSet::new();
        for (index, &line) in self.lines.iter().enumerate() {
            let place = |x: Var| answer[x].iter().rfind(|stay| stay.0 <= index).unwrap().1;
            let (after, equal) = (self.live_after(index), &self.equal[index]);
            let mut keep_apart = |present: &Vars, equal: &Pairs| {
                for (&x, &y) in present.iter().flat_map(|x| present.range(..x).map(move |y| (y, x)))
                {
                    let may_share = equal.contains(&(x, y)) && !options.settings.copies_interfere;
                    if place(x) == place(y) && place(x) != Place::Spill && !may_share {
                        found.insert((vec![NAMES[x], NAMES[y]], place(x)));
                    }
                }
            };
            keep_apart(&self.live[index], equal);
            let survivors: Vars =
                after.iter().copied().filter(|&x| line.writes() != Some(x)).collect();
            keep_apart(&after.into_iter().chain(line.writes()).collect(), &line.equal_after(equal));
            for &x in survivors.iter().filter(|_| matches!(line, Line::Call(..))) {
                if matches!(place(x), Place::Register(n) if n < options.regs.div_ceil(2)) {
                    found.insert((vec![NAMES[x]], place(x)));
                }
            }
        }
        found
    }

    /// Random places, some of which are then drawn again for as long as they conflict.
    fn answer(&self, random: &mut Rng, options: &Options) -> Answer {
        let place = |random: &mut Rng| match random.u8(..8) {
            0 => Place::Spill,
            1 | 2 => Place::Slot(random.u8(..2)),
            _ => Place::Register(random.u8(..options.regs)),
        };
        let stays = |random: &mut Rng| {
            let moves = if random.u8(..3) == 0 { random.usize(1..4) } else { 0 };
            let lines: BTreeSet<_> =
                (0..moves).map(|_| random.usize(1..self.lines.len())).collect();
            [0].into_iter().chain(lines).map(|line| (line, place(random))).collect()
        };
        let mut answer: Answer = NAMES.iter().map(|_| stays(random)).collect();
        for _ in 0..random.usize(..6) {
            let Some((names, _)) = self.conflicts(&answer, options).pop_first() else { break };
            let name = names[random.usize(..names.len())];
            answer[NAMES.iter().position(|&it| it == name).unwrap()] = stays(random);
        }
        answer
    }

    fn written(&self, answer: &Answer) -> String {
        let stay = |&(index, place): &(usize, Place)| {
            let place = place.name().replace('s', "slot ").replace("slot pill", "spill");
            if index == 0 { place } else { format!(" then {place} at line {}", index + FIRST_LINE) }
        };
        let line =
            |x: Var| format!("{}: {}\n", NAMES[x], answer[x].iter().map(stay).collect::<String>());
        self.variables().into_iter().map(line).collect()
    }
}

impl Place {
    fn name(self) -> String {
        match self {
            Self::Register(n) => format!("r{n}"),
            Self::Slot(n) => format!("s{n}"),
            Self::Spill => "spill".into(),
        }
    }
}

/// What a function prints and returns, unless it fails or runs for long.
fn outcome(module: &Module, steps: u64) -> Option<(Option<u64>, Vec<u8>)> {
    let arguments = &["3", "-1", "4", "1", "5", "9"][..module.functions[0].params.len()];
    let (limits, mut output) = (Limits { steps, ..Limits::default() }, Vec::new());
    let result = Interpreter::from_words(module, 0, arguments, limits).unwrap().run(&mut output);
    Some((result.ok()?, output))
}

/// Asserts that the completed allocation passes the checker. Gives whether it could be run too.
fn prove(
    unit: &Unit,
    Trace { options, function, machine, result, .. }: &Trace,
    case: &str,
) -> bool {
    assert_eq!(check(function, *machine, result), Ok(()), "{case}");
    let Some(expected) = outcome(&unit.module, 100) else { return false };
    let (mut code, mut module) = (unit.lower(0, options).unwrap(), unit.module.clone());
    code.lowered.function = function.clone();
    module.functions[0] = Allocated { code, allocation: result.clone() }.simulation();
    assert_eq!(outcome(&module, 100_000), Some(expected), "{case}");
    true
}

/// The names and the place of each conflict. A call's argument is a second name for its clobber.
fn reported(replay: &Replay) -> BTreeSet<(Vec<String>, String)> {
    let program = replay.program();
    let describe = |finding: &regscope_trace::Finding| {
        let clash = finding.clash.unwrap_or_else(|| panic!("{}", finding.message));
        let by = clash.by.filter(|_| finding.message.to_string().contains("cannot share"));
        let names: BTreeSet<_> =
            by.into_iter().chain([clash.lost]).map(|it| program.value(it).to_string()).collect();
        (Vec::from_iter(names), program.loc_name(clash.place))
    };
    replay.findings().all.iter().map(describe).collect()
}

#[test]
fn ten_thousand_answers_have_just_the_conflicts_that_the_oracle_finds() {
    let (mut right, mut run) = (0, 0);
    for seed in 0..1000 {
        let random = &mut Rng::with_seed(seed);
        let program = Program::random(random);
        let unit = read(&program.text());
        for _ in 0..10 {
            let mut options = with_regs(random.u8(2..=5));
            options.settings.copies_interfere = random.u8(..8) == 0;
            let answer = program.answer(random, &options);
            let written = program.written(&answer);
            let case = format!("seed {seed}, {options:?}\n{}{written}", unit.text);
            let expected = program.conflicts(&answer, &options).into_iter();
            let expected: BTreeSet<(Vec<String>, _)> = expected
                .map(|(names, place)| (names.into_iter().map(String::from).collect(), place.name()))
                .collect();
            let replay = marked(&unit.text, &options, &written);
            if expected.is_empty() {
                right += 1;
                run += usize::from(prove(&unit, replay.trace(), &case));
            }
            assert_eq!(reported(&replay), expected, "{case}");
            assert_eq!(replay.verdict().is_ok(), expected.is_empty(), "{case}");
            let steps = (0..=replay.steps()).filter(|_| seed % 5 == 0);
            steps.for_each(|step| drop(replay.at(step).explanation()));
            // In SSA form, phis carry the same variables through the same places.
            if !options.settings.copies_interfere && random.u8(..4) == 0 {
                let in_ssa = marked(&unit.text, &Options { ssa: true, ..options }, &written);
                assert_eq!(in_ssa.verdict().is_ok(), expected.is_empty(), "in SSA form, {case}");
            }
        }
    }
    assert!((3000..7000).contains(&right) && run > right / 2, "{right} right, {run} run");
    println!("{right} were right, and {run} of those were run");
}
