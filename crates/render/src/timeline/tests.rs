use regscope_driver::Unit;
use regscope_formats::Language;
use regscope_ir::random::{self, Shape};
use regscope_trace::{LandmarkKind, Options, Replay};

use super::Timeline;
use crate::scene::Shape as Drawn;
use crate::{Paint, Theme, svg};

fn replay(unit: &Unit, regs: u8) -> Replay {
    let options = Options { regs, ..Options::default() };
    Replay::new(unit.trace(unit.function(None).unwrap(), &options).unwrap()).unwrap()
}

fn random(seed: u64, blocks: usize) -> Replay {
    let module = random::program(seed, &Shape { blocks, ..Shape::default() });
    replay(&Unit::read(&module.to_string(), Language::Tac).unwrap(), 4)
}

#[test]
fn a_spill_appears_at_its_step_and_leads_back_to_it() {
    let text = "c = a + b\nd = c * c\ne = d + c\nreturn e + a";
    let replay = replay(&Unit::read(text, Language::Tac).unwrap(), 2);
    let spill =
        replay.landmarks().iter().find(|mark| mark.kind == LandmarkKind::Spill).unwrap().step;
    let timeline = Timeline::new(&replay, 900.0);
    let hatched = |step| {
        let items = timeline.body(replay.at(step), 0..timeline.rows()).items.into_iter();
        items
            .filter(|item| item.fill == Some(Paint::Memory))
            .map(|item| item.step)
            .collect::<Vec<_>>()
    };
    assert_eq!(hatched(spill - 1), []);
    assert_eq!(hatched(spill), [Some(spill as u32)]);
}

#[test]
fn bars_in_one_register_never_overlap_at_any_step() {
    for seed in 0..3 {
        let replay = random(seed, 3);
        let timeline = Timeline::new(&replay, 900.0);
        for step in (0..=replay.steps()).step_by(3) {
            let scene = timeline.body(replay.at(step), 0..timeline.rows());
            let bars = scene.items.iter().filter_map(|item| match (&item.shape, item.fill) {
                (Drawn::Rect { rect, .. }, Some(Paint::Register(_))) => Some(rect.grown(-0.5)),
                _ => None,
            });
            let bars: Vec<_> = bars.filter(|rect| rect.x >= timeline.registers.left).collect();
            for (index, bar) in bars.iter().enumerate() {
                assert!(
                    !bars[..index].iter().any(|other| other.overlaps(*bar)),
                    "seed {seed}, step {step}"
                );
            }
            roxmltree::Document::parse(&svg::write(&scene, Theme::Light)).unwrap();
        }
    }
}

#[test]
fn a_window_on_a_long_function_draws_no_more_than_one_on_a_short_function() {
    let items = |blocks| {
        let replay = random(1, blocks);
        let timeline = Timeline::new(&replay, 900.0);
        timeline.body(replay.at(replay.steps()), 60..90).items.len()
    };
    assert!(items(600) < 3 * items(20));
}
