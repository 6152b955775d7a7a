use serde_json::json;

use crate::cluster::*;
use crate::report::rules;

const UNREACHABLE: &str = "error using catalogsource olm/maps: failed to list bundles: rpc error: code = Unavailable";

fn disconnected(cluster: Cluster) -> Cluster {
    cluster.with(
        "CatalogSource",
        "olm/maps",
        json!({"status": {"connectionState": {"lastObservedState": "TRANSIENT_FAILURE"}}}),
    )
}

#[test]
fn a_dead_catalog_is_one_finding_for_all_that_it_blocks() {
    let stamped = json!({"status": {"conditions": [condition("ResolutionFailed", "True", "", UNREACHABLE)]}});
    let mut cluster = Cluster::healthy().resolution_says(UNREACHABLE).in_all_namespaces();
    for namespace in ["north", "south"] {
        cluster = cluster.with_group(namespace).with_operator(namespace, "globe").with(
            "Subscription",
            &format!("{namespace}/globe"),
            stamped.clone(),
        );
    }
    cluster.diagnose().assert_quiet();
    assert_eq!(disconnected(cluster).diagnose().confirmed("catalog-unreachable").affected.len(), 3);
}

#[test]
fn the_catalogs_pod_is_the_cause_and_the_operators_pod_is_not() {
    let pulling = json!({"name": "registry", "state": {"waiting": {"reason": "ImagePullBackOff"}}});
    let pod =
        json!({"metadata": {"labels": {"olm.catalogSource": "maps"}}, "status": {"containerStatuses": [pulling]}});
    let cluster = disconnected(Cluster::healthy().resolution_says(UNREACHABLE)).with("Pod", "olm/maps-q2m8c", pod);
    assert_eq!(rules(&cluster.diagnose().confirmed("catalog-unreachable").causes), ["image-pull-failed"]);
    let both = cluster.with_container(json!({"state": {"waiting": {"reason": "CrashLoopBackOff"}}})).diagnose();
    assert_eq!(both.failures().len(), 2);
}

#[test]
fn a_catalog_in_another_namespace_cannot_be_seen() {
    let message = "no operators found from catalog private in namespace sea referenced by subscription atlas";
    Cluster::healthy().resolution_says(message).diagnose().assert_quiet();
    let cluster = Cluster::healthy()
        .resolution_says(message)
        .with_subscription(json!({"spec": {"source": "private", "sourceNamespace": "sea"}}));
    cluster.diagnose().confirmed("catalog-missing").says(&["can see are olm/maps"]);
    cluster
        .with("CatalogSource", "sea/private", json!({}))
        .diagnose()
        .confirmed("catalog-missing")
        .says(&["which geo cannot see"]);
}

#[test]
fn an_invalid_spec_is_read_from_the_catalog() {
    let invalid = json!({"status": {"reason": "SpecInvalidError", "message": "unknown sourcetype: ftp"}});
    Cluster::healthy().with("CatalogSource", "olm/maps", invalid.clone()).diagnose().confirmed("catalog-spec-invalid");
    Cluster::healthy().with("CatalogSource", "sea/private", invalid).diagnose().assert_quiet();
}

#[test]
fn unpacking_is_judged_by_its_job() {
    let unpacking =
        json!({"status": {"conditions": [condition("BundleUnpacking", "True", "UnpackingInProgress", "")]}});
    let cluster = Cluster::healthy().with_subscription(unpacking);
    cluster.diagnose().assert_quiet();

    let pull = json!({"name": "pull", "image": "example/atlas-bundle:2"});
    let job = json!({"metadata": {"creationTimestamp": JUST_NOW}, "spec": {"template": {"spec": {"initContainers": [pull]}}}});
    let cluster = cluster.with("Job", "olm/1f3a", job);
    cluster.diagnose().assert_in_progress();

    let event = json!({"type": "Warning", "involvedObject": {"kind": "Pod", "name": "1f3a-q2m8c"}, "message": "Failed to pull image \"example/atlas-bundle:2\": unauthorized"});
    let report = cluster.with("Event", "olm/e1", event).diagnose();
    assert_eq!(rules(&report.confirmed("bundle-unpack-failed").says(&["unauthorized"]).causes), ["image-pull-failed"]);
}

#[test]
fn a_waiting_plan_whose_bundle_is_gone_is_not_to_be_approved() {
    let pointer = json!({"kind": "ConfigMap", "name": "1f3a", "namespace": "olm"}).to_string();
    let steps = json!({"status": {"plan": [{"resolving": NEW, "resource": {"kind": "Role", "manifest": pointer}}]}});
    let cluster = Cluster::healthy().waiting_for(&[]).with("InstallPlan", "geo/install-next", steps);
    assert!(!cluster.diagnose().confirmed("bundle-configmap-missing").commands().contains("approved"));
    cluster.with("ConfigMap", "olm/1f3a", json!({})).diagnose().assert_quiet();
}
