//! Each export, read back as its consumer would read it.

mod c1;
mod data;
mod figures;
mod saved;
mod support;
