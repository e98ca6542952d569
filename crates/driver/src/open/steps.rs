//! Holds a full trace's options to its machine, and its steps to its function and its result.
//!
//! No allocator is run, so a trace stays good when an allocator changes.

use crate::teaching;
use regscope_core::{
    Algorithm, Allocator, Class, Constraint, Decision, Id, IndexVec, Loc, Machine, Piece, PieceId,
    Place, Pos, Range, Reg, Stay, Value, check,
};
use regscope_trace::{Target, Trace};
use regscope_x64 as x64;
use std::collections::{BTreeSet, HashSet};

pub(super) type Agreement = Result<(), String>;

pub(super) fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Agreement {
    if holds { Ok(()) } else { Err(otherwise()) }
}

/// All that the trace refers to must exist.
pub(super) fn agree(trace: &Trace) -> Agreement {
    machine_fits_options(trace)?;
    registers_have_their_names(trace)?;
    steps_fit_options(trace)?;
    let pieces = final_pieces(trace)?;
    let stays = pieces.iter().map(|&Piece { value, span, place }| Stay {
        value,
        from: span.start,
        place,
        slot: None,
    });
    let stays: Vec<_> = stays.collect();
    let mut allocator = Allocator::default();
    let judgement = (allocator.judge(&trace.function, trace.machine, &stays, false))
        .map_err(|error| format!("its function cannot be allocated: {error}"))?;
    ranges_fit_function(trace, &allocator)?;
    // Steps that were made up for someone else's result only sketch it between its operands.
    if !trace.is_given() {
        let program = trace.program();
        judgement.conflicts.first().map_or(Ok(()), |conflict| {
            let (value, place) = (program.value(conflict.lost), program.loc(conflict.place));
            Err(format!("its steps leave `{value}` in {place} while something else takes that"))
        })?;
    }
    pieces_follow_the_answer(trace, &pieces)?;
    operands_lie_in_pieces(trace, &stays)
}

/// A value may borrow a register or step aside, but is never in another register than it was given.
fn pieces_follow_the_answer(trace: &Trace, pieces: &[Piece]) -> Agreement {
    let Some(given) = &trace.given else { return Ok(()) };
    let strays = |piece: &&Piece| {
        let stated = Stay::at(given.stays_of(piece.value), piece.span.start);
        let both = stated.and_then(|stay| stay.place.reg()).zip(piece.place.reg());
        both.is_some_and(|(stated, drawn)| stated != drawn)
    };
    pieces.iter().find(strays).map_or(Ok(()), |piece| {
        Err(format!(
            "its steps do not put `{}` where it was given",
            trace.program().value(piece.value)
        ))
    })
}

fn machine_fits_options(Trace { options, machine, .. }: &Trace) -> Agreement {
    let expected =
        options.target.register_counts().contains(&options.regs).then(|| match options.target {
            Target::Teaching => teaching::machine(options.regs, options.caller_saved_count()),
            Target::X86_64 => x64::machine(options.regs),
        });
    require(expected == Some(Machine { separate_slots: false, ..*machine }), || {
        let (asked, had) = (options.regs, machine.allocatable.of_class(Class::Int).len());
        match usize::from(asked) == had {
            true => "its machine is not the one that its options ask for".into(),
            false => format!("its options ask for {asked} registers, and its machine has {had}"),
        }
    })
}

fn registers_have_their_names(Trace { options, machine, listing, .. }: &Trace) -> Agreement {
    let names = &listing.registers;
    // A fragment may count its registers from r1.
    let first = u8::from(names.get(&Reg::new(Class::Int, 0)).is_some_and(|name| name == "r1"));
    let expected = |reg: Reg| match (options.target, reg.class()) {
        (Target::X86_64, _) => x64::register_name(reg),
        (_, Class::Int) => format!("r{}", reg.number() + first),
        (_, Class::Float) => format!("f{}", reg.number()),
    };
    let misnamed = machine.allocatable.iter().find(|reg| names.get(reg) != Some(&expected(*reg)));
    misnamed
        .map_or(Ok(()), |reg| Err(format!("its listing misnames the register {}", expected(reg))))
}

fn steps_fit_options(trace: &Trace) -> Agreement {
    let Trace { options, function, events, .. } = trace;
    let (algorithm, is_given) = (options.allocator, trace.is_given());
    let fits = |decision: &Decision| match decision {
        Decision::Tie(_) => options.has_two_address_instructions(),
        Decision::Link(_) | Decision::Scan(_) | Decision::Idle { .. } => {
            algorithm == Algorithm::LinearScan && !is_given
        }
        Decision::Local(_) => algorithm == Algorithm::Local && !is_given,
        Decision::Poletto(_) => algorithm == Algorithm::Poletto && !is_given,
        Decision::Colouring(_) => algorithm.colours() && !is_given,
        _ => true,
    };
    if let Some(index) = events.iter().position(|event| !fits(&event.decision)) {
        return Err(format!("step {} is not one that its options lead to", index + 1));
    }
    let mut operands =
        function.insts().filter(|&it| !function.is_copy(it)).flat_map(|it| function.operands(it));
    let has_ties = operands.any(|operand| operand.constraint == Constraint::Tied);
    require(!has_ties || options.has_two_address_instructions(), || {
        "its function has two-address instructions, and its options do not".into()
    })?;
    let mut results = function.all_operands().iter().filter(|operand| operand.is_def());
    let mut defined = HashSet::new();
    let is_ssa = results
        .all(|it| defined.insert(it.value) || function.values()[it.value].pinned().is_some());
    require(is_ssa || !options.ssa || options.has_two_address_instructions(), || {
        "its options ask for SSA, and its function assigns a value twice".into()
    })
}

/// By value, and then by position.
fn final_pieces(trace: &Trace) -> Result<Vec<Piece>, String> {
    let mut pieces = IndexVec::<PieceId, Option<Piece>>::default();
    for (step, event) in (1..).zip(&trace.events) {
        for &(id, piece) in &event.changes {
            let count = pieces.len().max(id.index() + 1);
            pieces.resize(count, None);
            pieces[id] = Some(piece);
        }
        if let Decision::Scan(scan) = &event.decision {
            let placed = pieces.get(scan.piece.index()).copied().flatten().map(|it| it.place.reg());
            require(placed == Some(scan.action.reg()), || {
                format!("step {step} chooses one place, and puts its value in another")
            })?;
        }
    }
    let mut pieces: Vec<_> = pieces.iter().flatten().copied().collect();
    pieces.sort_by_key(|piece| (piece.value, piece.span.start));
    Ok(pieces)
}

fn ranges_fit_function(trace: &Trace, analysed: &Allocator) -> Agreement {
    let key = |value: Value, range: &Range| (value, range.start, range.end);
    let told = trace.events.iter().flat_map(|event| match &event.decision {
        Decision::Ranges { ranges, .. } => &ranges[..],
        _ => &[],
    });
    let told: BTreeSet<(Value, Pos, Pos)> = told.map(|(value, range)| key(*value, range)).collect();
    let of =
        |value| analysed.ranges(value).unwrap_or_default().iter().map(move |it| key(value, it));
    let found = trace.function.values().ids().flat_map(of).collect();
    told.symmetric_difference(&found).next().map_or(Ok(()), |&(value, ..)| {
        Err(format!(
            "its steps and its function disagree on where `{}` is live",
            trace.program().value(value)
        ))
    })
}

fn operands_lie_in_pieces(trace: &Trace, stays: &[Stay]) -> Agreement {
    let (function, program, is_given) = (&trace.function, trace.program(), trace.is_given());
    let stays = Stay::by_value(function.values().len(), stays);
    let mut homes = IndexVec::filled(function.values().len(), Loc::Constant);
    for event in &trace.events {
        if let Decision::Home { value, home, .. } = event.decision {
            homes[value] = home;
        }
    }
    // The sketch of a wrong result may not be able to follow it.
    if is_given && trace.given.is_none() && check(function, trace.machine, &trace.result).is_err() {
        return Ok(());
    }
    for inst in function.insts() {
        let places = function.operands(inst).iter().zip(trace.result.places(function, inst));
        let own = places
            .filter(|(it, _)| !it.is_moved() && function.values()[it.value].pinned().is_none());
        let mut seen = HashSet::new();
        for (operand, &place) in own.rev() {
            let (value, pos) = (operand.value, operand.position(inst));
            let drawn = Stay::at(&stays[value], pos).map_or(Place::Memory, |stay| stay.place);
            let is_there = match drawn {
                Place::Reg(reg) => place == Loc::Reg(reg),
                // Someone else may keep a value in several slots, or read it from two places at once.
                Place::Memory => place == homes[value] || is_given && place.reg().is_none(),
                Place::Undecided => false,
            };
            let is_read_again = !seen.insert((value, pos));
            require(is_there || is_given && is_read_again, || {
                let (value, place, line) =
                    (program.value(value), program.loc(place), program.line(inst));
                format!("its result has `{value}` in {place} at `{line}`, and its steps do not")
            })?;
        }
    }
    Ok(())
}
