//! Past each limit of `docs/limits.md`, the refusal is clear, and needs little memory and time.

use crate::{Folder, Outcome};
use std::process::Command;

/// Runs with 2 GiB of addresses and a minute of processor time. Past either, the process is killed.
fn capped(folder: &Folder, line: &str) -> Outcome {
    let script = format!("ulimit -v 2097152 && ulimit -t 60 && \"$0\" {line}");
    folder.start(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_regscope")]), "")
}

#[track_caller]
fn refuses(text: &str, line: &str, words: &str) {
    let Outcome { status, err, .. } = capped(&Folder::with("input", text), line);
    assert!(status == 1 && err.contains(words) && err.len() < 2000, "{status}: {err:.2000}");
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

fn llvm(globals: &str, body: &str) -> String {
    format!("target triple = \"x86_64\"\n{globals}\ndefine void @main() {{\n{body}\nret void\n}}")
}

#[test]
fn endless_input_is_refused() {
    for line in ["alloc /dev/zero", "check - < /dev/zero", "check input /dev/zero"] {
        refuses("print 1", line, "a file may be at most 256 MiB");
    }
    refuses(&"print 1\n".repeat(1 << 21 | 1), "alloc input", "may be at most 16 MiB");
}

#[test]
fn deep_nesting_is_refused_in_every_language() {
    let deep = |open: &str, middle, close: &str| open.repeat(9999) + middle + &close.repeat(9999);
    for text in [
        format!("x = {}", deep("(", "1", ")")),
        format!("x = {}", deep("", "a", "[a]")),
        llvm("", &format!("%a = alloca {}", deep("[1 x ", "i8", "]"))),
        llvm(&format!("@g = global i64 {}", deep("add (i64 ", "1", ", i64 1)")), ""),
    ] {
        refuses(&text, "alloc input", "nested more than 200 deep");
    }
    let ty = deep("{\"ptr\":", "\"int\"", "}");
    let json = format!(r#"{{"functions": [{{"name": "f", "type": {ty}, "instrs": []}}]}}"#);
    refuses(&json, "alloc input", "recursion limit");
}

#[test]
fn a_short_text_that_stands_for_millions_of_instructions_is_refused() {
    const WORDS: &str = "at most 2 million instructions";
    let jumps = "if a goto end\n".repeat(20_000);
    let phis = lines(20_000, |n| format!("x{n} = phi(top: a)"));
    refuses(&format!("top: a = 1\n{jumps}end:\n{phis}"), "alloc input", WORDS);

    let updates = lines(20_000, |n| format!("x{n} = x{n} + 1\nif a goto end"));
    let text = format!("{updates}end:\n{}", lines(20_000, |n| format!("print x{n}")));
    refuses(&text, "alloc input --ssa", "too large in SSA form");

    let calls = "call void @f(ptr byval([1024 x i8]) null)\n".repeat(500_000);
    refuses(&llvm("", &calls), "alloc input", WORDS);
    refuses(&lines(100_001, |n| format!("@f{n} {{}}")), "run input", "at most 100000 functions");
}

#[test]
fn a_short_text_that_declares_huge_data_is_refused() {
    let huge = |kind| llvm(&format!("@g = {kind} [1000000000 x i8] zeroinitializer"), "");
    refuses(&huge("global"), "run input", "more than 512 MiB of memory");
    refuses(&huge("constant"), "compile input -o x.o", "may be at most 128 MiB");
    refuses("data d(4000000000)\nprint 1", "compile input -o x.o", "may be at most 1 GiB");
    let late = "@g = global { [99999999999 x i8], i8 } { [99999999999 x i8] undef, i8 1 }";
    refuses(&llvm(late, ""), "compile input -o x.o", "more than 128 MiB of initialised data");
    let frame = "fn main() { p = alloca(1000000000); q = alloca(1000000000); print p, q }";
    refuses(frame, "run input --engine source", "more than 512 MiB of memory");
    refuses(frame, "compile input -o x.o", "1 GiB");
}

#[test]
fn a_run_that_never_stops_growing_is_stopped() {
    let recursion = "fn main() { call main() }";
    refuses(recursion, "run input --engine source", "nested more than 1000000 deep");
    refuses(recursion, "run input", "more than 512 MiB of memory");
    refuses("fn main() { again: p = alloc(500)\ngoto again }", "run input", "more than 512 MiB");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn however_native_code_dies_there_is_a_message() {
    let division =
        "%zero = call i32 @abs(i32 0)\n%q = sdiv i32 1, %zero\ncall i32 @putchar(i32 %q)";
    for (text, words) in [
        ("fn main() { call main() }".into(), "calls are nested too deep"),
        (llvm("", "store i8 1, ptr null"), "the address 0x0 is out of bounds"),
        (llvm("", "call void @abort()"), "called `abort`"),
        (llvm("", division), "division by zero"),
        (llvm("", "call i32 @raise(i32 9)"), "SIGKILL"),
    ] {
        refuses(&text, "run input --engine native", words);
    }
}

#[test]
fn thousands_of_live_values_are_refused_by_the_graph_allocators() {
    let text = lines(10_000, |n| format!("print x{n}"));
    for allocator in ["chaitin-briggs", "iterated", "dsatur", "chordal"] {
        refuses(&text, &format!("alloc input --allocator {allocator}"), "too large to colour");
    }
}

#[test]
fn thousands_of_values_live_through_thousands_of_blocks_are_refused() {
    let exits = lines(10_000, |n| format!("if a goto L{n}\nreturn\nL{n}:"));
    let text = exits + &lines(10_000, |n| format!("print x{n}"));
    for line in ["alloc input", "trace input"] {
        refuses(&text, line, "more than 20 million live values");
    }
}

#[test]
fn a_huge_number_in_an_answer_or_a_trace_is_refused() {
    for place in ["s4000000000", "s99999999999999999999", "r4000000000"] {
        let folder = Folder::with("answer", &format!("a: {place}"));
        std::fs::write(folder.0.path().join("input"), "print a").unwrap();
        let Outcome { status, err, .. } = capped(&folder, "check input answer");
        assert!(status == 1 && err.contains(&format!("cannot be in `{place}`")), "{err}");

        let source = r#""source": {"language": "tac", "text": "print a"}"#;
        let trace = format!(r#"{{"version": 1, {source}, "locations": {{"a": "{place}"}}}}"#);
        refuses(&trace, "check input", "cannot be in");
    }
}

#[test]
fn a_huge_picture_is_refused() {
    let text = "a = a + 1\n".repeat(1500);
    refuses(&text, "trace input --scale 16 -o x.png", "too large to draw");
    refuses(&text.repeat(2), "trace input -o x.svg", "too large to draw");
}

#[test]
fn a_message_stays_short_whatever_it_quotes() {
    refuses(&format!("goto {}", "é".repeat(100_000)), "alloc input", "there is no label `éé");
    refuses(&lines(5000, |n| format!("print x{n}")), "run input", "x4999), but was given 0");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn marking_never_executes_the_program() {
    let name = "@name = constant [4 x i8] c\"ran\\00\"";
    let folder = Folder::with("input", &llvm(name, "call i32 @creat(ptr @name, i32 384)"));
    std::fs::write(folder.0.path().join("answer"), "").unwrap();
    let has_run = || folder.0.path().join("ran").exists();
    for line in ["check input answer", "trace input -o saved.json", "check saved.json"] {
        for target in ["teaching", "x86-64"] {
            let outcome = folder.run(&format!("{line} --target {target}"));
            assert!(outcome.status == 0 && !has_run(), "{line}: {outcome:?}");
        }
    }
    assert_eq!(folder.run("check input answer --engine native").status, 2);
    assert!(folder.run("run input --engine native").status == 0 && has_run());
}
