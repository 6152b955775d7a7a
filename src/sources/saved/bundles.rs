//! Cuts bundles down to what a diagnosis reads of them.
//!
//! A bundle can hold Secrets, and its files are compressed, where no redaction would reach them. So its CRDs, CSVs
//! and roles are saved as plain JSON, with the fields that the snapshot knows, and of all else only the names.

use serde_json::{Value, json};

use crate::model::Kind;
use crate::model::bundle::{Bundle, BundleRef, READ_KINDS};
use crate::model::document;
use crate::model::objects::{ConfigMap, InstallPlan};

/// Example objects: large, and of no use to a diagnosis.
const BULKY_ANNOTATIONS: &[&str] =
    &["alm-examples", "alm-examples-metadata", "operatorframework.io/initialization-resource"];

pub fn slim(kind: Kind, document: &mut Value) -> serde_json::Result<()> {
    match kind {
        Kind::ConfigMap => {
            let map: ConfigMap = serde_json::from_value(document.clone())?;
            let manifests = map.manifests().filter_map(|manifest| slim_manifest(&manifest));
            document["data"] = manifests.enumerate().map(|(index, it)| (format!("{index}.json"), it)).collect();
            document["binaryData"].take();
        }
        Kind::InstallPlan => {
            let plan: InstallPlan = serde_json::from_value(document.clone())?;
            for (index, step) in
                plan.status.plan.iter().enumerate().filter(|(_, step)| !is_pointer(&step.resource.manifest))
            {
                document["status"]["plan"][index]["resource"]["manifest"] =
                    slim_manifest(&step.resource.manifest).into();
            }
        }
        _ => {}
    }
    for metadata in ["/metadata/annotations", "/spec/template/metadata/annotations"] {
        if let Some(annotations) = document.pointer_mut(metadata).and_then(Value::as_object_mut) {
            annotations.retain(|key, _| !BULKY_ANNOTATIONS.contains(&key.as_str()));
        }
    }
    Ok(())
}

fn is_pointer(manifest: &str) -> bool {
    serde_json::from_str::<BundleRef>(manifest).is_ok()
}

fn slim_manifest(manifest: &str) -> Option<String> {
    let document = document::each_in(manifest).next()?.ok()?;
    let Some(kind) = Kind::of(None, document["kind"].as_str()?).filter(|kind| READ_KINDS.contains(kind)) else {
        let metadata =
            json!({"name": document["metadata"]["name"], "ownerReferences": document["metadata"]["ownerReferences"]});
        return Some(
            json!({"apiVersion": document["apiVersion"], "kind": document["kind"], "metadata": metadata}).to_string(),
        );
    };
    let mut bundle = Bundle::default();
    bundle.add(document)?;
    let mut document = bundle.documents(kind).ok()?.pop()?;
    slim(kind, &mut document).ok()?;
    Some(document.to_string())
}
