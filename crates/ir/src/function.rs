//! Functions, blocks and instructions.

use crate::{Op, Span, SymbolId, Type};

/// An index into [`Function::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u32);

impl Var {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An index into [`Function::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

impl BlockId {
    /// The entry block has no predecessors and no phis.
    pub const ENTRY: BlockId = BlockId(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    pub name: String,
    pub params: Vec<Var>,
    pub result: Option<Type>,
    pub variadic: bool,
    /// Written with no header: `params` are its inputs, live on entry and tied to no register.
    pub fragment: bool,
    /// It calls something that may return a second time, after the code below the call has run. So
    /// two values must not share a stack slot, even if their lifetimes seem apart.
    pub calls_setjmp: bool,
    /// Some may be unused.
    pub variables: Vec<Variable>,
    /// In source order. Some may be unreachable.
    pub blocks: Vec<Block>,
    pub span: Span,
}

/// May be assigned any number of times, and may be read on a path that never assigned it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Unique within the function.
    pub name: String,
    pub ty: Type,
    /// The physical register that this variable is, in lower case: `r1`, `f0`, `rax`.
    pub register: Option<String>,
    /// For a version made by SSA construction, the variable that the source names.
    pub origin: Option<Var>,
    /// Whether a reader made it up, for a part of an expression.
    pub is_temporary: bool,
    /// For a fragment's input that is a named constant, the symbol that its instructions read in
    /// place of it. A run is given its value like any other input's, but it needs no register.
    pub constant: Option<SymbolId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// Unique within the function.
    pub name: String,
    pub phis: Vec<Phi>,
    /// The last one, and no other, is a terminator. One that the source left implicit, such as
    /// falling through to the next block, has an empty span.
    pub insts: Vec<Inst>,
    /// In the order that the terminator gives. A block may appear more than once.
    pub successors: Vec<BlockId>,
    pub span: Span,
}

/// A block's phis are copies made all at once on entering it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phi {
    pub dest: Var,
    /// Exactly one for each distinct predecessor, in any order.
    pub inputs: Vec<(BlockId, Operand)>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inst {
    pub dest: Option<Var>,
    pub op: Op,
    /// Any of them may be any kind of operand.
    pub args: Vec<Operand>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Var(Var),
    /// The bits of an integer or a float, zero-extended from the type at which they are read.
    Const(u64),
    /// A symbol's address plus an offset.
    Symbol(SymbolId, i32),
    /// Reads as an unassigned variable does. Found only in copies and phis.
    Undef,
}

impl Operand {
    #[inline]
    pub fn var(self) -> Option<Var> {
        if let Operand::Var(var) = self { Some(var) } else { None }
    }
}

impl From<Var> for Operand {
    fn from(var: Var) -> Operand {
        Operand::Var(var)
    }
}

impl Phi {
    pub fn uses(&self) -> impl Iterator<Item = Var> + '_ {
        self.inputs.iter().filter_map(|input| input.1.var())
    }

    pub fn input_from(&self, predecessor: BlockId) -> Operand {
        self.inputs.iter().find(|input| input.0 == predecessor).map_or(Operand::Undef, |i| i.1)
    }
}

impl Inst {
    /// The variables that it reads, in order, with repeats.
    pub fn uses(&self) -> impl Iterator<Item = Var> + '_ {
        self.args.iter().filter_map(|arg| arg.var())
    }
}

impl Function {
    pub fn variable(&self, var: Var) -> &Variable {
        &self.variables[var.index()]
    }

    pub fn block(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn add_variable(&mut self, name: impl Into<String>, ty: Type) -> Var {
        let name = name.into();
        self.variables.push(Variable {
            name,
            ty,
            register: None,
            origin: None,
            is_temporary: false,
            constant: None,
        });
        Var(self.variables.len() as u32 - 1)
    }

    pub fn add_block(&mut self, name: impl Into<String>, span: Span) -> BlockId {
        self.blocks.push(Block { name: name.into(), span, ..Block::default() });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// The variable as the source names it, before any SSA renaming.
    pub fn source_variable(&self, var: Var) -> Var {
        self.variable(var).origin.unwrap_or(var)
    }

    /// Whether this is C's `main(int argc, char **argv)`.
    pub fn takes_argc_and_argv(&self) -> bool {
        let types = self.params.iter().map(|param| self.variable(*param).ty);
        self.name == "main" && types.eq([Type::I32, Type::Ptr])
    }

    /// Every input of its phis and instructions.
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        self.blocks.iter_mut().flat_map(|Block { phis, insts, .. }| {
            let inputs = phis.iter_mut().flat_map(|phi| &mut phi.inputs).map(|input| &mut input.1);
            inputs.chain(insts.iter_mut().flat_map(|inst| &mut inst.args))
        })
    }

    /// Phis included.
    pub fn instruction_count(&self) -> usize {
        self.blocks.iter().map(|block| block.phis.len() + block.insts.len()).sum()
    }

    /// For each block, whether some path from the entry leads to it.
    pub fn reachable_blocks(&self) -> Vec<bool> {
        let (mut is_reached, mut pending) = (vec![false; self.blocks.len()], vec![BlockId::ENTRY]);
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_reached[block.index()], true) {
                pending.extend(&self.block(block).successors);
            }
        }
        is_reached
    }

    /// The distinct predecessors of each block, in block order.
    pub fn predecessors(&self) -> Vec<Vec<BlockId>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for block in self.block_ids() {
            for successor in &self.block(block).successors {
                let list = &mut predecessors[successor.index()];
                if list.last() != Some(&block) {
                    list.push(block);
                }
            }
        }
        predecessors
    }
}
