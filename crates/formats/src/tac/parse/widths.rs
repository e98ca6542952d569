//! `%eax` and `%al` stand for the whole of `%rax`. That is right as long as a register is read by
//! the name under which it was written, so anything else is refused.

use rustc_hash::FxHashMap;

use super::assembly::is_opcode;
use super::{Parser, both_readings};
use crate::Result;
use crate::lexer::{Kind, Token};
use crate::tac::ASSIGNMENTS;
use crate::tac::registers::x86_part;

impl Parser<'_> {
    /// For the routine that began at the token `first`, and ends here.
    pub(super) fn check_register_widths(&self, first: usize) -> Result<()> {
        let mut written_as: FxHashMap<&str, (&str, u32)> = FxHashMap::default();
        for statement in self.tokens[first..self.at].split(|it| it.ends_line() || it.is(";")) {
            let named = statement.iter().enumerate().filter(|(_, token)| token.kind == Kind::Name);
            let registers = named.filter_map(|(index, token)| {
                Some((index, token, x86_part(token.text.strip_prefix('%')?)?))
            });
            let has = |wanted: fn(&Token) -> bool| statement.iter().any(wanted);
            if has(|token| token.is_any(&["call", "callq"])) {
                written_as.remove("%rax");
            }
            if registers.clone().next().is_none() || has(says_no_width) {
                continue;
            }
            let is_instruction = has(is_opcode) && !has(|token| token.is_any(&["cmp", "cmpq"]));
            let mut written = None;
            for (index, token, (whole, bits)) in registers {
                let after = statement.get(index + 1);
                if after.map_or(is_instruction, |after| after.is_any(ASSIGNMENTS)) {
                    written = Some((whole, (token.text, bits)));
                } else if let Some(&(name, written_bits)) = written_as.get(whole)
                    && written_bits != bits
                    && !statement[index.saturating_sub(1)].is("movzbq")
                {
                    let bits = bits.min(written_bits);
                    let (all, low) = (
                        format!("be all that `{name}` was given, as `{name}`"),
                        format!("its low {bits} bits, as `i{bits}({name})`"),
                    );
                    return both_readings(token.span, &all, &low, "write the one that you mean");
                }
            }
            written_as.extend(written);
        }
        Ok(())
    }
}

/// A note of liveness is about whole registers.
fn says_no_width(token: &Token) -> bool {
    token.is_any(&["live", "liveout", "live_out", "out"])
}
