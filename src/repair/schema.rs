//! Compares two versions of a CRD. Without a webhook, the API server drops every field that the new one lacks.

use crate::model::objects::Schema;

/// The paths of the fields that `old` keeps and `new` would drop or hold as another type.
pub fn lost_fields(old: &Schema, new: &Schema) -> Vec<String> {
    let mut lost = Vec::new();
    compare(old, Some(new), false, "", &mut lost);
    lost
}

fn compare(old: &Schema, new: Option<&Schema>, parent_keeps_all: bool, path: &str, lost: &mut Vec<String>) {
    let mut lose = |path: &str| lost.push(path.trim_start_matches('.').to_owned());
    let Some(new) = new else {
        let is_implied = matches!(path, ".apiVersion" | ".kind" | ".metadata");
        if !parent_keeps_all && !is_implied {
            lose(path);
        }
        return;
    };
    let types = (old.kind.as_str(), new.kind.as_str());
    if !new.kind.is_empty() && types.0 != types.1 && types != ("integer", "number") {
        return lose(path);
    }
    if old.keeps_unknown_fields && !new.keeps_unknown_fields {
        return lose(&format!("{path}.*"));
    }
    let (any_key, keeps_all) = (new.additional_properties.as_deref(), new.keeps_unknown_fields);
    for (name, field) in &old.properties {
        compare(field, new.field(name), keeps_all, &format!("{path}.{name}"), lost);
    }
    if let Some(values) = &old.additional_properties {
        compare(values, any_key, keeps_all, &format!("{path}.*"), lost);
    }
    if let Some(items) = &old.items {
        compare(items, new.items.as_deref(), keeps_all, &format!("{path}[]"), lost);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn lost(old: Value, new: Value) -> Vec<String> {
        let root = |spec| serde_json::from_value(json!({"properties": {"spec": spec}})).unwrap();
        lost_fields(&root(old), &root(new))
    }

    #[test]
    fn a_wider_schema_loses_nothing() {
        let old = json!({"properties": {"size": {"type": "integer"}}});
        assert!(lost(old.clone(), json!({"properties": {"size": {"type": "number"}, "tier": {}}})).is_empty());
        assert!(lost(old, json!({"x-kubernetes-preserve-unknown-fields": true})).is_empty());
    }

    #[test]
    fn dropped_retyped_and_free_form_fields_are_lost() {
        let old = json!({"properties": {
            "free": {"x-kubernetes-preserve-unknown-fields": true},
            "list": {"items": {"properties": {"port": {}}}},
            "map": {"additionalProperties": {"type": "string"}},
            "size": {"type": "integer"},
        }});
        let new = json!({"properties": {"free": {}, "list": {"items": {}}, "map": {}, "size": {"type": "string"}}});
        assert_eq!(lost(old, new), ["spec.free.*", "spec.list[].port", "spec.map.*", "spec.size"]);
    }
}
