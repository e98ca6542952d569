use crate::support::{agree, on_x64, random_unit, with_regs};
use regscope_core::{Algorithm, Settings};
use regscope_ir::random::Shape;
use regscope_trace::Options;

#[test]
fn random_programs_run_as_their_source_at_any_register_count() {
    for seed in 0..120 {
        let regs = [2, 3, 4, 8, 32][seed as usize % 5];
        let unit = random_unit(seed, &Shape { two_inputs: regs == 2, ..Shape::default() });
        for ssa in [false, true] {
            for allocator in Algorithm::ALL {
                assert!(
                    !agree(&unit, &Options { allocator, ssa, ..with_regs(regs) }, &[]).is_empty()
                );
            }
        }
    }
}

#[test]
fn random_programs_agree_in_all_three_engines_on_x86_64() {
    for seed in 0..120 {
        let (unit, regs) = (random_unit(seed, &Shape::default()), [4, 5, 6, 14][seed as usize % 4]);
        let other = Algorithm::ALL[seed as usize % Algorithm::ALL.len()];
        for (allocator, ssa) in [(Algorithm::LinearScan, seed % 8 < 4), (other, seed % 8 >= 4)] {
            agree(&unit, &Options { allocator, ssa, ..on_x64(regs) }, &[]);
        }
    }
}

#[test]
fn every_allocator_runs_natively_with_few_registers_and_with_all() {
    for seed in 200..225 {
        let (unit, ssa) = (random_unit(seed, &Shape::default()), seed % 2 == 0);
        let settings = Settings { pin_hot: seed % 3 == 0, ..Settings::default() };
        for (allocator, regs) in Algorithm::ALL.into_iter().flat_map(|it| [(it, 5), (it, 14)]) {
            agree(&unit, &Options { allocator, settings, ssa, ..on_x64(regs) }, &[]);
        }
    }
}
