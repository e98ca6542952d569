//! How each kind of field of a claim is written, and its other forms.

use super::Names;
use crate::Text;
use crate::text::{count, say};
use regscope_core::{
    Block, Class, Edit, Inst, Loc, MoveId, Node, PieceId, Point, Pos, Reg, RegSet, Transformation,
    Value,
};

pub(super) trait Spoken {
    fn spoken(&self, names: Names, form: &str) -> Text;
}

macro_rules! spoken {
    ($($kind:ty: |$it:pat_param, $names:pat_param, $form:pat_param| $text:expr;)*) => {
        $(impl Spoken for $kind {
            fn spoken(&self, $names: Names, $form: &str) -> Text {
                let $it = *self;
                $text
            }
        })*
    };
}

spoken! {
    Value: |value, names, _| names.state.program().value(value);
    PieceId: |id, names, _| names.state.piece_name(id);
    Reg: |reg, names, _| names.state.program().reg(reg);
    RegSet: |regs, names, form| Vec::from_iter(regs.iter()).spoken(names, form);
    Loc: |loc, names, _| names.state.program().loc(loc);
    Block: |block, names, _| names.state.program().block_in_words(block);
    Class: |class, _, _| if class == Class::Int { "integer" } else { "floating-point" }.into();
    Transformation: |it, _, _| it.title().into();
    Pos: |pos, names, form| match form {
        "code" => names.state.program().line(pos.inst()).as_code(),
        _ => pos.into(),
    };
    Inst: |inst, names, form| inst.before().spoken(names, form);
    Point: |point, names, form| match (point, form) {
        (Point::Edge(edge), "subject") => say!("Edge {}", names.state.program().edge(edge)),
        (Point::Before(inst), "subject") => say!("Instruction {}", inst.before()),
        _ => names.state.program().point(point),
    };
    // A form is the noun that is counted.
    usize: |number, _, noun| match noun {
        "" => number.to_string().into(),
        noun => count(number, noun).into(),
    };
    // A weight, which is infinite if there is none.
    Option<u64>: |weight, _, _| weight.map_or("∞".into(), |it| it.to_string().into());
    Edit: |edit, names, form| spoken_edit(edit, names, form);
    Node: |node, names, form| names.graph.map_or_else(Text::default, |graph| match form {
        "alone" => graph.own_name(node),
        _ => graph.name(node),
    });
    MoveId: |id, names, _| names.graph.map(|graph| graph.move_text(id)).unwrap_or_default();
}

fn spoken_edit(edit: Edit, names: Names, form: &str) -> Text {
    let program = names.state.program();
    match form {
        "from" => program.source_of(edit.value, edit.from),
        "to" => program.loc(edit.to),
        "value" => edit.value.map_or("its content".into(), |value| program.value(value)),
        "point" => program.point(edit.point),
        _ => program.edit(&edit).as_code(),
    }
}

impl Spoken for String {
    fn spoken(&self, _: Names, _: &str) -> Text {
        self.as_str().into()
    }
}

/// `one/many` gives the word that agrees with the list, and `#noun` counts it.
impl<T: Spoken> Spoken for Vec<T> {
    fn spoken(&self, names: Names, form: &str) -> Text {
        match (form.split_once('/'), form.strip_prefix('#')) {
            (Some((one, many)), _) => if self.len() == 1 { one } else { many }.into(),
            (_, Some(noun)) => self.len().spoken(names, noun),
            _ => Text::list(self.iter().map(|item| item.spoken(names, form))),
        }
    }
}
