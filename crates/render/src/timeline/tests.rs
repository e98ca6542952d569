use regscope_core::EditKind;
use regscope_driver::Unit;
use regscope_formats::Language;
use regscope_ir::random::{self, Shape};
use regscope_trace::{LandmarkKind, Options, Replay};

use super::Timeline;
use crate::scene::{Item, Shape as Drawn};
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
    let timeline = Timeline::new(replay.finished(), 900.0);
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
        let timeline = Timeline::new(replay.finished(), 900.0);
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
        let timeline = Timeline::new(replay.finished(), 900.0);
        timeline.body(replay.at(replay.steps()), 60..90).items.len()
    };
    assert!(items(600) < 3 * items(20));
}

/// So many values live at once.
fn crowd(values: usize) -> Replay {
    let defined = (0..values).map(|n| format!("v{n} = a + {n}\n"));
    let text: String = defined.chain((0..values).map(|n| format!("print v{n}\n"))).collect();
    replay(&Unit::read(&text, Language::Tac).unwrap(), 4)
}

#[test]
fn a_spill_to_a_slot_with_no_lane_still_ends_on_the_stack() {
    let replay = crowd(40);
    let timeline = Timeline::new(replay.finished(), 900.0);
    assert!(timeline.hidden_slots > 0);
    let scene = timeline.body(replay.finished(), 0..timeline.rows());
    let is_spill = |item: &&Item| item.tooltip.as_ref().is_some_and(|tip| tip.contains("(spill"));
    let tips = scene.items.iter().filter(is_spill).filter_map(|item| match &item.shape {
        Drawn::Arrow(path) => Some(path.with_arrowhead(1.0).1[0].x),
        _ => None,
    });
    let (left, right) = timeline.slots.extent();
    let spills = replay.trace().result.edits.iter().filter(|edit| edit.kind() == EditKind::Spill);
    assert_eq!(tips.filter(|x| (left..right).contains(x)).count(), spills.count());
}

#[test]
fn a_crowd_of_values_leaves_the_stack_and_the_pressure_in_view() {
    for values in [17, 30, 54, 200] {
        assert_eq!(Timeline::new(crowd(values).finished(), 800.0).width(), 800.0, "{values}");
    }
}

#[test]
fn a_slot_has_no_lane_until_its_spill_is_known() {
    let replay = crowd(6);
    let spill = replay.landmarks().iter().find(|it| it.kind == LandmarkKind::Spill).unwrap().step;
    let slots = |step| Timeline::new(replay.at(step), 900.0).slots.count;
    assert_eq!([slots(spill - 1), slots(spill)], [0, 1]);
}
