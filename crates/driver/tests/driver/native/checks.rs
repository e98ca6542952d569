//! Machine code stops where the interpreter does, with the same output, message and place.

use crate::support::{agree, on_x64, random_unit, read};
use regscope_core::Algorithm;
use regscope_driver::{Artefact, Engine, Unit};
use regscope_formats::Language;
use regscope_ir::interp::Ending;
use regscope_ir::random::Shape;
use regscope_ir::{Diagnostic, Op};
use regscope_trace::Options;

type Run = (String, Result<Ending, Diagnostic>);

fn run(unit: &Unit, options: &Options, engine: Engine, args: &[&str]) -> Run {
    let (args, mut output) = (Vec::from_iter(args.iter().map(|&arg| arg.into())), Vec::new());
    let ending = unit.run_to_end(unit.function(None).unwrap(), options, engine, &args, &mut output);
    (String::from_utf8(output).unwrap(), ending)
}

/// What is printed, and then the message if there is one.
#[track_caller]
fn outcome(text: &str, args: &[&str]) -> String {
    let unit = Unit::read(text, Language::recognise(text)).unwrap();
    let source = run(&unit, &on_x64(14), Engine::Source, args);
    for options in [on_x64(14), Options { ssa: true, ..on_x64(4) }] {
        assert_eq!(run(&unit, &options, Engine::Native, args), source, "{text}");
    }
    source.0 + &source.1.err().map_or(String::new(), |error| error.message)
}

fn unassigned(name: &str) -> String {
    format!("`{name}` is read here, but holds no value")
}

#[test]
fn an_unassigned_variable_may_be_copied_but_not_read() {
    let text = "fn main(a, b) {\nif (a) kept = 7\ncopy = kept\nprint b\nif (b) print copy\n}";
    assert_eq!(outcome(text, &["1", "1"]), "1\n7\n");
    assert_eq!(outcome(text, &["0", "0"]), "0\n");
    assert_eq!(outcome(text, &["0", "1"]), format!("1\n{}", unassigned("copy")));
}

#[test]
fn phis_pass_on_what_has_no_value() {
    let text = "fn main(n) {
        entry: if (n > 9) first = 2.5
        before: nop
        loop:  x = phi(before: 1.5, loop: y); y = phi(before: first, loop: x)
               print x
               n = n - 1
               if n > 0 goto loop\n}";
    assert_eq!(outcome(text, &["1"]), "1.50000000000000000\n");
    assert_eq!(outcome(text, &["2"]), format!("1.50000000000000000\n{}", unassigned("x")));
}

#[test]
fn a_choice_reads_only_the_side_that_it_takes() {
    let text = "fn main(c) {\nif (c > 5) late = 1\nx = c ? 4 : late\nprint x\n}";
    assert_eq!(outcome(text, &["1"]), "4\n");
    assert_eq!(outcome(text, &["0"]), unassigned("late"));
}

#[test]
fn a_missing_result_is_an_error_only_where_it_is_read() {
    let callees = "fn sign(a) { if (a > 0) return 1 }\nfn outer(a) { call sign(0)\n return a }";
    for call in ["call sign(a)", "call *p(a)"] {
        let text = format!(
            "fn main(a, b) {{ p = @sign\n r = {call}\n print outer(3)\n if (b) print r }}\n{callees}"
        );
        assert_eq!(outcome(&text, &["4", "1"]), "3\n1\n");
        assert_eq!(outcome(&text, &["0", "0"]), "3\n");
        assert_eq!(outcome(&text, &["0", "1"]), format!("3\n{}", unassigned("r")));
    }
    let entry = read("fn main(a) { if (a) return 6 }");
    for (arg, result) in [("1", Some(6)), ("0", None)] {
        assert_eq!(
            run(&entry, &on_x64(14), Engine::Native, &[arg]).1,
            Ok(Ending::Returned(result))
        );
    }
}

#[test]
fn a_call_through_a_pointer_may_pass_too_little() {
    let text = "fn main(n) { p = @show; call *p(n, 8)\n call *p(0)\n call show(1, 9)\n call *p(n) }
        fn show(wants, extra) { if (wants) print extra }";
    assert_eq!(outcome(text, &["0"]), "9\n");
    assert_eq!(outcome(text, &["1"]), format!("8\n9\n{}", unassigned("extra")));
}

#[test]
fn random_programs_that_lose_an_assignment_fail_alike() {
    let mut failed = 0;
    for seed in 0..40 {
        let mut unit = random_unit(seed, &Shape::default());
        let main = unit.function(None).unwrap();
        let blocks = unit.module.functions[main].blocks.iter_mut();
        let insts = blocks.flat_map(|block| &mut block.insts);
        let mut copies: Vec<_> = insts.filter(|inst| matches!(inst.op, Op::Copy(_))).collect();
        let lost = fastrand::Rng::with_seed(seed).usize(..copies.len());
        copies[lost].args[0] = regscope_ir::Operand::Undef;
        let allocator = Algorithm::ALL[seed as usize % Algorithm::ALL.len()];
        let options = Options { allocator, ..on_x64(6) };
        let [source, native] = [Engine::Source, Engine::Native].map(|engine| {
            let (output, ending) = run(&unit, &options, engine, &[]);
            (output, ending.map_err(|error| error.span))
        });
        assert_eq!(native, source, "seed {seed}");
        failed += usize::from(source.1.is_err());
    }
    assert!((5..40).contains(&failed), "{failed}");
}

#[test]
fn no_overrun_reaches_a_neighbour() {
    for memory in [
        "p = alloc(3); q = alloc(3)",
        "p = alloca(24); q = alloca(24)",
        "p = call malloc(24); q = call calloc(3, 8)",
        "p = @one; q = @two",
    ] {
        let text = format!(
            "data one(24)\ndata two(24)\nfn main(i) {{ {memory}\n q[0] = 5; p[2] = 6\n print p[i], q[0] }}"
        );
        assert_eq!(outcome(&text, &["1"]), "0 5\n");
        assert_eq!(outcome(&text, &["2"]), "6 5\n");
        assert_eq!(outcome(&text, &["3"]), "out of bounds: 8 bytes at offset 24 of 24 allocated");
        assert_eq!(outcome(&text, &["6"]), "out of bounds: 8 bytes at offset 48 of 24 allocated");
    }
    let before = "fn main() { p = alloc(1); q = alloc(1); q[-1] = 2 }";
    assert!(outcome(before, &[]).contains("before the start"));
    let straddling = "fn main() { p = alloc(1); mem[p + 5] = i32(1) }";
    assert_eq!(outcome(straddling, &[]), "out of bounds: 4 bytes at offset 5 of 8 allocated");
}

#[test]
fn checks_do_not_take_a_large_function_past_the_limit_on_live_values() {
    let loads: String = (0..7000).map(|n| format!("v{n} = p[{n}]\n")).collect();
    let sum: String = (0..7000).map(|n| format!("s = s + v{n}\n")).collect();
    let text = format!("fn main(s) {{ p = alloc(7000)\n{loads}{sum}print s\n print p[7000] }}");
    let message = "out of bounds: 8 bytes at offset 56000 of 56000 allocated";
    assert_eq!(outcome(&text, &["3"]), format!("3\n{message}"));
}

#[test]
fn memory_is_gone_once_it_is_freed_or_its_frame_returns() {
    for text in [
        "fn main() { p = alloc(1); free p; q = alloc(1); print p[0] }",
        "fn main() { p = alloc(1); free p; free p }",
        "fn main() { p = call area(); print p[0] }\nfn area() { a = alloca(8); return a }",
        "fn main() { p = alloc(1); free p; n = 64\n while (n > 0) { q = alloc(1); if (n > 1) free q\n n-- }\n print p[0] }",
    ] {
        assert!(outcome(text, &[]).ends_with("or its memory has been freed"), "{text}");
    }
    for pointer in ["alloca(8)", "alloc(2); p = p + 8"] {
        let text = format!("fn main() {{ p = {pointer}; free p }}");
        assert_eq!(outcome(&text, &[]), "only the start of a heap allocation can be freed");
    }
}

#[test]
fn data_may_point_at_data_and_a_program_may_hand_its_pointers_to_c() {
    let linked =
        "data last(8) = 9\ndata first(8) = @last\nfn main() { p: ptr = mem[@first]; print p[0] }";
    assert_eq!(outcome(linked, &[]), "9\n");
    let shared = "fn main() { p = alloc(1); call memset(p, 1, 2); print p[0] }";
    assert_eq!(outcome(shared, &[]), "257\n");
}

#[test]
fn bril_reads_only_what_was_stored() {
    let text = "@main(i: int) { n: int = const 2; p: ptr<bool> = alloc n; t: bool = const true;
        store p t; q: ptr<bool> = ptradd p i; v: bool = load q; print v; free p; }";
    assert_eq!(outcome(text, &["0"]), "true\n");
    assert_eq!(outcome(text, &["1"]), "nothing has been stored at this address");
}

#[test]
fn bril_makes_a_character_only_of_a_scalar_value() {
    let text = "@main(n: int) { c: char = int2char n; m: int = char2int c; print m; }";
    for number in ["0", "55295", "57344", "1114111"] {
        assert_eq!(outcome(text, &[number]), format!("{number}\n"));
    }
    let unit = Unit::read(text, Language::Bril).unwrap();
    for number in ["-1", "55296", "57343", "1114112", "4294967361"] {
        assert_eq!(outcome(text, &[number]), format!("no character has the number {number}"));
        assert!(run(&unit, &on_x64(4), Engine::Allocated, &[number]).1.is_err());
    }
}

#[test]
fn code_that_cannot_fail_and_c_have_no_checks() {
    let c = "define i64 @main(ptr %p) {\n%x = load i64, ptr %p\nret i64 %x\n}";
    for unit in [
        read("fn main(a) { if (a) b = 1 else b = 2\n print b }"),
        Unit::read(c, Language::Llvm).unwrap(),
    ] {
        let file = unit.compile(Some("main"), &on_x64(14), Artefact::Assembly).unwrap();
        let file = String::from_utf8(file).unwrap();
        assert!(!file.contains("unassigned") && !file.contains("bad_access"), "{file}");
    }
}

/// The checks rewrite every address, so this is what runs the addressing modes that C gets.
#[test]
fn random_programs_agree_without_their_checks_too() {
    for seed in 0..30 {
        let unit = Unit { language: Language::Llvm, ..random_unit(seed, &Shape::default()) };
        agree(&unit, &Options { ssa: seed % 2 == 0, ..on_x64(4 + seed as u8 % 11) }, &[]);
    }
}

#[test]
fn a_slides_read_is_not_linked_to_that_of_c() {
    let (printed, ending) = run(&read("x = read()\nprint x"), &on_x64(14), Engine::Native, &[]);
    let why = "the program does not define `read`, and C's takes three arguments";
    assert_eq!((printed.as_str(), ending.unwrap_err().message.as_str()), ("", why));
}
