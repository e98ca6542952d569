use regscope_formats::{Language, highlight, read};
use regscope_ir::random::{Shape, program};
use regscope_ir::{BlockId, Function, Op, Var, live_on_entry};

use crate::{execute, in_ssa, module};

#[test]
fn random_programs_end_and_keep_their_output_in_ssa_and_as_text() {
    for seed in 0..300 {
        let original = program(seed, &Shape { blocks: 2 + seed as usize % 20, ..Shape::default() });
        let expected = execute(&original, &[]).unwrap();
        let converted = in_ssa(original.clone());
        for variant in [module(&original.to_string()), module(&converted.to_string()), converted] {
            assert_eq!(execute(&variant, &[]).as_ref(), Ok(&expected), "seed {seed}");
        }
    }
}

#[test]
fn a_listing_reads_back_with_one_instruction_a_line() {
    for seed in 0..100 {
        let original = program(seed, &Shape::default());
        let sizes = |functions: &[Function]| {
            functions.iter().map(Function::instruction_count).collect::<Vec<_>>()
        };
        assert_eq!(
            sizes(&module(&original.to_string()).functions),
            sizes(&original.functions),
            "seed {seed}"
        );
    }
}

#[test]
fn ssa_assigns_each_variable_once_and_is_idempotent() {
    for seed in 0..100 {
        let converted = in_ssa(program(seed, &Shape::default()));
        for function in &converted.functions {
            let mut dests = function.params.clone();
            for block in &function.blocks {
                dests.extend(
                    block
                        .phis
                        .iter()
                        .map(|phi| phi.dest)
                        .chain(block.insts.iter().filter_map(|inst| inst.dest)),
                );
            }
            dests.sort();
            assert!(dests.windows(2).all(|pair| pair[0] != pair[1]), "seed {seed}");
        }
        let phis = |functions: &[Function]| {
            functions.iter().flat_map(|f| &f.blocks).map(|b| b.phis.len()).sum::<usize>()
        };
        assert_eq!(
            phis(&in_ssa(converted.clone()).functions),
            phis(&converted.functions),
            "seed {seed}"
        );
    }
}

/// Searches every path, for one variable at a time.
fn is_read_unassigned(function: &Function, var: Var) -> bool {
    let (mut work, mut seen) = (vec![BlockId::ENTRY], vec![false; function.blocks.len()]);
    while let Some(id) = work.pop() {
        let block = function.block(id);
        if std::mem::replace(&mut seen[id.index()], true)
            || block.phis.iter().any(|phi| phi.dest == var)
        {
            continue;
        }
        match block.insts.iter().find(|inst| inst.uses().chain(inst.dest).any(|other| other == var))
        {
            Some(inst) if inst.uses().any(|other| other == var) => return true,
            Some(_) => continue,
            None => work.extend(&block.successors),
        }
        let mut phis = block.successors.iter().flat_map(|next| &function.block(*next).phis);
        if phis.any(|phi| phi.input_from(id) == var.into()) {
            return true;
        }
    }
    false
}

#[test]
fn live_on_entry_agrees_with_a_search_of_all_paths() {
    for seed in 0..200 {
        let mut function = program(seed, &Shape { functions: 0, blocks: 15, ..Shape::default() })
            .functions
            .remove(0);
        function.blocks[0].insts.retain(|inst| inst.op.is_terminator());
        let all = (0..function.variables.len() as u32).map(Var);
        let expected: Vec<Var> = all.filter(|var| is_read_unassigned(&function, *var)).collect();
        assert_eq!(live_on_entry(&function), Ok(expected), "seed {seed}");
    }
}

#[test]
fn the_two_input_shape_keeps_to_two_inputs() {
    for seed in 0..50 {
        let module = program(seed, &Shape { two_inputs: true, ..Shape::default() });
        let mut insts =
            module.functions.iter().flat_map(|f| &f.blocks).flat_map(|block| &block.insts);
        assert!(
            insts
                .all(|inst| inst.uses().count() <= 2
                    || matches!(inst.op, Op::Call(_) | Op::Print(_)))
        );
    }
}

/// Cuts, repeats and splices pieces of `sample`. Whatever results must be refused or must run.
pub fn assert_survives_damage(sample: &str, rounds: u64) {
    let language = Language::recognise(sample);
    let pieces: Vec<&str> = sample.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    for seed in 0..rounds {
        let (mut rng, mut damaged) = (fastrand::Rng::with_seed(seed), pieces.clone());
        for _ in 0..rng.usize(1..4) {
            let (at, other) = (rng.usize(..damaged.len()), pieces[rng.usize(..pieces.len())]);
            match rng.u8(0..8) {
                0 => damaged.truncate(at + 1),
                1..=2 => damaged[at] = "",
                3..=4 => damaged.insert(at, other),
                _ => damaged[at] = other,
            }
        }
        let text = damaged.concat();
        assert!(
            highlight(&text, language).iter().all(|(span, _)| text.get(span.range()).is_some())
        );
        let outcome = read(&text, language).map(in_ssa).and_then(|module| {
            match module.functions.is_empty() {
                true => Ok(String::new()),
                false => execute(&module, &[]),
            }
        });
        assert!(outcome.err().is_none_or(|error| text.get(error.span.range()).is_some()), "{text}");
    }
}

#[test]
fn damaged_listings_never_panic() {
    assert_survives_damage(
        &program(1, &Shape { blocks: 4, functions: 1, ..Shape::default() }).to_string(),
        400,
    );
}
