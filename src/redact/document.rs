//! Redacts a JSON document so that it keeps its shape.

use serde_json::Value;

use super::credentials::{MASK, is_secret_key};
use super::redactor::Redactor;

/// Under a key such as `credentials`, these point to a credential or describe one, as a CRD's schema does.
const DESCRIPTIVE_KEYS: &[&str] = &["name", "namespace", "kind", "key", "type", "required", "pattern", "enum"];

impl Redactor {
    pub fn document(&self, document: &mut Value) {
        self.value(document, false);
    }

    fn value(&self, value: &mut Value, is_secret: bool) {
        match value {
            Value::String(text) if is_secret && !text.is_empty() => MASK.clone_into(text),
            Value::String(text) => *text = self.string(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item, is_secret)),
            Value::Object(fields) => {
                let is_secret_variable = fields.get("name").and_then(Value::as_str).is_some_and(is_secret_key);
                let is_secret_object = fields.get("kind").is_some_and(|kind| kind == "Secret");
                for (key, value) in fields {
                    let holds_secret = match key.as_str() {
                        "value" if is_secret_variable => true,
                        "data" | "stringData" if is_secret_object => true,
                        key => is_secret_key(key) || (is_secret && !DESCRIPTIVE_KEYS.contains(&key)),
                    };
                    if key == "clusterID" && self.anonymizes() {
                        value.take();
                    }
                    if value.is_number() && is_secret_key(key) {
                        *value = 0.into();
                    }
                    self.value(value, holds_secret);
                }
            }
            _ => {}
        }
    }

    /// Annotations and manifests are JSON in a string, which must still parse afterwards.
    fn string(&self, text: &str) -> String {
        let embedded = text.starts_with(['{', '[']).then(|| serde_json::from_str::<Value>(text).ok());
        let Some(original) = embedded.flatten() else { return self.text(text) };
        let mut document = original.clone();
        self.document(&mut document);
        // Writing it out again would turn a version such as 4.20 into 4.2.
        if document == original { text.to_owned() } else { document.to_string() }
    }
}
