use serde_json::{Value, json};

use crate::cluster::*;
use crate::report::Severity;
use crate::report::rules;

const WAITING: &str = "installing: waiting for deployment atlas to become ready";

pub fn installing(since: &str) -> Cluster {
    (Cluster::healthy().csv_says("Installing", "InstallWaiting", WAITING))
        .with_csv(OLD, json!({"metadata": {"creationTimestamp": since}}))
        .with("Deployment", "geo/atlas", json!({"status": {"availableReplicas": 0}}))
        .with_container(json!({"state": {"running": {}}}))
}

pub fn crashing(reason: &str) -> Value {
    let exit = json!({"terminated": {"reason": reason, "exitCode": 137, "finishedAt": JUST_NOW}});
    json!({"restartCount": 5, "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": exit})
}

#[test]
fn an_install_is_in_progress_for_five_minutes_unless_a_cause_is_known() {
    installing(JUST_NOW).diagnose().assert_in_progress();
    installing(EARLIER).diagnose().confirmed("deployment-not-ready");
    let pulling = json!({"state": {"waiting": {"reason": "ErrImagePull", "message": "manifest unknown"}}});
    installing(JUST_NOW)
        .with_container(pulling)
        .diagnose()
        .confirmed("image-pull-failed")
        .says(&["example/manager:1", "manifest unknown"]);
}

#[test]
fn a_csv_that_no_rule_knows_is_still_reported() {
    Cluster::healthy()
        .csv_says("Failed", "Novel", "the moon is wrong")
        .diagnose()
        .only("csv-failed")
        .says(&["Novel", "the moon is wrong"]);
    let young = json!({"metadata": {"creationTimestamp": JUST_NOW}});
    Cluster::healthy().csv_says("Pending", "Novel", "").with_csv(OLD, young).diagnose().assert_in_progress();
}

#[test]
fn a_crash_loop_quotes_its_last_words_and_old_restarts_are_no_loop() {
    let report = installing(EARLIER).with_container(crashing("Error")).logs("panic: REGION is not set").diagnose();
    report.confirmed("operator-crash-loop").says(&["REGION is not set"]);
    let exit = json!({"terminated": {"reason": "OOMKilled", "exitCode": 137, "finishedAt": LONG_AGO}});
    let recovered = json!({"ready": true, "restartCount": 40, "state": {"running": {}}, "lastState": exit});
    Cluster::healthy().with_container(recovered).diagnose().assert_quiet();
}

#[test]
fn an_oom_kill_explains_the_loop_and_proposes_four_times_the_limit() {
    let report = installing(EARLIER).with_container(crashing("OOMKilled")).diagnose();
    let finding = report.confirmed("operator-oom-killed").says(&["128Mi", "a guess"]);
    assert!(rules(&finding.symptoms).contains(&"operator-crash-loop") && finding.commands().contains("512Mi"));
}

#[test]
fn a_missing_secret_is_told_by_events() {
    let creating = installing(EARLIER).with_container(json!({"state": {"waiting": {"reason": "ContainerCreating"}}}));
    creating.diagnose().only("deployment-not-ready");
    let message = r#"MountVolume.SetUp failed for volume "tls" : secret "atlas-tls" not found"#;
    let event = json!({"type": "Warning", "reason": "FailedMount", "involvedObject": {"kind": "Pod", "name": POD}, "message": message});
    creating
        .with("Event", "geo/e1", event)
        .diagnose()
        .confirmed("container-config-error")
        .says(&[": atlas-tls is missing"]);
}

#[test]
fn an_unschedulable_pod_points_at_the_subscriptions_selector() {
    let refusal = condition("PodScheduled", "False", "Unschedulable", "0/3 nodes are available: 3 didn't match");
    let cluster =
        installing(JUST_NOW).with("Pod", "geo/atlas-5d9c-x7k2p", json!({"status": {"conditions": [refusal]}}));
    let report = cluster.with_subscription(json!({"spec": {"config": {"nodeSelector": {"zone": "moon"}}}})).diagnose();
    report.confirmed("pod-unschedulable").says(&["zone=moon"]);
}

#[test]
fn a_refused_pod_shows_the_quota_until_the_rollout_ends() {
    let refusal =
        condition("ReplicaFailure", "True", "FailedCreate", r#"pods "atlas-1" is forbidden: exceeded quota: budget"#);
    let refused = |cluster: Cluster| {
        let quota = json!({"status": {"hard": {"pods": "1"}, "used": {"pods": "1"}}});
        cluster
            .with("Deployment", "geo/atlas", json!({"status": {"conditions": [refusal]}}))
            .with("ResourceQuota", "geo/budget", quota)
            .diagnose()
    };
    refused(installing(JUST_NOW)).confirmed("pod-creation-refused").says(&["pods 1 of 1"]);
    refused(Cluster::healthy()).assert_quiet();
}

#[test]
fn an_error_in_the_history_counts_until_the_csv_gets_past_it() {
    let error = r#"install strategy failed: Deployment.apps "atlas" is invalid: spec.selector: Invalid value: {}: field is immutable"#;
    let failed = json!({"phase": "Failed", "reason": "InstallComponentFailed", "message": error});
    let with_history = |history: Value| {
        (Cluster::healthy()
            .csv_says("InstallReady", "AllRequirementsMet", "")
            .with_csv(OLD, json!({"status": {"conditions": history}})))
        .with("Deployment", "geo/atlas", json!({"spec": {"selector": {"matchLabels": {"tier": "old"}}}}))
        .diagnose()
    };
    with_history(json!([failed])).confirmed("deployment-selector-immutable").says(&["tier=old"]);
    let installed = json!({"phase": "Installing", "reason": "InstallSucceeded"});
    assert!(!with_history(json!([failed, installed])).failures().contains(&"deployment-selector-immutable"));
}

#[test]
fn drift_takes_three_reinstalls() {
    let reinstalls = |times| {
        let message = "installing: deployment changed old hash=a, new hash=b";
        let entry = json!({"phase": "InstallReady", "reason": "ComponentUnhealthy", "message": message, "lastTransitionTime": JUST_NOW});
        (Cluster::healthy().with_csv(OLD, json!({"status": {"conditions": vec![entry; times]}})))
            .with(
                "Deployment",
                "geo/atlas",
                json!({"metadata": {"managedFields": [{"manager": "olm"}, {"manager": "injector"}]}}),
            )
            .diagnose()
    };
    reinstalls(3).confirmed("deployment-spec-drift").says(&["written by injector"]);
    reinstalls(1).assert_quiet();
}

#[test]
fn webhooks_and_api_services_are_not_installed_at_first() {
    for (message, rule) in
        [("webhooks not installed", "webhook-install-failed"), ("apiServices not installed", "api-service-unhealthy")]
    {
        installing(JUST_NOW).csv_says("Installing", "InstallWaiting", message).diagnose().assert_in_progress();
        installing(EARLIER).csv_says("Installing", "InstallWaiting", message).diagnose().only(rule);
    }
}

#[test]
fn an_operand_warns_only_if_it_failed_after_the_upgrade() {
    let cluster = Cluster::healthy().with(
        "Map",
        "geo/world",
        json!({"status": {"conditions": [condition("Ready", "False", "", "no tiles")]}}),
    );
    assert_eq!(cluster.diagnose().only("operand-not-ready").says(&["no tiles"]).severity, Severity::Warning);
    cluster.with_csv(OLD, json!({"metadata": {"creationTimestamp": JUST_NOW}})).diagnose().assert_quiet();
}

#[test]
fn the_kueue_migration_starts_from_the_step_reached() {
    let at = |state: &str, message: &str| {
        let cluster = json!({
            "apiVersion": "datasciencecluster.opendatahub.io/v1",
            "spec": {"components": {"kueue": {"managementState": state}}},
        });
        Cluster::healthy().with("DataScienceCluster", "main", cluster).logs(message)
    };
    let conflict = "Kueue operator already installed, uninstall it or change kueue component state to Unmanaged";
    let installed =
        |cluster: Cluster| cluster.with_group("queues").with_operator("queues", "kueue-operator").diagnose();
    let commands = installed(at("Managed", conflict)).confirmed("kueue-management-state").commands();
    assert!(commands.find("Removed").unwrap() < commands.find("Unmanaged").unwrap());
    assert!(!installed(at("Removed", conflict)).findings[0].commands().contains("Removed"));
    installed(at("Unmanaged", conflict)).assert_quiet();
    let absent = "Kueue operator not installed, install it or change kueue component state to Removed";
    at("Unmanaged", absent).diagnose().confirmed("kueue-management-state").says(&["Install Red Hat build of Kueue"]);
}

#[test]
fn a_timeout_is_explained_by_what_was_waited_for() {
    let waited = json!({"phase": "Installing", "reason": "InstallWaiting", "message": "apiServices not installed"});
    let timed_out = installing(EARLIER).csv_says("Failed", "InstallCheckFailed", "install timeout");
    timed_out.diagnose().only("deployment-not-ready");
    timed_out.with_csv(OLD, json!({"status": {"conditions": [waited]}})).diagnose().only("api-service-unhealthy");
}

#[test]
fn a_kill_whose_age_cannot_be_told_is_a_warning() {
    let killed = json!({"ready": true, "lastState": {"terminated": {"reason": "OOMKilled"}}});
    let report = Cluster::healthy().with_container(killed).diagnose();
    assert_eq!(report.only("operator-oom-killed").severity, Severity::Warning);
}

#[test]
fn a_refused_selector_is_over_once_the_deployment_is_gone() {
    let refusal = r#"install strategy failed: Deployment.apps "atlas" is invalid: spec.selector: Invalid value: {}: field is immutable"#;
    let cluster = Cluster::healthy().csv_says("Failed", "InstallComponentFailed", refusal);
    for cluster in [cluster.clone(), cluster.without("Deployment", "geo/atlas")] {
        assert!(!cluster.diagnose().failures().contains(&"deployment-selector-immutable"));
    }
}

#[test]
fn a_pod_without_its_account_gets_no_advice_on_quotas() {
    let refusal = r#"pods "atlas-5d9c-" is forbidden: error looking up service account geo/helper: serviceaccount "helper" not found"#;
    let status =
        json!({"availableReplicas": 0, "conditions": [condition("ReplicaFailure", "True", "FailedCreate", refusal)]});
    let report = Cluster::healthy()
        .without("Pod", &format!("geo/{POD}"))
        .with("Deployment", "geo/atlas", json!({"status": status}))
        .diagnose();
    let fix = &report.only("pod-creation-refused").fix;
    assert!(
        fix[0].title.contains("service account helper") && fix.iter().all(|step| !step.title.contains("quota")),
        "{fix:?}"
    );
}
