//! The control-flow graph, with each block's code between its live-in and live-out sets.
//!
//! It is laid out once, for the sets as they will finally be, so nothing moves from step to step.
//! A function of many blocks is cut down to those around one of them.

mod card;

use regscope_core::{Block, Edge, Id, Point as CodePoint};
use regscope_trace::{Focus, Replay, State};

use crate::layered::{self, Layout};
use crate::{Font, Paint, Path, Point, Rect, Scene};
use card::Card;

const MOST_BLOCKS: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    cards: Vec<Card>,
    /// The edges between the blocks shown, in the order of the layout's routes.
    edges: Vec<Edge>,
    layout: Layout,
}

impl Flow {
    pub fn new(replay: &Replay, centre: Block) -> Flow {
        let (blocks, all) = (replay.program().function.blocks().len(), links(replay));
        Flow::of_blocks(replay, &layered::neighbourhood(blocks, &all, centre.index(), MOST_BLOCKS))
    }

    /// `shown` holds the indices of blocks, in order.
    pub fn of_blocks(replay: &Replay, shown: &[usize]) -> Flow {
        let (function, all) = (replay.program().function, links(replay));
        let place = |block: usize| shown.binary_search(&block).ok();
        let within = |(edge, ends): (Edge, &layered::Edge)| {
            Some((edge, layered::Edge { from: place(ends.from)?, to: place(ends.to)? }))
        };
        let (edges, links): (Vec<_>, Vec<_>) =
            function.edges().zip(&all).filter_map(within).unzip();
        let cards: Vec<_> = shown.iter().map(|&b| Card::new(replay, Block(b as u32))).collect();
        let sizes: Vec<_> = cards.iter().map(Card::size).collect();
        Flow { layout: layered::layout(&sizes, &links), cards, edges }
    }

    /// Leaves the live sets empty, for a student to fill in.
    pub fn without_sets(mut self) -> Flow {
        self.cards.iter_mut().for_each(|card| card.shows_sets = false);
        self
    }

    /// The block that a step is about.
    pub fn focus(state: State) -> Option<Block> {
        Some(state.program().function.block_of(regscope_core::Inst(state.focus_row()? as u32)))
    }

    pub fn frame(&self) -> Rect {
        self.layout.frame
    }

    pub fn block_count(&self) -> usize {
        self.cards.len()
    }

    /// Where a block is drawn, if it is among those shown.
    pub fn place_of(&self, block: Block) -> Option<Rect> {
        Some(self.layout.boxes[self.cards.binary_search_by_key(&block, |card| card.block).ok()?])
    }

    /// The whole frame, with only the blocks that reach into `window` drawn.
    pub fn scene(&self, state: State, window: Rect) -> Scene {
        let mut scene = Scene::new(self.frame());
        let is_current = |edge| state.focus() == Some(Focus::Point(CodePoint::Edge(edge)));
        let mut routes: Vec<_> = self.edges.iter().copied().zip(&self.layout.routes).collect();
        routes.sort_by_cached_key(|&(edge, _)| is_current(edge));
        for &(edge, route) in &routes {
            let (paint, width) =
                if is_current(edge) { (Paint::Accent, 2.2) } else { (Paint::Muted, 1.2) };
            let arrow = scene.arrow(Path::rounded(route, 7.0)).stroke(paint, width);
            arrow.tooltip(state.program().edge(edge).to_string());
        }
        for (card, &place) in self.cards.iter().zip(&self.layout.boxes) {
            if place.overlaps(window) {
                card.draw(&mut scene, state, place);
                self.stubs(&mut scene, state, card.block, place);
            }
        }
        routes.iter().for_each(|&(edge, route)| badge(&mut scene, state, edge, route));
        scene
    }

    /// Loose ends, for a block's edges from and to blocks that are not shown.
    fn stubs(&self, scene: &mut Scene, state: State, block: Block, place: Rect) {
        let function = state.program().function;
        let is_hidden = |edge: &Edge| self.edges.binary_search(edge).is_err();
        let x = place.right() - 8.0;
        let mut stub = |hidden: usize, top: f32| {
            if hidden > 0 {
                let arrow = scene.arrow(Path::new((x, top)).line_to((x, top + 16.0)));
                arrow.dashed(Paint::Faint, 1.2).tooltip(format!("Edges not shown: {hidden}"));
            }
        };
        stub(function.incoming(block).iter().copied().filter(is_hidden).count(), place.y - 16.0);
        stub(function.outgoing(block).filter(is_hidden).count(), place.bottom());
    }
}

fn links(replay: &Replay) -> Vec<layered::Edge> {
    let function = replay.program().function;
    let ends = |edge| layered::Edge {
        from: function.source(edge).index(),
        to: function.target(edge).index(),
    };
    function.edges().map(ends).collect()
}

/// Counts the instructions inserted on an edge so far, halfway along its longest leg.
fn badge(scene: &mut Scene, state: State, edge: Edge, route: &[Point]) {
    let program = state.program();
    let all = state.replay.trace().result.edit_range(program.function, CodePoint::Edge(edge));
    let made = state.edits().get(all.start..all.end.min(state.edits().len())).unwrap_or_default();
    let length = |leg: &&[Point]| (leg[1] - leg[0]).length();
    let longest = route.windows(2).max_by(|a, b| length(a).total_cmp(&length(b)));
    if let Some(leg) = longest.filter(|_| !made.is_empty()) {
        let at =
            (leg[0] + leg[1]) * 0.5 - Point::new(0.0, if route.len() == 2 { 4.0 } else { 0.0 });
        let code: Vec<_> = made.iter().map(|edit| program.edit(edit).to_string()).collect();
        let disc = scene.circle(at, 9.0).fill(Paint::Cost).stroke(Paint::Paper, 1.5);
        disc.step(state.replay.edit_steps()[all.start] as u32).tooltip(code.join("\n"));
        let font = Font::sans(10.5).bold().centred();
        scene.text(at, made.len().to_string(), font).fill(Paint::OnColour);
    }
}
