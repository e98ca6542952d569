//! Explains the tests of a move, and giving moves up.

use super::Explanation;
use crate::Claim::*;
use crate::{GraphView, State, Text};
use regscope_core::{MoveId, Node, Verdict};

impl State<'_> {
    pub(super) fn explain_coalesce(
        self,
        moved: MoveId,
        [kept, gone]: [Node; 2],
        verdict: &Verdict,
    ) -> Explanation {
        let before = self.previous().graph().expect("a graph is built before its moves are tested");
        let (merged, apart) = (Merged { kept, gone }, Apart { kept, gone });
        let (kind, heading, outcome) = match verdict {
            Verdict::Redundant => ("Coalesce", "A move within {kept} vanishes", merged),
            Verdict::Constrained => ("Constrained", "{kept} and {gone} cannot merge", apart),
            _ if verdict.merges() => ("Coalesce", "Merge {kept} and {gone}", merged),
            _ => ("Coalesce", "{kept} and {gone} cannot merge yet", apart),
        };
        let joined = match verdict {
            Verdict::Redundant => {
                "Earlier merges have put both its ends in {kept}, so it is gone too."
            }
            _ => "In one register, they would need no {moved}.",
        };
        self.at_word(kind, "coalesce", before.tell(heading, [outcome]))
            .saying([before.tell(joined, [Joins { moved, kept, gone }])])
            .saying(test_result(&before, [kept, gone], verdict))
    }

    pub(super) fn explain_freeze(self, graph: &GraphView, node: Node) -> Explanation {
        let k = graph.colours(node).len();
        let why = match self.is_supplied() {
            true => graph.tell("{node} was chosen to give up its moves.", [Chosen, HasOpenMoves { node }]),
            false => graph.tell(
                "Nothing can be simplified, and every move that is left has failed its test. {node} has low degree, and only its moves hold it back.",
                [Stuck, Low { node, k }, HasOpenMoves { node }],
            ),
        };
        let frozen = |pattern| graph.tell(pattern, [Frozen { node }]);
        self.at_word("Freeze", "freeze", frozen("Freeze the moves of {node}")).saying([
            why,
            frozen("They will not be coalesced, so it can be simplified like any other node."),
        ])
    }
}

fn test_result(graph: &GraphView, [kept, gone]: [Node; 2], verdict: &Verdict) -> Option<Text> {
    let (colours, k) = (graph.colours(gone), graph.colours(gone).len());
    Some(match *verdict {
        Verdict::Redundant => return None,
        Verdict::Constrained => match kept.reg().filter(|&reg| !colours.contains(reg)) {
            Some(reg) => graph.tell(
                "{reg} is not among the registers that are handed out, so the move stays.",
                [NotHandedOut { reg }],
            ),
            None => graph.tell(
                "They interfere, so the move is constrained, and cannot be coalesced.",
                [Interfere { kept, gone }],
            ),
        },
        Verdict::Briggs { is_safe, .. } => {
            // The test stops counting at K, but a student counts them all.
            let nodes = graph.significant_after_merging([kept, gone]);
            let why = match is_safe {
                true if nodes.is_empty() => "Briggs's test passes: merged, they have no neighbour of degree K = {k} or more.",
                true => "Briggs's test passes: merged, they have fewer than K = {k} neighbours of significant degree, only {nodes}.",
                false => "Briggs's test fails: merged, they would have {nodes:#neighbour} of significant degree, {nodes}, and that is not fewer than K = {k}. The move waits for degrees to fall.",
            };
            graph.tell(why, [Significant { kept, gone, nodes, k }])
        }
        Verdict::George { obstacle: None } => graph.tell(
            "George's test passes: each neighbour of {gone} has a degree below K = {k}, or interferes with {kept} already.",
            [Harmless { kept, gone, k }],
        ),
        Verdict::George { obstacle: Some(node) } => graph.tell(
            "George's test fails: {node}, a neighbour of {gone}, has degree {degree} and does not interfere with {kept} yet. The move waits for degrees to fall.",
            [Hinders { node, kept, gone }, Degree { node, degree: graph.degree(node) }, High { node, k }],
        ),
    })
}
