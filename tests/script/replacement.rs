//! The last resort: a CRD is deleted, and its objects are restored at the new version.

use serde_json::{Value, json};

use crate::scene::Scene;
use crate::support::objects;

/// The new release drops the only version, and its schema lacks the free-form fields of the old one.
pub fn doomed(name: &'static str, fields: &[&str]) -> Option<Scene> {
    let mut scene = Scene::new(name, &["v1alpha1"])?;
    let anything = json!({"x-kubernetes-preserve-unknown-fields": true});
    let fields: Value = fields.iter().map(|field| (*field, anything.clone())).collect();
    scene.next_crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] =
        json!({"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}});
    scene.create_stuck(3);
    Some(scene)
}

pub const EVERY_FIELD: &[&str] = &["size", "note", "ports"];

#[test]
fn a_second_run_restores_nothing_that_was_deleted_since() {
    let Some(scene) = doomed("replace-twice", EVERY_FIELD) else { return };
    scene.write_script();
    scene.run_script("data-loss").assert_succeeded();
    scene.assert_upgraded_with(3);

    scene.cluster.kubectl(&["delete", &scene.crd().replacen('.', ".v1.", 1), "w2", "-n", scene.name]);
    scene.run_script("data-loss").assert_succeeded();
    assert_eq!(scene.widgets("v1").len(), 2, "an object that was deleted since came back");
}

#[test]
fn an_object_that_loses_a_field_is_named_with_its_backup() {
    let Some(scene) = doomed("replace-lossy", &["size", "note"]) else { return };
    scene.write_script();
    let outcome = scene.run_script("data-loss");
    outcome.assert_failed_with("default/w1 differs in spec.ports[0].port spec.ports[1].port");
    let backup = outcome.output.split("Their backup is ").nth(1).unwrap().lines().next().unwrap();
    assert!(std::fs::read_to_string(scene.folder.path().join(backup)).unwrap().contains("443"));
    assert_eq!(scene.widgets("v1").len(), 3);
}

#[test]
fn a_finalizer_leaves_the_deletion_to_a_person() {
    let Some(scene) = doomed("replace-held", EVERY_FIELD) else { return };
    scene.write_script();
    let mut held = scene.widget(3);
    held["metadata"]["finalizers"] = json!(["example.com/volumes"]);
    scene.cluster.api.create(&held);
    let before = scene.state();
    scene.run_script("data-loss").assert_failed_with("w3 has finalizers");
    scene.write_script();
    scene.run_script("data-loss").assert_failed_with("A person must");
    assert_eq!(scene.state(), before);
}

#[test]
fn an_object_made_after_the_backup_stops_the_deletion() {
    let Some(scene) = doomed("replace-late", EVERY_FIELD) else { return };
    scene.write_script();
    std::fs::write(scene.folder.path().join("late.json"), scene.widget(3).to_string()).unwrap();
    scene.intercept(r#"ls upgrade-doctor-backups/*/*.at-*.json >/dev/null 2>&1 && "$real" apply -f late.json >&2"#);
    scene.run_script("data-loss").assert_failed_with("changed since the backup");
    assert_eq!(scene.widgets("v1alpha1").len(), 4);
}

#[test]
fn the_printed_remedy_for_kueue_works_when_pasted() {
    let Some(mut scene) = Scene::new("kueue-operator", &["v1"]) else { return };
    scene.create(0);
    scene.parts.crd = objects::crd("kueue.x-k8s.io", "Cohort", &["v1alpha1"]);
    scene.next_crd = objects::crd("kueue.x-k8s.io", "Cohort", &["v1"]);
    scene.owns_its_crd = true;
    scene.cluster.api.create(&scene.parts.crd);
    scene.cluster.api.create_all((0..2).map(|index| scene.widget(index)));
    scene.cluster.kubelet.set_log("kueue-operator/kueue-operator-0/manager", &refusal(scene.crd()));
    scene.run(scene.shell("sh").args(["-ec", &scene.printed_commands()])).assert_succeeded();
    scene.assert_upgraded_with(2);
}

/// What an operator logs when the API server refuses its new CRD.
pub fn refusal(crd: &str) -> String {
    format!(
        "error: CustomResourceDefinition.apiextensions.k8s.io \"{crd}\" is invalid: status.storedVersions[0]: \
         Invalid value: \"v1alpha1\": must appear in spec.versions"
    )
}
