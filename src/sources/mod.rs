//! The only stage that does I/O: it fills a snapshot from a cluster or from files, and does not know what for.

mod documents;
mod fault;
pub mod gather;
mod limits;
pub mod live;
mod logs;
mod paste;
pub mod progress;
pub mod saved;
