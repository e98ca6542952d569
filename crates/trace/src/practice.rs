//! A student's way through the questions of one run, and the score.

use crate::Replay;
use regscope_core::Choice;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Asking,
    Answered,
    Finished,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Practice {
    pub stage: Stage,
    /// The step whose decision is asked for, or was last.
    pub step: usize,
    /// The wrong answers to it so far.
    pub tried: Vec<Choice>,
    /// How many questions are answered.
    pub answered: usize,
    /// The steps whose questions were not answered rightly at the first try.
    pub missed: Vec<usize>,
}

impl Replay {
    /// The first step after `step` that puts a question.
    pub fn question_after(&self, step: usize) -> Option<usize> {
        (step + 1..=self.steps()).find(|&step| self.at(step).question().is_some())
    }
}

impl Practice {
    /// Begins at the first question after `step`. No choice may be supplied after it.
    pub fn begin(replay: &Replay, step: usize) -> Self {
        let (tried, missed) = (Vec::new(), Vec::new());
        let mut practice = Self { stage: Stage::Answered, step, tried, answered: 0, missed };
        practice.go_on(replay);
        practice
    }

    /// Whether it could be a way through this run. One that was stored must be asked first.
    pub fn fits(&self, replay: &Replay) -> bool {
        let is_question = |&step: &usize| {
            (1..=replay.steps()).contains(&step) && replay.at(step).question().is_some()
        };
        self.answered <= replay.steps()
            && self.missed.len() <= self.begun()
            && self.missed.iter().all(is_question)
            && (self.stage == Stage::Finished || is_question(&self.step))
    }

    /// The last step that may be seen. At the end, any may.
    pub fn limit(&self) -> Option<usize> {
        match self.stage {
            Stage::Asking => Some(self.step - 1),
            Stage::Answered => Some(self.step),
            Stage::Finished => None,
        }
    }

    pub fn note_wrong(&mut self, choice: Choice) {
        self.tried.push(choice);
        self.miss();
    }

    pub fn note_right(&mut self) {
        self.stage = Stage::Answered;
        self.answered += 1;
    }

    pub fn give_up(&mut self) {
        self.miss();
        self.tried.clear();
        self.note_right();
    }

    fn miss(&mut self) {
        if !self.is_missed() {
            self.missed.push(self.step);
        }
    }

    pub fn is_missed(&self) -> bool {
        self.missed.last() == Some(&self.step)
    }

    /// How many of the answered questions were right at the first try.
    pub fn score(&self) -> usize {
        self.begun() - self.missed.len()
    }

    /// How many questions have had a first try.
    fn begun(&self) -> usize {
        self.answered + usize::from(self.stage == Stage::Asking && self.is_missed())
    }

    pub fn go_on(&mut self, replay: &Replay) {
        self.tried.clear();
        match replay.question_after(self.step) {
            Some(step) => (self.stage, self.step) = (Stage::Asking, step),
            None => self.stage = Stage::Finished,
        }
    }
}
