//! The scan's last steps, which keep moves out of loops that other code interrupts.
//!
//! The scan goes by position, so a value may lose its register in code that only lies between a
//! loop's blocks. The loop would then put it back in every iteration. If the loop never uses the
//! value, one step sends it to memory for all of the loop's blocks.

use crate::analysis::{Facts, ScatteredLoop};
use crate::{Choice, Decision, Error, Id, Observer, PieceId, Pieces, Place, Range, Refusal};

#[derive(Clone, Debug, Default)]
pub(super) struct IdleValues {
    /// The pieces before this one have been looked at.
    next: usize,
}

impl IdleValues {
    /// Mends one value in one loop. Gives `false` when none is left.
    pub fn step(
        &mut self,
        facts: &Facts,
        pieces: &mut Pieces,
        choice: Option<Choice>,
        observer: &mut impl Observer,
    ) -> Result<bool, Error> {
        let Some((mut piece, scattered)) = self.find(facts, pieces) else { return Ok(false) };
        if choice.is_some() {
            return Err(Refusal::NotAnAlternative.into());
        }
        let parts: Vec<_> = parts_within(pieces, piece, facts.loops.runs(scattered)).collect();
        for (range, _) in parts.into_iter().filter(|&(_, place)| place != Place::Memory) {
            piece = pieces.carve(piece, range, Place::Memory, facts.intervals, observer);
        }
        let (value, header) = (pieces[piece].value, scattered.header);
        observer.decided(|| Decision::Idle { value, header });
        Ok(true)
    }

    /// A piece that a loop starts in and outlasts, whose value the loop only moves about.
    fn find<'a>(
        &mut self,
        facts: &Facts<'a>,
        pieces: &Pieces,
    ) -> Option<(PieceId, &'a ScatteredLoop)> {
        let loops = facts.loops.scattered();
        while !loops.is_empty() && self.next < pieces.all().len() {
            let piece = PieceId::new(self.next);
            if pieces.has_tail(piece) {
                let span = pieces[piece].span;
                let ahead = &loops[loops.partition_point(|it| it.extent.start < span.start)..];
                let mut starting = ahead.iter().take_while(|it| it.extent.start < span.end);
                let found = starting
                    .find(|it| it.extent.end > span.end && is_only_moved(facts, pieces, piece, it));
                if let Some(found) = found {
                    return Some((piece, found));
                }
            }
            self.next += 1;
        }
        None
    }
}

fn is_only_moved(facts: &Facts, pieces: &Pieces, first: PieceId, within: &ScatteredLoop) -> bool {
    let (value, runs) = (pieces[first].value, facts.loops.runs(within));
    facts.is_live_in(within.header, value)
        && runs.iter().all(|&run| facts.mentions.uses_within(value, run).is_empty())
        && parts_within(pieces, first, runs).any(|(_, place)| place != pieces[first].place)
}

/// Where the value is during `runs`, all of which it lives through, from the piece `first` on.
fn parts_within(
    pieces: &Pieces,
    first: PieceId,
    runs: &[Range],
) -> impl Iterator<Item = (Range, Place)> {
    let end = runs[runs.len() - 1].end;
    let later = pieces.starting_with(first).take_while(move |piece| piece.span.start < end);
    later.flat_map(|piece| piece.span.clip(runs).map(move |range| (range, piece.place)))
}
