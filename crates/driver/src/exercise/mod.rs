//! Exercises from a seed. Programs are written until the allocator's own run on one shows the
//! wanted feature, and that run is the worked solution.

mod write;

use crate::{Mark, Unit};
use fastrand::Rng;
use regscope_core::{Class, Loc, Place, Point, Value};
use regscope_formats::Language;
use regscope_trace::{Goal, LandmarkKind, Options, Phase, Replay, Task, Text, summary};
use serde::Serialize;
use std::collections::BTreeSet;
use write::Writer;

const ATTEMPTS: usize = 3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Feature {
    /// More values are live at once than there are registers.
    Spill,
    /// A value leaves its register, and comes back to another.
    Split,
    /// The phis' moves form a cycle.
    Cycle,
    /// A copy vanishes, since both its ends can share a register.
    Coalesce,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Exercise {
    pub feature: Feature,
    pub question: String,
    /// It ends with the question, as a comment, so that an answer's lines count from its top.
    pub program: String,
    /// One right answer, as `regscope check` reads it.
    pub answer: String,
    /// Each decision with its reason, and then the totals.
    pub solution: Vec<String>,
}

impl Exercise {
    /// More would make a program too long to work by hand.
    pub const MOST_REGISTERS: u8 = 6;

    /// `None` if the allocator does not do such a thing with these options.
    pub fn generate(seed: u64, feature: Feature, options: &Options) -> Option<Self> {
        let (mut random, regs) = (Rng::with_seed(seed), options.regs.min(Self::MOST_REGISTERS));
        let question = Task { regs: options.regs, goal: Some(feature.goal()) }.to_string();
        let mut next_best = None;
        let exact = (0..ATTEMPTS).find_map(|_| {
            let code = Some(feature.write(&mut random, regs.into())).filter(|it| !repeats(it))?;
            let program = format!("{code}\n# {question}\n");
            let unit = Unit::read(&program, Language::Tac).expect("it is written in the language");
            let replay = Replay::new(unit.trace(0, options).ok()?).ok()?;
            let answer = feature.occurs_in(&replay).then(|| answer(&replay, feature))?;
            let Ok(Mark::Drawn(marked)) = unit.mark(0, options, &answer) else { return None };
            marked.verdict().ok()?;
            let exercise = || {
                let (question, solution) = (question.clone(), solution(&replay));
                Self { feature, question, program, answer, solution }
            };
            // The answer should lead to the very code that the solution describes. But `spill`
            // reloads a result for the next line, where an allocator may find it in its register.
            if marked.figures() == replay.figures() {
                return Some(exercise());
            }
            if marked.figures().spills == replay.figures().spills {
                next_best.get_or_insert_with(exercise);
            }
            None
        });
        exact.or(next_best)
    }
}

impl Feature {
    fn write(self, random: &mut Rng, regs: usize) -> String {
        let turning = random.usize(2..=regs.saturating_sub(1).clamp(2, 3));
        let length = regs + random.usize(1..=3);
        match self {
            Self::Cycle => Writer::new(random, 2).rotation(turning),
            _ => Writer::new(random, 2).straight(length, self == Self::Coalesce),
        }
    }

    fn occurs_in(self, replay: &Replay) -> bool {
        let (function, figures) = (replay.program().function, replay.figures());
        let pressure = function.insts().map(|inst| replay.pressure(inst, Class::Int)).max();
        let regs = u32::from(replay.trace().options.regs);
        match self {
            Self::Spill => pressure == Some(regs + 1) && figures.spills == 1,
            Self::Split => function.values().ids().any(|value| {
                let moves = matches!(
                    stays(replay, value)[..],
                    [(_, Place::Reg(first)), (_, Place::Memory), (_, Place::Reg(last))] if first != last
                );
                moves && figures.spills == 1
            }),
            Self::Cycle => replay.finished().count(LandmarkKind::Cycle) > 0,
            Self::Coalesce => pressure == Some(regs) && figures.spills + figures.moves == 0,
        }
    }

    fn goal(self) -> Goal {
        match self {
            Self::Spill => Goal::Spill(Some(1)),
            Self::Split => Goal::Split,
            Self::Cycle => Goal::Cycle,
            Self::Coalesce => Goal::Coalesce,
        }
    }
}

/// Whether two lines compute the same thing, which would set a student wondering.
fn repeats(program: &str) -> bool {
    let mut seen = BTreeSet::new();
    let expressions = program.lines().filter_map(|line| Some(line.split_once(" = ")?.1));
    !expressions.map(|words| BTreeSet::from_iter(words.split(' '))).all(|words| seen.insert(words))
}

/// Each place of a value, with the line of the source from which it is there.
fn stays(replay: &Replay, value: Value) -> Vec<(u32, Place)> {
    let trace = replay.trace();
    let lines = trace.source.lines();
    let mut pieces: Vec<_> = replay.finished().pieces_of(value).map(|(_, piece)| piece).collect();
    pieces.sort_by_key(|piece| piece.span.start);
    pieces.dedup_by_key(|piece| piece.place);
    let start = |inst| lines.of(trace.listing.insts[inst].span[0]);
    pieces.iter().map(|piece| (start(piece.span.start.inst()), piece.place)).collect()
}

fn answer(replay: &Replay, feature: Feature) -> String {
    let program = replay.program();
    let variables = program
        .function
        .values()
        .entries()
        .filter(|(_, info)| !info.is_constant() && !info.is_literal());
    let mut lines: Vec<_> = variables
        .filter_map(|(value, _)| {
            // A cycle's moves need a name for each slot.
            let slot = replay.finished().home(value).filter(|_| feature == Feature::Cycle);
            let name = |place: Place| {
                place.reg().map(Loc::Reg).or(slot).map_or("spill".into(), |at| program.loc_name(at))
            };
            let stays = stays(replay, value);
            let ((_, first), later) = stays.split_first()?;
            let places = match feature {
                Feature::Split => later.iter().fold(name(*first), |so_far, (line, place)| {
                    format!("{so_far} then {} at line {line}", name(*place))
                }),
                _ if later.is_empty() => name(*first),
                _ => name(Place::Memory),
            };
            Some(format!("{}: {places}\n", program.value(value)))
        })
        .collect();
    lines.sort();
    if let Some(edge) = program.back_edge() {
        let moves = replay.trace().result.edits_at(program.function, Point::Edge(edge));
        lines.push("moves:\n".into());
        lines.extend(moves.iter().map(|edit| format!("{}\n", program.edit(edit))));
    }
    lines.concat()
}

fn solution(replay: &Replay) -> Vec<String> {
    let states = (1..=replay.steps()).map(|step| replay.at(step));
    let decisions =
        states.filter(|state| matches!(state.phase(), Some(Phase::Allocate | Phase::Copies)));
    let explained = decisions.map(|state| {
        let why = state.explanation();
        format!("{}. {}", why.heading, Text::join(why.sentences, " "))
    });
    explained.chain([format!("In all: {}.", summary(replay.figures()))]).collect()
}
