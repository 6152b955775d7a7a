//! The hops that OLM v0 takes, and what each would meet.

use serde_json::{Value, json};

use crate::release::{Release, manifest, map, observed};
use crate::report::{Risk, Severity};
use crate::run::{channel, desk_with, through};

fn at(version: &str) -> Vec<Value> {
    Release::new(version).installed()
}

#[test]
fn the_next_hop_is_the_successor_nearest_to_the_head() {
    let cases: [(&[&str], &[&str]); 6] = [
        (&["1.0.0", "1.1.0 <1.0.0", "1.2.0 <1.1.0"], &["1.1.0", "1.2.0"]),
        (&["1.0.0", "1.1.0 <1.0.0", "1.2.0 <1.1.0 !1.0.0"], &["1.2.0"]),
        (&["1.0.0", "1.1.0 <1.0.0", "1.2.0 <1.1.0 @>=1.0.0_<1.2.0", "2.0.0 <1.2.0"], &["1.2.0", "2.0.0"]),
        (&["1.0.0", "1.1.0 <1.0.0", "1.2.0 <1.1.0 @^1.0.0"], &["1.1.0", "1.2.0"]),
        (&["1.1.0 <1.0.0"], &["1.1.0"]),
        (&["1.0.0"], &[]),
    ];
    for (entries, hops) in cases {
        let diagnosis = through(&at("1.0.0"), &[channel("stable", entries)], "");
        assert!(
            diagnosis.hops("version") == hops && diagnosis.reaches() && diagnosis.findings.is_empty(),
            "{entries:?}: {}",
            diagnosis.json
        );
    }
}

#[test]
fn a_skipped_entry_in_the_chain_is_a_dead_end() {
    let graph = [channel("stable", &["1.0.0", "1.1.0 <1.0.0", "1.2.0 <1.1.0", "2.0.0 <1.2.0 !1.1.0"])];
    for (goal, severity) in [("", Severity::Warning), ("--to-version 2.0.0", Severity::Error)] {
        let diagnosis = through(&at("1.0.0"), &graph, goal);
        assert!(diagnosis.hops("version").is_empty() && !diagnosis.reaches());
        assert_eq!(diagnosis.confirmed("no-upgrade-path").severity, severity);
    }
}

#[test]
fn a_goal_that_lies_behind_or_is_skipped_says_so() {
    let graph = [channel("stable", &["0.9.0", "1.0.0 <0.9.0", "1.1.0 <1.0.0", "1.1.1 <1.0.0 !1.1.0"])];
    for (goal, advice) in [("0.9.0", "Name a version above 1.0.0"), ("1.1.0", "Name 1.1.1 instead")] {
        through(&at("1.0.0"), &graph, &format!("--to-version {goal}")).only("no-upgrade-path").says(&[advice]);
    }
}

#[test]
fn two_heads_or_a_cycle_break_a_channel() {
    let graphs: [&[&str]; 3] = [
        &["1.0.0", "1.1.0 <1.0.0", "1.2.0 <1.0.0"],
        &["1.0.0 <1.1.0", "1.1.0 <1.0.0"],
        &["1.0.0 <1.1.0", "1.1.0 <1.0.0", "2.0.0 <1.1.0"],
    ];
    for entries in graphs {
        through(&at("1.0.0"), &[channel("stable", entries)], "").confirmed("channel-graph-invalid");
    }
}

fn four_channels() -> [Value; 4] {
    [
        channel("stable", &["1.0.0", "1.1.0 <1.0.0"]),
        channel("two", &["2.0.0 <1.1.0", "2.1.0 <2.0.0"]),
        channel("detour", &["2.0.5 <2.0.0"]),
        channel("three", &["3.0.0 <2.1.0 !2.0.5"]),
    ]
}

#[test]
fn a_goal_is_reached_with_the_fewest_changes_of_channel() {
    let diagnosis = through(&at("1.0.0"), &four_channels(), "--to-channel three");
    assert_eq!(
        (diagnosis.hops("version"), diagnosis.hops("channel")),
        (vec!["1.1.0", "2.0.0", "2.1.0", "3.0.0"], vec!["stable", "two", "two", "three"])
    );
    assert_eq!(through(&at("1.0.0"), &four_channels(), "--to-version 2.0.0").hops("version"), ["1.1.0", "2.0.0"]);
    assert_eq!(through(&at("1.0.0"), &four_channels(), "").hops("version"), ["1.1.0"]);
    assert!(through(&at("1.0.0"), &four_channels(), "--to-version 1.0.0").reaches());
}

#[test]
fn a_goal_that_does_not_exist_is_an_error_that_names_what_does() {
    through(&at("1.0.0"), &four_channels(), "--to-channel tree").only("channel-not-found").says(&["three (at 3.0.0)"]);
    through(&at("1.0.0"), &four_channels(), "--to-version 9.0.0").only("version-not-found").says(&["2.1.0"]);
    desk_with(&at("1.0.0"), &[]).assert_refused("-f cluster.json --to-channel two", "--catalog");
}

#[test]
fn a_waiting_plan_that_leads_off_the_route_is_not_to_be_approved() {
    let (mut cluster, mut plan) =
        (at("1.0.0"), observed(manifest("operators.coreos.com/v1alpha1", "InstallPlan", "install-next"), "geo"));
    (plan["spec"], plan["status"]) = (
        json!({"approved": false, "clusterServiceVersionNames": ["atlas.v1.1.0"]}),
        json!({"phase": "RequiresApproval"}),
    );
    (cluster[0]["status"]["currentCSV"], cluster[0]["status"]["installPlanRef"]) =
        (json!("atlas.v1.1.0"), json!({"name": "install-next"}));
    cluster.push(plan);
    let graph = [channel("stable", &["1.0.0", "1.1.0 <1.0.0"]), channel("two", &["2.0.0 <1.0.0"])];
    let commands = |goal: &str| through(&cluster, &graph, goal).findings[0].commands();
    let off = commands("--to-channel two");
    assert!(
        off.contains(r#"{"channel":"two"}"#)
            && off.contains("delete installplan install-next")
            && !off.contains("approved"),
        "{off}"
    );
    assert!(commands("").contains("approved"));
}

fn dropping_what_the_first_stored(second: Release) -> [Value; 3] {
    let third = Release::new("3.0.0").storing(&["v2"]);
    [
        channel("stable", &["1.0.0", "2.0.0 <1.0.0", "3.0.0 <2.0.0"]),
        second.storing(&["v2", "v1"]).embedded(),
        third.embedded(),
    ]
}

#[test]
fn a_hop_is_judged_by_what_the_hops_before_it_leave() {
    let (cluster, graph) =
        ([at("1.0.0"), vec![observed(map(5), "geo")]].concat(), dropping_what_the_first_stored(Release::new("2.0.0")));
    for (goal, severity) in [("", Severity::Warning), ("--to-version 3.0.0", Severity::Error)] {
        let diagnosis = through(&cluster, &graph, goal);
        assert_eq!(diagnosis.hops("forecast"), ["clear", "fails"]);
        let finding = diagnosis.only("crd-stored-version-removed").says(&["from 2.0.0 to 3.0.0"]);
        assert!(
            finding.severity == severity && finding.fix[0].command.is_none(),
            "nothing can be migrated before 2.0.0 runs"
        );
    }
    let text = desk_with(&cluster, &graph).run("-f cluster.json --catalog catalog.json").stdout;
    assert!(
        text.contains("3.0.0: fails") && text.contains("Before it: Migrate the objects of maps.atlas.example.com"),
        "{text}"
    );
}

#[test]
fn a_release_that_may_migrate_makes_it_only_risky() {
    let rule = json!({"apiGroups": ["apiextensions.k8s.io"], "resources": ["customresourcedefinitions/status"], "verbs": ["update"]});
    let migrating = Release::new("2.0.0")
        .with("install/spec/clusterPermissions", json!([{"serviceAccountName": "atlas", "rules": [rule]}]));
    assert_eq!(
        through(&at("1.0.0"), &dropping_what_the_first_stored(migrating), "").hops("forecast"),
        ["clear", "risky"]
    );
}

#[test]
fn a_hop_without_manifests_is_unchecked_and_makes_later_failures_uncertain() {
    let mut graph = dropping_what_the_first_stored(Release::new("2.0.0"));
    graph[1] = Release::new("2.0.0").listed("registry.example.com/atlas:2");
    let diagnosis = through(&at("1.0.0"), &graph, "--to-version 3.0.0");
    assert_eq!((diagnosis.hops("forecast"), diagnosis.status), (vec!["unchecked", "risky"], 0));
}

#[test]
fn a_dependency_that_no_catalog_provides_holds_it_silently() {
    let api = json!({"group": "hydro.example.com", "version": "v1", "kind": "River"});
    let needs = [
        ("olm.gvk.required", api.clone()),
        ("olm.package.required", json!({"packageName": "hydro", "versionRange": ">=2.0.0"})),
    ];
    for (kind, value) in needs {
        let graph = vec![
            channel("stable", &["1.0.0", "2.0.0 <1.0.0"]),
            Release::new("2.0.0").declaring(kind, value).listed(""),
        ];
        through(&at("1.0.0"), &graph, "").only("dependency-missing").says(&["hydro"]);
        let properties =
            json!([{"type": "olm.package", "value": {"version": "2.1.0"}}, {"type": "olm.gvk", "value": api}]);
        let provider =
            json!({"schema": "olm.bundle", "package": "hydro", "name": "hydro.v2.1.0", "properties": properties});
        through(&at("1.0.0"), &[graph, vec![provider]].concat(), "").assert_quiet();
    }
}

#[test]
fn long_clear_stretches_are_folded_and_deprecations_shown() {
    let entries = ["1.0.0", "1.1.0 <1.0.0", "1.2.0 <1.1.0", "1.3.0 <1.2.0", "1.4.0 <1.3.0"];
    let notice =
        |name: &str| json!({"reference": {"schema": "olm.channel", "name": name}, "message": format!("Leave {name}.")});
    let notices =
        json!({"schema": "olm.deprecations", "package": "atlas", "entries": [notice("stable"), notice("beta")]});
    let text = desk_with(&at("1.0.0"), &[channel("stable", &entries), notices])
        .run("-f cluster.json --catalog catalog.json")
        .stdout;
    assert!(
        text.contains("1.1.0 to 1.4.0 (4 hops): clear") && text.contains("Leave stable.") && !text.contains("beta"),
        "{text}"
    );
}

fn failing_to_resolve(mut cluster: Vec<Value>, spec: (&str, &str), message: &str) -> Vec<Value> {
    cluster[0]["spec"][spec.0] = spec.1.into();
    cluster[0]["status"]["conditions"] = json!([{"type": "ResolutionFailed", "status": "True", "message": message}]);
    cluster
}

#[test]
fn a_fix_names_the_real_channel_or_version_to_take() {
    let source = "of package atlas in the catalog referenced by subscription atlas";
    let retired =
        failing_to_resolve(at("1.1.0"), ("channel", "old"), &format!("no operators found in channel old {source}"));
    let mut fresh = failing_to_resolve(
        at("1.0.0"),
        ("startingCSV", "atlas.v1.0.5"),
        &format!("no operators found with name atlas.v1.0.5 in channel stable {source}"),
    );
    (fresh[0]["status"]["installedCSV"], fresh[0]["status"]["currentCSV"]) = (json!(""), json!(""));
    let mut stranded = at("1.1.0");
    stranded[0]["spec"]["channel"] = "three".into();
    let cases = [
        (retired, "channel-not-found", r#"{"channel":"stable"}"#),
        (vec![fresh[0].clone(), fresh[2].clone()], "version-not-found", r#"{"startingCSV":"atlas.v1.1.0"}"#),
        (stranded, "no-upgrade-path", r#"{"channel":"two"}"#),
    ];
    for (cluster, rule, patch) in cases {
        let diagnosis = through(&cluster, &four_channels(), "");
        let mut steps = diagnosis.only(rule).fix.iter();
        assert!(
            steps.any(|it| it.risk == Risk::Upgrade && it.command.as_ref().is_some_and(|it| it.contains(patch))),
            "{:#?}",
            diagnosis.findings
        );
    }
}

#[test]
fn without_a_catalog_the_package_server_tells_what_it_can() {
    let listed = |name: &str, versions: &[&str]| {
        let entries: Value = versions.iter().map(|it| json!({"name": format!("atlas.v{it}"), "version": it})).collect();
        json!({"name": name, "currentCSV": entries[0]["name"], "currentCSVDesc": {"version": versions[0]}, "entries": entries})
    };
    let mut offer = observed(manifest("packages.operators.coreos.com/v1", "PackageManifest", "atlas"), "geo");
    let channels =
        [listed("stable", &["1.0.0"]), listed("two", &["2.1.0", "2.0.0", "1.0.0"]), listed("apart", &["3.0.0"])];
    offer["status"] =
        json!({"packageName": "atlas", "catalogSource": "maps", "defaultChannel": "two", "channels": channels});
    let desk = desk_with(&[at("1.0.0"), vec![offer]].concat(), &[]);
    let diagnosis = desk.diagnose("-f cluster.json --to-channel two");
    assert_eq!((diagnosis.hops("version"), diagnosis.hops("forecast")), (vec!["2.0.0", "2.1.0"], vec!["unchecked"; 2]));
    assert!(diagnosis.json["unchecked"].to_string().contains("package server"));
    assert_eq!(desk.diagnose("-f cluster.json --to-channel apart").only("no-upgrade-path").severity, Severity::Warning);
    assert!(desk.run("-f cluster.json").stdout.contains("channel two has 2.1.0"));
}
