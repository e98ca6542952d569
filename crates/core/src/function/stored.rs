//! A function as it is written to a file: nested, and validated again when it is read.

use crate::{Block, Function, FunctionBuilder, FunctionError, Operand, RegSet, Value, ValueInfo};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct StoredFunction {
    values: Vec<ValueInfo>,
    blocks: Vec<StoredBlock>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct StoredBlock {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parameters: Vec<Operand>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    phis: Vec<Value>,
    insts: Vec<StoredInst>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    edges: Vec<StoredEdge>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum StoredInst {
    Clobbering(Vec<Operand>, RegSet),
    Copy {
        to: Value,
        from: Value,
    },
    #[serde(untagged)]
    Op(Vec<Operand>),
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct StoredEdge {
    to: Block,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    inputs: Vec<Value>,
}

impl From<Function> for StoredFunction {
    fn from(function: Function) -> Self {
        let store_inst = |inst| match (function.operands(inst), function.clobbers(inst)) {
            ([to, from], _) if function.is_copy(inst) => {
                StoredInst::Copy { to: to.value, from: from.value }
            }
            (operands, RegSet::EMPTY) => StoredInst::Op(operands.to_vec()),
            (operands, clobbers) => StoredInst::Clobbering(operands.to_vec(), clobbers),
        };
        let store_edge = |edge| StoredEdge {
            to: function.target(edge),
            inputs: function.phi_inputs(edge).to_vec(),
        };
        let store_block = |block| StoredBlock {
            parameters: function.operands(function.label(block)).to_vec(),
            phis: function.phis(block).to_vec(),
            insts: function.insts_of(block).skip(1).map(store_inst).collect(),
            edges: function.outgoing(block).map(store_edge).collect(),
        };
        Self {
            values: function.values().to_vec(),
            blocks: function.blocks().map(store_block).collect(),
        }
    }
}

impl TryFrom<StoredFunction> for Function {
    type Error = FunctionError;

    fn try_from(stored: StoredFunction) -> Result<Self, FunctionError> {
        let mut builder = FunctionBuilder::default();
        for info in stored.values {
            builder.value(info);
        }
        for block in stored.blocks {
            builder.begin_block(&block.phis, &block.parameters);
            for inst in block.insts {
                match inst {
                    StoredInst::Op(operands) => builder.inst(&operands, RegSet::EMPTY),
                    StoredInst::Clobbering(operands, regs) => builder.inst(&operands, regs),
                    StoredInst::Copy { to, from } => builder.copy(to, from),
                };
            }
            for edge in block.edges {
                builder.edge(edge.to, &edge.inputs);
            }
        }
        builder.finish()
    }
}
