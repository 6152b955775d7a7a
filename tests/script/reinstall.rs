//! Reinstalling keeps the Subscription's settings, its version and the operator's objects.

use serde_json::json;

use crate::scene::Scene;

/// The Subscription waits for a CSV that someone has deleted.
pub fn without_its_csv(name: &'static str) -> Option<Scene> {
    let mut scene = Scene::new(name, &["v1"])?;
    let subscription = &mut scene.parts.subscription;
    subscription["spec"]["config"] = json!({"env": [{"name": "PASSWORD", "value": "it's $ecret"}]});
    subscription["status"]["state"] = json!("UpgradePending");
    subscription["status"]["conditions"] = json!([{"type": "InstallPlanMissing", "status": "True"}]);
    scene.create(2);
    scene.cluster.api.delete(&scene.olm_path(&format!("clusterserviceversions/{name}.v1.0.0")));
    scene.cluster.api.delete(&scene.olm_path("installplans/install-1"));
    Some(scene)
}

fn assert_reinstalled(scene: &Scene) {
    let mut expected = scene.parts.subscription["spec"].clone();
    expected["startingCSV"] = json!(format!("{}.v1.0.0", scene.name));
    assert_eq!(scene.get(&scene.olm_path(&format!("subscriptions/{}", scene.name)))["spec"], expected);
    scene.assert_upgraded_with(2);
}

#[test]
fn the_script_keeps_the_settings_without_holding_them() {
    let Some(scene) = without_its_csv("reinstall") else { return };
    assert!(!scene.write_script().contains("ecret"));
    scene.run_script("outage").assert_succeeded();
    assert_reinstalled(&scene);
}

#[test]
fn the_printed_reinstall_works_when_pasted() {
    let Some(scene) = without_its_csv("reinstall-pasted") else { return };
    scene.run(scene.shell("sh").args(["-ec", &scene.printed_commands()])).assert_succeeded();
    assert_reinstalled(&scene);
}

#[test]
fn a_subscription_that_argo_cd_manages_is_left_to_a_person() {
    let Some(scene) = without_its_csv("reinstall-argo") else { return };
    let tracking = json!({"argocd.argoproj.io/tracking-id": "platform:operators.coreos.com/Subscription:a/b"});
    let path = scene.olm_path("subscriptions/reinstall-argo");
    scene.cluster.api.patch(&path, &json!({"metadata": {"annotations": tracking}}));
    let before = scene.state();
    scene.write_script();
    scene.run_script("outage").assert_failed_with("Pause Argo CD (Application platform)");
    assert_eq!(scene.state(), before);
}
