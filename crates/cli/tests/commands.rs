//! The command line as a user meets it: what it prints, and how it exits.

#[cfg(target_os = "linux")]
#[path = "commands/limits.rs"]
mod limits;
#[path = "commands/manual.rs"]
mod manual;
#[path = "commands/marking.rs"]
mod marking;
#[path = "commands/serve.rs"]
mod serve;
#[path = "commands/trace.rs"]
mod trace;

use serde_json::{Value, json};
use std::io::Write;
use std::process::{Command, Stdio};
use tempfile::TempDir;

const SWAP: &str = "fn main(a, b) {
entry:
  k = a * b
  n = 3
loop:
  x = phi(entry: a, loop: y)
  y = phi(entry: b, loop: x)
  i = phi(entry: n, loop: j)
  print x
  j = i - 1
  if j > 0 goto loop
exit:
  r = x + k
  return r
}
";

struct Folder(TempDir);

#[derive(Debug)]
struct Outcome {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn with(name: &str, text: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        std::fs::write(folder.0.path().join(name), text).unwrap();
        folder
    }

    fn run(&self, line: &str) -> Outcome {
        self.pipe("", line)
    }

    fn pipe(&self, input: &str, line: &str) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_regscope"));
        self.start(command.args(line.split(' ')), input)
    }

    fn start(&self, command: &mut Command, input: &str) -> Outcome {
        command.current_dir(self.0.path());
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

#[test]
fn alloc_prints_the_program_with_its_inserted_code_marked() {
    let out = Folder::with("swap.tac", SWAP).run("alloc swap.tac --regs 3").out;
    let inserted: Vec<_> = out
        .lines()
        .filter_map(|line| Some(line.strip_prefix("+ ")?.split('#').next()?.trim()))
        .collect();
    assert_eq!(inserted, ["s0 = r2", "r2 = s0", "swap r0, r1", "goto loop"]);
    assert!(out.contains("# 1 spill, 1 reload, 1 swap, 1 slot, cost 12; checked"), "{out}");
}

#[test]
fn alloc_prints_its_figures_as_json() {
    let out = Folder::with("swap.tac", SWAP).run("alloc swap.tac --regs 3 --json").out;
    let expected = json!({
        "name": "main", "instructions": 11, "spills": 1, "reloads": 1, "moves": 0, "swaps": 1,
        "constants": 0, "stack_arguments": 0, "slots": 1, "cost": 12, "spilled": ["k"], "checked": true,
    });
    assert_eq!(serde_json::from_str::<Value>(&out).unwrap()["functions"], json!([expected]));
}

#[test]
fn run_prints_only_the_programs_output_with_either_engine() {
    let folder = Folder::with("swap.tac", SWAP);
    for engine in ["source", "allocated"] {
        let run = folder.run(&format!("run swap.tac --regs 2 --engine {engine} -- -5 6"));
        assert_eq!((run.status, &*run.out, &*run.err), (0, "-5\n6\n-5\n", ""));
    }
    let bril = "@main { x: bool = const true; print x; }";
    assert_eq!(folder.pipe(bril, "run - --lang bril").out, "true\n");
}

#[test]
fn a_fault_is_shown_with_its_file_line_and_text() {
    let unreadable = Folder::with("bad.tac", "a = 1\nb = a +\n").run("alloc bad.tac");
    assert_eq!(unreadable.status, 1);
    assert!(
        unreadable.err.contains("bad.tac:2:") && unreadable.err.contains("b = a +"),
        "{unreadable:?}"
    );
    let failing = Folder::with("zero.tac", "print 1\nx = 1 / a\n").run("run zero.tac -- 0");
    assert_eq!((failing.status, &*failing.out), (1, "1\n"));
    assert!(failing.err.contains("zero.tac:2:") && failing.err.contains("zero"), "{failing:?}");
}

#[test]
fn wrong_usage_exits_with_2_and_bad_input_with_1() {
    let folder = Folder::with("swap.tac", SWAP);
    for line in [
        "alloc swap.tac --regs 1",
        "alloc swap.tac --regs 33",
        "alloc swap.tac --allocator best",
        "alloc",
    ] {
        assert_eq!(folder.run(line).status, 2, "{line}");
    }
    for line in
        ["alloc missing.tac", "alloc swap.tac --function f", "run swap.tac -- 1", "check swap.tac"]
    {
        assert_eq!(folder.run(line).status, 1, "{line}");
    }
}

#[test]
fn a_saved_trace_checks_and_comes_out_again_unchanged() {
    let folder = Folder::with("swap.tac", SWAP);
    assert_eq!(folder.run("trace swap.tac --regs 3 -o saved.json").status, 0);
    assert_eq!(folder.run("trace saved.json").out, folder.run("trace swap.tac --regs 3").out);
    let check = folder.run("check saved.json");
    assert!(check.status == 0 && check.out.starts_with("ok: "), "{check:?}");
}

#[test]
fn check_names_the_instruction_that_a_tampered_trace_gets_wrong() {
    let folder = Folder::with("swap.tac", SWAP);
    let mut trace: Value =
        serde_json::from_str(&folder.run("trace swap.tac --regs 3").out).unwrap();
    trace["result"]["operands"].as_array_mut().unwrap().swap(3, 4);
    let check = folder.pipe(&trace.to_string(), "check -");
    assert!(check.status == 1 && check.err.contains("and its steps do not"), "{check:?}");
    trace["events"] = json!([]);
    let check = folder.pipe(&trace.to_string(), "check -");
    assert_eq!(check.status, 1);
    assert!(
        check.err.contains("Instruction 2 (k = a * b) reads") && check.err.contains(":3:"),
        "{check:?}"
    );
}

#[test]
fn run_shows_a_result_on_standard_error() {
    let c_main = |body| format!("define i32 @main(i32 %a) {{\n{body}\n}}");
    for (text, out, err) in [
        ("print a\nh = a * -2\nreturn h".into(), "4\n", "returned -8\n"),
        ("fn half(x: f64): f64 { return x / 8.0 }".into(), "", "returned 0.50000000000000000\n"),
        ("fn main(a) { if (a > 9) return 1 }".into(), "", ""),
        ("fn main(a) { call exit(a)\n return 1 }".into(), "", "exited with status 4\n"),
        (c_main("call i32 @putchar(i32 65)\nret i32 0"), "A", ""),
        (c_main("ret i32 %a"), "", "returned 4\n"),
    ] {
        let is_native = cfg!(all(target_arch = "x86_64", target_os = "linux"));
        for engine in ["source", "allocated"].into_iter().chain(is_native.then_some("native")) {
            let outcome = Folder::with("p", &text).run(&format!("run p --engine {engine} -- 4"));
            assert_eq!((outcome.status, &*outcome.out, &*outcome.err), (0, out, err), "{text}");
        }
    }
}
