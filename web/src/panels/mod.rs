//! What stands to the right of the view.

mod answers;
pub mod exercise;
pub mod kept_answer;
pub mod lesson;
mod practice;
mod pseudocode;
mod what_if;
pub mod why;
