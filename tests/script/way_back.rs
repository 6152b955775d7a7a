//! A look ahead, a way back, and a run that was left halfway.

use std::fs;

use serde_json::json;

use crate::replacement::{EVERY_FIELD, doomed};
use crate::retries::{orphaned, to_reinstall};
use crate::scene::Scene;

/// The script has deleted the CRD, and was killed.
fn with_its_objects_deleted(name: &'static str) -> Option<Scene> {
    let scene = doomed(name, EVERY_FIELD)?;
    scene.write_unlinted_script();
    scene.kill_after_write(2);
    scene.run_script("data-loss");
    scene.intercept("");
    Some(scene)
}

#[test]
fn a_dry_run_names_every_object_and_changes_nothing_whatever_is_allowed() {
    let Some(scene) = doomed("dry-run", EVERY_FIELD) else { return };
    scene.write_script();
    let before = scene.state();
    for allow in ["", "data-loss"] {
        let outcome = scene.run_with(&["--dry-run"], allow);
        outcome.assert_succeeded();
        let named = [
            "ALLOW=data-loss",
            "delete crd/widgets.dry-run.example.com",
            "delete Widget default/w1",
            "change installplan/install-1",
        ];
        assert!(named.iter().all(|it| outcome.output.contains(it)), "{}", outcome.output);
    }
    for arguments in [&["--dryrun"][..], &["--dry-run", "now"], &["--restore"], &[""]] {
        scene.run_with(arguments, "data-loss").assert_failed_with("Usage:");
    }
    assert_eq!((scene.state(), scene.backups()), (before, Vec::new()));
}

#[test]
fn deleted_objects_are_diagnosed_and_restored_from_any_directory() {
    let Some(mut scene) = with_its_objects_deleted("halfway") else { return };
    let report = scene.diagnose("text");
    assert!(report.contains("error[repair-unfinished]") && report.contains(&scene.backup_folder()), "{report}");
    let readme = fs::read_to_string(format!("{}/README", scene.backup_folder())).unwrap();
    assert!(
        [&scene.cluster.server(), "--restore", "3 object(s) of widgets"].iter().all(|it| readme.contains(it)),
        "{readme}"
    );

    let _first_directory = std::mem::replace(&mut scene.folder, tempfile::tempdir().unwrap());
    scene.write_script();
    scene.run_script("").assert_succeeded();
    scene.assert_upgraded_with(3);
}

#[test]
fn a_script_that_cannot_finish_a_restore_says_so() {
    let Some(scene) = with_its_objects_deleted("unfinishable") else { return };
    scene.write_script();
    let mut impatient = scene.shell("bash");
    impatient.arg("fix.sh").env("WAIT_SECONDS", "0");
    scene.intercept(r#"case "$*" in "patch installplan"*) exit 1 ;; esac"#);
    scene.run(&mut impatient).assert_failed_with("are NOT restored");
    fs::remove_dir_all(scene.folder.path().join("upgrade-doctor-backups")).unwrap();
    scene.run_script("").assert_failed_with("is not a backup folder of yours");
}

#[test]
fn a_restore_brings_back_the_crd_and_overwrites_nothing() {
    let Some(scene) = with_its_objects_deleted("undo-deletion") else { return };
    let restore = || scene.run_with(&["--restore", &scene.backup_folder()], "");
    restore().assert_succeeded();
    scene.assert_intact("v1alpha1", 3);
    assert!(!scene.diagnose("json").contains("repair-unfinished"));

    scene.cluster.kubectl(&[
        "patch",
        scene.crd(),
        "w0",
        "-n",
        scene.name,
        "--type=merge",
        "-p",
        r#"{"spec":{"note":"new"}}"#,
    ]);
    restore().assert_failed_with("undo-deletion/w0 differs in spec.note");
    assert_eq!(scene.widgets("v1alpha1")[0]["spec"]["note"], "new");

    fs::write(format!("{}/cluster", scene.backup_folder()), "namespace/default||another-uid\n").unwrap();
    restore().assert_failed_with("is from another cluster");
}

#[test]
fn a_restore_brings_back_what_half_a_reinstall_deleted() {
    let Some(scene) = to_reinstall("undo-reinstall") else { return };
    let essence = || {
        Vec::from_iter(
            scene
                .state()
                .iter()
                .take(3)
                .flat_map(|list| list.as_array().unwrap())
                .map(|it| [it["spec"].clone(), it["status"].clone()]),
        )
    };
    let before = essence();
    scene.write_script();
    scene.kill_after_write(5);
    scene.run_script("outage");
    assert!(essence().is_empty());
    scene.run_with(&["--restore", &scene.backup_folder()], "").assert_succeeded();
    assert_eq!(essence(), before);
}

#[test]
fn a_restore_leaves_a_field_that_someone_has_changed_since() {
    let Some(scene) = orphaned("undo-patch") else { return };
    scene.write_script();
    scene.kill_after_write(1);
    scene.run_script("outage");
    scene.cluster.api.patch(&scene.subscription_path(), &json!({"spec": {"channel": "fast"}}));
    scene
        .run_with(&["--restore", &scene.backup_folder()], "")
        .assert_failed_with("has changed since, and is left alone");
    assert_eq!(scene.get(&scene.subscription_path())["spec"]["channel"], "fast");
}
