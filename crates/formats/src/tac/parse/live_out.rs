//! Which exits a note of liveness is about, going by where it stands. One in the middle of the code
//! or in a comment may be no more than a remark, and is refused where that would matter.

use regscope_ir::{Op, Span, Var};

use super::notes::{PUNCTUATION, VERBS};
use super::{Parser, both_readings};
use crate::cursor::Cursor;
use crate::lexer::Token;
use crate::tac::ast::{Routine, Statement};
use crate::{Language, Result, fail};

pub(super) struct Note {
    pub variables: Vec<Var>,
    pub is_out: bool,
    /// Whether the code above it assigns one of them.
    pub names_assigned: bool,
    /// The index in the body of the statement that follows it.
    pub position: usize,
    pub span: Span,
}

impl Parser<'_> {
    /// Notes before or after all the code are about every exit. Others must be beside a `return`.
    pub(super) fn place_notes(&mut self) -> Result<()> {
        let notes = std::mem::take(&mut self.notes);
        let code = notes.first().and_then(|_| extent_of_code(&self.routine));
        let is_inside = |note: &Note| {
            code.is_some_and(|(first, last)| (first + 1..=last).contains(&note.position))
        };
        let is_for_each_exit = notes.iter().any(|note| note.is_out && is_inside(note));
        for note in &notes {
            self.routine.says_live_out |= note.is_out;
            note.variables.iter().try_for_each(|var| self.check_case(*var, note.span))?;
            let beside = [note.position.wrapping_sub(1), note.position].into_iter().find(|index| {
                self.routine.body.get(*index).is_some_and(|it| it.0.is_return()) && is_for_each_exit
            });
            match beside.map(|index| &mut self.routine.body[index].0) {
                Some(Statement::Return { live_out, .. }) if note.is_out => {
                    live_out.extend(&note.variables)
                }
                _ if is_inside(note) && (note.is_out || note.names_assigned) => {
                    let (whole, place) =
                        if note.is_out { ("at the end", "after") } else { ("on entry", "before") };
                    let remedy = format!("move it {place} all the code, or put `#` before it");
                    let first = format!("say what is live {whole}");
                    return both_readings(note.span, &first, "remark on this place", &remedy);
                }
                _ if note.is_out => self.routine.live_out.extend(&note.variables),
                _ => {}
            }
        }
        Ok(())
    }

    /// A name that only a note has, as when its sentence begins with a capital.
    fn check_case(&self, var: Var, span: Span) -> Result<()> {
        let name = self.routine.variables[var.index()].name;
        let mut others = [name.to_lowercase(), name.to_uppercase()].into_iter();
        let is_meant = |other: &String| {
            other != name
                && self.survey.mentions(other) > 1
                && self.routine.variable_ids.contains_key(other.as_str())
        };
        match others.find(is_meant).filter(|_| self.survey.mentions(name) == 1) {
            Some(other) => fail(span, format!("the code has no `{name}`; did you mean `{other}`?")),
            None => Ok(()),
        }
    }

    /// Refuses a comment that is the program's only word on what is live at its end. Several such
    /// comments are someone's working, line by line.
    pub(super) fn check_commented_note(&self) -> Result<()> {
        let [routine] = &self.program.routines[..] else { return Ok(()) };
        let mut notes =
            self.comments.iter().filter_map(|it| Some((it.0.span, named_live_out(it.0, routine)?)));
        let (Some((span, mut names)), None) = (notes.next(), notes.next()) else { return Ok(()) };
        let mut code = routine.code().map(|it| it.1);
        let (Some(mut last), first) = (code.next_back(), routine.code().next()) else {
            return Ok(());
        };
        if let Statement::Return { value, .. } = &last.0 {
            let returned = value.as_ref().and_then(|value| value.variable());
            names.retain(|name| routine.variable_ids.get(name).copied() != returned);
            last = code.next_back().filter(|_| returned.is_none()).unwrap_or(last);
        }
        let is_inside =
            first.is_some_and(|it| it.1.1.start < span.start) && span.start < last.1.start;
        if names.is_empty() || is_inside || routine.says_live_out {
            return Ok(());
        }
        let remedy = format!(
            "write `live-out: {}` outside the comment, or `live-out: none` if nothing is",
            names.join(", ")
        );
        both_readings(span, "say what is live at the end", "be only a remark", &remedy)
    }
}

/// The indices of the first and last statements that do something.
fn extent_of_code(routine: &Routine) -> Option<(usize, usize)> {
    let mut code = routine.code().filter(|it| !matches!(it.1.0, Statement::Effect(Op::Nop, _)));
    let first = code.next()?.0;
    Some((first, code.next_back().map_or(first, |it| it.0)))
}

/// The variables that a comment lists just before or after the words `live out`.
fn named_live_out<'s>(comment: Token<'s>, routine: &Routine) -> Option<Vec<&'s str>> {
    let text = comment.text.trim_start_matches(['#', '/', '*', '-', ';']);
    let words = Cursor::new(text, Language::Tac);
    let (start, length) = (0..words.tokens.len())
        .find_map(|at| words.live_words(at).filter(|it| it.1).map(|it| (at, it.0)))?;
    let is_variable =
        |word: &&Token| word.is_name() && routine.variable_ids.contains_key(word.text);
    let is_listed = |word: &&Token| {
        is_variable(word)
            || word.is_any(PUNCTUATION)
            || word.is_any(VERBS)
            || word.is_any(&[":", "="])
    };
    let after = words.tokens[start + length..].iter().take_while(is_listed);
    let mut names: Vec<_> = after.filter(is_variable).map(|word| word.text).collect();
    if names.is_empty() {
        let before = words.tokens[..start].iter().rev().take_while(is_listed);
        names.extend(before.filter(is_variable).map(|word| word.text));
        names.reverse();
    }
    Some(names)
}
