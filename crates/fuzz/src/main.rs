//! What libFuzzer calls. `cargo xtask fuzz` builds it and sets its environment.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use regscope_fuzz::{Mutator, Target};
use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").expect("FUZZ_TARGET is set");
    Target::all().find(|target| target.name() == name).expect("FUZZ_TARGET names a target")
});

static SEEDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let folders = env::var_os("FUZZ_SEEDS").unwrap_or_default();
    TARGET.seeds(&Vec::from_iter(env::split_paths(&folders)))
});

static MUTATOR: LazyLock<Mutator> = LazyLock::new(|| Mutator::new(&SEEDS));

fn write_seeds() {
    let Some(corpus) = env::var_os("FUZZ_CORPUS").map(PathBuf::from) else { return };
    for (number, seed) in SEEDS.iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{number}")), seed).expect("it is writable");
    }
}

fuzz_target!(init: write_seeds(), |input: &[u8]| {
    TARGET.run(input);
});

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    match MUTATOR.mutate(&data[..size], seed.into()).filter(|text| text.len() <= most) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => fuzzer_mutate(data, size, most),
    }
});
