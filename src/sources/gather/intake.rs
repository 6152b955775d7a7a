//! Decides what is kept of each document, and gathers that into a snapshot.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::parts::{Part, Parts};
use super::remarks::Remark;
use super::room::Room;
use crate::model::coverage::Gap;
use crate::model::objects::{EXTENSION_OWNER_LABEL, ObjectRef, group_of};
use crate::model::source::{ClusterMark, InputId, Source};
use crate::model::{Kind, Origin, Snapshot};
use crate::sources::documents::fields::{is_object, kind_of, text_at};
use crate::sources::fault::{Fault, Limit};
use crate::sources::limits;
use crate::sources::saved;

#[derive(Default)]
pub struct Intake {
    pub snapshot: Snapshot,
    /// Objects that are not known whole, which wait for other parts of themselves.
    pub parts: Parts,
    /// The namespaces that anything in the input lies in.
    pub namespaces: BTreeSet<String>,
    /// The namespaces in which an operator or a catalog has been seen.
    pub operator_namespaces: BTreeSet<String>,
    /// Those of them that the triage has not heard of yet.
    pub new_operator_namespaces: Vec<String>,
    pub remarks: Vec<Remark>,
    /// How many objects have been offered.
    pub objects: usize,
    /// The argument of `-f` that is being read.
    pub argument: String,
    /// Manifests, which wait until it is known whether there is anything better.
    proposals: Vec<(Value, Source)>,
    room: Room,
}

impl Intake {
    /// Registers a file. One in an archive is named with that archive.
    pub fn open(&mut self, file: &str) -> InputId {
        let is_on_disk = file.starts_with(&self.argument);
        self.snapshot.add_input(if is_on_disk { file.to_owned() } else { format!("{file} in {}", self.argument) })
    }

    pub fn add(&mut self, mut document: Value, input: InputId) -> Result<(), Fault> {
        let source = Source::of_document(input, &document);
        self.objects += 1;
        self.note_namespace(&document);
        let has_uid = document["metadata"]["uid"].is_string();
        if !source.is_observed() || (!has_uid && document["status"].is_null()) {
            document["metadata"]["partial"] = true.into();
        }
        if !source.is_observed() {
            if self.has_room_for(&document) {
                self.proposals.push((document, source));
            }
            return Ok(());
        }
        self.snapshot.now = self.snapshot.now.max(source.time);
        self.note_cluster(&document, input);
        let is_partial = document["metadata"]["partial"] == true;
        if has_uid && !is_partial {
            self.snapshot.origin = self.snapshot.origin.max(Origin::Gather);
        }
        let Some(kind) = kind_of(&document) else { return self.add_custom(document, source) };
        let Some(document) = worth_keeping(kind, document).filter(|it| self.has_room_for(it)) else { return Ok(()) };
        if is_partial {
            self.parts.add(kind, document, source);
            return Ok(());
        }
        self.snapshot.objects.insert_document(kind, document, source).map_err(damaged)
    }

    /// Adds an object just as it was when it was saved.
    pub fn restore(&mut self, document: Value, input: InputId) -> Result<(), Fault> {
        let source = saved::source_of(&document, input);
        self.note_namespace(&document);
        self.note_cluster(&document, input);
        let Some(kind) = kind_of(&document) else { return self.add_custom(document, source) };
        if !self.has_room_for(&document) {
            return Ok(());
        }
        self.snapshot.objects.insert_document(kind, document, source).map_err(damaged)
    }

    fn add_custom(&mut self, document: Value, source: Source) -> Result<(), Fault> {
        // Secrets are among the built-in kinds, whose groups have no dot.
        if !group_of(text_at(&document, "/apiVersion")).contains('.')
            || !is_object(&document)
            || !self.has_room_for(&document)
        {
            return Ok(());
        }

        self.snapshot.objects.insert_custom(document, source).map_err(damaged)
    }

    fn has_room_for(&mut self, document: &Value) -> bool {
        let refusal = self.room.take(document).err();
        if let Some(Some(what)) = &refusal {
            self.mark_unchecked(what, &Limit::Objects.into());
        }
        refusal.is_none()
    }

    fn note_cluster(&mut self, document: &Value, input: InputId) {
        if document["kind"] == "Node" {
            self.snapshot.nodes.insert(text_at(document, "/metadata/name").to_owned());
        }
        self.snapshot.inputs[input.0].cluster.extend(ClusterMark::in_document(document));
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
            if has_operator && self.operator_namespaces.insert(namespace.to_owned()) {
                self.new_operator_namespaces.push(namespace.to_owned());
            }
        }
    }

    /// Beside a cluster's objects, manifests are left out. In a paste they may be all that gives a name, but a
    /// bundle's CRDs and CSV never stand in for the cluster's.
    pub fn settle_proposals(&mut self) {
        let mut unused = BTreeSet::new();
        for (document, source) in std::mem::take(&mut self.proposals) {
            match kind_of(&document) {
                _ if self.snapshot.origin > Origin::Paste => drop(unused.insert(source.input)),
                Some(Kind::Crd | Kind::Csv) => drop(unused.insert(source.input)),
                Some(kind) => worth_keeping(kind, document).into_iter().for_each(|it| self.parts.add(kind, it, source)),
                None => unused.extend(self.add_custom(document, source).is_err().then_some(source.input)),
            }
        }
        for input in unused {
            self.mark_unchecked(&format!("manifests in {}", self.snapshot.inputs[input.0].name), &Fault::Manifest);
        }
    }

    /// Moves the objects that are known in part into the snapshot.
    pub fn settle_parts(&mut self) {
        let placed = self.snapshot.objects.metadata().filter(|(_, it)| !it.namespace.is_empty());
        let placed: BTreeSet<_> = placed.map(|(kind, it)| (kind, it.name.clone())).collect();
        for Part { kind, document, source } in std::mem::take(&mut self.parts).into_parts() {
            // A table's row that has no namespace shows the object of that name which is in view.
            let name = text_at(&document, "/metadata/name").to_owned();
            if text_at(&document, "/metadata/namespace").is_empty() && placed.contains(&(kind, name)) {
                continue;
            }
            let name = ObjectRef::new(kind.name(), "", text_at(&document, "/metadata/name")).to_string();
            if let Err(error) = self.snapshot.objects.insert_document(kind, document, source) {
                self.mark_unchecked(&name, &damaged(error));
            }
        }
    }

    pub fn mark_unchecked(&mut self, what: &str, fault: &Fault) {
        let coverage = &mut self.snapshot.coverage;
        match coverage.unchecked.len().cmp(&limits::UNCHECKED_ENTRIES) {
            std::cmp::Ordering::Less => coverage.mark_unchecked(what, fault.to_string(), fault.gap()),
            std::cmp::Ordering::Equal => coverage.mark_unchecked("more files", "too many to list", fault.gap()),
            std::cmp::Ordering::Greater if fault.gap() == Gap::Broken => {
                coverage.unchecked[limits::UNCHECKED_ENTRIES].gap = Gap::Broken;
            }
            std::cmp::Ordering::Greater => {}
        }
    }
}

fn damaged(error: serde_json::Error) -> Fault {
    Fault::Malformed(error.to_string())
}

fn is_copy(csv: &Value) -> bool {
    csv["metadata"]["labels"]["olm.copiedFrom"].is_string() || csv["status"]["reason"] == "Copied"
}

fn worth_keeping(kind: Kind, mut document: Value) -> Option<Value> {
    match kind {
        Kind::ConfigMap if !holds_bundle(&document) => return None,
        Kind::Csv if is_copy(&document) => return Some(slim_copy(&document)),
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
    let mut metadata =
        pick(&csv["metadata"], &["name", "namespace", "uid", "resourceVersion", "creationTimestamp", "partial"]);
    metadata["labels"] = pick(&csv["metadata"]["labels"], &["olm.copiedFrom"]);
    metadata["annotations"] = pick(&csv["metadata"]["annotations"], &["olm.operatorNamespace"]);
    json!({
        "metadata": metadata,
        "spec": pick(&csv["spec"], &["version"]),
        "status": pick(&csv["status"], &["phase", "reason"]),
    })
}
