//! Changes to OLM's own objects.

use serde_json::json;

use super::objects::{may, may_create, may_patch_status, merging};
use crate::model::Kind;
use crate::repair::action::{Action, ActionKind};
use crate::repair::call::call;
use crate::repair::shell::{Name, quote, until_it_succeeds};
use crate::repair::target::Target;
use crate::rules::Risk;
use crate::words;

pub fn nudge(oc: &str, subscription: &Target) -> Action {
    let change = format!("annotate {subscription} upgrade-doctor/nudge=\"$(date +%s)\" --overwrite");
    Action::new(
        ActionKind::Nudge,
        subscription,
        Risk::Safe,
        "Make OLM resolve again now, rather than within 15 minutes",
    )
    .changing(oc, &change, call("nudge").object(subscription))
    .needing([may("patch", subscription)])
}

pub fn resume(oc: &str, title: &str, plan: &Target) -> Action {
    let change = format!("patch {plan} --subresource=status {}", merging(&json!({"status": {"phase": "Installing"}})));
    Action::new(ActionKind::Resume, plan, Risk::Safe, title)
        .changing(oc, &change, call("resume_plan").object(plan))
        .needing(may_patch_status(plan))
}

fn approval() -> String {
    merging(&json!({"spec": {"approved": true}}))
}

pub fn approve(oc: &str, plan: &Target, csvs: &str) -> Action {
    let installs = if csvs.is_empty() { String::new() } else { format!(", which installs {csvs}") };
    Action::new(ActionKind::Approve, plan, Risk::Upgrade, format!("Approve the plan{installs}"))
        .printed(format!("{oc} patch {plan} {}", approval()))
        .needing([may("patch", plan)])
}

/// Approves the plan that OLM is about to make, if it installs nothing but `csv`.
pub fn approve_next(oc: &str, subscription: &Target, csv: &Name) -> Action {
    let (scope, only, approval) = (subscription.scope(), quote(&json!([csv.as_str()]).to_string()), approval());
    let attempt = format!(
        "plan=$({oc} get {subscription} -o jsonpath='{{.status.installPlanRef.name}}') && \
         test \"$({oc} get installplan \"$plan\"{scope} -o jsonpath='{{.spec.approved}}{{.spec.clusterServiceVersionNames}}')\" = false{only} && \
         {oc} patch installplan \"$plan\"{scope} {approval}"
    );
    let title = format!("Wait for the new plan and approve it, if it installs only {}", csv.as_str());
    Action::new(ActionKind::ApproveNext, subscription, Risk::Upgrade, title)
        .printed(until_it_succeeds(&attempt))
        .scripted(call("approve_next_plan").object(subscription).name(csv).guarding(&approval))
        .needing([call("may").text("patch").text("installplan").namespace(subscription)])
        .shows("patched")
}

/// The script does it only if the Subscription still refers to `plan`.
pub fn rewind(oc: &str, subscription: &Target, plan: &Name, old_csv: &Name) -> Action {
    let old = old_csv.as_str();
    let status = json!({"installedCSV": old, "currentCSV": old, "installPlanRef": null, "installplan": null});
    let change = format!("patch {subscription} --subresource=status {}", merging(&json!({"status": status})));
    let title = format!("Point the Subscription back at {old}, so that OLM makes a new plan");
    Action::new(ActionKind::Rewind, subscription, Risk::Safe, title)
        .changing(oc, &change, call("rewind_subscription").object(subscription).name(plan))
        .needing(may_patch_status(subscription))
}

/// Creates the Subscription from its saved copy. With no `pin` it starts at the head of its channel.
pub fn resubscribe(oc: &str, subscription: &Target, pin: Option<&Name>, saved: &str) -> Action {
    let (pin, metadata) = (pin.map(Name::as_str), json!({"uid": null, "resourceVersion": null}));
    let patch = merging(&json!({"metadata": metadata, "spec": {"startingCSV": pin}, "status": null}));
    let title = format!("Create the Subscription again, starting at {}", pin.unwrap_or("the head of its channel"));
    Action::new(ActionKind::Resubscribe, subscription, Risk::Outage, title)
        .printed(format!("{oc} patch --local -f {saved} {patch} -o json | {oc} create -f -"))
        .scripted(call("resubscribe").identity(subscription).guarding(&patch))
        .needing([may_create(subscription)])
        .shows("the CSV reaches Succeeded within a few minutes")
}

/// No targets means all namespaces.
pub fn create_group(oc: &str, namespace: &str, targets: &[String]) -> Action {
    let kind = Kind::OperatorGroup;
    let group = Target { name: Name::new(namespace, "namespace"), ..Target::named(kind, namespace, "") };
    let targets: Vec<_> = targets.iter().map(|it| Name::new(it, "namespace").as_str().to_owned()).collect();
    let spec = if targets.is_empty() { json!({}) } else { json!({"targetNamespaces": targets}) };
    let metadata = json!({"name": group.name.as_str()});
    let manifest =
        json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": metadata, "spec": spec}).to_string();
    let watched = if targets.is_empty() { "all namespaces".to_owned() } else { words::list(&targets) };
    Action::new(
        ActionKind::CreateGroup,
        &group,
        Risk::Privilege,
        format!("Create an OperatorGroup that targets {watched}"),
    )
    .printed(format!("echo {} | {oc} create{} -f -", quote(&manifest), group.scope()))
    // A second group would fail every operator in the namespace.
    .only_if(&format!("groups=$({oc} get operatorgroups{} -o name) && test -z \"$groups\"", group.scope()))
    .scripted(call("create_group").namespace(&group).text(manifest))
    .needing([may_create(&group)])
    .shows("OLM starts the install by itself")
    .undone_by(format!("`{oc} delete {group}`"))
}
