//! Pictures of a register allocation.
//!
//! Each view lays out a [`Scene`]: a flat list of shapes whose paints say what they mean. A back
//! end such as [`svg`] draws any scene in the colours of a [`Theme`].

pub mod geometry;
pub mod layered;
pub mod scene;
pub mod svg;
pub mod theme;

pub use geometry::{Path, Point, Rect};
pub use scene::{Anchor, Font, Scene, Span};
pub use theme::{Paint, Theme};
