//! Operators in the states that several tests need.

use serde_json::{Value, json};

use crate::support::Cluster;
use crate::support::objects::Installation;

/// Installs a healthy operator in a namespace of the same name.
pub fn healthy(cluster: &Cluster, name: &str) {
    Installation::healthy(name).create(&cluster.api);
    log(cluster, name, "starting workers");
}

pub fn log(cluster: &Cluster, name: &str, text: &str) {
    cluster.kubelet.set_log(&format!("{name}/{name}-0/manager"), text);
}

/// The log line of an operator that lacks a permission.
pub fn denial(name: &str) -> String {
    format!(
        "error: secrets is forbidden: User \"system:serviceaccount:{name}:{name}\" cannot list resource \"secrets\" \
         in API group \"\" in the namespace \"{name}\""
    )
}

/// The log line of an operator that cannot replace a CRD.
pub fn stored_version_error(crd: &str) -> String {
    format!(
        "error: CustomResourceDefinition.apiextensions.k8s.io \"{crd}\" is invalid: status.storedVersions[0]: \
         Invalid value: \"v1alpha1\": must appear in spec.versions"
    )
}

/// An object of a kind of the operator's own group.
pub fn custom(operator: &str, version: &str, kind: &str, name: &str) -> Value {
    let api_version = format!("{operator}.example.com/{version}");
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": operator}})
}

/// The copy of a CSV that OLM puts into a namespace that the operator watches.
pub fn copy_of(csv: &Value, namespace: &str) -> Value {
    let mut copy = csv.clone();
    copy["metadata"]["labels"] = json!({"olm.copiedFrom": csv["metadata"]["namespace"]});
    copy["metadata"]["namespace"] = namespace.into();
    copy["status"]["reason"] = "Copied".into();
    copy
}
