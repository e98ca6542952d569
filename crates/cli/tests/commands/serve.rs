//! `serve` in a build without the page. `cargo xtask installs` tries the builds that have it.

use super::Folder;

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build may hold the page")]
fn without_the_page_serve_says_what_to_add() {
    let outcome = Folder::with("empty.tac", "").run("serve --port 0");
    assert_eq!((outcome.status, outcome.out.as_str()), (1, ""));
    assert!(outcome.err.contains("rustup target add wasm32-unknown-unknown"), "{outcome:?}");
}
