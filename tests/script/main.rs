//! Runs generated scripts and printed commands against a real API server.
//!
//! No OLM runs there, so `olm` plays its part while a script runs.

#[path = "../support/mod.rs"]
mod support;

mod guards;
mod interruptions;
mod migration;
mod olm;
mod reinstall;
mod replacement;
mod retries;
mod scene;
mod untrusted;
mod way_back;
