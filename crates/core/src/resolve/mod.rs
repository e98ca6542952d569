//! Turns pieces into code, the same way for every allocator: stores, slots, then copies.

mod copies;
mod demands;
mod families;
mod parallel_copy;
mod placement;
mod slots;
mod stores;
mod transfers;

pub use parallel_copy::{CopyRule, Move, ParallelCopy};
pub use stores::{StorePlan, StorePolicy};

pub(crate) use copies::Copies;
pub(crate) use placement::Placement;
pub(crate) use slots::Slots;
pub(crate) use stores::Stores;
