//! Turns locations that someone else chose, by name, into a trace that can be drawn and judged.

mod as_written;
mod moves;
mod places;
mod stays;

pub(crate) use places::{MEMORY, slot_number};
pub(crate) use stays::{MOST_PLACES, too_many_places};

use crate::answer::{Answer, WrittenMove};
use crate::code::describe;
use crate::{MachineCode, Slip, Unit};
use regscope_core::{Allocator, Error, Judgement, Recorder, Unobserved, Value};
use regscope_ir::{Diagnostic, Span};
use regscope_trace::{Given, Lines, Locations, Options, Trace};

/// Locations that fit their program, and what came of judging them.
pub(crate) struct Assignment {
    /// It lacks its events and its result, and what is given.
    trace: Trace,
    pub given: Given,
    judgement: Judgement,
    allocator: Allocator,
}

impl Unit {
    /// The trace of putting each variable where `locations` say, with the moves that this calls
    /// for. Conflicts are no error: they are the verdict of the trace's replay.
    pub fn assign(
        &self,
        function: usize,
        options: &Options,
        locations: &Locations,
    ) -> Result<Trace, Diagnostic> {
        let answer = Answer { locations: locations.clone(), ..Answer::default() };
        let assignment = self.assignment(function, options, &answer)?;
        assignment.map_err(|slip| Diagnostic::new(Span::default(), slip.to_string()))?.complete()
    }

    /// Tells a fault in the program, which is the outer error, from one in the answer.
    pub(crate) fn assignment(
        &self,
        function: usize,
        options: &Options,
        answer: &Answer,
    ) -> Result<Result<Assignment, Slip>, Diagnostic> {
        let rewritten = self.judge(function, options, answer)?;
        let conflicts = |it: &Assignment| it.judgement.conflicts.len();
        let most = rewritten.as_ref().map_or(0, conflicts);
        if most == 0 || !options.has_two_address_instructions() {
            return Ok(rewritten);
        }
        let (unit, options) = self.as_written(function, options, &answer.locations);
        match unit.judge(function, &options, answer)? {
            Ok(as_written) if conflicts(&as_written) < most => Ok(Ok(as_written)),
            _ => Ok(rewritten),
        }
    }

    fn judge(
        &self,
        function: usize,
        options: &Options,
        answer: &Answer,
    ) -> Result<Result<Assignment, Slip>, Diagnostic> {
        let code = self.prepare(function, options, &mut Unobserved)?;
        let trace = self.unallocated(&code, options);
        let lines = trace.source.lines();
        let (stays, unplaced) = match stays::read(&code, &trace, &lines, answer) {
            Ok(read) => read,
            Err(slip) => return Ok(Err(slip)),
        };
        let mut allocator = Allocator::default();
        let judgement = allocator
            .judge(&trace.function, trace.machine, &stays, options.settings.copies_interfere)
            .map_err(|error| failure(error, &trace))?;
        let is_live = |&value: &Value| allocator.ranges(value).is_some_and(|all| !all.is_empty());
        let missing = unplaced.into_iter().filter(is_live);
        let missing: Vec<_> = missing.map(|it| trace.program().value(it).to_string()).collect();
        if !missing.is_empty() {
            return Ok(Err(Slip::Missing(missing)));
        }
        if judgement.is_cut_short && judgement.conflicts.is_empty() {
            return Ok(Err(Slip::on_line(None, Given::TOO_INTRICATE.into())));
        }
        let given = Given { stays, ..self.unlisted_lines(&code, &lines) };
        Ok(Ok(Assignment { trace, given, judgement, allocator }))
    }

    /// Where the source has what is no instruction.
    fn unlisted_lines(&self, MachineCode { source, .. }: &MachineCode, lines: &Lines) -> Given {
        let of_block = |block: &regscope_ir::Block| {
            let span = |own: Span| if own.range().is_empty() { block.span } else { own };
            block.phis.iter().map(|phi| lines.of(span(phi.span).start)).collect()
        };
        let lists_inputs = |line: &str| {
            let line = line.split('#').next().unwrap_or_default().to_lowercase();
            let line = line.replace([' ', '-', '_'], "");
            ["livein", "liveonentry", "liveatentry", "in={"].iter().any(|it| line.contains(it))
        };
        let inputs_line = match source.fragment {
            true => {
                (1..).zip(self.text.lines()).find(|(_, line)| lists_inputs(line)).map(|it| it.0)
            }
            false => Some(lines.of(source.span.start)),
        };
        let phi_lines = source.blocks.iter().map(of_block).collect();
        Given { phi_lines, inputs_line, ..Given::default() }
    }
}

impl Assignment {
    pub fn has_conflicts(&self) -> bool {
        !self.judgement.conflicts.is_empty()
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    pub fn add_moves(&mut self, written: &[WrittenMove]) -> Result<(), Slip> {
        self.given.moves = moves::read(&self.trace, written)?;
        Ok(())
    }

    /// Adds the stores, reloads and moves.
    pub fn complete(self) -> Result<Trace, Diagnostic> {
        let is_right = !self.has_conflicts();
        let Self { mut trace, given, judgement, mut allocator } = self;
        if judgement.has_sharing {
            trace.function.keep_copied_constants();
        }
        let mut recorder = Recorder::default();
        allocator
            .complete(&trace.function, trace.machine, &given.stays, is_right, &mut recorder)
            .map_err(|error| failure(error, &trace))?;
        (trace.events, trace.result) = (recorder.events, allocator.allocation().clone());
        moves::adopt(&mut trace, &given, &allocator);
        Ok(Trace { given: Some(given), ..trace })
    }
}

fn failure(error: Error, trace: &Trace) -> Diagnostic {
    describe(error, trace.program(), trace.machine)
}
