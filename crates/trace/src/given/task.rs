//! What an exercise asks. It is a comment in the program's own text, so it goes wherever that does:
//! `# Allocate this program to 3 registers. Spill nothing, and make the copy vanish.`

use crate::count;
use serde::{Deserialize, Serialize};
use std::fmt;

const OPENING: &str = "allocate this program to ";
const NUMBERS: [&str; 9] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// Spill little: if a number is given, at most so many variables.
    Spill(Option<u8>),
    Split,
    Cycle,
    Coalesce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Task {
    pub regs: u8,
    pub goal: Option<Goal>,
}

impl Goal {
    pub fn name(self) -> &'static str {
        match self {
            Self::Spill(_) => "spill",
            Self::Split => "split",
            Self::Cycle => "cycle",
            Self::Coalesce => "coalesce",
        }
    }

    /// `words` are as [`plain`] gives them.
    fn read(words: &str) -> Option<Self> {
        let limit = words.split_once(" at most ").and_then(|(_, rest)| number(rest));
        let goals = [Self::Coalesce, Self::Split, Self::Cycle, Self::Spill(None)];
        let stated = goals.into_iter().find(|goal| words.contains(&plain(&goal.to_string())));
        match stated {
            Some(Self::Spill(_)) => Some(Self::Spill(limit)),
            None if words.contains("spill at most ") => Some(Self::Spill(limit)),
            None if words.contains("spill nothing") => Some(Self::Spill(Some(0))),
            other => other,
        }
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match *self {
            Self::Spill(None) => "Spill as little as you can.",
            Self::Spill(Some(0)) => "Spill nothing.",
            Self::Spill(Some(most)) => {
                let most = count(most.into(), "variable");
                return write!(out, "Spill as little as you can, and at most {most}.");
            }
            Self::Split => {
                "Split a variable, so that it waits in memory and returns to another register."
            }
            Self::Cycle => {
                "Then write the moves for the loop's back edge in an order that loses no value."
            }
            Self::Coalesce => "Spill nothing, and make the copy vanish.",
        })
    }
}

impl Task {
    /// Each task that the text sets, with the byte where its line starts. One may run on over the
    /// lines of its comment.
    pub fn all_in(text: &str) -> impl Iterator<Item = (usize, Self)> {
        let is_comment =
            |line: &&str| ["#", "//", ";"].iter().any(|it| line.trim().starts_with(it));
        let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
        starts.filter_map(move |start| {
            let mut lines =
                text[start..].trim_start_matches('\u{feff}').lines().take_while(is_comment);
            let first = plain(lines.next()?);
            let rest = first.split_once(OPENING)?.1;
            let regs = number(rest).filter(|_| rest.contains("register"))?;
            let words = lines.take(3).fold(rest.to_owned(), |words, line| words + &plain(line));
            Some((start, Self { regs, goal: Goal::read(&words) }))
        })
    }
}

impl fmt::Display for Task {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Allocate this program to {}.", count(self.regs.into(), "register"))?;
        self.goal.map_or(Ok(()), |goal| write!(out, " {goal}"))
    }
}

/// The words in lower case, each followed by a space, and nothing else.
fn plain(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word.to_lowercase() + " ").collect()
}

fn number(words: &str) -> Option<u8> {
    let word = words.split(' ').next()?;
    let in_digits = word.parse::<u64>().ok().map(|number| number.min(u8::MAX.into()) as u8);
    in_digits.or_else(|| Some(NUMBERS.iter().position(|&name| name == word)? as u8))
}
