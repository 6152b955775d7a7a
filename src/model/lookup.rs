//! A question that a diagnosis put to the snapshot. The live source fetches those that it could not answer.

use super::access::Access;
use super::log::ContainerRef;
use super::store::Kind;

/// An empty namespace stands for the cluster scope, or for all namespaces.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lookup {
    Object {
        kind: Kind,
        namespace: String,
        name: String,
    },
    List {
        kind: Kind,
        namespace: String,
    },
    CrdsInGroup(String),
    CrdOfKind {
        group: String,
        kind: String,
    },
    /// The CRDs that OLM v1 manages.
    CrdsOfExtensions,
    /// A CRD's objects, in all namespaces.
    Instances {
        crd: String,
        depth: Depth,
    },
    /// Those in one namespace, for someone who may see neither the rest nor the CRD.
    InstancesWithin {
        crd: String,
        version: String,
        namespace: String,
    },
    /// A package's manifests, one from each catalog that offers it to the namespace.
    Package {
        namespace: String,
        name: String,
    },
    /// The names of a catalog's packages.
    PackagesOf {
        namespace: String,
        catalog: String,
        catalog_namespace: String,
    },
    /// The events about a Namespace object, which are not kept in that namespace.
    EventsAboutNamespace(String),
    Log(ContainerRef),
    /// The kinds that a `group/version` serves.
    Served(String),
    Review(Access),
}

/// How many of a CRD's objects are needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Some, and their number.
    Sample,
    All,
}
