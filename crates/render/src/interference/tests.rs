use regscope_core::Algorithm;
use regscope_driver::Unit;
use regscope_formats::Language;
use regscope_ir::random::{self, Shape as ProgramShape};
use regscope_trace::Replay;

use super::*;
use crate::scene::Shape;
use crate::{Point, Theme, svg};

const COPIES: &str = "b = a + 1\nc = b\nd = c * a\ne = d\nprint e, a";

fn replay(text: &str, allocator: Algorithm) -> Replay {
    let options = regscope_trace::Options { allocator, regs: 3, ..Default::default() };
    Replay::new(Unit::read(text, Language::Tac).unwrap().trace(0, &options).unwrap()).unwrap()
}

fn picture(state: State, options: Options) -> Picture {
    draw(state, &state.interference().unwrap(), options)
}

fn texts(picture: &Picture) -> Vec<(String, Point)> {
    let texts = picture.scene.items.iter().filter_map(|item| match &item.shape {
        Shape::Text { at, spans, .. } => {
            Some((spans.iter().map(|it| it.text.as_str()).collect(), *at))
        }
        _ => None,
    });
    texts.collect()
}

#[test]
fn a_node_keeps_its_place_while_others_merge_and_leave() {
    let replay = replay(COPIES, Algorithm::Iterated);
    let place_of_a = |step| {
        let texts = texts(&picture(replay.at(step), Options::default()));
        texts.into_iter().find(|(text, _)| text == "a").unwrap().1
    };
    assert!((0..=replay.steps()).all(|step| place_of_a(step) == place_of_a(0)));
    let last = texts(&picture(replay.at(replay.steps()), Options::default()));
    assert!(["b&c", "d&e"].iter().all(|merged| last.iter().any(|(text, _)| text == merged)));
}

#[test]
fn each_edge_says_which_instruction_made_it() {
    let replay = replay(COPIES, Algorithm::LinearScan);
    let scene = picture(replay.at(0), Options::default()).scene;
    let edges = scene.items.iter().filter(|item| item.edge.is_some());
    let reasons: Vec<_> = edges.map(|item| item.tooltip.as_deref().unwrap()).collect();
    assert_eq!(reasons.len(), 4);
    assert_eq!(reasons[0], "2 (b = a + 1) writes b while a is live.");
}

#[test]
fn a_large_graph_shows_a_neighbourhood_and_every_step_draws() {
    for (seed, allocator) in (0..).zip(Algorithm::ALL) {
        let shape = ProgramShape { blocks: 8, variables: 30, ..ProgramShape::default() };
        let replay = replay(&random::program(seed, &shape).to_string(), allocator);
        let mut is_cut = false;
        for step in (0..=replay.steps()).step_by(7) {
            let picture = picture(replay.at(step), Options::default());
            assert!(picture.scene.items.len() < 1000);
            let svg = svg::write(&picture.scene, Theme::Light);
            assert!(roxmltree::Document::parse(&svg).is_ok() && !svg.contains("NaN"));
            is_cut |= picture.left_out > 0;
        }
        assert!(is_cut, "{allocator:?}");
    }
}
