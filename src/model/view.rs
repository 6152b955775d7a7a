//! The snapshot as a diagnosis reads it. Each look-up that meets "not seen" is noted, for the live source to fetch.
//!
//! So a check asks for what it needs and nothing else has to know. Only `logs` and the `in_view` ones never ask.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::access::Access;
use super::bundle::Bundle;
use super::coverage::{Census, Presence};
use super::log::{ContainerRef, Log};
use super::lookup::{Depth, Lookup};
use super::objects::*;
use super::snapshot::{Origin, Snapshot};
use super::store::{Kind, Stored};
use super::version::Minor;

pub struct View<'a> {
    snapshot: &'a Snapshot,
    unanswered: RefCell<BTreeSet<Lookup>>,
    answered: RefCell<BTreeSet<Lookup>>,
    /// By their namespace and the name of the object that they are about.
    events: BTreeMap<(&'a str, &'a str), Vec<&'a Event>>,
    logs: BTreeMap<&'a ContainerRef, &'a Log>,
    packages: BTreeMap<&'a str, Vec<&'a PackageManifest>>,
    /// By the name of each CRD that they own or require, and without the copies.
    csvs: BTreeMap<&'a str, Vec<&'a Csv>>,
}

impl<'a> View<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let mut events: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for event in snapshot.all::<Event>() {
            events.entry((event.namespace(), event.involved_object.name.as_str())).or_default().push(event);
        }
        let logs = snapshot.logs.iter().filter_map(|log| Some((log.container.as_ref()?, log))).collect();
        let mut packages: BTreeMap<_, Vec<_>> = BTreeMap::new();
        snapshot
            .all::<PackageManifest>()
            .for_each(|it| packages.entry(it.status.package_name.as_str()).or_default().push(it));
        let mut csvs: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for csv in snapshot.all::<Csv>().filter(|csv| csv.copied_from().is_none()) {
            csv.described_crds().for_each(|crd| csvs.entry(crd.name.as_str()).or_default().push(csv));
        }
        View { snapshot, unanswered: RefCell::default(), answered: RefCell::default(), events, logs, packages, csvs }
    }

    pub fn unanswered(&self) -> BTreeSet<Lookup> {
        self.unanswered.borrow().clone()
    }

    pub fn answered(&self) -> BTreeSet<Lookup> {
        self.answered.borrow().clone()
    }

    fn ask(&self, lookup: Lookup) {
        self.unanswered.borrow_mut().insert(lookup);
    }

    pub fn origin(&self) -> Origin {
        self.snapshot.origin
    }

    pub fn now(&self) -> Option<jiff::Timestamp> {
        self.snapshot.now
    }

    /// The release that is installed, if the cluster is only imagined.
    pub fn imagined_from(&self) -> Option<&'a Bundle> {
        self.snapshot.imagined_from.as_deref()
    }

    pub fn is_imagined(&self) -> bool {
        self.imagined_from().is_some()
    }

    pub fn has_whole_schemas(&self) -> bool {
        !self.snapshot.has_abridged_schemas
    }

    /// The API server's own version, such as `v1.29.5+4a9f6d2`.
    pub fn server_version(&self) -> Option<&'a str> {
        self.snapshot.cluster.kubernetes.as_deref()
    }

    pub fn kubernetes_minor(&self) -> Option<Minor> {
        self.snapshot.kubernetes_minor()
    }

    pub fn openshift_minor(&self) -> Option<Minor> {
        Minor::parse(self.snapshot.openshift_version()?)
    }

    /// The cluster's object of that name. A manifest is none.
    pub fn find<T: Stored>(&self, namespace: &str, name: &str) -> Presence<'a, T> {
        if let Some(object) = self.snapshot.get::<T>(namespace, name).filter(|it| it.metadata().source.is_observed()) {
            self.answered.borrow_mut().insert(Lookup::Object {
                kind: T::KIND,
                namespace: namespace.into(),
                name: name.into(),
            });
            return Presence::Found(object);
        }
        let is_absent = self.snapshot.coverage.is_absent(&ObjectRef::new(T::KIND.name(), namespace, name));
        match (name, is_absent) {
            ("", _) => return Presence::Unseen,
            (_, true) => return Presence::Missing,
            (_, false) => self.ask(Lookup::Object { kind: T::KIND, namespace: namespace.into(), name: name.into() }),
        }
        Presence::Unseen
    }

    pub fn get<T: Stored>(&self, namespace: &str, name: &str) -> Option<&'a T> {
        if let Presence::Found(object) = self.find(namespace, name) { Some(object) } else { None }
    }

    /// An object of which every field can be trusted.
    pub fn whole<T: Stored>(&self, namespace: &str, name: &str) -> Option<&'a T> {
        self.get::<T>(namespace, name).filter(|object| object.is_whole())
    }

    pub fn is_missing<T: Stored>(&self, namespace: &str, name: &str) -> bool {
        matches!(self.find::<T>(namespace, name), Presence::Missing)
    }

    /// The objects in a namespace. An empty one stands for those whose namespace a paste does not tell.
    pub fn within<T: Stored>(&self, namespace: &str) -> impl Iterator<Item = &'a T> + use<'a, T> {
        if !namespace.is_empty() {
            self.ask_for_list(T::KIND, namespace);
        }
        self.snapshot.within(namespace)
    }

    pub fn everywhere<T: Stored>(&self) -> impl Iterator<Item = &'a T> + use<'a, T> {
        self.ask_for_list(T::KIND, "");
        self.snapshot.all()
    }

    /// Whichever objects of the kind happen to have been read.
    pub fn in_view<T: Stored>(&self) -> impl Iterator<Item = &'a T> + use<'a, T> {
        self.snapshot.all()
    }

    /// Whether every object of this kind in the namespace was read, so that an absence means something.
    pub fn has_all<T: Stored>(&self, namespace: &str) -> bool {
        self.snapshot.has_all::<T>(namespace)
    }

    fn ask_for_list(&self, kind: Kind, namespace: &str) {
        if !self.snapshot.coverage.is_listed(kind.name(), namespace) {
            self.ask(Lookup::List { kind, namespace: namespace.to_owned() });
        }
    }

    pub fn crd(&self, name: &str) -> Option<&'a Crd> {
        self.get("", name)
    }

    pub fn whole_crd(&self, name: &str) -> Option<&'a Crd> {
        self.whole("", name)
    }

    pub fn crds_in_group(&self, group: &str) -> Vec<&'a Crd> {
        self.ask(Lookup::CrdsInGroup(group.to_owned()));
        self.in_view::<Crd>().filter(|crd| crd.spec.group == group).collect()
    }

    pub fn crd_of_kind(&self, group: &str, kind: &str) -> Option<&'a Crd> {
        let defines_it = |crd: &&Crd| crd.is_whole() && crd.spec.group == group && crd.spec.names.kind == kind;
        let found = self.in_view().find(defines_it);
        if found.is_none() && !kind.is_empty() {
            self.ask(Lookup::CrdOfKind { group: group.to_owned(), kind: kind.to_owned() });
        }
        found
    }

    pub fn crds_of_extension(&self, extension: &ClusterExtension) -> impl Iterator<Item = &'a Crd> {
        self.ask(Lookup::CrdsOfExtensions);
        self.in_view::<Crd>().filter(|crd| crd.metadata.label(EXTENSION_OWNER_LABEL) == Some(extension.name()))
    }

    /// The CSVs that own or require a CRD, of those that happen to have been read.
    pub fn csvs_in_view_of(&self, crd: &Crd) -> &[&'a Csv] {
        self.csvs.get(crd.name()).map_or(&[], Vec::as_slice)
    }

    /// What listing a CRD's objects in all namespaces gave.
    pub fn census(&self, crd: &str) -> Option<&'a Census> {
        let census = self.snapshot.coverage.census.get(crd);
        if census.is_none() {
            self.ask(Lookup::Instances { crd: crd.to_owned(), depth: Depth::Sample });
        }
        census
    }

    /// The objects of a CRD that were seen. [`Self::census`] says whether they are all of them.
    pub fn instances(&self, crd: &Crd, depth: Depth) -> Vec<&'a CustomObject> {
        let seen: Vec<_> = self.snapshot.objects.custom(&crd.spec.group, &crd.spec.names.kind).collect();
        if self.census(crd.name()) != Some(&Census::Counted(seen.len())) && depth == Depth::All {
            self.ask(Lookup::Instances { crd: crd.name().to_owned(), depth });
        }
        seen
    }

    /// The objects of a kind that a CSV describes. The admin of its namespace sees them without their CRD.
    pub fn instances_of_described(&self, api: &ApiDescription, namespace: &str) -> Vec<&'a CustomObject> {
        if self.census(&api.name).is_none() {
            let (crd, version) = (api.name.clone(), api.version.clone());
            self.ask(Lookup::InstancesWithin { crd, version, namespace: namespace.to_owned() });
        }
        self.snapshot.objects.custom(group_of_crd(&api.name), &api.kind).collect()
    }

    pub fn custom_objects_in_view(&self) -> impl Iterator<Item = &'a CustomObject> + use<'a> {
        self.snapshot.objects.all_custom()
    }

    /// The Subscription's package, as each catalog offers it.
    pub fn offers(&self, subscription: &Subscription) -> Vec<&'a PackageManifest> {
        let name = &subscription.spec.name;
        self.ask(Lookup::Package { namespace: subscription.namespace().to_owned(), name: name.clone() });
        self.packages.get(name.as_str()).cloned().unwrap_or_default()
    }

    /// Its own catalog's offer, if that happens to have been read.
    pub fn offer_in_view(&self, subscription: &Subscription) -> Option<&'a PackageManifest> {
        self.packages.get(subscription.spec.name.as_str())?.iter().copied().find(|it| it.serves(subscription))
    }

    /// The packages in view, those of the Subscription's own catalog among them.
    pub fn packages_beside(&self, subscription: &Subscription) -> impl Iterator<Item = &'a PackageManifest> + use<'a> {
        let (catalog, catalog_namespace) =
            (subscription.spec.source.clone(), subscription.spec.source_namespace.clone());
        self.ask(Lookup::PackagesOf { namespace: subscription.namespace().to_owned(), catalog, catalog_namespace });
        self.in_view()
    }

    /// The manifests that a plan is going to apply.
    pub fn bundle(&self, plan: &InstallPlan) -> Rc<Bundle> {
        for holder in plan.bundle_refs() {
            self.find::<ConfigMap>(&holder.namespace, &holder.name);
        }
        self.snapshot.bundle(plan)
    }

    /// The events about whatever has or had this name.
    pub fn events_about(&self, namespace: &str, name: &str) -> Vec<&'a Event> {
        self.events.get(&(namespace, name)).cloned().unwrap_or_default()
    }

    pub fn events_of<T: Stored>(&self, object: &T) -> Vec<&'a Event> {
        self.ask_for_list(Kind::Event, object.namespace());
        let mut events = self.events_about(object.namespace(), object.name());
        events.retain(|event| event.is_about(T::KIND.name(), object.metadata()));
        events
    }

    pub fn events_of_namespace(&self, namespace: &str) -> Vec<&'a Event> {
        self.ask(Lookup::EventsAboutNamespace(namespace.to_owned()));
        ["default", "", namespace].iter().flat_map(|home| self.events_about(home, namespace)).collect()
    }

    /// The logs and pasted texts that happen to have been read.
    pub fn logs(&self) -> &'a [Log] {
        &self.snapshot.logs
    }

    /// The log of each of the pod's containers, and of its run before if it has restarted.
    pub fn logs_of(&self, pod: &Pod) -> Vec<&'a Log> {
        let unseen = ContainerRef::of(pod).filter(|container| !self.logs.contains_key(container));
        unseen.for_each(|container| self.ask(Lookup::Log(container)));
        let first = ContainerRef { namespace: pod.namespace().into(), pod: pod.name().into(), ..<_>::default() };
        let own = self.logs.range::<ContainerRef, _>(&first..);
        own.take_while(|(it, _)| it.namespace == first.namespace && it.pod == first.pod).map(|(_, log)| *log).collect()
    }

    /// The kinds that the cluster serves at `group/version`; none if it does not serve that at all.
    pub fn served(&self, api_version: &str) -> Option<&'a BTreeSet<String>> {
        let kinds = self.snapshot.coverage.served.get(api_version);
        if kinds.is_none() {
            self.ask(Lookup::Served(api_version.to_owned()));
        }
        kinds
    }

    /// Whether whoever runs the plugin is known to lack a right. An admin's one review settles all.
    pub fn denies_user(&self, access: &Access) -> bool {
        let review =
            |access: &Access| self.snapshot.reviews.iter().find(|it| it.access == *access).map(|it| it.allowed);
        if review(&Access::anything()) != Some(false) {
            return false;
        }
        self.ask(Lookup::Review(access.clone()));
        review(access) == Some(false)
    }

    /// Whether the request would be allowed now. `None` when neither a review nor the account's roles are in view.
    pub fn allows(&self, access: &Access) -> Option<bool> {
        if let Some(review) = self.snapshot.reviews.iter().find(|review| review.access == *access) {
            return Some(review.allowed);
        }
        self.ask(Lookup::Review(access.clone()));
        access.is_granted_by(&self.snapshot.objects)
    }
}
