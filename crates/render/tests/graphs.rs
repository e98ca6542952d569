//! The control-flow graph, the parallel-copy graph and the pressure chart, drawn from programs.

use regscope_core::{Block, Class};
use regscope_driver::Unit;
use regscope_formats::Language;
use regscope_ir::random;
use regscope_render::flow::Flow;
use regscope_render::scene::Shape;
use regscope_render::text::character_count;
use regscope_render::{Anchor, Paint, Rect, Scene, Theme, copy_graph, pressure_chart};
use regscope_trace::{LandmarkKind, Options, Replay};

const ROTATE: &str = include_str!("../../../public/examples/rotate.tac");

fn replay(text: &str, regs: u8) -> Replay {
    let unit = Unit::read(text, Language::Tac).unwrap();
    let options = Options { regs, ssa: true, ..Options::default() };
    let replay = Replay::new(unit.trace(unit.function(None).unwrap(), &options).unwrap()).unwrap();
    assert_eq!(replay.verdict(), Ok(()));
    replay
}

fn texts(scene: &Scene) -> Vec<String> {
    let text = |shape: &Shape| match shape {
        Shape::Text { spans, .. } => Some(spans.iter().map(|span| span.text.as_str()).collect()),
        _ => None,
    };
    scene.items.iter().filter_map(|item| text(&item.shape)).collect()
}

#[test]
fn live_sets_fill_in_as_the_analysis_goes() {
    let replay = replay(ROTATE, 4);
    let flow = Flow::new(&replay, Block(0));
    let live_in = |step| {
        let texts = texts(&flow.scene(replay.at(step), flow.frame()));
        texts.windows(2).filter(|pair| pair[0] == "in").map(|p| p[1].clone()).collect::<Vec<_>>()
    };
    assert_eq!(live_in(0), ["∅", "∅", "∅"]);
    assert_eq!(live_in(replay.steps()), ["a b c", "k", "k x"]);
}

#[test]
fn a_long_block_always_shows_the_current_instruction() {
    let lines: String = (1..60).map(|n| format!("v{n} = v{} + 1\n", n - 1)).collect();
    let replay = replay(&format!("{lines}return v59"), 2);
    let flow = Flow::new(&replay, Block(0));
    for state in (0..=replay.steps()).map(|step| replay.at(step)) {
        let texts = texts(&flow.scene(state, flow.frame()));
        let inst = regscope_core::Inst(state.focus_row().unwrap_or(0) as u32);
        assert!(texts.contains(&replay.program().line(inst).to_string()), "{texts:?}");
        assert!(texts.len() < 40 && texts.contains(&"return v59".to_owned()));
    }
}

#[test]
fn each_exchange_leaves_fewer_arrows_waiting() {
    let replay = replay(ROTATE, 4);
    let cycle = replay.landmarks().iter().find(|mark| mark.kind == LandmarkKind::Cycle).unwrap();
    let waiting = [0, 1, 2].map(|emitted| {
        let copy = replay.at(cycle.step + emitted).copy().unwrap();
        let items = copy_graph::scene(replay.program(), &copy, 380.0).items;
        items.iter().filter(|item| item.stroke.is_some_and(|s| s.paint == Paint::Ink)).count()
    });
    assert_eq!(waiting, [3, 2, 0]);
}

#[test]
fn the_text_of_random_programs_stays_inside_its_block_or_picture() {
    for seed in 0..12 {
        let replay = replay(&random::program(seed, &Default::default()).to_string(), 3);
        let flow = Flow::new(&replay, Block(0));
        let blocks: Vec<_> =
            replay.program().function.blocks().filter_map(|block| flow.place_of(block)).collect();
        for item in flow.scene(replay.at(replay.steps()), flow.frame()).items {
            if let Shape::Text { at, font, spans } = item.shape
                && font.anchor == Anchor::Start
            {
                let end = Rect::new(at.x + font.width(character_count(&spans)), at.y, 0.0, 0.0);
                assert!(blocks.iter().any(|block| block.overlaps(end)), "{spans:?}");
            }
        }
        for copy in (0..=replay.steps()).filter_map(|step| replay.at(step).copy()) {
            let texts = texts(&copy_graph::scene(replay.program(), &copy, 380.0));
            assert!(copy.places.iter().all(|&at| texts.contains(&replay.program().loc_name(at))));
        }
    }
}

#[test]
fn the_chart_of_a_long_function_stays_small() {
    let lines: String = (1..3000).map(|n| format!("v{n} = v{} + v{}\n", n - 1, n / 2)).collect();
    let chart = pressure_chart::svg(&replay(&lines, 4), Class::Int, (280, 130), Theme::Light);
    assert!(roxmltree::Document::parse(&chart).is_ok() && chart.len() < 20_000, "{}", chart.len());
}
