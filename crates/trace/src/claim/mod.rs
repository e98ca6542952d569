//! What a sentence claims, as the data from which it is written.
//!
//! A sentence is a pattern and some [`Claim`]s. Each `{field}` of the pattern is filled from the
//! first claim that has such a field, so no name or number reaches the reader without a claim.
//! The tests hold every claim to the picture and to the result. A sentence with no claim states
//! a rule that is true of any program.

mod kinds;
mod spoken;

pub use kinds::Claim;

use crate::{GraphView, State, Text};

/// Where the names in a sentence come from.
#[derive(Clone, Copy)]
struct Names<'a> {
    state: State<'a>,
    graph: Option<&'a GraphView<'a>>,
}

impl State<'_> {
    /// Writes a sentence from its claims. `{field:form}` asks for another form of the field,
    /// such as `{degree:neighbour}` for "3 neighbours": see `spoken`.
    pub(crate) fn tell(self, pattern: &str, claims: impl Into<Vec<Claim>>) -> Text {
        Names { state: self, graph: None }.tell(pattern, claims.into())
    }
}

impl GraphView<'_> {
    /// As [`State::tell`], with nodes named as they are in this graph.
    pub(crate) fn tell(&self, pattern: &str, claims: impl Into<Vec<Claim>>) -> Text {
        Names { state: self.built, graph: Some(self) }.tell(pattern, claims.into())
    }
}

impl Names<'_> {
    fn tell(self, pattern: &str, claims: Vec<Claim>) -> Text {
        let (mut text, mut rest) = (Text::default(), pattern);
        while let Some((words, after)) = rest.split_once('{')
            && let Some((hole, after)) = after.split_once('}')
        {
            let (name, form) = hole.split_once(':').unwrap_or((hole, ""));
            let field = claims.iter().find_map(|claim| claim.field(name));
            debug_assert!(field.is_some(), "no claim has the {name} of: {pattern}");
            text.push(words);
            text.push(field.map(|field| field.spoken(self, form)).unwrap_or_default());
            rest = after;
        }
        text.push(rest);
        text.claiming(claims)
    }
}
