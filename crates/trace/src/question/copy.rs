//! What a parallel copy is asked: which move is safe next, or how to open a cycle.

use super::{Answer, MOST_ANSWERS, Question};
use crate::State;
use crate::text::say;
use regscope_core::{Choice, CopyRule, Edit, Loc, Move, Refusal};

impl State<'_> {
    pub(super) fn copy_question(self, edit: &Edit, rule: CopyRule) -> Option<Question> {
        let (program, copy) = (self.program(), self.current_copy()?);
        let earlier = &copy.edits[..self.step - copy.first_step - 1];
        // Borrowing a register adds moves of its own, which are no fair thing to ask about.
        if earlier.iter().any(|&(_, rule)| rule == CopyRule::Park) {
            return None;
        }
        let mut left = copy.moves.to_vec();
        earlier.iter().for_each(|(edit, rule)| strike_off(&mut left, edit, *rule));
        let reader_of = |place: Loc| left.iter().find(|other| other.from == place);
        let is_staged = |it: &&Move| {
            it.to.is_memory() && Some(it.value) == edit.value && reader_of(it.to).is_none()
        };
        let taken = match rule {
            _ if left.len() < 2 => return None,
            CopyRule::Ready => Choice::Fill(edit.to),
            CopyRule::Stage => Choice::Fill(left.iter().find(is_staged)?.to),
            CopyRule::Exchange => Choice::Exchange,
            CopyRule::Save => Choice::Save,
            CopyRule::Park | CopyRule::Restore | CopyRule::Given => return None,
        };

        let fill = |wanted: &Move| {
            let from = program.source_of(Some(wanted.value), wanted.from);
            let label = say!("{} = {}", program.loc(wanted.to), from).as_code();
            let objection = reader_of(wanted.to).map(|reader| {
                program.refusal(Refusal::Overwrites { place: wanted.to, value: Some(reader.value) })
            });
            Answer::new(Choice::Fill(wanted.to), label, objection)
        };
        let offered = (left.iter().enumerate())
            .filter(|&(index, it)| index < MOST_ANSWERS || taken == Choice::Fill(it.to));
        let mut answers: Vec<_> = offered.map(|(_, wanted)| fill(wanted)).collect();

        let (blocked, ready): (Vec<&Move>, Vec<_>) =
            left.iter().partition(|it| reader_of(it.to).is_some());
        let can_wait = |it: &&Move| {
            let is_load = it.to.reg().is_some() && it.from.reg().is_none();
            is_load && left.iter().all(|other| other.to != it.from)
        };
        let too_soon =
            (blocked.is_empty() || !ready.iter().all(can_wait)).then_some(Refusal::NotStuck);
        let exchangeable = self.replay.trace().machine.exchangeable;
        let can_swap = |at: Loc| at.reg().is_some_and(|reg| exchangeable.contains(reg));
        let has_pair = blocked.iter().any(|it| can_swap(it.to) && can_swap(it.from));
        let no_exchange = too_soon.or((!has_pair).then_some(Refusal::NoExchange));
        for (choice, label, refusal) in [
            (Choice::Exchange, "exchange two registers", no_exchange),
            (Choice::Save, "save one value aside", too_soon),
        ] {
            answers.push(Answer::new(choice, label.into(), refusal.map(|it| program.refusal(it))));
        }
        let given = say!("These moves must act as if made at once, {}.", program.point(edit.point));
        let question = Question::new(say!("What is safe to do next?"), answers, taken);
        let left_out = (left.len() + 2).saturating_sub(question.answers.len());
        Some(Question { givens: vec![given], left_out, ..question })
    }
}

/// Removes the moves that `edit` makes, and has the others read from where their values now are.
fn strike_off(left: &mut Vec<Move>, edit: &Edit, rule: CopyRule) {
    left.retain(|wanted| rule != CopyRule::Ready || wanted.to != edit.to);
    if edit.from == Loc::Constant {
        let is_staged = |it: &&mut Move| {
            it.from == Loc::Constant && it.to.is_memory() && Some(it.value) == edit.value
        };
        let staged = left.iter_mut().find(is_staged).filter(|_| rule == CopyRule::Stage);
        return staged.into_iter().for_each(|wanted| wanted.from = edit.to);
    }
    for wanted in left.iter_mut() {
        if wanted.from == edit.from && (edit.to.reg().is_some() || rule != CopyRule::Ready) {
            wanted.from = edit.to;
        } else if wanted.from == edit.to && edit.swap {
            wanted.from = edit.from;
        }
    }
    left.retain(|wanted| wanted.from != wanted.to);
}
