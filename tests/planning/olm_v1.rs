//! What only OLM v1 refuses, and the routes that it takes.

use serde_json::{Value, json};

use crate::release::{Release, manifest, observed};
use crate::run::{against, between, channel, through};

fn scaled(version: &str, scale: &Value) -> Release {
    Release::new(version).with_scale(scale.clone())
}

#[test]
fn a_schema_may_only_grow_more_lenient() {
    let cases = [
        (json!({"type": "integer"}), json!({"type": "integer", "maximum": 100}), true),
        (json!({"type": "integer", "enum": [5, 6]}), json!({"type": "integer", "enum": [5]}), true),
        (json!({"type": "integer", "default": 5}), json!({"type": "integer", "default": 6}), false),
    ];
    for (before, after, is_safe_backwards) in cases {
        let (old, new) = (scaled("1.0.0", &before), scaled("2.0.0", &after));
        between(&old, &new, "--olm v1").only("crd-upgrade-unsafe").says(&["spec.scale"]);
        between(&old, &new, "").assert_quiet();
        assert_eq!(
            between(&scaled("1.0.0", &after), &scaled("2.0.0", &before), "--olm v1").failures().is_empty(),
            is_safe_backwards
        );
    }
}

#[test]
fn dependencies_and_api_services_are_not_supported() {
    let (old, api) = (
        Release::new("1.0.0"),
        json!([{"name": "rivers.hydro.example.com", "group": "hydro.example.com", "version": "v1", "kind": "River"}]),
    );
    for field in ["customresourcedefinitions/required", "apiservicedefinitions/owned"] {
        between(&old, &Release::new("2.0.0").with(field, api.clone()), "--olm v1").only("bundle-unsupported");
    }
    between(&old, &Release::new("2.0.0"), "--olm v1").assert_quiet();
}

#[test]
fn every_right_that_the_installer_lacks_is_named_at_once() {
    let with_rights = |resources: Value| {
        let rbac = "rbac.authorization.k8s.io/v1";
        let (mut role, mut binding) =
            (manifest(rbac, "ClusterRole", "installer"), manifest(rbac, "ClusterRoleBinding", "installer"));
        role["rules"] = json!([{"apiGroups": ["*"], "resources": resources, "verbs": ["*"]}]);
        binding["roleRef"] = json!({"kind": "ClusterRole", "name": "installer"});
        binding["subjects"] = json!([{"kind": "ServiceAccount", "name": "installer", "namespace": "geo"}]);
        [Release::new("1.0.0").installed_by_v1(json!({})), vec![observed(role, ""), observed(binding, "")]].concat()
    };
    let new = Release::new("2.0.0").shipping(manifest("v1", "Service", "metrics")).shipping(manifest(
        "v1",
        "ConfigMap",
        "settings",
    ));
    let so_far =
        json!(["customresourcedefinitions", "deployments", "serviceaccounts", "clusterroles", "clusterrolebindings"]);
    against(&with_rights(so_far), &new).only("scoped-service-account-forbidden").says(&["services", "configmaps"]);
    against(&with_rights(json!(["*"])), &new).assert_quiet();
}

#[test]
fn it_takes_the_highest_successor_even_if_that_is_skipped_or_off_the_chain() {
    let graph = [channel("stable", &["1.0.0", "1.1.0 <1.0.0", "1.2.0 <1.0.0", "2.0.0 <1.1.0 !1.2.0"])];
    let old = Release::new("1.0.0");
    assert_eq!(through(&old.installed_by_v1(json!({})), &graph, "").hops("version"), ["1.2.0", "2.0.0"]);
    assert_eq!(through(&old.installed(), &graph, "").hops("version"), ["1.1.0", "2.0.0"]);
}

#[test]
fn its_own_range_holds_it_back_and_a_deprecated_bundle_comes_last() {
    let graph = channel("stable", &["1.0.0", "1.1.0 <1.0.0", "1.2.0 <1.1.0 !1.0.0", "2.0.0 <1.2.0"]);
    let cluster = Release::new("1.0.0").installed_by_v1(json!({"version": "1.x"}));
    let held = through(&cluster, std::slice::from_ref(&graph), "");
    assert!(held.hops("version") == ["1.2.0"] && held.reaches() && held.findings.is_empty());
    let beyond = through(&cluster, std::slice::from_ref(&graph), "--to-version 2.0.0").json["routes"][0]["hops"].take();
    assert!(beyond[0]["before"] == json!([]) && beyond[1]["before"].to_string().contains("to <=2.0.0"), "{beyond}");
    let notice = json!({"schema": "olm.deprecations", "package": "atlas", "entries": [{"reference": {"schema": "olm.bundle", "name": "atlas.v1.2.0"}}]});
    assert_eq!(through(&cluster, &[graph, notice], "").hops("version"), ["1.1.0"]);
}

#[test]
fn a_pinned_version_out_of_reach_is_fixed_by_allowing_those_on_the_way() {
    let mut cluster = Release::new("1.0.0").installed_by_v1(json!({"version": "3.0.0"}));
    let message = r#"error upgrading from currently installed version "1.0.0": no bundles found for package "atlas" matching version "3.0.0""#;
    cluster[0]["status"]["conditions"] =
        json!([{"type": "Progressing", "status": "True", "reason": "Retrying", "message": message}]);
    let diagnosis = through(&cluster, &[channel("stable", &["1.0.0", "2.0.0 <1.0.0", "3.0.0 <2.0.0"])], "");
    assert!(diagnosis.only("no-upgrade-path").commands().contains(r#""version":"2.0.0 || 3.0.0""#));
}
