//! Puts a lowered function through the two-address pass, and keeps its text in step.

use crate::any_op::AnyOp;
use crate::{MachineCode, Unit};
use regscope_core::{Decision, Event, Form, IndexVec, Inst, Observer, Properties, TwoAddress};
use regscope_ir::lower::{Kind, Lowered, LoweredValue, MachineOp};
use regscope_ir::{Diagnostic, Span};
use regscope_trace::{DraftText, Options};
use std::collections::BTreeSet;

type Insts = IndexVec<Inst, (Kind<AnyOp>, Span)>;

/// What the pass did, beyond the new function.
#[derive(Default)]
pub(crate) struct Rewriting {
    pub steps: usize,
    given: Insts,
    sources: IndexVec<Inst, (Inst, Form)>,
}

impl Unit {
    /// The function as the allocator gets it: lowered and, if the machine has ties, rewritten.
    pub fn prepare(
        &self,
        function: usize,
        options: &Options,
        observer: &mut impl Observer,
    ) -> Result<MachineCode<'_>, Diagnostic> {
        let mut code = self.lower(function, options)?;
        code.rewrite_ties(options, observer)?;
        Ok(code)
    }
}

impl MachineCode<'_> {
    /// Runs the two-address pass on a function that has just been lowered, if the machine has ties.
    pub fn rewrite_ties(
        &mut self,
        options: &Options,
        observer: &mut impl Observer,
    ) -> Result<(), Diagnostic> {
        if !options.has_two_address_instructions() {
            return Ok(());
        }
        let Lowered { function, values, insts } = &mut self.lowered;
        let properties = |inst| match &insts[inst].0 {
            Kind::Op(op) => op.properties(),
            _ => Properties::default(),
        };
        let mut pass = TwoAddress::new(function, &properties, &options.switched_off);
        let steps = std::iter::from_fn(|| pass.step(observer).then_some(())).count();
        let rewritten = pass.finish().map_err(|error| {
            Diagnostic::new(self.source.span, format!("the two-address pass has a bug: {error}"))
        })?;
        for &(inst, _) in rewritten.sources.iter().filter(|source| source.1 == Form::Load) {
            let ty = values[function.operands(inst)[0].value].ty;
            values.push(LoweredValue { ty, variable: None, constant: None });
        }
        let new =
            rewritten.sources.iter().map(|&(inst, form)| in_form(insts, inst, form)).collect();
        let given = std::mem::replace(insts, new);
        *function = rewritten.function;
        self.rewriting = Rewriting { steps, given, sources: rewritten.sources };
        Ok(())
    }

    /// How to write each version of an instruction that the pass's steps show.
    pub(crate) fn drafts(&self, events: &[Event]) -> Vec<DraftText> {
        let Rewriting { given, sources, .. } = &self.rewriting;
        let mut rows = IndexVec::<Inst, _>::filled(given.len(), Inst(0));
        sources.entries().for_each(|(row, &(inst, _))| rows[inst] = row);
        let mut shown = BTreeSet::new();
        for event in events {
            let Decision::Tie(step) = &event.decision else { continue };
            shown.extend(
                step.before.iter().chain(&step.after).map(|draft| (draft.inst, draft.form)),
            );
        }
        let text = |(inst, form)| {
            let (row, (kind, _)) = (rows[inst], in_form(given, inst, form));
            DraftText { inst, form, row, template: self.template(&kind, row) }
        };
        shown.into_iter().map(text).collect()
    }
}

fn in_form(given: &Insts, inst: Inst, form: Form) -> (Kind<AnyOp>, Span) {
    match (&given[inst], form) {
        ((_, span), Form::Copy) => (Kind::Copy, *span),
        ((Kind::Op(op), span), _) => (Kind::Op(op.in_form(form)), *span),
        (other, _) => other.clone(),
    }
}
