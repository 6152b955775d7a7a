//! `oc upgrade-doctor` finds why an operator is stuck under the Operator Lifecycle Manager, and how to fix it.
//!
//! Data flows one way, and only the sources do I/O:
//!
//! ```text
//! sources -> model -> engine (running the diagnoses, with repair) -> forecast -> report -> render
//! ```
//!
//! The command line and its JSON are the interface. The library offers only [`run`].

mod cli;
mod diagnoses;
mod engine;
mod forecast;
mod model;
mod redact;
mod render;
mod repair;
mod report;
mod rules;
mod sources;
mod words;

pub use cli::run;
