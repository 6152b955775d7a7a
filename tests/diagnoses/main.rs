//! Each test starts from a healthy cluster, breaks it in one way, and reads the diagnosis.

mod catalogs;
mod cluster;
mod crds;
mod extensions;
mod groups;
mod installers;
mod linking;
mod permissions;
mod plans;
mod platform;
mod repairs;
mod report;
mod resolution;
mod workload;
