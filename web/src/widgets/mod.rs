//! Parts of the page that draw what they are given, and know nothing of the page's state.

pub mod copy;
pub mod figures;
pub mod icons;
pub mod lines;
pub mod menu;
pub mod picture;
pub mod pointer;
pub mod setup;
pub mod table;
pub mod viewport;
pub mod words;
