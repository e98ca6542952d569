//! Finds the form of an instruction that takes given arguments, in the tables of `iced_x86`.

use crate::asm::{Address, Base, Mnemonic, Place};
use iced_x86::{Code, EncodingKind, Instruction, OpCodeOperandKind as Slot, OpKind, Register};
use regscope_core::{Class, Reg};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// As much of an argument as decides the form.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    None,
    Int(u8),
    Float,
    Memory(u8),
    /// In as many bytes as it needs.
    Immediate(u8),
    Target {
        is_short: bool,
    },
}

/// The forms of each mnemonic that are valid in 64-bit code.
static FORMS: LazyLock<FxHashMap<String, Vec<Code>>> = LazyLock::new(|| {
    let is_plain = |code: &Code| code.encoding() == EncodingKind::Legacy && code.op_code().mode64();
    let mut forms = FxHashMap::<_, Vec<_>>::default();
    for code in Code::values().filter(is_plain) {
        forms.entry(format!("{:?}", code.mnemonic()).to_lowercase()).or_default().push(code);
    }
    forms
});

#[derive(Default)]
pub struct Forms(FxHashMap<(Mnemonic, [Shape; 3]), Instruction>);

impl Forms {
    /// The instruction as if it stood at address 0, with every label and symbol there too.
    pub fn instruction(
        &mut self,
        mnemonic: Mnemonic,
        places: [Place; 3],
        is_short: bool,
    ) -> Instruction {
        let shapes = places.map(|place| shape(place, is_short));
        let mut instruction =
            *self.0.entry((mnemonic, shapes)).or_insert_with(|| form(mnemonic, shapes));
        for (operand, place) in (0..).zip(places) {
            match place {
                Place::Reg(reg, size) => instruction.set_op_register(operand, register(reg, size)),
                Place::Immediate(number) => instruction.set_immediate_i64(operand, number),
                Place::Memory(address, _) => set_address(&mut instruction, address),
                _ => {}
            }
        }
        instruction
    }
}

fn shape(place: Place, is_short: bool) -> Shape {
    match place {
        Place::None => Shape::None,
        Place::Reg(reg, size) if reg.class() == Class::Int => Shape::Int(size),
        Place::Reg(..) => Shape::Float,
        Place::Memory(_, size) => Shape::Memory(size),
        Place::Immediate(-0x80..0x80) => Shape::Immediate(1),
        Place::Immediate(-0x8000_0000..0x8000_0000) => Shape::Immediate(4),
        Place::Immediate(_) => Shape::Immediate(8),
        Place::Label(_) | Place::Function(_) | Place::Routine(_) => Shape::Target { is_short },
    }
}

/// The form with the shortest immediate, with its kinds of operand filled in.
fn form(mnemonic: Mnemonic, shapes: [Shape; 3]) -> Instruction {
    let shapes = Vec::from_iter(shapes.into_iter().filter(|&shape| shape != Shape::None));
    let fits = |&code: &Code| {
        let slots = code.op_code().op_kinds();
        let kinds = slots.iter().zip(&shapes).map(|(&slot, &shape)| kind(slot, shape));
        let kinds: Vec<_> = kinds.collect::<Option<_>>()?;
        let is_narrowed = code.op_code().operand_size() == 16 && slots.is_empty();
        (slots.len() == shapes.len() && !is_narrowed).then_some((code, kinds))
    };
    let immediate_bytes = |kind: &OpKind| match kind {
        OpKind::Immediate64 => 8,
        OpKind::Immediate16 | OpKind::Immediate32 | OpKind::Immediate32to64 => 4,
        _ => 0,
    };
    let forms = FORMS[&mnemonic.name()].iter().filter_map(fits);
    let (code, kinds) = forms
        .min_by_key(|(_, kinds)| kinds.iter().map(immediate_bytes).sum::<u32>())
        .unwrap_or_else(|| panic!("{mnemonic:?} was emitted in a form that x86-64 lacks"));
    let mut instruction = Instruction::new();
    instruction.set_code(code);
    (0..).zip(kinds).for_each(|(operand, kind)| instruction.set_op_kind(operand, kind));
    instruction
}

/// How an argument of this shape fills the slot, if it can.
fn kind(slot: Slot, shape: Shape) -> Option<OpKind> {
    use Shape::{Float, Immediate, Int, Memory, Target};
    Some(match (slot, shape) {
        (Slot::r8_reg | Slot::r8_or_mem | Slot::cl, Int(1))
        | (Slot::r16_reg | Slot::r16_or_mem, Int(2))
        | (Slot::r32_reg | Slot::r32_or_mem | Slot::r32_opcode, Int(4))
        | (Slot::r64_reg | Slot::r64_or_mem | Slot::r64_opcode, Int(8))
        | (Slot::xmm_reg | Slot::xmm_or_mem, Float) => OpKind::Register,
        (Slot::r8_or_mem, Memory(1))
        | (Slot::r16_or_mem, Memory(2))
        | (Slot::r32_or_mem, Memory(4))
        | (Slot::r64_or_mem, Memory(8))
        | (Slot::xmm_or_mem | Slot::mem, Memory(_)) => OpKind::Memory,
        (Slot::imm8, Immediate(1)) => OpKind::Immediate8,
        (Slot::imm8sex16, Immediate(1)) => OpKind::Immediate8to16,
        (Slot::imm8sex32, Immediate(1)) => OpKind::Immediate8to32,
        (Slot::imm8sex64, Immediate(1)) => OpKind::Immediate8to64,
        (Slot::imm16, Immediate(..=4)) => OpKind::Immediate16,
        (Slot::imm32, Immediate(..=4)) => OpKind::Immediate32,
        (Slot::imm32sex64, Immediate(..=4)) => OpKind::Immediate32to64,
        (Slot::imm64, Immediate(_)) => OpKind::Immediate64,
        (Slot::br64_1, Target { is_short: true }) | (Slot::br64_4, Target { is_short: false }) => {
            OpKind::NearBranch64
        }
        _ => return None,
    })
}

fn register(reg: Reg, size: u8) -> Register {
    let number = u32::from(reg.number());
    match (reg.class(), size) {
        (Class::Float, _) => Register::XMM0 + number,
        // `ah` to `bh` come between `bl` and `spl`.
        (_, 1) => Register::AL + if number < 4 { number } else { number + 4 },
        (_, 2) => Register::AX + number,
        (_, 4) => Register::EAX + number,
        _ => Register::RAX + number,
    }
}

fn set_address(instruction: &mut Instruction, Address { base, index, offset }: Address) {
    let (base, offset, offset_bytes) = match base {
        Base::Zero => (Register::None, offset, 8),
        Base::Reg(reg) => (register(reg, 8), offset, u32::from(offset != 0)),
        Base::Label(_) | Base::Symbol(_) | Base::Got(_) => (Register::RIP, 0, 8),
    };
    instruction.set_memory_base(base);
    instruction.set_memory_displacement64(i64::from(offset) as u64);
    instruction.set_memory_displ_size(offset_bytes);
    if let Some((index, scale)) = index {
        instruction.set_memory_index(register(index, 8));
        instruction.set_memory_index_scale(scale.into());
    }
}
