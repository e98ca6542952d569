//! Holds a full trace's listing to its source.
//!
//! To read the source again is not enough: a later release may refuse a text or read it otherwise,
//! and its traces must still open. So a trace is refused only for what no reading explains, such as
//! an instruction that names a variable which its own words do not.

use super::steps::{Agreement, require};
use crate::Unit;
use regscope_core::{Function, Inst, Unobserved};
use regscope_trace::{Listing, Program, RunKind, Target, Trace};
use std::collections::{BTreeSet, HashMap, HashSet};

/// These mean the same in every language that has them.
const OPERATORS: [&str; 4] = ["+", "-", "*", "/"];

pub(super) fn agrees(trace: &Trace) -> Agreement {
    let again = read_again(trace);
    if again.as_ref().is_some_and(|(function, listing)| {
        *function == trace.function
            && (&listing.values, &listing.blocks) == (&trace.listing.values, &trace.listing.blocks)
            && listing.insts == trace.listing.insts
    }) {
        return Ok(());
    }
    let (text, name) = (&trace.source.text, &trace.listing.name);
    require(name == "main" || text.contains(name), || {
        format!("its source has no function `{name}`")
    })?;
    if let Some((function, listing)) = &again {
        let again = Program { function, listing };
        has_all_the_code(trace, again)?;
        // If other words make code, or make other values, it is the reading that has changed.
        let shape = |it: &Listing| {
            (it.values.len(), it.insts.iter().map(|line| line.span).collect::<BTreeSet<_>>())
        };
        if shape(listing) == shape(&trace.listing) {
            names_what_a_new_reading_does(trace, again)?;
        }
    }
    // x86-64 folds one line's work into another's instruction, and SSA form forwards loaded values.
    if trace.options.target == Target::Teaching && !trace.options.ssa {
        keeps_to_its_words(trace)?;
    }
    Ok(())
}

fn read_again(Trace { source, options, listing, .. }: &Trace) -> Option<(Function, Listing)> {
    let unit = Unit::read(&source.text, source.language.parse().ok()?).ok()?;
    let code =
        unit.prepare(unit.module.find_function(&listing.name)?, options, &mut Unobserved).ok()?;
    let listing = code.listing();
    Some((code.lowered.function, listing))
}

/// The instructions that stand for words of the source, with those words. A label's are its whole
/// block's, and so are those of what the reader put at the entry.
fn written<'a>(program: Program<'a>, text: &'a str) -> impl Iterator<Item = (Inst, &'a str)> {
    let Program { function, listing } = program;
    let is_own = move |&inst: &Inst| {
        inst != function.label(function.block_of(inst))
            && listing.insts[inst].span != listing.insts[Inst(0)].span
    };
    function.insts().filter(is_own).filter_map(move |inst| {
        let [start, end] = listing.insts[inst].span;
        Some((inst, text.get(start as usize..end as usize).filter(|it| !it.is_empty())?))
    })
}

/// Runs of letters and digits, and each other sign by itself.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let length = if is_letter(first) {
            rest.find(|c| !is_letter(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}

/// The word of the source that a name comes from: `x` for the SSA version `x.2`.
fn stem(name: &str) -> Option<&str> {
    tokens(name).find(|token| token.starts_with(|c: char| c.is_alphabetic()))
}

/// The variables that an instruction shows.
fn names(program: Program<'_>, inst: Inst) -> BTreeSet<&str> {
    let is_variable = |value| {
        let info = program.function.values()[value];
        !info.is_literal() && info.pinned().is_none()
    };
    let shown = program.line(inst).runs.into_iter().filter_map(|run| match run.kind {
        RunKind::Value(value) if is_variable(value) => stem(&program.listing.values[value].name),
        _ => None,
    });
    shown.collect()
}

fn mismatch(trace: &Trace, inst: Inst, words: &str) -> String {
    let line = trace.source.lines().of(trace.listing.insts[inst].span[0]);
    let (listed, words) = (trace.program().line(inst), words.lines().next().unwrap_or_default());
    format!("its listing has `{listed}` where line {line} of its source has `{words}`")
}

/// A new reading must find no more to compute after the end of the function that is listed.
fn has_all_the_code(trace: &Trace, again: Program) -> Agreement {
    let (lines, function) = (trace.source.lines(), again.function);
    let last =
        trace.listing.insts.iter().map(|line| lines.of(line.span[1].saturating_sub(1))).max();
    let code = written(again, &trace.source.text).map(|(inst, _)| inst);
    let code = code.filter(|&inst| inst != function.terminator(function.block_of(inst)));
    let beyond =
        code.map(|inst| lines.of(again.listing.insts[inst].span[0])).find(|&it| Some(it) > last);
    beyond.map_or(Ok(()), |line| Err(format!("line {line} of its source is not in its listing")))
}

/// Where a new reading makes the same instruction of the same words, it must be of the same names.
fn names_what_a_new_reading_does(trace: &Trace, again: Program) -> Agreement {
    let (program, text) = (trace.program(), &trace.source.text);
    let mut listed: HashMap<_, (Inst, BTreeSet<_>, BTreeSet<_>)> = HashMap::new();
    for (inst, _) in written(program, text) {
        let line = &program.listing.insts[inst];
        let entry = listed.entry(line.span).or_insert((inst, BTreeSet::new(), BTreeSet::new()));
        entry.1.insert(&line.template);
        entry.2.extend(names(program, inst));
    }
    for (inst, words) in written(again, text) {
        let line = &again.listing.insts[inst];
        let Some((own, templates, listed)) = listed.get(&line.span) else { continue };
        let is_lacking =
            |name: &&str| !listed.contains(name) && tokens(words).any(|it| it == *name);
        let differs =
            templates.contains(&line.template) && names(again, inst).iter().any(is_lacking);
        require(!differs, || mismatch(trace, *own, words))?;
    }
    Ok(())
}

fn keeps_to_its_words(trace: &Trace) -> Agreement {
    let (program, text) = (trace.program(), &trace.source.text);
    // Instructions that were made from one statement share its words.
    let mut words_at: HashMap<_, HashSet<_>> = HashMap::new();
    for (inst, words) in written(program, text) {
        words_at.entry(program.listing.insts[inst].span).or_insert_with(|| tokens(words).collect());
    }
    let is_plain = trace.source.language == "tac" && !trace.options.two_address;
    let in_source: HashSet<_> = words_at.values().flatten().collect();
    let lines: Vec<_> = text.lines().collect();
    let numbers = trace.source.lines();
    for (inst, words) in written(program, text) {
        let span = program.listing.insts[inst].span;
        let line =
            lines.get((numbers.of(span[0]) - numbers.of(0)) as usize).copied().unwrap_or_default();
        // A part of an expression writes the variable that its statement does.
        let is_foreign = |name: &&str| {
            in_source.contains(name)
                && !words_at[&span].contains(name)
                && !tokens(line).any(|it| it == *name)
        };
        let differs = words.trim().is_empty()
            || names(program, inst).iter().any(is_foreign)
            || is_plain && differs_in_a_token(&program.line(inst).to_string(), words);
        require(!differs, || mismatch(trace, inst, words))?;
    }
    Ok(())
}

/// Whether both are of the form `x = a + b`, `x = a` or `print a`, and are not the same.
fn differs_in_a_token(listed: &str, words: &str) -> bool {
    let is_atom = |token: &str| {
        let is_number =
            token.parse::<u8>().is_ok_and(|number| number < 128 && number.to_string() == token);
        is_number
            || token.starts_with(char::is_lowercase) && !["true", "false", "undef"].contains(&token)
    };
    let plain = |text| {
        let all: Vec<_> = tokens(text).take(6).collect();
        let is_plain = match all[..] {
            [to, "=", left, operator, right] => {
                [to, left, right].into_iter().all(is_atom) && OPERATORS.contains(&operator)
            }
            [to, "=", from] => is_atom(to) && is_atom(from),
            ["print", what] => is_atom(what),
            _ => false,
        };
        is_plain.then_some(all)
    };
    plain(listed)
        .zip(plain(words))
        .is_some_and(|(one, other)| one.len() == other.len() && one != other)
}
