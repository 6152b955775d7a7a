use serde_json::json;

use crate::cluster::*;
use crate::crds::unmigrated;

/// The operator `atlas` under OLM v1, with 1.0.0 installed.
pub fn extension(cluster: Cluster, reason: &str, message: &str) -> Cluster {
    let conditions =
        [condition("Installed", "True", "Succeeded", ""), condition("Progressing", "True", reason, message)];
    let extension = json!({
        "spec": {"namespace": "geo", "serviceAccount": {"name": "installer"}, "source": {"catalog": {"packageName": "atlas"}}},
        "status": {"conditions": conditions, "install": {"bundle": {"name": OLD, "version": "1.0.0"}}},
    });
    let owned = json!({"metadata": {"labels": {"olm.operatorframework.io/owner-name": "atlas"}}});
    (cluster.without("Subscription", "geo/atlas").without("ClusterServiceVersion", "geo/atlas.v1.0.0"))
        .without("OperatorGroup", "geo/main")
        .with("ClusterExtension", "atlas", extension)
        .with(
            "ClusterCatalog",
            "main",
            json!({"status": {"conditions": [condition("Serving", "True", "Available", "")]}}),
        )
        .with("Deployment", "geo/atlas", owned.clone())
        .with("CustomResourceDefinition", CRD, owned)
}

pub fn retrying(message: &str) -> Cluster {
    extension(Cluster::healthy(), "Retrying", message)
}

#[test]
fn progressing_with_reason_succeeded_is_healthy() {
    let report = extension(Cluster::healthy(), "Succeeded", "desired state reached").diagnose();
    assert!(report.findings.is_empty());
    assert_eq!(report.operators[0].running.as_deref(), Some("1.0.0"));
}

#[test]
fn the_same_rules_apply_with_no_plan_to_retry() {
    let error = r#"validating upgrade for CRD "maps.atlas.example.com": storedVersionRemoval: stored versions removed : [v1beta1]"#;
    let commands =
        extension(unmigrated(), "Retrying", error).diagnose().confirmed("crd-stored-version-removed").commands();
    assert!(commands.contains("storedVersions") && !commands.contains("installplan"));
}

#[test]
fn each_v1_wording_reaches_its_rule() {
    for (message, rule) in [
        (r#"no bundles found for package "atlas""#, "package-not-found"),
        (r#"no bundles found for package "atlas" in channels [beta]"#, "channel-not-found"),
        (r#"no bundles found for package "atlas" matching version "9.x""#, "version-not-found"),
        (
            r#"error upgrading from currently installed version "1.0.0": no bundles found for package "atlas" matching version "3.0.0""#,
            "no-upgrade-path",
        ),
        ("unsupported bundle: webhookDefinitions are not supported", "bundle-unsupported"),
        ("invalid ClusterExtension configuration: unknown field \"colour\"", "extension-config-invalid"),
        ("installation cannot proceed due to missing ServiceAccount", "scoped-service-account-missing"),
        (
            "ServiceAccount 'atlas' already exists in namespace 'geo' and cannot be managed by operator-controller",
            "resource-owner-conflict",
        ),
        ("the moon is in the wrong phase", "extension-failed"),
    ] {
        assert!(!retrying(message).diagnose().only(rule).commands().contains("subscription"), "{rule}");
    }
}

#[test]
fn an_unsafe_change_names_the_objects_that_use_the_field() {
    let error =
        r#"validating upgrade for CRD "maps.atlas.example.com": existingFieldRemoval: removed field : v1.^.spec.scale"#;
    retrying(error).diagnose().confirmed("crd-upgrade-unsafe").says(&["is missing, in geo/world"]);
}

#[test]
fn an_ambiguous_package_is_settled_by_the_priorities() {
    let with_priority = |priority: i64| {
        (retrying(r#"found bundles for package "atlas" in multiple catalogs with the same priority [east west]"#))
            .with("ClusterCatalog", "east", json!({}))
            .with("ClusterCatalog", "west", json!({"spec": {"priority": priority}}))
            .diagnose()
    };
    with_priority(0).confirmed("package-ambiguous");
    assert!(!with_priority(5).failures().contains(&"package-ambiguous"));
}

#[test]
fn a_catalog_that_is_not_served_explains_a_missing_package() {
    let failing = json!({"status": {"conditions": [condition("Progressing", "True", "Retrying", "source catalog content: unauthorized")]}});
    let report = retrying(r#"no bundles found for package "atlas""#).with("ClusterCatalog", "east", failing).diagnose();
    assert_eq!(report.confirmed("catalog-unreachable").subject.as_ref().unwrap().kind, "ClusterCatalog");
}

#[test]
fn an_installed_extension_can_still_have_a_crashing_pod() {
    let cluster = extension(Cluster::healthy(), "Succeeded", "").with_container(super::workload::crashing("Error"));
    cluster.diagnose().confirmed("operator-crash-loop");
}

#[test]
fn a_condition_from_before_an_edit_is_not_a_failure() {
    let mut outdated = condition("Progressing", "True", "Retrying", r#"no bundles found for package "atlass""#);
    outdated["observedGeneration"] = 1.into();
    let at = |generation: i64| {
        let fields = json!({"metadata": {"generation": generation}, "status": {"conditions": [outdated]}});
        retrying("").with("ClusterExtension", "atlas", fields).diagnose()
    };
    at(1).confirmed("package-not-found");
    at(2).assert_in_progress();
}

#[test]
fn two_extensions_of_one_package_are_two_operators() {
    let error = format!(
        "CustomResourceDefinition '{CRD}' already exists in namespace '' and cannot be managed by operator-controller"
    );
    let second = json!({
        "spec": {"namespace": "geo", "source": {"catalog": {"packageName": "atlas"}}},
        "status": {"conditions": [condition("Progressing", "True", "Retrying", &error)]},
    });
    for name in ["a-second", "the-second"] {
        let report =
            extension(Cluster::healthy(), "Succeeded", "").with("ClusterExtension", name, second.clone()).diagnose();
        report.only("crd-owner-conflict").says(&[name]);
        assert_eq!(report.operators.len(), 2);
    }
}

#[test]
fn an_account_that_has_been_created_since_needs_only_a_nudge_whatever_its_name() {
    for name in ["installer", "secret-token-installer"] {
        let error = format!(
            r#"service account "{name}" not found in namespace "geo": unable to authenticate with the Kubernetes cluster."#
        );
        let cluster = retrying(&error);
        cluster.diagnose().confirmed("scoped-service-account-missing");
        let report = cluster.with("ServiceAccount", &format!("geo/{name}"), json!({})).diagnose();
        assert!(report.confirmed("extension-failed").commands().starts_with("oc annotate clusterextension atlas"));
    }
}

#[test]
fn advice_names_none_of_olm_v0s_objects_and_no_edit_that_would_be_refused() {
    for message in [
        r#"no bundles found for package "atlas""#,
        r#"no bundles found for package "atlas" in channels [beta]"#,
        r#"no bundles found for package "atlas" matching version "9.x""#,
        r#"error upgrading from currently installed version "1.0.0": no bundles found for package "atlas" in channels [beta]"#,
        r#"cannot patch "atlas" with kind Deployment: Deployment.apps "atlas" is invalid: spec.selector: Invalid value: {}: field is immutable"#,
        r#"resource mapping not found: no matches for kind "CronJob" in version "batch/v1beta1""#,
        r#"no ClusterServiceVersion found in "manifests""#,
        r#"error getting package "atlas" from catalog "main": cache for catalog "main" not found"#,
        r#"for resolved bundle "a": User "system:serviceaccount:geo:installer" cannot get resource "services" in API group """#,
        "error creating image source: manifest unknown",
        "unsupported bundle: bundle does not support AllNamespaces install mode",
    ] {
        let finding = &retrying(message).diagnose().findings[0];
        let advice = format!("{} {:?} {:?}", finding.explanation, finding.confirm, finding.fix).to_lowercase();
        let foreign = [
            "subscription",
            "operatorgroup",
            "packagemanifest",
            " job",
            "spec.name",
            " csv",
            "catalogsource",
            "installplan",
        ];
        assert!(!foreign.iter().any(|word| advice.contains(word)), "{advice}");
    }
}

#[test]
fn a_catalog_that_is_switched_off_is_not_a_missing_edge() {
    let prefix = r#"error upgrading from currently installed version "1.0.0": no bundles found for package "atlas""#;
    let off = json!({"spec": {"availabilityMode": "Unavailable"}});
    for filter in ["", r#" matching version "1.0.0""#] {
        let report = retrying(&format!("{prefix}{filter}")).with("ClusterCatalog", "east", off.clone()).diagnose();
        assert!(report.confirmed("package-not-found").commands().contains("patch clustercatalog east"));
    }
    let onward = retrying(&format!(r#"{prefix} matching version "3.0.0""#));
    onward
        .clone()
        .with("ClusterCatalog", "east", off.clone())
        .diagnose()
        .only("no-upgrade-path")
        .says(&["may be in east"]);
    onward.with("ClusterCatalog", "main", off).diagnose().confirmed("package-not-found");
}

#[test]
fn a_failing_catalog_holds_up_only_the_extensions_that_select_it() {
    let failing = json!({"status": {"conditions": [condition("Progressing", "True", "Retrying", "source catalog content: unauthorized")]}});
    let cluster = extension(Cluster::healthy(), "Succeeded", "").with("ClusterCatalog", "east", failing);
    cluster.diagnose().confirmed("catalog-unreachable");
    let picky = json!({"spec": {"source": {"catalog": {"selector": {"matchLabels": {"tier": "gold"}}}}}});
    cluster.with("ClusterExtension", "atlas", picky).diagnose().assert_quiet();
}

#[test]
fn the_version_that_runs_is_that_of_the_pod_that_is_ready() {
    let running = |image: &str| {
        let rolling = json!({"spec": {"template": {"spec": {"containers": [{"name": "manager", "image": "example/manager:v1.0.0"}]}}}, "status": {"replicas": 2}});
        let pod = json!({"spec": {"containers": [{"name": "manager", "image": image}]}});
        let cluster = extension(Cluster::healthy(), "Succeeded", "").with("Deployment", "geo/atlas", rolling);
        cluster.with("Pod", &format!("geo/{POD}"), pod).diagnose().operators[0].running.clone()
    };
    let images = ["example/manager:v1.0.0", "example/manager:v0.9.0", "example/manager@sha256:1f"];
    assert_eq!(images.map(running), [Some("1.0.0".to_owned()), Some("0.9.0".to_owned()), None]);
}

#[test]
fn a_crd_of_olm_v0s_is_handed_over_only_once_its_operator_is_gone() {
    let error = format!(
        "CustomResourceDefinition '{CRD}' already exists in namespace '' and cannot be managed by operator-controller"
    );
    let classic = json!({"metadata": {"labels": null, "annotations": {"operatorframework.io/installed-alongside-1f": "sea/atlas.v1.0.0"}}});
    let cluster = retrying(&error).with("CustomResourceDefinition", CRD, classic);
    assert!(cluster.diagnose().confirmed("crd-owner-conflict").commands().contains("meta.helm.sh/release-name"));
    let report = cluster.with("ClusterServiceVersion", "sea/atlas.v1.0.0", json!({})).diagnose();
    let conflict = report.confirmed("crd-owner-conflict");
    assert!(!conflict.commands().contains("patch") && conflict.fix.len() == 1 && conflict.symptoms.is_empty());
}

#[test]
fn one_package_under_both_olms_is_a_warning_from_either_side() {
    let both = |package: &str, namespace| {
        let mut cluster =
            extension(Cluster::healthy(), "Succeeded", "").with_group("sea").with_operator("sea", package);
        cluster.arguments = vec![namespace];
        cluster.diagnose()
    };
    for namespace in ["geo", "sea"] {
        assert_eq!(both("atlas", namespace).confirmed("crd-owner-conflict").severity, crate::report::Severity::Warning);
        both("globe", namespace).assert_quiet();
    }
}

#[test]
fn a_pin_below_the_installed_version_is_a_downgrade() {
    let pinned = |version: &str| {
        let message = format!(
            r#"error upgrading from currently installed version "1.0.0": no bundles found for package "atlas" matching version "{version}""#
        );
        retrying(&message)
            .with("ClusterExtension", "atlas", json!({"spec": {"source": {"catalog": {"version": version}}}}))
            .diagnose()
    };
    assert_eq!(pinned("0.9.0").confirmed("no-upgrade-path").says(&["downgrade", r#""version":"1.0.0""#]).fix.len(), 1);
    assert!(!pinned("3.0.0").only("no-upgrade-path").summary.contains("downgrade"));
}

#[test]
fn an_unsafe_change_is_held_against_the_objects_by_its_kind() {
    let cases = [
        ("^.spec: required: new required fields: [tier]", "geo/world"),
        ("^.spec: required: new required fields: [scale]", "No change touches"),
        (r#"^.spec.scale: type: type changed : "integer" -> "string""#, "geo/world"),
        ("^.spec.layers[*].name: type: type changed", ""),
    ];
    for (change, words) in cases {
        let report = retrying(&format!(r#"validating upgrade for CRD "{CRD}": v1: {change}"#)).diagnose();
        let explanation = &report.only("crd-upgrade-unsafe").says(&[words]).explanation;
        assert_eq!(explanation.contains("No change touches"), words == "No change touches", "{change}");
    }
}
