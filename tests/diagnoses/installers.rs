//! The rights of the account that OLM v1 installs with.

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::extensions::retrying;
use crate::report::Report;

const USER: &str = "system:serviceaccount:geo:installer";

/// The installer may manage every kind of these groups.
fn holding(message: &str, groups: &[&str], more: Value) -> Report {
    let rules = json!([{"apiGroups": groups, "resources": ["*"], "verbs": ["*"]}, more]);
    let binding =
        json!({"roleRef": {"kind": "ClusterRole", "name": "own"}, "subjects": [{"kind": "User", "name": USER}]});
    let cluster: Cluster =
        retrying(&format!(r#"error for resolved bundle "atlas.v2.0.0" with version "2.0.0": {message}"#));
    cluster.with("ClusterRole", "own", json!({"rules": rules})).with("ClusterRoleBinding", "own", binding).diagnose()
}

const ESSENTIAL: [&str; 4] = ["", "apps", "rbac.authorization.k8s.io", "apiextensions.k8s.io"];

fn denial(verb: &str, resource: &str, group: &str) -> String {
    format!(r#"User "{USER}" cannot {verb} resource "{resource}" in API group "{group}" in the namespace "geo""#)
}

#[test]
fn one_denial_earns_every_verb_for_its_kind_and_nothing_that_is_held() {
    let reads = json!({"apiGroups": ["policy"], "resources": ["poddisruptionbudgets"], "verbs": ["get"]});
    let report = holding(&denial("create", "poddisruptionbudgets", "policy"), &ESSENTIAL, reads.clone());
    let commands = report.confirmed("scoped-service-account-forbidden").commands();
    let rules: Vec<_> = commands.lines().filter_map(|line| line.split_once("verbs: ")).map(|it| it.1).collect();
    assert_eq!(rules, [r#"["list","watch"]}"#, r#"["create","update","patch","delete"]}"#]);
    assert!(commands.lines().last().unwrap().starts_with("oc annotate clusterextension atlas"));
    holding(&denial("get", "poddisruptionbudgets", "policy"), &ESSENTIAL, reads).confirmed("extension-failed");
}

#[test]
fn the_kinds_that_would_be_denied_next_are_in_the_same_role_and_roles_are_left_to_a_person() {
    let report = holding(&denial("get", "deployments", "apps"), &[""], json!({}));
    let finding = report.confirmed("scoped-service-account-forbidden").says(&["Review it"]);
    let kinds = ["deployments", "clusterroles", "clusterrolebindings", "customresourcedefinitions"];
    assert!(kinds.iter().all(|kind| finding.commands().contains(kind)) && !finding.commands().contains("oc apply"));
}

#[test]
fn the_rules_that_a_message_lists_are_granted_as_they_are_unless_they_are_dangerous() {
    let escalation = |rules: &str| {
        format!(
            r#"clusterroles.rbac.authorization.k8s.io "a" is forbidden: user "{USER}" (groups=["b"]) is attempting to grant RBAC permissions not currently held:\n{rules}"#
        )
    };
    let preflight = |rules: &str| {
        format!(
            "pre-authorization failed: service account requires the following permissions to manage cluster extension:\n{rules}"
        )
    };
    for (message, expected) in [
        (
            escalation(r#"{APIGroups:["batch"], Resources:["jobs"], ResourceNames:["one"], Verbs:["get"]}"#),
            r#"resources: ["jobs"], resourceNames: ["one"], verbs: ["get"]"#,
        ),
        (escalation(r#"{NonResourceURLs:["/metrics"], Verbs:["get"]}"#), r#"nonResourceURLs: ["/metrics"]"#),
        (preflight(r#"Namespace:"geo" APIGroups:[batch] Resources:[jobs] Verbs:[get,delete]"#), "kind: Role\n"),
    ] {
        let commands =
            holding(&message, &ESSENTIAL, json!({})).confirmed("scoped-service-account-forbidden").commands();
        assert!(commands.starts_with("oc apply") && commands.contains(expected), "{commands}");
    }
    let dangerous = holding(
        &escalation(r#"{APIGroups:["vault.example.com"], Resources:["*"], Verbs:["get"]}"#),
        &ESSENTIAL,
        json!({}),
    );
    assert!(
        !dangerous.confirmed("scoped-service-account-forbidden").says(&["wildcard"]).commands().contains("oc apply")
    );
}
