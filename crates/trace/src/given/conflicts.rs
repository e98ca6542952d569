//! Puts a conflict into words: the two values, the place, the line, and who misses the value.

use super::{Examiner, Finding};
use crate::text::say;
use crate::{Clash, Text};
use regscope_core::{Arrival, Conflict, Id, Inst, Reading};

/// An instruction with more operands than this is named by its line alone.
const MOST_QUOTED: usize = 12;

/// A line of the source, and the instruction or the phi on it that is meant.
pub(super) struct Site {
    pub line: u32,
    pub code: Option<Text>,
}

impl Site {
    /// "line 3 (d = c * a)".
    pub fn words(&self) -> Text {
        let line = self.line.to_string();
        match &self.code {
            Some(code) => say!("line {} ({})", line, code.clone().as_code()),
            None => say!("line {}", line),
        }
    }

    pub fn finding(self, message: Text) -> Finding {
        Finding { message, line: Some(self.line), code: self.code, ..Finding::default() }
    }
}

impl Examiner<'_> {
    pub(super) fn site(&self, inst: Inst, phi: Option<usize>) -> Site {
        let program = self.replay.program();
        let (function, block) = (program.function, program.function.block_of(inst));
        let phi_line = phi.and_then(|index| self.given.phi_lines.get(block.index())?.get(index));
        let line = phi_line.copied().unwrap_or(self.lines.of(program.listing.insts[inst].span[0]));
        let parts = phi.map_or(function.operands(inst).len(), |_| function.incoming(block).len());
        let code = (parts <= MOST_QUOTED).then(|| match phi {
            Some(index) => program.phi(block, index),
            None if inst == function.label(block) => program.heading(block),
            None => program.line(inst),
        });
        Site { line, code }
    }

    pub(super) fn conflict(&self, conflict: &Conflict) -> Finding {
        let Conflict { inst, place, lost, by, arrival, is_on_back_edge, reading } = *conflict;
        let program = self.replay.program();
        let phi = if let Arrival::Phi(index) = arrival { Some(index as usize) } else { None };
        let mut site = self.site(inst, phi);
        if arrival == Arrival::Input {
            // An input that no line lists is an input because some line reads it.
            let first_read = reading.map(|it| self.site(it.inst, it.phi).line);
            site.line = self.given.inputs_line.or(first_read).unwrap_or(site.line);
        }
        let (name, at, here) = (program.value(lost), program.loc(place), site.words());
        let other = by.map(|by| program.value(by)).unwrap_or_default();
        let claim = match arrival {
            Arrival::FixedInput | Arrival::Clobber => {
                say!("{} cannot be in {}", name.clone(), at.clone())
            }
            _ => say!("{} and {} cannot share {}", name.clone(), other.clone(), at.clone()),
        };
        let event = match arrival {
            Arrival::Input => say!("both are inputs, and so are live on entry"),
            Arrival::Result | Arrival::Phi(_) => say!("{} writes {}", here, other),
            Arrival::Move => say!("{} moves there before {}", other, here),
            Arrival::Entry => say!("{} is there too from {}", other, here),
            Arrival::FixedInput => say!("{} takes {} for {}", here, at, other),
            Arrival::Clobber => say!("{} clobbers {}", here, at),
        };
        let is_read_later = reading.is_some_and(|it| it.is_next_iteration);
        let next = |is_next| if is_next { " on the next iteration" } else { "" };
        let need = match reading.filter(|_| arrival != Arrival::Input) {
            Some(reading) => {
                let when = next(is_read_later && !is_on_back_edge);
                say!(", while {}{}", self.need(reading, name), when)
            }
            None => Text::default(),
        };
        Finding {
            clash: Some(Clash { inst, place, lost, by }),
            reader: reading.map(|it| it.inst),
            is_next_iteration: is_on_back_edge || is_read_later && arrival != Arrival::Input,
            ..site.finding(say!("{}: {}{}{}.", claim, event, next(is_on_back_edge), need))
        }
    }

    fn need(&self, Reading { inst, phi, .. }: Reading, name: Text) -> Text {
        let program = self.replay.program();
        let ([start, end], block) =
            (program.listing.insts[inst].span, program.function.block_of(inst));
        match start == end && phi.is_none() && program.function.outgoing(block).len() == 0 {
            true => say!("{} is live to the end", name),
            false => say!("{} still needs {}", self.site(inst, phi).words(), name),
        }
    }
}
