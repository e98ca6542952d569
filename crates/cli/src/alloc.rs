//! `regscope alloc`: the allocated program and its figures.

use crate::arguments::ProgramArguments;
use crate::input::{Failure, Input};
use crate::progress;
use rayon::prelude::*;
use regscope_core::Allocator;
use regscope_driver::{Allocated, Report};
use regscope_trace::{Origin, Program, allocated_program, summary};
use std::io::{self, Write};

/// Comments start in this column, unless the code is longer.
const COMMENT_COLUMN: usize = 32;

#[derive(serde::Serialize)]
struct Reports {
    functions: Vec<Report>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unsupported: Vec<Unsupported>,
}

#[derive(serde::Serialize)]
struct Unsupported {
    name: String,
    reason: String,
}

pub fn iloc(program: &ProgramArguments, out: &mut impl Write) -> Result<(), Failure> {
    let input = Input::open(&program.file, program.lang)?;
    let text =
        input.unit()?.allocated_iloc(&program.options()).map_err(|error| input.report(&error))?;
    Ok(out.write_all(text.as_bytes())?)
}

pub fn alloc(program: &ProgramArguments, json: bool, out: &mut impl Write) -> Result<(), Failure> {
    let options = program.options();
    let input = Input::open(&program.file, program.lang)?;
    let unit = input.unit()?;
    let first = unit.function(program.function.as_deref()).map_err(|error| input.report(&error))?;
    let chosen =
        if program.function.is_some() { first..first + 1 } else { 0..unit.module.functions.len() };
    let bar = progress::bar("Allocating", chosen.len());
    let allocate = |allocator: &mut Allocator, index| {
        let allocated = unit.allocate(index, &options, allocator)?;
        let (report, mut text) = (allocated.report(), Vec::new());
        if !json {
            write_function(&allocated, &report, &mut text).expect("a vector takes any text");
        }
        bar.inc(1);
        Ok((report, text))
    };
    let results: Vec<_> = chosen.into_par_iter().map_init(Allocator::default, allocate).collect();
    drop(bar);
    let mut functions = Vec::new();
    for result in results {
        let (report, text) = result.map_err(|error| input.report(&error))?;
        write!(out, "{}", if json || functions.is_empty() { "" } else { "\n" })?;
        out.write_all(&text)?;
        functions.push(report);
    }
    let unsupported = unit.module.unsupported().filter(|_| program.function.is_none());
    let unsupported: Vec<_> = unsupported
        .map(|(name, why)| Unsupported { name: name.into(), reason: why.to_string() })
        .collect();
    for Unsupported { name, reason } in &unsupported {
        writeln!(io::stderr(), "warning: `{name}` is not supported, and was left out: {reason}")?;
    }
    if json {
        serde_json::to_writer_pretty(&mut *out, &Reports { functions, unsupported })
            .map_err(io::Error::from)?;
        writeln!(out)?;
    }
    Ok(())
}

fn write_function(allocated: &Allocated, report: &Report, out: &mut impl Write) -> io::Result<()> {
    let program =
        Program { function: &allocated.code.lowered.function, listing: &allocated.code.listing() };
    writeln!(out, "fn {} {{", report.name)?;
    for line in allocated_program(program, &allocated.allocation) {
        let (margin, remark) = match line.origin {
            Origin::Label(_) | Origin::EdgeLabel(_) => ("", ""),
            Origin::Inserted(..) | Origin::EdgeJump(_) => ("+ ", ""),
            Origin::Inst(_) => ("  ", ""),
            Origin::Removed(_) => ("  ", " (no code of its own)"),
        };
        let code = format!("{margin}{}", line.code);
        match line.comment.is_empty() {
            true => writeln!(out, "{code}")?,
            false => writeln!(out, "{code:COMMENT_COLUMN$} # {}{remark}", line.comment)?,
        }
    }
    writeln!(out, "}}\n# {}; checked", summary(report.figures))?;
    if !report.spilled.is_empty() {
        writeln!(out, "# spilled: {}", Vec::from_iter(report.spilled.iter().cloned()).join(", "))?;
    }
    Ok(())
}
