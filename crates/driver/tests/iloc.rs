//! An ILOC block, allocated and printed as ILOC, must print what the original does.

use regscope_driver::{Engine, Unit};
use regscope_formats::Language;
use regscope_trace::Options;

fn random_block(seed: u64) -> String {
    const LIVE: u32 = 12;
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut lines = vec!["//SIM INPUT: -i 0 7 -9 11".to_string(), "loadI 4 => r99".into()];
    lines.extend((0..LIVE).map(|n| format!("loadI {} => r{n}", rng.i32(..))));
    for _ in 0..60 {
        let [a, b, c] = [(); 3].map(|()| rng.u32(0..LIVE));
        lines.push(match rng.usize(0..9) {
            5 => format!("loadI {} => r{a}", rng.i32(..)),
            6 => format!("load r99 => r{a}"),
            7 | 8 => format!("store r{a} => r99\noutput 4"),
            n => format!("{} r{a}, r{b} => r{c}", ["add", "sub", "mult", "lshift", "rshift"][n]),
        });
    }
    lines.join("\n")
}

fn output(unit: &Unit) -> Vec<u8> {
    let mut printed = Vec::new();
    unit.run(0, &Options::default(), Engine::Source, &[], &mut printed).unwrap();
    printed
}

#[test]
fn the_printed_block_keeps_its_output_within_its_registers() {
    for seed in 0..60 {
        let original = Unit::read(&random_block(seed), Language::Iloc).unwrap();
        for regs in [3, 4, 8, 16] {
            let options = Options { regs, ssa: seed % 2 == 0, ..Options::default() };
            let text = original.allocated_iloc(&options).unwrap();
            let printed = Unit::read(&text, Language::Iloc).unwrap();
            assert_eq!(output(&printed), output(&original), "seed {seed}:\n{text}");
            let mut registers = printed.module.functions[0].variables.iter();
            assert!(registers.all(|register| register.name[1..].parse::<u8>().unwrap() < regs));
            assert!(regs < 16 || !text.contains("spill"));
        }
    }
}

#[test]
fn spilling_in_two_registers_is_refused() {
    let unit = Unit::read(&random_block(0), Language::Iloc).unwrap();
    let error = unit.allocated_iloc(&Options { regs: 2, ..Options::default() }).unwrap_err();
    assert!(error.message.contains("takes 3 registers"));
}
