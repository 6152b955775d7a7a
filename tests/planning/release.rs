//! Releases of the package `atlas`: as a bundle, as an entry of a catalog, and as installed in the namespace `geo`.

use std::fs;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::objects;

pub const CRD: &str = "maps.atlas.example.com";

#[derive(Clone)]
pub struct Release {
    pub csv: Value,
    pub crd: Value,
    pub others: Vec<Value>,
    /// Those that a catalog lists besides its package.
    pub properties: Vec<Value>,
}

pub fn name(version: &str) -> String {
    format!("atlas.v{version}")
}

pub fn manifest(api_version: &str, kind: &str, name: &str) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}})
}

pub fn map(scale: i64) -> Value {
    json!({"apiVersion": "atlas.example.com/v1", "kind": "Map", "metadata": {"name": "world"}, "spec": {"scale": scale}})
}

/// As read from a cluster.
pub fn observed(mut object: Value, namespace: &str) -> Value {
    let uid = format!("uid-{}-{namespace}-{}", object["kind"], object["metadata"]["name"]).replace('"', "");
    for (field, value) in [
        ("namespace", namespace),
        ("uid", &uid),
        ("resourceVersion", "1"),
        ("creationTimestamp", "2030-01-01T00:00:00Z"),
    ] {
        object["metadata"][field] = value.into();
    }
    object
}

impl Release {
    pub fn new(version: &str) -> Release {
        let pod = json!({"metadata": {"labels": {"app": "atlas"}}, "spec": {"serviceAccountName": "atlas", "containers": [{"name": "manager", "image": "atlas"}]}});
        let mut csv = manifest("operators.coreos.com/v1alpha1", "ClusterServiceVersion", &name(version));
        csv["metadata"]["annotations"] = json!({"alm-examples": json!([map(5)]).to_string()});
        csv["spec"] = json!({
            "version": version,
            "installModes": [{"type": "OwnNamespace", "supported": true}, {"type": "AllNamespaces", "supported": true}],
            "customresourcedefinitions": {"owned": [{"name": CRD, "version": "v1", "kind": "Map"}]},
            "install": {"spec": {
                "deployments": [{"name": "atlas", "spec": {"selector": {"matchLabels": {"app": "atlas"}}, "template": pod}}],
                "permissions": [{"serviceAccountName": "atlas", "rules": [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]}],
            }},
        });
        Release { csv, crd: Value::Null, others: Vec::new(), properties: Vec::new() }.storing(&["v1"])
    }

    /// The first of these versions is the storage version.
    pub fn storing(mut self, versions: &[&str]) -> Release {
        self.crd = objects::crd("atlas.example.com", "Map", versions);
        self.csv["spec"]["customresourcedefinitions"]["owned"][0]["version"] = versions[0].into();
        self.with_scale(json!({"type": "integer"}))
    }

    pub fn with_scale(mut self, scale: Value) -> Release {
        for version in self.crd["spec"]["versions"].as_array_mut().expect("versions") {
            let spec = json!({"type": "object", "properties": {"scale": scale}});
            version["schema"]["openAPIV3Schema"] = json!({"type": "object", "properties": {"spec": spec}});
        }
        self
    }

    /// Sets a field below the CSV's `spec`, by a path such as `install/spec/deployments/0/name`.
    pub fn with(mut self, path: &str, value: Value) -> Release {
        *path.split('/').fold(&mut self.csv["spec"], |it, key| match key.parse::<usize>() {
            Ok(index) => &mut it[index],
            Err(_) => &mut it[key],
        }) = value;
        self
    }

    pub fn with_crd(mut self, change: impl FnOnce(&mut Value)) -> Release {
        change(&mut self.crd);
        self
    }

    pub fn shipping(mut self, manifest: Value) -> Release {
        self.others.push(manifest);
        self
    }

    pub fn declaring(mut self, kind: &str, value: Value) -> Release {
        self.properties.push(json!({"type": kind, "value": value}));
        self.csv["metadata"]["annotations"]["olm.properties"] = json!(self.properties).to_string().into();
        self
    }

    pub fn version(&self) -> &str {
        self.csv["spec"]["version"].as_str().expect("a version")
    }

    fn manifests(&self) -> impl Iterator<Item = &Value> {
        [&self.csv, &self.crd].into_iter().chain(&self.others)
    }

    /// Each file's path and text.
    pub fn files(&self) -> Vec<(String, String)> {
        let annotations = json!({"annotations": {"operators.operatorframework.io.bundle.package.v1": "atlas"}});
        let manifests = self.manifests().zip(0..).map(|(it, index)| (format!("manifests/{index}.yaml"), it));
        let all = manifests.chain([("metadata/annotations.yaml".to_owned(), &annotations)]);
        all.map(|(path, document)| (path, yaml_serde::to_string(document).expect("YAML"))).collect()
    }

    pub fn write(&self, parent: &Path) -> PathBuf {
        let folder = parent.join(self.version());
        for (path, text) in self.files() {
            fs::create_dir_all(folder.join(&path).parent().expect("a folder")).expect("a writable folder");
            fs::write(folder.join(path), text).expect("a writable folder");
        }
        folder
    }

    /// With no manifests, and this image.
    pub fn listed(&self, image: &str) -> Value {
        let package = json!({"type": "olm.package", "value": {"packageName": "atlas", "version": self.version()}});
        let properties: Value = [package].into_iter().chain(self.properties.clone()).collect();
        json!({"schema": "olm.bundle", "package": "atlas", "name": name(self.version()), "image": image, "properties": properties})
    }

    pub fn embedded(&self) -> Value {
        let object = |it: &Value| json!({"type": "olm.bundle.object", "value": {"data": BASE64_STANDARD.encode(it.to_string())}});
        let mut entry = self.listed("");
        entry["properties"].as_array_mut().expect("a list").extend(self.manifests().map(object));
        entry
    }

    fn live_crd(&self) -> Value {
        let mut crd = observed(self.crd.clone(), "");
        let versions: Value =
            crd["spec"]["versions"].as_array().into_iter().flatten().map(|it| it["name"].clone()).collect();
        crd["status"] = json!({"storedVersions": versions, "conditions": [{"type": "Established", "status": "True"}]});
        crd
    }

    fn deployment(&self, labels: &Value) -> Value {
        let mut deployment = observed(manifest("apps/v1", "Deployment", "atlas"), "geo");
        deployment["metadata"]["labels"] = labels.clone();
        deployment["spec"] = self.csv["spec"]["install"]["spec"]["deployments"][0]["spec"].clone();
        deployment["status"] = json!({"replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1});
        deployment
    }

    /// Under OLM v0, in the channel `stable`. Every version of its CRD has been stored.
    pub fn installed(&self) -> Vec<Value> {
        let (csv_name, olm) = (name(self.version()), "operators.coreos.com/v1alpha1");
        let (mut csv, mut subscription) =
            (observed(self.csv.clone(), "geo"), observed(manifest(olm, "Subscription", "atlas"), "geo"));
        let mut group = observed(manifest("operators.coreos.com/v1", "OperatorGroup", "main"), "geo");
        let mut account = observed(manifest("v1", "ServiceAccount", "atlas"), "geo");
        csv["status"] = json!({"phase": "Succeeded"});
        subscription["spec"] =
            json!({"name": "atlas", "channel": "stable", "source": "maps", "sourceNamespace": "olm"});
        subscription["status"] = json!({"state": "AtLatestKnown", "currentCSV": csv_name, "installedCSV": csv_name});
        (group["spec"], group["status"]) = (json!({"targetNamespaces": ["geo"]}), json!({"namespaces": ["geo"]}));
        account["metadata"]["ownerReferences"] = json!([{"kind": "ClusterServiceVersion", "name": csv_name}]);
        vec![subscription, csv, group, account, self.deployment(&json!({"olm.owner": csv_name})), self.live_crd()]
    }

    /// Under OLM v1, with this as its `spec.source.catalog`.
    pub fn installed_by_v1(&self, mut filter: Value) -> Vec<Value> {
        let mut extension = observed(manifest("olm.operatorframework.io/v1", "ClusterExtension", "atlas"), "");
        let (mut crd, labels) = (self.live_crd(), json!({"olm.operatorframework.io/owner-name": "atlas"}));
        (filter["packageName"], crd["metadata"]["labels"]) = ("atlas".into(), labels.clone());
        extension["spec"] =
            json!({"namespace": "geo", "serviceAccount": {"name": "installer"}, "source": {"catalog": filter}});
        extension["status"] = json!({
            "install": {"bundle": {"name": name(self.version()), "version": self.version()}},
            "conditions": [{"type": "Progressing", "status": "True", "reason": "Succeeded"}],
        });
        vec![extension, self.deployment(&labels), crd]
    }
}
