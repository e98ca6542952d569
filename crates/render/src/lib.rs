//! Pictures of a register allocation.
//!
//! Each view lays out a [`Scene`]: a flat list of shapes whose paints say what they mean. A back
//! end such as [`svg`] draws any scene in the colours of a [`Theme`].

mod chart;
mod chart_backend;
pub mod comparison_chart;
pub mod copy_graph;
pub mod flow;
pub mod geometry;
pub mod interference;
mod layered;
pub mod names;
pub mod pressure_chart;
pub mod scene;
pub mod svg;
pub mod text;
pub mod theme;
pub mod timeline;

pub use geometry::{Path, Point, Rect};
pub use scene::Scene;
pub use text::{Anchor, Font, Span};
pub use theme::{Paint, Theme};
