//! A small cluster for tests: the operator `atlas` 1.0.0, healthy, in the namespace `geo`.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::diagnose::{Options, diagnose};
use crate::fix::Client;
use crate::report::Report;
use crate::rules::RuleTable;
use crate::scope::Scope;
use crate::snapshot::access::AccessReview;
use crate::snapshot::coverage::Census;
use crate::snapshot::log::{ContainerRef, Excerpt, Log};
use crate::snapshot::{Kind, Origin, Snapshot};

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

static TABLE: LazyLock<RuleTable> = LazyLock::new(RuleTable::built_in);

#[derive(Clone)]
pub struct Cluster {
    documents: Vec<Value>,
    logs: Vec<Log>,
    pub reviews: Vec<AccessReview>,
    pub census: Option<Census>,
    pub served: Vec<(&'static str, Vec<&'static str>)>,
    pub kubernetes: &'static str,
    origin: Origin,
    pub scope: Scope,
}

/// A CRD with these versions, of which the last is the storage version.
pub fn crd(name: &str, kind: &str, versions: &[&str], spec_schema: &Value) -> Value {
    let (plural, group) = name.split_once('.').unwrap();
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
            origin: Origin::Live,
            scope: Scope { namespace: Some("geo".to_owned()), operators: Vec::new() },
        }
    }

    pub fn pasted(text: &str) -> Cluster {
        let log = Log { excerpts: vec![Excerpt { text: text.to_owned(), ..Excerpt::default() }], ..Log::default() };
        Cluster { logs: vec![log], origin: Origin::Paste, scope: Scope::default(), ..Cluster::empty() }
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
        self.documents.remove(self.position(kind, path).unwrap());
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
        let name = crd["metadata"]["name"].as_str().unwrap().to_owned();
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
        Cluster { origin: Origin::Gather, ..self }
    }

    pub fn in_all_namespaces(self) -> Cluster {
        Cluster { scope: Scope::default(), ..self }
    }

    pub fn logs(self, line: &str) -> Cluster {
        self.logged("geo", POD, line, JUST_NOW)
    }

    pub fn logged(mut self, namespace: &str, pod: &str, line: &str, time: &str) -> Cluster {
        let container =
            ContainerRef { namespace: namespace.into(), pod: pod.into(), name: "manager".into(), previous: false };
        let excerpt =
            Excerpt { text: line.to_owned(), count: 9, last_seen: time.parse().ok(), longest_gap_seconds: 30 };
        self.logs.push(Log {
            container: Some(container),
            excerpts: vec![excerpt],
            tail: vec![line.to_owned()],
            ..Log::default()
        });
        self
    }

    pub fn diagnose(&self) -> Report {
        let mut snapshot = Snapshot { origin: self.origin, now: NOW.parse().ok(), ..Snapshot::default() };
        (snapshot.logs, snapshot.reviews) = (self.logs.clone(), self.reviews.clone());
        snapshot.cluster.kubernetes = Some(self.kubernetes.to_owned());
        for document in self.documents.iter().cloned() {
            match Kind::of(None, document["kind"].as_str().unwrap()) {
                Some(kind) => snapshot.objects.insert_document(kind, document).unwrap(),
                None => snapshot.objects.insert_custom(document).unwrap(),
            }
        }
        let coverage = &mut snapshot.coverage;
        if self.origin == Origin::Live {
            Kind::ALL.iter().for_each(|kind| coverage.mark_listed(kind.name(), ""));
            let maps = self.documents.iter().filter(|document| document["kind"] == "Map").count();
            coverage.census.insert(CRD.to_owned(), self.census.clone().unwrap_or(Census::Counted(maps)));
        }
        coverage.served.extend(
            self.served.iter().map(|(api, kinds)| (api.to_string(), kinds.iter().map(|it| it.to_string()).collect())),
        );
        let client = Client { program: "oc".to_owned(), flags: Vec::new() };
        diagnose(&snapshot, &TABLE, &Options { scope: &self.scope, ignored: &[], client: &client })
    }
}
