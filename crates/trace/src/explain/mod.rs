//! Answers "why?" for each step, with the program's own names and numbers.

mod analysis;
mod colouring;
mod copies;
mod given;
mod greedy;
mod local;
mod poletto;
mod reason;
mod scan;
mod scan_tables;
mod select;
mod spill_code;
mod ties;

use crate::text::{count, say};
use crate::{State, Text};
use regscope_core::Decision;

/// A work list shows this many entries, and counts the rest.
const LONGEST_LIST: usize = 14;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    /// A word or two for the kind of step, such as "Spill".
    pub kind: &'static str,
    pub heading: Text,
    pub sentences: Vec<Text>,
    /// The code before the step and after it, if the step rewrites any.
    pub change: Option<[Vec<Text>; 2]>,
    /// Lesser remarks, one to a line: what came of each hint, and each cut.
    pub notes: Vec<Text>,
    pub candidates: Option<Table>,
    pub pseudocode: Pseudocode,
    pub lists: Vec<WorkList>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    pub columns: Vec<&'static str>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub cells: Vec<Text>,
    pub chosen: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pseudocode {
    pub lines: &'static [&'static str],
    pub current: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorkList {
    pub name: &'static str,
    pub items: Vec<Text>,
    /// How many further items there are.
    pub more: usize,
}

impl WorkList {
    fn new<T>(name: &'static str, items: &[T], show: impl Fn(&T) -> Text) -> Self {
        let more = items.len().saturating_sub(LONGEST_LIST);
        Self { name, items: items.iter().take(LONGEST_LIST).map(show).collect(), more }
    }
}

/// A line of a candidates' table.
fn row<const N: usize>(cells: [Text; N], chosen: bool) -> Row {
    Row { cells: cells.into(), chosen }
}

impl Explanation {
    fn new(
        kind: &'static str,
        heading: Text,
        lines: &'static [&'static str],
        current: usize,
    ) -> Self {
        let pseudocode = Pseudocode { lines, current: Some(current) };
        Self { kind, heading, pseudocode, ..Self::default() }
    }

    fn saying(mut self, sentences: impl IntoIterator<Item = Text>) -> Self {
        self.sentences.extend(sentences);
        self
    }
}

const OVERVIEW: &[&str] = &[
    "find what is live in each block",
    "build each value's interval",
    "give each a register or memory",
    "place stores; choose slots",
    "order the moves at each point",
];

impl State<'_> {
    pub fn explanation(self) -> Explanation {
        match self.decision() {
            None => self.explain_start(),
            Some(Decision::Tie(step)) => self.explain_tie(step),
            Some(Decision::Loops(loops)) => self.explain_loops(loops),
            Some(Decision::LiveIn { block, pass, added }) => {
                self.explain_liveness(*block, *pass, added)
            }
            Some(Decision::Ranges { block, ranges }) => self.explain_ranges(*block, ranges),
            Some(&Decision::Given { value, stated }) => self.explain_given(value, stated),
            Some(Decision::Link(link)) => self.explain_link(*link),
            Some(Decision::Scan(scan)) => self.explain_scan(scan),
            Some(&Decision::Idle { value, header }) => self.explain_idle(value, header),
            Some(Decision::Local(step)) => self.explain_local(step),
            Some(Decision::Poletto(step)) => self.explain_poletto(step),
            Some(Decision::Colouring(step)) => self.explain_colouring(step),
            Some(Decision::Rewrite { value, temporaries }) => {
                self.explain_rewrite(*value, temporaries)
            }
            Some(Decision::Stores(plan)) => self.explain_stores(plan),
            Some(&Decision::Home { value, home, after }) => self.explain_home(value, home, after),
            Some(Decision::ParallelCopy { point, moves }) => self.explain_copy(*point, moves),
            Some(Decision::Edit { edit, rule }) => self.explain_edit(edit, *rule),
        }
    }

    fn explain_start(self) -> Explanation {
        let trace = self.replay.trace();
        let live =
            trace.function.values().ids().filter(|&value| !self.replay.ranges(value).is_empty());
        let name = Text::from(trace.listing.name.as_str()).as_code();
        let sentence = say!(
            "Its {} must share {}. Nothing is decided yet: each step makes one decision and says why.",
            count(live.count(), "value"),
            count(trace.options.regs.into(), "register"),
        );
        Explanation {
            kind: "Start",
            heading: say!("Allocate registers for {}", name),
            sentences: vec![sentence],
            pseudocode: Pseudocode { lines: OVERVIEW, current: None },
            ..Explanation::default()
        }
    }
}
