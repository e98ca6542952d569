//! Hands the exports to the programs that they are meant for: Graphviz and pdflatex.

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::tools;

const AWKWARD: &str = "crates/export/tests/awkward-names.json";
const PROGRAMS: [&str; 2] = ["public/examples/rotate.tac", AWKWARD];
const ALLOCATORS: [&str; 2] = ["linear-scan", "iterated"];
const GRAPHS: [&str; 3] = ["interference", "cfg", "copy"];
const FIGURES: [&str; 7] = [
    "--view=timeline",
    "--across",
    "--style=blank",
    "--view=interference",
    "--view=cfg",
    "--view=copy",
    "--view=pressure",
];
const FOLDER: &str = "target/exports";

/// The docs' commands that `cargo test` leaves out, since they need other programs.
pub fn manual() -> Result<()> {
    let sh = crate::shell()?;
    tools::need_program(&sh, "dot", "graphviz")?;
    tools::need_program(&sh, "clang", "clang")?;
    Ok(cmd!(sh, "cargo test --test commands -- --ignored manual").run()?)
}

pub fn check() -> Result<()> {
    let sh = crate::shell()?;
    for (tool, flag) in [("dot", "-V"), ("pdflatex", "-v"), ("pdftotext", "-v")] {
        cmd!(sh, "{tool} {flag}").quiet().ignore_stderr().read().context(
            "this needs Graphviz, TeX and Poppler: on Debian, graphviz texlive-pictures poppler-utils",
        )?;
    }
    cmd!(sh, "cargo build --quiet --package regscope").run()?;
    sh.create_dir(FOLDER)?;
    for (program, allocator) in PROGRAMS.iter().flat_map(|it| ALLOCATORS.map(|by| (*it, by))) {
        let export =
            |option: &str, extension: &str| export(&sh, program, allocator, option, extension);
        for graph in GRAPHS {
            let text = draw(&sh, &export(&format!("--view={graph}"), "dot")?)?;
            let names = ["&lt;a&amp;b&gt;", "&quot;q&#39;", "50%_x", "b\\n{}", "=1+1", "变量é"];
            expect(&text, &names, program == AWKWARD && graph != "copy")?;
        }
        for figure in FIGURES {
            let text = typeset(&sh, &export(figure, "tex")?)?;
            let names = ["<a&b>", "\"q", "50%_x", "b\\n{}", "=1+1", "变量"];
            expect(&text, &names, program == AWKWARD && figure == "--view=cfg")?;
        }
    }
    println!("Graphviz and pdflatex accepted everything. Their pictures are in {FOLDER}.");
    Ok(())
}

fn export(
    sh: &Shell,
    program: &str,
    allocator: &str,
    option: &str,
    extension: &str,
) -> Result<String> {
    let regscope = std::env::current_exe()?.with_file_name("regscope");
    let [stem, kind] = [program.split(['/', '.']).rev().nth(1), option.rsplit(['=', '-']).next()];
    let path =
        format!("{FOLDER}/{}-{allocator}-{}.{extension}", stem.unwrap_or(""), kind.unwrap_or(""));
    cmd!(sh, "{regscope} trace {program} --regs 3 --allocator {allocator} {option} -o {path}")
        .quiet()
        .run()?;
    Ok(path)
}

fn draw(sh: &Shell, path: &str) -> Result<String> {
    let warnings = cmd!(sh, "dot -Tsvg -O {path}").read_stderr()?;
    ensure!(warnings.is_empty(), "{path}: {warnings}");
    Ok(sh.read_file(format!("{path}.svg"))?)
}

/// Gives the text of the PDF.
fn typeset(sh: &Shell, path: &str) -> Result<String> {
    let log = cmd!(
        sh,
        "pdflatex -halt-on-error -interaction=nonstopmode -output-directory={FOLDER} {path}"
    )
    .read()
    .with_context(|| format!("see the log beside {path}"))?;
    ensure!(log.replace('\n', "").contains("(1 page,"), "{path} is not one page");
    let pdf = path.replace(".tex", ".pdf");
    Ok(cmd!(sh, "pdftotext {pdf} -").read()?.replace([' ', '\n'], ""))
}

fn expect(text: &str, names: &[&str], applies: bool) -> Result<()> {
    let lost = names.iter().find(|name| applies && !text.contains(*name));
    ensure!(lost.is_none(), "the name {lost:?} did not come out in:\n{text}");
    Ok(())
}
