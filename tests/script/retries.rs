//! The ways of making OLM go on, and what each must leave alone.

use serde_json::{Value, json};

use crate::scene::Scene;

/// The upgrade of a dependency has failed, and its bundle is gone. The plan that first brought it is gone too.
fn without_its_bundle(name: &'static str, step_status: &str) -> Option<Scene> {
    let mut scene = Scene::new(name, &["v1"])?;
    scene.parts.subscription["metadata"]["annotations"] = json!({"olm.generated-by": "install-0"});
    scene.plans_anew = true;
    scene.create_stuck(3);
    let pointer = json!({"kind": "ConfigMap", "namespace": name, "name": "gone"}).to_string();
    let resource = json!({"kind": "ClusterServiceVersion", "name": scene.new_csv(), "manifest": pointer});
    let steps = json!([{"resolving": scene.new_csv(), "status": step_status, "resource": resource}]);
    let status = json!({"status": {"message": "error finding unpacked bundle configmap for ref gone", "plan": steps}});
    scene.cluster.api.patch(&scene.olm_path("installplans/install-1/status"), &status);
    Some(scene)
}

/// Under Manual approval, and with a conversion webhook in the new CSV.
pub fn to_rewind(name: &'static str) -> Option<Scene> {
    let scene = without_its_bundle(name, "Created")?;
    let api = &scene.cluster.api;
    api.patch(&scene.subscription_path(), &json!({"spec": {"installPlanApproval": "Manual"}}));
    api.patch(&scene.csv_path("2.0.0"), &json!({"spec": {"webhookdefinitions": [{"type": "ConversionWebhook"}]}}));
    Some(scene)
}

pub fn to_replan(name: &'static str) -> Option<Scene> {
    let scene = without_its_bundle(name, "Unknown")?;
    scene.cluster.api.delete(&scene.csv_path("2.0.0"));
    scene.cluster.api.patch(&format!("{}/status", scene.csv_path("1.0.0")), &json!({"status": {"phase": "Succeeded"}}));
    Some(scene)
}

/// The old release no longer runs, so there is nothing to rewind to.
pub fn to_reinstall(name: &'static str) -> Option<Scene> {
    let mut scene = without_its_bundle(name, "Created")?;
    scene.plans_anew = false;
    scene.cluster.api.delete(&format!("/api/v1/namespaces/{name}/pods/{name}-0?gracePeriodSeconds=0"));
    scene.cluster.api.delete(&format!("/apis/apps/v1/namespaces/{name}/deployments/{name}"));
    Some(scene)
}

pub fn orphaned(name: &'static str) -> Option<Scene> {
    let mut scene = Scene::new(name, &["v1"])?;
    let message = format!("clusterserviceversion {name}.v1.0.0 exists and is not referenced by a subscription");
    scene.parts.subscription["status"] =
        json!({"conditions": [{"type": "ResolutionFailed", "status": "True", "message": message}]});
    scene.create(3);
    Some(scene)
}

pub fn without_a_group(name: &'static str) -> Option<Scene> {
    let scene = Scene::new(name, &["v1"])?;
    scene.create(3);
    scene.cluster.api.delete(&format!("{}/group", groups(&scene)));
    Some(scene)
}

fn groups(scene: &Scene) -> String {
    format!("/apis/operators.coreos.com/v1/namespaces/{}/operatorgroups", scene.name)
}

#[test]
fn a_rewind_drops_the_webhooks_before_the_csv_and_approves_only_its_own_plan() {
    let Some(scene) = to_rewind("rewind") else { return };
    scene.write_script();
    scene.run_script("outage").assert_failed_with("It needs ALLOW=upgrade,outage");
    scene.intercept(
        r#"case "$*" in "delete csv "*) "$real" get csv "$3" -n "$5" -o jsonpath='{.spec}' >at-deletion ;; esac"#,
    );
    scene.run_script("upgrade,outage").assert_succeeded();
    let spec: Value = serde_json::from_slice(&std::fs::read(scene.folder.path().join("at-deletion")).unwrap()).unwrap();
    assert_eq!((&spec["version"], &spec["webhookdefinitions"]), (&json!("2.0.0"), &Value::Null));
    assert_eq!(scene.get(&scene.olm_path("installplans/install-2"))["spec"]["approved"], true);
    scene.assert_upgraded_with(3);
}

#[test]
fn a_new_plan_that_installs_anything_else_is_left_to_a_person() {
    let Some(mut scene) = to_rewind("rewind-shared") else { return };
    scene.write_script();
    scene.plans_anew = false;
    let mut plan = scene.parts.plan.clone();
    plan["metadata"]["name"] = json!("install-2");
    plan["spec"] = json!({"approved": false, "clusterServiceVersionNames": [scene.new_csv(), "other.v1.0.0"]});
    plan["status"] = json!({"phase": "RequiresApproval"});
    scene.cluster.api.create(&plan);
    scene.intercept(
        r#"case "$*" in *--dry-run*) ;; patch*'"installPlanRef":null'*)
             exec "$real" "$@" -p '{"status":{"installPlanRef":{"name":"install-2"}}}' ;;
           esac"#,
    );
    scene.run_script("upgrade,outage").assert_failed_with("A person must review the plan install-2");
    assert_eq!(scene.get(&scene.olm_path("installplans/install-2"))["spec"]["approved"], false);
}

#[test]
fn a_dependency_is_replanned_or_reinstalled_without_stalling_its_namespace() {
    for scene in [to_replan("replan"), to_reinstall("reinstall-dependency")] {
        let Some(scene) = scene else { return };
        scene.write_script();
        scene.run_script("outage").assert_succeeded();
        assert!(scene.get(&scene.subscription_path())["metadata"]["annotations"]["olm.generated-by"].is_null());
        scene.assert_upgraded_with(3);
    }
}

#[test]
fn an_orphan_is_adopted_with_a_nudge() {
    let Some(scene) = orphaned("orphan") else { return };
    scene.write_script();
    scene.run_script("outage").assert_succeeded();
    let subscription = scene.get(&scene.subscription_path());
    assert!(subscription["metadata"]["annotations"]["upgrade-doctor/nudge"].is_string());
    assert_eq!(subscription["status"]["installedCSV"], "orphan.v1.0.0");
}

#[test]
fn a_group_is_created_once() {
    let Some(scene) = without_a_group("no-group") else { return };
    scene.write_script();
    for _ in 0..2 {
        scene.run_script("privilege").assert_succeeded();
        let groups = scene.get(&groups(&scene))["items"].as_array().unwrap().clone();
        assert_eq!(Vec::from_iter(groups.iter().map(|it| &it["spec"])), [&json!({"targetNamespaces": ["no-group"]})]);
    }
}

#[test]
fn a_deployment_stays_if_the_pod_that_would_replace_it_is_refused() {
    let Some(mut scene) = Scene::new("doomed-pod", &["v1"]) else { return };
    scene.parts.namespace["metadata"]["labels"] = json!({"pod-security.kubernetes.io/enforce": "baseline"});
    let message = r#"install strategy failed: Deployment.apps "doomed-pod" is invalid: spec.selector: Invalid value: {}: field is immutable"#;
    scene.parts.csv["status"] = json!({"phase": "Failed", "reason": "InstallComponentFailed", "message": message});
    let new = &mut scene.parts.csv["spec"]["install"]["spec"]["deployments"][0]["spec"];
    (new["selector"]["matchLabels"], new["template"]["spec"]["hostPID"]) = (json!({"name": "new"}), json!(true));
    scene.create(0);
    scene.write_script();
    scene.run_script("outage").assert_failed_with("could not start, so the running operator is left alone");
    assert!(!scene.get("/apis/apps/v1/namespaces/doomed-pod/deployments/doomed-pod").is_null());
}
