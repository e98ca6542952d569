//! What each instruction asks of its operands: reads, fixed registers and clobbers.

use regscope_core::{Constraint, Id, Loc};

use super::Window;
use crate::names::paint_of;
use crate::text::elide;
use crate::{Font, Paint, Rect, Span};

impl Window<'_> {
    /// A dot wherever an instruction reads a value; hollow if it needs a register there.
    pub(super) fn uses(&mut self) {
        let (layout, state) = (self.layout, self.state);
        let radius = (layout.value_bar_width() / 2.0 - 0.5).clamp(2.5, 4.0);
        for inst in self.insts().filter(|inst| inst.before() >= state.intervals_known_from()) {
            for operand in state.program().function.operands(inst).iter().filter(|op| !op.is_def())
            {
                let is_live = !state.replay.ranges(operand.value).is_empty();
                let Some(x) = layout.value_x(operand.value, state).filter(|_| is_live) else {
                    continue;
                };
                let dot = self
                    .scene
                    .circle((x, layout.row_centre(inst.index())), radius)
                    .value(operand.value.0);
                match operand.constraint {
                    Constraint::Reg => dot
                        .fill(Paint::Paper)
                        .stroke(Paint::Ink, 1.3)
                        .tooltip("Read from a register"),
                    _ => dot
                        .fill(Paint::Ink)
                        .stroke(Paint::Paper, 1.0)
                        .tooltip("Read from a register or from memory"),
                };
            }
        }
    }

    /// What instructions keep for themselves: a box for a fixed input, a cross for a clobber.
    pub(super) fn fixed_intervals(&mut self) {
        let (layout, program) = (self.layout, self.state.program());
        let known = self.state.intervals_known_from();
        for inst in self.insts().filter(|inst| inst.before() >= known) {
            let (top, centre) = (layout.row_top(inst.index()), layout.row_centre(inst.index()));
            for operand in program.function.operands(inst).iter().filter(|op| !op.is_def()) {
                let Some(loc) = operand.constraint.fixed().map(Loc::Reg) else { continue };
                let Some((x, width)) = layout.lane(loc) else { continue };
                let rect =
                    Rect::new(x - width / 2.0 + 0.75, top + 1.0, width - 1.5, centre - top - 2.5);
                let tooltip = format!(
                    "Fixed: {} must be in {} here",
                    program.value(operand.value),
                    program.loc(loc)
                );
                self.scene
                    .rect(rect, 2.0)
                    .fill(Paint::Paper)
                    .stroke(paint_of(loc), 1.5)
                    .value(operand.value.0)
                    .tooltip(tooltip);
                let name = elide(
                    vec![Span::new(&program.listing.values[operand.value].name)],
                    (width / 5.4) as usize,
                );
                self.scene
                    .spans(rect.centre(), name, Font::mono(9.0).centred())
                    .fill(paint_of(loc));
            }
            for reg in program.function.clobbers(inst).iter() {
                let Some((x, _)) = layout.lane(Loc::Reg(reg)) else { continue };
                for lean in [-4.0, 4.0] {
                    let tooltip = format!("Clobbered: {} loses its content here", program.reg(reg));
                    self.scene
                        .line((x - lean, centre), (x + lean, centre + 8.0))
                        .stroke(Paint::Cost, 1.6)
                        .tooltip(tooltip);
                }
            }
        }
    }
}
