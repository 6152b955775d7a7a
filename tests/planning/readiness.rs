//! What must move before the cluster does.

use serde_json::{Value, json};

use crate::release::{Release, manifest, observed};
use crate::report::{Confidence, Severity};
use crate::run::{channel, desk_with, through};

fn up_to(version: &str, openshift: &str) -> Release {
    Release::new(version).declaring("olm.maxOpenShiftVersion", json!(openshift))
}

fn on_openshift(release: &Release) -> Vec<Value> {
    let mut version = observed(manifest("config.openshift.io/v1", "ClusterVersion", "version"), "");
    version["status"] = json!({"desired": {"version": "4.11.3"}});
    [release.installed(), vec![version]].concat()
}

fn graph() -> Vec<Value> {
    let releases = [up_to("1.0.0", "4.11"), up_to("1.1.0", "4.12"), up_to("2.0.0", "4.14"), up_to("2.1.0", "4.16")];
    let channels =
        [channel("stable", &["1.0.0", "1.1.0 <1.0.0"]), channel("two", &["2.0.0 @>=1.0.0_<2.0.0", "2.1.0 <2.0.0"])];
    releases.iter().map(Release::embedded).chain(channels).collect()
}

#[test]
fn an_operator_is_ready_must_move_or_has_no_way_forward() {
    let cluster = on_openshift(&up_to("1.0.0", "4.11"));
    let cases = [
        ("4.11", "ready", None),
        ("4.12", "must-move", Some("1.1.0")),
        ("4.14", "must-move", Some("2.0.0")),
        ("4.20", "no-way-forward", None),
    ];
    for (release, standing, version) in cases {
        let diagnosis = through(&cluster, &graph(), &format!("--to-openshift {release}"));
        let row = &diagnosis.json["readiness"]["operators"][0];
        assert_eq!(
            (row["standing"].as_str(), row["version"].as_str(), diagnosis.status),
            (Some(standing), version, i32::from(standing != "ready")),
            "{release}"
        );
    }
}

#[test]
fn an_operator_whose_obstacle_is_muted_is_not_ready() {
    let cluster = on_openshift(&up_to("1.0.0", "4.11"));
    let diagnosis = through(&cluster, &graph(), "--to-openshift 4.12 --ignore max-openshift-version");
    assert_eq!((diagnosis.status, &diagnosis.json["readiness"]["operators"][0]["standing"]), (0, &json!("must-move")));
}

#[test]
fn the_fix_that_moves_an_operator_first_points_to_a_hop_that_would_fail() {
    let cluster = on_openshift(&up_to("1.0.0", "4.11"));
    let first_step = |next: Release| {
        let graph = [channel("stable", &["1.0.0", "1.1.0 <1.0.0"]), next.embedded()];
        through(&cluster, &graph, "--to-openshift 4.12").json["findings"][0]["fix"][0]["title"].to_string()
    };
    assert!(first_step(up_to("1.1.0", "4.12").storing(&["v2"])).contains("lies on its way"));
    assert!(first_step(up_to("1.1.0", "4.12")).contains("Stay in channel"));
}

#[test]
fn a_way_that_only_the_current_catalog_may_have_is_not_ruled_out() {
    let cluster = on_openshift(&Release::new("1.0.0"));
    let diagnosis = through(&cluster, &[channel("two", &["2.0.0"])], "--to-openshift 4.12");
    diagnosis.only("channel-not-found").says(&["the catalog in use now"]);
    assert_eq!(diagnosis.json["readiness"]["operators"][0]["standing"], "must-move");
}

#[test]
fn the_table_alone_still_has_the_warnings_and_admits_its_gaps() {
    let desk = desk_with(&on_openshift(&Release::new("1.0.0")), &[channel("stable", &["2.0.0"])]);
    let table = desk.run("-f cluster.json --catalog catalog.json --to-openshift 4.12 -o table").stdout;
    assert!(table.contains("partly checked") && table.contains("no-upgrade-path"), "{table}");
}

#[test]
fn the_fix_changes_to_the_channel_and_the_route_goes_that_way() {
    let cluster = on_openshift(&up_to("1.0.0", "4.11"));
    let diagnosis = through(&cluster, &graph(), "geo --to-kubernetes 1.27");
    assert!(diagnosis.confirmed("max-openshift-version").commands().contains(r#"{"channel":"two"}"#));
    assert_eq!(diagnosis.hops("version"), ["2.0.0"]);
    assert_eq!(
        through(&cluster, &graph(), "").only("max-openshift-version").says(&["1.1.0"]).severity,
        Severity::Warning
    );
    let page = desk_with(&cluster, &graph())
        .run("-f cluster.json --catalog catalog.json --to-openshift 4.14 -o markdown")
        .stdout;
    assert!(page.contains("| geo | atlas | 1.0.0 | must move first, to 2.0.0 in two |"), "{page}");
}

#[test]
fn a_removed_api_in_the_installed_bundle_blocks_from_its_release_on() {
    let old = Release::new("1.0.0").shipping(manifest("policy/v1beta1", "PodDisruptionBudget", "one"));
    let graph = [channel("stable", &["1.0.0", "1.1.0 <1.0.0"]), old.embedded()];
    through(&on_openshift(&old), &graph, "--to-kubernetes 1.28").only("api-removed").says(&["policy/v1beta1", "1.1.0"]);
    through(&on_openshift(&old), &graph, "--to-kubernetes 1.24").assert_quiet();
}

#[test]
fn requests_count_only_if_the_operators_own_account_made_them() {
    let called_by = |account: &str| {
        let mut count =
            observed(manifest("apiserver.openshift.io/v1", "APIRequestCount", "cronjobs.v1beta1.batch"), "");
        let users = json!([{"username": format!("system:serviceaccount:geo:{account}"), "requestCount": 12}]);
        count["status"] = json!({"removedInRelease": "1.25", "last24h": [{"byNode": [{"byUser": users}]}]});
        let desk = desk_with(&on_openshift(&Release::new("1.0.0")), &[]);
        desk.put(
            "gather/cluster-scoped-resources/apiserver.openshift.io/apirequestcounts/cronjobs.v1beta1.batch.yaml",
            count.to_string(),
        );
        desk.diagnose("-f cluster.json -f gather --to-openshift 4.12")
    };
    called_by("atlas").confirmed("api-removed").says(&["cronjobs.v1beta1.batch", "12 requests"]);
    called_by("atlas-backup").assert_quiet();
}

#[test]
fn the_next_catalog_must_still_have_the_package_and_the_channel() {
    let cluster = on_openshift(&Release::new("1.0.0"));
    let diagnosis = through(&cluster, &[channel("two", &["2.0.0 <1.0.0"])], "--to-openshift 4.12");
    assert_eq!(diagnosis.only("channel-not-found").says(&[r#"{"channel":"two"}"#]).severity, Severity::Error);
    let desk = desk_with(&cluster, &[]);
    desk.put("other.json", r#"{"schema": "olm.package", "name": "hydro"}"#);
    let unrelated = desk.diagnose("-f cluster.json --catalog other.json --to-openshift 4.12");
    assert_eq!(unrelated.only("package-not-found").confidence, Confidence::Likely);
    desk.diagnose("-f cluster.json --catalog other.json").assert_quiet();
}
