//! A small cluster for tests: the operator `atlas` 1.0.0, healthy, in the namespace `geo`.
//!
//! The plugin gets it as saved evidence, the one input that can say all that a live read knows.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::{Value, json};

use crate::report::{Confidence, Report};

pub const NOW: &str = "2030-01-01T12:00:00Z";
pub const JUST_NOW: &str = "2030-01-01T11:59:00Z";
pub const EARLIER: &str = "2030-01-01T11:00:00Z";
pub const LONG_AGO: &str = "2029-06-01T00:00:00Z";
pub const CRD: &str = "maps.atlas.example.com";
pub const OLD: &str = "atlas.v1.0.0";
pub const NEW: &str = "atlas.v2.0.0";
pub const POD: &str = "atlas-5d9c-x7k2p";
pub const UNREFERENCED: &str =
    "constraints not satisfiable: clusterserviceversion atlas.v1.0.0 exists and is not referenced by a subscription";

/// The kinds that a live run lists, so that an object of one that is not there is known to be missing.
const LISTED: &str = "Subscription InstallPlan ClusterServiceVersion OperatorGroup CatalogSource OperatorCondition \
    PackageManifest ClusterExtension ClusterCatalog CustomResourceDefinition APIService ValidatingWebhookConfiguration \
    MutatingWebhookConfiguration Namespace ServiceAccount ConfigMap Service Pod Event Deployment Job \
    ResourceQuota";

/// These rest on a field that is there, and not on one that is absent, so a fragment can confirm them.
const SHOWN_BY_ONE_FIELD: &str = "catalog-missing storage-migration-protobuf crd-stored-version-stale crd-owner-conflict \
    install-plan-needs-retry max-openshift-version content-deprecated operand-not-ready";

#[derive(Clone)]
pub struct Cluster {
    documents: Vec<Value>,
    logs: Vec<Value>,
    pub reviews: Vec<Value>,
    pub census: Option<Value>,
    pub served: Vec<(&'static str, Vec<&'static str>)>,
    pub kubernetes: &'static str,
    origin: &'static str,
    pub arguments: Vec<&'static str>,
}

/// A CRD with these versions, of which the last is the storage version.
pub fn crd(name: &str, kind: &str, versions: &[&str], spec_schema: &Value) -> Value {
    let (plural, group) = name.split_once('.').expect("a valid scene");
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec_schema}}});
    let version =
        |it: &&str| json!({"name": it, "served": true, "storage": Some(it) == versions.last(), "schema": schema});
    json!({"kind": "CustomResourceDefinition", "metadata": {"name": name}, "status": {"storedVersions": versions}, "spec": {
        "group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
        "versions": versions.iter().map(version).collect::<Vec<_>>(),
    }})
}

pub fn scale_schema() -> Value {
    json!({"type": "object", "properties": {"scale": {"type": "integer"}}})
}

pub fn condition(kind: &str, status: &str, reason: &str, message: &str) -> Value {
    json!({"type": kind, "status": status, "reason": reason, "message": message, "lastTransitionTime": EARLIER})
}

fn csv(package: &str, version: &str) -> Value {
    json!({
        "spec": {
            "version": version,
            "installModes": [{"type": "OwnNamespace", "supported": true}, {"type": "AllNamespaces", "supported": true}],
            "customresourcedefinitions": {"owned": [{"name": format!("maps.{package}.example.com"), "version": "v1", "kind": "Map"}]},
            "install": {"spec": {"deployments": [{"name": package, "spec": {"selector": {"matchLabels": {"app": package}}}}]}},
        },
        "status": {"phase": "Succeeded", "reason": "InstallSucceeded"},
    })
}

fn merge(target: &mut Value, patch: Value) {
    match patch {
        Value::Object(fields) if target.is_object() => {
            fields.into_iter().for_each(|(key, value)| merge(&mut target[key], value));
        }
        other => *target = other,
    }
}

impl Cluster {
    fn empty() -> Cluster {
        Cluster {
            documents: Vec::new(),
            logs: Vec::new(),
            reviews: Vec::new(),
            census: None,
            served: Vec::new(),
            kubernetes: "v1.29.5",
            origin: "live",
            arguments: vec!["geo"],
        }
    }

    pub fn pasted(text: &str) -> Cluster {
        let log = json!({"excerpts": [{"text": text}]});
        Cluster { logs: vec![log], origin: "paste", arguments: Vec::new(), ..Cluster::empty() }
    }

    pub fn healthy() -> Cluster {
        let ready = json!({"status": {"connectionState": {"lastObservedState": "READY"}}});
        let map = json!({"apiVersion": "atlas.example.com/v1", "spec": {"scale": 5}});
        let cluster = Cluster::empty().with("CatalogSource", "olm/maps", ready).with("Map", "geo/world", map);
        cluster.with_group("geo").with_operator("geo", "atlas")
    }

    pub fn with_group(self, namespace: &str) -> Cluster {
        let group = json!({"spec": {"targetNamespaces": [namespace]}, "status": {"namespaces": [namespace]}});
        self.with("OperatorGroup", &format!("{namespace}/main"), group)
    }

    pub fn with_operator(self, namespace: &str, package: &str) -> Cluster {
        let (name, path) = (format!("{package}.v1.0.0"), |name: &str| format!("{namespace}/{name}"));
        let plan = format!("install-{package}");
        let subscription = json!({
            "spec": {"name": package, "channel": "stable", "source": "maps", "sourceNamespace": "olm"},
            "status": {"state": "AtLatestKnown", "currentCSV": name, "installedCSV": name, "installPlanRef": {"name": plan},
                "lastUpdated": EARLIER},
        });
        let container =
            json!({"name": "manager", "image": "example/manager:1", "resources": {"limits": {"memory": "128Mi"}}});
        let pod = json!({
            "metadata": {"labels": {"app": package}, "ownerReferences": [{"kind": "ReplicaSet", "name": format!("{package}-5d9c")}]},
            "spec": {"serviceAccountName": package, "containers": [container]},
            "status": {"phase": "Running", "containerStatuses": [{"name": "manager", "ready": true, "state": {"running": {}}}]},
        });
        let deployment = json!({
            "spec": {"selector": {"matchLabels": {"app": package}}, "template": {"metadata": {"annotations": {"olm.operatorGroup": "main"}}}},
            "status": {"replicas": 1, "updatedReplicas": 1, "availableReplicas": 1},
        });
        let finished =
            json!({"spec": {"approved": true, "clusterServiceVersionNames": [name]}, "status": {"phase": "Complete"}});
        let owned = json!({"metadata": {"ownerReferences": [{"kind": "ClusterServiceVersion", "name": name}]}});
        self.with("Subscription", &path(package), subscription)
            .with("InstallPlan", &path(&plan), finished)
            .with("ClusterServiceVersion", &path(&name), csv(package, "1.0.0"))
            .with("ServiceAccount", &path(package), owned)
            .with("Deployment", &path(package), deployment)
            .with("Pod", &path(&format!("{package}-5d9c-x7k2p")), pod)
            .with_crd(crd(&format!("maps.{package}.example.com"), "Map", &["v1"], &scale_schema()))
    }

    /// Adds the object at `namespace/name`, or merges the fields into it.
    pub fn with(mut self, kind: &str, path: &str, fields: Value) -> Cluster {
        let (namespace, name) = path.split_once('/').unwrap_or(("", path));
        let metadata =
            json!({"name": name, "namespace": namespace, "uid": format!("uid-{name}"), "creationTimestamp": LONG_AGO});
        let index = self.position(kind, path).unwrap_or_else(|| {
            self.documents.push(json!({"kind": kind, "metadata": metadata}));
            self.documents.len() - 1
        });
        merge(&mut self.documents[index], fields);
        self
    }

    pub fn without(mut self, kind: &str, path: &str) -> Cluster {
        self.documents.remove(self.position(kind, path).expect("a valid scene"));
        self
    }

    fn position(&self, kind: &str, path: &str) -> Option<usize> {
        let (namespace, name) = path.split_once('/').unwrap_or(("", path));
        let is_it = |it: &Value| {
            it["kind"] == kind && it["metadata"]["name"] == name && it["metadata"]["namespace"] == namespace
        };
        self.documents.iter().position(is_it)
    }

    pub fn with_crd(self, crd: Value) -> Cluster {
        let name = crd["metadata"]["name"].as_str().expect("a valid scene").to_owned();
        self.with("CustomResourceDefinition", &name, crd)
    }

    pub fn with_csv(self, name: &str, fields: Value) -> Cluster {
        self.with("ClusterServiceVersion", &format!("geo/{name}"), fields)
    }

    pub fn with_subscription(self, fields: Value) -> Cluster {
        self.with("Subscription", "geo/atlas", fields)
    }

    pub fn with_container(self, status: Value) -> Cluster {
        let mut container = json!({"name": "manager", "ready": false});
        merge(&mut container, status);
        self.with("Pod", &format!("geo/{POD}"), json!({"status": {"containerStatuses": [container]}}))
    }

    pub fn resolution_says(self, message: &str) -> Cluster {
        self.with_subscription(json!({"status": {"conditions": [condition("ResolutionFailed", "True", "", message)]}}))
    }

    pub fn csv_says(self, phase: &str, reason: &str, message: &str) -> Cluster {
        self.with_csv(OLD, json!({"status": {"phase": phase, "reason": reason, "message": message}}))
    }

    /// The CSV is Pending on this one requirement.
    pub fn requires(self, kind: &str, name: &str, status: &str, message: &str) -> Cluster {
        let requirement = json!({"kind": kind, "name": name, "status": status, "message": message});
        self.csv_says("Pending", "RequirementsNotMet", "")
            .with_csv(OLD, json!({"status": {"requirementStatus": [requirement]}}))
    }

    /// The Subscription exists, and nothing has come of it yet.
    pub fn uninstalled(self) -> Cluster {
        let status = json!({"state": "", "currentCSV": "", "installedCSV": "", "installPlanRef": null});
        (self.without("ClusterServiceVersion", &format!("geo/{OLD}")).without("InstallPlan", "geo/install-atlas"))
            .without("Deployment", "geo/atlas")
            .without("Pod", &format!("geo/{POD}"))
            .with_subscription(json!({"status": status}))
    }

    /// A plan for 2.0.0, whose bundle has these manifests, waits for approval.
    pub fn waiting_for(self, manifests: &[Value]) -> Cluster {
        let step = |manifest: &Value| {
            let (group, version) =
                manifest["apiVersion"].as_str().and_then(|it| it.split_once('/')).unwrap_or_default();
            let (kind, name) = (&manifest["kind"], &manifest["metadata"]["name"]);
            let resource = json!({"group": group, "version": version, "kind": kind, "name": name, "manifest": manifest.to_string()});
            json!({"resolving": NEW, "status": "Unknown", "resource": resource})
        };
        let plan = json!({
            "spec": {"approved": false, "clusterServiceVersionNames": [NEW]},
            "status": {"phase": "RequiresApproval", "plan": manifests.iter().map(step).collect::<Vec<_>>()},
        });
        let status = json!({"state": "UpgradePending", "currentCSV": NEW, "installPlanRef": {"name": "install-next"}});
        self.with("InstallPlan", "geo/install-next", plan).with_subscription(json!({"status": status}))
    }

    /// That plan ran and failed, leaving what a failed upgrade leaves.
    pub fn upgrade_failed(self, message: &str, manifests: &[Value]) -> Cluster {
        let unmet = |kind, name, message| json!({"kind": kind, "name": name, "status": "PresentNotSatisfied", "message": message});
        let pending = json!({"spec": {"replaces": OLD}, "status": {"phase": "Pending", "reason": "RequirementsNotMet", "requirementStatus": [
            unmet("CustomResourceDefinition", CRD, "CRD installed alongside other CSV(s): atlas.v1.0.0"),
            unmet("ServiceAccount", "atlas", "Service account is owned by another ClusterServiceVersion"),
        ]}});
        (self.waiting_for(manifests).with_csv(NEW, csv("atlas", "2.0.0")).with_csv(NEW, pending))
            .with(
                "InstallPlan",
                "geo/install-next",
                json!({"spec": {"approved": true}, "status": {"phase": "Failed", "message": message}}),
            )
            .csv_says("Replacing", "BeingReplaced", "being replaced by csv: atlas.v2.0.0")
            .with_subscription(json!({"status": {"state": "AtLatestKnown", "installedCSV": NEW}}))
            .resolution_says(UNREFERENCED)
    }

    /// The same objects as files would hold them, where absence proves nothing.
    pub fn gathered(self) -> Cluster {
        Cluster { origin: "gather", ..self }
    }

    pub fn in_all_namespaces(self) -> Cluster {
        Cluster { arguments: Vec::new(), ..self }
    }

    pub fn logs(self, line: &str) -> Cluster {
        self.logged("geo", POD, line, JUST_NOW)
    }

    pub fn logged(mut self, namespace: &str, pod: &str, line: &str, time: &str) -> Cluster {
        self.logs.push(json!({
            "container": {"namespace": namespace, "pod": pod, "name": "manager"},
            "excerpts": [{"text": line, "count": 9, "lastSeen": time, "longestGapSeconds": 30}],
            "tail": [line],
        }));
        self
    }

    fn evidence(&self) -> Value {
        let mut coverage = json!({"served": self.served.iter().cloned().collect::<BTreeMap<_, _>>()});
        if self.origin == "live" {
            let maps = self.documents.iter().filter(|document| document["kind"] == "Map").count();
            coverage["listed"] = LISTED.split(' ').map(|kind| json!({"kind": kind, "namespace": ""})).collect();
            coverage["census"][CRD] = self.census.clone().unwrap_or(json!({"counted": maps}));
        }
        json!({
            "formatVersion": 1, "hasWholeSchemas": true, "origin": self.origin, "now": NOW, "cluster": {"kubernetes": self.kubernetes},
            "coverage": coverage, "reviews": self.reviews, "logs": self.logs, "objects": self.documents,
        })
    }

    /// Every scene doubles as a test that fragments of the same objects confirm nothing.
    pub fn diagnose(&self) -> Report {
        let mut fragments =
            Cluster { origin: "paste", reviews: Vec::new(), served: Vec::new(), kubernetes: "", ..self.clone() };
        fragments.documents.iter_mut().for_each(|document| document["metadata"]["partial"] = true.into());
        let findings = fragments.run().findings;
        let confirmed = findings.iter().filter(|it| it.confidence == Confidence::Confirmed).map(|it| &it.rule);
        let confirmed = confirmed.filter(|rule| !SHOWN_BY_ONE_FIELD.split_whitespace().any(|it| it == *rule));
        assert_eq!(confirmed.collect::<Vec<_>>(), [""; 0], "confirmed from fragments");
        self.run()
    }

    fn run(&self) -> Report {
        let folder = tempfile::tempdir().expect("a folder");
        let path = folder.path().join("upgrade-doctor-evidence.json");
        std::fs::write(&path, self.evidence().to_string()).expect("a writable folder");
        let mut plugin = Command::new(env!("CARGO_BIN_EXE_kubectl-upgrade_doctor"));
        let output = plugin.args(&self.arguments).args(["--cli", "oc", "-o", "json", "-f"]).arg(path).output();
        let output = output.expect("the plugin to start");
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
    }
}
