//! On a sick cluster a run ends in a diagnosis with an "unchecked" entry or in status 2, never in a false all-clear.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::sync::Once;

use serde_json::json;

use crate::fault_proxy::{Fault, FaultProxy};
use crate::run::Run;
use crate::scenes;
use crate::support::objects::Installation;
use crate::support::{Cluster, eventually};

const SIGINT: i32 = 2;

/// The shared cluster, with a healthy operator in the namespace `sick`.
fn cluster() -> Option<&'static Cluster> {
    static INSTALLED: Once = Once::new();
    Cluster::shared().inspect(|cluster| INSTALLED.call_once(|| scenes::healthy(cluster, "sick")))
}

#[track_caller]
fn assert_undiagnosed(run: &Run, entry: &str) {
    assert_eq!((run.status, run.unchecked()), (Some(2), vec![entry.to_owned()]));
    assert!(run.findings().is_empty());
}

#[test]
fn a_passing_fault_on_every_request_is_ridden_out() {
    let Some(cluster) = cluster() else { return };
    for fault in [Fault::Status(429, "slow down"), Fault::Status(500, "oops"), Fault::Status(503, "busy"), Fault::Cut] {
        let proxy =
            FaultProxy::start(cluster, move |_, earlier| if earlier == 0 { fault.clone() } else { Fault::None });
        Run::of(&mut proxy.plugin("sick")).assert_all_clear();
    }
}

#[test]
fn a_lasting_fault_on_one_read_is_retried_a_few_times_and_then_unchecked() {
    let Some(cluster) = cluster() else { return };
    for (path, fault, entry) in [
        ("/installplans", Fault::Status(503, ""), "InstallPlans in sick: the server answered 503 Service Unavailable"),
        ("/clusterserviceversions", Fault::Cut, "ClusterServiceVersions in sick: the reply was cut short"),
        ("/operatorgroups", Fault::Cut, "OperatorGroups in sick: the reply was cut short"),
        ("/widgets", Fault::Cut, "objects of widgets.sick.example.com: the reply was cut short"),
        ("/log", Fault::Cut, "logs of pod sick-0: the reply was cut short"),
        ("/log", Fault::Status(500, "EOF"), "logs of pod sick-0: the server answered 500 Internal Server Error: EOF"),
    ] {
        let proxy = FaultProxy::on(cluster, path, fault);
        assert_undiagnosed(&Run::of(&mut proxy.plugin("sick")), entry);
        assert_eq!(proxy.count(&format!("{path}?")), 4);
    }
}

#[test]
fn a_server_that_sheds_load_is_asked_again_for_longer_but_not_for_ever() {
    let Some(cluster) = cluster() else { return };
    let proxy = FaultProxy::on(cluster, "/pods", Fault::Status(429, "wait"));
    assert_undiagnosed(
        &Run::of(&mut proxy.plugin("sick")),
        "Pods in sick: the server answered 429 Too Many Requests: wait",
    );
    assert_eq!(proxy.count("/pods?"), 8);
}

#[test]
fn a_reply_that_is_no_list_is_not_taken_for_an_empty_one() {
    let Some(cluster) = cluster() else { return };
    let endless = json!({"metadata": {"continue": "again"}, "items": []});
    for reply in [json!({"status": "ok"}), endless] {
        let run = Run::of(&mut FaultProxy::on(cluster, "/pods", Fault::Reply(reply)).plugin("sick"));
        assert_undiagnosed(&run, "Pods in sick: the reply was not what an API server sends");
    }
    let run = Run::of(&mut FaultProxy::on(cluster, "/pods", Fault::Status(404, "")).plugin("sick"));
    assert_eq!(run.unchecked(), ["Pods in sick: not found; it may have been deleted meanwhile"]);
}

#[test]
fn reads_that_hang_or_stall_are_given_up_and_the_rest_goes_on() {
    let Some(cluster) = cluster() else { return };
    let proxy = FaultProxy::start(cluster, |request, _| match request.path().rsplit('/').next() {
        Some("widgets") => Fault::Hang,
        Some("events" | "log") => Fault::Stall,
        _ => Fault::None,
    });
    let run = Run::of(&mut proxy.plugin("sick"));
    let stuck = ["Events in sick", "logs of pod sick-0", "objects of widgets.sick.example.com"];
    assert_eq!((run.status, run.unchecked()), (Some(2), stuck.map(|it| format!("{it}: timed out after 20s")).into()));
}

#[test]
fn the_request_timeout_flag_sets_how_long_to_wait() {
    let Some(cluster) = cluster() else { return };
    let run = Run::of(FaultProxy::on(cluster, "", Fault::Hang).plugin("sick").arg("--request-timeout=300ms"));
    run.assert_refused(&["timed out after 300ms"]);
}

#[test]
fn a_server_that_fails_everything_is_refused() {
    let Some(cluster) = cluster() else { return };
    let run = Run::of(&mut FaultProxy::on(cluster, "", Fault::Status(503, "etcd is down")).plugin("sick"));
    run.assert_refused(&["503 Service Unavailable: etcd is down", "try again"]);
}

#[test]
fn a_list_whose_continue_token_expires_starts_over_once() {
    let Some(cluster) = cluster() else { return };
    let expiring = |times: usize| {
        FaultProxy::start(cluster, move |request, earlier| match request.query("continue") {
            Some(_) => Fault::Status(410, "too old"),
            None if request.path().ends_with("/pods") && earlier < 2 * times => {
                Fault::Reply(json!({"metadata": {"continue": "next"}, "items": [{"metadata": {"name": "stale"}}]}))
            }
            None => Fault::None,
        })
    };
    let recovered = Run::of(&mut expiring(1).plugin("sick"));
    recovered.assert_all_clear();
    assert_eq!(recovered.collected("Pod"), ["sick-0"]);
    assert_undiagnosed(
        &Run::of(&mut expiring(2).plugin("sick")),
        "Pods in sick: the server answered 410 Gone: too old",
    );
}

#[test]
fn an_object_deleted_between_two_reads_is_unchecked() {
    let Some(cluster) = cluster() else { return };
    scenes::healthy(cluster, "fleeting");
    let proxy = FaultProxy::start(cluster, |request, _| {
        if let Some(pod) = request.path().strip_suffix("/log") {
            cluster.api.delete(&format!("{pod}?gracePeriodSeconds=0"));
        }
        Fault::None
    });
    let run = Run::of(&mut proxy.plugin("fleeting"));
    assert_eq!(run.unchecked(), ["logs of pod fleeting-0: not found; it may have been deleted meanwhile"]);
}

#[test]
fn a_failure_is_still_reported_when_another_read_breaks() {
    let Some(cluster) = cluster() else { return };
    scenes::healthy(cluster, "both");
    scenes::log(cluster, "both", &scenes::denial("both"));
    let run = Run::of(&mut FaultProxy::on(cluster, "/subjectaccessreviews", Fault::Cut).plugin("both"));
    assert_eq!((run.status, run.findings(), run.unchecked().len()), (Some(1), vec!["rbac-forbidden likely".into()], 1));
}

#[test]
fn the_requests_in_flight_are_bounded() {
    let Some(cluster) = cluster() else { return };
    let mut operator = Installation::healthy("wide");
    let owned = (0..60).map(|n| json!({"name": format!("kind{n}s.wide.example.com"), "version": "v1"}));
    operator.csv["spec"]["customresourcedefinitions"]["owned"] = owned.collect();
    operator.create(&cluster.api);
    let proxy = FaultProxy::start(cluster, |_, _| Fault::Slow);
    Run::of(&mut proxy.plugin("wide"));
    assert_eq!(proxy.count("/customresourcedefinitions/kind"), 60);
    assert!(proxy.most_in_flight() <= 16, "{}", proxy.most_in_flight());
}

#[test]
fn ctrl_c_and_a_closed_pipe_end_a_run_quietly() {
    let Some(cluster) = cluster() else { return };
    let proxy = FaultProxy::on(cluster, "/log", Fault::Hang);
    let waiting = proxy.plugin("sick").stderr(Stdio::piped()).spawn().unwrap();
    eventually("the log to be asked for", || (proxy.count("/log") > 0).then_some(()));
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", waiting.id())]).status().unwrap().success());
    let interrupted = waiting.wait_with_output().unwrap();
    // A shell has its background jobs ignore the signal, and then the run ends by its timeout.
    assert!(interrupted.status.signal() == Some(SIGINT) || interrupted.status.code() == Some(2));
    assert_eq!(String::from_utf8_lossy(&interrupted.stderr), "");

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let unread = cluster.plugin().arg("sick").stdout(writer).output().unwrap();
    assert_eq!((unread.status.code(), String::from_utf8_lossy(&unread.stderr).as_ref()), (Some(0), ""));
}
