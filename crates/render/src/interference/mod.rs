//! The interference graph, with the select stack beside it.
//!
//! Nodes stand on a ring, in the order in which they start. So nothing moves during a round, a
//! temporary appears near the instruction that it serves, and no edge can pass through a node.
//! A graph too large for the ring shows the current node in the middle of its neighbours.

mod edges;
mod layout;
mod nodes;
mod stack;
#[cfg(test)]
mod tests;

use regscope_core::{ColouringStep, Decision, Node, Pieces, Value};
use regscope_trace::{GraphView, State};

use crate::{Rect, Scene};
use layout::Layout;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub width: f32,
    pub height: f32,
    /// An index into the graph's edges, to be marked.
    pub selected_edge: Option<usize>,
    /// Leaves out the values that fail it.
    pub shows: &'a dyn Fn(Value) -> bool,
    /// A graph of more nodes is cut down to a neighbourhood. At most 255.
    pub most_on_ring: usize,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            width: 720.0,
            height: 540.0,
            selected_edge: None,
            shows: &|_| true,
            most_on_ring: layout::MOST_ON_RING,
        }
    }
}

pub struct Picture {
    pub scene: Scene,
    /// How many nodes there was no room for.
    pub left_out: usize,
}

struct Painter<'a> {
    scene: Scene,
    state: State<'a>,
    graph: &'a GraphView<'a>,
    layout: Layout,
    /// The node that the step is about.
    current: Option<Node>,
}

/// `graph` is the state's own.
pub fn draw(state: State, graph: &GraphView, options: Options) -> Picture {
    let frame = Rect::new(0.0, 0.0, options.width, options.height);
    let stack_width = if stack::is_used(state) { stack::WIDTH } else { 0.0 };
    let current = current_node(state, graph);
    let layout =
        Layout::new(graph, current, options, Rect { width: frame.width - stack_width, ..frame });
    let mut painter = Painter { scene: Scene::new(frame), state, graph, layout, current };
    painter.edges(options.selected_edge);
    painter.moves();
    painter.nodes();
    if stack_width > 0.0 {
        painter.stack(Rect { x: frame.width - stack_width, width: stack_width, ..frame });
    }
    Picture { left_out: painter.layout.left_out, scene: painter.scene }
}

fn current_node(state: State, graph: &GraphView) -> Option<Node> {
    let node = match state.decision()? {
        _ if let Some(piece) = state.asked_piece() => Node::of_piece(piece),
        Decision::Colouring(step) => match **step {
            ColouringStep::Coalesce { kept, .. } if kept.reg().is_none() => kept,
            _ => step.node()?,
        },
        Decision::Rewrite { value, .. } => Node::of_piece(Pieces::first(*value)),
        // Other allocators show the graph of whole values.
        _ => Node::of_piece(Pieces::first(state.event()?.changes.last()?.1.value)),
    };
    graph.nodes.contains(&node).then(|| graph.representative(node))
}
