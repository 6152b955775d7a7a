//! The only stage that does I/O: it fills a snapshot from a cluster or from files, and does not know what for.

pub mod bundle;
pub mod catalog;
mod documents;
mod fault;
pub mod gather;
mod limits;
pub mod live;
mod logs;
mod packing;
mod paste;
pub mod progress;
pub mod registry;
pub mod saved;
mod tls;
pub mod tree;
