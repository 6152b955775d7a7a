//! Whatever stops a script before its first change leaves the cluster as it was.

use std::fs;

use serde_json::json;

use crate::reinstall::without_its_csv;
use crate::replacement::{EVERY_FIELD, doomed};
use crate::scene::Scene;
use crate::support::objects::Installation;

fn assert_refuses(scene: &Scene, allow: &str, words: &str) {
    let before = scene.state();
    scene.run_script(allow).assert_failed_with(words);
    assert_eq!(scene.state(), before);
}

#[test]
fn a_script_for_another_cluster_changes_nothing() {
    let Some(scene) = Scene::stuck("elsewhere") else { return };
    let uid = regex::Regex::new("[0-9a-f]{8}(-[0-9a-f]{4}){3}-").unwrap();
    let script = uid.replace_all(&scene.write_script(), "00000000-0000-0000-0000-").into_owned();
    fs::write(scene.folder.path().join("fix.sh"), script).unwrap();
    assert_refuses(&scene, "", "not the cluster that was diagnosed");
}

#[test]
fn a_missing_or_misspelt_allow_changes_nothing() {
    let Some(scene) = doomed("not-allowed", EVERY_FIELD) else { return };
    scene.write_script();
    assert_refuses(&scene, "outage", "It needs ALLOW=data-loss");
    assert_refuses(&scene, "dataloss", "not dataloss");
}

#[test]
fn a_failed_or_incomplete_backup_changes_nothing() {
    let Some(scene) = doomed("no-backup", EVERY_FIELD) else { return };
    scene.write_script();
    let on_backup =
        |code| scene.intercept(&format!(r#"case "$*" in *" --all-namespaces --output=json") {code} ;; esac"#));
    on_backup("exit 1");
    assert_refuses(&scene, "data-loss", "failed");
    on_backup(r#""$real" "$@" | sed '$d'; exit"#);
    assert_refuses(&scene, "data-loss", "incomplete");
    on_backup(r#"exec "$real" "$@" --field-selector=metadata.name!=w1"#);
    assert_refuses(&scene, "data-loss", "incomplete");
}

#[test]
fn an_old_client_changes_nothing() {
    let Some(scene) = Scene::stuck("old-client") else { return };
    scene.write_script();
    scene.intercept(r#"case "$*" in patch*--subresource*) echo 'unknown flag: --subresource' >&2; exit 1 ;; esac"#);
    assert_refuses(&scene, "", "too old");
}

#[test]
fn a_user_who_may_not_take_the_last_step_changes_nothing() {
    let Some(scene) = Scene::stuck("half-allowed") else { return };
    scene.write_script();
    let user = scene.cluster.user("half-allowed");
    let groups = ["apiextensions.k8s.io", "half-allowed.example.com"];
    user.grant(
        None,
        &json!([
            {"verbs": ["patch"], "apiGroups": groups, "resources": ["*"]},
            {"verbs": ["get", "list"], "apiGroups": ["*"], "resources": ["*"]},
        ]),
    );
    let before = scene.state();
    let outcome = scene.run(scene.shell("bash").arg("fix.sh").env("KUBECONFIG", &user.kubeconfig));
    outcome.assert_failed_with("You may not patch the status of installplan/install-1");
    assert_eq!(scene.state(), before);
}

#[test]
fn a_crd_that_changed_since_the_diagnosis_changes_nothing() {
    let Some(scene) = Scene::stuck("outdated") else { return };
    scene.write_script();
    scene.cluster.api.patch(&scene.crd_path(), &json!({"spec": {"versions": scene.parts.crd["spec"]["versions"]}}));
    assert_refuses(&scene, "", "has changed since the diagnosis");
}

#[test]
fn an_operator_that_does_not_recover_fails_the_script() {
    let Some(mut scene) = Scene::stuck("no-recovery") else { return };
    scene.write_script();
    scene.owns_its_crd = true;
    let outcome = scene.run(scene.shell("bash").arg("fix.sh").env("WAIT_SECONDS", "1"));
    outcome.assert_failed_with("the operator has not recovered");
}

#[test]
fn a_subscription_that_has_moved_on_changes_nothing() {
    for (scene, status, words) in [
        (Scene::stuck("other-plan"), json!({"installPlanRef": {"name": "install-2"}}), "moved on to another plan"),
        (
            without_its_csv("other-version"),
            json!({"currentCSV": "other-version.v3.0.0"}),
            "moved on to another version",
        ),
    ] {
        let Some(scene) = scene else { return };
        scene.write_script();
        scene
            .cluster
            .api
            .patch(&scene.olm_path(&format!("subscriptions/{}/status", scene.name)), &json!({"status": status}));
        assert_refuses(&scene, "outage", words);
    }
}

#[test]
fn a_catalog_that_has_gone_down_stops_a_reinstall() {
    let Some(scene) = without_its_csv("no-catalog") else { return };
    scene.write_script();
    let down = json!({"status": {"connectionState": {"lastObservedState": "TRANSIENT_FAILURE"}}});
    scene.cluster.api.patch(&scene.olm_path("catalogsources/catalog/status"), &down);
    assert_refuses(&scene, "outage", "OLM could not install the operator again");
}

#[test]
fn a_plan_that_was_replaced_by_a_namesake_changes_nothing() {
    let Some(scene) = Scene::stuck("namesake") else { return };
    scene.write_script();
    scene.cluster.api.delete(&scene.olm_path("installplans/install-1"));
    scene.cluster.api.create(&scene.parts.plan);
    assert_refuses(&scene, "", "has been deleted or replaced");
}

#[test]
fn a_guard_that_fails_skips_only_its_own_fix() {
    let Some(scene) = Scene::stuck("two-fixes") else { return };
    let denial = r#"error: nodes is forbidden: User "system:serviceaccount:two-fixes:two-fixes" cannot list resource "nodes" in API group "" at the cluster scope"#;
    scene.cluster.kubelet.set_log("two-fixes/two-fixes-0/manager", denial);
    scene.write_script();
    scene.intercept(r#"case "$*" in "auth can-i create clusterrole "*) exit 1 ;; esac"#);
    scene.run_script("privilege").assert_failed_with("You may not create clusterrole");
    assert_eq!(scene.get(&scene.csv_path("2.0.0"))["status"]["phase"], "Succeeded");
}

#[test]
fn a_neighbour_that_was_well_and_no_longer_is_fails_the_script() {
    let stalled = r#"annotate subscriptions.operators.coreos.com other olm.generated-by=install-0"#;
    let failed = r#"patch csv other.v1.0.0 --subresource=status --type=merge -p '{"status":{"phase":"Failed"}}'"#;
    for (name, harm, words) in
        [("stalls", stalled, "Subscription stalls/other"), ("fails", failed, "fails/other.v1.0.0")]
    {
        let Some(scene) = Scene::stuck(name) else { return };
        let Installation { mut subscription, mut csv, .. } = Installation::healthy("other");
        subscription["status"]["installPlanRef"].take();
        for object in [&mut subscription, &mut csv] {
            object["metadata"]["namespace"] = json!(name);
            scene.cluster.api.create(object);
        }
        scene.write_unlinted_script();
        scene.intercept(&format!(r#"case "$*" in "patch installplan"*) "$real" {harm} -n {name} >&2 ;; esac"#));
        let outcome = scene.run(scene.shell("bash").arg("fix.sh").env("WAIT_SECONDS", "6"));
        outcome.assert_failed_with("something that was well before is not");
        assert!(outcome.output.contains(words), "{}", outcome.output);
    }
}
