//! Runs generated scripts and printed commands against a real API server.
//!
//! No OLM runs there, so [`scene::Scene`] plays its part while a script runs.

#[path = "../support/mod.rs"]
mod support;

mod guards;
mod migration;
mod reinstall;
mod replacement;
mod scene;
mod untrusted;
