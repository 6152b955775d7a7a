use serde_json::json;

use crate::cluster::*;
use crate::crds::{DATA_LOSS, unmigrated};
use crate::report::Severity;
use crate::report::rules;

fn same_crd() -> serde_json::Value {
    crd(CRD, "Map", &["v1"], &scale_schema())
}

#[test]
fn a_sound_waiting_plan_is_a_note_that_says_what_was_checked() {
    let report = Cluster::healthy().waiting_for(&[same_crd()]).diagnose();
    report.assert_quiet();
    assert_eq!(rules(&report.findings), ["approval-pending"]);
    assert!(report.findings[0].says(&["Its bundle was checked"]).commands().contains("approved"));
}

#[test]
fn a_waiting_plan_is_held_against_the_cluster() {
    let strict = crd(CRD, "Map", &["v1"], &json!({"properties": {"scale": {"maximum": 1}}}));
    let removed = json!({"apiVersion": "batch/v1beta1", "kind": "CronJob", "metadata": {"name": "sweep"}});
    let demanding =
        json!({"kind": "ClusterServiceVersion", "metadata": {"name": NEW}, "spec": {"minKubeVersion": "1.31.0"}});
    for (cluster, manifest, rule) in [
        (unmigrated(), same_crd(), "crd-stored-version-removed"),
        (Cluster::healthy(), strict, "crd-objects-fail-new-schema"),
        (Cluster::healthy(), removed, "api-removed"),
        (Cluster::healthy(), demanding, "min-kube-version"),
    ] {
        let report = cluster.waiting_for(&[manifest]).diagnose();
        let finding = report.confirmed(rule).says(&["Approving", "will fail"]);
        assert_eq!(finding.severity, Severity::Warning);
        assert!(rules(&finding.symptoms).contains(&"approval-pending"));
    }
}

#[test]
fn no_fix_retries_a_plan_while_another_blocker_needs_a_person() {
    let strict = crd(CRD, "Map", &["v1"], &json!({"required": ["style"]}));
    let report = unmigrated().upgrade_failed(DATA_LOSS, &[strict]).diagnose();
    assert_eq!(report.failures().len(), 2);
    assert!(report.findings.iter().all(|finding| finding.fix.iter().any(|step| step.command.is_none())));
}

#[test]
fn a_cured_plan_needs_only_a_retry() {
    let report = Cluster::healthy().upgrade_failed(DATA_LOSS, &[same_crd()]).diagnose();
    assert_eq!(report.confirmed("install-plan-needs-retry").fix.len(), 1);
}

#[test]
fn an_old_failed_plan_is_history() {
    let failed =
        json!({"spec": {"clusterServiceVersionNames": [OLD]}, "status": {"phase": "Failed", "message": DATA_LOSS}});
    let cluster = unmigrated().with("InstallPlan", "geo/install-old", failed);
    cluster.diagnose().assert_quiet();
    cluster.without("Subscription", "geo/atlas").gathered().diagnose().assert_quiet();
}

#[test]
fn an_unknown_error_is_reported_whole() {
    let error = format!("{}and that was the end", "something nobody has seen ".repeat(60));
    Cluster::healthy().upgrade_failed(&error, &[]).diagnose().only("install-plan-step-failed").says(&[&error]);
}

#[test]
fn a_missing_plan_matters_only_until_its_csv_has_succeeded() {
    Cluster::healthy().without("InstallPlan", "geo/install-atlas").diagnose().assert_quiet();
    let report =
        Cluster::healthy().upgrade_failed(DATA_LOSS, &[]).without("InstallPlan", "geo/install-next").diagnose();
    report.confirmed("install-plan-missing");
}

#[test]
fn a_webhook_with_no_backend_blocks_until_it_has_one() {
    let error = r#"failed calling webhook "check.example.com": no endpoints available for service "policy""#;
    let hook = json!({"webhooks": [{"name": "check.example.com", "clientConfig": {"service": {"namespace": "sea", "name": "policy"}}}]});
    let cluster = (Cluster::healthy().upgrade_failed(error, &[]).with(
        "ValidatingWebhookConfiguration",
        "policy",
        hook,
    ))
    .with("Service", "sea/policy", json!({"spec": {"selector": {"app": "policy"}}}));
    cluster.diagnose().confirmed("admission-webhook-blocking").says(&["none is ready"]);
    let backend =
        json!({"metadata": {"labels": {"app": "policy"}}, "status": {"containerStatuses": [{"ready": true}]}});
    cluster.with("Pod", "sea/policy-1", backend).diagnose().confirmed("install-plan-needs-retry");
}

#[test]
fn a_deleted_csv_is_found_with_no_message() {
    let cluster = Cluster::healthy().without("ClusterServiceVersion", "geo/atlas.v1.0.0");
    cluster.diagnose().confirmed("csv-missing");
    cluster.without("OperatorGroup", "geo/main").gathered().diagnose().assert_quiet();
}

#[test]
fn a_csv_that_cannot_be_deleted_is_given_five_minutes() {
    let deleted = |time| Cluster::healthy().with_csv(OLD, json!({"metadata": {"deletionTimestamp": time}})).diagnose();
    deleted(EARLIER).confirmed("csv-deletion-stuck");
    deleted(JUST_NOW).assert_quiet();
}

#[test]
fn a_replacing_csv_is_stuck_only_without_its_successor() {
    let report =
        Cluster::healthy().csv_says("Replacing", "BeingReplaced", "being replaced by csv: atlas.v2.0.0").diagnose();
    report.confirmed("csv-replacement-stuck");
    let report = Cluster::healthy().upgrade_failed("a step broke", &[]).diagnose();
    assert!(!rules(&report.findings[0].symptoms).contains(&"csv-replacement-stuck"));
}

#[test]
fn an_override_beats_the_operators_own_veto() {
    let held = json!({"status": {"reason": "OperatorConditionNotUpgradeable", "message": "operator is not upgradeable: migrating"}});
    let cluster = (Cluster::healthy().upgrade_failed("", &[]).with_csv(NEW, held))
        .with("InstallPlan", "geo/install-next", json!({"status": {"phase": "Complete"}}))
        .with(
            "OperatorCondition",
            "geo/atlas.v1.0.0",
            json!({"status": {"conditions": [condition("Upgradeable", "False", "", "migrating")]}}),
        );
    cluster.diagnose().confirmed("operator-not-upgradeable");
    let forced = cluster.with(
        "OperatorCondition",
        "geo/atlas.v1.0.0",
        json!({"spec": {"overrides": [condition("Upgradeable", "True", "", "")]}}),
    );
    assert!(!forced.diagnose().failures().contains(&"operator-not-upgradeable"));
}

#[test]
fn a_rejected_certificate_is_a_warning_alone_and_the_cause_of_a_failed_call() {
    let line = "http: TLS handshake error from 10.0.0.7:41822: remote error: tls: bad certificate";
    assert_eq!(
        Cluster::healthy().logs(line).diagnose().only("webhook-certificate-rejected").severity,
        crate::report::Severity::Warning
    );
    Cluster::pasted(line).diagnose().assert_quiet();
    let call = r#"failed calling webhook "check.example.com": Post "https://a.geo.svc": x509: certificate signed by unknown authority"#;
    let report = Cluster::pasted(call).diagnose();
    assert_eq!(
        crate::report::rules(&report.only("admission-webhook-blocking").causes),
        ["webhook-certificate-rejected"]
    );
}

#[test]
fn a_waiting_plan_that_gains_secrets_is_no_plain_approval() {
    let gaining = |resource: &str| {
        let rights = json!([{"serviceAccountName": "atlas", "rules": [{"apiGroups": [""], "resources": [resource], "verbs": ["get"]}]}]);
        let csv = json!({"kind": "ClusterServiceVersion", "metadata": {"name": NEW}, "spec": {"install": {"spec": {"clusterPermissions": rights}}}});
        Cluster::healthy().waiting_for(&[csv]).diagnose().findings.remove(0)
    };
    assert!(
        gaining("secrets").says(&["secrets: get in the whole cluster"]).fix.iter().any(|step| step.command.is_none())
    );
    assert!(gaining("nodes").says(&["nodes: get in the whole cluster"]).fix.iter().all(|step| step.command.is_some()));
}
