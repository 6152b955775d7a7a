//! The typed objects of a snapshot, by kind, namespace and name.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::lenient;
use super::objects::*;

/// Namespace, name, and a number that keeps nameless fragments apart.
type Key = (String, String, usize);

/// A kind that [`Objects`] keeps.
pub trait Stored: Resource + Sized + 'static {
    const KIND: Kind;
    fn shelf(objects: &Objects) -> &BTreeMap<Key, Self>;
    fn shelf_mut(objects: &mut Objects) -> &mut BTreeMap<Key, Self>;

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
            $($field: BTreeMap<Key, $type>,)*
            custom: BTreeMap<(String, String), Vec<CustomObject>>,
        }

        $(impl Stored for $type {
            const KIND: Kind = Kind::$type;
            fn shelf(objects: &Objects) -> &BTreeMap<Key, Self> { &objects.$field }
            fn shelf_mut(objects: &mut Objects) -> &mut BTreeMap<Key, Self> { &mut objects.$field }
        })*

        impl Objects {
            /// Reads a document as an object of `kind`, forgiving nulls and scalars of the wrong type.
            pub fn insert_document(&mut self, kind: Kind, document: Value) -> serde_json::Result<()> {
                match kind { $(Kind::$type => self.insert(lenient::from_value::<$type>(document)?)),* }
                Ok(())
            }

            /// The objects of a kind as documents that [`Self::insert_document`] reads back.
            pub fn documents(&self, kind: Kind) -> serde_json::Result<Vec<Value>> {
                match kind { $(Kind::$type => self.$field.values().map(|object| document(kind, object)).collect()),* }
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

    /// The kind of a document. Other projects reuse names such as Subscription, so a group that is given must agree.
    pub fn of(api_version: Option<&str>, kind: &str) -> Option<Kind> {
        let in_group = |known: &Kind| api_version.is_none_or(|given| group_of(given) == known.group());
        Kind::ALL.iter().copied().filter(in_group).find(|known| known.name() == kind)
    }
}

impl Objects {
    /// Adds an object. It replaces one of the same name, unless it is only a part and the other is whole.
    pub fn insert<T: Stored>(&mut self, object: T) {
        let shelf = T::shelf_mut(self);
        let ordinal = if object.name().is_empty() { shelf.len() } else { 0 };
        let key = (object.namespace().to_owned(), object.name().to_owned(), ordinal);
        if object.is_whole() || !shelf.get(&key).is_some_and(T::is_whole) {
            shelf.insert(key, object);
        }
    }

    /// Adds an operator's own custom resource. The document needs its `apiVersion` and `kind`.
    pub fn insert_custom(&mut self, document: Value) -> serde_json::Result<()> {
        let object = CustomObject::new(document)?;
        let shelf = self.custom.entry((group_of(&object.api_version).to_owned(), object.kind.clone())).or_default();
        let key = (object.namespace(), object.name());
        match shelf.binary_search_by(|other| (other.namespace(), other.name()).cmp(&key)) {
            Ok(index) => shelf[index] = object,
            Err(index) => shelf.insert(index, object),
        }
        Ok(())
    }

    pub fn get<T: Stored>(&self, namespace: &str, name: &str) -> Option<&T> {
        T::shelf(self).get(&(namespace.to_owned(), name.to_owned(), 0)).filter(|_| !name.is_empty())
    }

    pub fn all<T: Stored>(&self) -> impl Iterator<Item = &T> {
        T::shelf(self).values()
    }

    pub fn within<'a, T: Stored>(&'a self, namespace: &str) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let first = |namespace: String| (namespace, String::new(), 0);
        T::shelf(self).range(first(namespace.to_owned())..first(format!("{namespace}\0"))).map(|(_, object)| object)
    }

    pub fn retain<T: Stored>(&mut self, mut keep: impl FnMut(&T) -> bool) {
        T::shelf_mut(self).retain(|_, object| keep(object));
    }

    pub fn custom(&self, group: &str, kind: &str) -> &[CustomObject] {
        self.custom.get(&(group.to_owned(), kind.to_owned())).map_or(&[], Vec::as_slice)
    }

    pub fn all_custom(&self) -> impl Iterator<Item = &CustomObject> {
        self.custom.values().flatten()
    }
}

fn document(kind: Kind, object: &impl Serialize) -> serde_json::Result<Value> {
    let mut document = serde_json::to_value(object)?;
    document["apiVersion"] = kind.api_version().into();
    document["kind"] = kind.name().into();
    Ok(document)
}
