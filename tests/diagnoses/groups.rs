use serde_json::json;

use crate::cluster::*;
use crate::report::Confidence;

#[test]
fn a_missing_group_is_found_with_no_message_but_is_only_likely_in_files() {
    let seen = json!({"status": {"conditions": [condition("CatalogSourcesUnhealthy", "False", "", "")]}});
    let cluster = Cluster::healthy().uninstalled().with_subscription(seen).without("OperatorGroup", "geo/main");
    cluster.diagnose().confirmed("operator-group-missing").says(&["a guess"]);
    assert_eq!(cluster.clone().gathered().diagnose().only("operator-group-missing").confidence, Confidence::Likely);
    let beside_one_that_runs = cluster.with_operator("geo", "globe").gathered().diagnose();
    assert!(!beside_one_that_runs.failures().contains(&"operator-group-missing"));
    Cluster::healthy().without("OperatorGroup", "geo/main").gathered().diagnose().assert_quiet();
}

#[test]
fn the_group_that_the_deployments_name_is_kept_even_if_it_is_newer() {
    let older = json!({"metadata": {"creationTimestamp": "2020-01-01T00:00:00Z"}});
    let commands = Cluster::healthy()
        .with("OperatorGroup", "geo/extra", older)
        .diagnose()
        .confirmed("operator-group-multiple")
        .commands();
    assert!(commands.contains("delete operatorgroup extra") && !commands.contains("delete operatorgroup main"));
    Cluster::healthy().resolution_says("expected 1 OperatorGroup in the namespace, found 2").diagnose().assert_quiet();
}

#[test]
fn only_a_group_that_overlaps_is_blamed() {
    let with_rival = |targets: &[&str]| {
        let rival = json!({"metadata": {"annotations": {"olm.providedAPIs": "Map.v1.atlas.example.com"}}, "status": {"namespaces": targets}});
        let cluster = Cluster::healthy().csv_says(
            "Failed",
            "InterOperatorGroupOwnerConflict",
            "intersecting operatorgroups provide the same apis",
        );
        cluster.with("OperatorGroup", "sea/rival", rival).diagnose()
    };
    with_rival(&[""]).confirmed("operator-group-intersecting").says(&["sea/rival"]);
    assert_eq!(with_rival(&["sea"]).only("operator-group-intersecting").confidence, Confidence::Likely);
}

#[test]
fn static_apis_are_compared_with_the_csvs() {
    let cluster =
        Cluster::healthy().csv_says("Failed", "", "static provided api operatorgroup cannot be modified by these apis");
    assert!(!cluster.diagnose().failures().contains(&"operator-group-static-apis"));
    let report = cluster.with("OperatorGroup", "geo/main", json!({"spec": {"staticProvidedAPIs": true}})).diagnose();
    report.confirmed("operator-group-static-apis").says(&["Map.v1.atlas.example.com"]);
}

#[test]
fn a_selector_that_matches_nothing_is_found() {
    let selecting = |namespaces: &[&str]| json!({"spec": {"selector": {"matchLabels": {"team": "geo"}}}, "status": {"namespaces": namespaces}});
    Cluster::healthy()
        .with("OperatorGroup", "geo/main", selecting(&[]))
        .diagnose()
        .confirmed("operator-group-no-targets");
    Cluster::healthy().with("OperatorGroup", "geo/main", selecting(&["geo"])).diagnose().assert_quiet();
}

#[test]
fn an_unpack_timeout_must_be_a_go_duration() {
    let with = |value| {
        let annotated = json!({"metadata": {"annotations": {"operatorframework.io/bundle-unpack-timeout": value}}});
        Cluster::healthy().with("OperatorGroup", "geo/main", annotated).diagnose()
    };
    with("10").confirmed("operator-group-bad-annotation");
    with("1h30m").assert_quiet();
}

#[test]
fn a_group_is_widened_only_if_every_operator_in_it_agrees() {
    let modes = |mode| json!({"spec": {"installModes": [{"type": mode, "supported": true}]}});
    let message = "OwnNamespace InstallModeType not supported, cannot configure to watch own namespace";
    let cluster = Cluster::healthy().with_csv(OLD, modes("AllNamespaces")).csv_says(
        "Failed",
        "UnsupportedOperatorGroup",
        message,
    );
    assert!(cluster.diagnose().confirmed("install-mode-unsupported").commands().contains("targetNamespaces"));
    let shared = cluster.with_operator("geo", "globe").with_csv("globe.v1.0.0", modes("OwnNamespace"));
    assert_eq!(shared.diagnose().confirmed("install-mode-unsupported").commands(), "");
}

#[test]
fn a_group_is_created_only_where_there_is_none() {
    let report = Cluster::healthy().uninstalled().without("OperatorGroup", "geo/main").diagnose();
    let commands = report.only("operator-group-missing").commands();
    assert!(
        commands.starts_with(r#"groups=$(oc get operatorgroups -n geo -o name) && test -z "$groups" && "#),
        "{commands}"
    );
}
