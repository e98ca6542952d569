//! Answers "why?" for each step, with the program's own names and numbers.
//!
//! The reasons and the table of candidates are of the moment before the step. The heading, the
//! work lists and the picture are of the moment after it. Each is written from its [`Claim`]s.

mod analysis;
mod coalesce;
mod colouring;
mod copies;
mod destination;
mod given;
mod greedy;
mod hints;
mod intervals;
mod local;
mod poletto;
mod reason;
mod scan;
mod select;
mod slots;
mod stores;
mod ties;

use crate::text::say;
use crate::{Claim, State, Text};
use regscope_core::{Class, Decision, Pos, Reg, RegSet, Value};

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
            Some(&Decision::LiveIn { block, pass, .. }) => self.explain_liveness(block, pass),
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
        let compete = |class| {
            let values = trace.function.values().entries().filter(|&(value, info)| {
                info.class == class
                    && info.pinned().is_none()
                    && !self.replay.ranges(value).is_empty()
            });
            let (values, k) = (values.count(), trace.machine.allocatable.of_class(class).len());
            (values, [Claim::Compete { class, values, k }])
        };
        let mut sentences = match [Class::Int, Class::Float].map(compete) {
            [(_, integers), (0, _)] => {
                vec![self.tell("Its {values:value} must share {k:register}.", integers)]
            }
            both => (both.into_iter().filter(|&(values, _)| values > 0))
                .map(|(_, claim)| {
                    self.tell("Its {values:value} of {class} type must share {k:register}.", claim)
                })
                .collect(),
        };
        sentences.push(
            "Nothing is decided yet: each step makes one decision and says why. Its reasons are of the moment before it, and its picture shows the moment after.".into(),
        );
        let name = Text::from(trace.listing.name.as_str()).as_code();
        Explanation {
            kind: "Start",
            heading: say!("Allocate registers for {}", name),
            sentences,
            pseudocode: Pseudocode { lines: OVERVIEW, current: None },
            ..Explanation::default()
        }
    }

    fn is_constant(self, value: Value) -> bool {
        self.program().function.values()[value].is_constant()
    }

    /// The registers that the value's class hands out.
    fn registers_for(self, value: Value) -> RegSet {
        let trace = self.replay.trace();
        trace.machine.allocatable.of_class(trace.function.values()[value].class)
    }

    /// That the step leaves the value without a register at `at`.
    fn out_of_register(self, value: Value, at: Pos) -> Claim {
        match self.is_constant(value) {
            true => Claim::Dropped { value, at },
            false => Claim::InMemory { value, at },
        }
    }

    /// "r2 is the first", or "the first caller-saved", if that rule passed over a lower one.
    fn first_of(self, reg: Reg, among: RegSet, noun: &str) -> Text {
        match among.first() == Some(reg) {
            true => {
                self.tell(&format!("{{reg}} is the first{noun}"), [Claim::First { reg, among }])
            }
            false => self.tell(
                "{reg} is the first caller-saved register",
                [Claim::FirstCallerSaved { reg, among }],
            ),
        }
    }
}
