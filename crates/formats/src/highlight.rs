//! Colours for an editor. Any text will do, however broken.

use regscope_ir::Span;
use regscope_ir::text::RESERVED_WORDS;

use crate::lexer::{Kind, Lexer, Token};
use crate::{Language, bril, iloc, llvm, tac};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Keyword,
    Type,
    Variable,
    Label,
    /// A function or a global.
    Symbol,
    Number,
    String,
    Operator,
    Comment,
}

/// The styled parts of `text`, in order and not overlapping. Whole lines may be given alone.
pub fn highlight(text: &str, language: Language) -> Vec<(Span, Style)> {
    if language == Language::Llvm {
        return llvm::highlight(text);
    }
    let edge = Token { kind: Kind::LineEnd, text: "", span: Span::default() };
    let tokens: Vec<Token> =
        [edge].into_iter().chain(Lexer::new(text, language)).chain([edge, edge]).collect();
    tokens.windows(4).filter_map(|near| Some((near[1].span, style(near, language)?))).collect()
}

/// The style of `near[1]`.
fn style(near: &[Token], language: Language) -> Option<Style> {
    Some(match near[1].kind {
        Kind::Name | Kind::Quoted => name_style(near, language),
        Kind::Symbol => Style::Symbol,
        Kind::Dotted => Style::Label,
        Kind::Number => Style::Number,
        Kind::String if near[2].is(":") => Style::Keyword,
        Kind::Char | Kind::String => Style::String,
        Kind::Sign => Style::Operator,
        Kind::Comment => Style::Comment,
        Kind::LineEnd | Kind::Unknown | Kind::End => return None,
    })
}

fn name_style(near: &[Token], language: Language) -> Style {
    let (before, name, after) = (near[0], near[1], near[2]);
    let begins_statement = before.kind == Kind::LineEnd || before.is_any(&[";", "{", ":"]);
    match language {
        Language::Iloc if iloc::is_opcode(&name) => Style::Keyword,
        Language::Iloc => Style::Variable,
        Language::Tac if after.is_any(tac::ASSIGNMENTS) && !before.is(":") => Style::Variable,
        Language::Tac if after.is(":") && name.is_any(&["in", "out"]) => Style::Keyword,
        Language::Tac if after.is(":") && !name.is("else") && !before.is("?") => {
            if tac::type_named(&near[3]).is_some() { Style::Variable } else { Style::Label }
        }
        Language::Tac if tac::type_named(&name).is_some() => Style::Type,
        Language::Tac if name.is_any(RESERVED_WORDS) || name.is("live") || tac::is_phi(&name) => {
            Style::Keyword
        }
        Language::Tac
            if begins_statement && tac::is_opcode(&name) && !after.is_any(tac::ASSIGNMENTS) =>
        {
            Style::Keyword
        }
        Language::Tac if before.is_any(tac::BEFORE_LABEL) => Style::Label,
        Language::Tac if after.is("(") => Style::Symbol,
        Language::Tac => Style::Variable,
        _ if name.is_any(&["true", "false"]) => Style::Number,
        _ if before.is_any(&[":", "<"]) && bril::is_type(name.text) => Style::Type,
        _ if before.is("=") || begins_statement && !after.is_any(&[":", "="]) => Style::Keyword,
        _ => Style::Variable,
    }
}
