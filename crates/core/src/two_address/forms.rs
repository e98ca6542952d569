//! Changes to the current instruction itself: three addresses, an unfolded load, or the copy.

use super::deaths::Mention;
use super::{Ending, Form, Node, Reason, TwoAddress, Verdict};
use crate::index::Span;
use crate::{Access, Constraint, Operand, ValueInfo};

impl TwoAddress<'_> {
    /// Gives the current instruction another form, in which no input is tied as yet.
    pub(super) fn reshape(&mut self, form: Form) -> &mut [Mention] {
        let top = self.pending.len() - 1;
        self.pending[top].form = form;
        let mentions = &mut self.deaths.mentions[self.pending[top].mentions.range()];
        for Mention { operand, .. } in mentions.iter_mut() {
            if operand.constraint == Constraint::Tied {
                operand.constraint = Constraint::Reg;
            }
        }
        mentions
    }

    pub(super) fn convert(&mut self) -> Verdict {
        let (node, tied) = (self.current(), self.mention(1));
        let is_literal = |mention: &Mention| self.output.info(mention.operand.value).is_literal();
        if !self.properties(node).has_three_address_form
            || self.mentions(node).iter().any(is_literal)
        {
            return Err(Reason::NoSuchForm);
        }
        let (b, history) = (tied.operand.value, self.output.history(tied.operand.value));
        let reason = match history.origin.zip(self.deaths.targets[node.inst]) {
            _ if !tied.dies || history.is_shared => Reason::Survives(b),
            Some((origin, target)) if origin != target => Reason::WrongOrigin { origin, target },
            _ => return Err(Reason::Dies(b)),
        };
        let mentions = self.reshape(Form::ThreeAddress);
        mentions.iter_mut().for_each(|mention| mention.operand.constraint = Constraint::Reg);
        mentions[0].operand.access = Access::Def;
        Ok(((), reason))
    }

    /// The loaded value dies at once, so it is the better one to overwrite.
    pub(super) fn unfold(&mut self) -> Verdict {
        let (node, result, tied) = (self.current(), self.mention(0), self.mention(1));
        if !self.properties(node).has_folded_load {
            return Err(Reason::NoSuchForm);
        }
        let (info, b) = (self.output.info(result.operand.value), tied.operand.value);
        if self.output.info(b).is_constant() {
            return Err(Reason::NothingToGain);
        }
        let loaded = self.output.add_value(ValueInfo::variable(info.class, info.size));
        self.reshape(Form::Unfolded)[1] =
            Mention { operand: Operand::write(loaded, Constraint::Reg), dies: false };
        let address = Span { start: node.mentions.start + 1, ..node.mentions };
        self.write(Node { form: Form::Load, mentions: address, ..node });
        let mentions = self.add_mentions([
            result,
            Mention { operand: Operand::read(loaded, Constraint::Tied), dies: true },
            Mention { operand: Operand::read(b, Constraint::Any), ..tied },
        ]);
        let top = self.pending.len() - 1;
        self.pending[top].mentions = mentions;
        Ok(((), Reason::Survives(b)))
    }

    /// Writes out `a = b; a = a op c`.
    pub(super) fn copy_input(&mut self) -> Ending {
        let (node, result, tied) = (self.current(), self.mention(0), self.mention(1));
        let (a, source) = (result.operand.value, tied.operand.value);
        let reads_result = self.mentions(node)[2..].iter().any(|input| input.operand.value == a);
        if a == source || reads_result || self.output.info(a).size != self.output.info(source).size
        {
            self.retire();
            return if a == source { Ending::NoCopy } else { Ending::Tie { source } };
        }
        let mut is_read_again = false;
        for input in &mut self.deaths.mentions[node.mentions.range()][1..] {
            let Operand { value, access, constraint } = input.operand;
            let can_switch = constraint == Constraint::Tied
                || access == Access::Use && !input.operand.is_moved();
            if value == source && can_switch {
                *input = Mention { operand: Operand::read(a, Constraint::Tied), dies: true };
            }
            is_read_again |= value == source && !can_switch;
        }
        let dies = tied.dies && !is_read_again;
        let mentions = self.add_mentions([result, Mention { dies, ..tied }]);
        self.write(Node { form: Form::Copy, mentions, ..node });
        self.retire();
        Ending::Copy { source, dies }
    }

    fn add_mentions<const N: usize>(&mut self, mentions: [Mention; N]) -> Span {
        self.deaths.mentions.extend(mentions);
        Span::new(self.deaths.mentions.len() - N, self.deaths.mentions.len())
    }
}
