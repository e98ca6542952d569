//! Explains loops and liveness.

use super::{Explanation, WorkList};
use crate::Claim::*;
use crate::{State, Text};
use regscope_core::{Arrange, Block, Function, Loop, Value};

const LIVENESS: &[&str] = &[
    "find the loops",
    "repeat until nothing changes:",
    "  for block, last to first:",
    "    out = union of successors' in",
    "    in = use ∪ (out − def)",
];

impl State<'_> {
    pub(super) fn explain_loops(self, loops: &[Loop]) -> Explanation {
        let mut headers: Vec<_> = loops.iter().map(|found| found.header).collect();
        headers.arrange();
        let tell = |pattern| self.tell(pattern, [Loops { headers: headers.clone() }]);
        if loops.is_empty() {
            let why =
                "Control never comes back to a block, so an inserted move costs the same anywhere.";
            return Explanation::new("Loops", tell("There are no loops"), LIVENESS, 0)
                .saying([tell(why)]);
        }
        Explanation::new("Loops", tell("Found {headers:#loop}"), LIVENESS, 0).saying([
            tell("Control comes back to {headers}."),
            "Code counts ten times for each loop around it, so a spill or a reload costs most there.".into(),
        ])
    }

    pub(super) fn explain_liveness(self, block: Block, pass: u32) -> Explanation {
        let (live_in, earlier) = (self.live_in(block), self.previous().live_in(block));
        let mut added = live_in.clone();
        added.retain(|value| earlier.binary_search(value).is_err());
        let tell = |pattern| self.tell(pattern, [Added { values: added.clone(), block }]);
        let (heading, why) = match () {
            _ if !added.is_empty() => (
                tell("{values} {values:is/are} live into {block}"),
                self.why_live_in(block, &added),
            ),
            _ if !live_in.is_empty() => (
                tell("Nothing new in {block}"),
                vec![tell(
                    "Its set stays as it was, so its predecessors need not be visited for it.",
                )],
            ),
            _ if self.replay.live_in[block].is_empty() => (
                self.tell("Nothing is live into {block}", [NoneLiveIn { block }]),
                vec![self.tell(
                    "Whatever it reads, or leaves for later, it defines itself.",
                    [NoneLiveIn { block }],
                )],
            ),
            _ => (
                tell("Nothing is live into {block} so far"),
                vec![tell(
                    "Whatever it reads, or is yet known to leave for later, it defines itself.",
                )],
            ),
        };
        let again = (pass > 1).then(|| {
            let why = "Pass {pass} comes back to this block, since its set may have grown.";
            self.tell(why, [Revisits { block, pass: pass as usize }])
        });
        let show = |&value: &Value| self.program().value(value);
        let lists = vec![
            WorkList::new("live in", &live_in, show),
            WorkList::new("live out", &self.live_out(block), show),
        ];
        let explanation = Explanation::new("Liveness", heading, LIVENESS, 4);
        Explanation { lists, ..explanation.saying(again).saying(why) }
    }

    fn why_live_in(self, block: Block, added: &[Value]) -> Vec<Text> {
        let extent = self.program().function.extent(block);
        let is_read = |&value: &Value| {
            self.replay.mentions_within(value, extent).iter().any(|mention| !mention.writes)
        };
        let (read, passing): (Vec<_>, Vec<_>) = added.iter().copied().partition(is_read);
        let mut sentences = Vec::new();
        if !read.is_empty() {
            let why = "The block reads {values} before any definition.";
            sentences.push(self.tell(why, [Exposed { values: read, block }]));
        }
        if !passing.is_empty() {
            let why = "{values} {values:is/are} needed after it, and not defined in it.";
            sentences.push(self.tell(why, [Passing { values: passing, block }]));
        }
        if block == Function::ENTRY {
            let why = "{values:It is an input/They are inputs} of the program.";
            sentences.push(self.tell(why, [Parameters { values: added.into() }]));
        }
        sentences
    }
}
