//! Decides what is kept of each document, and gathers that into a snapshot.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::fault::{Fault, Limit};
use super::limits;
use super::parts::Parts;
use super::text::Remark;
use crate::snapshot::objects::{EXTENSION_OWNER_LABEL, ObjectRef, group_of};
use crate::snapshot::{Kind, Origin, Snapshot};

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

#[derive(Default)]
pub struct Intake {
    pub snapshot: Snapshot,
    /// Objects that are not known whole, which wait for other parts of themselves.
    pub parts: Parts,
    /// The namespaces that anything in the input lies in.
    pub namespaces: BTreeSet<String>,
    /// The namespaces in which an operator or a catalog has been seen.
    pub operator_namespaces: BTreeSet<String>,
    pub remarks: Vec<Remark>,
    /// How many objects have been offered.
    pub objects: usize,
    kept_objects: usize,
    custom_objects: usize,
}

/// Whether a document is a Kubernetes object, and not a list of them, a log record or some other data.
pub fn is_object(document: &Value) -> bool {
    document["kind"].is_string() && document["metadata"]["name"].is_string()
}

pub fn kind_of(document: &Value) -> Option<Kind> {
    let api_version = document["apiVersion"].as_str().filter(|it| !it.starts_with("events.k8s.io/"));
    Kind::of(api_version, document["kind"].as_str()?)
}

pub fn text_at<'a>(document: &'a Value, pointer: &str) -> &'a str {
    document.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

impl Intake {
    pub fn add(&mut self, mut document: Value) -> Result<(), Fault> {
        self.snapshot.now = self.snapshot.now.max(newest_time(&document));
        self.objects += 1;
        self.note_namespace(&document);
        let has_uid = document["metadata"]["uid"].is_string();
        let is_partial = document["metadata"]["partial"] == true || (!has_uid && document["status"].is_null());
        if is_partial {
            document["metadata"]["partial"] = true.into();
        } else if has_uid {
            self.snapshot.origin = self.snapshot.origin.max(Origin::Gather);
        }
        let Some(kind) = kind_of(&document) else { return self.add_custom(document) };
        let Some(document) = worth_keeping(kind, document) else { return Ok(()) };
        count(&mut self.kept_objects, limits::OBJECTS)?;
        if is_partial {
            self.parts.add(kind, document);
            return Ok(());
        }
        self.snapshot.objects.insert_document(kind, document).map_err(damaged)
    }

    /// Adds an object just as it was when it was saved.
    pub fn restore(&mut self, document: Value) -> Result<(), Fault> {
        self.note_namespace(&document);
        let Some(kind) = kind_of(&document) else { return self.add_custom(document) };
        count(&mut self.kept_objects, limits::OBJECTS)?;
        self.snapshot.objects.insert_document(kind, document).map_err(damaged)
    }

    fn add_custom(&mut self, document: Value) -> Result<(), Fault> {
        // Secrets are among the built-in kinds, whose groups have no dot.
        if !group_of(text_at(&document, "/apiVersion")).contains('.') || !is_object(&document) {
            return Ok(());
        }
        count(&mut self.custom_objects, limits::CUSTOM_OBJECTS)?;
        self.snapshot.objects.insert_custom(document).map_err(damaged)
    }

    fn note_namespace(&mut self, document: &Value) {
        let (kind, labels) = (kind_of(document), &document["metadata"]["labels"]);
        let namespace = match kind {
            Some(Kind::Namespace) => text_at(document, "/metadata/name"),
            Some(Kind::ClusterExtension) => text_at(document, "/spec/namespace"),
            _ => text_at(document, "/metadata/namespace"),
        };
        let has_operator = match kind {
            Some(Kind::Subscription | Kind::InstallPlan | Kind::CatalogSource | Kind::ClusterExtension) => true,
            Some(Kind::Csv) => !is_copy(document),
            _ => labels[EXTENSION_OWNER_LABEL].is_string(),
        };
        if !namespace.is_empty() {
            self.namespaces.insert(namespace.to_owned());
            self.operator_namespaces.extend(has_operator.then(|| namespace.to_owned()));
        }
    }

    /// Moves the objects that are known in part into the snapshot.
    pub fn settle_parts(&mut self) {
        for (kind, document) in std::mem::take(&mut self.parts).into_documents() {
            let name = ObjectRef::new(kind.name(), "", text_at(&document, "/metadata/name")).to_string();
            if let Err(error) = self.snapshot.objects.insert_document(kind, document) {
                self.mark_unchecked(&name, &damaged(error));
            }
        }
    }

    pub fn mark_unchecked(&mut self, what: &str, fault: &Fault) {
        let coverage = &mut self.snapshot.coverage;
        match coverage.unchecked.len().cmp(&limits::UNCHECKED_ENTRIES) {
            std::cmp::Ordering::Less => coverage.mark_unchecked(what, fault.to_string(), fault.gap()),
            std::cmp::Ordering::Equal => coverage.mark_unchecked("more files", "too many to list", fault.gap()),
            std::cmp::Ordering::Greater => {}
        }
    }
}

fn count(counter: &mut usize, limit: usize) -> Result<(), Limit> {
    *counter += 1;
    if *counter > limit { Err(Limit::Objects) } else { Ok(()) }
}

fn damaged(error: serde_json::Error) -> Fault {
    Fault::Damaged(error.to_string())
}

fn is_copy(csv: &Value) -> bool {
    csv["metadata"]["labels"]["olm.copiedFrom"].is_string() || csv["status"]["reason"] == "Copied"
}

fn worth_keeping(kind: Kind, mut document: Value) -> Option<Value> {
    match kind {
        Kind::ConfigMap if !holds_bundle(&document) => return None,
        Kind::Csv if is_copy(&document) => return Some(slim_copy(&document)),
        Kind::PackageManifest if document["status"]["catalogSource"].is_string() => {
            let [package, catalog] = ["/metadata/name", "/status/catalogSource"].map(|at| text_at(&document, at));
            document["metadata"]["name"] = format!("{package}@{catalog}").into();
        }
        Kind::Event if document["regarding"].is_object() => {
            for (core, newer) in [("involvedObject", "regarding"), ("message", "note"), ("count", "deprecatedCount")] {
                document[core] = document[newer].take();
            }
        }
        _ => {}
    }
    Some(document)
}

/// OLM names the ConfigMap after a hash of the bundle image, and makes the catalog its owner.
fn holds_bundle(map: &Value) -> bool {
    let name = text_at(map, "/metadata/name");
    (name.len() == 63 && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
        || map["metadata"]["annotations"]["olm.sourceImage"].is_string()
        || map["metadata"]["annotations"]["olm.contentEncoding"].is_string()
}

fn slim_copy(csv: &Value) -> Value {
    let pick = |from: &Value, keys: &[&str]| -> Value {
        keys.iter().filter_map(|key| Some((*key, from.get(key)?.clone()))).collect()
    };
    let mut metadata = pick(&csv["metadata"], &["name", "namespace", "uid", "creationTimestamp", "partial"]);
    metadata["labels"] = pick(&csv["metadata"]["labels"], &["olm.copiedFrom"]);
    metadata["annotations"] = pick(&csv["metadata"]["annotations"], &["olm.operatorNamespace"]);
    json!({
        "metadata": metadata,
        "spec": pick(&csv["spec"], &["version"]),
        "status": pick(&csv["status"], &["phase", "reason"]),
    })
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
