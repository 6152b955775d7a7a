use serde_json::json;

use crate::cluster::*;
use crate::crds::{dropped_version, unmigrated};
use crate::report::Severity;
use crate::report::rules;

pub fn denial(account: &str, resource: &str, group: &str) -> String {
    format!(
        r#"User "system:serviceaccount:geo:{account}" cannot list resource "{resource}" in API group "{group}" at the cluster scope"#
    )
}

fn reviewed(mut cluster: Cluster, resource: &str, allowed: bool) -> Cluster {
    let access = json!({"user": "system:serviceaccount:geo:atlas", "verb": "list", "resource": resource});
    cluster.reviews.push(json!({"access": access, "allowed": allowed}));
    cluster
}

#[test]
fn a_denial_is_settled_by_a_review() {
    let cluster = Cluster::healthy().logs(&denial("atlas", "nodes", ""));
    reviewed(cluster.clone(), "nodes", true).diagnose().assert_quiet();
    assert!(reviewed(cluster, "nodes", false).diagnose().confirmed("rbac-forbidden").commands().contains("geo:atlas"));
}

#[test]
fn an_accounts_denials_are_one_finding() {
    let cluster = Cluster::healthy().logs(&denial("atlas", "nodes", "")).logs(&denial("atlas", "services", ""));
    cluster.diagnose().only("rbac-forbidden").says(&["list nodes or list services"]);
}

#[test]
fn a_line_about_another_account_earns_no_grant() {
    let report = Cluster::healthy().logs(&denial("intruder", "nodes", "")).diagnose();
    assert_eq!(report.only("rbac-forbidden").says(&["forged"]).commands(), "");
}

#[test]
fn an_error_that_has_stopped_or_was_only_mentioned_is_no_failure() {
    Cluster::healthy().logged("geo", POD, &denial("atlas", "nodes", ""), EARLIER).diagnose().assert_quiet();
    Cluster::healthy().logs(&format!("level=info msg={}", denial("atlas", "nodes", ""))).diagnose().assert_quiet();
}

#[test]
fn a_forbidden_migration_warns_and_later_explains_the_failed_upgrade() {
    let line = denial("atlas", "storageversionmigrations", "migration.k8s.io");
    assert_eq!(unmigrated().logs(&line).diagnose().only("storage-migration-forbidden").severity, Severity::Warning);
    let report = dropped_version().logs(&line).diagnose();
    assert_eq!(rules(&report.only("crd-stored-version-removed").causes), ["storage-migration-forbidden"]);
}

#[test]
fn a_shared_account_is_a_root_cause_when_no_plan_has_failed() {
    let message = "Service account is owned by another ClusterServiceVersion";
    let cluster = Cluster::healthy().requires("ServiceAccount", "atlas", "PresentNotSatisfied", message);
    assert!(!cluster.diagnose().failures().contains(&"service-account-owned-by-other-csv"));
    let taken = json!({"metadata": {"ownerReferences": [{"kind": "ClusterServiceVersion", "name": "globe.v3.0.0"}]}});
    let report = cluster.with("ServiceAccount", "geo/atlas", taken).diagnose();
    assert!(
        report
            .confirmed("service-account-owned-by-other-csv")
            .says(&["globe.v3.0.0", OLD])
            .commands()
            .contains("ownerReferences")
    );
}

#[test]
fn a_deleted_account_needs_a_reinstall() {
    let cluster =
        Cluster::healthy().requires("ServiceAccount", "atlas", "NotPresent", "Service account does not exist");
    assert!(!cluster.diagnose().failures().contains(&"rbac-requirement-unmet"));
    cluster.without("ServiceAccount", "geo/atlas").diagnose().confirmed("rbac-requirement-unmet").says(&["reinstall"]);
}

#[test]
fn a_denial_in_a_plan_is_the_installers_only_where_a_group_names_one() {
    let error = format!("error creating service account atlas: {}", denial("installer", "nodes", ""));
    let cluster = Cluster::healthy().upgrade_failed(&error, &[]);
    cluster.diagnose().only("install-plan-step-failed");
    let scoped = cluster.with("OperatorGroup", "geo/main", json!({"spec": {"serviceAccountName": "installer"}}));
    scoped.diagnose().confirmed("scoped-service-account-forbidden").says(&["installer"]);
}

#[test]
fn a_missing_installer_is_looked_up() {
    let fault = condition(
        "OperatorGroupServiceAccount",
        "True",
        "ServiceAccountNotFound",
        "ServiceAccount installer not found",
    );
    let cluster = Cluster::healthy().with("OperatorGroup", "geo/main", json!({"status": {"conditions": [fault]}}));
    cluster.diagnose().confirmed("scoped-service-account-missing");
    cluster.with("ServiceAccount", "geo/installer", json!({})).diagnose().assert_quiet();
}

#[test]
fn a_requirement_with_no_message_goes_by_its_kind() {
    Cluster::healthy()
        .requires("ServiceAccount", "other", "NotPresent", "")
        .diagnose()
        .confirmed("rbac-requirement-unmet");
    Cluster::healthy()
        .requires("CustomResourceDefinition", "a.b.c", "NotPresent", "")
        .diagnose()
        .confirmed("crd-missing");
}

#[test]
fn a_records_level_is_its_loggers_and_not_a_word_in_its_payload() {
    let denied = denial("atlas", "nodes", "");
    for line in [
        format!(r#"E0101 11:59:00.000001 1 sync.go:27] err="{denied}" spec={{"logLevel":"Debug"}}"#),
        format!("level=error msg={denied} level=info"),
    ] {
        Cluster::healthy().logs(&line).diagnose().only("rbac-forbidden");
    }
}

#[test]
fn a_grant_to_the_default_account_is_left_to_a_person() {
    let commands = |account| Cluster::pasted(&denial(account, "pods", "")).diagnose().only("rbac-forbidden").commands();
    assert!(commands("atlas").contains("create clusterrole") && !commands("default").contains("create clusterrole"));
}
