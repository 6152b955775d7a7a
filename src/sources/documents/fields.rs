//! Reads and combines the fields of documents.

use serde_json::{Map, Value};

use crate::model::Kind;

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

/// Lays later fields over earlier ones. Of two lists the fuller is kept, as a table row shows less than the object.
pub fn merge(earlier: &mut Value, later: Value) {
    match (earlier, later) {
        (Value::Object(fields), Value::Object(later)) => {
            for (key, value) in later {
                merge(fields.entry(key).or_insert(Value::Null), value);
            }
        }
        (_, Value::Null) => {}
        (Value::Array(earlier), Value::Array(later)) if later.len() <= 1 && size(&later) < size(earlier) => {}
        (earlier, later) => *earlier = later,
    }
}

fn size(list: &[Value]) -> (usize, usize) {
    (list.len(), list.first().and_then(Value::as_object).map_or(0, Map::len))
}

/// Every string in a value.
pub fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(fields) => fields.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}
