//! OLM v1, alone and beside v0. The conditions are worded as operator-controller words them.

use serde_json::{Value, json};

use crate::run::Run;
use crate::scenes;
use crate::support::Cluster;
use crate::support::objects::{self, Installation};

/// An extension with 1.0.0 installed, whose `Progressing` condition has this reason and message.
fn extension(name: &str, reason: &str, message: &str) -> Value {
    json!({
        "apiVersion": "olm.operatorframework.io/v1",
        "kind": "ClusterExtension",
        "metadata": {"name": name},
        "spec": {"namespace": name, "source": {"sourceType": "Catalog", "catalog": {"packageName": name}}},
        "status": {
            "install": {"bundle": {"name": format!("{name}.v1.0.0"), "version": "1.0.0"}},
            "conditions": [
                {"type": "Installed", "status": "True", "reason": "Succeeded", "observedGeneration": 1},
                {"type": "Progressing", "status": "True", "reason": reason, "message": message, "observedGeneration": 1},
            ],
        },
    })
}

/// Creates what an extension manages: a CRD that was never migrated, and a running Deployment.
fn install_workload(cluster: &Cluster, name: &str) {
    let Installation { namespace, mut deployment, account, pod, .. } = Installation::healthy(name);
    let mut crd = objects::crd(&format!("{name}.example.com"), "Widget", &["v1alpha1"]);
    let owner =
        json!({"olm.operatorframework.io/owner-kind": "ClusterExtension", "olm.operatorframework.io/owner-name": name});
    crd["metadata"]["labels"] = owner.clone();
    deployment["metadata"]["labels"] = owner;
    for object in [namespace, crd, account, deployment, pod, scenes::custom(name, "v1alpha1", "Widget", "one")] {
        cluster.api.create(&object);
    }
}

#[test]
fn a_cluster_is_refused_until_it_has_either_olm() {
    let Some(cluster) = Cluster::bare() else { return };
    let visitor = cluster.user("visitor");
    for kubeconfig in [cluster.kubeconfig(), visitor.kubeconfig.clone()] {
        let run = Run::of(cluster.plugin().env("KUBECONFIG", kubeconfig).arg("default"));
        run.assert_refused(&["has no Operator Lifecycle Manager", "current-context"]);
    }

    cluster.install_olm_v1();
    install_workload(&cluster, "alone");
    cluster.api.create(&extension("alone", "Succeeded", "desired state reached"));
    for scope in ["alone", "-A"] {
        let run = Run::of(cluster.plugin().arg(scope));
        run.assert_all_clear();
        assert_eq!(run.evidence["coverage"]["census"], json!({"widgets.alone.example.com": {"counted": 1}}));
    }
    scenes::log(&cluster, "alone", &scenes::denial("alone"));
    assert_eq!(Run::of(cluster.plugin().arg("alone")).findings(), ["rbac-forbidden confirmed"]);
}

#[test]
fn an_extensions_failed_upgrade_is_checked_against_its_crd() {
    let Some(cluster) = Cluster::shared() else { return };
    install_workload(cluster, "extended");
    let error = "error for resolved bundle \"extended.v2.0.0\" with version \"2.0.0\": validating upgrade for CRD \
                 \"widgets.extended.example.com\": storedVersionRemoval: stored versions removed : [v1alpha1]";
    cluster.api.create(&extension("extended", "Retrying", error));

    let run = Run::of(cluster.plugin().arg("extended"));
    assert_eq!((run.status, run.findings()), (Some(1), vec!["crd-stored-version-removed confirmed".to_owned()]));
}

#[test]
fn an_extension_is_diagnosed_even_if_its_namespace_does_not_exist() {
    let Some(cluster) = Cluster::shared() else { return };
    cluster.api.create(&extension("homeless", "Retrying", "namespaces \"homeless\" not found"));
    let run = Run::of(cluster.plugin().arg("homeless"));
    assert_eq!((run.status, run.findings().len()), (Some(1), 1), "{}", run.stderr);
}
