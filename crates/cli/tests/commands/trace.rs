//! `regscope trace`: its formats, its options and its files.

use super::{Folder, SWAP};
use regscope_core::Algorithm;
use serde_json::{Value, json};
use std::fs;

impl Folder {
    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let name =
            |entry: Result<fs::DirEntry, _>| entry.unwrap().file_name().into_string().unwrap();
        let mut names: Vec<_> = fs::read_dir(self.0.path()).unwrap().map(name).collect();
        names.sort();
        names
    }

    fn succeed(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!((outcome.status, &*outcome.err), (0, ""), "{line}");
        outcome.out
    }
}

fn saved() -> Folder {
    let folder = Folder::with("swap.tac", SWAP);
    folder.succeed("trace swap.tac --regs 3 -o saved.json");
    folder
}

fn png_size(png: &[u8]) -> [u32; 2] {
    assert!(png.starts_with(b"\x89PNG"));
    [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap()))
}

#[test]
fn each_format_of_a_saved_trace_equals_that_of_its_program() {
    let folder = saved();
    for format in ["json", "perfetto", "c1", "csv", "svg", "png", "tikz", "dot"] {
        folder.succeed(&format!("trace swap.tac --regs 3 --format {format} -o one"));
        folder.succeed(&format!("trace saved.json --format {format} -o two"));
        assert!(
            folder.read("one").len() > 100 && folder.read("one") == folder.read("two"),
            "{format}"
        );
    }
}

#[test]
fn the_outputs_extension_chooses_the_format_and_scale_sizes_a_png() {
    let folder = saved();
    folder.succeed("trace saved.json --scale 1 -o small.png");
    folder.succeed("trace saved.json --scale 3 -o large.PNG");
    assert_eq!(
        png_size(&folder.read("small.png")).map(|side| 3 * side),
        png_size(&folder.read("large.PNG"))
    );
    folder.succeed("trace saved.json -o run.perfetto.json");
    assert!(folder.read("run.perfetto.json").starts_with(b"{\"traceEvents\""));
}

#[test]
fn a_range_of_steps_gives_numbered_files() {
    let folder = saved();
    folder.succeed("trace saved.json --step 9..11 -o a.svg");
    assert_eq!(folder.names()[..3], ["a-009.svg", "a-010.svg", "a-011.svg"]);
    assert_eq!(
        folder.read("a-010.svg"),
        folder.succeed("trace saved.json --step 10 --format svg").as_bytes()
    );
}

#[test]
fn an_option_that_would_be_ignored_is_wrong_usage() {
    let folder = saved();
    folder.succeed("trace saved.json --regs 3 --allocator linear-scan --function main");
    let options = [
        "--regs 4",
        "--ssa",
        "--allocator local",
        "--function f",
        "--pin-hot",
        "--two-address",
        "--without commute",
        "--no-move-biasing",
        "--caller-saved 0",
        "--step 3",
        "--view cfg",
        "--across",
    ];
    for option in options {
        let outcome = folder.run(&format!("trace saved.json {option}"));
        assert!(
            outcome.status == 2 && outcome.err.contains(option.split(' ').next().unwrap()),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_failed_export_leaves_the_old_file_and_nothing_else() {
    let folder = saved();
    fs::write(folder.0.path().join("old.png"), "precious").unwrap();
    let (before, program) = (folder.names(), folder.read("swap.tac"));
    for line in [
        "saved.json --step 999 -o old.png",
        "missing.tac -o old.png",
        "swap.tac -o swap.tac",
        "swap.tac -o no/folder.svg",
    ] {
        assert_eq!(folder.run(&format!("trace {line}")).status, 1, "{line}");
    }
    assert_eq!(
        (folder.names(), folder.read("old.png"), folder.read("swap.tac")),
        (before, "precious".into(), program)
    );
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_the_old_file() {
    let folder = saved();
    fs::write(folder.0.path().join("old.svg"), "precious").unwrap();
    let before = folder.names();
    let limited = "trap '' XFSZ; ulimit -f 4; exec \"$0\" trace saved.json -o old.svg";
    let mut shell = std::process::Command::new("sh");
    let output = shell
        .args(["-c", limited, env!("CARGO_BIN_EXE_regscope")])
        .current_dir(folder.0.path())
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("error: cannot write old.svg"));
    assert_eq!(
        (output.status.code(), folder.names(), folder.read("old.svg")),
        (Some(1), before, "precious".into())
    );
}

#[test]
fn the_schema_takes_every_allocators_trace_and_refuses_a_damaged_one() {
    let folder = saved();
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler
        .add_resource("urn:trace", serde_json::from_str(&folder.succeed("schema")).unwrap())
        .unwrap();
    let schema = compiler.compile("urn:trace", &mut schemas).unwrap();
    let validate =
        |trace: &Value| schemas.validate(trace, schema).map_err(|error| format!("{error:#}"));
    for allocator in Algorithm::ALL.map(Algorithm::name) {
        let json = folder.succeed(&format!("trace swap.tac --regs 2 --allocator {allocator}"));
        let mut trace: Value = serde_json::from_str(&json).unwrap();
        assert_eq!(validate(&trace), Ok(()));
        trace["events"][1] = json!({"live_in": {"block": "first"}});
        assert!(validate(&trace).is_err());
    }
    assert_eq!(validate(&serde_json::from_str(manuals_smallest_trace()).unwrap()), Ok(()));
    assert!(validate(&json!({"version": 1})).is_err());
}

fn manuals_smallest_trace() -> &'static str {
    let manual = include_str!("../../../../docs/trace-format.md");
    manual.split("```json\n").nth(1).unwrap().split("```").next().unwrap()
}

#[test]
fn the_manuals_smallest_trace_is_checked_and_drawn() {
    let folder = Folder::with("mine.json", manuals_smallest_trace());
    assert!(folder.succeed("check mine.json").starts_with("ok: "));
    assert!(folder.succeed("trace mine.json --format svg").contains("in s0"));
    let wrong =
        folder.pipe(&manuals_smallest_trace().replace(r#""c": "r1""#, r#""c": "r0""#), "check -");
    assert!(wrong.status == 1 && wrong.err.contains("a and c cannot share r0"), "{wrong:?}");
}

#[test]
fn the_manuals_schema_is_that_of_the_types() {
    let is_current =
        saved().succeed("schema") == include_str!("../../../../docs/trace.schema.json");
    assert!(is_current, "renew it: cargo run -- schema > docs/trace.schema.json");
}

#[test]
fn an_extension_that_names_no_format_is_refused() {
    let folder = Folder::with("swap.tac", SWAP);
    for name in ["figure.pdf", "figure.jpg", "figure.svg.gz"] {
        let outcome = folder.run(&format!("trace swap.tac -o {name}"));
        assert!(outcome.status == 2 && outcome.err.contains(".svg, .png"), "{outcome:?}");
    }
    folder.succeed("trace swap.tac --format csv -o pieces.txt");
    folder.succeed("trace swap.tac -o saved");
    assert_eq!(folder.names(), ["pieces.txt", "saved", "swap.tac"]);
}
