//! Fuzz targets. Each takes any bytes, and panics only if regscope has a fault.
//!
//! `main.rs` hands one to libFuzzer. `docs/limits.md` says what each requires.

mod allocators;
mod mutate;
mod notes;
mod program;
mod seeds;
mod viewing;

pub use mutate::Mutator;

use fastrand::Rng;
use regscope_formats::{Language, decode};
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Reader(Language),
    Trace,
    /// Answers, lessons, parallel copies, and options with their choices.
    Notes,
    Allocators,
}

impl Target {
    pub fn all() -> impl Iterator<Item = Self> {
        let readers = Language::ALL.into_iter().map(Self::Reader);
        readers.chain([Self::Trace, Self::Notes, Self::Allocators])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Reader(language) => language.name(),
            Self::Trace => "trace",
            Self::Notes => "notes",
            Self::Allocators => "allocators",
        }
    }

    /// Gives whether the input was accepted, and so reached more than a reader.
    pub fn run(self, input: &[u8]) -> bool {
        // What an input does not say, such as which allocator to use, follows from its hash.
        let mut hasher = DefaultHasher::new();
        input.hash(&mut hasher);
        let random = &mut Rng::with_seed(hasher.finish());
        match self {
            Self::Reader(language) => program::try_text(&decode(input), language, random),
            Self::Trace => viewing::try_trace(&decode(input), random),
            Self::Notes => notes::try_all(&decode(input), random),
            Self::Allocators => allocators::try_one(random),
        }
    }
}

fn one_of<T: Copy>(items: &[T], random: &mut Rng) -> T {
    items[random.usize(..items.len())]
}
