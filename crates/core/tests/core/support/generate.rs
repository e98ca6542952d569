//! Seeded functions with arbitrary control flow, phis, reassignment and every constraint.

use fastrand::Rng;
use regscope_core::*;

const CLASSES: [Class; 2] = [Class::Int, Class::Float];

pub fn machine(rng: &mut Rng, regs: u8) -> Machine {
    let both = |count| RegSet::first_n(Class::Int, count) | RegSet::first_n(Class::Float, count);
    let exchangeable = [RegSet::EMPTY, RegSet::first_n(Class::Int, 32), both(32)][rng.usize(..3)];
    Machine {
        allocatable: both(regs),
        caller_saved: both(rng.u8(1..=regs)),
        exchangeable,
        ..Machine::default()
    }
}

struct Generator<'a> {
    rng: &'a mut Rng,
    machine: Machine,
    builder: FunctionBuilder,
    infos: Vec<ValueInfo>,
    /// Defined in the entry block, so they can be read anywhere.
    globals: Vec<Value>,
    readable: Vec<Value>,
    /// Registers that may be named, since no instruction takes them for itself.
    nameable: RegSet,
}

pub fn function(rng: &mut Rng, machine: Machine) -> Function {
    let (builder, infos) = (FunctionBuilder::default(), Vec::new());
    let never_fixed = |reg: Reg| matches!(reg.number(), 4 | 5 | 20) && rng.bool();
    let nameable = (RegSet(u64::MAX) - machine.caller_saved).filter(never_fixed);
    let (globals, readable) = (Vec::new(), Vec::new());
    Generator { rng, machine, builder, infos, globals, readable, nameable }.run()
}

impl Generator<'_> {
    fn run(mut self) -> Function {
        let blocks = self.rng.u32(1..10);
        self.entry();
        let phis: Vec<Vec<Value>> = (0..blocks).map(|_| self.phis()).collect();
        for block in 0..blocks as usize {
            if block > 0 {
                self.builder.block(&phis[block]);
                self.readable = [self.globals.clone(), phis[block].clone()].concat();
            }
            (0..self.rng.usize(..8)).for_each(|_| self.inst());
            let condition: Vec<_> = (0..self.rng.usize(..3)).map(|_| self.plain_input()).collect();
            self.builder.inst(&condition, RegSet::EMPTY);
            for _ in 0..if blocks > 1 { self.rng.usize(..4) } else { 0 } {
                let to = self.rng.u32(1..blocks);
                let inputs: Vec<_> = phis[to as usize].iter().map(|&phi| self.like(phi)).collect();
                self.builder.edge(Block(to), &inputs);
            }
        }
        self.builder.finish().expect("the generator keeps the rules")
    }

    fn entry(&mut self) {
        let in_fixed_places = self.rng.bool();
        let mut taken = RegSet::EMPTY;
        let mut parameters = Vec::new();
        for _ in 0..self.rng.usize(1..9) {
            let value = self.fresh(ValueKind::Variable);
            let place =
                if in_fixed_places { self.passed(value, &mut taken) } else { Constraint::Any };
            parameters.push(Operand::write(value, place));
            self.globals.push(value);
        }
        self.builder.parameters(&parameters);
        for _ in 0..self.rng.usize(..3) {
            let storable = self.rng.bool();
            let constant = self.fresh(ValueKind::Constant { storable });
            let place = self.reg_or_any();
            self.builder.inst(&[Operand::write(constant, place)], RegSet::EMPTY);
            self.globals.push(constant);
        }
        self.readable = self.globals.clone();
    }

    fn phis(&mut self) -> Vec<Value> {
        let mut phis: Vec<_> = (0..self.rng.usize(..6)).map(|_| self.result()).collect();
        phis.sort();
        phis.dedup();
        phis
    }

    fn inst(&mut self) {
        let (mut result, input, other) = (self.result(), self.readable(), self.plain_input());
        let (mut operands, mut clobbers) = (Vec::new(), RegSet::EMPTY);
        match self.rng.u8(..7) {
            0 => {
                let source = self.like(result);
                self.builder.copy(result, source);
                return self.readable.push(result);
            }
            1 => {
                result = self.add(ValueInfo { kind: ValueKind::Variable, ..self.info(input) });
                operands.extend(Operand::tied(result, input));
                operands.push(other);
            }
            2 => {
                let place = self.rng.u8(..3);
                operands.push(Operand::write(result, self.fixed(result, place)));
                let mut taken = RegSet::EMPTY;
                for _ in 0..self.rng.usize(..7) {
                    let like = self.readable();
                    let argument = self.like(like);
                    operands.push(Operand::read(argument, self.passed(argument, &mut taken)));
                }
                clobbers = self.machine.caller_saved;
            }
            3 => {
                operands.push(Operand::write(result, self.fixed(result, 0)));
                operands.push(Operand::read(input, self.fixed(input, 0)));
                operands.push(Operand { access: Access::LateUse, ..other });
            }
            4 => {
                // As an indirect call does: its target is read just before the clobber.
                operands.extend([Operand::write(result, self.reg_or_any()), other]);
                clobbers = self.machine.caller_saved;
            }
            _ => operands.extend([
                Operand::write(result, self.reg_or_any()),
                other,
                self.plain_input(),
            ]),
        }
        self.builder.inst(&operands, clobbers);
        self.readable.push(result);
    }

    fn info(&self, value: Value) -> ValueInfo {
        self.infos[value.index()]
    }

    fn add(&mut self, info: ValueInfo) -> Value {
        self.infos.push(info);
        self.builder.value(info)
    }

    fn fresh(&mut self, kind: ValueKind) -> Value {
        let class = CLASSES[usize::from(self.rng.u8(..4) == 0)];
        let size = [1, 4, 8, 8, 8][self.rng.usize(..5)];
        let names_register = kind == ValueKind::Variable && self.rng.u8(..8) == 0;
        let Some(reg) = self.nameable.of_class(class).first().filter(|_| names_register) else {
            return self.add(ValueInfo { class, size, kind });
        };
        self.nameable.remove(reg);
        self.add(ValueInfo { class, size, kind: ValueKind::Pinned(reg) })
    }

    fn result(&mut self) -> Value {
        let global = self.globals[self.rng.usize(..self.globals.len())];
        let reassign = self.rng.u8(..3) == 0 && !self.info(global).is_constant();
        if reassign { global } else { self.fresh(ValueKind::Variable) }
    }

    fn readable(&mut self) -> Value {
        self.readable[self.rng.usize(..self.readable.len())]
    }

    /// A readable value or a literal, of the same type as `value`.
    fn like(&mut self, value: Value) -> Value {
        let info = self.info(value);
        let tries: Vec<_> = (0..5).map(|_| self.readable()).collect();
        let same = |&v: &Value| (self.info(v).class, self.info(v).size) == (info.class, info.size);
        tries.into_iter().find(same).unwrap_or_else(|| {
            let storable = self.rng.bool();
            self.add(ValueInfo { kind: ValueKind::Literal { storable }, ..info })
        })
    }

    fn plain_input(&mut self) -> Operand {
        Operand::read(self.readable(), self.reg_or_any())
    }

    fn reg_or_any(&mut self) -> Constraint {
        if self.rng.u8(..4) == 0 { Constraint::Any } else { Constraint::Reg }
    }

    fn fixed(&self, value: Value, number: u8) -> Constraint {
        Constraint::Fixed(Reg::new(self.info(value).class, number))
    }

    fn passed(&mut self, value: Value, taken: &mut RegSet) -> Constraint {
        let reg = Reg::new(self.info(value).class, self.rng.u8(..4));
        if taken.contains(reg) {
            return Constraint::Stack;
        }
        taken.insert(reg);
        Constraint::Fixed(reg)
    }
}
