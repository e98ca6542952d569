//! The straight-line parts of a random program.
//!
//! The bits of a NaN are unspecified, so none may reach an integer: floats have memory of their
//! own, and only one freshly made from an integer is reinterpreted.

use super::{AREA_BYTES, CALL_BUDGET, FUEL, Generator, TABLE};
use crate::{
    Address, BinaryOp, Cond, Conversion, Op, Operand, Signature, SymbolId, Type, UnaryOp, Var,
};

impl Generator<'_> {
    pub(super) fn statement(&mut self) {
        let ty = self.any_type();
        match self.rng.u32(0..20) {
            0..=1 => {
                let value = self.operand(ty);
                self.assign(ty, Op::Copy(ty), [value]);
            }
            2 => {
                let op = if ty.is_float() || self.one_in(2) { UnaryOp::Neg } else { UnaryOp::Not };
                let value = self.operand(ty);
                self.assign(ty, Op::Unary(op, ty), [value]);
            }
            3 => {
                let ((cond, compared, args), ty) = (self.comparison(), self.integer_type());
                self.assign(ty, Op::Compare(cond, compared), args);
            }
            4..=5 => self.conversion(ty),
            6 if !self.shape.two_inputs => self.select(ty),
            7..=10 if self.shape.memory => self.memory_access(ty),
            11..=12 if !self.callees.is_empty() => self.call(),
            13 => {
                let types: Vec<Type> = (0..self.rng.u32(1..4)).map(|_| self.any_type()).collect();
                let args = self.operands(&types);
                self.emit(None, Op::Print(types.into()), args);
            }
            _ => self.binary(ty),
        }
    }

    fn binary(&mut self, ty: Type) {
        use BinaryOp::*;
        let all =
            [Add, Sub, Mul, Div, Add, Sub, Xor, Rem, UDiv, URem, And, Or, Xor, Shl, Shr, UShr];
        let op = self.pick(if ty.is_float() { &all[..6] } else { &all });
        let (a, mut b) = (self.operand(ty), self.operand(ty));
        if matches!(op, Div | Rem | UDiv | URem) && !ty.is_float() {
            b = match b {
                Operand::Const(bits) => Operand::Const(bits.max(1)),
                _ => self.temporary(ty, Op::Binary(Or, ty), [b, Operand::Const(1)]),
            };
        }
        self.assign(ty, Op::Binary(op, ty), [a, b]);
    }

    pub(super) fn comparison(&mut self) -> (Cond, Type, [Operand; 2]) {
        use Cond::*;
        let ty = self.any_type();
        (
            self.pick(&[Eq, Ne, Lt, Le, Gt, Ge, ULt, ULe, UGt, UGe]),
            ty,
            [self.operand(ty), self.operand(ty)],
        )
    }

    fn select(&mut self, ty: Type) {
        let (cond, compared, args) = self.comparison();
        let test =
            if self.shape.narrow && self.one_in(2) { Type::Bool } else { self.integer_type() };
        let flag = self.temporary(test, Op::Compare(cond, compared), args);
        let args = [flag, self.operand(ty), self.operand(ty)];
        self.assign(ty, Op::Select { test, ty }, args);
    }

    fn conversion(&mut self, to: Type) {
        let from = self.any_type();
        let mut value = self.operand(from);
        let kind = match (from.is_float(), to.is_float()) {
            _ if from == to => return self.assign(to, Op::Copy(to), [value]),
            _ if self.one_in(2) => Conversion::Value,
            (false, false) if from.bytes() < to.bytes() => Conversion::ZeroExtend,
            (false, true) if from.bytes() == to.bytes() => Conversion::Bits,
            (true, false) if from.bytes() == to.bytes() => {
                let (integer, kind) = (self.operand(to), Conversion::Value);
                value = self.temporary(from, Op::Convert { kind, from: to, to: from }, [integer]);
                Conversion::Bits
            }
            _ => Conversion::Value,
        };
        self.assign(to, Op::Convert { kind, from, to }, [value]);
    }

    pub(super) fn allocate_areas(&mut self) {
        for index in 0..if self.shape.floats { 3 } else { 1 } {
            let area = self.function.add_variable(format!("p{index}"), Type::Ptr);
            self.emit(Some(area), Op::Alloc { item_size: 1 }, [Operand::Const(AREA_BYTES.into())]);
            self.areas.push(area);
        }
    }

    fn memory_access(&mut self, ty: Type) {
        if self.one_in(8) {
            return self.through_stack(ty);
        }
        let mut args = vec![match ty {
            Type::F32 => self.areas[1].into(),
            Type::F64 => self.areas[2].into(),
            _ if self.one_in(3) => Operand::Symbol(TABLE, self.pick(&[0, 8])),
            _ => self.areas[0].into(),
        }];
        let mut address = Address { scale: 0, offset: 8 * self.rng.i32(0..8) };
        if self.one_in(2) {
            address.scale = if ty.is_float() { 8 } else { self.pick(&[1, 2, 4, 8]) };
            let index = self.operand(Type::I64);
            args.push(self.temporary(
                Type::I64,
                Op::Binary(BinaryOp::And, Type::I64),
                [index, Operand::Const(7)],
            ));
            if self.shape.two_inputs || self.one_in(3) {
                args = vec![self.temporary(Type::Ptr, Op::Address(address), args)];
                address = Address::default();
            }
        }
        if self.one_in(2) {
            self.assign(ty, Op::Load(ty, address), args);
        } else {
            args.insert(0, self.operand(ty));
            self.emit(None, Op::Store(ty, address), args);
        }
    }

    fn through_stack(&mut self, ty: Type) {
        let area =
            self.temporary(Type::Ptr, Op::Alloca { size: 16, align: 8, volatile: false }, []);
        let (address, value) = (Address { scale: 0, offset: self.pick(&[0, 8]) }, self.operand(ty));
        self.emit(None, Op::Store(ty, address), [value, area]);
        self.binary(ty);
        self.assign(ty, Op::Load(ty, address), [area]);
    }

    fn call(&mut self) {
        let index = self.rng.u32(0..self.callees.len() as u32);
        let (callee, cost) =
            (&self.callees[index as usize], self.callee_costs[index as usize] * FUEL);
        if self.call_cost > 0 && self.call_cost + cost > CALL_BUDGET {
            return;
        }
        self.call_cost += cost;
        let mut target = Operand::Symbol(SymbolId(index + 1), 0);
        if self.one_in(4) {
            target = self.temporary(Type::Ptr, Op::Copy(Type::Ptr), [target]);
        }
        let params: Vec<Type> =
            callee.params.iter().map(|param| callee.variable(*param).ty).collect();
        let args = [vec![target], self.operands(&params)].concat();
        let op =
            Op::Call(Box::new(Signature { params, result: callee.result, variadic_from: None }));
        match callee.result {
            Some(ty) if !self.one_in(6) => self.assign(ty, op, args),
            _ => self.emit(None, op, args),
        }
    }

    /// Into a lasting variable, or a new one that later statements of the block may read.
    fn assign(&mut self, ty: Type, op: Op, args: impl IntoIterator<Item = Operand>) {
        let lasting = self.lasting[ty as usize].len() as u32;
        let dest = if lasting > 0 && !self.one_in(3) {
            self.lasting[ty as usize][self.rng.u32(0..lasting) as usize]
        } else {
            let var = self.fresh(ty);
            self.local[ty as usize].push(var);
            var
        };
        self.emit(Some(dest), op, args);
    }

    pub(super) fn temporary(
        &mut self,
        ty: Type,
        op: Op,
        args: impl IntoIterator<Item = Operand>,
    ) -> Operand {
        let var = self.fresh(ty);
        self.emit(Some(var), op, args);
        var.into()
    }

    fn fresh(&mut self, ty: Type) -> Var {
        self.function.add_variable(format!("t{}", self.function.variables.len()), ty)
    }

    fn operands(&mut self, types: &[Type]) -> Vec<Operand> {
        types.iter().map(|ty| self.operand(*ty)).collect()
    }

    pub(super) fn operand(&mut self, ty: Type) -> Operand {
        let (choice, local, lasting) =
            (self.rng.u32(0..8), &self.local[ty as usize], &self.lasting[ty as usize]);
        let recent = &local[local.len().saturating_sub(4)..];
        let pool = if choice < 4 && !recent.is_empty() { recent } else { lasting };
        if choice == 7 || pool.is_empty() {
            return self.constant(ty);
        }
        pool[self.rng.u32(0..pool.len() as u32) as usize].into()
    }

    pub(super) fn constant(&mut self, ty: Type) -> Operand {
        let sign = 1 << (ty.bits() - 1);
        Operand::Const(match (ty.is_float(), self.rng.u32(0..8)) {
            (true, 0) => ty.float_bits(self.pick(&[0.0, -0.0, 1e30, -1e-12, 0.1])),
            (true, _) => ty.float_bits(f64::from(self.rng.i32(-800..800)) / 8.0),
            (false, 0) => ty.unsigned(self.pick(&[0, u64::MAX, sign, sign - 1])),
            (false, 1..=3) => self.rng.u64(0..70),
            (false, _) => ty.unsigned(self.rng.u64(..)),
        })
    }

    pub(super) fn any_type(&mut self) -> Type {
        self.types[self.rng.u32(0..self.types.len() as u32) as usize]
    }

    pub(super) fn integer_type(&mut self) -> Type {
        Some(self.any_type()).filter(|ty| !ty.is_float()).unwrap_or(Type::I64)
    }
}
