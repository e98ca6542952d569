//! Runs the commands that the README, the docs and `--help` show, as a shell would.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use crate::Folder;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What the examples mean by `gcd.tac`.
const GCD: &str = "fn main(a, b) {
top:  if b == 0 goto done
      rest = a % b
      a = b
      b = rest
      goto top
done: print a
}";
const C_PROGRAM: &str = "int square(int x) { return x * x; }";
const ANSWER: &str = "a: r0\nb: r1\nrest: r2\n";

/// These build or serve regscope itself. Each is tried by the task beside it.
const RUN_BY_CI: [(&str, &str); 6] = [
    ("cargo xtask fuzz", "cargo xtask fuzz"),
    ("cargo xtask test", "cargo xtask test"),
    ("cargo xtask serve", "cargo xtask installs"),
    ("rustup target add wasm32-unknown-unknown", "cargo xtask installs"),
    ("cargo install --locked --git URL regscope", "cargo xtask installs"),
    ("regscope serve", "cargo xtask installs"),
];
const OTHER_TOOLS: [&str; 2] = ["clang ", "| dot "];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// Each page's commands, in order.
fn pages() -> Vec<Vec<String>> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let is_page = |path: &PathBuf| path.extension().is_some_and(|it| it == "md");
    let commands = |page| {
        let text = fs::read_to_string(page).unwrap();
        let blocks = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        blocks.flat_map(str::lines).map(String::from).collect()
    };
    docs.filter(is_page).chain([root().join("README.md")]).map(commands).collect()
}

/// Runs the lines in one folder, so that a command can use what an earlier one wrote.
fn run_all<'a>(lines: impl IntoIterator<Item = &'a str>) -> usize {
    let folder = Folder::with("gcd.tac", GCD);
    let folder = folder.0.path();
    fs::write(folder.join("program.c"), C_PROGRAM).unwrap();
    fs::write(folder.join("answer.txt"), ANSWER).unwrap();
    std::os::unix::fs::symlink(root().join("public"), folder.join("public")).unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_regscope")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    let run = |line: &str| {
        let mut shell = Command::new("bash");
        shell.args(["-eo", "pipefail", "-c", line]).current_dir(folder);
        let output = shell.env("PATH", &path).env("HOME", folder).output().unwrap();
        assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    };
    lines.into_iter().filter(|line| !is_run_by_ci(line)).map(run).count()
}

fn is_run_by_ci(line: &str) -> bool {
    let ci = fs::read_to_string(root().join(".ci/run")).unwrap();
    let is_run = |task| ci.lines().any(|line| line.starts_with(task));
    RUN_BY_CI.iter().any(|&(command, task)| line.starts_with(command) && is_run(task))
}

fn needs_other_tools(line: &str) -> bool {
    OTHER_TOOLS.iter().any(|tool| line.contains(tool))
}

#[test]
fn the_commands_in_the_docs_work() {
    let run = |page: &Vec<String>| {
        let lines = page.iter().map(String::as_str);
        assert!(
            lines.clone().all(|line| !line.starts_with("cargo") || is_run_by_ci(line)),
            "{page:?}"
        );
        run_all(lines.filter(|line| !needs_other_tools(line)))
    };
    assert!(pages().iter().map(run).sum::<usize>() > 10);
}

#[test]
#[ignore = "needs clang and Graphviz: `cargo xtask manual` installs them and runs it"]
fn the_commands_in_the_docs_that_need_other_tools_work() {
    let pages = pages().into_iter().filter(|page| page.iter().any(|line| needs_other_tools(line)));
    assert!(pages.map(|page| run_all(page.iter().map(String::as_str))).sum::<usize>() > 1);
}

#[test]
fn every_command_has_an_example_that_works() {
    let folder = Folder::with("gcd.tac", GCD);
    let help = folder.run("--help").out;
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|it| !it.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut examples = Vec::new();
    for name in names.filter(|name| !["", "help"].contains(name)) {
        let help = folder.run(&format!("{name} --help")).out;
        let (_, shown) = help.split_once("\nExample").unwrap_or_else(|| panic!("{help}"));
        let lines =
            shown.lines().filter_map(|line| Some(line[line.find("regscope ")?..].to_owned()));
        let lines: Vec<_> = lines.collect();
        assert!(lines.iter().any(|line| line.starts_with(&format!("regscope {name}"))), "{help}");
        examples.extend(lines);
    }
    assert!(run_all(examples.iter().map(String::as_str)) > 10);
}

#[test]
fn bash_completes_a_value_of_an_option() {
    let ask = "COMP_WORDS=(regscope alloc --allocator cho); COMP_CWORD=3; _regscope regscope cho --allocator";
    let line = format!(
        "eval \"$(regscope completions bash)\"; {ask}; [ \"${{COMPREPLY[*]}}\" = chordal ]"
    );
    assert_eq!(run_all([line.as_str()]), 1);
}
