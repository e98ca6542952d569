//! Lays out all functions in one run of bytes, with a relocation wherever a symbol is mentioned.
//!
//! Each instruction is encoded once, with zeros for distances. Jumps start long, and those that
//! are near enough with everything at its longest become short.

use super::Program;
use super::forms::Forms;
use crate::asm::{ALIGNMENT, Address, Asm, Base, Code, Label, Mnemonic, Place};
use iced_x86::Encoder;
use rayon::prelude::*;
use regscope_ir::SymbolId;
use std::ops::Range;

const SHORT_JUMP: u8 = 2;
/// Shortening some jumps brings others within reach, but few after the second round.
const SHORTENING_ROUNDS: usize = 2;
/// The recommended instruction that does nothing in each number of bytes.
const NOPS: [&[u8]; 8] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0x00],
    &[0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

#[derive(Default)]
pub struct Text {
    pub bytes: Vec<u8>,
    pub functions: Vec<(SymbolId, Range<usize>)>,
    pub relocations: Vec<Relocation>,
}

/// The four bytes at `at` must say how far it is from there to the target, plus `addend`.
#[derive(Clone, Copy)]
pub struct Relocation {
    pub at: usize,
    pub symbol: SymbolId,
    pub target: Target,
    pub addend: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Symbol,
    /// The function, or a stub that leads to it.
    Callee,
    /// The symbol's entry in the global offset table.
    Entry {
        is_called: bool,
    },
}

/// A line's bytes in its function's first encoding.
#[derive(Clone, Copy, Default)]
struct Draft {
    start: u32,
    len: u8,
    /// How many bytes from its end a distance begins, if it has one.
    distance_back: u8,
}

struct Assembler<'a> {
    program: &'a Program<'a>,
    forms: Forms,
    encoder: Encoder,
    text: Text,
}

impl Program<'_> {
    pub(super) fn encode(&self) -> Text {
        let assembler = || {
            let (forms, encoder, text) = (Forms::default(), Encoder::new(64), Text::default());
            Assembler { program: self, forms, encoder, text }
        };
        let encode = |assembler: &mut Assembler, (&symbol, code)| {
            assembler.function(code);
            (symbol, std::mem::take(&mut assembler.text))
        };
        let parts: Vec<_> = self.functions.par_iter().map_init(assembler, encode).collect();
        let mut text = Text::default();
        for (symbol, Text { bytes, relocations, .. }) in parts {
            pad(&mut text.bytes);
            let start = text.bytes.len();
            text.bytes.extend(bytes);
            text.functions.push((symbol, start..text.bytes.len()));
            text.relocations
                .extend(relocations.iter().map(|&it| Relocation { at: start + it.at, ..it }));
        }
        text
    }
}

fn pad(bytes: &mut Vec<u8>) {
    while let missing @ 1.. = bytes.len().next_multiple_of(ALIGNMENT) - bytes.len() {
        bytes.extend_from_slice(NOPS[missing.min(NOPS.len()) - 1]);
    }
}

fn jump_target(asm: Asm) -> Option<Label> {
    if let Asm::Inst(_, [Place::Label(label), ..]) = asm { Some(label) } else { None }
}

/// What an instruction's distance leads to, with its offset, if it is an address.
fn relative_address(places: [Place; 3]) -> Option<Address> {
    places.into_iter().find_map(|place| match place {
        Place::Memory(address, _) if !matches!(address.base, Base::Zero | Base::Reg(_)) => {
            Some(address)
        }
        _ => None,
    })
}

impl Assembler<'_> {
    fn function(&mut self, code: &Code) {
        let mut drafted = 0;
        let mut drafts: Vec<_> =
            code.lines.iter().map(|line| self.draft(line.0, false, &mut drafted)).collect();
        for _ in 0..SHORTENING_ROUNDS {
            let (ends, labels) = measure(code, &drafts, |_| ALIGNMENT - 1);
            for ((draft, line), end) in drafts.iter_mut().zip(&code.lines).zip(ends) {
                let Some(target) = jump_target(line.0) else { continue };
                if draft.len > SHORT_JUMP && labels[target.0 as usize].abs_diff(end) < 128 {
                    *draft = self.draft(line.0, true, &mut drafted);
                }
            }
        }
        let bytes = self.encoder.take_buffer();
        let (ends, labels) = measure(code, &drafts, |at| at.next_multiple_of(ALIGNMENT) - at);
        for ((&draft, line), end) in drafts.iter().zip(&code.lines).zip(ends) {
            let distance = |to: Label| labels[to.0 as usize] as i64 - end as i64;
            match line.0 {
                Asm::Label(_) => {}
                Asm::Align => pad(&mut self.text.bytes),
                Asm::Quad(bits) => self.text.bytes.extend(bits.to_le_bytes()),
                Asm::Distance { from, to } => {
                    self.text.bytes.extend((distance(to) - distance(from)).to_le_bytes())
                }
                Asm::Inst(..) => {
                    self.text.bytes.extend(&bytes[draft.start as usize..][..draft.len.into()]);
                    self.fill_in(line.0, draft, distance);
                }
            }
        }
    }

    fn draft(&mut self, asm: Asm, is_short: bool, drafted: &mut u32) -> Draft {
        let (mnemonic, places) = match asm {
            Asm::Inst(mnemonic, places) => (mnemonic, places),
            Asm::Quad(_) | Asm::Distance { .. } => return Draft { len: 8, ..Draft::default() },
            Asm::Label(_) | Asm::Align => return Draft::default(),
        };
        let instruction = self.forms.instruction(mnemonic, places, is_short);
        let len = (self.encoder.encode(&instruction, 0))
            .unwrap_or_else(|error| panic!("{asm:?} was emitted, and does not encode: {error}"));
        let distance_back = match places[0] {
            Place::Label(_) if is_short => 1,
            Place::Label(_) | Place::Function(_) | Place::Routine(_) => 4,
            _ if relative_address(places).is_none() => 0,
            _ => len - self.encoder.get_constant_offsets().displacement_offset(),
        };
        *drafted += len as u32;
        Draft { start: *drafted - len as u32, len: len as u8, distance_back: distance_back as u8 }
    }

    /// Writes the distance in the instruction that ends the text, or notes its relocation.
    fn fill_in(&mut self, asm: Asm, draft: Draft, distance: impl Fn(Label) -> i64) {
        let (Asm::Inst(mnemonic, places), back @ 1..) = (asm, draft.distance_back) else { return };
        let (at, width) = (self.text.bytes.len() - usize::from(back), usize::from(back.min(4)));
        let address = relative_address(places);
        let (target, label) = match address.map(|address| address.base) {
            Some(Base::Got(_)) => (Target::Entry { is_called: mnemonic == Mnemonic::Call }, None),
            Some(Base::Label(label)) => (Target::Symbol, Some(label)),
            Some(_) => (Target::Symbol, None),
            None => (Target::Callee, jump_target(asm)),
        };
        let known = label.map_or(0, distance).to_le_bytes();
        self.text.bytes[at..at + width].copy_from_slice(&known[..width]);
        if let Some(symbol) = self.program.mention(asm) {
            let addend = i64::from(address.map_or(0, |address| address.offset)) - i64::from(back);
            self.text.relocations.push(Relocation { at, symbol, target, addend });
        }
    }
}

/// Where each line ends, and where each label is, from the start of the function.
fn measure(code: &Code, drafts: &[Draft], padding: fn(usize) -> usize) -> (Vec<usize>, Vec<usize>) {
    let (mut at, mut labels) = (0, vec![0; code.labels as usize]);
    let ends = code.lines.iter().zip(drafts).map(|(line, draft)| {
        match line.0 {
            Asm::Label(label) => labels[label.0 as usize] = at,
            Asm::Align => at += padding(at),
            _ => at += usize::from(draft.len),
        }
        at
    });
    (ends.collect(), labels)
}
