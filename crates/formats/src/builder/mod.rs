//! Builds a function from statements in source order, and gives it the shape that the IR demands:
//! every block ends in a terminator, and nothing jumps to the entry block.

mod phis;

use regscope_ir::{BlockId, Function, Inst, Op, Operand, Span, Type, Var, check_instruction_count};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Result, fail, suggest};
pub use phis::{PendingPhi, PhiRule};

/// A place to jump to, which may not have been reached yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

struct LabelInfo<'s> {
    /// Empty for a label that the reader made up.
    name: &'s str,
    block: Option<BlockId>,
    first_use: Span,
}

#[derive(Default)]
pub struct Builder<'s> {
    /// Until `finish`, successors are labels and not blocks.
    pub function: Function,
    /// The span of the instructions that are added next.
    pub span: Span,
    variables: FxHashMap<&'s str, Var>,
    /// The variables that the reader made up, which `finish` names.
    temporaries: Vec<Var>,
    labels: Vec<LabelInfo<'s>>,
    label_ids: FxHashMap<&'s str, Label>,
    /// Labels of whichever block begins next.
    waiting: Vec<Label>,
    is_open: bool,
    emitted: usize,
    phis: Vec<(BlockId, PendingPhi)>,
}

impl<'s> Builder<'s> {
    pub fn new(name: &str, span: Span) -> Builder<'s> {
        let function = Function { name: name.into(), span, ..Function::default() };
        Builder { function, span, ..Builder::default() }
    }

    pub fn find_variable(&self, name: &str) -> Option<Var> {
        self.variables.get(name).copied()
    }

    /// The variable of this name. A new one gets the type `ty`.
    pub fn variable(&mut self, name: &'s str, ty: Type) -> Var {
        *self.variables.entry(name).or_insert_with(|| self.function.add_variable(name, ty))
    }

    /// A new variable, which will be named `stem` and a number that makes it unique.
    pub fn temporary(&mut self, stem: &str, ty: Type) -> Var {
        let var = self.function.add_variable(stem, ty);
        self.function.variables[var.index()].is_temporary = true;
        self.temporaries.push(var);
        var
    }

    /// Undoes `temporary`, if `var` is the latest variable and the latest instruction's result.
    pub fn forget_last_temporary(&mut self, var: Var) -> bool {
        let is_last = var.index() + 1 == self.function.variables.len()
            && self.temporaries.last() == Some(&var)
            && self.last_inst().is_some_and(|inst| inst.dest == Some(var));
        if is_last {
            self.temporaries.pop();
            self.function.variables.pop();
        }
        is_last
    }

    pub fn set_last_dest(&mut self, dest: Var) {
        self.last_inst().into_iter().for_each(|inst| inst.dest = Some(dest));
    }

    fn last_inst(&mut self) -> Option<&mut Inst> {
        self.function.blocks.last_mut()?.insts.last_mut()
    }

    pub fn has_placed(&self, name: &str) -> bool {
        self.label_ids.get(name).is_some_and(|label| self.labels[label.0 as usize].block.is_some())
    }

    /// Whether a block has begun and has no terminator yet.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn is_in_first_block(&self) -> bool {
        self.function.blocks.len() == usize::from(self.is_open)
    }

    pub fn label(&mut self, name: &'s str, span: Span) -> Label {
        *self.label_ids.entry(name).or_insert_with(|| {
            self.labels.push(LabelInfo { name, block: None, first_use: span });
            Label(self.labels.len() as u32 - 1)
        })
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(LabelInfo { name: "", block: None, first_use: self.span });
        Label(self.labels.len() as u32 - 1)
    }

    /// Begins a block that the source names.
    pub fn place(&mut self, name: &'s str, span: Span) -> Result<()> {
        let label = self.label(name, span);
        if self.labels[label.0 as usize].block.is_some() {
            return fail(span, format!("the label `{name}` is defined twice"));
        }
        self.resume_at(label);
        self.open(name, span);
        Ok(())
    }

    /// Whatever comes next has this label, and the code above falls through to it.
    pub fn resume_at(&mut self, label: Label) {
        self.leave_for(label);
        self.waiting.push(label);
    }

    /// Adds a jump that the source does not write, unless no code can reach it.
    pub fn leave_for(&mut self, label: Label) {
        if self.is_open {
            let end = self.function.blocks.last().map_or(0, |block| block.span.end);
            let span = std::mem::replace(&mut self.span, Span { start: end, end });
            self.terminate(Op::Jump, Vec::new(), &[label]);
            self.span = span;
        }
    }

    pub fn is_reached(&self) -> bool {
        self.is_open || !self.waiting.is_empty() || self.function.blocks.is_empty()
    }

    fn open(&mut self, name: &str, span: Span) {
        let block = self.function.add_block(name, span);
        for label in self.waiting.drain(..) {
            self.labels[label.0 as usize].block = Some(block);
        }
        self.is_open = true;
    }

    fn current(&mut self) -> BlockId {
        if !self.is_open {
            self.open("", self.span);
        }
        BlockId(self.function.blocks.len() as u32 - 1)
    }

    pub fn emit(&mut self, dest: Option<Var>, op: Op, args: Vec<Operand>) {
        let block = self.current().index();
        let block = &mut self.function.blocks[block];
        block.insts.push(Inst { dest, op, args, span: self.span });
        block.span = block.span.to(self.span);
        self.emitted += 1;
    }

    /// For a reader in which one statement can become hundreds of instructions.
    pub fn check_size(&self) -> Result<()> {
        check_instruction_count(self.emitted, self.span)
    }

    pub fn terminate(&mut self, op: Op, args: Vec<Operand>, targets: &[Label]) {
        self.emit(None, op, args);
        let block = self.current().index();
        self.function.blocks[block].successors =
            targets.iter().map(|label| BlockId(label.0)).collect();
        self.is_open = false;
    }

    /// Code that runs off the end returns.
    pub fn finish(mut self, phi_rule: PhiRule) -> Result<Function> {
        if self.is_reached() {
            self.span = Span { start: self.function.span.end, ..self.function.span };
            self.terminate(Op::Return(None), Vec::new(), &[]);
        }
        let mut blocks = std::mem::take(&mut self.function.blocks);
        for successor in blocks.iter_mut().flat_map(|block| &mut block.successors) {
            *successor = self.block_of(Label(successor.0))?;
        }
        self.function.blocks = blocks;
        self.separate_entry();
        let owners = self.name_blocks();
        self.name_temporaries();
        self.add_phis(&owners, phi_rule)?;
        Ok(self.function)
    }

    fn block_of(&self, label: Label) -> Result<BlockId> {
        let LabelInfo { name, block, first_use } = self.labels[label.0 as usize];
        block.map_or_else(
            || {
                let placed = self
                    .labels
                    .iter()
                    .filter(|label| label.block.is_some() && !label.name.is_empty());
                let hint = suggest::hint(name, placed.map(|label| label.name));
                fail(first_use, format!("there is no label `{name}`{hint}"))
            },
            Ok,
        )
    }

    fn separate_entry(&mut self) {
        let blocks = &mut self.function.blocks;
        if !blocks.iter().any(|block| block.successors.contains(&BlockId::ENTRY)) {
            return;
        }
        let successors = blocks.iter_mut().flat_map(|block| &mut block.successors);
        let labelled = self.labels.iter_mut().filter_map(|label| label.block.as_mut());
        successors
            .chain(labelled)
            .chain(self.phis.iter_mut().map(|phi| &mut phi.0))
            .for_each(|block| block.0 += 1);
        let span = Span { end: blocks[0].span.start, ..blocks[0].span };
        let insts = vec![Inst { dest: None, op: Op::Jump, args: Vec::new(), span }];
        blocks.insert(
            0,
            regscope_ir::Block { insts, successors: vec![BlockId(1)], span, ..Default::default() },
        );
    }

    /// Names each unnamed block after the last named one above it, and gives that for each block.
    fn name_blocks(&mut self) -> Vec<BlockId> {
        let blocks = &mut self.function.blocks;
        let (mut owners, mut owner, mut count) = (Vec::new(), BlockId::ENTRY, 0);
        let mut taken: FxHashSet<String> = FxHashSet::default();
        for index in 0..blocks.len() {
            if !blocks[index].name.is_empty() {
                (owner, count) = (BlockId(index as u32), 0);
            }
            while blocks[index].name.is_empty() {
                count += 1;
                let name = match (index, count) {
                    (0, 1) => "entry".into(),
                    (0, _) => format!("entry{count}"),
                    _ => format!("{}.{count}", blocks[owner.index()].name),
                };
                let label = self
                    .label_ids
                    .get(name.as_str())
                    .map(|label| &mut self.labels[label.0 as usize]);
                if label.as_ref().is_none_or(|label| label.block.is_none())
                    && taken.insert(name.clone())
                {
                    // A phi may name the first block `entry` although the source does not label it.
                    label.into_iter().for_each(|label| label.block = Some(BlockId(index as u32)));
                    blocks[index].name = name;
                    count *= usize::from(index > 0);
                }
            }
            owners.push(owner);
        }
        owners
    }

    fn name_temporaries(&mut self) {
        let mut count = 0;
        for var in &self.temporaries {
            let stem = &mut self.function.variables[var.index()].name;
            *stem = loop {
                count += 1;
                let name = format!("{stem}{count}");
                if !self.variables.contains_key(name.as_str()) {
                    break name;
                }
            };
        }
    }
}
