//! Drives the Run view's execution, in slices short enough that it can always be stopped.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_driver::{Executable, Execution, Unit};
use regscope_ir::Diagnostic;
use regscope_trace::Replay;

use super::Command;
use crate::work::{Job, Progress, Work};

const INSTRUCTIONS_BETWEEN_CLOCKS: usize = 2000;

#[derive(Clone, Copy)]
pub struct Runner {
    pub executable: RwSignal<Option<Arc<Executable>>>,
    pub arguments: RwSignal<String>,
    /// How many lines to execute as soon as a program is loaded.
    head_start: StoredValue<u64>,
    /// Or else why there is none.
    pub execution: RwSignal<Result<Execution, String>, LocalStorage>,
    work: Work,
    /// [`Self::advance`], once a program is loaded. The transport calls it through this, which
    /// leaves the interpreter to be fetched with the view.
    advance: StoredValue<fn(Runner, u64, &Job) -> bool>,
}

impl Runner {
    pub fn new() -> Runner {
        Runner {
            executable: RwSignal::default(),
            arguments: RwSignal::default(),
            head_start: StoredValue::new(0),
            execution: RwSignal::new_local(Err(String::new())),
            work: Work::default(),
            advance: StoredValue::new(|_, _, _| false),
        }
    }

    /// Drops the run of an allocation that is no longer shown. The next begins so many lines in.
    pub fn unload(self, head_start: u64) {
        self.cancel();
        self.executable.set(None);
        self.execution.set(Err(String::new()));
        self.head_start.set_value(head_start);
    }

    /// How many lines are executed, or will be once the view is opened.
    pub fn executed(self) -> u64 {
        self.head_start.get_value().max(self.progress().0)
    }

    /// Starts afresh, unless it is this replay that is running already. `typed` are its arguments.
    pub fn load(self, replay: Arc<Replay>, unit: Option<Arc<Unit>>, typed: Option<String>) {
        self.advance.set_value(Self::advance);
        if self.executable.read().as_ref().is_some_and(|old| Arc::ptr_eq(&old.replay, &replay)) {
            return;
        }
        match watchable(replay, unit) {
            Ok(new) => {
                let usual: Vec<_> = new.parameters().into_iter().map(|(_, usual)| usual).collect();
                self.executable.set(Some(Arc::new(new)));
                self.restart(typed.unwrap_or(usual.join(" ")));
                self.go_to(std::mem::take(&mut *self.head_start.write_value()), None);
            }
            Err(problem) => {
                self.executable.set(None);
                self.execution.set(Err(problem.message));
            }
        }
    }

    pub fn restart(self, arguments: String) {
        self.cancel();
        let words = words(&arguments);
        self.arguments.set(arguments);
        let Some(executable) = self.executable.get() else { return };
        self.execution.set(Execution::start(executable, &words).map_err(|problem| problem.message));
    }

    pub fn cancel(self) {
        self.work.cancel();
    }

    pub fn is_moving(self) -> bool {
        self.work.progress().is_some()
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
        self.go_to(goal, playing);
    }

    /// With a speed, it plays on from there.
    fn go_to(self, goal: u64, playing: Option<RwSignal<usize>>) {
        let job = self.work.begin(Progress::Doing("Running"));
        if self.advance.get_value()(self, goal, &job) || playing.is_some() {
            spawn_local(async move { _ = self.keep_going(job, goal, playing).await });
        }
    }

    /// One slice. Gives whether the goal is still ahead.
    fn advance(self, goal: u64, job: &Job) -> bool {
        let Ok(execution) = &mut *self.execution.write() else { return false };
        execution.aim(goal);
        while execution.work(INSTRUCTIONS_BETWEEN_CLOCKS) {
            if job.is_due() {
                return true;
            }
        }
        false
    }

    async fn keep_going(
        self,
        mut job: Job,
        mut goal: u64,
        speed: Option<RwSignal<usize>>,
    ) -> Option<()> {
        while let (steps, false) = untrack(|| self.progress()) {
            let mut wait = 0;
            if steps >= goal {
                (goal, wait) = (goal + 1, 1000 / speed?.get_untracked() as i32);
            }
            job.pause(wait).await?;
            self.advance.get_value()(self, goal, &job);
        }
        Some(())
    }
}

/// A program's arguments, as they are typed.
pub fn words(arguments: &str) -> Vec<String> {
    arguments.split([' ', ',']).filter(|word| !word.is_empty()).map(String::from).collect()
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
