//! Rewrites a function in SSA form into the subset that regalloc2 accepts.
//!
//! Only regalloc2 is given the result, and the rewriting is not timed. Blocks go in reverse
//! postorder, and an edge from a branch to a join gets a block of its own. A literal becomes a
//! constant defined just before its use, or an immediate where any place would do. A stack
//! argument gets an instruction that stores or loads it.

use regscope_core::{
    Block, Constraint, Edge, Function, FunctionBuilder, Id, IndexVec, Inst, Loops, Operand, Point,
    RegSet, Value, ValueInfo, ValueKind,
};

#[derive(Clone, Copy)]
enum Node {
    Block(Block),
    Edge(Edge),
}

pub struct Normalised {
    pub function: Function,
    /// Where each instruction stands in the given function, whose loops weigh both sides' code.
    pub origins: IndexVec<Inst, Point>,
    /// The instructions made here for literals and stack arguments, which regscope has to insert.
    pub added: Vec<Point>,
}

struct Normaliser<'a> {
    function: &'a Function,
    builder: FunctionBuilder,
    block_numbers: IndexVec<Block, Block>,
    edge_numbers: IndexVec<Edge, Option<Block>>,
    /// The place that is being rewritten.
    point: Point,
    origins: IndexVec<Inst, Point>,
    added: Vec<Point>,
}

pub fn normalise(function: &Function) -> Normalised {
    let order = reverse_postorder(function);
    let mut normaliser = Normaliser {
        function,
        builder: FunctionBuilder::default(),
        block_numbers: IndexVec::filled(function.blocks().len(), Block(0)),
        edge_numbers: IndexVec::filled(function.edges().len(), None),
        point: Point::Before(Inst(0)),
        origins: IndexVec::default(),
        added: Vec::new(),
    };
    for (number, &node) in (0..).map(Block).zip(&order) {
        match node {
            Node::Block(block) => normaliser.block_numbers[block] = number,
            Node::Edge(edge) => normaliser.edge_numbers[edge] = Some(number),
        }
    }
    for &info in function.values().iter() {
        normaliser.builder.value(info);
    }
    for node in order {
        match node {
            Node::Block(block) => normaliser.block(block),
            Node::Edge(edge) => {
                normaliser.builder.block(&[]);
                normaliser.origins.push(Point::Edge(edge));
                normaliser.jump(edge);
            }
        }
    }
    let Normaliser { builder, origins, added, .. } = normaliser;
    let function = builder.finish().expect("the rewriting keeps the core's rules");
    assert_eq!(origins.len(), function.insts().len());
    Normalised { function, origins, added }
}

fn is_plain_jump(function: &Function, block: Block) -> bool {
    function.outgoing(block).len() == 1 && function.operands(function.terminator(block)).is_empty()
}

fn needs_block(function: &Function, edge: Edge) -> bool {
    let target = function.target(edge);
    !is_plain_jump(function, function.source(edge))
        && (function.incoming(target).len() > 1 || !function.phis(target).is_empty())
}

/// Loop exits are searched first, so that they come last and each loop stays in one run.
fn reverse_postorder(function: &Function) -> Vec<Node> {
    let loops = Loops::of(function);
    let mut is_seen = IndexVec::<Block, bool>::filled(function.blocks().len(), false);
    let (mut order, mut stack) = (Vec::new(), vec![(Node::Block(Function::ENTRY), false)]);
    while let Some((node, is_finished)) = stack.pop() {
        match node {
            _ if is_finished => order.push(node),
            Node::Edge(edge) => {
                stack.extend([(node, true), (Node::Block(function.target(edge)), false)])
            }
            Node::Block(block) if std::mem::replace(&mut is_seen[block], true) => {}
            Node::Block(block) => {
                stack.push((node, true));
                let mut edges: Vec<_> = function.outgoing(block).collect();
                let depth = |edge| loops.depth(function.target(edge)).min(loops.depth(block));
                edges.sort_by_key(|&edge| (std::cmp::Reverse(depth(edge)), function.target(edge)));
                stack.extend(edges.into_iter().map(|edge| match needs_block(function, edge) {
                    true => (Node::Edge(edge), false),
                    false => (Node::Block(function.target(edge)), false),
                }));
            }
        }
    }
    order.reverse();
    order
}

impl Normaliser<'_> {
    fn block(&mut self, block: Block) {
        let function = self.function;
        self.point = Point::Before(function.label(block));
        self.origins.push(self.point);
        if block == Function::ENTRY {
            let parameters = function.operands(Inst::new(0)).iter();
            let (on_stack, others): (Vec<_>, Vec<_>) =
                parameters.partition(|op| op.constraint == Constraint::Stack);
            self.builder.parameters(&others);
            on_stack.iter().for_each(|op| self.single(Operand::write(op.value, Constraint::Reg)));
        } else {
            self.builder.block(function.phis(block));
        }
        let last = function.terminator(block);
        function
            .insts_of(block)
            .skip(1)
            .filter(|&inst| inst != last)
            .for_each(|inst| self.inst(inst));
        match function.outgoing(block).next() {
            Some(edge) if is_plain_jump(function, block) => self.jump(edge),
            _ => {
                self.inst(last);
                for edge in function.outgoing(block) {
                    let target = self.block_numbers[function.target(edge)];
                    self.builder.edge(self.edge_numbers[edge].unwrap_or(target), &[]);
                }
            }
        }
    }

    fn jump(&mut self, edge: Edge) {
        let function = self.function;
        self.point = Point::Edge(edge);
        let inputs: Vec<_> =
            function.phi_inputs(edge).iter().map(|&input| self.defined(input)).collect();
        self.push(&[], RegSet::EMPTY);
        self.builder.edge(self.block_numbers[function.target(edge)], &inputs);
    }

    fn inst(&mut self, inst: Inst) {
        let function = self.function;
        self.point = Point::Before(inst);
        let mut operands = Vec::new();
        for &operand in function.operands(inst) {
            let is_literal = function.values()[operand.value].is_literal();
            match operand.constraint {
                Constraint::Any if is_literal => {}
                Constraint::Stack if is_literal => self.added.push(self.point),
                Constraint::Stack => self.single(Operand::read(operand.value, Constraint::Reg)),
                // regalloc2 ties only to a register, and always runs a constant's definition.
                Constraint::Any if operand.is_def() => {
                    operands.push(Operand { constraint: Constraint::Reg, ..operand });
                }
                Constraint::Tied
                    if operands.len() > 1 && operands[1].constraint == Constraint::Tied => {}
                _ => operands.push(Operand { value: self.defined(operand.value), ..operand }),
            }
        }
        self.push(&operands, function.clobbers(inst));
    }

    fn push(&mut self, operands: &[Operand], clobbers: RegSet) {
        self.builder.inst(operands, clobbers);
        self.origins.push(self.point);
    }

    fn single(&mut self, operand: Operand) {
        self.push(&[operand], RegSet::EMPTY);
        self.added.push(self.point);
    }

    /// The value itself or, for a literal, a new constant that is defined here.
    fn defined(&mut self, value: Value) -> Value {
        let info = self.function.values()[value];
        let ValueKind::Literal { storable } = info.kind else { return value };
        let constant =
            self.builder.value(ValueInfo { kind: ValueKind::Constant { storable }, ..info });
        self.single(Operand::write(constant, Constraint::Reg));
        constant
    }
}
