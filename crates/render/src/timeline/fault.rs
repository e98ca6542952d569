//! Marks where a wrong allocation goes wrong.

use std::collections::BTreeMap;

use regscope_core::{Id, Inst};
use regscope_trace::Phase;

use super::Window;
use crate::{Font, Paint, Rect};

impl Window<'_> {
    /// Frames each row that destroys a value or misses one, and joins the two in the lane of the
    /// place that they fight over.
    pub(super) fn fault(&mut self) {
        let (layout, program) = (self.layout, self.state.program());
        let is_placed = matches!(self.state.phase(), Some(Phase::Slots | Phase::Copies));
        let findings = &self.state.replay.findings().all;
        let mut flags: BTreeMap<Inst, Vec<String>> = BTreeMap::new();
        for finding in findings.iter().filter(|_| is_placed || self.state.is_last()) {
            let mut flag = |inst, words| flags.entry(inst).or_default().push(words);
            let Some(clash) = finding.clash else {
                let words = if finding.misses_goal { "misses the goal" } else { "goes wrong here" };
                finding.reader.into_iter().for_each(|inst| flag(inst, words.into()));
                continue;
            };
            let (lost, place) = (program.value(clash.lost), program.loc_name(clash.place));
            let reader = finding.reader.unwrap_or(clash.inst);
            if clash.inst != reader {
                flag(reader, format!("needs {lost}, which is gone"));
            }
            flag(clash.inst, format!("destroys {lost} in {place}"));
            let Some((x, width)) = layout.lane(clash.place) else { continue };
            let [top, bottom] = [clash.inst.min(reader), clash.inst.max(reader)]
                .map(|inst| layout.row_centre(inst.index()));
            let lane = Rect::new(x - width / 2.0, top, width, bottom - top).grown(3.0);
            self.scene.rect(lane, 5.0).stroke(Paint::Cost, 3.0);
        }
        let rows = self.rows.clone();
        for (inst, words) in flags.into_iter().filter(|(inst, _)| rows.contains(&inst.index())) {
            let more = (words.len() > 1).then(|| format!(" (+{})", words.len() - 1));
            self.flag(inst, words[0].clone() + &more.unwrap_or_default());
        }
    }

    fn flag(&mut self, inst: Inst, words: String) {
        let layout = self.layout;
        let row = Rect::new(0.0, layout.row_top(inst.index()), layout.width(), layout.row_height());
        self.scene.rect(row.grown(-2.0), 5.0).dashed(Paint::Cost, 1.5);
        let font = Font::sans(11.0).bold();
        let tag = Rect::new(
            layout.code_left(),
            row.bottom() - 10.0,
            font.width(words.len()) + 12.0,
            16.0,
        );
        self.scene.rect(tag, 4.0).fill(Paint::Cost);
        self.scene.text((tag.x + 6.0, tag.y + 8.0), words, font).fill(Paint::Paper);
    }
}
