//! A switch: a binary search that ends in jump tables where cases are dense. It works in `r11`.

use super::Emitter;
use crate::asm::{Address, Asm, Base, Condition, Label, Mnemonic::*, Place};
use crate::registers::R11;
use crate::select::SMALLEST_TABLE;
use regscope_ir::Type;

/// A table may have this many entries for each case.
const SPARSEST: u64 = 8;
/// The first case is folded into an offset of eight bytes for each entry.
const LARGEST_CASE: u64 = 1 << 27;
const SCRATCH: Place = Place::Reg(R11, 8);

type Case = (u64, Label);

#[derive(Clone, Copy)]
struct Subject {
    place: Place,
    ty: Type,
    otherwise: Label,
}

pub fn is_one_table(cases: impl ExactSizeIterator<Item = u64> + Clone) -> bool {
    let (count, ends) = (cases.len(), cases.clone().min().zip(cases.max()));
    let is_dense = |(first, last)| last < LARGEST_CASE && last - first < SPARSEST * count as u64;
    count >= SMALLEST_TABLE && ends.is_some_and(is_dense)
}

impl Emitter<'_> {
    pub(super) fn switch(&mut self, ty: Type, cases: &[u64]) {
        if let Some(lines) = self.switches.get(&self.inst) {
            return self.code.lines.extend(lines);
        }
        let first_line = self.code.lines.len();
        let entrances: Vec<_> = self.outgoing().map(|edge| self.entrance(edge)).collect();
        let mut cases: Vec<Case> = cases.iter().copied().zip(entrances[1..].to_vec()).collect();
        cases.sort_unstable_by_key(|case| case.0);
        self.search(Subject { place: self.operand(0, ty), ty, otherwise: entrances[0] }, &cases);
        self.switches.insert(self.inst, self.code.lines[first_line..].to_vec());
    }

    fn search(&mut self, subject: Subject, cases: &[Case]) {
        if cases.len() < SMALLEST_TABLE {
            for &(case, target) in cases {
                self.leave_if(subject, Condition::E, case, target);
            }
            return self.put(Jmp, [Place::Label(subject.otherwise)]);
        }
        if is_one_table(cases.iter().map(|case| case.0)) {
            return self.table(subject, cases);
        }
        let ((low, high), upper_half) = (cases.split_at(cases.len() / 2), self.new_label());
        self.leave_if(subject, Condition::Ae, high[0].0, upper_half);
        self.search(subject, low);
        self.bind(upper_half);
        self.search(subject, high);
    }

    fn leave_if(&mut self, subject: Subject, condition: Condition, case: u64, target: Label) {
        let mut case = Place::Immediate(subject.ty.signed(case));
        if matches!(case, Place::Immediate(number) if i32::try_from(number).is_err()) {
            self.copy(SCRATCH, std::mem::replace(&mut case, SCRATCH));
        }
        self.compare(subject.place, case);
        self.put(J(condition), [Place::Label(target)]);
    }

    fn table(&mut self, subject: Subject, cases: &[Case]) {
        let Subject { place: Place::Reg(index, _), otherwise, .. } = subject else { return };
        // A few more entries save the test of the lower bound.
        let first = Some(cases[0].0).filter(|&first| first >= SPARSEST).unwrap_or(0);
        if first > 0 {
            self.leave_if(subject, Condition::B, first, otherwise);
        }
        self.leave_if(subject, Condition::A, cases[cases.len() - 1].0, otherwise);
        let table = self.new_label();
        let entry =
            Address { base: Base::Reg(R11), index: Some((index, 8)), offset: -8 * first as i32 };
        self.put(Lea, [SCRATCH, Place::Memory(Base::Label(table).plus(0), 8)]);
        self.put(Add, [SCRATCH, Place::Memory(entry, 8)]);
        self.put(Jmp, [SCRATCH]);
        self.tables.push(Asm::Label(table));
        let mut next = first;
        for &(case, target) in cases {
            let gap = (next..case).map(|_| otherwise);
            self.tables.extend(gap.chain([target]).map(|to| Asm::Distance { from: table, to }));
            next = case + 1;
        }
    }
}
