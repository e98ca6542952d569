//! A compiler's back end in miniature: describe a function, allocate it, and write its code.
//!
//! Run it with `cargo run -p regscope-core --example own_compiler`. The function is
//!
//! ```text
//! long sum_of_calls(long n) {
//!     long sum = 0;
//!     do sum += f(n); while (--n);
//!     return sum;
//! }
//! ```

use regscope_core::Constraint::{self, Fixed};
use regscope_core::{
    Algorithm, Allocation, Allocator, Block, Class, Edit, Function, FunctionBuilder, FunctionError,
    Id, Loc, Machine, Operand, Point, Reg, RegSet, ValueInfo, ValueKind, check,
};

/// Arguments and results travel in `r0`.
const R0: Reg = Reg::new(Class::Int, 0);
const CALLER_SAVED: RegSet = RegSet::first_n(Class::Int, 2);

/// Three registers, of which only the last survives a call. Two values must, so one is spilled.
const MACHINE: Machine = Machine {
    allocatable: RegSet::first_n(Class::Int, 3),
    caller_saved: CALLER_SAVED,
    exchangeable: RegSet::EMPTY,
    separate_slots: false,
};

/// The allocator sees no opcodes, so the compiler keeps one for each instruction, labels included.
fn describe() -> Result<(Function, Vec<&'static str>), FunctionError> {
    let mut builder = FunctionBuilder::default();
    let word = ValueInfo::variable(Class::Int, 8);
    let [n, count, sum, term, new_sum, new_count] = [(); 6].map(|()| builder.value(word));
    let zero = builder.value(ValueInfo { kind: ValueKind::Literal { storable: true }, ..word });
    let (body, exit) = (Block(1), Block(2));
    let in_register = |value| Operand::read(value, Constraint::Reg);

    builder.parameters(&[Operand::write(n, Fixed(R0))]);
    builder.inst(&[], RegSet::EMPTY);
    builder.edge(body, &[n, zero]);

    builder.block(&[count, sum]);
    builder.inst(&[Operand::write(term, Fixed(R0)), Operand::read(count, Fixed(R0))], CALLER_SAVED);
    let [result, input] = Operand::tied(new_sum, term);
    builder.inst(&[result, input, Operand::read(sum, Constraint::Any)], RegSet::EMPTY);
    builder.inst(&Operand::tied(new_count, count), RegSet::EMPTY);
    builder.inst(&[in_register(new_count)], RegSet::EMPTY);
    builder.edge(body, &[new_count, new_sum]);
    builder.edge(exit, &[]);

    builder.block(&[]);
    builder.inst(&[Operand::read(new_sum, Fixed(R0))], RegSet::EMPTY);

    let opcodes = ["entry:", "jump", "body:", "call f", "add", "dec", "branch", "exit:", "return"];
    Ok((builder.finish()?, opcodes.into()))
}

fn emit(function: &Function, opcodes: &[&str], allocation: &Allocation) {
    let moves_at = |point, indent| {
        for &Edit { from, to, .. } in allocation.edits_at(function, point) {
            // An edit's `value` says which constant. This function has only one.
            let from = if from == Loc::Constant { "0".into() } else { from.to_string() };
            println!("{:indent$}move {to}, {from}", "");
        }
    };
    for block in function.blocks() {
        println!("{}", opcodes[function.label(block).index()]);
        for inst in function.insts_of(block).skip(1) {
            moves_at(Point::Before(inst), 4);
            let places = allocation.places(function, inst).iter().map(Loc::to_string);
            println!("    {} {}", opcodes[inst.index()], places.collect::<Vec<_>>().join(", "));
        }
        // An edge's moves run only when it is taken, so a branch may need a block for them.
        for edge in function.outgoing(block) {
            println!("      to {}", opcodes[function.label(function.target(edge)).index()]);
            moves_at(Point::Edge(edge), 8);
        }
    }
    println!("frame: {} bytes", allocation.frame_size());
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (function, opcodes) = describe()?;
    // One allocator serves every function of a module, and keeps its buffers between them.
    let mut allocator = Allocator::default();
    let allocation = allocator.allocate(&function, MACHINE, Algorithm::LinearScan)?;
    check(&function, MACHINE, allocation)?;
    emit(&function, &opcodes, allocation);
    Ok(())
}

#[test]
fn the_example_needs_a_slot_and_passes_the_checker() {
    main().unwrap();
    let (function, opcodes) = describe().unwrap();
    assert_eq!(opcodes.len(), function.insts().len());
    let mut allocator = Allocator::default();
    assert!(
        allocator.allocate(&function, MACHINE, Algorithm::LinearScan).unwrap().frame_size() > 0
    );
}
