//! The regscope page: a thin shell over `driver`, `trace` and `render`.
//!
//! [`app`] holds the state, which flows one way: the library's program is recorded by the
//! session, and every view is a function of that replay and the player's step.

mod answer;
mod app;
mod course;
mod editor;
mod files;
mod icons;
mod keys;
mod lesson;
mod library;
mod menu;
mod picture;
mod player;
mod pointer;
mod room;
mod session;
mod share;
mod shell;
mod style;
mod top_bar;
mod transport;
mod viewport;
mod views;
mod why;
mod words;

fn main() {
    console_error_panic_hook::set_once();
    style::define_colours();
    room::keep_for_offline();
    leptos::mount::mount_to_body(|| shell::shell(app::App::start()));
}
