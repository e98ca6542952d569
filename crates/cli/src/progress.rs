//! Shows on a terminal that long work is going on. It is wiped when the bar is dropped.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::{self, IsTerminal};
use std::time::Duration;

/// Most work is over by then, and should not flicker.
const PATIENCE: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);

/// For work that is counted with [`ProgressBar::inc`].
pub fn bar(what: &'static str, total: usize) -> ProgressBar {
    start(what, Some(total as u64), "{msg} [{bar:30}] {pos}/{len} {elapsed}")
}

/// For work that is all of one piece.
pub fn during<T>(what: &'static str, work: impl FnOnce() -> T) -> T {
    let _spinner = start(what, None, "{msg} {spinner} {elapsed}");
    work()
}

fn start(what: &'static str, total: Option<u64>, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
        .with_style(style.progress_chars("=> "))
        .with_message(what);
    if io::stderr().is_terminal() {
        let unfinished = bar.downgrade();
        std::thread::spawn(move || {
            std::thread::sleep(PATIENCE);
            if let Some(bar) = unfinished.upgrade() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.enable_steady_tick(TICK);
            }
        });
    }
    bar
}
