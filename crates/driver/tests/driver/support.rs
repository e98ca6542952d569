use regscope_core::{Allocator, Decision, Figures, ScanDecision, Value};
use regscope_driver::{Engine, Unit};
use regscope_formats::Language;
use regscope_ir::random::{self, Shape};
use regscope_trace::{Options, Replay, State};

pub fn read(text: &str) -> Unit {
    Unit::read(text, Language::Tac).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

pub fn with_regs(regs: u8) -> Options {
    Options { regs, ..Options::default() }
}

pub fn random_unit(seed: u64, shape: &Shape) -> Unit {
    read(&random::program(seed, shape).to_string())
}

/// Asserts that the allocated program prints and returns what its source does, and gives that.
pub fn agree(unit: &Unit, options: &Options, args: &[&str]) -> String {
    let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
    let [source, allocated] = [Engine::Source, Engine::Allocated].map(|engine| {
        let mut output = Vec::new();
        let result = unit.run(unit.function(None).unwrap(), options, engine, &args, &mut output);
        let result = result
            .unwrap_or_else(|error| panic!("{engine:?}, {options:?}: {error}\n{}", unit.text));
        (String::from_utf8(output).unwrap(), result)
    });
    assert_eq!(source, allocated, "{options:?}\n{}", unit.text);
    source.0
}

/// An allocation that has passed the checker and run as its source does.
pub struct Case {
    pub replay: Replay,
    pub figures: Figures,
}

pub fn case(text: &str, regs: u8, args: &[&str]) -> Case {
    let (unit, options) = (read(text), with_regs(regs));
    agree(&unit, &options, args);
    let main = unit.function(None).unwrap();
    let figures =
        unit.allocate(main, &options, &mut Allocator::default()).unwrap().report().figures;
    Case { replay: Replay::new(unit.trace(main, &options).unwrap()).unwrap(), figures }
}

impl Case {
    pub fn value(&self, name: &str) -> Value {
        let mut values = self.replay.trace().listing.values.entries();
        values.find(|(_, text)| text.name == name).unwrap_or_else(|| panic!("no value {name}")).0
    }

    pub fn states(&self) -> impl Iterator<Item = State<'_>> {
        (1..=self.replay.steps()).map(|step| self.replay.at(step))
    }

    /// The step that gives the value's first piece its place.
    pub fn turn_of(&self, name: &str) -> (State<'_>, &ScanDecision) {
        let turn = self.states().find_map(|state| match state.decision()? {
            Decision::Scan(scan) if scan.piece.0 == self.value(name).0 => Some((state, &**scan)),
            _ => None,
        });
        turn.unwrap()
    }

    /// The inserted instructions, each with its place.
    pub fn inserted(&self) -> Vec<String> {
        let program = self.replay.program();
        let edits = self.replay.trace().result.edits.iter();
        edits.map(|edit| format!("{} {}", program.edit(edit), program.point(edit.point))).collect()
    }
}
