//! Where an object came from: which input, which cluster, when, and whether a cluster ever held it.

use jiff::Timestamp;
use serde_json::Value;

/// The fields that tell when something happened, as opposed to when it will.
const PAST_TIMES: &[&str] = &[
    "creationTimestamp",
    "lastTransitionTime",
    "lastUpdateTime",
    "lastUpdated",
    "lastTimestamp",
    "lastObservedTime",
    "eventTime",
    "startTime",
    "startedAt",
    "finishedAt",
];

/// A file, or the API server.
#[derive(Debug, Default)]
pub struct Input {
    pub name: String,
    /// What its objects say of the cluster that they are from.
    pub cluster: Vec<ClusterMark>,
}

/// An input's position in the snapshot's list of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct InputId(pub usize);

/// A value that a cluster keeps for life, and shares with no other.
#[derive(Clone, Debug, PartialEq)]
pub enum ClusterMark {
    /// `spec.clusterID` of OpenShift's ClusterVersion.
    ClusterId(String),
    /// The UID of the namespace `kube-system`.
    KubeSystemUid(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Source {
    pub input: InputId,
    /// When the object last changed, as far as it says.
    pub time: Option<Timestamp>,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standing {
    /// A cluster held it.
    #[default]
    Observed,
    /// A manifest, such as a bundle's CRD or a Subscription from Git. It says nothing of what a cluster holds.
    Proposed,
}

impl Source {
    pub fn observed(input: InputId, document: &Value) -> Source {
        Source { input, time: newest_time(document), standing: Standing::Observed }
    }

    /// For a document in a file. A manifest has an `apiVersion`, but nothing that only an API server writes.
    pub fn of_document(input: InputId, document: &Value) -> Source {
        let is_stamped =
            ["uid", "resourceVersion", "creationTimestamp"].iter().any(|key| !is_blank(&document["metadata"][key]));
        // Code generators write a CRD's status, and some fill in its stored versions. None writes a condition.
        let is_crd = document["kind"] == "CustomResourceDefinition" && document["spec"].is_object();
        let status = if is_crd { &document["status"]["conditions"] } else { &document["status"] };
        let is_manifest = document["apiVersion"].is_string() && !is_stamped && is_blank(status);
        let standing = if is_manifest { Standing::Proposed } else { Standing::Observed };
        Source { standing, ..Source::observed(input, document) }
    }

    pub fn is_observed(&self) -> bool {
        self.standing == Standing::Observed
    }
}

impl ClusterMark {
    pub fn in_document(document: &Value) -> Option<ClusterMark> {
        let text = |pointer| document.pointer(pointer)?.as_str().filter(|it| !it.is_empty()).map(str::to_owned);
        match (document["kind"].as_str()?, document["metadata"]["name"].as_str()?) {
            ("ClusterVersion", "version") => text("/spec/clusterID").map(ClusterMark::ClusterId),
            ("Namespace", "kube-system") => text("/metadata/uid").map(ClusterMark::KubeSystemUid),
            _ => None,
        }
    }

    pub fn contradicts(&self, other: &ClusterMark) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other) && self != other
    }
}

/// Whether it holds nothing but Go's zero values.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().all(is_blank),
        Value::Array(items) => items.is_empty(),
        scalar => scalar.is_null() || scalar == "" || scalar == 0 || scalar == false,
    }
}

fn newest_time(value: &Value) -> Option<Timestamp> {
    match value {
        Value::Array(items) => items.iter().filter_map(newest_time).max(),
        Value::Object(fields) => {
            let times = fields.iter().filter(|(key, _)| *key != "spec").filter_map(|(key, value)| match value {
                Value::String(text) if PAST_TIMES.contains(&key.as_str()) => text.parse().ok(),
                other => newest_time(other),
            });
            times.max()
        }
        _ => None,
    }
}
