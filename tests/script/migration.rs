//! Objects survive a migration of their storage version.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::scene::Scene;
use crate::support::eventually;

/// Fails the rewrite of any object, as an admission webhook would.
const REFUSE_REWRITES: &str = r#"case "$*" in "patch -f "*|"patch --filename=- "*) echo denied >&2; exit 1 ;; esac"#;

#[test]
fn the_script_migrates_resumes_and_does_nothing_the_second_time() {
    let Some(scene) = Scene::stuck("migrate") else { return };
    scene.write_script();
    scene.run_script("").assert_succeeded();
    scene.assert_upgraded_with(3);

    let read = |path| (fs::read_to_string(&path).unwrap(), path);
    let first: Vec<_> = scene.backups().into_iter().map(read).collect();
    assert!(first.iter().any(|(text, _)| ["w0", "w1", "w2"].iter().all(|name| text.contains(name))));
    assert!(first.iter().all(|(_, path)| path.metadata().unwrap().permissions().mode() & 0o077 == 0));

    let before = scene.state();
    scene.run_script("").assert_succeeded();
    assert_eq!(scene.state(), before);
    assert!(first.into_iter().all(|(text, path)| read(path).0 == text), "a backup was overwritten");
}

#[test]
fn server_side_apply_still_works_and_its_manager_keeps_its_fields() {
    for (name, is_pasted) in [("applied", false), ("applied-pasted", true)] {
        let Some(scene) = Scene::stuck(name) else { return };
        let apply = |version: &str, manager: &str, note: &str| {
            let mut widget = scene.widget(3);
            (widget["apiVersion"], widget["spec"]["note"]) =
                (json!(format!("{name}.example.com/{version}")), json!(note));
            fs::write(scene.folder.path().join("widget.json"), widget.to_string()).unwrap();
            scene.run(scene.shell("kubectl").args([
                "apply",
                "--server-side",
                "-f",
                "widget.json",
                "--field-manager",
                manager,
            ]))
        };
        apply("v1alpha1", "pipeline", "first").assert_succeeded();
        let commands = if is_pasted { scene.printed_commands() } else { scene.write_script() };
        fs::write(scene.folder.path().join("fix.sh"), commands).unwrap();
        scene.run_script("").assert_succeeded();
        eventually("the new CRD", || {
            scene.cluster.api.get(&format!("/apis/{name}.example.com/v1alpha1/widgets")).is_none().then_some(())
        });
        apply("v1", "rival", "second").assert_failed_with(r#"conflict with "pipeline""#);
        apply("v1", "pipeline", "second").assert_succeeded();
    }
}

#[test]
fn objects_may_change_and_go_during_the_rewrite() {
    let Some(scene) = Scene::stuck("migrate-busy") else { return };
    scene.write_script();
    scene.intercept(&format!(
        r#"case "$*" in "patch --filename=- "*)
             "$real" delete {crd} w2 -n {name} --ignore-not-found >&2
             "$real" annotate {crd} w0 -n {name} touched=yes --overwrite >&2 ;;
           esac"#,
        crd = scene.crd(),
        name = scene.name
    ));
    scene.run_script("").assert_succeeded();
    let widgets = scene.widgets("v1");
    assert_eq!((widgets.len(), &widgets[0]["metadata"]["annotations"]["touched"]), (2, &json!("yes")));
    assert_eq!(scene.stored_versions(), json!(["v1"]));
}

#[test]
fn a_failed_rewrite_is_never_followed_by_a_prune() {
    let Some(scene) = Scene::stuck("migrate-refused") else { return };
    scene.write_script();
    scene.intercept(REFUSE_REWRITES);
    scene.run_script("").assert_failed_with("storedVersions is as it was");
    scene.run(scene.shell("sh").args(["-c", &scene.printed_commands()]));
    assert_eq!(scene.stored_versions(), json!(["v1alpha1", "v1"]));
}

#[test]
fn a_crd_that_changes_during_the_rewrite_is_not_pruned() {
    let Some(scene) = Scene::stuck("migrate-raced") else { return };
    scene.write_script();
    scene.intercept(&format!(
        r#"case "$*" in "patch --filename=- "*)
             "$real" patch crd {} --type=merge -p '{{"spec":{{"names":{{"shortNames":["raced"]}}}}}}' >&2 ;;
           esac"#,
        scene.crd()
    ));
    scene.run_script("").assert_failed_with("changed during the rewrite");
    assert_eq!(scene.stored_versions(), json!(["v1alpha1", "v1"]));
}

#[test]
fn the_printed_commands_work_when_pasted() {
    for (name, widgets) in [("migrate-pasted", 3), ("migrate-pasted-empty", 0)] {
        let Some(mut scene) = Scene::new(name, &["v1alpha1", "v1"]) else { return };
        scene.create_stuck(widgets);
        scene.store_at_v1();
        scene.run(scene.shell("sh").args(["-ec", &scene.printed_commands()])).assert_succeeded();
        scene.assert_upgraded_with(widgets);
    }
}

#[test]
fn cluster_scoped_objects_move_off_a_dropped_storage_version_and_keep_their_uids() {
    let Some(mut scene) = Scene::new("move-off", &["v1alpha1"]) else { return };
    (scene.parts.crd["spec"]["scope"], scene.next_crd["spec"]["scope"]) = (json!("Cluster"), json!("Cluster"));
    scene.create_stuck(2);
    let uid = scene.widgets("v1alpha1")[0]["metadata"]["uid"].clone();
    scene.write_script();
    scene.run_script("").assert_succeeded();
    scene.assert_upgraded_with(2);
    assert_eq!(scene.widgets("v1")[0]["metadata"]["uid"], uid);
}

pub fn losing_its_storage_version(name: &'static str) -> Option<Scene> {
    let mut scene = Scene::new(name, &["v1alpha1"])?;
    scene.create_stuck(3);
    Some(scene)
}

/// Someone has pruned `storedVersions` without a rewrite, and the old version has gone.
pub fn stranded(name: &'static str) -> Option<Scene> {
    let scene = Scene::new(name, &["v1alpha1", "v1"])?;
    scene.create(3);
    scene.store_at_v1();
    let api = &scene.cluster.api;
    api.patch(&format!("{}/status", scene.crd_path()), &json!({"status": {"storedVersions": ["v1"]}}));
    api.patch(&scene.crd_path(), &json!({"spec": scene.next_crd["spec"]}));
    eventually("the finding", || scene.diagnose("json").contains("crd-objects-unreadable").then_some(()));
    Some(scene)
}

#[test]
fn objects_stranded_by_an_early_prune_become_readable() {
    let Some(scene) = stranded("stranded") else { return };
    scene.write_script();
    scene.run_script("data-loss").assert_succeeded();
    scene.assert_upgraded_with(3);
}

/// The client lists 500 at a time. `OBJECTS=5000` tries more, which takes minutes.
#[test]
fn more_objects_than_fit_one_page_are_migrated() {
    let Some(mut scene) = Scene::new("migrate-many", &["v1alpha1", "v1"]) else { return };
    let count = std::env::var("OBJECTS").map_or(510, |it| it.parse().unwrap());
    scene.create_stuck(count);
    scene.store_at_v1();
    scene.write_script();
    scene.run_script("").assert_succeeded();
    scene.assert_upgraded_with(count);
}
