//! Register allocators that explain each decision.
