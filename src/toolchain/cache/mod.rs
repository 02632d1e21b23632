//! The content-addressed build cache.

pub mod dependencies;
mod store;

pub use store::{BuildMetadata, Cache, CacheEntry, VacantEntry};
