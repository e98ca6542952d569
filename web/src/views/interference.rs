//! The interference graph, beside the program as this round has rewritten it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::{ev, html};
use regscope_core::{Id, Inst};
use regscope_render::interference::{self, Options};
use regscope_render::{Rect, svg};
use regscope_trace::{GraphView, State, Text, count, number};

use crate::app::App;
use crate::style::theme;
use crate::widgets::lines::{LINE_HEIGHT, listed};
use crate::widgets::picture::draw_in;
use crate::widgets::pointer;
use crate::widgets::viewport::Viewport;
use crate::widgets::words::text;
use crate::work::{Progress, Work};

const BUILDING: Progress = Progress::Doing("Building the graph");
/// Of a longer function than this, only three pages of instructions are listed.
const MOST_LISTED: usize = 150;
const PAGE: usize = 20;
/// In less room than this, the graph is drawn at this size and scaled down.
const SMALLEST: (f32, f32) = (500.0, 380.0);
const TOO_LARGE: &str =
    "This function's graph is too large to draw. The timeline shows what is live together.";
const KEY: &str = "Click an edge to see its cause. Dotted edges are moves.";

#[derive(Clone, Default, PartialEq)]
struct Drawn {
    svg: String,
    status: Text,
    remark: String,
    /// The instruction that made the selected edge, or else the one that the step is about.
    row: Option<usize>,
}

pub fn interference(app: App) -> AnyView {
    let (canvas, scroller) = (NodeRef::<html::Div>::new(), NodeRef::<html::Div>::new());
    let room = Viewport::of(canvas);
    let size = Memo::new(move |_| Rect { x: 0.0, y: 0.0, ..room.area.get() });
    let building = build_graph(app);
    let drawn = Memo::new(move |_| {
        if app.session.replay().is_some_and(|replay| replay.lacks_graph()) {
            building.progress();
            return Drawn { status: BUILDING.to_string().into(), ..Drawn::default() };
        }
        // A selection lasts for the step at which it was made.
        let selected = app.looks.read().edge.filter(|&(step, _)| step == app.player.step());
        let edge = selected.map(|(_, edge)| edge);
        app.player.with_state(|state| draw(state, edge, size.get())).unwrap_or_default()
    });
    let select = move |event: ev::MouseEvent| {
        let edge = pointer::number(&event, "data-edge").map(|edge| (app.player.step(), edge));
        app.looks.write().edge = edge;
    };
    let listing = Memo::new(move |_| {
        app.player.with_state(|state| lines(state, drawn.read().row)).unwrap_or_default()
    });
    draw_in(canvas, Box::new(move || drawn.read().svg.clone()));
    Viewport::of(scroller).following(Box::new(move || {
        let current = listing.read().iter().position(|line| line.class == "current")?;
        Some(Rect::new(0.0, (current as f32 - 1.0) * LINE_HEIGHT, 0.0, 5.0 * LINE_HEIGHT))
    }));
    view! {
        <div class="interference picture" aria-busy=move || building.progress().is_some().to_string()>
            <div class="scroller rewritten" node_ref=scroller tabindex="0">
                <h3>{move || app.player.with_state(title)}</h3>
                <p class="muted">{move || app.player.with_state(extent)}</p>
                <ol class="listing">{move || listing.get().into_iter().map(Line::view).collect_view()}</ol>
            </div>
            <div class="scroller graph" node_ref=canvas tabindex="0" on:click=select />
        </div>
        <p class="status">
            <span>{move || text(drawn.read().status.clone())}</span>
            <span class="roomy">{move || drawn.read().remark.clone()}</span>
        </p>
    }
    .into_any()
}

/// Builds the graph of each replay whose allocator made none, while the view is open.
fn build_graph(app: App) -> Work {
    let work = Work::default();
    Effect::new(move |_| {
        let (replay, mut job) = (app.session.replay()?, work.begin(BUILDING));
        spawn_local(async move {
            let mut builder = replay.graph_builder();
            while builder.work() && job.breathe(BUILDING).await.is_some() {}
        });
        Some(())
    });
    work
}

fn draw(state: State, selected_edge: Option<usize>, size: Rect) -> Drawn {
    let Some(graph) = state.interference() else {
        return Drawn { status: TOO_LARGE.into(), ..Drawn::default() };
    };
    let (width, height) = (size.width.max(SMALLEST.0), size.height.max(SMALLEST.1));
    let picture = interference::draw(
        state,
        &graph,
        Options { width, height, selected_edge, ..Options::default() },
    );
    let edge = selected_edge.and_then(|index| graph.edges.get(index));
    Drawn {
        svg: svg::write(&picture.scene, theme()),
        status: edge.map_or(KEY.into(), |edge| graph.edge_text(edge)),
        remark: remark(state, &graph, picture.left_out),
        row: edge.map(|edge| edge.2.index()).or(state.focus_row()),
    }
}

fn remark(state: State, graph: &GraphView, left_out: usize) -> String {
    match left_out {
        0 if state.replay.algorithm().colours() => {
            let (nodes, edges) = graph.size();
            format!("In the graph now: {}, {}", count(nodes, "node"), count(edges, "edge"))
        }
        0 => "This allocator never builds the graph".into(),
        _ => format!("Neighbours only: {} not shown", count(left_out, "node")),
    }
}

fn title(state: State) -> String {
    let mut values = state.program().function.values().ids();
    let round = state.replay.rounds().partition_point(|&step| step <= state.step);
    match values.any(|value| state.rewritten_at(value).is_some()) {
        true if round > 1 => format!("Rewritten · round {round}"),
        true => "Rewritten".into(),
        false => "Program".into(),
    }
}

fn extent(state: State) -> Option<String> {
    let all = state.program().function.insts().len();
    (all > MOST_LISTED).then(|| format!("{} of {all} instructions", 3 * PAGE))
}

#[derive(Clone, PartialEq)]
struct Line {
    class: &'static str,
    margin: String,
    code: Text,
    step: Option<usize>,
}

/// They change only now and then.
fn rows_around(row: usize, all: usize) -> std::ops::Range<usize> {
    if all <= MOST_LISTED {
        return 0..all;
    }
    let start = ((row / PAGE).saturating_sub(1) * PAGE).min(all - 3 * PAGE);
    start..start + 3 * PAGE
}

fn lines(state: State, current: Option<usize>) -> Vec<Line> {
    let function = state.program().function;
    let mut lines = Vec::new();
    for inst in rows_around(current.unwrap_or(0), function.insts().len()).map(Inst::new) {
        for line in state.rewritten(inst) {
            let position = number(inst.before()).to_string();
            let (class, margin) = match line.added_at {
                Some(_) => ("inserted memory", "+".into()),
                None if current == Some(inst.index()) => ("current", position),
                None => ("", position),
            };
            let is_label = inst == function.label(function.block_of(inst));
            let code = Text::join([if is_label { "" } else { "  " }.into(), line.text], "");
            lines.push(Line { class, margin, code, step: line.added_at });
        }
    }
    lines
}

impl Line {
    fn view(self) -> AnyView {
        listed(self.class.into(), self.margin, self.code, Text::default(), self.step)
    }
}
