//! `regscope serve`: the page that `build.rs` embedded, on loopback.

use crate::input::Failure;
use include_dir::{Dir, File, include_dir};
use regscope_serve::Server;

static PAGE: Dir = include_dir!("$PAGE_FOLDER");

const NO_PAGE: &str = "\
error: this regscope was built without the page, which needs Rust's wasm target and a release build.
Add the target:

    rustup target add wasm32-unknown-unknown

Then run the same `cargo install` again, with --force and without --debug.
In a checkout, `cargo xtask serve` installs what it needs and serves the page.";

pub fn serve(port: u16) -> Result<(), Failure> {
    if PAGE.entries().is_empty() {
        return Err(Failure(NO_PAGE.into()));
    }
    let files = files(&PAGE).into_iter();
    let files = files.map(|file| (file.path().to_string_lossy().into_owned(), file.contents()));
    let server = Server::bind(files, port).map_err(|error| Failure(format!("error: {error}")))?;
    server.run().map_err(|error| Failure(format!("error: cannot serve the page: {error}")))
}

fn files(folder: &Dir<'static>) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files)).collect()
}
