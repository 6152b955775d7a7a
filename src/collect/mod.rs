//! The only stage that does I/O: it builds a snapshot from a cluster or from files.

pub mod files;
pub mod live;
pub mod logs;
pub mod saved;

/// Told what a slow collection is doing, in a few words.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);
