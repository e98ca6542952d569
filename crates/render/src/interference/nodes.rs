//! The nodes: each with its name, and outside the ring its degree, its register or its fate.

use regscope_core::{Algorithm, ColouringStep, Loc, Node};
use regscope_trace::NodeStatus;

use super::Painter;
use super::layout::NODE_RADIUS;
use crate::names::paint_of;
use crate::text::{character_count, elide};
use crate::{Font, Paint, Path, Point, Rect, Span};

const NAME: Font = Font::mono(13.5).centred().bold();
const CAPTION: Font = Font::sans(11.5).centred();
const LONGEST_NAME: usize = 10;
const SHORTEST_NAME: usize = 5;

impl Painter<'_> {
    pub(super) fn nodes(&mut self) {
        self.merge();
        for (node, at) in self.layout.places.clone() {
            if !matches!(self.graph[node].status, NodeStatus::MergedInto(_)) {
                self.node(node, at);
            }
        }
    }

    /// At the step that merges a node, its outline stays, with an arrow to where it went.
    fn merge(&mut self) -> Option<()> {
        let ColouringStep::Coalesce { kept, gone, verdict, .. } = self.state.colouring()? else {
            return None;
        };
        let from = self.layout.place_of(*gone).filter(|_| verdict.merges())?;
        let (to, name) = (self.layout.place_of(*kept)?, self.graph.own_name(*gone).to_string());
        let (way, name) = ((to - from).unit(), elide(vec![Span::new(name)], LONGEST_NAME));
        // The arrow stops at the end of the wider node's rim.
        let rim = self.outline(to, &self.label_at(*kept, to)).width / 2.0;
        let reach = NODE_RADIUS + (rim - NODE_RADIUS) * way.x.abs() + 9.0;
        self.scene.arrow(Path::new(from).line_to(to - way * reach)).stroke(Paint::Hint, 2.5);
        self.scene
            .rect(self.outline(from, &name), NODE_RADIUS)
            .fill(Paint::Paper)
            .dashed(Paint::Hint, 1.4);
        self.scene.spans(from, name, NAME).fill(Paint::Hint);
        Some(())
    }

    pub(super) fn label(&self, node: Node) -> Vec<Span> {
        elide(vec![Span::new(self.graph.name(node).to_string())], LONGEST_NAME)
    }

    /// Where the ring is crowded, a long name is cut shorter.
    fn label_at(&self, node: Node, at: Point) -> Vec<Span> {
        let fits = (self.layout.room_at(at) - 12.0) / NAME.width(1);
        elide(self.label(node), (fits as usize).max(SHORTEST_NAME))
    }

    pub(super) fn value_of(&self, node: Node) -> Option<u32> {
        node.reg().is_none().then(|| self.state.piece(node.piece()).value.0)
    }

    fn outline(&self, at: Point, label: &[Span]) -> Rect {
        let width = (NAME.width(character_count(label)) + 12.0).max(2.0 * NODE_RADIUS);
        Rect::new(at.x - width / 2.0, at.y - NODE_RADIUS, width, 2.0 * NODE_RADIUS)
    }

    fn node(&mut self, node: Node, at: Point) {
        let (label, value, step) =
            (self.label_at(node, at), self.value_of(node), self.last_step_about(node));
        let outline = self.outline(at, &label);
        let radius = if node.reg().is_some() { 5.0 } else { NODE_RADIUS };
        if self.current == Some(node) {
            self.scene
                .rect(outline.grown(7.0), radius + 7.0)
                .fill(Paint::Highlight)
                .stroke(Paint::Ink, 1.0);
        }
        let is_out = self.graph.is_removed(node);
        let body = self.scene.rect(outline, radius).value(value).step(step);
        body.tooltip(self.graph.name(node).to_string());
        let (_, ink) = match self.graph[node].status {
            NodeStatus::Coloured(reg) => (body.fill(paint_of(Loc::Reg(reg))), Paint::OnColour),
            NodeStatus::Spilled => (body.fill(Paint::Memory).stroke(Paint::Slot, 1.4), Paint::Ink),
            NodeStatus::Split => (body.fill(Paint::Paper).stroke(Paint::Cost, 2.0), Paint::Ink),
            _ if is_out => (body.fill(Paint::Paper).dashed(Paint::Faint, 1.2), Paint::Muted),
            NodeStatus::Waiting => (body.fill(Paint::Paper).stroke(Paint::Ink, 1.4), Paint::Ink),
            _ => (body.fill(Paint::Undecided).stroke(Paint::Muted, 1.2), Paint::Ink),
        };
        let name = self.scene.spans(at, label, NAME).fill(ink);
        if self.graph[node].status == NodeStatus::Spilled {
            name.stroke(Paint::Paper, 5.0);
        }
        if let Some((caption, paint)) = self.caption(node) {
            let away = self.layout.outwards(at);
            // A caption beside a wide node would leave the picture, so it goes above or below.
            let beside =
                away.y.abs() < 0.3 && outline.width < 3.0 * NODE_RADIUS && caption.len() <= 5;
            let offset = match beside {
                true => Point::new((outline.width / 2.0 + 24.0).copysign(away.x), 0.0),
                false => Point::new(away.x * 22.0, (NODE_RADIUS + 16.0).copysign(away.y)),
            };
            self.scene
                .text(at + offset, caption, CAPTION.bold())
                .fill(paint)
                .stroke(Paint::Paper, 3.0);
        }
    }

    fn caption(&self, node: Node) -> Option<(String, Paint)> {
        let (graph, algorithm) = (self.graph, self.state.replay.algorithm());
        Some(match graph[node].status {
            _ if node.reg().is_some() => return None,
            NodeStatus::Coloured(reg) => {
                (self.state.program().loc_name(Loc::Reg(reg)), paint_of(Loc::Reg(reg)))
            }
            NodeStatus::Spilled => ("spilled".into(), Paint::Cost),
            NodeStatus::Split => (graph.places(self.state, node).to_string(), Paint::Cost),
            _ if algorithm == Algorithm::Dsatur => {
                (format!("sat {}", graph.saturation(node).len()), Paint::Muted)
            }
            NodeStatus::Present if super::stack::is_select_stack(self.state) => (
                match (graph.degree(node), self.just_pushed()) {
                    // The step's reasons speak of the degrees before it.
                    (degree, Some(pushed)) if graph.neighbours(node).any(|it| it == pushed) => {
                        format!("deg {}→{degree}", degree + 1)
                    }
                    (degree, _) => format!("deg {degree}"),
                },
                if graph.is_significant(node) { Paint::Cost } else { Paint::Muted },
            ),
            NodeStatus::Present => {
                (format!("deg {}", graph.neighbours(node).count()), Paint::Muted)
            }
            _ if self.just_pushed() == Some(node) => {
                (format!("deg {}", graph.degree(node)), Paint::Ink)
            }
            _ => return None,
        })
    }

    fn just_pushed(&self) -> Option<Node> {
        match *self.state.colouring().filter(|_| !self.state.is_asking)? {
            ColouringStep::Simplify { node, .. } | ColouringStep::PotentialSpill { node, .. } => {
                Some(node)
            }
            _ => None,
        }
    }

    /// The step that gave the node its place, if one has.
    fn last_step_about(&self, node: Node) -> Option<u32> {
        node.reg().is_none().then(|| self.state.placed_at(node.piece()))?.map(|step| step as u32)
    }
}
