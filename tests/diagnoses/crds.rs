use serde_json::json;

use crate::cluster::*;
use crate::report::Confidence;
use crate::report::rules;
use crate::report::{Risk, Severity};

pub const DATA_LOSS: &str = r#"risk of data loss updating "maps.atlas.example.com": new CRD removes version v1beta1 that is listed as a stored version"#;

pub fn unmigrated() -> Cluster {
    Cluster::healthy().with_crd(crd(CRD, "Map", &["v1beta1", "v1"], &scale_schema()))
}

pub fn dropped_version() -> Cluster {
    unmigrated().upgrade_failed(DATA_LOSS, &[crd(CRD, "Map", &["v1"], &scale_schema())])
}

#[test]
fn a_dropped_stored_version_is_one_finding_with_a_safe_fix() {
    let report = dropped_version().diagnose();
    let finding = report.confirmed("crd-stored-version-removed").says(&[CRD, "1 object", "1.0.0 is still running"]);
    for symptom in ["csv-orphaned", "crd-installed-alongside", "service-account-owned-by-other-csv"] {
        assert!(rules(&finding.symptoms).contains(&symptom));
    }
    assert!(finding.fix.iter().all(|step| step.risk == Risk::Safe));
    assert!(finding.commands().contains("Installing") && !finding.commands().contains(" delete "));
}

#[test]
fn every_crd_of_the_bundle_is_compared() {
    let tiles = |versions| crd("tiles.atlas.example.com", "Tile", versions, &scale_schema());
    let bundle = [crd(CRD, "Map", &["v1"], &scale_schema()), tiles(&["v1"])];
    let report = unmigrated().with_crd(tiles(&["v1alpha1", "v1"])).upgrade_failed(DATA_LOSS, &bundle).diagnose();
    assert!(report.confirmed("crd-stored-version-removed").commands().contains("tiles.atlas.example.com"));
}

#[test]
fn without_the_crd_in_view_it_is_only_likely() {
    let report = dropped_version().without("CustomResourceDefinition", CRD).gathered().diagnose();
    let finding = report.only("crd-stored-version-removed");
    assert_eq!(finding.confidence, Confidence::Likely);
    assert!(finding.confirm[0].contains("storedVersions"));
}

fn logs_refusal_of(package: &str, name: &str) -> Cluster {
    let line = format!(
        r#""{name}" is invalid: status.storedVersions[0]: Invalid value: "v1alpha1": must appear in spec.versions"#
    );
    let legacy = |name, kind| crd(name, kind, &["v1alpha1"], &scale_schema());
    (Cluster::healthy().with_operator("geo", package).with_crd(legacy(name, "Cohort")))
        .with_crd(legacy("topologies.kueue.x-k8s.io", "Topology"))
        .logged("geo", &format!("{package}-5d9c-x7k2p"), &line, JUST_NOW)
}

#[test]
fn a_log_line_earns_only_the_deletion_that_its_vendor_documents() {
    let commands =
        |package, crd| logs_refusal_of(package, crd).diagnose().only("crd-stored-version-removed").commands();
    let documented = commands("kueue-operator", "cohorts.kueue.x-k8s.io");
    assert!(documented.contains("delete crd cohorts.kueue") && documented.contains("delete crd topologies.kueue"));
    assert!(!commands("kueue-operator", "vaults.bank.example.com").contains("delete crd"));
    assert!(!commands("tenant", "cohorts.kueue.x-k8s.io").contains("delete crd"));
}

#[test]
fn an_unmigrated_version_is_a_note() {
    let report = unmigrated().diagnose();
    assert_eq!(
        (rules(&report.findings), report.findings[0].severity),
        (vec!["crd-stored-version-stale"], Severity::Info)
    );
    assert!(Cluster::healthy().diagnose().findings.is_empty());
}

#[test]
fn unreadable_objects_are_settled_by_listing_them() {
    let error = "request to convert CR from an invalid group/version: atlas.example.com/v1beta1";
    let mut cluster = Cluster::healthy().logs(error);
    cluster.diagnose().assert_quiet();
    cluster.census = Some(json!({"failed": error}));
    cluster.diagnose().confirmed("crd-objects-unreadable").says(&[CRD, "v1beta1"]);
}

#[test]
fn every_object_that_breaks_the_new_schema_is_named() {
    let error = r#"error validating existing CRs against new CRD's schema for "maps.atlas.example.com": error validating
        atlas.example.com/v1, Kind=Map "geo/world": updated validation is too restrictive: [].spec.style: Required value"#;
    let bundle = [crd(CRD, "Map", &["v1"], &json!({"required": ["style"]}))];
    let cluster = Cluster::healthy().upgrade_failed(error, &bundle);
    let second = cluster.clone().with("Map", "sea/depths", json!({"apiVersion": "atlas.example.com/v1", "spec": {}}));
    second.diagnose().confirmed("crd-objects-fail-new-schema").says(&["Map sea/depths", "spec.style", "2 Map objects"]);
    cluster
        .with("Map", "geo/world", json!({"spec": {"style": "road"}}))
        .diagnose()
        .confirmed("install-plan-needs-retry");
}

#[test]
fn a_violation_that_only_the_server_can_see_is_not_taken_as_cured() {
    let error = r#"error validating existing CRs against new CRD's schema for "maps.atlas.example.com": error validating
        atlas.example.com/v1, Kind=Map "geo/world": updated validation is too restrictive: [].spec.url: must be a uri"#;
    let report = Cluster::healthy().upgrade_failed(error, &[crd(CRD, "Map", &["v1"], &scale_schema())]).diagnose();
    assert_eq!(report.only("crd-objects-fail-new-schema").confidence, Confidence::Likely);
}

#[test]
fn an_outdated_schema_is_checked_against_the_live_one() {
    let cluster = Cluster::healthy().logs(r#"Map.atlas.example.com "world" is invalid: spec.style: Required value"#);
    cluster.diagnose().assert_quiet();
    let strict = cluster.with_crd(crd(CRD, "Map", &["v1"], &json!({"required": ["style"]})));
    strict.diagnose().confirmed("crd-schema-outdated").says(&["requires spec.style"]);
    Cluster::healthy()
        .logs(r#"Ingress.networking.k8s.io "a" is invalid: spec.rules: Required value"#)
        .diagnose()
        .assert_quiet();
}

#[test]
fn a_changed_scope_is_shown() {
    let error = r#"CustomResourceDefinition.apiextensions.k8s.io "maps.atlas.example.com" is invalid: spec.scope: field is immutable"#;
    let mut new = crd(CRD, "Map", &["v1"], &scale_schema());
    Cluster::healthy().upgrade_failed(error, &[new.clone()]).diagnose().confirmed("install-plan-needs-retry");
    new["spec"]["scope"] = "Cluster".into();
    Cluster::healthy()
        .upgrade_failed(error, &[new])
        .diagnose()
        .confirmed("crd-update-rejected")
        .says(&["scope is Namespaced"]);
}

#[test]
fn a_conversion_webhook_is_top_level_and_its_pod_is_the_cause() {
    let error = "conversion webhook for atlas.example.com/v1, Kind=Map failed: no endpoints available";
    let conversion =
        json!({"strategy": "Webhook", "webhook": {"clientConfig": {"service": {"namespace": "geo", "name": "hook"}}}});
    let cluster = (Cluster::healthy().upgrade_failed(error, &[]))
        .with("CustomResourceDefinition", CRD, json!({"spec": {"conversion": conversion}}))
        .with("Service", "geo/hook", json!({"spec": {"selector": {"app": "atlas"}}}));
    cluster.diagnose().confirmed("install-plan-needs-retry");
    let report = cluster.with_container(json!({"state": {"waiting": {"reason": "ImagePullBackOff"}}})).diagnose();
    assert_eq!(rules(&report.confirmed("crd-conversion-webhook-failing").causes), ["image-pull-failed"]);
}

#[test]
fn a_stale_requirement_is_checked_again() {
    let cluster = Cluster::healthy().requires("CustomResourceDefinition", CRD, "NotPresent", "CRD is not present");
    assert!(!cluster.diagnose().failures().contains(&"crd-missing"));
    cluster.without("CustomResourceDefinition", CRD).diagnose().confirmed("crd-missing").says(&["reinstalling"]);
}

#[test]
fn a_version_that_is_not_served_is_named() {
    let cluster = Cluster::healthy().requires("CustomResourceDefinition", CRD, "NotPresent", "CRD version not served");
    assert!(!cluster.diagnose().failures().contains(&"crd-version-not-served"));
    let report = cluster.with_crd(crd(CRD, "Map", &["v2"], &scale_schema())).diagnose();
    report.confirmed("crd-version-not-served").says(&["(v1)", "serves v2"]);
}

#[test]
fn a_clash_of_names_is_quoted() {
    let message = "CRD is present but the Established condition is False (not available)";
    let with = |condition| {
        let cluster = Cluster::healthy().requires("CustomResourceDefinition", CRD, "PresentNotAvailable", message);
        cluster.with("CustomResourceDefinition", CRD, json!({"status": {"conditions": [condition]}})).diagnose()
    };
    with(condition("NamesAccepted", "False", "ShortNamesConflict", "mp is taken"))
        .confirmed("crd-not-established")
        .says(&["mp is taken"]);
    assert!(!with(condition("Established", "True", "", "")).failures().contains(&"crd-not-established"));
}

#[test]
fn the_other_owner_of_a_crd_is_named() {
    let owns_it =
        json!({"spec": {"customresourcedefinitions": {"owned": [{"name": CRD}]}}, "status": {"phase": "Succeeded"}});
    let cluster = Cluster::healthy().csv_says("Failed", "OwnerConflict", "conflicting CRD owner in namespace");
    cluster.with_csv("globe.v3.0.0", owns_it).diagnose().confirmed("crd-owner-conflict").says(&["globe.v3.0.0"]);
}

#[test]
fn a_failing_migration_warns_only_while_something_is_unmigrated() {
    let line = "object *v1alpha1.StorageVersionMigration does not implement the protobuf marshalling interface";
    unmigrated().logs(line).diagnose().confirmed("storage-migration-protobuf").says(&["no permission helps"]);
    Cluster::healthy().logs(line).diagnose().assert_quiet();
}

fn only_at_v1beta1(name: &str, kind: &str) -> serde_json::Value {
    crd(name, kind, &["v1beta1"], &scale_schema())
}

#[test]
fn only_the_crd_that_olm_names_is_deleted_and_not_one_whose_name_is_a_part_of_it() {
    let (named, other) = ("starmaps.atlas.example.com", CRD);
    let narrower = json!({"type": "object"});
    let bundle = [crd(named, "StarMap", &["v1"], &narrower), crd(other, "Map", &["v1"], &narrower)];
    let cluster =
        Cluster::healthy().with_crd(only_at_v1beta1(named, "StarMap")).with_crd(only_at_v1beta1(other, "Map"));
    let report = cluster.upgrade_failed(&DATA_LOSS.replace(other, named), &bundle).diagnose();
    let commands = report.confirmed("crd-stored-version-removed").says(&[&format!("holds for {other}")]).commands();
    assert!(commands.contains("delete crd starmaps.") && !commands.contains("delete crd maps."), "{commands}");
}

#[test]
fn the_printed_fix_saves_a_crd_before_it_deletes_it() {
    let report = logs_refusal_of("kueue-operator", "cohorts.kueue.x-k8s.io").diagnose();
    let commands = report.only("crd-stored-version-removed").commands();
    let [saved, deleted] = ["get crd cohorts.kueue.x-k8s.io -o yaml", "delete crd cohorts"].map(|it| commands.find(it));
    assert!(saved.is_some() && saved < deleted, "{commands}");
}

#[test]
fn a_rewrite_that_could_not_be_checked_is_not_called_safe() {
    let line = "object *v1alpha1.StorageVersionMigration does not implement the protobuf marshalling interface";
    for text in [line, DATA_LOSS] {
        let report = Cluster::pasted(text).diagnose();
        let rewrites = report.findings[0]
            .fix
            .iter()
            .filter(|step| step.title.to_lowercase().contains("rewrite all") || step.title.contains("rewrite each"));
        assert_eq!(rewrites.map(|step| step.risk).collect::<Vec<_>>(), [Risk::DataLoss], "{text}");
    }
}

fn deleted_at(cluster: Cluster, time: &str) -> Cluster {
    let held = json!({"metadata": {"finalizers": ["atlas.example.com/unpublish"]}});
    let deleted = json!({"metadata": {"deletionTimestamp": time}});
    cluster.with("CustomResourceDefinition", CRD, deleted).with("Map", "geo/world", held)
}

#[test]
fn a_deleted_crd_names_the_objects_that_hold_it_and_is_backed_up_first() {
    deleted_at(Cluster::healthy(), "2030-01-01T11:59:30Z").diagnose().assert_in_progress();
    let report = deleted_at(Cluster::healthy(), EARLIER).diagnose();
    let finding = report.confirmed("crd-terminating").says(&["Map geo/world", "atlas.example.com/unpublish"]);
    assert!(finding.commands().starts_with(&format!("oc get crd {CRD} -o yaml")));
    assert_eq!((&finding.fix[1].command, finding.fix[1].risk), (&None, Risk::DataLoss));
}

#[test]
fn a_refused_create_counts_only_while_the_crd_is_being_deleted() {
    let line =
        format!(r#"{CRD} "world" is forbidden: create not allowed while custom resource definition is terminating"#);
    Cluster::pasted(&line).diagnose().only("crd-terminating").says(&[CRD]);
    Cluster::healthy().logs(&line).diagnose().assert_quiet();
    deleted_at(Cluster::healthy(), EARLIER).logs(&line).diagnose().confirmed("crd-terminating");
}

#[test]
fn an_operator_that_is_down_is_why_its_crd_cannot_go() {
    let cluster = deleted_at(Cluster::healthy(), EARLIER).with_container(crate::workload::crashing("Error"));
    assert_eq!(rules(&cluster.diagnose().confirmed("crd-terminating").causes), ["operator-crash-loop"]);
}

#[test]
fn no_plan_is_run_over_a_crd_that_is_being_deleted() {
    let bundle = [crd(CRD, "Map", &["v1"], &scale_schema())];
    for cluster in [Cluster::healthy().waiting_for(&bundle), Cluster::healthy().upgrade_failed(DATA_LOSS, &bundle)] {
        let report = deleted_at(cluster, EARLIER).diagnose();
        assert_eq!(rules(&report.findings), ["crd-terminating"]);
        let steps = &report.findings[0].says(&["do not resume, approve or reinstall until the CRD is gone"]).fix;
        let place = |words| steps.iter().position(|step| step.command.as_ref().is_some_and(|it| it.contains(words)));
        assert!(place("--for=delete").is_some() && place("--for=delete") < place("installplan"), "{steps:#?}");
    }
}
