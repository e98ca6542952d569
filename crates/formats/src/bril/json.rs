//! Parses Bril's JSON form. Each function and instruction is first taken as raw text, to learn its span.

use regscope_ir::{Diagnostic, Span};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{BrilType, Instruction, Item, Literal, Name, Procedure};
use crate::cursor::{Number, parse_character};
use crate::{Result, fail, json_fault, unfenced};

#[derive(Deserialize)]
#[serde(expecting = "a Bril program, as an object with `functions`")]
struct JsonProgram<'s> {
    #[serde(borrow)]
    functions: Vec<&'s RawValue>,
}

#[derive(Deserialize)]
#[serde(expecting = "a function")]
struct JsonFunction<'s> {
    name: String,
    args: Option<Vec<JsonParam>>,
    r#type: Option<Value>,
    #[serde(borrow)]
    instrs: Vec<&'s RawValue>,
}

#[derive(Deserialize)]
#[serde(expecting = "a parameter")]
struct JsonParam {
    name: String,
    r#type: Value,
}

#[derive(Deserialize)]
#[serde(expecting = "an instruction or a label")]
struct JsonItem {
    label: Option<String>,
    op: Option<String>,
    dest: Option<String>,
    r#type: Option<Value>,
    args: Option<Vec<String>>,
    funcs: Option<Vec<String>>,
    labels: Option<Vec<String>>,
    value: Option<Value>,
}

pub(super) fn parse(text: &str) -> Result<Vec<Procedure<'static>>> {
    let (program, _): (JsonProgram, _) = part(text, unfenced(text))?;
    program.functions.iter().map(|function| procedure(text, function.get())).collect()
}

/// Parses `json`, which is a slice of `text`.
fn part<'s, T: Deserialize<'s>>(text: &str, json: &'s str) -> Result<(T, Span)> {
    let start = json.as_ptr().addr() - text.as_ptr().addr();
    let parsed = serde_json::from_str(json).map_err(|error| {
        let lines_before = json.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let at = text.floor_char_boundary(start + offset);
        Diagnostic::new(
            Span::new(at, text.ceil_char_boundary(at + 1)),
            format!("this is not Bril's JSON: {}", json_fault(&error)),
        )
    })?;
    Ok((parsed, Span::new(start, start + json.len())))
}

fn name(text: String, span: Span) -> Name<'static> {
    Name { text: text.into(), span }
}

fn procedure(text: &str, json: &str) -> Result<Procedure<'static>> {
    let (function, span): (JsonFunction, _) = part(text, json)?;
    let head = Span { end: span.start + 1, ..span };
    let param = |param: JsonParam| Ok((name(param.name, head), bril_type(&param.r#type, head)?));
    Ok(Procedure {
        name: name(function.name, head),
        params: function.args.into_iter().flatten().map(param).collect::<Result<_>>()?,
        result: function.r#type.map(|ty| bril_type(&ty, head)).transpose()?,
        body: function.instrs.iter().map(|json| item(text, json.get())).collect::<Result<_>>()?,
        span,
    })
}

fn item(text: &str, json: &str) -> Result<Item<'static>> {
    let (item, span): (JsonItem, _) = part(text, json)?;
    let names = |list: Option<Vec<String>>| {
        list.into_iter().flatten().map(|text| name(text, span)).collect()
    };
    match (item.label, item.op) {
        (Some(label), None) => Ok(Item::Label(name(label, span))),
        (None, Some(op)) => Ok(Item::Instruction(Box::new(Instruction {
            op: name(op, span),
            dest: item.dest.map(|dest| name(dest, span)),
            ty: item.r#type.map(|ty| bril_type(&ty, span)).transpose()?,
            args: names(item.args),
            functions: names(item.funcs),
            labels: names(item.labels),
            value: item.value.as_ref().and_then(literal),
            span,
        }))),
        _ => fail(span, "expected either `op` or `label` here"),
    }
}

fn bril_type(mut json: &Value, span: Span) -> Result<BrilType> {
    let mut pointers = 0;
    while let Some(pointee) = json.get("ptr") {
        (json, pointers) = (pointee, pointers + 1);
    }
    BrilType::named(&json.as_str().map_or_else(|| json.to_string(), String::from), pointers, span)
}

fn literal(json: &Value) -> Option<Literal> {
    match json {
        Value::Bool(value) => Some(Literal::Bool(*value)),
        Value::String(text) => parse_character(text).map(Literal::Char),
        Value::Number(number) => number
            .as_i128()
            .map(Number::Integer)
            .or(number.as_f64().map(Number::Float))
            .map(Literal::Number),
        _ => None,
    }
}
