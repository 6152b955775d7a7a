//! What was seen of a cluster, wherever it came from. Collection fills a [`Snapshot`]; every later stage only reads it.

pub mod access;
pub mod bundle;
pub mod coverage;
mod lenient;
pub mod log;
pub mod objects;
pub mod operator;
mod store;
pub mod version;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use access::AccessReview;
use coverage::{Coverage, Presence};
use log::Log;
use objects::{Crd, CustomObject, ObjectRef};
pub use store::{Kind, Objects, Stored};
use version::Minor;

/// The best source that fed a snapshot. It decides how much an absence or an age can be trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    /// Text, logs and parts of objects.
    #[default]
    Paste,
    /// Files that hold at least one whole object.
    Gather,
    /// An API server.
    Live,
}

/// What is known of the cluster itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cluster {
    /// The API server's address.
    pub server: Option<String>,
    /// The API server's `gitVersion`, such as `v1.29.5+4a9f6d2`.
    pub kubernetes: Option<String>,
}

/// Everything that a diagnosis rests on.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub origin: Origin,
    /// When a live cluster was read. Offline it is the newest time at which something in the input happened.
    pub now: Option<Timestamp>,
    /// The one namespace that it was collected for, if any. Others are in view only as far as that one leads.
    pub focus: Option<String>,
    pub cluster: Cluster,
    pub objects: Objects,
    pub logs: Vec<Log>,
    pub reviews: Vec<AccessReview>,
    pub coverage: Coverage,
}

impl Snapshot {
    /// The object of that name. Cluster-scoped objects have the namespace `""`.
    pub fn get<T: Stored>(&self, namespace: &str, name: &str) -> Option<&T> {
        self.objects.get(namespace, name)
    }

    /// Like [`Self::get`], but tells an object that is known not to exist from one that was not seen.
    pub fn find<T: Stored>(&self, namespace: &str, name: &str) -> Presence<'_, T> {
        match self.get(namespace, name) {
            Some(object) => Presence::Found(object),
            None if self.coverage.is_absent(&ObjectRef::new(T::KIND.name(), namespace, name)) => Presence::Missing,
            None => Presence::Unseen,
        }
    }

    pub fn all<T: Stored>(&self) -> impl Iterator<Item = &T> {
        self.objects.all()
    }

    pub fn within<'a, T: Stored>(&'a self, namespace: &str) -> impl Iterator<Item = &'a T> + use<'a, T> {
        self.objects.within(namespace)
    }

    /// Whether every object of this kind in the namespace is in the snapshot.
    pub fn has_all<T: Stored>(&self, namespace: &str) -> bool {
        self.coverage.is_listed(T::KIND.name(), namespace)
    }

    pub fn crd(&self, name: &str) -> Option<&Crd> {
        self.get("", name)
    }

    /// The objects of a CRD that were seen. [`Coverage::census`] says whether they are all of them.
    pub fn instances<'a>(&'a self, crd: &Crd) -> &'a [CustomObject] {
        self.objects.custom(&crd.spec.group, &crd.spec.names.kind)
    }

    pub fn openshift_version(&self) -> Option<&str> {
        self.all::<objects::ClusterVersion>().find_map(|cluster| cluster.running())
    }

    /// The Kubernetes release, from the API server or else from the OpenShift release.
    pub fn kubernetes_minor(&self) -> Option<Minor> {
        let reported = self.cluster.kubernetes.as_deref().and_then(Minor::parse);
        reported.or_else(|| Minor::parse(self.openshift_version()?)?.kubernetes_of_openshift())
    }

    /// The events about one object.
    pub fn events_of<'a, T: Stored>(&'a self, object: &'a T) -> impl Iterator<Item = &'a objects::Event> {
        self.within::<objects::Event>(object.namespace()).filter(move |event| event.is_about(object))
    }
}
