//! The regscope page: a thin shell over `driver`, `trace` and `render`.
//!
//! The library's program is recorded by the session, and every view is a function of that replay
//! and the player's step. Each group of modules below uses only the groups above it.

// The browser.
mod files;
mod lazy;
mod style;
mod work;

// What is known, and ways of drawing that know nothing of it.
mod state;
mod widgets;

// What the student can do.
mod app;

// What they see.
mod notices;
mod panels;
mod top_bar;
mod transport;
mod views;

mod shell;

fn main() {
    console_error_panic_hook::set_once();
    style::define_colours();
    leptos::mount::mount_to_body(|| shell::shell(app::App::start()));
}
