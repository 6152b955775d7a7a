//! `--wait`, against a real API server whose objects the test changes.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStderr, Stdio};

use serde_json::{Value, json};

use crate::Outcome;
use crate::support::Cluster;
use crate::support::objects::Installation;

fn failing(cluster: &Cluster, name: &str) {
    let mut installation = Installation::healthy(name);
    installation.csv["status"] = json!({"phase": "Failed", "reason": "Unheard", "message": "something new broke"});
    installation.create(&cluster.api);
}

fn recover(cluster: &Cluster, name: &str) {
    let csv = format!("/apis/operators.coreos.com/v1alpha1/namespaces/{name}/clusterserviceversions/{name}.v1.0.0");
    cluster.api.patch(&format!("{csv}/status"), &json!({"status": Installation::healthy(name).csv["status"]}));
}

struct Waiting {
    plugin: Child,
    progress: Lines<BufReader<ChildStderr>>,
}

impl Waiting {
    fn start(cluster: &Cluster, arguments: &[&str]) -> Waiting {
        let mut command = cluster.plugin();
        command.args(["--wait", "10m"]).args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut plugin = command.spawn().expect("the plugin to start");
        Waiting { progress: BufReader::new(plugin.stderr.take().expect("a pipe")).lines(), plugin }
    }

    #[track_caller]
    fn until(&mut self, words: &str) {
        assert!(self.progress.any(|line| line.is_ok_and(|line| line.contains(words))), "it never said {words}");
    }

    fn end(self) -> Outcome {
        self.plugin.wait_with_output().expect("the plugin to end").into()
    }
}

#[test]
fn it_ends_when_the_operator_recovers_and_shows_the_change() {
    let Some(cluster) = Cluster::shared() else { return };
    failing(cluster, "recovers");
    let mut waiting = Waiting::start(cluster, &["recovers", "-o", "json"]);
    waiting.until("waiting: error[csv-failed]");
    recover(cluster, "recovers");
    waiting.until("cleared: error[csv-failed]");
    let end = waiting.end();
    assert_eq!((end.status, &end.json()["findings"]), (0, &json!([])));
}

#[test]
fn it_exits_1_with_the_last_report_when_time_runs_out() {
    let Some(cluster) = Cluster::shared() else { return };
    failing(cluster, "stays");
    let end = Outcome::from(cluster.plugin().args(["stays", "--wait", "1s", "--fail-on", "never"]).output().unwrap());
    assert_eq!(end.status, 1);
    assert!(end.stderr.contains("time ran out") && end.stdout.contains("error[csv-failed]"), "{}", end.stderr);
}

#[test]
fn it_outlasts_reads_that_fail_for_a_while() {
    let Some(cluster) = Cluster::shared() else { return };
    failing(cluster, "flaky");
    let user = cluster.user("flaky");
    let everything: Value = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]);
    user.grant(None, &everything);
    let mut waiting = Waiting::start(cluster, &["flaky", "--token", &user.token]);
    waiting.until("waiting: error[csv-failed]");
    let bindings = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings";
    let all = cluster.api.get(bindings).unwrap();
    let binding = all["items"].as_array().unwrap().iter().find(|it| it["subjects"][0]["name"] == *user.name).unwrap();
    cluster.api.delete(&format!("{bindings}/{}", binding["metadata"]["name"].as_str().unwrap()));
    waiting.until("could not read the present state");
    recover(cluster, "flaky");
    user.grant(None, &everything);
    waiting.until("cleared: could not read the present state");
    assert_eq!(waiting.end().status, 0);
}

#[test]
fn a_mistyped_namespace_is_not_waited_for() {
    let Some(cluster) = Cluster::shared() else { return };
    Outcome::from(cluster.plugin().args(["nowhere", "--wait", "10m"]).output().unwrap()).assert_refused("nowhere");
}

#[test]
fn it_waits_for_a_change_to_be_taken_up_and_for_the_version_that_is_asked_for() {
    let Some(cluster) = Cluster::shared() else { return };
    Installation::healthy("aimed").create(&cluster.api);
    let run =
        |more: &[&str]| Outcome::from(cluster.plugin().args(["aimed", "--wait", "1s"]).args(more).output().unwrap());
    assert_eq!(run(&["--to-version", "v1.0.0"]).status, 0);
    let elsewhere = run(&["--to-version", "2.0.0"]);
    assert!(
        elsewhere.status == 1 && elsewhere.stderr.contains("2.0.0 does not run yet; aimed 1.0.0"),
        "{}",
        elsewhere.stderr
    );
    let subscription = "/apis/operators.coreos.com/v1alpha1/namespaces/aimed/subscriptions/aimed";
    cluster.api.patch(subscription, &json!({"spec": {"channel": "fast"}}));
    assert_eq!(run(&[]).status, 1);
}

#[test]
fn an_operator_that_was_left_out_of_a_save_is_not_called_ok() {
    let Some(cluster) = Cluster::shared() else { return };
    ["chosen", "left-out"].iter().for_each(|name| Installation::healthy(name).create(&cluster.api));
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("case.tar.gz");
    cluster.plugin().args(["-A", "--operator", "chosen", "--save"]).arg(&saved).output().unwrap();
    let report = Outcome::from(cluster.plugin().args(["--details", "-f"]).arg(saved).output().unwrap()).stdout;
    assert!(report.contains("not checked: left-out") && report.contains("ok: chosen"), "{report}");
}
