//! The last phase: turns the moves at each point into inserted instructions, one at a step.

use super::transfers::Transfers;
use super::{CopyRule, Move, ParallelCopy, Placement};
use crate::analysis::Facts;
use crate::sort::Arrange;
use crate::{
    Allocation, Choice, Decision, Id, Loc, Observer, PerReg, Pieces, Point, Pos, Refusal, RegSet,
    Value, reservations,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Copies {
    transfers: Transfers,
    copy: ParallelCopy,
    busy: BusyRegisters,
    /// Whether the pieces may be wrong, and so ask for two moves to one place.
    pub may_clash: bool,
}

impl Copies {
    pub fn start(
        &mut self,
        facts: Facts,
        placement: &Placement,
        stores: &[(Point, Value)],
        allocation: &mut Allocation,
    ) {
        placement.locate_operands(facts, &mut allocation.operands);
        self.transfers.start(facts, placement, stores, &mut allocation.operands);
        self.copy.forget_frame();
        (self.busy.is_built, self.busy.latest) = (false, None);
        self.may_clash = false;
    }

    /// Announces one parallel copy, or inserts one instruction. Gives `false` at the end.
    #[inline]
    pub fn step(
        &mut self,
        facts: Facts,
        pieces: &Pieces,
        placement: &Placement,
        allocation: &mut Allocation,
        observer: &mut impl Observer,
    ) -> bool {
        if self.copy.is_done() {
            let Some(point) = self.transfers.advance(facts, placement) else {
                return false;
            };
            if self.may_clash {
                drop_clashes(&mut self.transfers.moves);
            }
            let moves = &self.transfers.moves;
            if let [lone] = moves[..]
                && let Some(edit) = lone.as_edit(point)
            {
                allocation.edits.push(edit);
                observer.decided(|| Decision::Edit { edit, rule: CopyRule::Ready });
            } else {
                self.copy.start(point, moves);
                observer.decided(|| Decision::ParallelCopy { point, moves: moves.clone() });
            }
            return true;
        }
        let in_use = |point| self.busy.after(point, facts, pieces);
        let (edit, rule) = self.copy.step(facts.machine, allocation, in_use);
        observer.decided(|| Decision::Edit { edit, rule });
        true
    }

    /// Whether a parallel copy has been announced, and has moves left.
    pub fn is_under_way(&self) -> bool {
        !self.copy.is_done()
    }

    /// Inserts the instruction that `choice` asks for, in the copy that is under way.
    #[cold]
    pub fn obey(
        &mut self,
        facts: Facts,
        pieces: &Pieces,
        allocation: &mut Allocation,
        choice: Choice,
    ) -> Result<Decision, Refusal> {
        let in_use = self.busy.after(self.copy.point(), facts, pieces);
        let (edit, rule) = self.copy.obey(choice, facts.machine, allocation, in_use)?;
        Ok(Decision::Edit { edit, rule })
    }
}

/// Keeps one move to each place, and one kind of value from each. The checker will notice the loss.
#[cold]
fn drop_clashes(moves: &mut Vec<Move>) {
    moves.arrange_by_key(|wanted| wanted.to);
    moves.dedup_by_key(|wanted| wanted.to);
    moves.arrange_by_key(|wanted| wanted.from);
    let kind = |wanted: &Move| (wanted.info.class, wanted.info.size);
    moves.dedup_by(|a, b| a.from == b.from && a.from != Loc::Constant && kind(a) != kind(b));
}

/// For each register, a bit for each instruction that starts with a live value in it.
/// Few functions ever need a scratch register, so this is built on first use.
#[derive(Clone, Debug, Default)]
struct BusyRegisters {
    bits: PerReg<Vec<u64>>,
    is_built: bool,
    /// The last point asked about, and the answer: a long copy asks again for each of its moves.
    latest: Option<(Point, RegSet)>,
}

impl BusyRegisters {
    /// The registers that hold a live value once the moves at `point` are done.
    fn after(&mut self, point: Point, facts: Facts, pieces: &Pieces) -> RegSet {
        if let Some((_, busy)) = self.latest.filter(|latest| latest.0 == point) {
            return busy;
        }
        if !std::mem::replace(&mut self.is_built, true) {
            self.build(facts, pieces);
        }
        let (inst, fixed_inputs) = match point {
            Point::Before(inst) => (inst, reservations(facts.function, inst)[0].regs),
            Point::Edge(edge) => (facts.function.label(facts.function.target(edge)), RegSet::EMPTY),
        };
        let (word, bit) = (inst.index() / 64, inst.index() % 64);
        let holding = facts.machine.allocatable.filter(|reg| self.bits[reg][word] >> bit & 1 != 0);
        self.latest.insert((point, fixed_inputs | holding)).1
    }

    fn build(&mut self, facts: Facts, pieces: &Pieces) {
        for reg in facts.machine.allocatable.iter() {
            self.bits[reg].clear();
            self.bits[reg].resize(facts.function.insts().len() / 64 + 1, 0);
        }
        let first_from = |pos: Pos| pos.inst().index() + usize::from(pos.is_mid_instruction());
        for piece in pieces.all().iter() {
            let reg = piece.place.reg().filter(|&reg| facts.machine.allocatable.contains(reg));
            let Some(reg) = reg else { continue };
            for range in piece.span.clip(facts.intervals.ranges(piece.value)) {
                set_bits(&mut self.bits[reg], first_from(range.start), first_from(range.end));
            }
        }
    }
}

fn set_bits(words: &mut [u64], start: usize, end: usize) {
    for (index, word) in words.iter_mut().enumerate().take(end / 64 + 1).skip(start / 64) {
        let from_start = if index == start / 64 { u64::MAX << (start % 64) } else { u64::MAX };
        let before_end = if index == end / 64 { (1 << (end % 64)) - 1 } else { u64::MAX };
        *word |= from_start & before_end;
    }
}
