//! What a repair must not hurt, and what a diagnosis says in the middle of one.

use serde_json::{Value, json};

use crate::cluster::*;
use crate::report::{Risk, Severity, rules};

const LOST_BUNDLE: &str = "error finding unpacked bundle configmap for ref 1f3a";
const SELECTOR: &str = r#"install strategy failed: Deployment.apps "atlas" is invalid: spec.selector: Invalid value: {}: field is immutable"#;

fn generated() -> Value {
    json!({"metadata": {"annotations": {"olm.generated-by": "install-first"}}})
}

#[test]
fn a_dependency_that_names_a_lost_plan_stalls_its_namespace_at_any_age() {
    let fresh = json!({"metadata": {"creationTimestamp": JUST_NOW}});
    let cluster = Cluster::healthy()
        .with_operator("geo", "globe")
        .uninstalled()
        .with_subscription(generated())
        .with_subscription(fresh);
    let report = cluster.diagnose();
    let finding = report.confirmed("install-plan-missing");
    assert!(finding.commands().contains(r#""olm.generated-by":null"#) && finding.affected.len() == 2);
    cluster.with("InstallPlan", "geo/install-first", json!({})).diagnose().assert_quiet();
    Cluster::healthy().with_subscription(generated()).diagnose().assert_quiet();
}

#[test]
fn deleting_a_plan_first_frees_every_dependency_that_refers_to_it() {
    let waiting = json!({"status": {"installPlanRef": {"name": "install-next"}}});
    let failed = json!({"spec": {"approved": true}, "status": {"phase": "Failed", "message": LOST_BUNDLE}});
    let cluster = Cluster::healthy().with_operator("geo", "globe").waiting_for(&[]).with(
        "InstallPlan",
        "geo/install-next",
        failed,
    );
    let cluster = cluster.with("Subscription", "geo/globe", generated());
    let frees = |cluster: &Cluster| {
        cluster.diagnose().findings[0].commands().contains("patch subscriptions.operators.coreos.com globe")
    };
    assert!(!frees(&cluster) && frees(&cluster.with("Subscription", "geo/globe", waiting)));
}

#[test]
fn a_reinstall_that_switches_conversion_off_may_lose_data_if_the_versions_differ() {
    let worst = |old_schema: Value| {
        let mut converted = crd(CRD, "Map", &["v1beta1", "v1"], &scale_schema());
        converted["spec"]["conversion"] = json!({"strategy": "Webhook"});
        converted["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] = old_schema;
        let cluster =
            Cluster::healthy().with_crd(converted).upgrade_failed("", &[]).without("InstallPlan", "geo/install-next");
        let report = cluster.diagnose();
        report.only("install-plan-missing").fix.iter().any(|step| step.risk == Risk::DataLoss)
    };
    assert!(!worst(scale_schema()) && worst(json!({"properties": {"zoom": {"type": "integer"}}})));
}

fn with_new_selector(account: &str) -> Cluster {
    let pod =
        json!({"selector": {"matchLabels": {"name": "new"}}, "template": {"spec": {"serviceAccountName": account}}});
    let strategy =
        json!({"deployments": [{"name": "atlas", "spec": pod}], "permissions": [{"serviceAccountName": "atlas"}]});
    Cluster::healthy()
        .csv_says("Failed", "InstallComponentFailed", SELECTOR)
        .with_csv(OLD, json!({"spec": {"install": {"spec": strategy}}}))
}

#[test]
fn a_deployment_is_deleted_only_if_the_new_pod_has_its_account() {
    let is_scriptable = |account| {
        with_new_selector(account)
            .diagnose()
            .confirmed("deployment-selector-immutable")
            .fix
            .iter()
            .all(|it| it.command.is_some())
    };
    assert!(is_scriptable("atlas") && !is_scriptable("unshipped"));
}

#[test]
fn a_version_whose_pods_are_gone_is_not_said_to_run() {
    let stuck = Cluster::healthy().upgrade_failed("the moon is in the wrong phase", &[]);
    assert_eq!(stuck.diagnose().operators[0].running.as_deref(), Some("1.0.0"));
    let podless = stuck.without("Pod", &format!("geo/{POD}"));
    let unavailable = podless.clone().with("Deployment", "geo/atlas", json!({"status": {"availableReplicas": 0}}));
    for report in [unavailable.diagnose(), podless.without("Deployment", "geo/atlas").diagnose()] {
        assert!(report.operators[0].running.is_none() && !report.findings[0].explanation.contains("still running"));
    }
}

#[test]
fn an_operator_for_all_namespaces_is_only_named_from_a_namespace_with_its_own() {
    let copy =
        json!({"metadata": {"labels": {"olm.copiedFrom": "geo"}}, "status": {"phase": "Failed", "reason": "Copied"}});
    let mut cluster = with_new_selector("atlas").with("ClusterServiceVersion", &format!("sea/{OLD}"), copy);
    cluster.arguments = vec!["sea"];
    cluster.diagnose().confirmed("deployment-selector-immutable");
    let report = cluster.with_group("sea").with_operator("sea", "globe").diagnose();
    report.assert_quiet();
    assert_eq!(report.findings[0].commands(), "oc upgrade-doctor geo");
}

#[test]
fn a_csv_that_a_quota_refused_is_retried_once_there_is_room() {
    let refusal = r#"install strategy failed: deployments.apps "atlas" is forbidden: exceeded quota: budget, requested: count/deployments.apps=1, used: count/deployments.apps=2"#;
    let steps = |hard: &str| {
        let quota =
            json!({"status": {"hard": {"count/deployments.apps": hard}, "used": {"count/deployments.apps": "2"}}});
        let report = Cluster::healthy()
            .csv_says("Failed", "InstallComponentFailedNoRetry", refusal)
            .with("ResourceQuota", "geo/budget", quota)
            .diagnose();
        let finding = report.confirmed("deployment-rejected");
        assert!(finding.commands().contains("DetectedClusterChange"));
        finding.fix.len()
    };
    assert_eq!([steps("3"), steps("2")], [1, 2]);
}

fn failed_job(cluster: Cluster, name: &str, image: &str) -> Cluster {
    let pod = json!({"spec": {"initContainers": [{"name": "pull", "image": image}]}});
    let job = json!({"spec": {"template": pod}, "status": {"conditions": [condition("Failed", "True", "DeadlineExceeded", "")]}});
    cluster.with("Job", &format!("olm/{name}"), job)
}

#[test]
fn only_the_operators_own_unpack_job_is_blamed_and_never_its_config_map() {
    let failure = condition("BundleUnpackFailed", "True", "", "bundle unpacking failed. Reason: DeadlineExceeded");
    let earlier =
        json!({"status": {"bundleLookups": [{"identifier": OLD, "path": "example:5000/maps/os-index@sha256:1f"}]}});
    let cluster = Cluster::healthy().with_subscription(json!({"status": {"conditions": [failure]}})).with(
        "InstallPlan",
        "geo/install-atlas",
        earlier,
    );
    assert!(cluster.diagnose().confirmed("bundle-unpack-failed").commands().starts_with("oc annotate"));

    let cluster = failed_job(cluster, "stranger", "example/atlas-metrics-bundle:1");
    assert!(!cluster.diagnose().only("bundle-unpack-failed").commands().contains("delete"));

    let event = json!({"type": "Warning", "reason": "FailedCreate", "involvedObject": {"kind": "Job", "name": "own"},
        "message": r#"Error creating: pods "own-x7k2p" is forbidden: exceeded quota: freeze, requested: pods=1, used: pods=0"#});
    let cluster = failed_job(cluster, "own", "example:5000/maps/os-index:2").with("Event", "olm/e1", event);
    let report = cluster.diagnose();
    let finding = report.confirmed("bundle-unpack-failed");
    assert!(finding.fix.len() == 2 && finding.commands().starts_with("oc delete job own -n olm"), "{finding:#?}");
    let frozen = cluster.with("ResourceQuota", "olm/freeze", json!({"status": {"hard": {"pods": "0"}}})).diagnose();
    assert_eq!(rules(&frozen.findings[0].causes), ["pod-creation-refused"]);
}

#[test]
fn a_format_error_is_over_only_if_the_value_is_known_to_pass() {
    let rule = |format: &str, value: &str| {
        let new = crd(CRD, "Map", &["v1"], &json!({"properties": {"due": {"type": "string", "format": format}}}));
        let error = format!(
            r#"error validating existing CRs against new CRD's schema for "{CRD}": error validating atlas.example.com/v1, Kind=Map "geo/world": updated validation is too restrictive: [].spec.due: must be of type {format}"#
        );
        let cluster =
            Cluster::healthy().upgrade_failed(&error, &[new]).with("Map", "geo/world", json!({"spec": {"due": value}}));
        cluster.diagnose().findings[0].rule.clone()
    };
    assert_eq!(rule("date", "2031-04-01"), "install-plan-needs-retry");
    assert_eq!([rule("date", "soon"), rule("isbn", "0321751043")], ["crd-objects-fail-new-schema"; 2]);
}

#[test]
fn the_outgoing_pod_gets_no_grant_for_a_migration_that_is_done() {
    let denial = |resource: &str, group: &str| {
        format!(
            r#""{CRD}" is forbidden: User "system:serviceaccount:geo:atlas" cannot get resource "{resource}" in API group "{group}" at the cluster scope"#
        )
    };
    let cured = format!(r#"risk of data loss updating "{CRD}": new CRD removes version v1beta1"#);
    let cluster = Cluster::healthy()
        .upgrade_failed(&cured, &[])
        .logs(&denial("customresourcedefinitions", "apiextensions.k8s.io"));
    let report = cluster.clone().logs(&denial("storageversionmigrations", "migration.k8s.io")).diagnose();
    report.confirmed("install-plan-needs-retry").says(&["all that is left"]);
    assert!(report.findings.iter().all(|finding| !finding.commands().contains("create clusterrole")));
    assert!(cluster.logs(&denial("nodes", "")).diagnose().failures().contains(&"rbac-forbidden"));
}

#[test]
fn a_deletion_that_a_script_has_yet_to_make_good_is_a_failure() {
    let marked = |uid: &str, object: &str| {
        let mark = json!({format!("upgrade-doctor/unfinished.{uid}"): format!("{object} /srv/backups/1")});
        Cluster::healthy().with("Namespace", "geo", json!({"metadata": {"annotations": mark}}))
    };
    let crd = format!("crd/{CRD}");
    marked("of-the-old-crd", &crd)
        .diagnose()
        .confirmed("repair-unfinished")
        .says(&["/srv/backups/1", "not yet restored"]);
    marked(&format!("uid-{CRD}"), &crd).diagnose().assert_quiet();

    let cluster = marked("of-the-old-one", "subscriptions.operators.coreos.com/atlas");
    cluster.diagnose().assert_quiet();
    assert_eq!(
        cluster.without("Subscription", "geo/atlas").diagnose().confirmed("repair-unfinished").severity,
        Severity::Error
    );
}
