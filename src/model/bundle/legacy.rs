//! CRDs that are written as `apiextensions.k8s.io/v1beta1`.

use serde_json::{Value, json};

/// Moves what v1beta1 says once for all versions into each, as the API server does.
pub fn modernise(crd: &mut Value) {
    let Some(spec) = crd.get_mut("spec").filter(|spec| spec.is_object()) else { return };
    if spec["versions"][0].is_null() {
        spec["versions"] = json!([{"name": spec["version"], "served": true, "storage": true}]);
    }
    for (field, default) in [("preserveUnknownFields", json!(true)), ("scope", json!("Namespaced"))] {
        if spec[field].is_null() || spec[field] == "" {
            spec[field] = default;
        }
    }
    let shared = spec["validation"].take();
    for version in spec["versions"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        version.entry("schema").or_insert_with(|| shared.clone());
    }
}
