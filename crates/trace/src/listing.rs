//! How to write a machine function: the names and instruction texts that the core never sees.

use crate::stored::StoredValueText;
use crate::text::say;
use crate::{RunKind, Text};
use regscope_core::{
    Block, Draft, Edge, Edit, Form, Function, IndexVec, Inst, Loc, Point, Reg, Value,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Listing {
    pub name: String,
    pub registers: BTreeMap<Reg, String>,
    pub values: IndexVec<Value, ValueText>,
    pub blocks: IndexVec<Block, String>,
    pub insts: IndexVec<Inst, Line>,
    /// In order of instruction and form.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drafts: Vec<DraftText>,
}

/// How to write an instruction as the two-address pass found it or left it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DraftText {
    /// Its number before the pass.
    pub inst: Inst,
    pub form: Form,
    /// Its number after the pass.
    pub row: Inst,
    pub template: String,
}

impl Listing {
    pub(crate) fn draft(&self, draft: &Draft) -> Option<&DraftText> {
        let key = |text: &DraftText| (text.inst, text.form);
        Some(&self.drafts[self.drafts.binary_search_by_key(&(draft.inst, draft.form), key).ok()?])
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "StoredValueText", into = "StoredValueText")]
pub struct ValueText {
    pub name: String,
    /// How a constant's or a literal's content is written.
    pub constant: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "(String, u32, u32)", into = "(String, u32, u32)")]
pub struct Line {
    /// Has `{k}` for operand `k`, `{en}` for the target of edge `n`, and doubled braces for
    /// braces. It is empty for a label.
    pub template: String,
    /// Its bytes in the source.
    pub span: [u32; 2],
}

/// A function together with its listing.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub function: &'a Function,
    pub listing: &'a Listing,
}

impl Program<'_> {
    pub fn value(self, value: Value) -> Text {
        Text::new(RunKind::Value(value), &self.listing.values[value].name)
    }

    pub fn values(self, values: impl IntoIterator<Item = Value>) -> Text {
        Text::list(values.into_iter().map(|value| self.value(value)))
    }

    pub fn block(self, block: Block) -> Text {
        Text::new(RunKind::Code, &self.listing.blocks[block])
    }

    /// A block as a sentence names it. LLVM numbers them, and a bare number would be a position.
    pub fn block_in_words(self, block: Block) -> Text {
        let is_number = self.listing.blocks[block].bytes().all(|byte| byte.is_ascii_digit());
        say!(if is_number { "block {}" } else { "{}" }, self.block(block))
    }

    pub fn edge(self, edge: Edge) -> Text {
        let [from, to] = [self.function.source(edge), self.function.target(edge)];
        say!("{} → {}", self.block_in_words(from), self.block_in_words(to))
    }

    /// "before 12" or "on the edge a → b".
    pub fn point(self, point: Point) -> Text {
        match point {
            Point::Before(inst) => say!("before {}", inst.before()),
            Point::Edge(edge) => say!("on the edge {}", self.edge(edge)),
        }
    }

    pub fn loc_name(self, loc: Loc) -> String {
        let name = loc.reg().and_then(|reg| self.listing.registers.get(&reg));
        name.cloned().unwrap_or_else(|| loc.to_string())
    }

    pub fn loc(self, loc: Loc) -> Text {
        Text::new(RunKind::Loc(loc), self.loc_name(loc))
    }

    pub fn reg(self, reg: Reg) -> Text {
        self.loc(Loc::Reg(reg))
    }

    /// Where `value` is read from: a place or, for a constant, its content.
    pub fn source_of(self, value: Option<Value>, loc: Loc) -> Text {
        let constant = value.and_then(|value| self.listing.values[value].constant.as_ref());
        match constant {
            Some(constant) if loc == Loc::Constant => Text::new(RunKind::Code, constant),
            _ => self.loc(loc),
        }
    }

    pub fn edit(self, edit: &Edit) -> Text {
        let (to, from) = (self.loc(edit.to), self.source_of(edit.value, edit.from));
        say!(if edit.swap { "swap {}, {}" } else { "{} = {}" }, to, from)
    }

    /// An instruction with its values' names. A label shows its parameters or phis.
    pub fn line(self, inst: Inst) -> Text {
        let function = self.function;
        let block = function.block_of(inst);
        let operand = |index: usize| self.value(function.operands(inst)[index].value);
        if inst != function.label(block) {
            return self.spell(inst, operand, |edge| self.block(function.target(edge)));
        }
        let phis = (0..function.phis(block).len()).map(|index| self.phi(block, index));
        Text::join([self.heading(block)].into_iter().chain(phis), " ")
    }

    /// A block's label with its parameters, and without its phis.
    pub fn heading(self, block: Block) -> Text {
        let parameters = self.function.operands(self.function.label(block));
        self.label(block, |index| self.value(parameters[index].value))
    }

    pub fn phi(self, block: Block, index: usize) -> Text {
        let input = |&edge: &Edge| self.value(self.function.phi_inputs(edge)[index]);
        let inputs = Text::join(self.function.incoming(block).iter().map(input), ",");
        say!("{}=φ({})", self.value(self.function.phis(block)[index]), inputs)
    }

    pub(crate) fn label(self, block: Block, operand: impl Fn(usize) -> Text) -> Text {
        match self.function.operands(self.function.label(block)).len() {
            0 => say!("{}:", self.block(block)),
            count => say!("{}({}):", self.block(block), Text::join((0..count).map(operand), ", ")),
        }
    }

    pub(crate) fn draft(self, draft: &Draft) -> Text {
        let template = self.listing.draft(draft).map_or("", |text| &text.template);
        filled(template, |name| Some(self.value(*draft.values.get(name.parse::<usize>().ok()?)?)))
    }

    /// Fills in an instruction's template.
    pub(crate) fn spell(
        self,
        inst: Inst,
        operand: impl Fn(usize) -> Text,
        mut target: impl FnMut(Edge) -> Text,
    ) -> Text {
        filled(&self.listing.insts[inst].template, |name| match name.strip_prefix('e') {
            Some(n) => self
                .function
                .outgoing(self.function.block_of(inst))
                .nth(n.parse().ok()?)
                .map(&mut target),
            None => {
                name.parse().ok().filter(|&k| k < self.function.operands(inst).len()).map(&operand)
            }
        })
    }
}

/// A placeholder that names nothing stays as it is.
fn filled(template: &str, mut fill: impl FnMut(&str) -> Option<Text>) -> Text {
    let (mut text, mut rest) = (Text::default(), template);
    while let Some(brace) = rest.find(['{', '}']) {
        text.push(&rest[..brace]);
        let (symbol, after) = rest[brace..].split_at(1);
        let placeholder = after.split_once('}').filter(|_| symbol == "{");
        if let Some((filled, after)) =
            placeholder.and_then(|(name, after)| Some((fill(name)?, after)))
        {
            text.push(filled);
            rest = after;
        } else {
            text.push(symbol);
            rest = after.strip_prefix(symbol).unwrap_or(after);
        }
    }
    text.push(rest);
    text
}
