//! Failures that show in the objects which an operator manages.

use serde_json::json;

use super::{Verdict, by_hand};
use crate::diagnose::case::Case;
use crate::diagnose::statements::is_trouble;
use crate::diagnose::suspect::{Site, Suspect};
use crate::diagnose::{Suspects, words};
use crate::fix::Repair;
use crate::report::Confidence;
use crate::rules::{Risk, Severity};
use crate::snapshot::objects::{Condition, Crd, CustomObject, ObjectRef, Resource, Subscription};
use crate::snapshot::operator::Operator;

const MAX_QUOTED: usize = 3;
const CLUSTER_GROUP: &str = "datasciencecluster.opendatahub.io";
const KUEUE_PACKAGE: &str = "kueue-operator";

pub fn detect_not_ready<'a>(case: &Case<'a>) -> Suspects<'a> {
    case.examined().filter_map(|operator| not_ready(case, operator)).collect()
}

fn not_ready<'a>(case: &Case<'a>, operator: &'a Operator<'a>) -> Option<Suspect<'a>> {
    let is_fault = |it: &&Condition| matches!(it.kind.as_str(), "Ready" | "Available" | "Degraded") && is_trouble(it);
    let objects = case.operands_of(operator).into_iter();
    let mut faults: Vec<_> =
        objects.filter_map(|(crd, it)| Some((crd, it, it.conditions.iter().find(is_fault)?))).collect();
    faults.sort_by_key(|(_, _, fault)| std::cmp::Reverse(fault.last_transition_time));
    let &(crd, _, newest) = faults.first()?;
    let mut suspect = Suspect::about(case, "operand-not-ready", operator, Site::Elsewhere);
    suspect.facts.set("crd", crd);
    suspect.facts.set(
        "count",
        format!("{} {}", words::count(faults.len(), "object"), if faults.len() == 1 { "is" } else { "are" }),
    );
    for (_, object, fault) in faults.iter().take(MAX_QUOTED) {
        let source = format!("{} {}", object.kind, words::qualified(object.namespace(), object.name()));
        suspect.show(source, format!("{}={} ({}): {}", fault.kind, fault.status, fault.reason, fault.message));
    }
    let installed = operator.wanted_csv().and_then(|csv| csv.metadata.creation_timestamp);
    if installed.is_none() || newest.last_transition_time < installed {
        suspect.severity = Severity::Info;
    }
    Some(Suspect { confidence: Confidence::Confirmed, ..suspect })
}

/// Red Hat's migration is Managed, Removed, install the operator, Unmanaged. The fix starts where the cluster is.
pub fn kueue_management_state<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let cluster = match suspect.site {
        Site::Operand(object) if object.kind == "DataScienceCluster" => Some(object),
        _ => case.snapshot.objects.custom(CLUSTER_GROUP, "DataScienceCluster").first(),
    };
    let state =
        |cluster: &'a CustomObject| cluster.document.pointer("/spec/components/kueue/managementState")?.as_str();
    let Some((cluster, state)) = cluster.and_then(|cluster| Some((cluster, state(cluster)?))) else {
        return Verdict::Unverified;
    };
    suspect.facts.set("operand", cluster.name());
    suspect.facts.set("state", state);
    suspect.show(
        format!("DataScienceCluster {}", cluster.name()),
        format!("spec.components.kueue.managementState is {state}"),
    );
    let kueue =
        case.operators.iter().find(|operator| operator.id.package == KUEUE_PACKAGE && !operator.csvs.is_empty());
    let is_installed =
        kueue.is_some() || (suspect.facts.get("installed").is_some() && !case.snapshot.has_all::<Subscription>(""));
    let is_installed = is_installed || case.snapshot.all::<Subscription>().any(|it| it.package() == KUEUE_PACKAGE);
    match (state, is_installed) {
        ("Unmanaged", true) => return Verdict::Refuted,
        ("Managed", false) if suspect.facts.get("installed").or(suspect.facts.get("absent")).is_some() => {
            return Verdict::Refuted;
        }
        ("Removed", _) => {
            suspect.severity = Severity::Info;
            suspect.summary = Some(format!(
                "Kueue is Removed in DataScienceCluster {}; Unmanaged finishes the migration",
                cluster.name()
            ));
        }
        _ => {}
    }
    let set = |state: &str, title: &str| Repair::Patch {
        title: format!("Set managementState to {state}, {title}"),
        resource: format!("datascienceclusters.{CLUSTER_GROUP}"),
        object: ObjectRef::new("DataScienceCluster", "", cluster.name()),
        patch: json!({"spec": {"components": {"kueue": {"managementState": state}}}}),
        risk: Risk::Outage,
    };
    let mut repairs = Vec::new();
    if state == "Managed" {
        suspect.note("To keep the embedded Kueue's settings, first annotate ConfigMap kueue-manager-config in redhat-ods-applications with opendatahub.io/managed=false.");
        let wait = "wait deployment/kueue-controller-manager -n redhat-ods-applications --for=delete --timeout=300s";
        repairs.push(set("Removed", "which stops the embedded Kueue"));
        repairs.push(Repair::Advice {
            title: "Wait for the embedded Kueue to go".to_owned(),
            command: Some(format!("{} {wait}", case.client())),
            risk: Risk::Safe,
        });
    }
    if !is_installed {
        repairs.push(by_hand(format!("Install Red Hat build of Kueue (package {KUEUE_PACKAGE})"), Risk::Safe));
    }
    if state != "Unmanaged" {
        repairs.push(set("Unmanaged", "which hands queueing to the Kueue operator"));
    }
    suspect.note("Afterwards, label each project that is to be queued with kueue.openshift.io/managed=true.");
    let is_legacy = |crd: &&Crd| crd.spec.group == "kueue.x-k8s.io" && crd.storage_version() == Some("v1alpha1");
    let legacy = words::list(case.snapshot.all::<Crd>().filter(is_legacy).map(Resource::name));
    if !legacy.is_empty() {
        suspect.note(format!(
            "The embedded Kueue left {legacy} at v1alpha1, which Kueue 1.2 cannot replace; diagnose its namespace next."
        ));
    }
    suspect.repairs = Some(repairs);
    Verdict::confirmed_if(cluster.is_whole())
}
