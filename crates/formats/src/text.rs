//! Text as people save and paste it, made ready for a reader.

use std::borrow::Cow;

use crate::lexer::FENCE;

/// The text of a file, which is UTF-8, or UTF-16 with a byte-order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    unify_line_ends(encoding_rs::UTF_8.decode(bytes).0)
}

/// Every line end becomes `\n`, as it does in a browser's editor, so that line numbers and spans
/// agree between the command line and the page.
pub fn unify_line_ends(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

/// The part of the text that is inside its byte-order mark and Markdown fence, if it has them.
pub fn unfenced(text: &str) -> &str {
    let text = text.trim_start_matches('\u{feff}');
    // The line end stays, so that line numbers do.
    let inside = text.strip_prefix(FENCE).and_then(|rest| Some(&rest[rest.find('\n')?..]));
    inside.map_or(text, |inside| inside.trim_end().trim_end_matches(FENCE))
}

/// What is wrong with some JSON, for a caller who says where in its own way.
pub fn json_fault(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what).into()
}
