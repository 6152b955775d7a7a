//! Everything that a diagnosis rests on.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::access::AccessReview;
use super::bundle::Bundle;
use super::coverage::Coverage;
use super::log::Log;
use super::objects::{ClusterVersion, Crd, InstallPlan, ObjectRef};
use super::source::{Input, InputId};
use super::store::{Objects, Stored};
use super::version::Minor;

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

#[derive(Debug, Default)]
pub struct Snapshot {
    pub origin: Origin,
    /// When a live cluster was read. Offline it is the newest time at which something in the input happened.
    pub now: Option<Timestamp>,
    /// The one namespace that it was collected for, if any. Others are in view only as far as that one leads.
    pub focus: Option<String>,
    /// The only packages that it was collected for, if it was not for all.
    pub chosen: Vec<String>,
    /// It is saved evidence, and so holds nothing that a diagnosis did not use.
    pub is_selected: bool,
    /// It was saved by release 0.1.0, which left formats and some other constraints out of schemas.
    pub has_abridged_schemas: bool,
    /// There is no cluster: this is the release that an imagined one has just installed.
    pub imagined_from: Option<Rc<Bundle>>,
    pub cluster: Cluster,
    pub inputs: Vec<Input>,
    /// The names of the Node objects in the input. Pods name more.
    pub nodes: BTreeSet<String>,
    pub objects: Objects,
    pub logs: Vec<Log>,
    pub reviews: Vec<AccessReview>,
    pub coverage: Coverage,
    /// A bundle is megabytes of YAML, and a live run diagnoses several times.
    pub parsed_bundles: RefCell<BTreeMap<ObjectRef, Rc<Bundle>>>,
}

impl Snapshot {
    pub fn add_input(&mut self, name: String) -> InputId {
        self.inputs.push(Input { name, ..Input::default() });
        InputId(self.inputs.len() - 1)
    }

    /// The object of that name. Cluster-scoped objects have the namespace `""`.
    pub fn get<T: Stored>(&self, namespace: &str, name: &str) -> Option<&T> {
        self.objects.get(namespace, name)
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

    pub fn bundle(&self, plan: &InstallPlan) -> Rc<Bundle> {
        let mut parsed = self.parsed_bundles.borrow_mut();
        let known = parsed.get(&plan.reference()).filter(|bundle| bundle.is_current(plan, &self.objects));
        let bundle = known.cloned().unwrap_or_else(|| Rc::new(Bundle::of(plan, &self.objects)));
        parsed.insert(plan.reference(), Rc::clone(&bundle));
        bundle
    }

    pub fn openshift_version(&self) -> Option<&str> {
        self.all::<ClusterVersion>().find_map(|cluster| cluster.running())
    }

    /// The Kubernetes release, from the API server or else from the OpenShift release.
    pub fn kubernetes_minor(&self) -> Option<Minor> {
        let reported = self.cluster.kubernetes.as_deref().and_then(Minor::parse);
        reported.or_else(|| Minor::parse(self.openshift_version()?)?.kubernetes_of_openshift())
    }
}
