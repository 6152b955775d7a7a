//! The typed objects of a snapshot, by kind, namespace and name.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use jiff::SignedDuration;
use serde::Serialize;
use serde_json::Value;

use super::lenient;
use super::objects::*;
use super::source::{InputId, Source};

/// How far the clocks that stamp one cluster's objects may differ.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(1);

/// Namespace, name, and what keeps namesakes or nameless fragments apart.
type Key = (String, String, String);
/// Boxed, since a tree's nodes are half empty.
type Shelf<T> = BTreeMap<Key, Box<T>>;

/// Two copies of one name, of which one was kept.
#[derive(Debug)]
pub struct Duplicate {
    pub object: ObjectRef,
    pub kept: InputId,
    pub dropped: InputId,
    pub relation: Relation,
}

/// Of the copy that was kept to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    NoNewer,
    Newer,
    /// They are two objects that existed at the same time.
    Coexisting,
}

/// A kind that [`Objects`] keeps.
pub trait Stored: Resource + Sized + 'static {
    const KIND: Kind;
    fn shelf(objects: &Objects) -> &Shelf<Self>;
    fn shelf_mut(objects: &mut Objects) -> &mut Shelf<Self>;

    fn reference(&self) -> ObjectRef {
        ObjectRef::new(Self::KIND.name(), self.namespace(), self.name())
    }
}

macro_rules! kinds {
    ($($type:ident, $field:ident, $name:literal, $api:literal, $plural:literal, $namespaced:literal;)*) => {
        /// The kinds that the plugin reads, apart from operators' own custom resources.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind { $($type),* }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$type),*];

            pub fn name(self) -> &'static str {
                match self { $(Kind::$type => $name),* }
            }

            pub fn api_version(self) -> &'static str {
                match self { $(Kind::$type => $api),* }
            }

            pub fn plural(self) -> &'static str {
                match self { $(Kind::$type => $plural),* }
            }

            pub fn is_namespaced(self) -> bool {
                match self { $(Kind::$type => $namespaced),* }
            }
        }

        #[derive(Debug, Default)]
        pub struct Objects {
            $($field: Shelf<$type>,)*
            custom: BTreeMap<(String, String), Shelf<CustomObject>>,
            duplicates: Vec<Duplicate>,
        }

        $(impl Stored for $type {
            const KIND: Kind = Kind::$type;
            fn shelf(objects: &Objects) -> &Shelf<Self> { &objects.$field }
            fn shelf_mut(objects: &mut Objects) -> &mut Shelf<Self> { &mut objects.$field }
        })*

        impl Objects {
            /// Reads a document as an object of `kind`, forgiving nulls and scalars of the wrong type.
            pub fn insert_document(&mut self, kind: Kind, document: Value, source: Source) -> serde_json::Result<()> {
                match kind { $(Kind::$type => self.insert(lenient::from_value::<$type>(document)?, source)),* }
                Ok(())
            }

            /// The objects of a kind as documents that [`Self::insert_document`] reads back.
            pub fn documents(&self, kind: Kind) -> serde_json::Result<Vec<Value>> {
                match kind { $(Kind::$type => self.$field.values().map(|object| document(kind, object)).collect()),* }
            }

            pub fn remove_if(&mut self, is_unwanted: impl Fn(ObjectRef, &Metadata) -> bool) {
                $(self.$field.retain(|_, object| !is_unwanted(object.reference(), object.metadata()));)*
                for shelf in self.custom.values_mut() {
                    shelf.retain(|_, object| !is_unwanted(object.reference(), &object.metadata));
                }
            }

            /// The metadata of every object but the custom ones.
            pub fn metadata(&self) -> impl Iterator<Item = (Kind, &Metadata)> {
                std::iter::empty()$(.chain(self.$field.values().map(|object| (Kind::$type, object.metadata()))))*
            }
        }
    };
}

kinds! {
    Subscription, subscriptions, "Subscription", "operators.coreos.com/v1alpha1", "subscriptions", true;
    InstallPlan, plans, "InstallPlan", "operators.coreos.com/v1alpha1", "installplans", true;
    Csv, csvs, "ClusterServiceVersion", "operators.coreos.com/v1alpha1", "clusterserviceversions", true;
    OperatorGroup, groups, "OperatorGroup", "operators.coreos.com/v1", "operatorgroups", true;
    CatalogSource, catalogs, "CatalogSource", "operators.coreos.com/v1alpha1", "catalogsources", true;
    OperatorCondition, operator_conditions, "OperatorCondition", "operators.coreos.com/v2", "operatorconditions", true;
    PackageManifest, packages, "PackageManifest", "packages.operators.coreos.com/v1", "packagemanifests", true;
    ClusterExtension, extensions, "ClusterExtension", "olm.operatorframework.io/v1", "clusterextensions", false;
    ClusterCatalog, cluster_catalogs, "ClusterCatalog", "olm.operatorframework.io/v1", "clustercatalogs", false;
    ClusterVersion, cluster_versions, "ClusterVersion", "config.openshift.io/v1", "clusterversions", false;
    ClusterOperator, cluster_operators, "ClusterOperator", "config.openshift.io/v1", "clusteroperators", false;
    ApiRequestCount, request_counts, "APIRequestCount", "apiserver.openshift.io/v1", "apirequestcounts", false;
    DigestMirrors, digest_mirrors, "ImageDigestMirrorSet", "config.openshift.io/v1", "imagedigestmirrorsets", false;
    TagMirrors, tag_mirrors, "ImageTagMirrorSet", "config.openshift.io/v1", "imagetagmirrorsets", false;
    ContentSourcePolicy, source_policies, "ImageContentSourcePolicy", "operator.openshift.io/v1alpha1",
        "imagecontentsourcepolicies", false;
    Crd, crds, "CustomResourceDefinition", "apiextensions.k8s.io/v1", "customresourcedefinitions", false;
    ApiService, api_services, "APIService", "apiregistration.k8s.io/v1", "apiservices", false;
    ValidatingWebhooks, validating, "ValidatingWebhookConfiguration", "admissionregistration.k8s.io/v1",
        "validatingwebhookconfigurations", false;
    MutatingWebhooks, mutating, "MutatingWebhookConfiguration", "admissionregistration.k8s.io/v1",
        "mutatingwebhookconfigurations", false;
    Namespace, namespaces, "Namespace", "v1", "namespaces", false;
    ServiceAccount, accounts, "ServiceAccount", "v1", "serviceaccounts", true;
    ConfigMap, config_maps, "ConfigMap", "v1", "configmaps", true;
    ResourceQuota, quotas, "ResourceQuota", "v1", "resourcequotas", true;
    Service, services, "Service", "v1", "services", true;
    Pod, pods, "Pod", "v1", "pods", true;
    Event, events, "Event", "v1", "events", true;
    Deployment, deployments, "Deployment", "apps/v1", "deployments", true;
    Job, jobs, "Job", "batch/v1", "jobs", true;
    Role, roles, "Role", "rbac.authorization.k8s.io/v1", "roles", true;
    RoleBinding, role_bindings, "RoleBinding", "rbac.authorization.k8s.io/v1", "rolebindings", true;
    ClusterRole, cluster_roles, "ClusterRole", "rbac.authorization.k8s.io/v1", "clusterroles", false;
    ClusterRoleBinding, cluster_role_bindings, "ClusterRoleBinding", "rbac.authorization.k8s.io/v1",
        "clusterrolebindings", false;
}

impl Kind {
    pub fn group(self) -> &'static str {
        group_of(self.api_version())
    }

    /// Whether it is one of OLM's own, of v0 or v1.
    pub fn is_olms(self) -> bool {
        matches!(self.group(), "operators.coreos.com" | "olm.operatorframework.io")
    }

    /// The kind of a document. Other projects reuse names such as Subscription, so a group that is given must agree.
    pub fn of(api_version: Option<&str>, kind: &str) -> Option<Kind> {
        let in_group = |known: &Kind| api_version.is_none_or(|given| group_of(given) == known.group());
        Kind::ALL.iter().copied().filter(in_group).find(|known| known.name() == kind)
    }
}

impl Objects {
    /// Takes the place of any object of that name, as a cluster would hold it.
    pub fn replace<T: Stored>(&mut self, mut object: T) {
        object.metadata_mut().source = Source::default();
        T::shelf_mut(self)
            .insert((object.namespace().to_owned(), object.name().to_owned(), String::new()), Box::new(object));
    }

    fn insert<T: Stored>(&mut self, mut object: T, source: Source) {
        object.metadata_mut().source = source;
        let duplicate = shelve(T::shelf_mut(self), object.reference(), object);
        self.duplicates.extend(duplicate);
    }

    /// Adds an operator's own custom resource. The document needs its `apiVersion` and `kind`.
    pub fn insert_custom(&mut self, document: Value, source: Source) -> serde_json::Result<()> {
        let mut object = CustomObject::new(document)?;
        object.metadata.source = source;
        let shelf = self.custom.entry((group_of(&object.api_version).to_owned(), object.kind.clone())).or_default();
        self.duplicates.extend(shelve(shelf, object.reference(), object));
        Ok(())
    }

    /// A document with only the fields that the model knows.
    pub fn known_fields(kind: Kind, document: Value) -> Option<Value> {
        let mut scratch = Objects::default();
        scratch.insert_document(kind, document, Source::default()).ok()?;
        scratch.documents(kind).ok()?.pop()
    }

    pub fn get<T: Stored>(&self, namespace: &str, name: &str) -> Option<&T> {
        T::shelf(self).get(&(namespace.to_owned(), name.to_owned(), String::new())).map(Box::as_ref)
    }

    pub fn all<T: Stored>(&self) -> impl Iterator<Item = &T> {
        T::shelf(self).values().map(Box::as_ref)
    }

    pub fn within<'a, T: Stored>(&'a self, namespace: &str) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let first = |namespace: String| (namespace, String::new(), String::new());
        T::shelf(self).range(first(namespace.to_owned())..first(format!("{namespace}\0"))).map(|(_, object)| &**object)
    }

    pub fn custom<'a>(&'a self, group: &str, kind: &str) -> impl Iterator<Item = &'a CustomObject> + use<'a> {
        self.custom.get(&(group.to_owned(), kind.to_owned())).into_iter().flat_map(BTreeMap::values).map(Box::as_ref)
    }

    pub fn all_custom(&self) -> impl Iterator<Item = &CustomObject> {
        self.custom.values().flat_map(BTreeMap::values).map(Box::as_ref)
    }

    /// Every object, custom ones included.
    pub fn references(&self) -> impl Iterator<Item = (ObjectRef, &Metadata)> {
        let known = self.metadata().map(|(kind, it)| (ObjectRef::new(kind.name(), &it.namespace, &it.name), it));
        known.chain(self.all_custom().map(|object| (object.reference(), &object.metadata)))
    }

    pub fn duplicates(&self) -> &[Duplicate] {
        &self.duplicates
    }
}

/// Of two copies the newer is kept, and of two that are equally new the whole one, in whichever order they come.
fn shelve<T: Resource>(shelf: &mut Shelf<T>, reference: ObjectRef, mut object: T) -> Option<Duplicate> {
    let apart = if object.name().is_empty() { format!("{:09}", shelf.len()) } else { object.distinction() };
    let known = match shelf.entry((reference.namespace.clone(), reference.name.clone(), apart)) {
        Entry::Occupied(known) => &mut **known.into_mut(),
        Entry::Vacant(place) => {
            place.insert(Box::new(object));
            return None;
        }
    };
    let recency = object.metadata().recency(known.metadata());
    if recency.then(object.is_whole().cmp(&known.is_whole())).is_ge() {
        std::mem::swap(known, &mut object);
    }
    let (kept, dropped) = (known.metadata(), object.metadata());
    let relation = match recency {
        _ if have_coexisted(kept, dropped) => Relation::Coexisting,
        Ordering::Equal => Relation::NoNewer,
        _ => Relation::Newer,
    };
    Some(Duplicate { object: reference, kept: kept.source.input, dropped: dropped.source.input, relation })
}

fn have_coexisted(one: &Metadata, other: &Metadata) -> bool {
    let outlived_birth_of = |it: &Metadata, later: &Metadata| {
        it.source
            .time
            .zip(later.creation_timestamp)
            .is_some_and(|(alive, born)| alive.duration_since(born) > CLOCK_SKEW)
    };
    let differ = !one.uid.is_empty() && !other.uid.is_empty() && one.uid != other.uid;
    differ && (outlived_birth_of(one, other) && outlived_birth_of(other, one))
}

fn document(kind: Kind, object: &impl Serialize) -> serde_json::Result<Value> {
    let mut document = serde_json::to_value(object)?;
    document["apiVersion"] = kind.api_version().into();
    document["kind"] = kind.name().into();
    Ok(document)
}
