use serde_json::json;

use crate::cluster::*;
use crate::report::Severity;
use crate::report::rules;

const WATCH_FAILS: &str = "failed to list *v1beta1.CronJob: the server could not find the requested resource";

#[test]
fn a_removed_api_names_its_release_and_replacement() {
    let mut cluster = Cluster::healthy().logs(WATCH_FAILS);
    cluster.diagnose().confirmed("api-removed").says(&["batch/v1beta1", "1.25", "4.12", "batch/v1."]);
    cluster.served.push(("batch/v1beta1", vec!["CronJob"]));
    cluster.diagnose().assert_quiet();
}

#[test]
fn an_add_on_api_is_missing_rather_than_removed() {
    let error = "GroupVersionKind monitoring.coreos.com/v1, Kind=ServiceMonitor not found on the cluster";
    let mut cluster = Cluster::healthy().upgrade_failed(error, &[]);
    cluster.served = vec![("monitoring.coreos.com/v1", vec![])];
    cluster.diagnose().confirmed("required-api-missing");
    cluster.served = vec![("monitoring.coreos.com/v1", vec!["ServiceMonitor"])];
    cluster.diagnose().confirmed("install-plan-needs-retry");
}

#[test]
fn a_deprecation_matters_only_to_the_clusters_next_upgrade() {
    let warning = "W0101 batch/v1beta1 CronJob is deprecated in v1.21+, unavailable in v1.25+; use batch/v1 CronJob";
    let mut cluster = Cluster::healthy().logged("geo", POD, warning, EARLIER);
    cluster.kubernetes = "v1.24.3";
    cluster.diagnose().assert_quiet();
    let mut cluster = cluster.in_all_namespaces();
    assert_eq!(cluster.diagnose().confirmed("api-removed").says(&["blocks"]).severity, Severity::Warning);
    cluster.kubernetes = "v1.23.3";
    cluster.diagnose().assert_quiet();
}

#[test]
fn the_minimum_version_is_held_against_the_cluster() {
    let message = "CSV version requirement not met: minKubeVersion (1.31.0) > server version (1.29.5)";
    let mut cluster = Cluster::healthy().requires("ClusterServiceVersion", OLD, "PresentNotSatisfied", message);
    cluster.diagnose().confirmed("min-kube-version").says(&["1.31.0"]);
    cluster.kubernetes = "v1.31.2";
    assert!(!cluster.diagnose().failures().contains(&"min-kube-version"));
}

#[test]
fn a_ceiling_blocks_the_next_minor_and_compares_as_numbers() {
    let diagnose = |ceiling: &str, running: &str| {
        let properties = json!({"properties": [{"type": "olm.maxOpenShiftVersion", "value": ceiling}]}).to_string();
        (Cluster::healthy()
            .with_csv(OLD, json!({"metadata": {"annotations": {"operatorframework.io/properties": properties}}})))
        .with("ClusterVersion", "version", json!({"status": {"desired": {"version": running}}}))
        .in_all_namespaces()
        .diagnose()
    };
    diagnose("4.9", "4.9.12").confirmed("max-openshift-version").says(&[OLD]);
    diagnose("4.10", "4.9.12").assert_quiet();
    diagnose("5.0", "4.22.1").assert_quiet();
}

#[test]
fn a_terminating_namespace_names_what_remains() {
    let remaining =
        condition("NamespaceContentRemaining", "True", "", "maps.atlas.example.com has 1 resource instances");
    let with = |phase| {
        Cluster::healthy().with("Namespace", "geo", json!({"status": {"phase": phase, "conditions": [remaining]}}))
    };
    with("Terminating").diagnose().confirmed("namespace-terminating").says(&["1 resource instances"]);
    with("Active").diagnose().assert_quiet();
}

#[test]
fn a_subscription_that_nothing_acts_on_points_at_olm_after_five_minutes() {
    let cluster = Cluster::healthy().uninstalled();
    cluster.clone().with_subscription(json!({"status": {"lastUpdated": JUST_NOW}})).diagnose().assert_in_progress();
    cluster.diagnose().only("olm-not-running");

    let crashing = json!({
        "metadata": {"ownerReferences": [{"kind": "ReplicaSet", "name": "catalog-operator-7f"}]},
        "status": {"containerStatuses": [{"name": "main", "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]},
    });
    let report = cluster.with("Pod", "olm/catalog-operator-7f-q2m8c", crashing).diagnose();
    assert_eq!(rules(&report.confirmed("operator-crash-loop").symptoms), ["olm-not-running"]);
}

#[test]
fn olms_pods_may_be_outside_the_cluster_as_with_a_hosted_control_plane() {
    let hosted =
        Cluster::healthy().with("ClusterVersion", "version", json!({"status": {"desired": {"version": "4.18.3"}}}));
    hosted.clone().in_all_namespaces().diagnose().assert_quiet();
    hosted.uninstalled().diagnose().only("olm-not-running").says(&["hosted control plane, so ask"]);
}

#[test]
fn olms_own_log_speaks_only_for_an_operator_that_is_stuck() {
    let line = r#"sync "geo/install-x7k2p" failed: etcdserver: request is too large"#;
    let with_log = |cluster: Cluster| cluster.logged("olm", "catalog-operator-7f-q2m8c", line, JUST_NOW).diagnose();
    with_log(Cluster::healthy()).assert_quiet();
    with_log(Cluster::healthy().uninstalled()).only("install-plan-too-large");
}

#[test]
fn a_ceiling_without_quotes_is_not_read_as_a_fraction() {
    let properties = r#"{"properties": [{"type": "olm.maxOpenShiftVersion", "value": 4.20}]}"#;
    let annotated = json!({"metadata": {"annotations": {"operatorframework.io/properties": properties}}});
    let on = |running: &str| {
        let version = json!({"status": {"desired": {"version": running}}});
        let cluster = Cluster::healthy().with_csv(OLD, annotated.clone());
        cluster.with("ClusterVersion", "version", version).in_all_namespaces().diagnose()
    };
    on("4.18.3").assert_quiet();
    on("4.20.3").confirmed("max-openshift-version").says(&["is 4.20"]);
}

#[test]
fn a_crd_of_another_group_is_not_taken_for_a_removed_kind_of_the_same_name() {
    let cluster = Cluster::healthy().with_crd(crd("cronjobs.other.example.com", "CronJob", &["v1"], &scale_schema()));
    cluster.logs(WATCH_FAILS).diagnose().confirmed("api-removed").says(&["batch/v1beta1"]);
}

#[test]
fn a_beta_that_was_off_by_default_counts_as_removed_too() {
    let error =
        r#"no matches for kind "ValidatingAdmissionPolicyBinding" in version "admissionregistration.k8s.io/v1beta1""#;
    let mut cluster = Cluster::healthy().logs(error);
    cluster.kubernetes = "v1.34.1";
    cluster.diagnose().confirmed("api-removed");
}

#[test]
fn a_pod_is_olms_only_in_olms_namespace() {
    let crashing = json!({
        "metadata": {"labels": {"app": "catalog-operator"}, "ownerReferences": [{"kind": "ReplicaSet", "name": "catalog-operator-7f"}]},
        "status": {"containerStatuses": [{"name": "main", "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]},
    });
    Cluster::healthy().with("Pod", "geo/catalog-operator-7f-q2m8c", crashing).gathered().diagnose().assert_quiet();
}

#[test]
fn a_change_that_olm_has_yet_to_act_on_is_in_progress() {
    let changed = |manager: &str, time: &str| {
        let writers = json!([{"manager": manager, "time": time}]);
        Cluster::healthy().with_subscription(json!({"metadata": {"managedFields": writers}}))
    };
    changed("kubectl-patch", NOW).diagnose().assert_in_progress();
    crate::resolution::offering(changed("kubectl-patch", JUST_NOW), "atlas", "2.0.0").diagnose().assert_in_progress();
    for settled in [
        changed("kubectl-patch", JUST_NOW),
        changed("olm", NOW),
        crate::resolution::offering(changed("kubectl-patch", NOW), "atlas", "1.0.0"),
    ] {
        assert!(settled.diagnose().findings.is_empty());
    }
}

#[test]
fn a_kind_that_only_openshift_serves_is_no_missing_crd() {
    let error = r#"no matches for kind "Route" in version "route.openshift.io/v1""#;
    Cluster::healthy().logs(error).diagnose().only("required-api-missing");
}

#[test]
fn an_aggregated_api_is_judged_by_its_apiservice() {
    let with_status = |status| {
        let service = json!({"spec": {"service": {"name": "metrics"}}, "status": {"conditions": [condition("Available", status, "", "no endpoints")]}});
        let line = "unable to retrieve the complete list of server APIs: metrics.example.com/v1: stale";
        Cluster::healthy().logs(line).with("APIService", "v1.metrics.example.com", service).diagnose()
    };
    with_status("False").confirmed("required-api-missing");
    with_status("True").assert_quiet();
}

#[test]
fn a_ceiling_goes_with_its_csv() {
    let blocked_by = |csv: &str| {
        let message = format!(
            "ClusterServiceVersions blocking cluster upgrade: geo/{csv} is incompatible with OpenShift minor versions greater than 4.9"
        );
        let status = json!({"status": {"conditions": [condition("Upgradeable", "False", "", &message)]}});
        Cluster::healthy().with("ClusterOperator", "operator-lifecycle-manager", status).in_all_namespaces().diagnose()
    };
    blocked_by(OLD).only("max-openshift-version");
    blocked_by("gone.v1.0.0").assert_quiet();
}
