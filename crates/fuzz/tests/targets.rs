//! The targets pass on what the repository holds, and on a few changes to it.

use regscope_fuzz::{Mutator, Target};
use std::path::Path;

#[test]
fn every_target_accepts_some_seeds_and_some_mutations_of_them() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folders = ["public", "docs", "crates/formats/tests"].map(|folder| root.join(folder));
    for target in Target::all() {
        let seeds = target.seeds(&folders);
        let (mutator, stride) = (Mutator::new(&seeds), 1 + seeds.len() / 40);
        let (mut accepted, mut mutated) = (0, 0);
        for (number, seed) in (0..).zip(seeds.iter().step_by(stride)) {
            accepted += usize::from(target.run(seed.as_bytes()));
            let changes = (0..4).filter_map(|n| mutator.mutate(seed.as_bytes(), 4 * number + n));
            mutated += changes.filter(|text| target.run(text.as_bytes())).count();
        }
        assert!(accepted > 0 && mutated > 0, "{target:?}: {accepted}, {mutated}");
    }
}
