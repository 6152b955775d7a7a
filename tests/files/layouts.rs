//! Archives that are not laid out as a must-gather is.

use serde_json::{Value, json};

use crate::plugin::{Run, on_stdin};
use crate::samples::{DENIAL, NAMESPACE, RULE, gzip, object, objects, tar, yaml};

fn in_both_orders(files: &[(&str, Vec<u8>)]) -> Run {
    let mut files: Vec<_> = files.iter().map(|(path, content)| ((*path).to_owned(), content.clone())).collect();
    let run = on_stdin(tar(&files), &[]);
    files.reverse();
    assert_eq!(on_stdin(tar(&files), &[]).report(), run.report());
    run
}

#[test]
fn an_insights_archive_gives_each_operators_last_state_and_nothing_else() {
    let entry = |phase, reason, message| json!({"phase": phase, "reason": reason, "message": message});
    let failed = entry("Failed", "NoOperatorGroup", "csv in namespace with no operatorgroups");
    let succeeded = entry("Succeeded", "InstallSucceeded", "install strategy completed with no errors");
    let operators = json!([
        {"name": "ledger.books", "version": "v1.0.0", "csv_conditions": [failed, succeeded]},
        {"name": "till.shop", "version": "v2.0.0", "csv_conditions": [succeeded, failed]},
    ]);
    let waiting = json!({"name": "main", "state": {"waiting": {"reason": "CrashLoopBackOff"}}});
    let stranger = json!({"metadata": {"name": "web-0", "namespace": "web", "uid": "1"}, "status": {"containerStatuses": [waiting]}});
    let version = json!({"metadata": {"name": "version", "uid": "2"}, "status": {"desired": {"version": "4.19.1"}}});
    let text = |value: Value| value.to_string().into_bytes();
    let run = in_both_orders(&[
        ("config/configmaps/web/notes", DENIAL.into()),
        ("config/olm_operators.json", text(operators)),
        ("config/pod/web/web-0.json", text(stranger)),
        ("config/version.json", text(version)),
        ("insights-operator/gathers.json", text(json!({"errors": [DENIAL]}))),
    ]);
    assert_eq!(run.rules(), ["operator-group-missing"]);
    assert_eq!([&run.findings()[0]["operator"], &run.report()["cluster"]["openshift"]], ["till", "4.19.1"]);
}

#[test]
fn a_ci_jobs_log_belongs_to_the_pod_in_its_name() {
    let pod = object(&mut objects(), "Pod")["metadata"]["name"].take();
    let own = format!("artifacts/pods/{NAMESPACE}_{}_manager.log.gz", pod.as_str().unwrap());
    let with_log = |path: &str| {
        in_both_orders(&[
            ("artifacts/all.json", json!({"items": objects()}).to_string().into()),
            (path, gzip(DENIAL.as_bytes())),
        ])
    };
    assert!(with_log(&own).findings().as_array().unwrap().iter().all(|it| it["operator"] == "ledger-operator"));
    assert_eq!(with_log(&own).rules().len(), 2);
    assert_eq!(with_log("artifacts/pods/web_web-0_main_previous.log").rules(), [RULE]);
}

#[test]
fn a_products_own_gather_has_files_with_no_extension() {
    let file = |kind: &str| [yaml(object(&mut objects(), kind)), b"---------------\n".to_vec()].concat();
    let run = in_both_orders(&[
        ("image/namespaces/ledger-system/subscriptions", file("Subscription")),
        ("image/namespaces/ledger-system/installplans", file("InstallPlan")),
    ]);
    assert_eq!(run.rules(), [RULE]);
}
