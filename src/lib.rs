//! `oc upgrade-doctor` finds why an operator is stuck under the Operator Lifecycle Manager, and how to fix it.
//!
//! Data flows one way, and only the first stage does I/O:
//!
//! ```text
//! collect -> snapshot -> diagnose (with rules and fix) -> report -> render | script
//! ```
//!
//! The command line and its JSON are the interface. The library offers only [`run`].

mod cli;
mod collect;
mod diagnose;
mod fix;
mod redact;
mod render;
mod report;
mod rules;
mod scope;
mod script;
mod snapshot;

pub use cli::run;
