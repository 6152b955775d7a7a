//! Live collection, against a real etcd and kube-apiserver on loopback.

#[path = "../support/mod.rs"]
mod support;

use support::Cluster;
use support::objects::Installation;

#[test]
fn the_server_holds_an_operator_with_its_log() {
    let Some(cluster) = Cluster::shared() else { return };
    Installation::healthy("harness").create(&cluster.api);
    cluster.kubelet.set_log("harness/harness-0/manager", "started");
    assert_eq!(cluster.kubectl(&["logs", "-n", "harness", "harness-0"]), "started\n");
    let user = cluster.user("harness");
    user.grant(Some("harness"), &serde_json::json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]));
    let mut get = cluster.command("kubectl");
    assert!(get.env("KUBECONFIG", &user.kubeconfig).args(["get", "csv", "-n", "harness"]).status().unwrap().success());
    assert!(user.requests().iter().any(|request| request.object.resource == "clusterserviceversions"));
}
