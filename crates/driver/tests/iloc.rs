//! An ILOC block, allocated and printed as ILOC, must print what the original does.

use regscope_core::Algorithm;
use regscope_driver::{Engine, Unit};
use regscope_formats::Language;
use regscope_trace::Options;

/// Its data are the three words from `start`.
fn random_block(seed: u64, start: u32) -> String {
    const LIVE: u32 = 12;
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut lines =
        vec![format!("//SIM INPUT: -i {start} 7 -9 11"), format!("loadI {} => r99", start + 4)];
    lines.extend((0..LIVE).map(|n| format!("loadI {} => r{n}", rng.i32(..))));
    for _ in 0..60 {
        let [a, b, c] = [(); 3].map(|()| rng.u32(0..LIVE));
        lines.push(match rng.usize(0..9) {
            5 => format!("loadI {} => r{a}", rng.i32(..)),
            6 => format!("load r99 => r{a}"),
            7 | 8 => format!("store r{a} => r99\noutput {}", start + 4 * (b % 4)),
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
        let original =
            Unit::read(&random_block(seed, [0, 32768, 32780][seed as usize % 3]), Language::Iloc)
                .unwrap();
        let allocator = Algorithm::ALL[seed as usize % Algorithm::ALL.len()];
        for regs in [3, 4, 8, 16] {
            let (ssa, two_address) = (seed % 2 == 0, seed % 5 < 2);
            let options = Options { allocator, regs, ssa, two_address, ..Options::default() };
            let text = original.allocated_iloc(&options).unwrap();
            let printed = Unit::read(&text, Language::Iloc).unwrap();
            assert_eq!(
                printed.module.functions[0].params,
                [],
                "it reads only what it wrote:\n{text}"
            );
            assert_eq!(output(&printed), output(&original), "seed {seed}:\n{text}");
            let mut registers = printed.module.functions[0].variables.iter();
            assert!(registers.all(|register| register.name[1..].parse::<u8>().unwrap() < regs));
            assert!(regs < 16 || allocator != Algorithm::LinearScan || !text.contains("spill"));
        }
    }
}

#[test]
fn spilling_in_two_registers_is_refused() {
    let unit = Unit::read(&random_block(0, 0), Language::Iloc).unwrap();
    let error = unit.allocated_iloc(&Options { regs: 2, ..Options::default() }).unwrap_err();
    assert!(error.message.contains("takes 3 registers"));
}

#[test]
fn a_computed_address_is_kept_clear_of_spills_and_an_input_is_pointed_out() {
    let text =
        "loadI 8193 => r1\nloadI 4 => r2\nmult r1, r2 => r3\nstore r3 => r3\nadd r1, r1 => r4
        add r4, r2 => r5\nadd r5, r4 => r6\nadd r6, r5 => r7\nadd r7, r4 => r7\nadd r7, r6 => r7
        load r3 => r8\nstore r8 => r2\noutput 4";
    let options = Options { regs: 3, ..Options::default() };
    let allocated = |text: &str| Unit::read(text, Language::Iloc).unwrap().allocated_iloc(&options);
    let printed = allocated(text).unwrap();
    assert!(printed.contains("spill"));
    assert_eq!(output(&Unit::read(&printed, Language::Iloc).unwrap()), b"32772\n");
    let printed = allocated("add r9, r9 => r1\nstore r1 => r1").unwrap();
    assert!(
        printed.starts_with("// The source reads r9 before setting it. Here that value is in r0.")
    );
}
