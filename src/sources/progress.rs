//! How a source shows that it is alive.

/// Told what a slow collection is doing, in a few words.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);
