//! What a run asks of the API server, as the server's audit log tells it, and what it makes of fewer permissions.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::run::Run;
use crate::scenes;
use crate::support::objects::Installation;
use crate::support::{AuditEvent, Cluster, User};

/// A verb, an API group and a resource.
type Permission = [String; 3];

/// Installs an operator with so much wrong that every kind of read is called for.
fn install_wreck(cluster: &Cluster, name: &str) {
    let mut operator = Installation::healthy(name);
    operator.catalog["status"]["connectionState"]["lastObservedState"] = "TRANSIENT_FAILURE".into();
    operator.plan["status"]["phase"] = "Failed".into();
    operator.plan["status"]["message"] = format!("failed calling webhook \"{name}.example.com\": refused").into();
    let bundle = json!({"kind": "ConfigMap", "name": "bundle", "namespace": name});
    operator.plan["status"]["plan"][0]["resource"]["manifest"] = bundle.to_string().into();
    operator.csv["status"]["phase"] = "Pending".into();
    let mut older = operator.csv.clone();
    (older["metadata"]["name"], operator.csv["spec"]["replaces"]) = ("older".into(), "older".into());
    operator.csv["status"]["reason"] = "RequirementsNotMet".into();
    operator.csv["status"]["message"] = "operator is not upgradeable: it is migrating".into();
    operator.csv["status"]["requirementStatus"] = json!([
        {"kind": "APIService", "name": "v1.metrics.example.com", "status": "NotPresent"},
        {"kind": "ServiceAccount", "name": "gone", "status": "NotPresent"},
    ]);
    let unresolved = format!("no operators found in package {name} in the catalog referenced by subscription {name}");
    operator.subscription["status"]["conditions"] = json!([
        {"type": "BundleUnpacking", "status": "True"},
        {"type": "ResolutionFailed", "status": "True", "message": unresolved},
    ]);
    let refusal =
        "pods \"second\" is forbidden: exceeded quota: small, requested: pods=1, used: pods=1, limited: pods=1";
    operator.deployment["status"] = json!({"conditions": [{"type": "ReplicaFailure", "status": "True", "reason": "FailedCreate", "message": refusal}]});
    operator.create(&cluster.api);
    cluster.api.create(&older);
    cluster.api.create(&json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": name},
        "webhooks": [{
            "name": format!("{name}.example.com"),
            "clientConfig": {"service": {"namespace": name, "name": "gone"}},
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
        }],
    }));
    let forged = scenes::stored_version_error("../../../../api/v1/secrets");
    let genuine = scenes::stored_version_error(&format!("widgets.{name}.example.com"));
    scenes::log(cluster, name, &[scenes::denial(name), forged, genuine].join("\n"));
}

/// Diagnoses the operator by its namespace, cluster-wide, and under a mistyped name.
fn run_every_way(cluster: &Cluster, user: &User, name: &str) -> [Run; 3] {
    let ways = [vec![name], vec!["-A", "--operator", name], vec!["mistyped"]];
    ways.map(|arguments| Run::of(cluster.plugin().env("KUBECONFIG", &user.kubeconfig).args(arguments)))
}

fn permission_for(request: &AuditEvent) -> Permission {
    let resource = format!("{}/{}", request.object.resource, request.object.subresource);
    [request.verb.as_str(), &request.object.api_group, resource.trim_end_matches('/')].map(str::to_owned)
}

fn permissions_in(rules: &Value) -> BTreeSet<Permission> {
    let words = |list: &Value| serde_json::from_value::<Vec<String>>(list.clone()).expect("a list of words");
    let mut permissions = BTreeSet::new();
    for rule in rules.as_array().expect("rules") {
        for (verb, group) in words(&rule["verbs"]).iter().zip(words(&rule["apiGroups"]).iter().cycle()) {
            permissions.extend(words(&rule["resources"]).into_iter().map(|it| [verb.clone(), group.clone(), it]));
        }
    }
    permissions
}

#[test]
fn a_run_that_may_do_anything_sends_only_reads_and_access_reviews_and_reads_no_secret() {
    let Some(cluster) = Cluster::shared() else { return };
    install_wreck(cluster, "audited");
    let user = cluster.user("almighty");
    user.grant(None, &json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]));
    run_every_way(cluster, &user, "audited");

    let requests = user.requests();
    let is_review = |request: &&AuditEvent| request.object.resource.ends_with("subjectaccessreviews");
    assert!(
        requests.iter().any(|request| request.object.subresource == "log") && requests.iter().any(|it| is_review(&it))
    );
    for request in requests.iter().filter(|request| !is_review(request)) {
        assert!(["get", "list"].contains(&request.verb.as_str()) && !request.uri.contains("secrets"), "{request:?}");
        assert!(!["/api", "/apis"].contains(&request.uri.as_str()), "full discovery: {request:?}");
    }
}

#[test]
fn the_published_role_has_all_that_a_run_needs_and_nothing_more() {
    let Some(cluster) = Cluster::shared() else { return };
    install_wreck(cluster, "least");
    let role = cluster.api.create(&yaml_serde::from_str(include_str!("../../deploy/clusterrole.yaml")).unwrap());
    let user = cluster.user("least");
    user.grant(None, &role["rules"]);

    for run in &run_every_way(cluster, &user, "least")[..2] {
        assert_eq!(
            (run.status, run.unchecked()),
            (Some(1), vec!["objects of widgets.least.example.com: forbidden".into()])
        );
    }
    let catalog = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&catalog, r#"{"schema": "olm.package", "name": "other"}"#).unwrap();
    let planning = ["least", "--to-openshift", "4.30", "--pull", "--catalog"];
    Run::of(cluster.plugin().env("KUBECONFIG", &user.kubeconfig).args(planning).arg(catalog.path()));
    // Anyone may ask what they may do themselves.
    let is_for_known_kind =
        |it: &&AuditEvent| !["", "widgets", "selfsubjectaccessreviews"].contains(&it.object.resource.as_str());
    let used: BTreeSet<_> = user.requests().iter().filter(is_for_known_kind).map(permission_for).collect();
    let granted = permissions_in(&role["rules"]);
    assert_eq!(used.symmetric_difference(&granted).collect::<Vec<_>>(), Vec::<&Permission>::new());
}

#[test]
fn the_admin_of_one_namespace_gets_a_diagnosis_and_is_told_what_it_lacks() {
    let Some(cluster) = Cluster::shared() else { return };
    scenes::healthy(cluster, "team");
    cluster.api.create(&scenes::custom("team", "v1", "Widget", "ours"));
    let user = cluster.user("team-admin");
    user.grant(Some("team"), &json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]));
    let run = |scope| Run::of(cluster.plugin().env("KUBECONFIG", &user.kubeconfig).arg(scope));

    let healthy = run("team");
    assert_eq!((healthy.status, healthy.collected("Widget")), (Some(0), vec!["ours"]));
    // ClusterVersions are forbidden too, but this cluster has no such kind.
    let expected = [
        "CRD widgets.team.example.com: forbidden",
        "CatalogSources in olm, openshift-marketplace: forbidden",
        "ClusterCatalogs: forbidden",
        "ClusterExtensions: forbidden",
    ];
    assert_eq!(healthy.unchecked(), expected);
    run("default").assert_refused(&["forbidden", "\"default\"", "ask an admin"]);
    run("-A").assert_refused(&["forbidden", "name one namespace"]);

    scenes::log(cluster, "team", &scenes::denial("team"));
    assert_eq!(run("team").findings(), ["rbac-forbidden confirmed"]);
}
