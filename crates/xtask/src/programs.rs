//! Lua, zlib and bzip2 as executables, compiled wholly by regscope and, to compare, by LLVM.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::{shell, workloads};

const RUNS: usize = 9;
const REGSCOPE: &str = "target/release/regscope";

/// A workload's name, the `main` that it is linked with, and what that is given to read.
const PROGRAMS: [(&str, &[&str], &str); 3] = [
    ("lua", &["crates/xtask/programs/lua.c"], "crates/xtask/programs/exercise.lua"),
    ("zlib", &["-DZLIB", "crates/xtask/programs/compress.c"], "target/c/lua.ll"),
    ("bzip2", &["crates/xtask/programs/compress.c"], "target/c/zlib.ll"),
];

struct Program {
    sh: Shell,
    name: &'static str,
    main: &'static [&'static str],
    input: &'static str,
}

fn programs() -> Result<Vec<Program>> {
    for (name, ..) in PROGRAMS {
        workloads::named(name)?.module()?;
    }
    let sh = shell()?;
    cmd!(sh, "cargo build --quiet --release -p regscope").run()?;
    let program = |(name, main, input)| Ok(Program { sh: shell()?, name, main, input });
    PROGRAMS.into_iter().map(program).collect()
}

impl Program {
    fn object(&self, compiler: &str) -> String {
        format!("target/c/{}-{compiler}.o", self.name)
    }

    fn with_regscope(&self, options: &[&str]) -> Command {
        let (name, object) = (self.name, self.object("regscope"));
        cmd!(self.sh, "{REGSCOPE} compile target/c/{name}.ll {options...} -o {object}").into()
    }

    fn with_llc(&self) -> Result<Command> {
        let (llc, name, object) = (workloads::llvm_tool("llc")?, self.name, self.object("llc"));
        let options = ["-O2", "--relocation-model=pic", "--filetype=obj"];
        Ok(cmd!(self.sh, "{llc} {options...} target/c/{name}.ll -o {object}").into())
    }

    /// Links the compiler's last object, and gives the command that runs it.
    fn linked(&self, compiler: &str) -> Result<Command> {
        let headers = Path::new("target/c/vendor").join(workloads::named(self.name)?.folder);
        let (object, main, input) = (self.object(compiler), self.main, self.input);
        let executable = PathBuf::from(&object).with_extension("");
        let lints = ["-Wall", "-Wextra", "-Werror"];
        cmd!(self.sh, "cc -O2 {lints...} -I {headers} {main...} {object} -lm -o {executable}")
            .quiet()
            .run()?;
        Ok(cmd!(self.sh, "{executable} {input}").into())
    }
}

fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} ended with {}: {complaint}", output.status);
    Ok(output.stdout)
}

/// Fails unless each program prints the same bytes as LLVM's build.
pub fn check() -> Result<()> {
    for program in programs()? {
        output(&mut program.with_llc()?)?;
        let expected = output(&mut program.linked("llc")?)?;
        for regs in ["5", "14"] {
            output(&mut program.with_regscope(&["--regs", regs]))?;
            let (name, actual) = (program.name, output(&mut program.linked("regscope")?)?);
            ensure!(
                !actual.is_empty() && actual == expected,
                "{name} at {regs} registers is wrong"
            );
            println!("{name} at {regs} registers prints the same {} bytes as LLVM's", actual.len());
        }
    }
    Ok(())
}

/// How many times faster the first command is: the two alternate, and each one's best time counts.
fn speed(mut commands: [Command; 2]) -> Result<f64> {
    let mut best = [Duration::MAX; 2];
    for _ in 0..RUNS {
        for (command, best) in commands.iter_mut().zip(&mut best) {
            let start = Instant::now();
            output(command)?;
            *best = start.elapsed().min(*best);
        }
    }
    Ok(best[1].div_duration_f64(best[0]))
}

/// `options` go to `regscope compile`.
pub fn bench(options: &[&str]) -> Result<()> {
    println!("Speed against llc -O2   of compiling   of the code");
    for program in programs()? {
        let compiling = speed([program.with_regscope(options), program.with_llc()?])?;
        let running = speed([program.linked("regscope")?, program.linked("llc")?])?;
        println!("{:<22} {compiling:>12.1}× {running:>12.2}×", program.name);
    }
    Ok(())
}
