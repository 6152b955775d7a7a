//! What healthy clusters log and keep all day, and the same where it does mean a failure.

use serde_json::{Value, json};

use crate::plugin::{Run, on_stdin};
use crate::samples::{DUMP, Files, gather, object, objects, tar};

const NO_KIND: &str = r#"level=error msg="no matches for kind \"Map\" in version \"atlas.example.com/v1\"""#;

/// An hour of log, with these lines at these minutes.
fn log(lines: &[(u8, &str)]) -> String {
    let at = |minute| {
        lines.iter().filter(move |(at, _)| *at == minute).map(|(_, line)| *line).chain(["level=info msg=syncing"])
    };
    (0..60)
        .flat_map(|minute| at(minute).map(move |line| format!("time=\"2030-03-04T10:{minute:02}:00Z\" {line}\n")))
        .collect()
}

fn failures(run: &Run) -> Vec<String> {
    let findings = run.findings();
    let loud = findings.as_array().expect("a list").iter().filter(|it| it["severity"] != "info");
    loud.map(|it| it["rule"].as_str().expect("an id").to_owned()).collect()
}

/// A log of over 4 MiB is streamed, and must be judged alike.
fn failures_in(lines: &[(u8, &str)]) -> Vec<String> {
    let found = failures(&on_stdin(log(lines), &[]));
    let padding = format!("time=\"2030-03-04T09:00:00Z\" level=info msg={}\n", "fine".repeat(250)).repeat(4_200);
    assert_eq!(failures(&on_stdin(padding + &log(lines), &[])), found);
    found
}

#[test]
fn an_error_counts_only_if_it_still_repeats_when_the_log_ends() {
    assert_eq!(failures_in(&[(1, NO_KIND), (2, NO_KIND)]), [""; 0]);
    assert_eq!(failures_in(&[(10, NO_KIND), (30, NO_KIND), (45, NO_KIND)]), ["crd-missing"]);
}

#[test]
fn a_catalog_is_down_until_olm_says_that_it_is_ready() {
    let state =
        |name, state| format!(r#"level=info msg="state.Key.Namespace=olm state.Key.Name={name} state.State={state}""#);
    let down = state("maps", "TRANSIENT_FAILURE");
    assert_eq!(failures_in(&[(1, &down), (59, &state("maps", "READY"))]), [""; 0]);
    assert_eq!(failures_in(&[(58, &down)]), [""; 0]);
    assert_eq!(failures_in(&[(1, &down), (59, &state("other", "READY"))]), ["catalog-unreachable"]);
}

#[test]
fn a_failed_plan_does_not_age_and_a_complete_one_ends_its_errors() {
    let error = r#"level=error msg="sync {\"update\" \"geo/install-x7k2p\"} failed: error updating service: atlas: field is immutable""#;
    let phase = |phase| format!("level=info msg=syncing id=a1b2c ip=install-x7k2p namespace=geo phase={phase}");
    assert_eq!(failures_in(&[(1, error), (2, &phase("Failed"))]), ["install-plan-step-failed"]);
    assert_eq!(failures_in(&[(58, error), (59, &phase("Complete"))]), [""; 0]);
}

#[test]
fn a_write_conflict_is_no_finding() {
    let conflict = "couldn't ensure registry server - error ensuring pod: Operation cannot be fulfilled on pods \"maps\": the object has been modified";
    assert_eq!(on_stdin(conflict, &[]).rules(), [""; 0]);
}

fn inspected(marks: &Value, more: &[Value]) -> Files {
    let waiting = json!({"name": "main", "state": {"waiting": {"reason": "ImagePullBackOff"}}});
    let mut pod =
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": marks, "status": {"containerStatuses": [waiting]}});
    (pod["metadata"]["name"], pod["metadata"]["namespace"], pod["metadata"]["uid"]) =
        ("web-0".into(), "web".into(), "1".into());
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "web", "uid": "2"}});
    gather(&[&[pod, namespace], more].concat())
}

#[test]
fn only_a_pod_that_olm_is_behind_is_diagnosed() {
    let rules = |marks: Value| on_stdin(tar(&inspected(&marks, &[])), &[]).rules();
    assert_eq!(rules(json!({})), [""; 0]);
    assert_eq!(rules(json!({"annotations": {"olm.operatorNamespace": "web"}})), ["image-pull-failed"]);
    assert_eq!(rules(json!({"labels": {"olm.catalogSource": "maps"}})), ["image-pull-failed"]);
}

#[test]
fn an_event_ages_and_is_only_evidence_beside_the_pods() {
    let event = |name: &str, time: &str, message: &str| {
        let metadata = json!({"name": name, "namespace": "web", "uid": name, "creationTimestamp": time});
        json!({"apiVersion": "v1", "kind": "Event", "metadata": metadata, "involvedObject": {"kind": "Pod", "name": name}, "message": message})
    };
    let refused = event("gone", "2030-03-04T10:00:00Z", "0/3 nodes are available: 3 Insufficient cpu.");
    let later = event("other", "2030-03-04T11:00:00Z", "Started container");
    assert_eq!(on_stdin(refused.to_string(), &[]).rules(), ["pod-unschedulable"]);
    assert_eq!(on_stdin(json!([refused, later]).to_string(), &[]).rules(), [""; 0]);
    assert_eq!(on_stdin(tar(&inspected(&json!({}), &[refused])), &[]).rules(), [""; 0]);
}

#[test]
fn a_loose_log_is_not_blamed_on_a_healthy_operator_in_view() {
    let mut csv = object(&mut objects(), "ClusterServiceVersion").clone();
    csv["status"] = json!({"phase": "Succeeded"});
    let files = vec![("csv.json".to_owned(), csv.to_string().into()), ("a.log".to_owned(), NO_KIND.into())];
    let finding = &on_stdin(tar(&files), &[]).findings()[0];
    assert_eq!([&finding["rule"], &finding["operator"]], [&json!("crd-missing"), &Value::Null]);
}

#[test]
fn a_deployment_shows_its_subscriptions_version_to_be_installed() {
    let mut all = objects();
    let running = object(&mut all, "Deployment")["metadata"]["labels"]["olm.owner"].clone();
    let subscription = object(&mut all, "Subscription");
    let gone = json!([{"type": "InstallPlanMissing", "status": "True"}]);
    subscription["spec"]["name"] = "ledger-certified".into();
    subscription["status"] =
        json!({"currentCSV": running, "installedCSV": running, "installPlanRef": {"name": "gone"}, "conditions": gone});
    all.retain(|it| it["kind"] == "Subscription" || it["kind"] == "Deployment");
    let report = on_stdin(json!(all).to_string(), &[]).report();
    assert_eq!((&report["findings"], report["operators"].as_array().unwrap().len()), (&json!([]), 1));
}

#[test]
fn an_operator_whose_finding_is_muted_is_not_called_ok() {
    let with_ignored = |rule: &str| on_stdin(DUMP, &["-o", "text", "--ignore", rule]);
    for rule in ["crd-stored-version-removed", "ledger-system/crd-stored-version-removed"] {
        let run = with_ignored(rule);
        assert!(
            run.status == Some(0) && run.stdout.contains("muted: ledger-operator") && !run.stdout.contains("ok:"),
            "{}",
            run.stdout
        );
    }
    assert_eq!(with_ignored("elsewhere/crd-stored-version-removed").status, Some(1));
}
