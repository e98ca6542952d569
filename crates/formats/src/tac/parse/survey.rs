//! What the text as a whole says of its words and habits, which settles how one place is meant.

use rustc_hash::{FxHashMap, FxHashSet};

use super::assembly::is_opcode;
use crate::lexer::{Kind, Token};
use crate::tac::{ASSIGNMENTS, BEFORE_LABEL, type_named};

#[derive(Default)]
pub(super) struct Survey<'s> {
    mentions: FxHashMap<&'s str, u32>,
    pub jump_targets: FxHashSet<&'s str>,
    /// The names that stand before an assignment sign.
    pub assigned: FxHashSet<&'s str>,
    /// The words with a meaning of their own that are also assigned, or stand in a formula.
    pub used_as_variables: FxHashSet<&'s str>,
    /// Someone who masks and shifts bits means exclusive or by `^`.
    pub works_on_bits: bool,
    /// It has a `$1` or an `addq`, so its operands are in AT&T's order.
    pub is_att: bool,
}

impl<'s> Survey<'s> {
    /// `tokens` ends in an `End`.
    pub fn of(tokens: &[Token<'s>]) -> Survey<'s> {
        let mut survey = Survey::default();
        let mut before = tokens[tokens.len() - 1];
        for pair in tokens.windows(2) {
            let (token, after) = (pair[0], pair[1]);
            match token.kind {
                Kind::Name => survey.add_word(before, token, after),
                Kind::Number => survey.works_on_bits |= is_hexadecimal(&token),
                Kind::Sign => {
                    survey.is_att |= token.text == "$";
                    survey.works_on_bits |=
                        matches!(token.text, "~" | "|" | ">>" | ">>>" | "&=" | "|=" | "^=")
                            || token.text == "&" && ends_operand(&before);
                }
                _ => {}
            }
            if token.is_name() {
                *survey.mentions.entry(token.text).or_default() += 1;
                survey.jump_targets.extend(before.is_any(BEFORE_LABEL).then_some(token.text));
                survey.assigned.extend(after.is_any(ASSIGNMENTS).then_some(token.text));
            }
            before = token;
        }
        survey
    }

    fn add_word(&mut self, before: Token, word: Token<'s>, after: Token) {
        self.is_att |= word.text.ends_with(['q', 'Q']) && is_opcode(&word);
        let is_variable = if word.is_any(&["read", "input"]) {
            let is_whole_value = before.is_any(ASSIGNMENTS) && ends_statement(&after);
            !is_whole_value && !after.is("(")
        } else {
            (type_named(&word).is_some() || word.is_any(&["m", "mem"]))
                && !before.is_any(BEFORE_LABEL)
                && !before.is_any(&[":", "->"])
                && !after.is_any(&["(", "["])
                && !after.is_name()
        };
        self.used_as_variables.extend(is_variable.then_some(word.text));
    }

    /// How often a name occurs outside comments.
    pub fn mentions(&self, name: &str) -> u32 {
        self.mentions.get(name).copied().unwrap_or(0)
    }
}

pub(super) fn is_hexadecimal(token: &Token) -> bool {
    token.kind == Kind::Number && token.text.contains(['x', 'X'])
}

pub(super) fn ends_operand(token: &Token) -> bool {
    token.is_name() || token.kind == Kind::Number || token.is_any(&[")", "]"])
}

pub(super) fn ends_statement(token: &Token) -> bool {
    token.ends_line() || token.is_any(&[";", "}"])
}
