//! `regscope exercise`: a small program with a required feature, and its worked solution.

use crate::arguments::{allocators, one_of};
use crate::input::Failure;
use clap::{Args, ValueEnum, value_parser};
use regscope_core::Algorithm;
use regscope_driver::{Exercise, Feature};
use regscope_trace::Options;
use serde_json::json;
use std::io::Write;

const FEATURES: [(&str, Feature); 4] = [
    ("spill", Feature::Spill),
    ("split", Feature::Split),
    ("cycle", Feature::Cycle),
    ("coalesce", Feature::Coalesce),
];

#[derive(Args)]
pub struct ExerciseArguments {
    /// A number, or any text such as a student's name. The same seed gives the same exercise
    #[arg(long, value_name = "S")]
    seed: String,
    /// What the program must call for
    #[arg(long, default_value = "spill", value_parser = one_of(FEATURES))]
    feature: Feature,
    /// The algorithm that the solution follows
    #[arg(long, default_value = "linear-scan", value_parser = one_of(allocators()))]
    allocator: Algorithm,
    /// How many registers there are
    #[arg(long, value_name = "N", default_value_t = Options::default().regs)]
    #[arg(value_parser = value_parser!(u8).range(2..=i64::from(Exercise::MOST_REGISTERS)))]
    regs: u8,
    /// Print one part [default: all, as one program with comments]
    #[arg(long, value_enum)]
    part: Option<Part>,
    /// Print every part, as JSON
    #[arg(long, conflicts_with = "part")]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// The program, and then the question as a comment
    Question,
    /// One right answer, as `regscope check` reads it
    Answer,
    /// Each decision with its reason
    Solution,
}

pub fn exercise(arguments: &ExerciseArguments, out: &mut impl Write) -> Result<(), Failure> {
    let &ExerciseArguments { ref seed, feature, allocator, regs, part, json } = arguments;
    let options = Options { allocator, regs, ..Options::default() };
    let number =
        seed.bytes().fold(0, |sum, byte| fastrand::Rng::with_seed(sum ^ u64::from(byte)).u64(..));
    let exercise = Exercise::generate(number, feature, &options).ok_or_else(|| {
        let name = allocator.name();
        Failure(format!("error: {name} with {regs} registers gives no such exercise: try linear-scan, or another --regs"))
    })?;
    let steps = (1..).zip(&exercise.solution).map(|(number, step)| format!("{number}. {step}\n"));
    let solution: String = steps.collect();
    let text = match part {
        None if json => {
            format!("{:#}\n", json!({"seed": seed, "options": options, "exercise": exercise}))
        }
        None => {
            let key = format!(
                "Solution ({}):\n{solution}\nAnswer:\n{}",
                allocator.title(),
                exercise.answer
            );
            format!("{}\n{}", exercise.program, comment(&key))
        }
        Some(Part::Question) => exercise.program,
        Some(Part::Answer) => exercise.answer,
        Some(Part::Solution) => solution,
    };
    Ok(out.write_all(text.as_bytes())?)
}

fn comment(text: &str) -> String {
    text.lines().map(|line| format!("# {line}").trim_end().to_owned() + "\n").collect()
}
