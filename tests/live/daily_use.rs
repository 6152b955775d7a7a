//! What an admin meets who names no namespace, or may not run a fix.

use serde_json::{Value, json};

use crate::scenes;
use crate::support::objects::Installation;
use crate::support::{Cluster, User};

fn failed_plan(cluster: &Cluster, name: &str) {
    let mut operator = Installation::healthy(name);
    operator.plan["status"]["phase"] = "Failed".into();
    operator.plan["status"]["message"] = "error creating ConfigMap settings: no room".into();
    operator.csv["status"] = json!({"phase": "Pending", "reason": "RequirementsNotMet"});
    operator.create(&cluster.api);
    scenes::log(cluster, name, "starting workers");
}

/// The exit status, and both streams.
fn run(cluster: &Cluster, user: Option<&User>, arguments: &[&str]) -> (i32, String) {
    let mut plugin = cluster.plugin();
    let output = plugin
        .envs(user.map(|it| ("KUBECONFIG", &it.kubeconfig)))
        .args(arguments)
        .output()
        .expect("the plugin to start");
    (
        output.status.code().expect("a status"),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
    )
}

#[test]
fn with_no_namespace_it_looks_at_the_others() {
    let Some(cluster) = Cluster::bare() else { return };
    cluster.install_olm_v0();
    failed_plan(&cluster, "stranded");
    scenes::healthy(&cluster, "thriving");
    let cases: [(&[&str], i32, &str); 5] = [
        (&[], 0, "There are operators with problems in stranded:"),
        (&["default"], 0, "no operators found"),
        (&["--operator", "stranded"], 1, "stranded: 1 problem"),
        (&["--operator", "straned"], 2, "such as stranded"),
        (&["default", "--operator", "stranded"], 2, "check the namespace"),
    ];
    for (arguments, status, words) in cases {
        let (exit, text) = run(&cluster, None, arguments);
        assert!(
            exit == status && text.contains(words) && text.contains("Next: There") == arguments.is_empty(),
            "{arguments:?}: {text}"
        );
    }
}

#[test]
fn a_user_who_may_not_run_the_fix_gets_a_note_to_forward() {
    let Some(cluster) = Cluster::shared() else { return };
    failed_plan(cluster, "guarded");
    let reader = cluster.user("guarded-reader");
    reader.grant(None, &json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]));
    let (_, text) = run(cluster, Some(&reader), &["guarded"]);
    assert!(
        text.contains("You may not run this fix") && text.contains("installplans.operators.coreos.com/status"),
        "{text}"
    );
    let (_, text) = run(cluster, None, &["guarded"]);
    assert!(!text.contains("You may not") && text.trim_end().ends_with("upgrade-doctor guarded --wait 5m"), "{text}");
}

#[test]
fn the_cron_job_is_accepted_and_runs_the_plugin_as_it_can_be_run() {
    let Some(cluster) = Cluster::shared() else { return };
    cluster.kubectl(&[
        "apply",
        "--warnings-as-errors",
        "-f",
        concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/cronjob.yaml"),
    ]);
    let job: Value = serde_json::from_str(&cluster.kubectl(&[
        "get",
        "cronjob",
        "upgrade-doctor",
        "-n",
        "upgrade-doctor",
        "-o",
        "json",
    ]))
    .unwrap();
    let arguments = job["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"][0]["args"].as_array().unwrap();
    let (_, text) = run(cluster, None, &Vec::from_iter(arguments.iter().filter_map(Value::as_str)));
    assert!(text.starts_with("All namespaces: "), "{text}");
}
