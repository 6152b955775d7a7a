//! Inputs that disagree: older and newer, observed and proposed, one cluster and another.

use serde_json::{Value, json};

use crate::plugin::{Run, on_path};
use crate::samples::{DENIAL, NAMESPACE, RULE, folder, object, objects, yaml};

fn list(objects: &[Value]) -> Vec<u8> {
    yaml(&json!({"apiVersion": "v1", "kind": "List", "items": objects}))
}

/// Diagnoses the two as `a.yaml` and `b.yaml`, and then the other way round.
fn in_both_orders(one: &[Value], other: &[Value]) -> [Run; 2] {
    [(one, other), (other, one)]
        .map(|(a, b)| on_path(folder(&vec![("a.yaml".into(), list(a)), ("b.yaml".into(), list(b))]).path(), &[]))
}

#[test]
fn a_bundles_crd_says_nothing_of_the_clusters() {
    let mut manifest = object(&mut objects(), "CustomResourceDefinition").clone();
    manifest["metadata"] = json!({"name": manifest["metadata"]["name"], "creationTimestamp": null});
    manifest["status"] = json!({"acceptedNames": {"kind": "", "plural": ""}, "conditions": [], "storedVersions": []});
    for run in in_both_orders(&objects(), &[manifest]) {
        assert_eq!((run.rules(), &run.findings()[0]["confidence"]), (vec![RULE.to_owned()], &json!("confirmed")));
    }
}

#[test]
fn the_newer_copy_of_an_object_counts() {
    let crd_at = |version: &str, stored: &[&str]| {
        let mut dump = objects();
        let crd = object(&mut dump, "CustomResourceDefinition");
        (crd["metadata"]["resourceVersion"], crd["status"]["storedVersions"]) = (json!(version), json!(stored));
        dump
    };
    let (unmigrated, migrated) = (["v1alpha1", "v1"], ["v1"]);
    for run in in_both_orders(&crd_at("900", &unmigrated), &crd_at("1000", &migrated)) {
        assert_eq!(run.rules(), ["install-plan-needs-retry"]);
    }
    for run in in_both_orders(&crd_at("1000", &unmigrated), &crd_at("900", &migrated)) {
        assert_eq!(run.rules(), [RULE]);
    }
}

#[test]
fn two_clusters_are_refused_by_name() {
    let version = |id| json!({"apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "metadata": {"name": "version", "uid": "u"}, "spec": {"clusterID": id}});
    let system =
        |uid| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "kube-system", "uid": uid}});
    let dump = |mark: Value| [objects(), vec![mark]].concat();
    for (one, other) in [(version("one"), version("other")), (system("one"), system("other"))] {
        for run in in_both_orders(&dump(one.clone()), &dump(other)) {
            ["a.yaml", "b.yaml", "two clusters"].iter().for_each(|words| run.assert_refused(words));
        }
        assert!(in_both_orders(&dump(one.clone()), &dump(one)).iter().all(|run| run.rules() == [RULE]));
    }
}

#[test]
fn the_folders_above_an_input_are_no_part_of_it() {
    let ticket = format!("namespaces/{NAMESPACE}/ticket");
    let files =
        vec![(format!("{ticket}/dump.yaml"), list(&objects())), (format!("{ticket}/operator.log"), DENIAL.into())];
    assert!(on_path(&folder(&files).path().join(ticket), &[]).stdout.contains("rbac-forbidden"));
}
