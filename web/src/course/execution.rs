//! Drives the Run view's execution, in slices short enough that it can always be stopped.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_driver::{Executable, Execution, Unit};
use regscope_ir::Diagnostic;
use regscope_trace::Replay;

use super::Command;
use crate::session::{SLICE_MS, pause};

const INSTRUCTIONS_BETWEEN_CLOCKS: usize = 2000;

#[derive(Clone, Copy)]
pub struct Runner {
    pub executable: RwSignal<Option<Arc<Executable>>>,
    pub arguments: RwSignal<String>,
    /// Or else why there is none.
    pub execution: RwSignal<Result<Execution, String>, LocalStorage>,
    is_moving: RwSignal<bool>,
    latest_job: StoredValue<usize>,
}

impl Runner {
    pub fn new() -> Runner {
        Runner {
            executable: RwSignal::default(),
            arguments: RwSignal::default(),
            execution: RwSignal::new_local(Err(String::new())),
            is_moving: RwSignal::default(),
            latest_job: StoredValue::default(),
        }
    }

    /// Starts afresh, unless it is this replay that is running already.
    pub fn load(self, replay: Arc<Replay>, unit: Option<Arc<Unit>>) {
        let old = self.executable.get();
        if old.as_ref().is_some_and(|old| Arc::ptr_eq(&old.replay, &replay)) {
            return;
        }
        match watchable(replay, unit) {
            Ok(new) => {
                let parameters = new.parameters();
                if old.is_none_or(|old| old.parameters() != parameters) {
                    let usual: Vec<_> = parameters.into_iter().map(|(_, usual)| usual).collect();
                    self.arguments.set(usual.join(" "));
                }
                self.executable.set(Some(Arc::new(new)));
                self.restart();
            }
            Err(problem) => {
                self.executable.set(None);
                self.execution.set(Err(problem.message));
            }
        }
    }

    pub fn restart(self) {
        self.cancel();
        let Some(executable) = self.executable.get() else { return };
        let arguments = self.arguments.get();
        let words = arguments.split([' ', ',']).filter(|word| !word.is_empty());
        let words: Vec<_> = words.map(String::from).collect();
        self.execution.set(Execution::start(executable, &words).map_err(|problem| problem.message));
    }

    pub fn cancel(self) -> usize {
        self.is_moving.set(false);
        self.latest_job.update_value(|job| *job += 1);
        self.latest_job.get_value()
    }

    pub fn is_moving(self) -> bool {
        self.is_moving.get()
    }

    /// How many steps are made, and whether the program has ended.
    fn progress(self) -> (u64, bool) {
        let execution = self.execution.read();
        execution.as_ref().map_or((0, true), |it| (it.steps(), it.outcome().is_some()))
    }

    pub fn position(self) -> String {
        format!("{} executed", self.progress().0)
    }

    pub fn can(self, command: Command) -> bool {
        let (steps, has_ended) = self.progress();
        if matches!(command, Command::First | Command::Back) { steps > 0 } else { !has_ended }
    }

    pub fn command(self, command: Command, speed: RwSignal<usize>) {
        let (steps, has_ended) = self.progress();
        let (goal, playing) = match command {
            Command::First => (0, None),
            Command::Back => (steps.saturating_sub(1), None),
            Command::Toggle if self.is_moving() => (steps, None),
            Command::Toggle => (if has_ended { 0 } else { steps + 1 }, Some(speed)),
            Command::Forward => (steps + 1, None),
            Command::Last => (u64::MAX, None),
        };
        let job = self.cancel();
        if self.work(goal) || playing.is_some() {
            self.is_moving.set(true);
            spawn_local(self.keep_going(job, goal, playing));
        }
    }

    /// One slice. Gives whether the goal is still ahead.
    fn work(self, goal: u64) -> bool {
        let Ok(execution) = &mut *self.execution.write() else { return false };
        let start = js_sys::Date::now();
        execution.aim(goal);
        while execution.work(INSTRUCTIONS_BETWEEN_CLOCKS) {
            if js_sys::Date::now() - start > SLICE_MS {
                return true;
            }
        }
        false
    }

    async fn keep_going(self, job: usize, mut goal: u64, speed: Option<RwSignal<usize>>) {
        loop {
            let (steps, has_ended) = untrack(|| self.progress());
            let wait = match speed {
                _ if has_ended => break,
                _ if steps < goal => 0,
                None => break,
                Some(speed) => {
                    goal += 1;
                    1000 / speed.get_untracked() as i32
                }
            };
            pause(wait).await;
            if self.latest_job.get_value() != job {
                return;
            }
            self.work(goal);
        }
        self.is_moving.set(false);
    }
}

/// The program of a trace that was opened has not been read yet.
fn watchable(replay: Arc<Replay>, unit: Option<Arc<Unit>>) -> Result<Executable, Diagnostic> {
    let source = &replay.trace().source;
    if let Some(unit) = unit {
        return unit.watchable(replay);
    }
    let language =
        source.language.parse().map_err(|why: String| Diagnostic::new(Default::default(), why))?;
    Unit::read(&source.text, language)?.watchable(replay)
}
