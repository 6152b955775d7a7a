use serde_json::json;

use crate::cluster::*;
use crate::crds::dropped_version;
use crate::permissions::denial;
use crate::report::rules;
use crate::report::{Link, Mark};
use crate::workload::{crashing, installing};

#[test]
fn two_operators_that_fail_differently_stay_two() {
    let mut cluster = dropped_version().with_operator("geo", "globe").logged(
        "geo",
        "globe-5d9c-x7k2p",
        &denial("globe", "nodes", ""),
        JUST_NOW,
    );
    assert_eq!(cluster.diagnose().failures(), ["crd-stored-version-removed", "rbac-forbidden"]);
    cluster.arguments.extend(["--operator", "globe"]);
    cluster.diagnose().only("rbac-forbidden");
}

#[test]
fn a_logged_error_explains_only_the_crash_of_the_pod_that_logged_it() {
    let cluster = installing(EARLIER).with_container(crashing("Error"));
    let report = cluster.clone().logs(&denial("atlas", "nodes", "")).diagnose();
    assert!(rules(&report.only("rbac-forbidden").symptoms).contains(&"operator-crash-loop"));

    let sibling = json!({"metadata": {"ownerReferences": [{"kind": "ReplicaSet", "name": "atlas-77c4"}]}});
    let cluster = cluster.with("Pod", "geo/atlas-77c4-q2m8c", sibling).logged(
        "geo",
        "atlas-77c4-q2m8c",
        &denial("atlas", "nodes", ""),
        JUST_NOW,
    );
    assert_eq!(cluster.diagnose().failures().len(), 2);
}

#[test]
fn other_workloads_are_none_of_our_business() {
    let stranger = json!({"status": {"containerStatuses": [crashing("Error")]}});
    let cluster = Cluster::healthy().with("Pod", "geo/web-1", stranger).logged(
        "geo",
        "web-1",
        &denial("web", "nodes", ""),
        JUST_NOW,
    );
    cluster.diagnose().assert_quiet();
}

#[test]
fn a_copied_csv_leads_to_its_original() {
    let copy =
        json!({"metadata": {"labels": {"olm.copiedFrom": "geo"}}, "status": {"phase": "Pending", "reason": "Copied"}});
    let mut cluster = dropped_version().with("Namespace", "team", json!({}));
    cluster.arguments = vec!["team"];
    cluster.diagnose().assert_quiet();
    let report = cluster.with("ClusterServiceVersion", "team/atlas.v2.0.0", copy).diagnose();
    assert_eq!(report.only("crd-stored-version-removed").namespace.as_deref(), Some("geo"));
}

#[test]
fn the_chain_marks_one_break_and_what_runs() {
    fn marks(links: &[Link]) -> Vec<(String, Mark)> {
        let own = |link: &Link| link.mark.map(|mark| (link.object.name.clone(), mark));
        links.iter().flat_map(|link| own(link).into_iter().chain(marks(&link.children))).collect()
    }
    let operator = &dropped_version().diagnose().operators[0];
    assert_eq!(marks(&operator.chain), [("install-next".to_owned(), Mark::Broken), (OLD.to_owned(), Mark::Running)]);
    assert_eq!(operator.running.as_deref(), Some("1.0.0"));
}

#[test]
fn a_stuck_upgrade_also_explains_a_neighbour_that_cannot_install() {
    let blocked = condition("ResolutionFailed", "True", "", UNREFERENCED);
    let newcomer = json!({"spec": {"name": "globe"}, "status": {"conditions": [blocked], "lastUpdated": EARLIER}});
    let report = dropped_version().with("Subscription", "geo/globe", newcomer).diagnose();
    assert_eq!(report.only("crd-stored-version-removed").affected.len(), 2);
}

#[test]
fn a_paste_gives_its_namespace_away_in_passing() {
    let pasted = format!("{UNREFERENCED}, @existing/sea//atlas.v1.0.0");
    let report = Cluster::pasted(&pasted).diagnose();
    assert_eq!(report.only("csv-orphaned").says(&["-n sea"]).namespace.as_deref(), Some("sea"));
}

#[test]
fn a_pod_failure_that_olm_quotes_is_its_cause() {
    let report =
        Cluster::pasted("unpack job not completed: container(pull) is pending. Reason: ImagePullBackOff").diagnose();
    assert_eq!(rules(&report.only("bundle-unpack-failed").causes), ["image-pull-failed"]);
}
