//! Records a trace, as many steps at a time as the caller has time for.

use crate::code::describe;
use crate::{MachineCode, Unit};
use regscope_core::{Allocation, Allocator, Error, Recorder, Refusal};
use regscope_ir::Diagnostic;
use regscope_trace::{Options, Target, Trace, VERSION};
use std::borrow::Cow;

pub struct Recording {
    /// All but its events and its result.
    trace: Trace,
    allocator: Allocator,
    recorder: Recorder,
    refusal: Option<Refusal>,
}

impl Unit {
    pub fn record(&self, function: usize, options: &Options) -> Result<Recording, Diagnostic> {
        let mut recorder = Recorder::default();
        let code = self.prepare(function, options, &mut recorder)?;
        let mut recording = self.start_recording(&code, options);
        recording.trace.listing.drafts = code.drafts(&recorder.events);
        Ok(Recording { recorder, ..recording })
    }

    /// As [`Self::record`], but gives nothing if that needs SSA construction, x86-64 or the
    /// two-address pass. The page can then fetch those later.
    pub fn record_plain(
        &self,
        function: usize,
        options: &Options,
    ) -> Result<Option<Recording>, Diagnostic> {
        if options.ssa
            || options.target != Target::Teaching
            || options.has_two_address_instructions()
        {
            return Ok(None);
        }
        let code =
            self.lower_for_teaching(Cow::Borrowed(&self.module.functions[function]), options)?;
        Ok(Some(self.start_recording(&code, options)))
    }

    fn start_recording(&self, code: &MachineCode, options: &Options) -> Recording {
        let mut allocator = Allocator::default();
        allocator.start_with(code.machine, options.allocator, options.settings);
        let trace = self.unallocated(code, options);
        Recording { trace, allocator, recorder: Recorder::default(), refusal: None }
    }

    /// A trace that lacks its events and its result.
    pub(crate) fn unallocated(&self, code: &MachineCode, options: &Options) -> Trace {
        Trace {
            version: VERSION,
            source: self.source(),
            options: options.clone(),
            machine: code.machine,
            listing: code.listing(),
            function: code.lowered.function.clone(),
            given: None,
            events: Vec::new(),
            result: Allocation::default(),
        }
    }

    pub fn trace(&self, function: usize, options: &Options) -> Result<Trace, Diagnostic> {
        self.record(function, options)?.finish()
    }
}

impl Recording {
    /// Makes one decision. Gives `false` when there are none left.
    pub fn step(&mut self) -> Result<bool, Diagnostic> {
        let mut has_stepped = self.work()?;
        while self.allocator.is_mid_step() {
            has_stepped = self.work()?;
        }
        Ok(has_stepped)
    }

    /// As [`Self::step`], but a long decision takes many calls.
    pub fn work(&mut self) -> Result<bool, Diagnostic> {
        let trace = &self.trace;
        let choice = trace.options.choice_at(self.steps() + 1);
        self.allocator.work(&trace.function, choice, &mut self.recorder).map_err(|error| {
            if let Error::Refused(refusal) = error {
                self.refusal = Some(refusal);
            }
            describe(error, trace.program(), trace.machine)
        })
    }

    /// Why a step failed, if that was for an illegal choice.
    pub fn refusal(&self) -> Option<Refusal> {
        self.refusal
    }

    pub fn steps(&self) -> usize {
        self.recorder.events.len()
    }

    pub fn allocator(&self) -> &Allocator {
        &self.allocator
    }

    /// Makes any decisions that are left.
    pub fn finish(mut self) -> Result<Trace, Diagnostic> {
        while self.step()? {}
        let result = self.allocator.allocation().clone();
        Ok(Trace { events: self.recorder.events, result, ..self.trace })
    }
}
