//! What OLM v0 would make of a bundle.

use serde_json::{Value, json};

use crate::release::{CRD, Release, manifest, map, observed};
use crate::report::{Risk, Severity};
use crate::run::{Desk, against, between, channel, desk_with};
use crate::support::objects;

fn old() -> Release {
    Release::new("1.0.0")
}

fn new() -> Release {
    Release::new("2.0.0")
}

fn only_mode(mode: &str) -> Value {
    json!([{"type": mode, "supported": true}])
}

/// A ConfigMap that gzip cannot shrink below this many bytes.
fn ballast(bytes: usize) -> Value {
    let (mut rng, mut map) = (fastrand::Rng::with_seed(1), manifest("v1", "ConfigMap", "ballast"));
    map["data"]["noise"] = String::from_iter((0..bytes * 4 / 3).map(|_| rng.alphanumeric())).into();
    map
}

#[test]
fn what_fails_on_any_cluster_is_an_error_and_its_near_miss_is_clear() {
    let (selector, account) = (
        "install/spec/deployments/0/spec/selector/matchLabels/app",
        "install/spec/deployments/0/spec/template/spec/serviceAccountName",
    );
    let mut rival = objects::crd("atlas.example.com", "Map", &["v1"]);
    (rival["metadata"]["name"], rival["spec"]["names"]["plural"]) =
        ("charts.atlas.example.com".into(), "charts".into());
    let converting = new().with("webhookdefinitions", json!([{"type": "ConversionWebhook"}]));
    let cases = [
        ("crd-stored-version-removed", new().storing(&["v2"]), new().storing(&["v2", "v1"])),
        (
            "crd-update-rejected",
            new().with_crd(|it| it["spec"]["scope"] = "Cluster".into()),
            new().with_crd(|it| it["spec"]["names"]["shortNames"] = json!(["mp"])),
        ),
        (
            "crd-update-rejected",
            new().with_scale(json!({"minimum": 1})),
            new().with_scale(json!({"x-kubernetes-int-or-string": true})),
        ),
        (
            "crd-not-established",
            new().shipping(rival),
            new().shipping(objects::crd("other.example.com", "Map", &["v1"])),
        ),
        ("crd-version-not-served", new().with("customresourcedefinitions/owned/0/version", json!("v9")), new()),
        ("crd-missing", new().with("customresourcedefinitions/owned/0/name", json!("globes.atlas.example.com")), new()),
        (
            "deployment-selector-immutable",
            new().with(selector, json!("next")),
            new().with(selector, json!("next")).with("install/spec/deployments/0/name", json!("next")),
        ),
        ("install-mode-unsupported", new().with("installModes", only_mode("MultiNamespace")), new()),
        (
            "service-account-owned-by-other-csv",
            new().shipping(manifest("v1", "ServiceAccount", "atlas")),
            new().shipping(manifest("v1", "ServiceAccount", "helper")),
        ),
        (
            "pod-creation-refused",
            new().with(account, json!("helper")),
            new().with(account, json!("helper")).shipping(manifest("v1", "ServiceAccount", "helper")),
        ),
        (
            "min-kube-version",
            new().with("minKubeVersion", json!("1.27")),
            new().with("minKubeVersion", json!("1.27.0")),
        ),
        ("bundle-unpack-failed", new().shipping(ballast(900_000)), new().shipping(ballast(600_000))),
        (
            "bundle-invalid",
            new().shipping(manifest("apps/v1", "DaemonSet", "agent")),
            new().shipping(manifest("v1", "Service", "metrics")),
        ),
    ];
    for (rule, doomed, near_miss) in cases {
        let failure = between(&old(), &doomed, "");
        assert_eq!((failure.only(rule).severity, failure.status), (Severity::Error, 1), "{rule}");
        assert!(failure.findings[0].commands().is_empty() && failure.json["findings"][0]["acts"] == "vendor", "{rule}");
        let success = between(&old(), &near_miss, "");
        success.assert_quiet();
        assert_eq!(success.json["forecasts"][0]["outcome"], "clear");
    }
    let everywhere = old().with("installModes", only_mode("AllNamespaces"));
    between(&everywhere, &converting, "").only("webhook-install-failed");
    between(&everywhere, &converting.with("installModes", only_mode("AllNamespaces")), "").assert_quiet();
}

#[test]
fn what_depends_on_the_cluster_is_a_warning_that_says_on_what() {
    let needed = json!([{"name": "rivers.hydro.example.com", "version": "v1", "kind": "River"}]);
    let cases = [
        (
            "crd-objects-fail-new-schema",
            old(),
            new().with_scale(json!({"type": "integer", "maximum": 4})),
            "spec.scale",
        ),
        ("crd-stored-version-removed", old().storing(&["v1", "v1beta1"]), new(), "history"),
        ("install-mode-unsupported", old(), new().with("installModes", only_mode("OwnNamespace")), "OperatorGroup"),
        (
            "crd-update-rejected",
            old(),
            new().with_crd(|it| it["spec"]["conversion"]["webhook"]["clientConfig"]["caBundle"] = "Cg==".into()),
            "caBundle",
        ),
        ("dependency-missing", old(), new().with("customresourcedefinitions/required", needed), "River"),
        ("api-removed", old(), new().shipping(manifest("policy/v1beta1", "PodDisruptionBudget", "one")), "1.25"),
    ];
    for (rule, old, new, words) in cases {
        let diagnosis = between(&old, &new, "");
        assert_eq!(
            (diagnosis.only(rule).says(&[words, "depends on"]).severity, diagnosis.status),
            (Severity::Warning, 0),
            "{rule}"
        );
    }
}

#[test]
fn an_example_that_the_old_release_refuses_is_in_no_cluster() {
    let strict = |release: Release, most: i64| release.with_scale(json!({"type": "integer", "maximum": most}));
    between(&strict(old(), 4), &strict(new(), 3), "").assert_quiet();
}

#[test]
fn real_objects_are_judged_each_by_its_field() {
    let cluster = [old().installed(), vec![observed(map(9), "geo")]].concat();
    let limited = |most: i64| new().with_scale(json!({"type": "integer", "maximum": most}));
    let diagnosis = against(&cluster, &limited(8));
    assert_eq!(
        diagnosis.confirmed("crd-objects-fail-new-schema").says(&["geo/world", "spec.scale"]).severity,
        Severity::Error
    );
    against(&cluster, &limited(9)).assert_quiet();
}

#[test]
fn the_fix_migrates_now_and_starts_no_upgrade() {
    let cluster = [old().storing(&["v2", "v1"]).installed(), vec![observed(map(5), "geo")]].concat();
    let diagnosis = against(&cluster, &new().storing(&["v2"]));
    let finding = diagnosis.confirmed("crd-stored-version-removed");
    assert!(finding.commands().contains(r#""storedVersions":["v2"]"#) && !finding.commands().contains("installplan"));
    assert!(finding.fix.iter().all(|step| step.risk == Risk::Safe));
}

#[test]
fn no_fix_deletes_a_crd_ahead_of_an_upgrade() {
    let diagnosis = against(&old().installed(), &new().storing(&["v2"]).with_scale(json!({"type": "string"})));
    assert!(!diagnosis.findings.iter().any(|finding| finding.commands().contains("delete crd")));
    assert_eq!(diagnosis.status, 1);
}

#[test]
fn the_namespaces_own_group_and_neighbours_decide() {
    against(&old().installed(), &new().with("installModes", only_mode("AllNamespaces")))
        .confirmed("install-mode-unsupported");
    against(&old().installed(), &new().with("installModes", only_mode("OwnNamespace"))).assert_quiet();

    let (globes, owned) = (
        objects::crd("atlas.example.com", "Globe", &["v1"]),
        json!({"name": "globes.atlas.example.com", "version": "v1"}),
    );
    let mut neighbour =
        observed(manifest("operators.coreos.com/v1alpha1", "ClusterServiceVersion", "globe.v1.0.0"), "geo");
    (neighbour["spec"], neighbour["status"]) =
        (json!({"customresourcedefinitions": {"owned": [owned]}}), json!({"phase": "Succeeded"}));
    let taking = new()
        .shipping(globes.clone())
        .with("customresourcedefinitions/owned", json!([owned, {"name": CRD, "version": "v1"}]));
    let cluster = [old().installed(), vec![observed(globes, "")]].concat();
    against(&cluster, &taking).assert_quiet();
    against(&[cluster, vec![neighbour]].concat(), &taking).only("crd-owner-conflict").says(&["globe.v1.0.0"]);
}

#[test]
fn a_present_failure_counts_only_if_it_stops_olm() {
    let denial = r#"error: pods is forbidden: User "system:serviceaccount:geo:atlas" cannot list resource "pods" in API group "" in the namespace "geo""#;
    let desk = Desk::new();
    new().write(desk.path());
    desk.put("gather/namespaces/geo/pods/atlas-5d9c7b6f4-x7k2p/manager/manager/logs/current.log", denial);
    desk.put_cluster(&old().installed());
    desk.diagnose("-f cluster.json -f gather").only("rbac-forbidden");
    desk.diagnose("-f cluster.json -f gather --to 2.0.0").assert_quiet();
    let mut cluster = old().installed();
    cluster[1]["status"] = json!({"phase": "Failed", "reason": "TooManyOperatorGroups", "message": "csv created in namespace with multiple operatorgroups, can't pick one automatically"});
    cluster.push(observed(manifest("operators.coreos.com/v1", "OperatorGroup", "second"), "geo"));
    against(&cluster, &new()).only("operator-group-multiple").says(&["fails already"]);
}

#[test]
fn what_the_release_gains_is_listed() {
    let rules = json!([{"serviceAccountName": "atlas", "rules": [{"apiGroups": [""], "resources": ["secrets"], "verbs": ["*"]}]}]);
    let hook = json!([{"type": "ValidatingAdmissionWebhook", "generateName": "check.atlas.example.com"}]);
    let diagnosis =
        between(&old(), &new().with("install/spec/clusterPermissions", rules).with("webhookdefinitions", hook), "");
    let gains = json!({"rights": ["secrets: * in the whole cluster"], "crds": [], "webhooks": ["ValidatingAdmissionWebhook check.atlas.example.com"]});
    assert_eq!(diagnosis.json["forecasts"][0]["gains"], gains);
}

#[test]
fn a_bundle_of_another_package_is_no_all_clear() {
    let desk = Desk::new();
    new().write(desk.path());
    desk.put_cluster(&objects::Installation::healthy("ledger").objects().map(Value::clone));
    desk.assert_refused("-f cluster.json --to 2.0.0", "package atlas");
}

#[test]
fn junit_fails_where_the_exit_status_does_and_escapes_its_text() {
    let desk = Desk::new();
    let odd = new().with("install/spec/deployments/0/spec/selector/matchLabels/app", json!("<b>&"));
    [old(), odd, Release::new("3.0.0")].iter().for_each(|release| drop(release.write(desk.path())));
    let failure = desk.run("--from 1.0.0 --to 2.0.0 -o junit");
    assert!(
        failure.status == 1 && failure.stdout.contains(r#"failures="1""#) && failure.stdout.contains("&lt;b&gt;&amp;"),
        "{}",
        failure.stdout
    );
    for passing in ["--to 2.0.0 --fail-on never", "--to 3.0.0"] {
        let success = desk.run(&format!("--from 1.0.0 {passing} -o junit"));
        assert!(success.status == 0 && success.stdout.contains(r#"tests="1" failures="0""#), "{}", success.stdout);
    }
}

#[test]
fn muting_a_failure_changes_the_exit_status_and_no_verdict() {
    let (mute, doomed) = ("--ignore crd-stored-version-removed", new().storing(&["v2"]));
    let desk = desk_with(&old().installed(), &[channel("stable", &["1.0.0", "2.0.0 <1.0.0"]), doomed.embedded()]);
    doomed.write(desk.path());
    let forecast = desk.diagnose(&format!("-f cluster.json --to 2.0.0 {mute}"));
    assert_eq!((forecast.status, &forecast.json["forecasts"][0]["outcome"]), (0, &json!("fails")));
    assert_eq!(desk.diagnose(&format!("-f cluster.json --catalog catalog.json {mute}")).hops("forecast"), ["risky"]);
    for (format, words) in [("junit", r#"<skipped message="muted"/>"#), ("brief", "set aside")] {
        let report = desk.run(&format!("-f cluster.json --to 2.0.0 {mute} -o {format}")).stdout;
        assert!(report.contains(words) && !report.contains("will accept"), "{report}");
    }
}
