//! Diagnoses states that no cluster is in yet: a release that is only imagined to be installed, and each stop of a route.

mod imagine;
mod journey;
mod routes;

pub use imagine::cluster_with;
pub use routes::diagnose;
