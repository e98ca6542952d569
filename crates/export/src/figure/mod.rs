//! Figures: one of the page's views, drawn whole on paper of its own.

mod across;
#[cfg(feature = "png")]
mod png;
mod print;
mod svg;
mod tex_text;
mod tikz;

use crate::scope::Scope;
use crate::{Error, Format, Request, Style, View};
use regscope_core::{Class, Node};
use regscope_render::flow::Flow;
use regscope_render::text::{character_count, elide};
use regscope_render::timeline::Timeline;
use regscope_render::{
    Font, Paint, Point, Rect, Scene, copy_graph, interference, names, pressure_chart,
};
use regscope_trace::{GraphView, State, Text, count};

const MOST_ROWS: usize = 2000;
const MOST_BLOCKS: usize = 200;
const MOST_NODES: usize = 120;
/// In all the frames of one animation, which are held together to find their size.
const MOST_SHAPES: usize = 2_000_000;
/// What a browser's canvas can hold.
const MOST_PIXELS: (f32, f32) = (32_000.0, 100e6);
const TIMELINE_WIDTH: f32 = 1300.0;
const MARGIN: f32 = 10.0;
const CAPTION: Font = Font::sans(15.0).bold();

/// The layout that all steps of a figure share.
pub(crate) struct Figure<'a> {
    request: &'a Request,
    layout: Layout,
}

enum Layout {
    Timeline(Box<Timeline>),
    Flow(Flow),
    Interference,
    Copy,
    Pressure,
}

fn within(limit: usize, size: usize, noun: &str) -> Result<(), Error> {
    let too_large = || Error::TooLarge(format!("{}; the limit is {limit}", count(size, noun)));
    (size <= limit).then_some(()).ok_or_else(too_large)
}

/// Refuses a bitmap that would be too large.
pub fn check_pixels(width: f32, height: f32) -> Result<(), Error> {
    let fits = width.max(height) <= MOST_PIXELS.0 && width * height <= MOST_PIXELS.1;
    let too_large = || format!("{width:.0} by {height:.0} pixels at this scale");
    fits.then_some(()).ok_or_else(|| Error::TooLarge(too_large()))
}

impl<'a> Figure<'a> {
    pub fn new(scope: &Scope, request: &'a Request) -> Result<Self, Error> {
        let replay = scope.state.replay;
        let layout = match request.view() {
            View::Timeline => {
                within(MOST_ROWS, scope.rows.len(), "instruction")?;
                // On its side, a timeline's width is its height.
                let width = if request.across { TIMELINE_WIDTH / 2.0 } else { TIMELINE_WIDTH };
                let lay_out =
                    if request.style == Style::Blank { Timeline::blank } else { Timeline::of_rows };
                Layout::Timeline(Box::new(lay_out(replay, scope.rows.clone(), width)))
            }
            View::Cfg => {
                within(MOST_BLOCKS, scope.blocks().len(), "block")?;
                let blocks: Vec<_> = scope.blocks().map(|block| block.0 as usize).collect();
                let flow = Flow::of_blocks(replay, &blocks);
                Layout::Flow(if request.style == Style::Blank { flow.without_sets() } else { flow })
            }
            View::Interference => Layout::Interference,
            View::Copy => Layout::Copy,
            View::Pressure => Layout::Pressure,
        };
        Ok(Self { request, layout })
    }

    pub fn scene(&self, scope: &Scope) -> Result<Scene, Error> {
        Ok(self.frames([scope].into_iter())?.remove(0))
    }

    /// The figure in each scope, on paper that is large enough for them all.
    pub fn frames<'s>(
        &self,
        scopes: impl Iterator<Item = &'s Scope<'s>>,
    ) -> Result<Vec<Scene>, Error> {
        let (mut pictures, mut shapes) = (Vec::new(), 0);
        for scope in scopes {
            let picture = self.picture(scope)?;
            shapes += picture.items.len();
            within(MOST_SHAPES, shapes, "shape")?;
            pictures.push((picture, self.request.caption.then(|| caption(scope.state))));
        }
        let size = |(picture, caption): &(Scene, Option<Text>)| {
            let length = caption.clone().map_or(0, |text| character_count(&names::spans(text)));
            let width = CAPTION.width(length.min(80)) + 2.0 * MARGIN;
            Point::new(picture.frame.width.max(width), picture.frame.height)
        };
        let paper = Rect::around(pictures.iter().map(size).chain([Point::default()]));
        let mut scenes: Vec<_> =
            pictures.into_iter().map(|(picture, caption)| mount(picture, paper, caption)).collect();
        if self.request.style != Style::Colour {
            scenes.iter_mut().for_each(print::outline);
        }
        Ok(scenes)
    }

    fn picture(&self, scope: &Scope) -> Result<Scene, Error> {
        let state = scope.state;
        let mut scene = match &self.layout {
            Layout::Timeline(timeline) if self.request.across => {
                across::turn(whole(timeline, scope), timeline.row_height())
            }
            Layout::Timeline(timeline) => whole(timeline, scope),
            Layout::Flow(flow) => flow.scene(state, flow.frame()),
            Layout::Interference => ring(scope)?,
            Layout::Copy => parallel_copy(state),
            Layout::Pressure => pressure(scope),
        };
        if self.request.style == Style::Blank {
            scene.items.retain(|item| item.fill != Some(Paint::Highlight));
        }
        Ok(scene)
    }
}

/// The rows, under a header that hides what reaches above them.
fn whole(timeline: &Timeline, scope: &Scope) -> Scene {
    let (mut scene, header) =
        (timeline.body(scope.state, scope.rows.clone()), timeline.header(scope.state));
    scene.frame.y -= header.frame.height;
    scene.frame.height += header.frame.height + MARGIN;
    scene.place(header, Point::new(0.0, scene.frame.y));
    scene
}

pub(crate) fn interference_graph<'a>(scope: &Scope<'a>) -> Result<GraphView<'a>, Error> {
    let absent =
        || Error::Absent("this function's interference graph is too large to build".into());
    scope.state.interference().ok_or_else(absent)
}

fn ring(scope: &Scope) -> Result<Scene, Error> {
    let (graph, shows) = (interference_graph(scope)?, &|value| scope.is_live(value));
    let is_shown =
        |node: &&Node| node.reg().is_some() || shows(graph.built.piece(node.piece()).value);
    let nodes = graph.nodes.iter().filter(is_shown).count();
    within(MOST_NODES, nodes, "node")?;
    let usual = interference::Options::default();
    let growth = (nodes as f32 / 18.0).max(1.0);
    let (width, height) = (usual.width * growth, usual.height * growth);
    let options = interference::Options { width, height, shows, most_on_ring: MOST_NODES, ..usual };
    Ok(interference::draw(scope.state, &graph, options).scene)
}

fn parallel_copy(state: State) -> Scene {
    let copy = state.copy_of_at_most(MOST_NODES).expect("the scope is at a copy");
    let mut scene = copy_graph::scene(state.program(), &copy, 420.0);
    if copy.hidden_moves > 0 {
        let note = format!("{} not shown", count(copy.hidden_moves, "move"));
        scene.text((MARGIN, scene.frame.bottom() + MARGIN), note, Font::sans(11.0));
        scene.frame.height += 2.0 * MARGIN;
    }
    scene.frame = scene.frame.grown(MARGIN);
    scene
}

/// A chart for each class of register that the function uses.
fn pressure(scope: &Scope) -> Scene {
    let (replay, mut scene) = (scope.state.replay, Scene::default());
    let has_floats = scope.program().function.values().iter().any(|it| it.class == Class::Float);
    for (class, name) in [(Class::Int, "integer"), (Class::Float, "float")]
        .into_iter()
        .take(1 + usize::from(has_floats))
    {
        let registers = replay.trace().machine.allocatable.of_class(class).len();
        let title = format!(
            "Live {name} values at each instruction, against {}",
            count(registers, "register")
        );
        let top = scene.frame.height;
        scene.text((MARGIN, top + 18.0), title, Font::sans(13.0).bold());
        let chart = pressure_chart::scene(scope.state, class, scope.rows.clone(), (720, 220));
        scene.frame = Rect::new(0.0, 0.0, chart.frame.width, top + chart.frame.height + 40.0);
        scene.place(chart, Point::new(0.0, top + 32.0));
    }
    scene
}

fn caption(state: State) -> Text {
    match state.step > state.replay.steps() {
        true => regscope_trace::summary(state.replay.figures()).into(),
        false => {
            Text::join([format!("Step {}:", state.step).into(), state.explanation().heading], " ")
        }
    }
}

/// Puts a picture on opaque paper whose corner is the origin.
fn mount(picture: Scene, paper: Rect, caption: Option<Text>) -> Scene {
    let footer =
        Rect { y: paper.height, height: if caption.is_some() { 40.0 } else { 0.0 }, ..paper };
    let mut scene = Scene::new(Rect::new(0.0, 0.0, paper.width.ceil(), footer.bottom().ceil()));
    scene.rect(scene.frame, 0.0).fill(Paint::Paper);
    scene.place(picture, Point::default());
    if let Some(caption) = caption {
        scene.rect(Rect { height: footer.height + 1.0, ..footer }, 0.0).fill(Paint::Paper);
        scene.spans((MARGIN, footer.centre().y), elide(names::spans(caption), 80), CAPTION);
    }
    scene
}

pub(crate) fn encode(scene: &Scene, request: &Request) -> Result<Vec<u8>, Error> {
    let theme = request.theme();
    match request.format {
        Format::Tikz => Ok(tikz::write(scene, theme)?.into()),
        #[cfg(feature = "png")]
        Format::Png => png::write(scene, theme, request.scale()),
        #[cfg(not(feature = "png"))]
        Format::Png => Err(Error::Usage("this build makes no PNG".into())),
        _ => Ok(svg::write(scene, theme).into()),
    }
}
