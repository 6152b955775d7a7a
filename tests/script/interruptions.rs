//! Each procedure is killed after each of its writes, and then finished or undone.
//!
//! That takes some minutes, so only a seeded sample runs unless `INTERRUPT` is `all` or a procedure's name.

use crate::replacement::{EVERY_FIELD, doomed};
use crate::scene::Scene;
use crate::{migration, retries, untrusted};

const SAMPLE: usize = 3;

struct Procedure {
    name: &'static str,
    scene: fn(&'static str) -> Option<Scene>,
    allow: &'static str,
    writes: usize,
}

const PROCEDURES: [Procedure; 10] = [
    Procedure { name: "migrate", scene: Scene::stuck, allow: "", writes: 4 },
    Procedure { name: "move-off", scene: migration::losing_its_storage_version, allow: "", writes: 5 },
    Procedure { name: "revive", scene: migration::stranded, allow: "data-loss", writes: 4 },
    Procedure { name: "replace", scene: |name| doomed(name, EVERY_FIELD), allow: "data-loss", writes: 5 },
    Procedure { name: "replan", scene: retries::to_replan, allow: "", writes: 2 },
    Procedure { name: "rewind", scene: retries::to_rewind, allow: "upgrade,outage", writes: 5 },
    Procedure { name: "reinstall", scene: retries::to_reinstall, allow: "outage", writes: 7 },
    Procedure { name: "adopt", scene: retries::orphaned, allow: "outage", writes: 3 },
    Procedure { name: "group", scene: retries::without_a_group, allow: "privilege", writes: 1 },
    Procedure { name: "grant", scene: untrusted::denied, allow: "privilege", writes: 2 },
];

/// Calls `go_on` with each scene whose script has just been killed.
fn after_each_write(label: &str, seed: u64, go_on: impl Fn(&Scene, &str) + Sync) {
    let cases = PROCEDURES.iter().flat_map(|procedure| (1..=procedure.writes).map(move |write| (procedure, write)));
    let cases: Vec<_> = match std::env::var("INTERRUPT") {
        Ok(chosen) => cases.filter(|(procedure, _)| chosen == "all" || chosen == procedure.name).collect(),
        Err(_) => fastrand::Rng::with_seed(seed).choose_multiple(cases, SAMPLE),
    };
    let mut failures = Vec::new();
    for (procedure, write) in cases {
        let name: &str = format!("{}-{write}-{label}", procedure.name).leak();
        let run = || {
            let Some(scene) = (procedure.scene)(name) else { return };
            scene.write_unlinted_script();
            scene.kill_after_write(write);
            assert!(!scene.run_script(procedure.allow).succeeded, "it has fewer writes");
            scene.intercept("");
            go_on(&scene, procedure.allow);
        };
        failures.extend(std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_err().then_some(name));
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn the_same_script_finishes() {
    after_each_write("same", 1, |scene, allow| {
        scene.run_script(allow).assert_succeeded();
        scene.assert_upgraded_with(3);
    });
}

#[test]
fn a_new_script_finishes() {
    after_each_write("new", 2, |scene, allow| {
        scene.write_unlinted_script();
        scene.run_script(allow).assert_succeeded();
        scene.assert_upgraded_with(3);
    });
}

#[test]
fn a_restore_puts_the_objects_back() {
    after_each_write("undone", 3, |scene, _| {
        let outcome = scene.run_with(&["--restore", &scene.backup_folder()], "");
        outcome.assert_succeeded();
        // Taking a revived version out again leaves the objects as they were: stored, and unreadable.
        if !scene.name.starts_with("revive-1") {
            scene.assert_intact(scene.get(&scene.crd_path())["spec"]["versions"][0]["name"].as_str().unwrap(), 3);
        }
        let (now, before) = (scene.get(&scene.subscription_path()), &scene.parts.subscription);
        let has_started = outcome.output.contains("OLM has started the upgrade since");
        let kept = ["/metadata/annotations/olm.generated-by", "/spec/startingCSV", "/spec/channel"];
        assert!(
            has_started || kept.iter().all(|it| now.pointer(it) == before.pointer(it)),
            "{now}\n{}",
            outcome.output
        );
    });
}
