//! The command line's grammar.

use crate::trace::ExportArguments;
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use regscope_core::{Algorithm, Settings, Transformation, Victim};
use regscope_driver::{Artefact, Engine};
use regscope_formats::Language;
use regscope_trace::{Options, Target};
use std::path::PathBuf;

/// Allocate registers, and see why each decision was made.
#[derive(Parser)]
#[command(name = "regscope", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve the page, to this computer only
    #[command(after_help = "Example: regscope serve --port 3000")]
    Serve {
        /// The port, or 0 for any free one
        #[arg(long, value_name = "P", default_value_t = regscope_serve::DEFAULT_PORT)]
        port: u16,
    },
    /// Print the allocated program and its figures
    #[command(after_help = "Example: regscope alloc gcd.tac --regs 2")]
    Alloc {
        #[command(flatten)]
        program: ProgramArguments,
        /// Print only the figures, as JSON
        #[arg(long)]
        json: bool,
        /// Print an ILOC block as ILOC, with its spill code
        #[arg(long, conflicts_with = "json")]
        iloc: bool,
    },
    /// Run a program, before or after allocation
    #[command(after_help = "Example: regscope run gcd.tac --regs 2 -- 12 18")]
    Run {
        #[command(flatten)]
        program: ProgramArguments,
        /// What executes it. `native` runs it as machine code with your rights, in no sandbox
        #[arg(long, default_value = "allocated", value_parser = one_of(ENGINES))]
        engine: Engine,
        /// The function's arguments
        #[arg(last = true)]
        args: Vec<String>,
    },
    /// Export one function's allocation, from a program or a saved trace
    #[command(after_help = "Examples:
  regscope trace gcd.tac --regs 2 -o gcd.json
  regscope trace gcd.json --step 12 --range 4..20 -o spill.svg
  regscope trace gcd.json --step 10..15 --caption -o slide.png
  regscope trace gcd.json --format dot --view cfg")]
    Trace {
        #[command(flatten)]
        program: ProgramArguments,
        #[command(flatten)]
        export: ExportArguments,
    },
    /// Write x86-64 code for `cc` to link: an object file, or assembly
    #[command(
        after_help = "Example: regscope compile gcd.tac -o gcd.o && cc gcd.o && ./a.out 12 18"
    )]
    Compile {
        #[command(flatten)]
        program: ProgramArguments,
        /// The file to write, ending in .o or .s
        #[arg(short, long, value_name = "OUT", value_parser = PathBufValueParser::new().try_map(artefact))]
        output: (PathBuf, Artefact),
    },

    /// Prove the allocation in a saved trace, or mark a student's answer to a program
    #[command(
        override_usage = "regscope check TRACE [--json]\n       regscope check PROGRAM ANSWER [OPTIONS]"
    )]
    #[command(
        after_help = "Examples: regscope check gcd.json\n          regscope check gcd.tac answer.txt --regs 3"
    )]
    Check {
        #[command(flatten)]
        program: ProgramArguments,
        /// A place for each variable: lines such as `x: r0` and `y: spill`, or a JSON object
        answer: Option<PathBuf>,
        /// Print the verdict as JSON
        #[arg(long)]
        json: bool,
    },
    /// Make up a small exercise, with its worked solution
    #[command(after_help = "Example: regscope exercise --seed 7 --feature split --regs 3")]
    Exercise(crate::exercise::ExerciseArguments),
    /// Print the JSON Schema of a trace
    #[command(after_help = "Example: regscope schema > trace.schema.json")]
    Schema,
    /// Print a script that lets a shell complete commands and options
    #[command(
        after_help = "Example: regscope completions bash > ~/.regscope.bash && . ~/.regscope.bash"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct ProgramArguments {
    /// The program, or - for standard input
    pub file: PathBuf,
    /// The program's language [default: by its extension, or else by its text]
    #[arg(long, value_parser = one_of(Language::ALL.map(|language| (language.name(), language))))]
    pub lang: Option<Language>,
    /// The algorithm
    #[arg(long, default_value = "linear-scan", value_parser = one_of(allocators()))]
    allocator: Algorithm,
    /// The machine [default: teaching; for machine code, x86-64]
    #[arg(long, value_parser = one_of(TARGETS))]
    pub target: Option<Target>,
    /// How many registers to hand out [default: 4; on x86-64, 14]
    #[arg(long, value_name = "N")]
    pub regs: Option<u8>,
    /// How many of the teaching machine's registers a call clobbers [default: half]
    #[arg(long, value_name = "N")]
    caller_saved: Option<u8>,
    /// Convert to pruned SSA first
    #[arg(long)]
    ssa: bool,
    /// Make the teaching machine's arithmetic overwrite its left input
    #[arg(long)]
    two_address: bool,
    /// Switch off these transformations of the two-address pass
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = one_of(Transformation::ALL.map(|which| (which.name(), which))))]
    without: Vec<Transformation>,
    /// Take this function [default: all for alloc; else main, or the first]
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    #[command(flatten)]
    settings: SettingsArguments,
}

/// Where the books differ.
#[derive(Args)]
struct SettingsArguments {
    /// Colouring and marking: a copy interferes with its source, if that lives on
    #[arg(long)]
    copies_interfere: bool,
    /// Colouring: do not prefer the colour at the other end of a move
    #[arg(long)]
    no_move_biasing: bool,
    /// Local: which value gives up its register
    #[arg(long, default_value = "furthest-use", value_parser = one_of(VICTIMS))]
    victim: Victim,
    /// Local: keep the most used variables in registers from block to block
    #[arg(long)]
    pin_hot: bool,
}

const VICTIMS: [(&str, Victim); 2] =
    [("furthest-use", Victim::FurthestUse), ("fewest-references", Victim::FewestReferences)];
const TARGETS: [(&str, Target); 2] = [("teaching", Target::Teaching), ("x86-64", Target::X86_64)];
const ENGINES: [(&str, Engine); 3] =
    [("source", Engine::Source), ("allocated", Engine::Allocated), ("native", Engine::Native)];

fn artefact(path: PathBuf) -> Result<(PathBuf, Artefact), &'static str> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("o") => Ok((path, Artefact::Object)),
        Some("s") => Ok((path, Artefact::Assembly)),
        _ => Err("its name must end in .o for an object file, or .s for assembly"),
    }
}

pub fn allocators() -> [(&'static str, Algorithm); Algorithm::ALL.len()] {
    Algorithm::ALL.map(|algorithm| (algorithm.name(), algorithm))
}

pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(name, _)| name)).map(move |chosen| {
        choices.iter().find(|(name, _)| *name == chosen).expect("clap allows only these names").1
    })
}

/// Ends the process with status 2.
pub fn wrong_usage(message: impl std::fmt::Display) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, format!("{message}\n")).exit()
}

impl ProgramArguments {
    /// Ends the process as wrong usage if the options do not fit the machine.
    pub fn options(&self) -> Options {
        self.options_for(self.target.unwrap_or_default())
    }

    pub fn native_options(&self) -> Options {
        if self.target == Some(Target::Teaching) {
            wrong_usage("the teaching machine has no machine code: leave out --target");
        }
        self.options_for(Target::X86_64)
    }

    fn options_for(&self, target: Target) -> Options {
        let options = self.unchecked_options(target);
        let Options { regs, caller_saved, .. } = options;
        let counts = target.register_counts();
        if !counts.contains(&regs) {
            let message = format!(
                "--regs must be from {} to {} on this machine",
                counts.start(),
                counts.end()
            );
            wrong_usage(message);
        }
        if caller_saved.is_some() && target != Target::Teaching {
            wrong_usage("on x86-64, System V says which registers a call clobbers");
        }
        options
    }

    pub fn unchecked_options(&self, target: Target) -> Options {
        let Self { allocator, caller_saved, ssa, .. } = *self;
        let regs = self.regs.unwrap_or(target.default_register_count());
        let SettingsArguments { copies_interfere, no_move_biasing, victim, pin_hot } =
            self.settings;
        let settings =
            Settings { copies_interfere, move_biasing: !no_move_biasing, victim, pin_hot };
        let (two_address, switched_off) = (self.two_address, self.without.clone());
        Options {
            allocator,
            settings,
            target,
            regs,
            caller_saved,
            ssa,
            two_address,
            switched_off,
            ..Options::default()
        }
    }
}
