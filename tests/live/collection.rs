//! What a run follows up, and what it leaves on the server.

use serde_json::json;

use crate::run::Run;
use crate::scenes;
use crate::support::objects::{self, Installation};
use crate::support::{Cluster, programs};

#[test]
fn kubectl_and_oc_find_the_plugin_and_pass_on_its_status() {
    let Some(cluster) = Cluster::shared().filter(|_| programs::available(&["oc"])) else { return };
    scenes::healthy(cluster, "hosts");
    let run = |host| Run::of(cluster.command(host).args(["upgrade-doctor", "hosts"]));
    ["kubectl", "oc"].map(run).iter().for_each(Run::assert_all_clear);

    scenes::log(cluster, "hosts", &scenes::denial("hosts"));
    for run in ["kubectl", "oc"].map(run) {
        assert_eq!((run.status, run.findings()), (Some(1), vec!["rbac-forbidden confirmed".to_owned()]));
    }
}

#[test]
fn a_denial_is_over_once_any_of_the_accounts_groups_is_allowed() {
    let Some(cluster) = Cluster::shared() else { return };
    scenes::healthy(cluster, "granted");
    scenes::log(cluster, "granted", &scenes::denial("granted"));
    cluster.api.create_yaml(
        "
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: accounts, namespace: granted}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: Group, name: 'system:serviceaccounts:granted'}]",
    );
    let question = ["auth", "can-i", "list", "secrets", "-n", "granted", "--as=system:serviceaccount:granted:granted"];
    let is_allowed = || cluster.command("kubectl").args(question).output().is_ok_and(|it| it.status.success());
    crate::support::eventually("the binding to hold", || is_allowed().then_some(()));

    let run = Run::of(cluster.plugin().arg("granted"));
    assert_eq!((run.status, &run.evidence["reviews"][0]["allowed"]), (Some(0), &json!(true)));
}

#[test]
fn a_crd_named_in_a_log_leads_to_its_group_and_to_every_object() {
    let Some(cluster) = Cluster::shared() else { return };
    scenes::healthy(cluster, "queue");
    for kind in ["Cohort", "Topology"] {
        cluster.api.create(&objects::crd("queue.example.com", kind, &["v1alpha1"]));
    }
    cluster.api.create_all((0..620).map(|n| scenes::custom("queue", "v1alpha1", "Cohort", &format!("cohort-{n}"))));

    scenes::log(cluster, "queue", &scenes::stored_version_error("cohorts.queue.example.com"));

    let run = Run::of(cluster.plugin().arg("queue"));
    let census = &run.evidence["coverage"]["census"];
    assert_eq!(census["cohorts.queue.example.com"], json!({"counted": 620}));
    assert!(run.collected("CustomResourceDefinition").contains(&"topologies.queue.example.com"));
    assert_eq!((run.collected("Cohort").len(), run.unchecked()), (620, vec![]));
    assert_eq!(run.findings(), ["crd-stored-version-removed confirmed"]);
}

#[test]
fn a_healthy_operators_many_objects_are_counted_but_not_all_read() {
    let Some(cluster) = Cluster::shared() else { return };
    scenes::healthy(cluster, "many");
    cluster.api.create_all((0..510).map(|n| scenes::custom("many", "v1", "Widget", &format!("widget-{n}"))));

    let run = Run::of(cluster.plugin().arg("many"));
    assert_eq!(run.evidence["coverage"]["census"]["widgets.many.example.com"], json!({"counted": 510}));
    assert_eq!(run.unchecked(), ["objects of widgets.many.example.com: only the first 500 were read"]);
    assert_eq!(run.status, Some(0));
}

#[test]
fn a_restarted_containers_previous_log_is_read() {
    let Some(cluster) = Cluster::shared() else { return };
    let mut operator = Installation::healthy("restarted");
    operator.pod["status"]["containerStatuses"][0]["restartCount"] = 3.into();
    operator.create(&cluster.api);
    cluster.kubelet.set_previous_log("restarted/restarted-0/manager", "panic: the last words");

    let logs = Run::of(cluster.plugin().arg("restarted")).evidence["logs"].take();
    assert_eq!(
        (&logs[1]["container"]["previous"], &logs[1]["tail"]),
        (&json!(true), &json!(["panic: the last words"]))
    );
}

#[test]
fn a_long_log_is_cut_to_its_newest_part_and_the_report_says_so() {
    let Some(cluster) = Cluster::shared() else { return };
    scenes::healthy(cluster, "chatty");
    for (noise, kept) in [("reconciled\n".repeat(12_000), "10000"), (format!("{:40000}\n", "wide").repeat(500), "209")]
    {
        scenes::log(cluster, "chatty", &(noise + &scenes::denial("chatty")));
        let run = Run::of(cluster.plugin().arg("chatty"));
        assert_eq!(run.unchecked(), [format!("logs of pod chatty-0: cut to the newest {kept} lines")]);
        assert_eq!(run.findings(), ["rbac-forbidden confirmed"]);
    }
}

#[test]
fn a_copied_csv_leads_to_its_original_and_stays_on_the_server_with_all_namespaces() {
    let Some(cluster) = Cluster::shared() else { return };
    let operator = Installation::healthy("global");
    operator.create(&cluster.api);
    scenes::log(cluster, "global", &scenes::denial("global"));
    cluster.api.create(&objects::namespace("tenant"));
    cluster.api.create(&scenes::copy_of(&operator.csv, "tenant"));
    assert_eq!(Run::of(cluster.plugin().arg("tenant")).findings(), ["rbac-forbidden confirmed"]);

    let run = Run::of(cluster.plugin().args(["-A", "--operator", "global"]));
    assert_eq!(run.collected("ClusterServiceVersion").iter().filter(|name| **name == "global.v1.0.0").count(), 1);
    assert_eq!(run.collected("Namespace"), ["global"]);
    assert_eq!(run.findings(), ["rbac-forbidden confirmed"]);
}

#[test]
fn a_dead_conversion_webhook_shows_though_the_stored_version_can_be_listed() {
    let Some(cluster) = Cluster::shared() else { return };
    let mut operator = Installation::healthy("convert");
    operator.crd = objects::crd("convert.example.com", "Widget", &["v1", "v2"]);
    operator.crd["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": {
        "conversionReviewVersions": ["v1"],
        "clientConfig": {"service": {"namespace": "convert", "name": "gone"}},
    }});
    operator.create(&cluster.api);
    cluster.api.create(&scenes::custom("convert", "v1", "Widget", "one"));

    let run = Run::of(cluster.plugin().arg("convert"));
    let coverage = &run.evidence["coverage"];
    assert!(coverage["census"]["widgets.convert.example.com"]["failed"].is_string(), "{coverage}");
    assert_eq!(coverage["absent"], json!([{"kind": "Service", "name": "gone", "namespace": "convert"}]));
    assert_eq!(run.findings(), ["crd-conversion-webhook-failing confirmed"]);
}

#[test]
fn a_removed_api_in_a_log_is_checked_against_discovery() {
    let Some(cluster) = Cluster::shared() else { return };
    scenes::healthy(cluster, "removed");
    let error = "Failed to watch *v1beta1.PodDisruptionBudget: the server could not find the requested resource";
    scenes::log(cluster, "removed", error);

    let run = Run::of(cluster.plugin().arg("removed"));
    assert_eq!(run.evidence["coverage"]["served"], json!({"policy/v1beta1": []}));
    assert_eq!(run.findings(), ["api-removed confirmed"]);
}

#[test]
fn a_deleted_crd_leads_to_the_objects_that_hold_it() {
    let Some(cluster) = Cluster::shared() else { return };
    scenes::healthy(cluster, "doomed");
    let mut widget = scenes::custom("doomed", "v1", "Widget", "held");
    widget["metadata"]["finalizers"] = json!(["doomed.example.com/clean-up"]);
    cluster.api.create(&widget);
    cluster.api.delete("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.doomed.example.com");

    let report = cluster.plugin().args(["doomed", "-o", "json"]).output().unwrap().stdout;
    let finding = &serde_json::from_slice::<serde_json::Value>(&report).unwrap()["findings"][0];
    assert_eq!(finding["rule"], "crd-terminating");
    assert!(finding["evidence"].to_string().contains("waits for doomed.example.com/clean-up"), "{finding}");
}
