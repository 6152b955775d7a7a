//! Puts the shards of an object in their places, and tells its kind from its fields.

use serde_json::{Value, json};

use super::prompt::Prompt;
use crate::model::Kind;
use crate::sources::documents::fields::merge;
use crate::sources::documents::fields::{kind_of, text_at};

const TOP_LEVEL: &[&str] = &["apiVersion", "kind", "metadata", "spec", "status"];

/// For each kind, fields of its status that no other has.
const FIELDS: &[(Kind, &[&str])] = &[
    (Kind::Csv, &["requirementStatus", "certsLastUpdated", "certsRotateAt", "cleanup"]),
    (Kind::Subscription, &["currentCSV", "installedCSV", "installPlanRef", "catalogHealth", "installPlanGeneration"]),
    (Kind::InstallPlan, &["bundleLookups", "plan", "catalogSources"]),
    (Kind::CatalogSource, &["connectionState", "registryService"]),
    (Kind::Crd, &["storedVersions", "acceptedNames"]),
    (Kind::Pod, &["containerStatuses", "initContainerStatuses"]),
];

/// Likewise the types of its conditions.
const CONDITION_TYPES: &[(Kind, &[&str])] = &[
    (Kind::Subscription, &["CatalogSourcesUnhealthy", "ResolutionFailed", "BundleUnpacking", "BundleUnpackFailed"]),
    (Kind::Subscription, &["InstallPlanFailed", "InstallPlanPending", "InstallPlanMissing"]),
    (Kind::InstallPlan, &["BundleLookupFailed", "BundleLookupPending", "BundleLookupNotPersisted"]),
    (Kind::OperatorGroup, &["MultipleOperatorGroup", "OperatorGroupServiceAccount"]),
    (Kind::Pod, &["PodScheduled", "ContainersReady"]),
    (Kind::Deployment, &["ReplicaFailure"]),
];

/// And their reasons.
const REASONS: &[(Kind, &[&str])] = &[
    (Kind::InstallPlan, &["InstallComponentFailed", "InstallCheckFailed"]),
    (Kind::Deployment, &["MinimumReplicasUnavailable", "ProgressDeadlineExceeded"]),
];

/// The types of condition that several of OLM's kinds have.
const SHARED_TYPES: &[&str] = &[
    "Installed",
    "Progressing",
    "Available",
    "Deprecated",
    "PackageDeprecated",
    "ChannelDeprecated",
    "BundleDeprecated",
];

/// The values by which a field is known to be whole, and not cut off in the middle.
const PHASES: &[&str] = &["Pending", "InstallReady", "Installing", "Succeeded", "Failed", "Replacing", "Deleting"];
const REQUIREMENT_STATES: &[&str] =
    &["Present", "NotPresent", "PresentNotSatisfied", "PresentNotAvailable", "Satisfied", "NotSatisfied", "Unknown"];

pub fn is_known_field(key: &str) -> bool {
    TOP_LEVEL.contains(&key) || ["conditions", "involvedObject", "data"].contains(&key) || marked(FIELDS, key).is_some()
}

fn marked(marks: &[(Kind, &[&str])], mark: &str) -> Option<Kind> {
    marks.iter().find(|(_, marks)| marks.contains(&mark)).map(|(kind, _)| *kind)
}

fn is_top_level(shard: &Value) -> bool {
    let has_head = shard["kind"].is_string() && shard["apiVersion"].is_string() && shard["name"].is_null();
    has_head || ["metadata", "spec", "status"].iter().any(|key| shard[key].is_object())
}

/// Whether a shard can be more of the object that has been put together so far.
pub fn fits(document: &Value, shard: &Value, follows_gap: bool) -> bool {
    if !is_top_level(shard) {
        let is_next_step = shard.get("resolving").is_some() && document["status"]["plan"].is_array();
        return !follows_gap || is_next_step || shard.get("events").is_some();
    }
    let is_head = |value: &Value| !value["metadata"].is_null() || !value["kind"].is_null();
    let has_status_only = !is_head(document) && document["status"].get("conditions").is_some();
    let repeats =
        |key: &&str| !shard[key].is_null() && !document[key].is_null() && (*key != "status" || has_status_only);
    let is_second_status = shard["status"].is_object() && document["status"].get("phase").is_some();
    let is_new_head = is_head(shard) && !document["status"].is_null();
    !(TOP_LEVEL.iter().any(repeats) || is_second_status || is_new_head)
}

pub fn place(document: &mut Value, shard: Value, is_item: bool) {
    let has = |key: &str| !shard[key].is_null();
    // A status has its own time after its conditions. One before them is from a catalog's entry whose start was cut.
    if let Some(Value::Object(status)) = document.get_mut("status").filter(|_| has("conditions")) {
        status.shift_remove("lastUpdated");
    }
    let list = match () {
        () if !shard.is_object() => return,
        () if is_top_level(&shard) => return merge(document, shard),
        () if has("type") && has("status") && (is_item || has("message")) => "conditions",
        () if has("phase") && is_item => "conditions",
        () if has("kind") && has("status") => "requirementStatus",
        () if has("resolving") => "plan",
        () if has("identifier") || (has("catalogSourceRef") && has("conditions")) => "bundleLookups",
        () if shard["state"].is_object() || shard["lastState"].is_object() => "containerStatuses",
        () if is_item => return,
        () if has("dependents") => return place_all(document, &shard["dependents"]),
        () => return merge(document, json!({"status": shard})),
    };
    merge(document, json!({"status": {}}));
    match &mut document["status"][list] {
        Value::Array(items) => items.push(shard),
        other => *other = json!([shard]),
    }
}

fn place_all(document: &mut Value, items: &Value) {
    for item in items.as_array().into_iter().flatten() {
        place(document, item.clone(), true);
    }
}

/// The document as an object with a kind, if it or the command before it tells one.
pub fn identify(mut document: Value, prompt: Prompt) -> Option<Value> {
    document.as_object()?;
    for key in ["metadata", "status"] {
        if !document[key].is_object() {
            document[key] = json!({});
        }
    }
    if !document["kind"].is_string() {
        document["kind"] = implied_kind(&document, prompt)?.name().into();
    }
    let Some(kind) = kind_of(&document) else {
        return document["metadata"]["name"].is_string().then_some(document);
    };
    if document["metadata"]["name"].is_null() && prompt.kind == Some(kind) {
        document["metadata"]["name"] = prompt.name.into();
    }
    drop_what_says_nothing(kind, &mut document["status"]);
    if kind == Kind::InstallPlan {
        move_lookup_conditions(&mut document["status"]);
    }
    Some(document)
}

fn conditions(status: &Value) -> &[Value] {
    status["conditions"].as_array().map_or(&[], Vec::as_slice)
}

/// An item that was cut off before its verdict, or is of a type that its kind does not have, says nothing as an item.
/// So its message stays in the text.
fn drop_what_says_nothing(kind: Kind, status: &mut Value) {
    let has_other_types = !matches!(kind, Kind::Subscription | Kind::InstallPlan | Kind::ClusterExtension);
    let is_own =
        |text: &str| has_other_types || marked(CONDITION_TYPES, text) == Some(kind) || SHARED_TYPES.contains(&text);
    let has_verdict = |it: &Value| match it["type"].as_str() {
        Some(text) => is_own(text) && !it["status"].is_null(),
        None => PHASES.contains(&text_at(it, "/phase")) || REQUIREMENT_STATES.contains(&text_at(it, "/status")),
    };
    for list in ["conditions", "requirementStatus", "dependents", "bundleLookups"] {
        let Some(Value::Array(items)) = status.get_mut(list) else { continue };
        items.iter_mut().for_each(|item| drop_what_says_nothing(kind, item));
        items.retain(|item| list == "bundleLookups" || has_verdict(item));
    }
    // A plan repeats its condition's message, and the repeat comes last.
    let message = text_at(status, "/message");
    let is_longer = |it: &Value| text_at(it, "/message").strip_prefix(message).is_some_and(|rest| !rest.is_empty());
    if !message.is_empty() && status["phase"].is_null() && conditions(status).iter().any(is_longer) {
        status["message"].take();
    }
}

fn implied_kind(document: &Value, prompt: Prompt) -> Option<Kind> {
    let (status, conditions) = (&document["status"], conditions(&document["status"]));
    let types = conditions.iter().map(|it| text_at(it, "/type"));
    let mut fields = status.as_object()?.keys().map(String::as_str);
    if conditions.iter().any(|it| it["phase"].is_string()) || document["spec"].get("installModes").is_some() {
        Some(Kind::Csv)
    } else if let Some(kind) = fields.find_map(|it| marked(FIELDS, it)) {
        Some(kind)
    } else if let Some(kind) = types.clone().find_map(|it| marked(CONDITION_TYPES, it)) {
        Some(kind)
    } else if prompt.kind.is_some() && (status["phase"].is_string() || !conditions.is_empty()) {
        prompt.kind
    } else if types.clone().any(|it| it == "Installed") && types.clone().any(|it| it == "Progressing") {
        Some(Kind::ClusterExtension)
    } else {
        conditions.iter().find_map(|it| marked(REASONS, text_at(it, "/reason")))
    }
}

fn move_lookup_conditions(status: &mut Value) {
    let is_of_lookup = |it: &Value| text_at(it, "/type").starts_with("BundleLookup");
    let (of_lookup, own): (Vec<_>, Vec<_>) = conditions(status).iter().cloned().partition(is_of_lookup);
    if !of_lookup.is_empty() {
        merge(status, json!({"bundleLookups": [{"conditions": of_lookup}]}));
        status["conditions"] = own.into();
    }
}
