use regscope_core::{Algorithm, Allocator, Decision, Figures, Interference, ScanDecision, Value};
use regscope_driver::{Engine, Unit};
use regscope_formats::Language;
use regscope_ir::random::{self, Shape};
use regscope_trace::{GraphView, Options, Replay, State, Target};

pub fn read(text: &str) -> Unit {
    Unit::read(text, Language::Tac).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

pub fn with_regs(regs: u8) -> Options {
    Options { regs, ..Options::default() }
}

pub fn on_x64(regs: u8) -> Options {
    Options { target: Target::X86_64, ..with_regs(regs) }
}

pub fn random_unit(seed: u64, shape: &Shape) -> Unit {
    read(&random::program(seed, shape).to_string())
}

/// Asserts that the allocated program prints and returns what its source does, and gives that.
/// Code for x86-64 is also run natively, on a host that can.
pub fn agree(unit: &Unit, options: &Options, args: &[&str]) -> String {
    let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
    let run = |engine| {
        let mut output = Vec::new();
        let result = unit.run(unit.function(None).unwrap(), options, engine, &args, &mut output);
        let result = result
            .unwrap_or_else(|error| panic!("{engine:?}, {options:?}: {error}\n{}", unit.text));
        (String::from_utf8(output).unwrap(), result)
    };
    let source = run(Engine::Source);
    assert_eq!(source, run(Engine::Allocated), "{options:?}\n{}", unit.text);
    if options.target == Target::X86_64 && cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        assert_eq!(source, run(Engine::Native), "natively, {options:?}\n{}", unit.text);
    }
    source.0
}

/// An allocation that has passed the checker and run as its source does.
pub struct Case {
    pub replay: Replay,
    pub figures: Figures,
}

pub fn case(text: &str, regs: u8, args: &[&str]) -> Case {
    case_with(text, with_regs(regs), args)
}

pub fn using(allocator: Algorithm, regs: u8) -> Options {
    Options { allocator, ..with_regs(regs) }
}

/// Why the program cannot be allocated.
pub fn refusal(text: &str, options: &Options) -> String {
    read(text).trace(0, options).expect_err("it was allocated").message
}

pub fn case_with(text: &str, options: Options, args: &[&str]) -> Case {
    let unit = read(text);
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

    pub fn last(&self) -> State<'_> {
        self.replay.at(self.replay.steps())
    }

    /// Where each of the named values starts its life, in the end.
    pub fn places(&self, names: &str) -> String {
        let place = |name| {
            let value = self.value(name);
            self.replay
                .program()
                .loc_name(self.last().loc(value, self.replay.span(value).start).unwrap())
        };
        names.split(' ').map(place).collect::<Vec<_>>().join(" ")
    }

    pub fn spilled(&self) -> Vec<String> {
        let spilled = self.replay.trace().result.spilled.iter();
        spilled.map(|&value| self.replay.program().value(value).to_string()).collect()
    }

    /// The graph as round `round` builds it, counting from one.
    pub fn graph(&self, round: usize) -> GraphView<'_> {
        self.replay.at(self.replay.rounds()[round - 1]).graph().unwrap()
    }

    /// That graph's edges, as sorted pairs of names.
    pub fn edges(&self, round: usize) -> String {
        let graph = self.graph(round);
        let pair = |edge: &Interference| {
            let mut names = [edge.0, edge.1].map(|end| graph.own_name(end).to_string());
            names.sort();
            names.join("-")
        };
        let mut pairs: Vec<_> = graph.edges.iter().map(pair).collect();
        pairs.sort();
        pairs.join(" ")
    }

    /// The headings of the steps of one kind, such as "Spill".
    pub fn headings(&self, kind: &str) -> Vec<String> {
        let of_kind = self.states().map(State::explanation).filter(|it| it.kind == kind);
        of_kind.map(|it| it.heading.to_string()).collect()
    }

    /// The inserted instructions, each with its place.
    pub fn inserted(&self) -> Vec<String> {
        let program = self.replay.program();
        let edits = self.replay.trace().result.edits.iter();
        edits.map(|edit| format!("{} {}", program.edit(edit), program.point(edit.point))).collect()
    }
}
