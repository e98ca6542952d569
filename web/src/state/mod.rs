//! What the page knows, in signals. Nothing here draws.

mod copies;
mod library;
pub mod pipeline;
mod player;
mod room;
mod runner;
mod session;
pub mod snapshot;
mod tab;

pub use copies::{Copies, SAMPLES};
pub use library::{EXAMPLES, Example, Library, Program, Shelf, storage};
pub use player::{Command, Direction, Player};
pub use room::{Room, THEMES, is_embedded, keep_for_offline};
pub use runner::{Runner, words};
pub use session::Session;
pub use tab::Tab;
