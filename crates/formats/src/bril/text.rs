//! Parses Bril's text form.

use regscope_ir::Span;

use super::{BrilType, Instruction, Item, Literal, Name, Procedure};
use crate::cursor::Cursor;
use crate::lexer::{Kind, Token, is_line_end};
use crate::{Language, Result, fail};

pub(super) fn parse(text: &str) -> Result<Vec<Procedure<'_>>> {
    let mut cursor = Cursor::new(text, Language::Bril);
    let mut procedures = Vec::new();
    while cursor.peek().kind != Kind::End {
        if cursor.peek().is("from") {
            return fail(
                cursor.peek().span,
                "imports are not supported; paste the imported functions in",
            );
        }
        procedures.push(procedure(&mut cursor)?);
    }
    Ok(procedures)
}

impl<'s> From<Token<'s>> for Name<'s> {
    fn from(token: Token<'s>) -> Name<'s> {
        Name { text: token.text.into(), span: token.span }
    }
}

fn procedure<'s>(cursor: &mut Cursor<'s>) -> Result<Procedure<'s>> {
    let name = cursor.expect_kind(Kind::Symbol, "a function such as `@main`")?;
    let mut params = Vec::new();
    if cursor.eat("(") {
        params = cursor.list(")", |cursor| {
            let name = cursor.expect_kind(Kind::Name, "a parameter")?;
            cursor.expect(":")?;
            Ok((name.into(), bril_type(cursor)?))
        })?;
    }
    let result = cursor.eat(":").then(|| bril_type(cursor)).transpose()?;
    cursor.expect("{")?;
    let mut body = Vec::new();
    while !cursor.eat("}") {
        if let Some(label) = label(cursor) {
            cursor.expect(":")?;
            body.push(Item::Label(label));
        } else {
            body.push(Item::Instruction(instruction(cursor)?.into()));
        }
    }
    Ok(Procedure { name: name.into(), params, result, body, span: cursor.since(name.span) })
}

fn label<'s>(cursor: &mut Cursor<'s>) -> Option<Name<'s>> {
    cursor.eat_if(|token| token.kind == Kind::Dotted).map(Name::from)
}

fn bril_type(cursor: &mut Cursor) -> Result<BrilType> {
    let mut pointers = 0;
    while cursor.eat("ptr") {
        cursor.expect("<")?;
        pointers += 1;
    }
    let name = cursor.expect_kind(Kind::Name, "a type")?;
    (0..pointers).try_for_each(|_| cursor.expect(">"))?;
    BrilType::named(name.text, pointers, name.span)
}

fn instruction<'s>(cursor: &mut Cursor<'s>) -> Result<Instruction<'s>> {
    let first = cursor.expect_kind(Kind::Name, "an instruction, a label or `}`")?;
    let mut instruction = Instruction { op: first.into(), ..Instruction::default() };
    if cursor.peek().is_any(&[":", "="]) {
        instruction.ty = cursor.eat(":").then(|| bril_type(cursor)).transpose()?;
        cursor.expect("=")?;
        instruction.dest = Some(first.into());
        instruction.op = cursor.expect_kind(Kind::Name, "an operation")?.into();
    }
    if instruction.op.text == "const" {
        instruction.value = Some(literal(cursor)?);
    }
    while !cursor.eat(";") {
        let (token, last) = (cursor.peek(), cursor.previous().span);
        let begins_next = cursor.ahead(1).is_any(&[":", "="]) || token.is("}");
        let list = match token.kind {
            _ if begins_next || instruction.value.is_some() && on_new_line(cursor) => {
                return fail(
                    Span { start: last.end, ..last },
                    "expected `;` after this instruction",
                );
            }
            Kind::Name => &mut instruction.args,
            Kind::Symbol => &mut instruction.functions,
            Kind::Dotted => &mut instruction.labels,
            Kind::Number => {
                return fail(
                    token.span,
                    "an argument must be a variable; put the number in one with `const`",
                );
            }
            _ => return cursor.expected("an argument or `;`"),
        };
        list.push(cursor.advance().into());
    }
    Ok(Instruction { span: cursor.since(first.span), ..instruction })
}

fn on_new_line(cursor: &Cursor) -> bool {
    cursor.text(cursor.previous().span.to(cursor.peek().span)).contains(is_line_end)
}

fn literal(cursor: &mut Cursor) -> Result<Literal> {
    match cursor.eat_if(|token| token.is_any(&["true", "false"])) {
        Some(token) => Ok(Literal::Bool(token.is("true"))),
        None if cursor.peek().kind == Kind::Char => cursor.character().map(Literal::Char),
        None => cursor.number().map(Literal::Number),
    }
}
