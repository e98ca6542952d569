use crate::{assert_prints, assert_refused, module};

const BLOCK: &str = "// a test\n//SIM INPUT: -i 1024 20 -3\n//OUTPUT: -60\nloadI 1024 => r0\nloadI 4=>r9\nadd r0,r9 => r1\nload r0 => r2\nload r1 => r3\nnop\nmult r2, r03 => r2 // product\nstore r2 => r1\noutput 1028";

#[test]
fn the_header_fills_memory_and_words_wrap() {
    assert_prints(&[
        (BLOCK, "-60"),
        (
            "loadI 1 => r1\nloadI 31 => r2\nlshift r1, r2 => r3\nloadI 0 => r0\nstore r3 => r0\noutput 0\nrshift r3, r2 => r3\nsub r3, r1 => r3\nstore r3 => r0\noutput 0",
            "-2147483648\n-2",
        ),
    ]);
}

#[test]
fn each_operation_is_one_instruction_on_virtual_registers() {
    let function = module(BLOCK).functions.remove(0);
    assert_eq!(function.instruction_count(), 9 + 1);
    assert!(
        function.params.is_empty()
            && function.variables.iter().all(|variable| variable.register.is_none())
    );
}

#[test]
fn mistakes_are_named_with_their_line() {
    assert_refused(&[
        (
            "loadI 1 => r1\nmul r1, r1 => r2",
            "2: `mul` is not one of ILOC's ten operations; did you mean `mult`?",
        ),
        ("//SIM INPUT: -i 0 1", "the program is empty"),
        ("load 1024 => r1", "expected a register"),
        ("loadI 4294967296 => r1", "does not fit"),
        ("//SIM INPUT: -i 0 x\nnop", "1: expected a number"),
    ]);
}

#[test]
fn damaged_blocks_never_panic() {
    crate::random::assert_survives_damage(BLOCK, 300);
}

#[test]
fn the_header_is_read_however_it_is_written() {
    for header in [
        "//SIM INPUT -i 64 5 -6",
        "// sim  input : -I64 5, -6",
        "//SIM_INPUT: -r 8 -i 64 5 -i68 -6 -s3",
        "/* SIM INPUT: -i 64 5\n -6 */",
        "#SIMINPUT -i 64 5 -6",
        "//SIM INPUT:\n// Sim input follows\n//SIM INPUT: -i 64 5 -6",
    ] {
        let text = format!("{header}\noutput 64\noutput 68");
        let block = regscope_formats::read(&text, regscope_formats::Language::Iloc).unwrap();
        assert_eq!(crate::execute(&block, &[]).unwrap(), "5\n-6", "{header}");
    }
    assert_refused(&[
        ("//SIM INPUT: -d numbers\nnop", "1: the option `-d` is not supported"),
        ("//SIM INPUT: -i 64\nnop", "`-i` needs an address and a value"),
        ("//SIM INPUT: -r 64 5 6\nnop", "`-r` takes no list"),
        ("//SIM INPUT 64 5 6\nnop", "the header is `//SIM INPUT: -i ADDRESS VALUE...`"),
    ]);
}
