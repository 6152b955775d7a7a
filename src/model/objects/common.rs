//! What all objects share: metadata, conditions, references and selectors.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::names::may_agree;
use crate::model::lenient;
use crate::model::source::Source;

pub type Labels = BTreeMap<String, String>;

pub trait Resource {
    fn metadata(&self) -> &Metadata;
    fn metadata_mut(&mut self) -> &mut Metadata;

    /// What tells it from others of its name, for a kind that can have such.
    fn distinction(&self) -> String {
        String::new()
    }

    fn name(&self) -> &str {
        &self.metadata().name
    }

    fn namespace(&self) -> &str {
        &self.metadata().namespace
    }

    /// Whether a field that is empty here is empty in the cluster too.
    fn is_whole(&self) -> bool {
        !self.metadata().partial
    }
}

/// The kind, name and namespace of an object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct ObjectRef {
    /// Its kind, such as `CustomResourceDefinition`.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// Left out for a cluster-scoped object, or when it is not known.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
}

impl ObjectRef {
    pub fn new(kind: &str, namespace: &str, name: &str) -> Self {
        ObjectRef { kind: kind.to_owned(), name: name.to_owned(), namespace: namespace.to_owned() }
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind.as_str() {
            "ClusterServiceVersion" => "CSV",
            "CustomResourceDefinition" => "CRD",
            other => other,
        };
        formatter.write_str(format!("{kind} {}", self.name).trim_end())
    }
}

records! {
    pub struct Metadata {
        pub name: String,
        pub namespace: String,
        pub uid: String,
        #[serde(skip_serializing_if = "String::is_empty")]
        pub resource_version: String,
        pub generation: i64,
        #[serde(deserialize_with = "lenient::time")]
        pub creation_timestamp: Option<Timestamp>,
        #[serde(deserialize_with = "lenient::time")]
        pub deletion_timestamp: Option<Timestamp>,
        pub labels: Labels,
        pub annotations: Labels,
        pub finalizers: Vec<String>,
        pub owner_references: Vec<Reference>,
        pub managed_fields: Vec<FieldManager>,
        /// Ours, not Kubernetes': the object was read from a fragment, a table, `oc describe` or a file cut short.
        pub partial: bool,
        /// Ours: the AGE column of a table.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub age_seconds: Option<u64>,
        /// Ours too. Saved evidence keeps only whether it was proposed.
        #[serde(skip_deserializing, skip_serializing_if = "Source::is_observed", serialize_with = "proposed")]
        pub source: Source,
    }

    pub struct Reference {
        pub kind: String,
        pub name: String,
        pub namespace: String,
        pub uid: String,
    }

    pub struct FieldManager {
        pub manager: String,
        pub subresource: String,
        #[serde(deserialize_with = "lenient::time", skip_serializing_if = "Option::is_none")]
        pub time: Option<Timestamp>,
    }

    pub struct Condition {
        #[serde(rename = "type")]
        pub kind: String,
        pub status: String,
        pub reason: String,
        pub message: String,
        pub observed_generation: i64,
        #[serde(deserialize_with = "lenient::time")]
        pub last_transition_time: Option<Timestamp>,
    }

    /// The status of a kind of which only the conditions matter.
    pub struct ConditionsOnly {
        pub conditions: Vec<Condition>,
    }

    pub struct LabelSelector {
        pub match_labels: Labels,
        pub match_expressions: Vec<SelectorTerm>,
    }

    pub struct SelectorTerm {
        pub key: String,
        pub operator: String,
        pub values: Vec<String>,
    }
}

fn proposed<S: serde::Serializer>(_: &Source, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str("proposed")
}

impl Metadata {
    /// Whether this copy is newer or older than another of the same name, as far as both tell.
    pub fn recency(&self, other: &Metadata) -> Ordering {
        fn compare<T: Ord>(one: Option<T>, other: Option<T>) -> Ordering {
            one.zip(other).map_or(Ordering::Equal, |(one, other)| one.cmp(&other))
        }
        let by = |field: fn(&Metadata) -> Option<u64>| compare(field(self), field(other));
        let revision = match may_agree(&self.uid, &other.uid) {
            true => by(|it| it.resource_version.parse().ok())
                .then(by(|it| it.generation.try_into().ok().filter(|it| *it > 0))),
            false => compare(self.creation_timestamp, other.creation_timestamp),
        };
        // A part of an object may just lack its latest time.
        let time = |it: &Metadata| it.source.time.filter(|_| !it.partial);
        revision.then(compare(time(self), time(other)))
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.get(key).map(String::as_str)
    }

    pub fn owners<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Reference> {
        self.owner_references.iter().filter(move |owner| owner.kind == kind)
    }

    /// The package in OLM's label `operators.coreos.com/<package>.<namespace>`, whose end may be cut off.
    pub fn labelled_package(&self) -> Option<&str> {
        self.labels.keys().find_map(|key| Some(key.strip_prefix("operators.coreos.com/")?.rsplit_once('.')?.0))
    }
}

impl Condition {
    pub fn is_true(&self) -> bool {
        self.status.eq_ignore_ascii_case("true")
    }

    pub fn is_false(&self) -> bool {
        self.status.eq_ignore_ascii_case("false")
    }
}

/// Look-ups in a list of conditions.
pub trait Conditions {
    fn of_type(&self, kind: &str) -> Option<&Condition>;

    fn if_true(&self, kind: &str) -> Option<&Condition> {
        self.of_type(kind).filter(|condition| condition.is_true())
    }

    fn if_false(&self, kind: &str) -> Option<&Condition> {
        self.of_type(kind).filter(|condition| condition.is_false())
    }
}

impl Conditions for [Condition] {
    fn of_type(&self, kind: &str) -> Option<&Condition> {
        self.iter().rfind(|condition| condition.kind == kind)
    }
}

impl LabelSelector {
    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        let holds = |term: &SelectorTerm| {
            let value = labels.get(&term.key);
            match term.operator.as_str() {
                "In" => value.is_some_and(|value| term.values.contains(value)),
                "NotIn" => value.is_none_or(|value| !term.values.contains(value)),
                "Exists" => value.is_some(),
                _ => value.is_none(),
            }
        };
        self.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.match_expressions.iter().all(holds)
    }
}
