//! Minimal objects: OLM's CRDs, and those that a healthy operator is made of.

use serde_json::{Value, json};

pub const NODE: &str = "node";
pub const GLOBAL_NAMESPACE: &str = "olm";

pub fn namespace(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
}

/// A namespaced CRD that accepts any fields and has a status subresource. It stores the first of its versions.
pub fn crd(group: &str, kind: &str, versions: &[&str]) -> Value {
    let plural = kube::core::ApiResource::from_gvk(&kube::core::GroupVersionKind::gvk(group, "v1", kind)).plural;
    let version = |name: &&str| {
        json!({
            "name": name,
            "served": true,
            "storage": *name == versions[0],
            "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
            "subresources": {"status": {}},
        })
    };
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": versions.iter().map(version).collect::<Vec<_>>(),
        },
    })
}

pub(super) fn olm_v0_crds() -> [Value; 6] {
    [
        ("Subscription", "v1alpha1", "sub"),
        ("InstallPlan", "v1alpha1", "ip"),
        ("ClusterServiceVersion", "v1alpha1", "csv"),
        ("CatalogSource", "v1alpha1", "catsrc"),
        ("OperatorGroup", "v1", "og"),
        ("OperatorCondition", "v2", "condition"),
    ]
    .map(|(kind, version, short_name)| {
        let mut crd = crd("operators.coreos.com", kind, &[version]);
        crd["spec"]["names"]["shortNames"] = json!([short_name]);
        crd["spec"]["names"]["categories"] = json!(["olm"]);
        crd
    })
}

pub(super) fn olm_v1_crds() -> [Value; 2] {
    ["ClusterExtension", "ClusterCatalog"].map(|kind| {
        let mut crd = crd("olm.operatorframework.io", kind, &["v1"]);
        crd["spec"]["scope"] = "Cluster".into();
        crd
    })
}

/// Version 1.0.0 of the package `name`, installed and running in a namespace of that name.
///
/// It owns the CRD `widgets.NAME.example.com`, and its log is that of `NAME/NAME-0/manager`. A test changes the
/// parts that it wants broken, then creates [`Self::objects`] in order.
pub struct Installation {
    pub namespace: Value,
    pub crd: Value,
    pub catalog: Value,
    pub group: Value,
    pub subscription: Value,
    pub plan: Value,
    pub csv: Value,
    pub account: Value,
    pub deployment: Value,
    pub pod: Value,
}

impl Installation {
    pub fn healthy(name: &str) -> Installation {
        let text = include_str!("installation.yaml").replace("NAME", name).replace("NODE", NODE);
        let parts: Value = yaml_serde::from_str(&text).expect("valid YAML");
        let part = |key: &str| parts[key].clone();
        Installation {
            namespace: namespace(name),
            crd: crd(&format!("{name}.example.com"), "Widget", &["v1"]),
            catalog: part("catalog"),
            group: part("group"),
            subscription: part("subscription"),
            plan: part("plan"),
            csv: part("csv"),
            account: part("account"),
            deployment: part("deployment"),
            pod: part("pod"),
        }
    }

    pub fn objects(&self) -> [&Value; 10] {
        let Installation { namespace, crd, catalog, group, subscription, plan, csv, account, deployment, pod } = self;
        [namespace, crd, catalog, group, subscription, plan, csv, account, deployment, pod]
    }

    pub fn create(&self, api: &super::Api) {
        self.objects().into_iter().for_each(|object| drop(api.create(object)));
    }
}
