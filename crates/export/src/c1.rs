//! The `.cfg` text of HotSpot's c1visualizer: blocks, instructions and intervals.
//!
//! It has two positions to an instruction where we have four: inputs are read at the even one and
//! results written at the odd. An interval's id must be a plain word, so it is the piece's number,
//! and an operand is written `name|id`.

use crate::scope::{Scope, Stretch};
use regscope_core::{
    Block, Class, Constraint, Groups, Id, IndexVec, Loc, PerReg, Piece, Pos, Value, reservations,
};
use regscope_trace::{RunKind, Text, number};
use std::fmt::{self, Display, Formatter};

/// c1visualizer takes a file for Latin-1 unless it begins with a byte-order mark.
pub(crate) fn write(scope: &Scope) -> String {
    let text = fmt::from_fn(|out| document(out, scope)).to_string();
    if text.is_ascii() { text } else { format!("\u{feff}{text}") }
}

fn document(out: &mut Formatter, scope: &Scope) -> fmt::Result {
    let (trace, function) = (scope.state.replay.trace(), scope.program().function);
    let (name, stage) = (quoted(&trace.listing.name), quoted(trace.options.allocator.name()));
    writeln!(out, "begin_compilation\n  name {name}\n  method {name}\n  date 0\nend_compilation")?;
    writeln!(out, "begin_cfg\n  name {stage}")?;
    let loops = regscope_core::Loops::of(function);
    function.blocks().try_for_each(|id| block(out, scope, id, loops.depth(id)))?;
    writeln!(out, "end_cfg\nbegin_intervals\n  name {stage}")?;
    fixed_intervals(out, scope)?;
    intervals(out, scope)?;
    writeln!(out, "end_intervals")
}

/// The format has no escapes, so what would end a string or an instruction gets a look-alike.
fn plain(text: impl ToString) -> String {
    text.to_string().replace('"', "”").replace("<|@", "<¦@").replace(char::is_control, " ")
}

fn quoted(text: impl ToString) -> String {
    format!("\"{}\"", plain(text))
}

fn half(pos: Pos) -> u32 {
    pos.0 / 2
}

fn block(out: &mut Formatter, scope: &Scope, block: Block, depth: u32) -> fmt::Result {
    let (program, function) = (scope.program(), scope.program().function);
    let name = |block| format!(" {}", quoted(program.block(block)));
    let before: String =
        function.incoming(block).iter().map(|&e| name(function.source(e))).collect();
    let after: String = function.outgoing(block).map(|edge| name(function.target(edge))).collect();
    let [first, last] =
        [function.label(block), function.terminator(block)].map(|i| number(i.before()));
    writeln!(out, "  begin_block\n    name{}\n    from_bci -1\n    to_bci -1", name(block))?;
    writeln!(out, "    predecessors{before}\n    successors{after}\n    xhandlers\n    flags")?;
    writeln!(out, "    loop_depth {depth}\n    first_lir_id {first}\n    last_lir_id {last}")?;
    writeln!(out, "    begin_LIR")?;
    for inst in function.insts_of(block) {
        writeln!(out, "      {} {} <|@", number(inst.before()), code(scope, program.line(inst)))?;
    }
    writeln!(out, "    end_LIR\n  end_block")
}

fn code(scope: &Scope, line: Text) -> String {
    let has_interval = |value| !scope.state.replay.ranges(value).is_empty();
    let runs = line.runs.into_iter().map(|run| match run.kind {
        RunKind::Value(value) if has_interval(value) => format!("{}|{}", run.text, value.0),
        _ => run.text,
    });
    plain(runs.collect::<String>())
}

fn fixed_intervals(out: &mut Formatter, scope: &Scope) -> fmt::Result {
    let program = scope.program();
    let mut kept = PerReg::<Vec<u32>>::default();
    for fixed in program.function.insts().flat_map(|inst| reservations(program.function, inst)) {
        fixed.regs.iter().for_each(|reg| kept[reg].push(half(fixed.pos)));
    }
    for &reg in program.listing.registers.keys().filter(|&&reg| !kept[reg].is_empty()) {
        let id = format!("fixed{}", reg.index());
        write!(out, "  {id} fixed {} {id} -1", quoted(program.reg(reg)))?;
        kept[reg].iter().try_for_each(|at| write!(out, " [{at}, {}[", at + 1))?;
        writeln!(out, " \"no definition\"")?;
    }
    Ok(())
}

fn intervals(out: &mut Formatter, scope: &Scope) -> fmt::Result {
    let (function, mut stretches) = (scope.program().function, scope.stretches());
    stretches.retain(|stretch| half(stretch.range.start) < half(stretch.range.end));
    let mentions = function.insts().flat_map(|inst| {
        let kind = |constraint| if constraint == Constraint::Reg { 'M' } else { 'S' };
        let operands = function.operands(inst).iter();
        operands.map(move |op| (op.value, (op.position(inst), kind(op.constraint))))
    });
    let mut mentions: Vec<_> = mentions.collect();
    mentions.sort_unstable();
    mentions.dedup_by_key(|(value, (pos, _))| (*value, half(*pos)));
    let mentions = Groups::collect(function.values().len(), mentions);
    // A value's first piece with any length stands for it, under the value's own number.
    let mut is_written = IndexVec::<Value, bool>::filled(function.values().len(), false);
    for piece in stretches.chunk_by(|a, b| a.id == b.id) {
        let Stretch { id, piece: whole @ Piece { value, span, .. }, .. } = piece[0];
        let id = if std::mem::replace(&mut is_written[value], true) { id.0 } else { value.0 };
        let hint = scope.state.replay.hint(value).map_or(-1, |hint| hint.to.index() as i64);
        write!(out, "  {id} {} {} {} {hint}", kind(scope, value), location(scope, whole), value.0)?;
        for Stretch { range, .. } in piece {
            write!(out, " [{}, {}[", half(range.start), half(range.end))?;
        }
        let later =
            &mentions[value][mentions[value].partition_point(|&(pos, _)| pos < span.start)..];
        for &(pos, kind) in later.iter().take_while(|&&(pos, _)| pos < span.end) {
            write!(out, " {} {kind}", half(pos))?;
        }
        let is_stored = scope.state.home(value).is_some();
        writeln!(out, " \"{}\"", if is_stored { "no optimization" } else { "no spill store" })?;
    }
    Ok(())
}

fn kind(scope: &Scope, value: Value) -> &'static str {
    let info = scope.program().function.values()[value];
    match (info.class, info.size) {
        (Class::Int, 8) => "long",
        (Class::Int, _) => "int",
        (Class::Float, 8) => "double",
        (Class::Float, _) => "float",
    }
}

/// The word "stack" in a location gives the bar its colour.
fn location(scope: &Scope, piece: Piece) -> impl Display {
    let in_memory = piece.place == regscope_core::Place::Memory;
    let prefix = if in_memory && scope.loc(piece) != Some(Loc::Constant) { "stack:" } else { "" };
    quoted(format!("{prefix}{}", scope.place_name(piece)))
}
