//! Which variables are physical registers, and what a call does with them.
//!
//! `%r1`, `%f0` and `%rax` always are. A bare `r1` is one only when it is used as Appel uses it: in a
//! fragment that also has ordinary variables, to bring values in and to take them out.

use regscope_ir::{Function, Inst, Op, Operand, Span, Var};
use rustc_hash::FxHashSet;

use super::ast::Routine;
use super::both_readings;
use crate::Result;

/// Each register's names, for these widths.
const WIDTHS: [u32; 3] = [64, 32, 8];
#[rustfmt::skip]
const X86: [[&str; 3]; 16] = [
    ["%rax", "eax", "al"], ["%rbx", "ebx", "bl"], ["%rcx", "ecx", "cl"], ["%rdx", "edx", "dl"],
    ["%rsi", "esi", "sil"], ["%rdi", "edi", "dil"], ["%rbp", "ebp", "bpl"], ["%rsp", "esp", "spl"],
    ["%r8", "r8d", "r8b"], ["%r9", "r9d", "r9b"], ["%r10", "r10d", "r10b"], ["%r11", "r11d", "r11b"],
    ["%r12", "r12d", "r12b"], ["%r13", "r13d", "r13b"], ["%r14", "r14d", "r14b"], ["%r15", "r15d", "r15b"],
];

pub const ARGUMENT_REGISTERS: [&str; 6] = ["%rdi", "%rsi", "%rdx", "%rcx", "%r8", "%r9"];

/// The whole register, with its `%`, of which `name` is all or part.
pub fn x86_register(name: &str) -> Option<&'static str> {
    named_part(name).map(|part| part.0)
}

fn named_part(name: &str) -> Option<(&'static str, u32)> {
    X86.iter().find_map(|names| {
        let is_named = |known: &&str| known.trim_start_matches('%').eq_ignore_ascii_case(name);
        Some((names[0], WIDTHS[names.iter().position(is_named)?]))
    })
}

/// As [`x86_register`], with the width in bits. It also knows `ax`, which may be a variable's name.
pub(super) fn x86_part(name: &str) -> Option<(&'static str, u32)> {
    let half = || named_part(&format!("e{name}")).map(|part| (part.0, 16));
    named_part(name).or_else(half)
}

pub(super) fn is_numbered(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|digits| digits.parse::<u8>().is_ok())
}

pub(super) fn is_float_register(name: &str) -> bool {
    is_numbered(name, "%f") || is_numbered(name, "%xmm")
}

/// `is_open_call` says of a call that neither it nor a definition shows what it takes.
pub(super) fn mark(
    function: &mut Function,
    routine: &Routine,
    is_open_call: impl Fn(&Inst) -> bool,
) -> Result<()> {
    let named = |var: Var| routine.variables.get(var.index()).filter(|variable| !variable.quoted);
    let is_bare = |var: Var| named(var).is_some_and(|variable| is_numbered(variable.name, "r"));
    let bare_are_physical = function.fragment && follows_appel(function, is_bare, is_open_call)?;
    for (var, variable) in (0..).map(Var).zip(&mut function.variables) {
        let Some(name) = named(var).map(|variable| variable.name) else { continue };
        let is_explicit = name
            .strip_prefix('%')
            .is_some_and(|name| x86_register(name).is_some() || is_numbered(name, "r"))
            || is_float_register(name);
        let is_implied = bare_are_physical
            && is_bare(var)
            && !routine.variable_ids.contains_key(format!("%{name}").as_str());
        if is_explicit || is_implied {
            variable.register = Some(name.trim_start_matches('%').into());
        }
    }
    Ok(())
}

/// How a fragment uses the names such as `r1`.
#[derive(Default)]
struct Usage {
    inputs: FxHashSet<Var>,
    live_out: FxHashSet<Var>,
    /// Read, and written, by anything but a copy, a call or a return.
    operands: FxHashSet<Var>,
    is_computed: bool,
    /// Copies to and from ordinary variables, each as the numbered name and the variable.
    copied_out: Vec<(Var, Var, Span)>,
    copied_in: FxHashSet<(Var, Var)>,
    is_set_for_call: bool,
}

impl Usage {
    fn of(
        function: &Function,
        is_bare: impl Fn(Var) -> bool,
        is_open_call: impl Fn(&Inst) -> bool,
    ) -> Usage {
        let mut usage = Usage::default();
        usage.inputs.extend(function.params.iter().filter(|param| is_bare(**param)));
        let mut is_set = false;
        for inst in function.blocks.iter().flat_map(|block| &block.insts) {
            let sets = inst.dest.is_some_and(&is_bare);
            match (&inst.op, inst.dest.zip(inst.uses().next())) {
                (Op::Copy(_), Some((to, from))) if sets && !is_bare(from) => {
                    usage.copied_in.insert((to, from));
                }
                (Op::Copy(_), Some((to, from))) if !sets && is_bare(from) => {
                    usage.copied_out.push((from, to, inst.span));
                }
                (Op::Copy(_), _) => {}
                (Op::Call(_), _) => {
                    usage.is_set_for_call |= is_set && inst.dest.is_none() && is_open_call(inst)
                }
                (Op::Return(result), _) => {
                    let live_out =
                        inst.args[result.iter().len()..].iter().filter_map(|arg| arg.var());
                    usage.live_out.extend(live_out.filter(|var| is_bare(*var)));
                }
                _ => {
                    usage.is_computed |= sets;
                    usage.operands.extend(inst.uses().filter(|var| is_bare(*var)));
                }
            }
            is_set |= sets;
        }
        usage
    }
}

fn follows_appel(
    function: &Function,
    is_bare: impl Fn(Var) -> bool,
    is_open_call: impl Fn(&Inst) -> bool,
) -> Result<bool> {
    let has_phi = function.blocks.iter().flat_map(|block| &block.phis).any(|phi| is_bare(phi.dest));
    if has_phi || (0..function.variables.len() as u32).map(Var).all(&is_bare) {
        return Ok(false);
    }
    let usage = Usage::of(function, is_bare, is_open_call);
    let Usage { inputs, live_out, operands, copied_out, copied_in, .. } = &usage;
    let mut received = copied_out.iter().filter(|copy| inputs.contains(&copy.0));
    let is_restored = received.clone().any(|copy| copied_in.contains(&(copy.0, copy.1)));
    let (received, is_delivered) =
        (received.next(), copied_in.iter().any(|copy| live_out.contains(&copy.0)));
    let is_passed = received.is_some() || is_delivered;
    if operands.is_empty() {
        let is_at_boundary = !inputs.is_empty() || !live_out.is_empty();
        let is_around_call = usage.is_set_for_call && !copied_out.is_empty();
        return Ok(is_passed || is_around_call || is_at_boundary && !usage.is_computed);
    }
    // Virtual registers are numbered too, and hold what is computed along the way.
    let are_virtual = operands.iter().any(|var| !inputs.contains(var) && !live_out.contains(var));
    match received {
        _ if is_restored => Ok(true),
        _ if are_virtual => Ok(false),
        _ if is_passed && !inputs.is_empty() && !live_out.is_empty() => Ok(true),
        None => Ok(false),
        Some(&(var, _, span)) => {
            let name = &function.variable(var).name;
            let (physical, variable) =
                (format!("copy the physical register `%{name}`"), format!("a variable `{name}`"));
            let remedy = "put `%` before each such name, or give the variables other names";
            both_readings(span, &physical, &variable, remedy)
        }
    }
}

/// Makes each open call read the argument registers that were set for it, and write the result
/// register. Gives whether it changed any.
pub(super) fn pass_in_registers(
    function: &mut Function,
    is_open_call: impl Fn(&Inst) -> bool,
) -> bool {
    let physical: Vec<_> =
        (0..).map(Var).zip(&function.variables).filter(|it| it.1.register.is_some()).collect();
    let find = |name: &str| {
        let found = physical
            .iter()
            .find(|it| it.1.register.as_deref() == Some(name.trim_start_matches('%')));
        found.map(|(var, variable)| (*var, variable.ty))
    };
    let (arguments, result): (Vec<_>, _) = match find("rax").or(find("rdi")) {
        Some(_) => (ARGUMENT_REGISTERS.into_iter().map_while(find).collect(), find("rax")),
        None => {
            let first = u32::from(function.fragment && find("r0").is_none());
            let numbered: Vec<_> = (first..).map_while(|n| find(&format!("r{n}"))).collect();
            (numbered.clone(), numbered.first().copied())
        }
    };
    let (mut is_set, mut has_changed) = (vec![false; arguments.len()], false);
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        let (is_open, dest) = (is_open_call(inst), inst.dest);
        if let (Op::Call(signature), true) = (&mut inst.op, is_open) {
            // A first argument may still be in its register from before.
            let later = is_set.iter().skip(1).take_while(|is_set| **is_set).count();
            let passed =
                &arguments[..later + usize::from(later > 0 || is_set.first() == Some(&true))];
            inst.args.extend(passed.iter().map(|it| Operand::Var(it.0)));
            signature.params.extend(passed.iter().map(|it| it.1));
            if let (None, Some((var, ty))) = (dest, result) {
                (inst.dest, signature.result) = (Some(var), Some(ty));
            }
            has_changed |= !passed.is_empty() || inst.dest != dest;
        }
        if matches!(inst.op, Op::Call(_) | Op::Return(_)) {
            is_set.fill(false);
        } else if let Some(index) = arguments.iter().position(|it| Some(it.0) == dest) {
            is_set[index] = true;
        }
    }
    has_changed
}
