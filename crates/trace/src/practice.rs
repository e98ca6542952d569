//! A student's way through the questions of one run, and the score.

use crate::Replay;
use regscope_core::Choice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Asking,
    Answered,
    Finished,
}

#[derive(Clone, Debug, PartialEq, Eq)]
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
        let is_open = self.stage == Stage::Asking && self.is_missed();
        self.answered + usize::from(is_open) - self.missed.len()
    }

    pub fn go_on(&mut self, replay: &Replay) {
        self.tried.clear();
        match replay.question_after(self.step) {
            Some(step) => (self.stage, self.step) = (Stage::Asking, step),
            None => self.stage = Stage::Finished,
        }
    }
}
