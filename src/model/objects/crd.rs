//! CustomResourceDefinitions, and the objects that they define.

use serde_json::Value;

use super::cluster::{ClientConfig, ServiceRef};
use super::common::{Condition, Metadata, ObjectRef, Resource};
use super::schema::Schema;
use crate::model::lenient;

/// Marks a version that a repair has put back into a CRD for a while.
pub const REVIVED_SCHEMA_TITLE: &str = "upgrade-doctor-revived";

records! {
    pub struct Crd {
        pub metadata: Metadata,
        pub spec: CrdSpec,
        pub status: CrdStatus,
    }

    pub struct CrdSpec {
        pub group: String,
        pub scope: String,
        pub names: CrdNames,
        pub versions: Vec<CrdVersion>,
        pub conversion: Conversion,
        /// Only a CRD that was made as v1beta1 can have it.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub preserve_unknown_fields: bool,
    }

    pub struct CrdNames {
        pub kind: String,
        pub plural: String,
        #[serde(skip_serializing_if = "String::is_empty")]
        pub singular: String,
        #[serde(skip_serializing_if = "String::is_empty")]
        pub list_kind: String,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub short_names: Vec<String>,
    }

    pub struct CrdVersion {
        pub name: String,
        pub served: bool,
        pub storage: bool,
        pub schema: Validation,
    }

    pub struct Validation {
        #[serde(rename = "openAPIV3Schema")]
        pub root: Option<Schema>,
    }

    pub struct Conversion {
        pub strategy: String,
        pub webhook: ConversionWebhook,
    }

    pub struct ConversionWebhook {
        pub client_config: ClientConfig,
    }

    pub struct CrdStatus {
        /// Every version that was ever the storage version. The API server never prunes it.
        pub stored_versions: Vec<String>,
        pub conditions: Vec<Condition>,
    }
}

/// An object of an operator's own kind.
#[derive(Clone, Debug, PartialEq)]
pub struct CustomObject {
    pub api_version: String,
    pub kind: String,
    pub metadata: Metadata,
    pub conditions: Vec<Condition>,
    /// The object as it was read. Its shape is the CRD's business, so it stays untyped.
    pub document: Value,
}

resources!(Crd, CustomObject);

impl Crd {
    pub fn version(&self, name: &str) -> Option<&CrdVersion> {
        self.spec.versions.iter().find(|version| version.name == name)
    }

    pub fn schema(&self, version: &str) -> Option<&Schema> {
        self.version(version)?.schema.root.as_ref()
    }

    pub fn storage_version(&self) -> Option<&str> {
        self.spec.versions.iter().find(|version| version.storage).map(|version| version.name.as_str())
    }

    /// A version at which objects can be listed: the storage version, if it is served.
    pub fn readable_version(&self) -> Option<&str> {
        self.served_versions().min_by_key(|version| !version.storage).map(|version| version.name.as_str())
    }

    /// The stored versions other than the storage version: objects may still be encoded in them.
    pub fn unmigrated_versions(&self) -> Vec<&str> {
        let Some(storage) = self.storage_version() else { return Vec::new() };
        self.status.stored_versions.iter().map(String::as_str).filter(|version| *version != storage).collect()
    }

    /// The version that a repair has put back, and has yet to take out again.
    pub fn revived_version(&self) -> Option<&str> {
        let first = self.spec.versions.first().filter(|version| !version.storage)?;
        (first.schema.root.as_ref()?.title == REVIVED_SCHEMA_TITLE).then_some(first.name.as_str())
    }

    /// The CSVs, as `namespace/name`, that OLM installed this very CRD with.
    pub fn installed_alongside(&self) -> impl Iterator<Item = &str> {
        let annotations = self.metadata.annotations.iter();
        annotations
            .filter(|(key, _)| key.starts_with("operatorframework.io/installed-alongside-"))
            .map(|(_, csv)| csv.as_str())
    }

    pub fn served_versions(&self) -> impl Iterator<Item = &CrdVersion> {
        self.spec.versions.iter().filter(|version| version.served)
    }

    pub fn serves(&self, version: &str) -> bool {
        self.version(version).is_some_and(|version| version.served)
    }

    pub fn is_namespaced(&self) -> bool {
        self.spec.scope != "Cluster"
    }

    pub fn converts_by_webhook(&self) -> bool {
        self.spec.conversion.strategy == "Webhook"
    }

    pub fn conversion_service(&self) -> Option<&ServiceRef> {
        self.spec.conversion.webhook.client_config.service.as_ref().filter(|_| self.converts_by_webhook())
    }
}

impl CrdNames {
    /// The first name that both ask for. Kinds and resources are two separate sets of names.
    pub fn clash(&self, other: &CrdNames) -> Option<String> {
        let sets = |names: &CrdNames| {
            let or = |given: &String, default: String| if given.is_empty() { default } else { given.clone() };
            let resources = [names.plural.clone(), or(&names.singular, names.kind.to_lowercase())];
            let kinds = vec![names.kind.clone(), or(&names.list_kind, format!("{}List", names.kind))];
            [kinds, resources.into_iter().chain(names.short_names.clone()).collect()]
        };
        let mut pairs = sets(self).into_iter().zip(sets(other));
        pairs.find_map(|(own, others)| own.into_iter().find(|name| !name.is_empty() && others.contains(name)))
    }
}

impl CustomObject {
    pub fn new(mut document: Value) -> serde_json::Result<Self> {
        let object = CustomObject {
            api_version: lenient::from_value(document["apiVersion"].clone())?,
            kind: lenient::from_value(document["kind"].clone())?,
            metadata: lenient::from_value(document["metadata"].clone())?,
            conditions: lenient::from_value(document["status"]["conditions"].clone())?,
            document: Value::Null,
        };
        // Often the larger half of an object, and already read into `metadata`.
        if let Some(metadata) = document.get_mut("metadata").and_then(Value::as_object_mut) {
            metadata.remove("managedFields");
        }
        Ok(CustomObject { document, ..object })
    }

    pub fn reference(&self) -> ObjectRef {
        ObjectRef::new(&self.kind, self.namespace(), self.name())
    }

    pub fn version(&self) -> &str {
        self.api_version.rsplit('/').next().unwrap_or_default()
    }
}
