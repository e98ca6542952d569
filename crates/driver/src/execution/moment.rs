//! A run at one instant. It can only go forwards, and a clone of it is a checkpoint.

use super::Executable;
use regscope_core::{Loc, Value};
use regscope_ir::interp::{Interpreter, Status};
use regscope_ir::{BlockId, Diagnostic};
use regscope_trace::Origin;

/// Of what the program prints, at least the last this many bytes are kept.
const OUTPUT_BYTES: usize = 16 << 10;
/// Constructors run before the first line, all at once.
const MOST_STEPS_TO_START: u64 = 5_000_000;

#[derive(Clone)]
pub(super) struct Moment<'a> {
    executable: &'a Executable,
    pub interpreter: Interpreter<'a>,
    /// How many lines have run, or have begun a call of the watched function.
    pub steps: u64,
    /// Whether it stands before a line, and not within one.
    pub is_at_rest: bool,
    pub calls: Vec<Call>,
    pub last_line: Option<usize>,
    /// How often each line has run.
    pub runs: Vec<u64>,
    pub output: Vec<u8>,
    pub has_dropped_output: bool,
    pub outcome: Option<Result<Option<u64>, Diagnostic>>,
}

/// One call of the watched function.
#[derive(Clone)]
pub(super) struct Call {
    depth: usize,
    pub line: Option<usize>,
    /// The values that each of the executable's places holds, newest last. After a copy that
    /// needed no instruction there are several.
    pub names: Vec<Vec<Value>>,
}

impl<'a> Moment<'a> {
    pub fn start(executable: &'a Executable, interpreter: Interpreter<'a>) -> Self {
        let mut moment = Self {
            executable,
            interpreter,
            steps: 0,
            is_at_rest: false,
            calls: Vec::new(),
            last_line: None,
            runs: vec![0; executable.lines.len()],
            output: Vec::new(),
            has_dropped_output: false,
            outcome: None,
        };
        moment.arrive();
        while !moment.is_at_rest {
            moment.tick();
            if !moment.is_at_rest && moment.interpreter.steps() == MOST_STEPS_TO_START {
                let why = "the program's constructors take too long to be run here";
                let span = moment.interpreter.frame().function.span;
                (moment.outcome, moment.is_at_rest) = (Some(Err(Diagnostic::new(span, why))), true);
            }
        }
        moment
    }

    pub fn is_in_watched_function(&self) -> bool {
        let watched = &self.executable.module.functions[self.executable.function];
        std::ptr::eq(self.interpreter.frame().function, watched)
    }

    /// Runs one instruction of the simulation, which may be only part of a line.
    pub fn tick(&mut self) {
        if std::mem::take(&mut self.is_at_rest) {
            self.steps += 1;
            self.last_line = self.calls.last().and_then(|call| call.line);
            self.last_line.into_iter().for_each(|line| self.runs[line] += 1);
        }
        match self.interpreter.step(&mut self.output) {
            Ok(Status::Running) => self.arrive(),
            Ok(Status::Finished(result)) => self.outcome = Some(Ok(result)),
            Err(fault) => self.outcome = Some(Err(fault)),
        }
        self.is_at_rest |= self.outcome.is_some();
        if self.output.len() > 2 * OUTPUT_BYTES {
            self.output.drain(..self.output.len() - OUTPUT_BYTES);
            self.has_dropped_output = true;
        }
    }

    fn arrive(&mut self) {
        if !self.is_in_watched_function() {
            return;
        }
        let (frame, depth) = (self.interpreter.frame(), self.interpreter.callers().len());
        let is_entry = (frame.block, frame.position()) == (BlockId::ENTRY, 0);
        while self.calls.pop_if(|call| call.depth + usize::from(is_entry) > depth).is_some() {}
        if is_entry {
            let names = vec![Vec::new(); self.executable.places.len()];
            self.calls.push(Call { depth, line: None, names });
        }
        let stop = &self.executable.stops[frame.block.index()][frame.position()];
        let Some(call) = self.calls.last_mut() else { return };
        if stop.line.is_some() || !stop.renames.is_empty() {
            call.finish_line(self.executable);
            stop.renames.iter().for_each(|&(at, value)| call.define(self.executable, at, value));
            (call.line, self.is_at_rest) = (stop.line, stop.line.is_some());
        }
    }
}

impl Call {
    fn finish_line(&mut self, executable: &Executable) {
        let Some(line) = self.line else { return };
        if let Origin::Inserted(index, _) = executable.lines[line].origin {
            let edit = executable.replay.trace().result.edits[index];
            let (to, from) = (executable.place(edit.to), executable.place(edit.from));
            match (to, from) {
                (Some(to), Some(from)) if edit.swap => self.names.swap(to, from),
                (Some(to), Some(from)) => self.names[to] = self.names[from].clone(),
                (Some(to), None) => self.names[to] = edit.value.into_iter().collect(),
                (None, _) => {}
            }
        }
        for (at, value) in executable.results(line) {
            executable.place(at).into_iter().for_each(|place| self.names[place].clear());
            self.define(executable, at, value);
        }
    }

    /// Any other place with this name holds a stale value from now on.
    fn define(&mut self, executable: &Executable, at: Loc, value: Value) {
        self.names.iter_mut().for_each(|names| names.retain(|&name| name != value));
        executable.place(at).into_iter().for_each(|place| self.names[place].push(value));
    }
}

impl Executable {
    fn place(&self, at: Loc) -> Option<usize> {
        self.places.binary_search_by_key(&at, |&(place, _)| place).ok()
    }

    /// What one of the program's own lines defines.
    pub(super) fn results(&self, line: usize) -> impl Iterator<Item = (Loc, Value)> {
        let trace = self.replay.trace();
        let (operands, places) = match self.lines[line].origin {
            Origin::Label(inst) | Origin::Inst(inst) => {
                (trace.function.operands(inst), trace.result.places(&trace.function, inst))
            }
            _ => Default::default(),
        };
        let results = operands.iter().zip(places).filter(|(operand, _)| operand.is_def());
        results.map(|(operand, &at)| (at, operand.value))
    }
}
