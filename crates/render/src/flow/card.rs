//! One block of the control-flow graph: its label, live-in set, code and live-out set.

use regscope_core::{Block, Id, Inst, Pos, Value};
use regscope_trace::{Focus, Program, Replay, State, Text, number};

use super::Flow;
use crate::names::{paint_of, spans};
use crate::text::{character_count, elide};
use crate::{Font, Paint, Rect, Scene, Span};

const FONT: Font = Font::mono(12.5);
const LINE: f32 = 19.0;
const PADDING: f32 = 4.0;
/// Room at the left for a position, or for "in" and "out".
const GUTTER: f32 = 44.0;
const FEWEST_COLUMNS: usize = 14;
const MOST_COLUMNS: usize = 38;
const MOST_CODE_LINES: usize = 14;
const MOST_SET_LINES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Card {
    pub block: Block,
    pub shows_sets: bool,
    columns: usize,
    /// How many lines each band has: the label, live-in, the code, live-out.
    bands: [usize; 4],
}

/// The lines of a block's code: its phis, then its instructions.
#[derive(Clone, Copy)]
struct Code<'a> {
    program: Program<'a>,
    block: Block,
}

impl Code<'_> {
    fn label(self) -> Inst {
        self.program.function.label(self.block)
    }

    fn phis(self) -> usize {
        self.program.function.phis(self.block).len()
    }

    fn len(self) -> usize {
        self.phis() + self.program.function.insts_of(self.block).len() - 1
    }

    fn inst(self, line: usize) -> Option<Inst> {
        Some(Inst(self.label().0 + 1 + line.checked_sub(self.phis())? as u32))
    }

    fn text(self, line: usize) -> Text {
        self.inst(line).map_or_else(|| self.program.phi(self.block, line), |i| self.program.line(i))
    }
}

impl Card {
    pub fn new(replay: &Replay, block: Block) -> Card {
        let (program, last) = (replay.program(), replay.at(replay.steps()));
        let code = Code { program, block };
        let sets = [last.live_in(block), last.live_out(block)];
        let texts = (0..code.len().min(4 * MOST_CODE_LINES)).map(|line| code.text(line));
        let widest =
            texts.chain([program.heading(block)]).map(|t| character_count(&spans(t))).max();
        // A large set widens its block, so that it takes fewer lines.
        let set_width = |set: &Vec<Value>| set.iter().map(|&v| name_width(program, v) + 1).sum();
        let for_sets = sets.iter().map(set_width).max().unwrap_or(0_usize).div_ceil(2);
        let columns = widest.unwrap_or(0).max(for_sets).clamp(FEWEST_COLUMNS, MOST_COLUMNS);
        let [live_in, live_out] =
            sets.map(|set| wrap(program, &set, columns).len().min(MOST_SET_LINES));
        Card {
            block,
            shows_sets: true,
            columns,
            bands: [1, live_in, code.len().min(MOST_CODE_LINES), live_out],
        }
    }

    pub fn size(&self) -> (f32, f32) {
        (GUTTER + FONT.width(self.columns) + 12.0, self.bands.into_iter().map(band_height).sum())
    }

    pub fn draw(&self, scene: &mut Scene, state: State, place: Rect) {
        let mut y = place.y;
        let [label, live_in, code, live_out] = self.bands.map(|lines| {
            y += band_height(lines);
            Rect { y: y - band_height(lines), height: band_height(lines), ..place }
        });
        let is_current = Flow::focus(state) == Some(self.block);
        let is_subject = state.focus() == Some(Focus::Block(self.block));
        scene.rect(place, 7.0).fill(if is_subject { Paint::Highlight } else { Paint::Shade });
        scene.rect(code, 0.0).fill(Paint::Paper);
        scene.line((place.x, live_in.y), (place.right(), live_in.y)).stroke(Paint::Rule, 1.0);

        let (program, extent) = (state.program(), state.program().function.extent(self.block));
        let heading = elide(spans(program.heading(self.block)), self.columns);
        line(scene, label, 0, &number(extent.start).to_string(), heading, FONT.bold());
        self.set(scene, state, live_in, "in", &state.live_in(self.block), extent.start);
        self.code(scene, state, code);
        self.set(scene, state, live_out, "out", &state.live_out(self.block), extent.end.previous());
        let (paint, width) = if is_current { (Paint::Accent, 2.0) } else { (Paint::Faint, 1.0) };
        scene.rect(place, 7.0).stroke(paint, width);
    }

    /// A long block shows the lines around the current one, and always its last.
    fn code(&self, scene: &mut Scene, state: State, band: Rect) {
        let code = Code { program: state.program(), block: self.block };
        let focus = state.focus_row().filter(|_| !matches!(state.focus(), Some(Focus::Block(_))));
        let current = focus
            .and_then(|row| row.checked_sub(code.label().index() + 1))
            .map(|offset| code.phis() + offset)
            .filter(|&line| line < code.len());
        let (room, hidden) = (self.bands[2], code.len() - self.bands[2]);
        let above = current.unwrap_or(0).saturating_sub(room / 2).min(hidden);
        for row in 0..room {
            let index = if row + 1 == room { code.len() - 1 } else { above + row };
            let skipped =
                if row == 0 { above } else { 0 } + if row + 2 == room { hidden - above } else { 0 };
            if skipped > 0 {
                let gap = Span::new(format!("… {} more", skipped + 1)).paint(Paint::Muted);
                line(scene, band, row, "", vec![gap], FONT);
                continue;
            }
            if current == Some(index) {
                let y = band.y + PADDING + LINE * row as f32;
                scene.rect(Rect { y, height: LINE, ..band }, 0.0).fill(Paint::Highlight);
            }
            let position = code.inst(index).map(|inst| number(inst.before()).to_string());
            let text = elide(spans(code.text(index)), self.columns);
            line(scene, band, row, &position.unwrap_or_default(), text, FONT);
        }
    }

    /// Each value has the colour of where it is at `pos`. What this step added stands out.
    fn set(
        &self,
        scene: &mut Scene,
        state: State,
        band: Rect,
        name: &str,
        set: &[Value],
        pos: Pos,
    ) {
        if !self.shows_sets {
            return line(scene, band, 0, name, Vec::new(), FONT);
        }
        let program = state.program();
        let known = (name == "in").then(|| state.previous().live_in(self.block));
        let is_added =
            |value| known.as_ref().is_some_and(|known| known.binary_search(&value).is_err());
        let span = |&value: &Value| {
            let place = state.loc(value, pos).map_or(Paint::Ink, paint_of);
            let paint = if is_added(value) { Paint::Cost } else { place };
            let name = Span::new(program.value(value).to_string()).value(value.0).paint(paint);
            [name, Span::new(" ")]
        };
        let (lines, room) = (wrap(program, set, self.columns), (band.height / LINE) as usize);
        for (row, values) in lines.iter().enumerate().take(room) {
            let mut text: Vec<_> = values.iter().flat_map(span).collect();
            text.pop();
            if set.is_empty() {
                text = vec![Span::new("∅").paint(Paint::Muted)];
            } else if row + 1 == room && lines.len() > room {
                let more: usize = lines[row..].iter().map(|values| values.len()).sum();
                text = vec![Span::new(format!("… {more} more")).paint(Paint::Muted)];
            }
            line(
                scene,
                band,
                row,
                if row == 0 { name } else { "" },
                elide(text, self.columns),
                FONT,
            );
        }
    }
}

fn band_height(lines: usize) -> f32 {
    LINE * lines as f32 + 2.0 * PADDING
}

fn line(scene: &mut Scene, band: Rect, row: usize, margin: &str, text: Vec<Span>, font: Font) {
    let y = band.y + PADDING + LINE * (row as f32 + 0.5);
    if !margin.is_empty() {
        let small = Font::sans(10.5).right_aligned();
        scene.text((band.x + GUTTER - 9.0, y), margin, small).fill(Paint::Muted);
    }
    scene.spans((band.x + GUTTER, y), text, font);
}

fn name_width(program: Program, value: Value) -> usize {
    program.listing.values[value].name.chars().count()
}

/// Breaks a set into lines of at most `columns` characters. An empty set has one empty line.
fn wrap<'a>(program: Program, set: &'a [Value], columns: usize) -> Vec<&'a [Value]> {
    let (mut lines, mut start, mut used) = (Vec::new(), 0, 0);
    for (index, &value) in set.iter().enumerate() {
        if used + name_width(program, value) > columns && index > start {
            lines.push(&set[start..index]);
            (start, used) = (index, 0);
        }
        used += name_width(program, value) + 1;
    }
    lines.push(&set[start..]);
    lines
}
