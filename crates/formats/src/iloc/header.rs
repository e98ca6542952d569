//! The comment `//SIM INPUT: -i 1024 20 22`, which holds the options of Rice's simulator.
//!
//! It is read however it is spaced or punctuated. An option that could change the output and that
//! we do not know is an error, so that no input is ever dropped.

use regscope_ir::{FlatMemory, Span};

use super::word;
use crate::cursor::Cursor;
use crate::lexer::{Kind, Lexer};
use crate::{Language, Result, fail};

/// They choose the simulator's registers, memory size, stalls and reports.
const WITHOUT_EFFECT: &str = "chmrstvx";

/// What follows `SIM INPUT`, if the comment is that header, and not prose that begins alike.
pub fn simulator_input(comment: &str) -> Option<&str> {
    let mut rest = ["//", "/*", "#"].iter().find_map(|mark| comment.strip_prefix(mark))?;
    for word in ["SIM", "INPUT"] {
        let (head, tail) =
            rest.trim_start_matches(|c: char| !c.is_alphanumeric()).split_at_checked(word.len())?;
        rest = head.eq_ignore_ascii_case(word).then_some(tail)?;
    }
    let rest = rest.trim_start_matches(['s', 'S']).trim_end_matches("*/").trim();
    rest.strip_prefix([':', '='])
        .or(Some(rest).filter(|rest| !rest.starts_with(char::is_alphabetic)))
}

pub(super) fn initial_memory(text: &str) -> Result<FlatMemory> {
    let mut memory = FlatMemory::default();
    for comment in Lexer::new(text, Language::Iloc).filter(|token| token.kind == Kind::Comment) {
        if let Some(options) = simulator_input(comment.text) {
            read_options(&spaced(options), &mut memory).or_else(|error| {
                fail(
                    comment.span,
                    format!("{error}; the header is `//SIM INPUT: -i ADDRESS VALUE...`"),
                )
            })?;
        }
    }
    Ok(memory)
}

/// On one line, without commas, and with `-i1024` as `-i 1024`.
fn spaced(options: &str) -> String {
    let words = options.split(|c: char| c.is_whitespace() || c == ',');
    let apart = |word: &str| match word.as_bytes() {
        [b'-', letter, next, ..] if letter.is_ascii_alphabetic() && next.is_ascii_digit() => {
            format!("{} {} ", &word[..2], &word[2..])
        }
        _ => format!("{word} "),
    };
    words.map(apart).collect()
}

fn read_options(options: &str, memory: &mut FlatMemory) -> Result<()> {
    let mut cursor = Cursor::new(options, Language::Iloc);
    let at_option = |cursor: &Cursor| cursor.peek().is("-") && cursor.ahead(1).kind == Kind::Name;
    while !cursor.at_line_end() {
        cursor.expect("-")?;
        let option = cursor.expect_kind(Kind::Name, "an option")?.text.to_ascii_lowercase();
        let is_idle = option.len() == 1 && WITHOUT_EFFECT.contains(&option);
        if option != "i" && !is_idle {
            return fail(Span::default(), format!("the option `-{option}` is not supported"));
        }
        let mut words = Vec::new();
        while !cursor.at_line_end() && !at_option(&cursor) {
            words.push(word(&mut cursor)?);
        }
        match &words[..] {
            [] | [_] if is_idle => {}
            _ if is_idle => return fail(Span::default(), format!("`-{option}` takes no list")),
            [] | [_] => return fail(Span::default(), "`-i` needs an address and a value"),
            [address, values @ ..] => {
                let bytes = values.iter().flat_map(|value| value.to_le_bytes());
                memory.initial.push(((*address).into(), bytes.collect()));
            }
        }
    }
    Ok(())
}
