//! Runs one allocated function a line at a time, in both directions.
//!
//! A step is one line of the allocated program. A call of another function is part of its line.
//! Going back runs again from a checkpoint, and all running is done in slices that the caller
//! sizes, so an endless loop ends when the caller stops asking.

mod executable;
mod moment;

pub use executable::Executable;

use moment::Moment;
use regscope_core::{Counts, Loc, Value, range_at};
use regscope_ir::interp::{Interpreter, Limits, value_text};
use regscope_ir::{Diagnostic, Type};
use regscope_trace::Origin;
use std::sync::Arc;

/// With one more, every other checkpoint goes, and they are made half as often.
const MOST_CHECKPOINTS: usize = 16;
const FIRST_SPACING: u64 = 4096;
const LIMITS: Limits = Limits { steps: u64::MAX, call_depth: 10_000, memory: 32 << 20 };

/// What a register or a slot holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    pub place: Loc,
    /// The values there that are still to be read or, if none is, the one put there last.
    pub values: Vec<Value>,
    /// Missing if the place was never written, or has been clobbered.
    pub number: Option<String>,
    /// Whether the values are still to be read.
    pub is_live: bool,
    /// Whether the last step wrote it.
    pub is_new: bool,
}

struct History<'a> {
    now: Moment<'a>,
    /// In order of step, from step 0.
    checkpoints: Vec<Moment<'a>>,
    spacing: u64,
}

self_cell::self_cell!(
    struct Owned {
        owner: Arc<Executable>,
        #[not_covariant]
        dependent: History,
    }
);

pub struct Execution {
    owned: Owned,
    goal: u64,
}

impl Execution {
    /// Stands before the first line.
    pub fn start(executable: Arc<Executable>, args: &[String]) -> Result<Self, Diagnostic> {
        let owned = Owned::try_new(executable, |executable| {
            let Executable { module, function, .. } = &**executable;
            let interpreter = Interpreter::from_words(module, *function, args, LIMITS)?;
            let now = Moment::start(executable, interpreter);
            Ok(History { checkpoints: vec![now.clone()], now, spacing: FIRST_SPACING })
        })?;
        Ok(Self { owned, goal: 0 })
    }

    /// Says after how many steps [`Self::work`] is to stop, unless the program ends sooner.
    pub fn aim(&mut self, steps: u64) {
        self.goal = steps;
        self.owned.with_dependent_mut(|_, History { now, checkpoints, .. }| {
            let nearest = &checkpoints[checkpoints.partition_point(|it| it.steps <= steps) - 1];
            let is_past = now.steps > steps;
            if is_past || now.steps < nearest.steps {
                *now = nearest.clone();
            }
        });
    }

    /// Runs about `budget` instructions towards the goal. Gives whether there is more to do.
    pub fn work(&mut self, budget: usize) -> bool {
        let goal = self.goal;
        self.owned.with_dependent_mut(|_, history| {
            for spent in 0..2 * budget {
                let now = &history.now;
                if now.outcome.is_some() || now.is_at_rest && now.steps >= goal {
                    return false;
                } else if now.is_at_rest && spent >= budget {
                    break;
                }
                history.now.tick();
                history.keep_checkpoint();
            }
            true
        })
    }

    fn now<T>(&self, read: impl FnOnce(&Executable, &Moment) -> T) -> T {
        self.owned.with_dependent(|executable, history| read(executable, &history.now))
    }

    /// How many steps are complete.
    pub fn steps(&self) -> u64 {
        self.now(|_, now| now.steps - u64::from(!now.is_at_rest))
    }

    /// The line that runs next or is running, or else the one that failed.
    pub fn line(&self) -> Option<usize> {
        self.now(|_, now| match now.outcome {
            Some(Ok(_)) => None,
            _ => now.calls.last()?.line,
        })
    }

    pub fn last_line(&self) -> Option<usize> {
        self.now(|_, now| now.last_line)
    }

    /// How many calls of the function are in progress.
    pub fn depth(&self) -> usize {
        self.now(|_, now| now.calls.len())
    }

    /// How often each line has run.
    pub fn runs(&self) -> Vec<u64> {
        self.now(|_, now| now.runs.clone())
    }

    /// How often each kind of inserted code has run.
    pub fn executed(&self) -> Counts {
        self.now(|executable, now| executable.executed(&now.runs))
    }

    /// The end of what has been printed.
    pub fn output(&self) -> String {
        self.now(|_, now| String::from_utf8_lossy(&now.output).into())
    }

    /// Whether more was printed than [`Self::output`] has.
    pub fn has_dropped_output(&self) -> bool {
        self.now(|_, now| now.has_dropped_output)
    }

    /// The result, or the fault, once the run has ended.
    pub fn outcome(&self) -> Option<Result<Option<String>, Diagnostic>> {
        self.now(|executable, now| {
            let ty = executable.module.functions[executable.function].result.unwrap_or(Type::I64);
            Some(now.outcome.clone()?.map(|result| result.map(|bits| value_text(bits, ty))))
        })
    }

    /// The registers and slots of the innermost call.
    pub fn contents(&self) -> Vec<Content> {
        self.now(|executable, now| now.contents(executable).unwrap_or_default())
    }
}

impl History<'_> {
    fn keep_checkpoint(&mut self) {
        let last = self.checkpoints.last().map_or(0, |last| last.interpreter.steps());
        if self.now.is_at_rest && self.now.interpreter.steps() >= last + self.spacing {
            if self.checkpoints.len() == MOST_CHECKPOINTS {
                self.checkpoints = self.checkpoints.drain(..).step_by(2).collect();
                self.spacing *= 2;
            }
            self.checkpoints.push(self.now.clone());
        }
    }
}

impl Moment<'_> {
    fn contents(&self, executable: &Executable) -> Option<Vec<Content>> {
        let (replay, call) = (&*executable.replay, self.calls.last()?);
        let (function, edits) = (&replay.trace().function, &replay.trace().result.edits);
        let written: Vec<_> = match self.last_line.map(|line| (line, executable.lines[line].origin))
        {
            Some((_, Origin::Inserted(n, _))) if edits[n].swap => vec![edits[n].to, edits[n].from],
            Some((_, Origin::Inserted(n, _))) => vec![edits[n].to],
            Some((line, _)) => executable.results(line).map(|(at, _)| at).collect(),
            None => Vec::new(),
        };
        let next = call.line.map(|line| match executable.lines[line].origin {
            Origin::Label(inst) | Origin::Inst(inst) | Origin::Removed(inst) => inst,
            Origin::Inserted(index, _) => edits[index].point.inst(function),
            Origin::EdgeLabel(edge) | Origin::EdgeJump(edge) => {
                function.terminator(function.source(edge))
            }
        });
        let is_live = |value: Value| {
            let is_read = |inst: regscope_core::Inst| range_at(replay.ranges(value), inst.before());
            function.values()[value].is_literal() || next.and_then(is_read).is_some()
        };
        let content = |(&(place, var), names): (&(Loc, _), &Vec<Value>)| {
            let bits = self.is_in_watched_function().then(|| self.interpreter.value(var)).flatten();
            let names = if bits.is_some() { &names[..] } else { &[] };
            let mut values: Vec<_> = names.iter().copied().filter(|&name| is_live(name)).collect();
            let is_live = !values.is_empty();
            values.extend(names.last().filter(|_| !is_live));
            let ty = values.last().map_or(Type::I64, |&value| executable.types[value]);
            Content {
                place,
                values,
                number: bits.map(|bits| value_text(bits, ty)),
                is_live,
                is_new: bits.is_some() && written.contains(&place),
            }
        };
        Some(executable.places.iter().zip(&call.names).map(content).collect())
    }
}
