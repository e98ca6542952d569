//! Claims about the interference graph, counted afresh from the edges that are drawn.

use super::facts::Step;
use super::textbook::weighted_mentions;
use regscope_core::{Algorithm, ColouringStep, Id, Node, Place, Pos, RegSet, Selection};
use regscope_trace::Claim::{self, *};
use regscope_trace::{GraphView, MoveStatus, NodeStatus};
use std::collections::BTreeSet;

type Nodes = BTreeSet<Node>;

pub struct Graphs<'a> {
    pub before: Option<GraphView<'a>>,
    pub after: Option<GraphView<'a>>,
}

fn adjacent(graph: &GraphView, node: Node) -> Nodes {
    let ends = graph.edges.iter().map(|edge| [edge.0, edge.1].map(|end| graph.representative(end)));
    ends.filter_map(|[one, other]| {
        (one == node).then_some(other).or((other == node).then_some(one))
    })
    .collect()
}

/// The neighbours that are still in the graph, and could take one of the node's colours.
fn rivals(graph: &GraphView, node: Node) -> Nodes {
    let competes = |other: &Node| match other.reg() {
        Some(reg) => graph.colours(node).contains(reg),
        None => graph[*other].status == NodeStatus::Present,
    };
    adjacent(graph, node).into_iter().filter(competes).collect()
}

fn is_high(graph: &GraphView, node: Node) -> bool {
    rivals(graph, node).len() >= graph.colours(node).len()
}

fn colours_around(graph: &GraphView, node: Node) -> RegSet {
    adjacent(graph, node).into_iter().filter_map(|other| graph.colour(other)).collect()
}

fn uncoloured(graph: &GraphView, node: Node) -> usize {
    adjacent(graph, node).into_iter().filter(|&it| graph[it].status == NodeStatus::Present).count()
}

fn score(graph: &GraphView, node: Node) -> usize {
    match graph.built.replay.algorithm() {
        Algorithm::Dsatur => colours_around(graph, node).len(),
        _ => adjacent(graph, node).len() - uncoloured(graph, node),
    }
}

fn has_open_moves(graph: &GraphView, node: Node) -> bool {
    graph
        .move_ids()
        .any(|id| graph.move_status(id) == MoveStatus::Open && graph.ends(id).contains(&node))
}

fn ratio(graph: &GraphView, node: Node) -> f64 {
    graph[node].cost.map_or(f64::INFINITY, |cost| cost as f64 / rivals(graph, node).len() as f64)
}

/// What each neighbour of the node, or of its members, has in the timeline before the step.
fn neighbours_drawn(
    step: &Step,
    graph: &GraphView,
    node: Node,
) -> Vec<(Node, Option<regscope_core::Reg>)> {
    let ends = graph.edges.iter().flat_map(|edge| [[edge.0, edge.1], [edge.1, edge.0]]);
    let others = ends.filter(|&[own, _]| graph.representative(own) == node).map(|[_, other]| other);
    others
        .map(|other| {
            (other, other.reg().or_else(|| step.before.state.piece(other.piece()).place.reg()))
        })
        .collect()
}

pub fn about_the_graph(step: &Step, graphs: &Graphs, claim: &Claim) -> Option<bool> {
    let (run, after) = (step.run, graphs.after.as_ref()?);
    let before = graphs.before.as_ref().unwrap_or(after);
    let piece = |node: Node| step.after.state.piece(node.piece());
    let later = || {
        (step.after.state.step..=run.replay.steps()).filter_map(|it| run.replay.at(it).colouring())
    };
    Some(match *claim {
        Built { round, nodes, registers, edges, moves } => {
            let pairs: BTreeSet<_> = after.edges.iter().map(|it| (it.0.min(it.1), it.0.max(it.1))).collect();
            round == run.replay.rounds().iter().filter(|&&at| at <= step.after.state.step).count()
                && (nodes, edges) == after.size()
                && (edges, moves) == (pairs.len(), after.moves.len())
                && nodes - registers == step.after.pieces.iter().filter(|it| it.1.place == Place::Undecided).count()
        }
        Temporaries { ref nodes } => nodes.iter().all(|&node| {
            let span = piece(node).span;
            span.end <= span.start.inst().next().reads() && step.before.state.rewritten_at(piece(node).value).is_some()
        }),
        Unlisted { more } => {
            more + step.after.state.explanation().candidates?.rows.len() == before.present().count()
        }
        Degree { node, degree } => rivals(before, node).len() == degree,
        Low { node, k } => !is_high(before, node) && k == before.colours(node).len(),
        High { node, k } => is_high(before, node) && k == before.colours(node).len(),
        AllHigh { .. } => before.present().all(|node| is_high(before, node)),
        Queued { node } => after.waiting.contains(&node),
        FindsColour { node } => later().find_map(|it| match it {
            ColouringStep::Select { node: own, taken, .. } if *own == node => Some(!(after.colours(node) - *taken).is_empty()),
            _ => None,
        })?,
        HasOpenMoves { node } => has_open_moves(before, node),
        Frozen { node } => !has_open_moves(after, node),
        Stuck => {
            let tests = (before.built.step..step.after.state.step).filter_map(|it| run.replay.at(it).colouring());
            let has_failed = |id| tests.clone().any(|it| matches!(it, ColouringStep::Coalesce { tested, .. } if *tested == id));
            before.present().all(|node| is_high(before, node) || has_open_moves(before, node))
                && before.move_ids().all(|id| before.move_status(id) != MoveStatus::Open || has_failed(id))
        }
        Joins { moved, kept, gone } => Nodes::from(before.ends(moved)) == Nodes::from([kept, gone]),
        Merged { kept, gone } => after.representative(gone) == kept,
        Apart { kept, gone } => after.representative(gone) != after.representative(kept),
        Interfere { kept, gone } => gone.reg().is_some() || adjacent(before, gone).contains(&kept),
        Significant { kept, gone, ref nodes, k } => {
            let is_significant = |&other: &Node| {
                let merged = |it| if it == gone { kept } else { it };
                other.reg().is_some() || rivals(before, other).into_iter().map(merged).collect::<Nodes>().len() >= k
            };
            let all = rivals(before, kept).into_iter().chain(rivals(before, gone));
            all.filter(is_significant).collect::<Nodes>() == nodes.iter().copied().collect()
                && (nodes.len() < k) == (after.representative(gone) == kept)
        }
        Harmless { kept, gone, .. } => rivals(before, gone).into_iter().all(|other| {
            other.reg().is_some() || !is_high(before, other) || adjacent(before, other).contains(&kept)
        }),
        Hinders { node, kept, gone } => rivals(before, gone).contains(&node) && !adjacent(before, node).contains(&kept),
        Cost { node, cost } => {
            let worth = before.members(node).filter(|it| before.built.graph().unwrap()[*it].cost.is_some());
            cost == worth.map(|member| weighted_mentions(step, piece(member).value)).reduce(|a, b| a + b)
        }
        Ratio { node, ratio: ref written } => *written == format!("{:.2}", ratio(before, node)).replace("inf", "∞"),
        LowestRatio { node } => before.present().all(|other| ratio(before, other) >= ratio(before, node)),
        Score { node, score: count } => score(before, node) == count,
        TopScore { node } => before.present().all(|other| score(before, other) <= score(before, node)),
        Ties { node, ref tied } => {
            let all = before.present().filter(|&it| it != node && score(before, it) == score(before, node));
            all.collect::<Nodes>() == tied.iter().copied().collect()
        }
        Uncoloured { node, neighbours } => uncoloured(before, node) == neighbours,
        MostUncoloured { node, ref among } => among.iter().all(|&it| uncoloured(before, it) <= uncoloured(before, node)),
        CanShare { node } => before.move_ids().map(|id| before.ends(id)).any(|ends| {
            let free = before.colours(node) - colours_around(before, node);
            ends.contains(&node) && ends.iter().filter_map(|&end| before.colour(end)).any(|reg| free.contains(reg))
        }),
        NeighboursHave { node, regs } => {
            regs == before.colours(node) & neighbours_drawn(step, before, node).into_iter().filter_map(|it| it.1).collect()
        }
        TakenBy { node, reg, ref nodes } => {
            let holders = neighbours_drawn(step, before, node).into_iter().filter(|it| it.1 == Some(reg));
            holders.map(|it| before.representative(it.0)).collect::<Nodes>()
                == nodes.iter().map(|&it| before.representative(it)).collect()
        }
        Coloured { node, reg } => after.colour(node) == Some(reg) && piece(node).place == Place::Reg(reg),
        Uncolours { ref nodes } => nodes.iter().all(|&node| piece(node).place.reg().is_none() && after.colour(node).is_none()),
        WasPotentialSpill { node } => (before.built.step..step.after.state.step).any(|it| {
            matches!(run.replay.at(it).colouring(), Some(&ColouringStep::PotentialSpill { node: own, .. }) if own == node)
        }),
        OtherEnd { moved, reg } => after.ends(moved).iter().all(|&end| after.colour(end) == Some(reg)),
        Vanishes { moved } => {
            let moved = after.moves[moved.index()];
            let Some(ColouringStep::Select { selection: Selection::Biased(reg, _), .. }) = later().next() else { return None };
            let next = regscope_core::Point::Before(run.sides(moved.point)[0].inst().next());
            let point = if moved.from.reg().is_some() && run.takes(*reg, run.sides(moved.point)[0].inst().clobbers()) { next } else { moved.point };
            let value = [moved.from, moved.to].into_iter().find(|end| end.reg().is_none()).map(|end| piece(end).value);
            // What has just arrived in another register needs a move for that, whatever follows.
            let has_arrived = |edit: &&regscope_core::Edit| {
                let inst = edit.point.inst(run.function);
                point != next && edit.from.reg().is_some_and(|from| run.takes(from, Pos(inst.before().0 - 2)))
            };
            let mut edits = run.edits_at(point).filter(|edit| !has_arrived(edit));
            !edits.any(|edit| edit.to.reg() == Some(*reg) && edit.value == value)
        }
        _ => return None,
    })
}

pub fn about_rewriting(step: &Step, claim: &Claim) -> Option<bool> {
    let state = step.after.state;
    Some(match *claim {
        Rewritten { value, ref pieces } => {
            let needs = step
                .run
                .flow
                .of(value, Pos(0), Pos::NEVER)
                .filter(|it| it.constraint == regscope_core::Constraint::Reg);
            state
                .pieces_of(value)
                .all(|(id, piece)| pieces.contains(&id) == (piece.place != Place::Memory))
                && needs
                    .into_iter()
                    .all(|it| step.after.place(value, it.pos) != Some(Place::Memory))
        }
        Serves { piece, at } => {
            let piece = state.piece(piece);
            piece.span.start == at
                && step.run.flow.uses(piece.value, at, at.inst().next().before()).next().is_some()
        }
        _ => return None,
    })
}
