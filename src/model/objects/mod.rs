//! The Kubernetes and OLM objects that a diagnosis reads, cut down to the fields that it uses.
//!
//! Every field is optional in the input, so that old and new OLM, fragments and `oc describe` all fit. A text that is
//! not given is empty.

/// Declares structs that read from, and write to, Kubernetes' JSON with every field optional.
macro_rules! records {
    ($($(#[$meta:meta])* pub struct $name:ident $(<$generic:ident>)? { $($fields:tt)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name $(<$generic>)? { $($fields)* }
    )*};
}

/// Implements `Resource` for structs with a `metadata` field.
macro_rules! resources {
    ($($name:ty),*) => {$(
        impl Resource for $name {
            fn metadata(&self) -> &Metadata {
                &self.metadata
            }

            fn metadata_mut(&mut self) -> &mut Metadata {
                &mut self.metadata
            }
        }
    )*};
}

mod catalog;
mod cluster;
mod common;
mod crd;
mod csv;
mod extension;
mod group;
mod names;
mod openshift;
mod plan;
mod rbac;
mod schema;
mod subscription;
mod workload;

pub use catalog::*;
pub use cluster::*;
pub use common::*;
pub use crd::*;
pub use csv::*;
pub use extension::*;
pub use group::*;
pub use names::*;
pub use openshift::*;
pub use plan::*;
pub use rbac::*;
pub use schema::*;
pub use subscription::*;
pub use workload::*;
