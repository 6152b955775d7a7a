//! A real etcd and kube-apiserver on loopback, for any test binary or benchmark:
//!
//! ```ignore
//! #[path = "../support/mod.rs"]
//! mod support;
//!
//! let Some(cluster) = support::Cluster::shared() else { return };
//! ```
//!
//! No controller runs, so objects stay as a test wrote them. Tests share the server, and each keeps to namespaces
//! and API groups of its own.

#![allow(dead_code, unused_imports, reason = "each binary that includes this module uses a different part of it")]

mod api;
mod cluster;
mod control_plane;
pub mod http;
mod kubelet;
pub mod objects;
pub mod programs;
mod users;

pub use api::Api;
pub use cluster::{Cluster, eventually};
pub use control_plane::write_certificates;
pub use users::{AuditEvent, User};
