//! Finds a step by what happens in it, so that a lesson outlives a change in the steps' numbers.

use crate::reworded::earlier_wordings;
use crate::{Replay, State, Text, summary};

impl Replay {
    /// The first step whose heading, sentences and notes have the words of `cue`, where `...`
    /// stands for any words. The cue `end` is the last step, and may go on to quote its totals.
    pub fn find_step(&self, cue: &str) -> Option<usize> {
        if let Some(totals) =
            cue.strip_prefix("end").filter(|it| it.is_empty() || it.starts_with(" ..."))
        {
            return fits(totals, &summary(self.figures())).then_some(self.steps());
        }
        let first = |is_it: &dyn Fn(&str) -> bool| {
            (0..=self.steps()).find(|&step| is_it(&words(self.at(step))))
        };
        first(&|words| fits(cue, words))
            .or_else(|| first(&|words| earlier_wordings(words).iter().any(|it| fits(cue, it))))
    }
}

fn words(state: State) -> String {
    let why = state.explanation();
    Text::join([why.heading].into_iter().chain(why.sentences).chain(why.notes), " ").to_string()
}

/// Each part must be whole words: `Spill k` is not in `Spill keep`.
fn fits(cue: &str, text: &str) -> bool {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '′';
    let mut rest = text;
    cue.split("...").map(str::trim).filter(|part| !part.is_empty()).all(|part| {
        let found = rest.match_indices(part).find(|&(at, _)| {
            !rest[..at].ends_with(is_in_word) && !rest[at + part.len()..].starts_with(is_in_word)
        });
        found.map(|(at, _)| rest = &rest[at + part.len()..]).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_cue_is_whole_words_in_order() {
        assert!(fits("Spill k ... for n", "Spill k to make room for n."));
        assert!(!fits("for n ... Spill k", "Spill k to make room for n."));
        assert!(!fits("Spill k", "Spill keep"));
        assert!(!fits("1 spill", "11 spills"));
    }
}
