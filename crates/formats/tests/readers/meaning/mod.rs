//! Three-address text that could be misread. With one likely meaning it must be given that. With
//! two it must be refused, and each spelling that the message offers must give its own.

mod calls;
mod comments;
mod control;
mod inputs;
mod memory;
mod operators;

use crate::{assert_refused, run};

/// `text` has `¤` where `typed` stands. Each meaning is what the message says of it, the text to
/// put in that place, and what the program then prints.
#[track_caller]
fn assert_two_meanings(text: &str, typed: &str, meanings: [(&str, &str, &str); 2]) {
    for (offered, spelling, output) in meanings {
        assert_refused(&[(&text.replace('¤', typed), offered)]);
        assert_eq!(run(&text.replace('¤', spelling), &[]), output, "{spelling}");
    }
}
