//! Random programs for property tests and benchmarks. Each has a `main` with no parameters, ends,
//! prints its results, and does nothing whose outcome the IR leaves unspecified.
//!
//! Control flow is unstructured, so irreducible loops, critical edges and unreachable blocks all
//! arise. It ends because each backward branch spends fuel, and calls go only to earlier functions.

mod statements;

use fastrand::Rng;

use crate::{
    BinaryOp, BlockId, Cond, Data, Definition, Function, Inst, Linkage, Module, Op, Operand,
};
use crate::{Phi, Span, Symbol, SymbolId, Type, Var};

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// Besides `main`.
    pub functions: usize,
    /// In each function.
    pub blocks: usize,
    /// In each block, on average. A statement is one to three instructions.
    pub statements: usize,
    /// The long-lived variables of each function, each assigned many times. This sets the pressure.
    pub variables: usize,
    pub max_params: usize,
    /// Integers of 8, 16 and 32 bits, and booleans.
    pub narrow: bool,
    pub floats: bool,
    pub memory: bool,
    pub loops: bool,
    pub phis: bool,
    /// Keep to instructions with at most two register inputs, calls and prints apart.
    pub two_inputs: bool,
}

impl Default for Shape {
    fn default() -> Shape {
        Shape {
            functions: 2,
            blocks: 8,
            statements: 4,
            variables: 12,
            max_params: 20,
            narrow: true,
            floats: true,
            memory: true,
            loops: true,
            phis: true,
            two_inputs: false,
        }
    }
}

/// How many backward branches one call may take.
const FUEL: u64 = 6;
/// The most instructions that the calls made by one function may run.
const CALL_BUDGET: u64 = 20_000;
/// The farthest that a branch reaches, in blocks, so that large functions have many small loops.
const REACH: u32 = 4;
const AREA_BYTES: u32 = 256;
const TABLE: SymbolId = SymbolId(0);

/// The same seed and shape give the same program on every host. `to_string` gives it as `.tac`.
pub fn program(seed: u64, shape: &Shape) -> Module {
    let mut rng = Rng::with_seed(seed);
    let mut module = Module::default();
    let bytes = (0..AREA_BYTES / 2).map(|_| rng.u8(..)).collect();
    let table = Data { size: AREA_BYTES.into(), align: 8, bytes, ..Data::default() };
    let definition = Definition::Data(table);
    module.symbols.push(Symbol::new("table", Linkage::Internal, definition));
    let mut costs = Vec::new();
    for index in 0..=shape.functions {
        let name = if index == shape.functions { "main".into() } else { format!("f{index}") };
        let generator = Generator::new(&mut rng, shape, &module.functions, &costs, name.clone());
        let (function, cost) = generator.generate();
        costs.push(cost);
        module.functions.push(function);
        let definition = Definition::Function(index);
        module.symbols.push(Symbol::new(name, Linkage::Public, definition));
    }
    module
}

struct Generator<'a> {
    rng: &'a mut Rng,
    shape: &'a Shape,
    callees: &'a [Function],
    /// A bound on the instructions that a call to each callee runs.
    callee_costs: &'a [u64],
    call_cost: u64,
    function: Function,
    block: BlockId,
    types: Vec<Type>,
    /// By type: the variables that hold a value in every block.
    lasting: [Vec<Var>; Type::ALL.len()],
    /// By type: the variables that hold one in this block only.
    local: [Vec<Var>; Type::ALL.len()],
    /// The bases of the memory that integers, `f32`s and `f64`s live in.
    areas: Vec<Var>,
}

impl<'a> Generator<'a> {
    fn new(
        rng: &'a mut Rng,
        shape: &'a Shape,
        callees: &'a [Function],
        callee_costs: &'a [u64],
        name: String,
    ) -> Self {
        let mut types = vec![Type::I64, Type::I64];
        types.extend([Type::I8, Type::I16, Type::I32].iter().filter(|_| shape.narrow));
        types.extend([Type::F32, Type::F64].iter().filter(|_| shape.floats));
        let function = Function { name, ..Function::default() };
        let (lasting, local) = Default::default();
        Generator {
            rng,
            shape,
            callees,
            callee_costs,
            call_cost: 0,
            function,
            block: BlockId::ENTRY,
            types,
            lasting,
            local,
            areas: Vec::new(),
        }
    }

    fn generate(mut self) -> (Function, u64) {
        let exit = BlockId(self.shape.blocks as u32 + 1);
        for index in 0..=exit.0 {
            self.function.add_block(format!("b{index}"), Span::default());
        }
        let fuel = self.function.add_variable("fuel", Type::I64);
        self.emit(Some(fuel), Op::Copy(Type::I64), [Operand::Const(FUEL)]);
        self.enter();
        for block in (1..exit.0).map(BlockId) {
            self.start(block);
            for _ in 0..self.rng.u32(0..=2 * self.shape.statements as u32) {
                self.statement();
            }
            self.branch(exit, fuel);
        }
        self.start(exit);
        self.leave();
        if self.shape.phis {
            self.add_phis();
        }
        let cost = self.function.instruction_count() as u64 * FUEL + self.call_cost;
        (self.function, cost)
    }

    fn enter(&mut self) {
        let is_main = self.callees.len() == self.shape.functions;
        let params =
            if is_main { 0 } else { self.rng.u32(0..=self.shape.max_params as u32) as usize };
        for index in 0..self.shape.variables.max(params) {
            let ty = self.any_type();
            let var = self.function.add_variable(format!("v{index}"), ty);
            self.lasting[ty as usize].push(var);
            if index < params {
                self.function.params.push(var);
            } else {
                let value = self.constant(ty);
                self.emit(Some(var), Op::Copy(ty), [value]);
            }
        }
        if self.shape.memory {
            self.allocate_areas();
        }
        self.function.result = (!is_main && !self.one_in(5)).then(|| self.any_type());
        self.terminate(Op::Jump, [], vec![BlockId(1)]);
    }

    fn leave(&mut self) {
        for var in self.lasting.concat() {
            if !self.one_in(4) {
                self.emit(None, Op::Print([self.function.variable(var).ty].into()), [var.into()]);
            }
        }
        for area in std::mem::take(&mut self.areas) {
            self.emit(None, Op::Free, [area.into()]);
        }
        let result = self.function.result.map(|ty| self.operand(ty));
        self.terminate(Op::Return(self.function.result), result, Vec::new());
    }

    fn start(&mut self, block: BlockId) {
        self.block = block;
        self.local.iter_mut().for_each(Vec::clear);
    }

    fn branch(&mut self, exit: BlockId, fuel: Var) {
        let here = self.block.0;
        let mut forward = || BlockId(self.rng.u32(here + 1..=exit.0.min(here + REACH)));
        let (next, mut targets) = (BlockId(here + 1), vec![forward(), forward(), forward()]);
        match self.rng.u32(0..10) {
            0 => self.terminate(Op::Jump, [], vec![targets[0]]),
            1 => self.terminate(Op::Jump, [], vec![next]),
            2 => {
                let ty = self.integer_type();
                let (value, mask) = (self.operand(ty), Operand::Const(3));
                let selector = self.temporary(ty, Op::Binary(BinaryOp::And, ty), [value, mask]);
                targets.push(next);
                self.terminate(Op::Switch(ty, [0, 1, 3].into()), [selector], targets);
            }
            3..=5 if self.shape.loops => {
                let back = BlockId(self.rng.u32(here.saturating_sub(REACH).max(1)..=here));
                self.emit(
                    Some(fuel),
                    Op::Binary(BinaryOp::Sub, Type::I64),
                    [fuel.into(), Operand::Const(1)],
                );
                self.terminate(
                    Op::Branch(Cond::Gt, Type::I64),
                    [fuel.into(), Operand::Const(0)],
                    vec![back, next],
                );
            }
            _ => {
                let (cond, ty, args) = self.comparison();
                self.terminate(Op::Branch(cond, ty), args, vec![targets[0], next]);
            }
        }
    }

    /// Phis that permute a few variables of one type on each edge, which makes copy cycles.
    fn add_phis(&mut self) {
        for (block, predecessors) in self.function.predecessors().into_iter().enumerate() {
            for ty in Type::ALL {
                let pool = &self.lasting[ty as usize];
                if predecessors.is_empty() || pool.is_empty() || self.rng.u32(0..3) > 0 {
                    continue;
                }
                let first = self.rng.u32(0..pool.len() as u32) as usize;
                let group: Vec<Var> = pool[first..].iter().take(4).copied().collect();
                let turns: Vec<usize> =
                    predecessors.iter().map(|_| self.rng.u32(0..4) as usize).collect();
                for (index, &dest) in group.iter().enumerate() {
                    let input = |(from, turn): (&BlockId, &usize)| match self.rng.u32(0..8) {
                        0 => (*from, self.constant(ty)),
                        1 => (*from, group[0].into()),
                        _ => (*from, group[(index + turn) % group.len()].into()),
                    };
                    let inputs = predecessors.iter().zip(&turns).map(input).collect();
                    self.function.blocks[block].phis.push(Phi {
                        dest,
                        inputs,
                        span: Span::default(),
                    });
                }
            }
        }
    }

    fn emit(&mut self, dest: Option<Var>, op: Op, args: impl IntoIterator<Item = Operand>) {
        let inst = Inst { dest, op, args: args.into_iter().collect(), span: Span::default() };
        self.function.blocks[self.block.index()].insts.push(inst);
    }

    fn terminate(
        &mut self,
        op: Op,
        args: impl IntoIterator<Item = Operand>,
        successors: Vec<BlockId>,
    ) {
        self.emit(None, op, args);
        self.function.blocks[self.block.index()].successors = successors;
    }

    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(0..n) == 0
    }

    /// Draws 32-bit numbers, because `usize` ranges draw differently in wasm.
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.u32(0..items.len() as u32) as usize]
    }
}
