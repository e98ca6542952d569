//! The titles of the lanes, which stay in sight above the rows.

use regscope_core::Loc;
use regscope_trace::{State, count};

use super::Timeline;
use super::layout::{CODE_FONT, Lanes};
use crate::names::paint_of;
use crate::scene::Item;
use crate::text::elide;
use crate::{Font, Paint, Rect, Scene, Span};

pub const HEIGHT: f32 = 58.0;
const TITLE: Font = Font::sans(11.0).bold();
const TITLE_Y: f32 = 17.0;
const NAME_Y: f32 = 43.0;

impl Timeline {
    /// The part of the header that is above the code.
    pub fn corner(&self, width: f32) -> Scene {
        let mut scene = Scene::new(Rect::new(0.0, 0.0, width, HEIGHT));
        scene.rect(scene.frame, 0.0).fill(Paint::Paper);
        scene.text((self.code_left(), TITLE_Y), "PROGRAM", TITLE).fill(Paint::Muted);
        scene
    }

    pub fn header(&self, state: State) -> Scene {
        let program = state.program();
        let mut scene = self.corner(self.width());
        let titles = [
            ("VALUES", self.values.left + 4.0),
            ("REGISTERS", self.registers.left + 4.0),
            ("STACK", self.slots.left + 4.0),
            ("PRESSURE", self.pressure.left),
        ];
        for (title, x) in titles {
            scene.text((x, TITLE_Y), title, TITLE).fill(Paint::Muted);
        }
        self.value_names(&mut scene, state);
        let registers = self.shown_registers.iter().map(|&reg| (self.registers, Loc::Reg(reg)));
        for (lanes, loc) in registers.chain(self.shown_slots.iter().map(|&slot| (self.slots, slot)))
        {
            let Some((x, _)) = self.lane(loc) else { continue };
            lane_name(&mut scene, lanes, x, Span::new(program.loc_name(loc)).paint(paint_of(loc)));
        }
        self.set_aside(&mut scene, state);
        let note = Font::sans(11.0);
        if let Some((x, _)) = self.other_memory() {
            let (name, tooltip) = match self.hidden_slots {
                0 => ("args".into(), "Arguments on the stack".into()),
                more => (format!("+{more}"), format!("{} with no lane", count(more, "more slot"))),
            };
            lane_name(&mut scene, self.slots, x, Span::new(name).paint(Paint::Muted))
                .tooltip(tooltip);
        } else if self.shown_slots.is_empty() {
            let none = if self.is_partial { "none yet" } else { "none" };
            scene.text((self.slots.left + 4.0, NAME_Y), none, note).fill(Paint::Muted);
        }
        let (limit, x) = self.pressure_limit(state, self.classes[0]);
        scene.text((x, NAME_Y), format!("K={limit}"), note.centred()).fill(Paint::Muted);
        scene
    }

    /// Labels the registers that Poletto's scan keeps for spill code.
    fn set_aside(&self, scene: &mut Scene, state: State) {
        for &class in &self.classes {
            let regs = state.replay.set_aside(state.step).of_class(class).iter();
            let lanes: Vec<_> =
                regs.filter_map(|reg| self.lane(Loc::Reg(reg))).map(|(x, _)| x).collect();
            for &x in &lanes {
                scene
                    .line((x - 8.0, HEIGHT - 5.0), (x + 8.0, HEIGHT - 5.0))
                    .stroke(Paint::Cost, 2.0);
            }
            if let Some((first, last)) = lanes.first().zip(lanes.last()) {
                let at = ((first + last) / 2.0, NAME_Y - 13.0);
                let label = scene.text(at, "set aside", Font::sans(10.0).centred());
                label.fill(Paint::Cost).tooltip("Kept for the operands of spilled values");
            }
        }
    }

    fn value_names(&self, scene: &mut Scene, state: State) {
        if self.value_lanes.is_packed {
            let note = match self.value_lanes.left_out {
                0 => "shared lanes".into(),
                count => format!("shared lanes; {count} values not shown"),
            };
            let fits = ((self.values.extent().1 - self.values.left) / 5.5) as usize;
            let note = elide(vec![Span::new(note)], fits);
            scene
                .spans((self.values.left + 4.0, NAME_Y), note, Font::sans(11.0))
                .fill(Paint::Muted);
            return;
        }
        for (value, text) in state.program().listing.values.entries() {
            if let Some(lane) = self.value_lanes.lane_of[value] {
                lane_name(
                    scene,
                    self.values,
                    self.values.centre(lane),
                    Span::new(&text.name).value(value.0),
                );
            }
        }
    }
}

/// Writes a name above its lane: smaller if it is long, and on its side if it is longer still.
fn lane_name(scene: &mut Scene, lanes: Lanes, x: f32, name: Span) -> &mut Item {
    let tooltip = name.text.clone();
    let size = (lanes.pitch - 2.0) / Font::mono(1.0).width(name.text.chars().count());
    let item = if size >= 9.0 {
        scene.spans((x, NAME_Y), vec![name], Font::mono(size.min(CODE_FONT.size)).bold().centred())
    } else {
        scene.spans(
            (x, HEIGHT - 2.0),
            elide(vec![name], 5),
            Font::mono(10.0).bold().right_aligned().downwards(),
        )
    };
    item.tooltip(tooltip)
}
