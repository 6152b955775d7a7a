//! Turns an outline into JSON, and undoes the liberties that `oc describe` takes.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::outline::Node;

/// The lists whose items do not all have the same fields.
const UNEVEN_LISTS: &[&str] = &["conditions", "requirementStatus", "dependents", "bundleLookups", "owned", "required"];

/// Cuts nodes into runs that are each one item, or the fields of one map.
pub fn runs(nodes: &[Node]) -> impl Iterator<Item = &[Node]> {
    let mut seen = HashSet::new();
    nodes.chunk_by(move |before, node| {
        seen.insert(before.key.clone());
        let are_fields = before.key.is_some() && node.key.is_some() && before.indent == node.indent;
        let starts_object = before.key() == "events" || (node.follows_gap && node.children.is_empty());
        let goes_on = are_fields && !starts_object && !seen.contains(&node.key);
        if !goes_on {
            seen.clear();
        }
        goes_on
    })
}

pub fn value_of_run(run: &[Node]) -> Value {
    match run {
        [item] if item.key.is_none() => value(item),
        _ if run.iter().any(|it| it.key() == "name" && it.is_described) && is_heading(run) => described_object(run),
        _ => map(run),
    }
}

/// Whether these are the outermost fields of a description.
fn is_heading(fields: &[Node]) -> bool {
    let has = |key| fields.iter().any(|field| field.key() == key);
    fields[0].key() == "name"
        && (has("labels") || has("annotations") || (has("namespace") && !has("uid")) || has("spec"))
}

fn map(fields: &[Node]) -> Value {
    fields.iter().map(|field| (field.key(), value(field))).collect()
}

fn value(node: &Node) -> Value {
    let (items, fields): (Vec<&Node>, Vec<&Node>) = node.children.iter().partition(|child| child.key.is_none());
    match (items.is_empty(), fields.is_empty()) {
        (true, true) => scalar(node),
        (false, true) => items.into_iter().map(value).collect(),
        // `State: Waiting`, with the details under it, is `state: {waiting: {...}}`.
        _ if node.is_described && !node.text.is_empty() => {
            json!({node.scalar().to_ascii_lowercase(): map(&node.children)})
        }
        _ if node.is_described && UNEVEN_LISTS.contains(&node.key()) => {
            // The fields of each item are sorted, so the next item starts where that order breaks.
            node.children.chunk_by(|before, field| before.key < field.key).map(map).collect()
        }
        _ if node.is_described && fields.iter().skip(1).any(|field| field.key == fields[0].key) => {
            runs(&node.children).map(map).collect()
        }
        _ => fields.into_iter().map(|field| (field.key(), value(field))).collect(),
    }
}

fn scalar(node: &Node) -> Value {
    match node.text.trim_end_matches(',') {
        "" | "null" | "<nil>" | "<none>" | "<unset>" | "{}" | "[]" => Value::Null,
        _ => node.scalar().into(),
    }
}

fn described_object(fields: &[Node]) -> Value {
    let find = |key| fields.iter().find(|field| field.key() == key);
    let mut object = match (find("kind"), find("containers"), find("strategytype")) {
        (None, Some(_), _) => pod(fields),
        (None, _, Some(_)) => deployment(fields),
        _ => map(fields),
    };
    if !object["metadata"].is_object() {
        object["metadata"] = json!({});
    }
    for key in ["name", "namespace"] {
        object["metadata"][key] = find(key).map_or(Value::Null, scalar);
    }
    for (key, separator) in [("labels", "="), ("annotations", ": ")] {
        let pairs = find(key).into_iter().flat_map(|node| node.text.lines()).filter_map(|it| it.split_once(separator));
        // A long annotation is cut short, or moved to a line of its own.
        object["metadata"][key] =
            pairs.filter(|(key, text)| !key.contains([' ', '"']) && !text.ends_with("...")).collect();
    }
    object
}

fn pod(fields: &[Node]) -> Value {
    let field = |key| fields.iter().find(|field| field.key() == key);
    let text = |key| field(key).map(Node::scalar).unwrap_or_default();
    let each =
        |key, read: fn(&Node) -> Value| -> Value { field(key).iter().flat_map(|it| &it.children).map(read).collect() };
    let owner = text("controlledBy").split_once('/').map(|(kind, name)| json!({"kind": kind, "name": name}));
    json!({
        "kind": "Pod",
        "metadata": {"ownerReferences": owner},
        "spec": {
            "serviceAccountName": text("serviceAccount"),
    "nodeName": text("node").split('/').next(),
            "containers": each("containers", container),
            "initContainers": each("initContainers", container),
        },
        "status": {
            "phase": text("status"),
            "conditions": condition_rows(field("conditions")),
            "containerStatuses": each("containers", container_status),
            "initContainerStatuses": each("initContainers", container_status),
        },
    })
}

fn container(node: &Node) -> Value {
    let field = |key| node.child(key).map(value);
    json!({"name": node.key(), "image": field("image"), "resources": {"limits": field("limits"), "requests": field("requests")}})
}

/// A container's description has the fields of its status among its own.
fn container_status(node: &Node) -> Value {
    let mut status = map(&node.children);
    status["name"] = node.key().into();
    status
}

fn deployment(fields: &[Node]) -> Value {
    let field = |key| fields.iter().find(|field| field.key() == key);
    let replicas = field("replicas").map(Node::scalar).unwrap_or_default();
    let count = |word| replicas.split('|').find_map(|part| part.trim().strip_suffix(word)).map(str::trim);
    json!({
        "kind": "Deployment",
        "spec": {"replicas": count(" desired")},
        "status": {
            "replicas": count(" total"),
            "updatedReplicas": count(" updated"),
            "availableReplicas": count(" available"),
            "conditions": condition_rows(field("conditions")),
        },
    })
}

fn condition_rows(table: Option<&Node>) -> Value {
    let rows = table.iter().flat_map(|table| &table.children).map(|row| row.text.split_whitespace());
    let conditions =
        rows.map(|mut cells| json!({"type": cells.next(), "status": cells.next(), "reason": cells.next()}));
    conditions.filter(|it| matches!(it["status"].as_str(), Some("True" | "False" | "Unknown"))).collect()
}
