use serde_json::json;

use crate::cluster::*;
use crate::report::Severity;

pub fn offering(cluster: Cluster, package: &str, head: &str) -> Cluster {
    let name = format!("{package}.v{head}");
    let channel =
        json!({"name": "stable", "currentCSV": name, "currentCSVDesc": {"version": head}, "entries": [{"name": name}]});
    let status = json!({"packageName": package, "catalogSource": "maps", "channels": [channel]});
    cluster.with("PackageManifest", &format!("geo/{package}"), json!({"status": status}))
}

#[test]
fn a_mistyped_package_gets_the_nearest_name() {
    let message = "no operators found in package atlass in the catalog referenced by subscription atlas";
    let cluster = offering(Cluster::healthy(), "atlas", "1.0.0").resolution_says(message);
    cluster.diagnose().assert_quiet();
    let report = cluster.uninstalled().with_subscription(json!({"spec": {"name": "atlass"}})).diagnose();
    report.confirmed("package-not-found").says(&["nearest name is atlas"]);
}

#[test]
fn a_missing_channel_lists_those_that_exist_until_it_is_corrected() {
    let message = "no operators found in channel beta of package atlas in the catalog referenced by subscription atlas";
    let cluster = offering(Cluster::healthy(), "atlas", "1.0.0").resolution_says(message);
    cluster.diagnose().assert_quiet();
    let report = cluster.with_subscription(json!({"spec": {"channel": "beta"}})).diagnose();
    report.confirmed("channel-not-found").says(&["stable (at atlas.v1.0.0)"]);
}

#[test]
fn the_old_wording_is_told_apart_by_the_catalog() {
    let cluster = offering(Cluster::healthy().uninstalled(), "atlas", "1.0.0")
        .resolution_says("no operators found matching the criteria of subscription atlas");
    cluster.clone().with_subscription(json!({"spec": {"channel": "beta"}})).diagnose().confirmed("channel-not-found");
    cluster
        .with_subscription(json!({"spec": {"startingCSV": "atlas.v0.1.0"}}))
        .diagnose()
        .confirmed("version-not-found")
        .says(&[OLD]);
}

#[test]
fn being_at_latest_known_behind_the_head_is_a_likely_dead_end() {
    assert_eq!(
        offering(Cluster::healthy(), "atlas", "3.0.0").diagnose().only("no-upgrade-path").severity,
        Severity::Warning
    );
    offering(Cluster::healthy(), "atlas", "1.0.0").diagnose().assert_quiet();
}

#[test]
fn only_a_true_orphan_may_be_deleted() {
    let message = "clusterserviceversion atlas.v1.0.0 exists and is not referenced by a subscription";
    let cluster = Cluster::healthy().resolution_says(message);
    cluster.diagnose().assert_quiet();
    let forgotten = json!({"status": {"state": "", "currentCSV": "", "installedCSV": "", "installPlanRef": null}});
    assert!(
        cluster
            .with_subscription(forgotten)
            .diagnose()
            .confirmed("csv-orphaned")
            .commands()
            .contains("delete csv atlas.v1.0.0")
    );
}

#[test]
fn a_condition_that_names_a_csv_which_is_gone_is_stale() {
    Cluster::healthy()
        .resolution_says("constraints not satisfiable: @existing/geo//atlas.v0.9.0 is odd")
        .diagnose()
        .assert_quiet();
    Cluster::healthy()
        .resolution_says("the moon is in the wrong phase")
        .diagnose()
        .only("resolution-failed")
        .says(&["the moon"]);
}

#[test]
fn a_missing_dependency_blames_the_subscription_that_needs_it() {
    let message = "bundle globe.v2.0.0 requires an operator with package: tiles and with version in range: >=2.0.0";
    let stamped = json!({"status": {"conditions": [condition("ResolutionFailed", "True", "", message)]}});
    let report = Cluster::healthy()
        .resolution_says(message)
        .with_operator("geo", "globe")
        .with("Subscription", "geo/globe", stamped)
        .diagnose();
    let finding = report.confirmed("dependency-missing").says(&["package tiles >=2.0.0"]);
    assert_eq!((finding.operator.as_deref(), finding.affected.len()), (Some("globe"), 2));
}

#[test]
fn a_second_provider_or_subscription_is_the_one_removed() {
    let second = |package| json!({"spec": {"name": package, "source": "maps", "sourceNamespace": "olm"}});
    let provides = "@existing/geo//atlas.v1.0.0 and maps/olm/stable/globe.v0.2.0 provide Map (atlas.example.com/v1)";
    let originates = "@existing/geo//atlas.v1.0.0 and maps/olm/beta/atlas.v2.0.0 originate from package atlas";
    for (message, package, rule) in
        [(provides, "globe", "api-provided-twice"), (originates, "atlas", "package-subscribed-twice")]
    {
        let cluster = Cluster::healthy().resolution_says(message);
        cluster.diagnose().assert_quiet();
        let commands =
            cluster.with("Subscription", "geo/second", second(package)).diagnose().confirmed(rule).commands();
        assert!(commands.contains("delete subscriptions.operators.coreos.com second"), "{commands}");
    }
}

#[test]
fn a_deprecation_is_advice_unless_the_resolver_refuses() {
    let advice = condition("ChannelDeprecated", "True", "", "olm.channel/stable: move to stable-v2");
    let report = Cluster::healthy().with_subscription(json!({"status": {"conditions": [advice]}})).diagnose();
    assert_eq!((&*report.findings[0].rule, report.findings[0].severity), ("content-deprecated", Severity::Info));
    Cluster::healthy()
        .resolution_says("bundle maps/olm/stable/atlas.v2.0.0 is deprecated")
        .diagnose()
        .only("content-deprecated");
}

#[test]
fn a_later_build_of_the_same_release_is_a_later_version() {
    let installed = |version| Cluster::healthy().with_csv(OLD, json!({"spec": {"version": version}}));
    offering(installed("1.0.0-9"), "atlas", "1.0.0-10").diagnose().only("no-upgrade-path");
    offering(installed("1.0.0"), "atlas", "1.0.0-10").diagnose().assert_quiet();
}

#[test]
fn a_catalog_is_known_by_its_namespace_as_well_as_its_name() {
    let message =
        "no operators found in channel stable of package atlas in the catalog referenced by subscription atlas";
    let offered_from = |namespace: &str| {
        let origin = json!({"status": {"catalogSourceNamespace": namespace}});
        offering(Cluster::healthy(), "atlas", "1.0.0")
            .with("PackageManifest", "geo/atlas", origin)
            .resolution_says(message)
    };
    offered_from("olm").diagnose().assert_quiet();
    offered_from("geo").diagnose().only("channel-not-found");
}

#[test]
fn the_installed_csvs_are_no_catalog_and_their_failure_still_counts() {
    let message = "error using catalogsource geo/@existing: failed to retrieve properties of csv \"atlas.v1.0.0\": \
        failed to unmarshal properties annotation: unexpected end of JSON input";
    let cluster = Cluster::healthy().resolution_says(message);
    cluster.diagnose().only("resolution-failed");
    cluster.gathered().diagnose().only("resolution-failed");
}

#[test]
fn any_change_to_a_managed_subscription_is_sent_to_its_source() {
    let message = "no operators found in package atlas in the catalog referenced by subscription atlas";
    let cluster = Cluster::healthy().uninstalled().resolution_says(message);
    let tracked = json!({"metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "fleet:a/b:geo/atlas"}}});
    assert!(!cluster.diagnose().only("package-not-found").explanation.contains("Argo CD"));
    cluster.with_subscription(tracked).diagnose().only("package-not-found").says(&["Argo CD (Application fleet)"]);
}
