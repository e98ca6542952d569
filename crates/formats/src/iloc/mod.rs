//! ILOC, as in Rice's COMP 412: one block of ten operations on 32-bit words in flat memory.

mod header;

pub use header::simulator_input;
use regscope_ir::{Address, BinaryOp, Module, Op, Operand, Span, Type, Var, live_on_entry};

use crate::builder::{Builder, PhiRule};
use crate::cursor::Cursor;
use crate::lexer::{Kind, Token};
use crate::symbols::Symbols;
use crate::{Language, Result, fail, suggest};

const WORD: Type = Type::I32;
const ARITHMETIC: [(&str, BinaryOp); 5] = [
    ("add", BinaryOp::Add),
    ("sub", BinaryOp::Sub),
    ("mult", BinaryOp::Mul),
    ("lshift", BinaryOp::Shl),
    ("rshift", BinaryOp::Shr),
];

fn opcodes() -> impl Iterator<Item = &'static str> {
    ["load", "loadI", "store", "output", "nop"].into_iter().chain(ARITHMETIC.map(|entry| entry.0))
}

/// ILOC's name for one of its five arithmetic operations. For any other, the `.tac` operator.
pub fn iloc_opcode(op: BinaryOp) -> &'static str {
    ARITHMETIC.iter().find(|entry| entry.1 == op).map_or(op.symbol(), |entry| entry.0)
}

pub fn is_opcode(token: &Token) -> bool {
    opcodes().any(|opcode| token.is(opcode))
}

pub fn read(text: &str) -> Result<Module> {
    let whole = Span::new(0, text.trim_end().len());
    let mut reader =
        Reader { cursor: Cursor::new(text, Language::Iloc), builder: Builder::new("main", whole) };
    while reader.cursor.peek().kind != Kind::End {
        if !reader.cursor.at_line_end() {
            reader.operation()?;
        }
        reader.cursor.eat(";");
        if !reader.cursor.at_line_end() {
            return reader.cursor.expected("the end of the line");
        }
        reader.cursor.advance();
    }
    if !reader.builder.is_open() {
        return fail(Span::default(), "the program is empty");
    }
    let mut function = reader.builder.finish(PhiRule::Exact)?;
    function.variables.iter_mut().for_each(|register| register.name.insert(0, 'r'));
    function.fragment = true;
    function.params = live_on_entry(&function)?;

    let mut symbols = Symbols::default();
    symbols.add_function("main", whole, function)?;
    symbols.module.flat_memory = Some(header::initial_memory(text)?);
    Ok(symbols.module)
}

struct Reader<'s> {
    cursor: Cursor<'s>,
    builder: Builder<'s>,
}

impl Reader<'_> {
    fn operation(&mut self) -> Result<()> {
        let opcode = self.cursor.expect_kind(Kind::Name, "an operation")?;
        let (dest, op, args) =
            if let Some((_, op)) = ARITHMETIC.iter().find(|entry| opcode.is(entry.0)) {
                let first = self.register()?;
                self.cursor.expect(",")?;
                let args = vec![first.into(), self.register()?.into()];
                (Some(self.after_arrow()?), Op::Binary(*op, WORD), args)
            } else if opcode.is("loadI") {
                let args = vec![Operand::Const(word(&mut self.cursor)?.into())];
                (Some(self.after_arrow()?), Op::Copy(WORD), args)
            } else if opcode.is("load") {
                let args = vec![self.register()?.into()];
                (Some(self.after_arrow()?), Op::Load(WORD, Address::default()), args)
            } else if opcode.is("store") {
                (
                    None,
                    Op::Store(WORD, Address::default()),
                    vec![self.register()?.into(), self.after_arrow()?.into()],
                )
            } else if opcode.is("output") {
                (None, Op::Output(self.cursor.integer()?), Vec::new())
            } else if opcode.is("nop") {
                (None, Op::Nop, Vec::new())
            } else {
                let hint = suggest::hint(opcode.text, opcodes());
                return fail(
                    opcode.span,
                    format!("`{}` is not one of ILOC's ten operations{hint}", opcode.text),
                );
            };
        self.builder.span = self.cursor.since(opcode.span);
        self.builder.emit(dest, op, args);
        Ok(())
    }

    fn after_arrow(&mut self) -> Result<Var> {
        self.cursor.expect("=>")?;
        self.register()
    }

    /// Known by its number alone for now, so that `r07` and `R7` are both `r7`.
    fn register(&mut self) -> Result<Var> {
        let token = self.cursor.peek();
        match token.text.strip_prefix(['r', 'R']).filter(|_| token.kind == Kind::Name) {
            Some(digits)
                if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) =>
            {
                self.cursor.advance();
                let zeros = digits.len() - digits.trim_start_matches('0').len().max(1);
                Ok(self.builder.variable(&digits[zeros..], WORD))
            }
            _ => self.cursor.expected("a register such as `r1`"),
        }
    }
}

fn word(cursor: &mut Cursor) -> Result<u32> {
    let start = cursor.peek().span;
    match WORD.integer_bits(cursor.integer()?) {
        Some(bits) => Ok(bits as u32),
        None => fail(cursor.since(start), "this does not fit in a 32-bit word"),
    }
}
