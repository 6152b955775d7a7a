//! Changes to OLM's own objects.

use serde_json::json;

use super::objects::{may, may_create, may_patch_status, merge, merging};
use crate::model::Kind;
use crate::model::objects::GENERATED_BY;
use crate::repair::action::{Action, ActionKind};
use crate::repair::call::{Call, call};
use crate::repair::shell::{Name, quote, until_it_succeeds};
use crate::repair::target::Target;
use crate::rules::Risk;
use crate::words;

fn touching(object: &Target) -> String {
    format!("annotate {object} upgrade-doctor/nudge=\"$(date +%s)\" --overwrite")
}

pub fn nudge(oc: &str, subscription: &Target) -> Action {
    let title = "Make OLM resolve again now, rather than within 15 minutes";
    Action::new(ActionKind::Nudge, subscription, Risk::Safe, title)
        .changing(oc, &touching(subscription), call("nudge").object(subscription))
        .needing([may("patch", subscription)])
}

pub fn nudge_extension(oc: &str, extension: &Target) -> Action {
    Action::new(ActionKind::Nudge, extension, Risk::Safe, "Make OLM try again now, rather than within 17 minutes")
        .printed(format!("{oc} {}", touching(extension)))
        .needing([may("patch", extension)])
        .shows("its Progressing condition turns to Succeeded")
}

/// OLM does the same when a role in the namespace changes.
pub fn retry_csv(oc: &str, csv: &Target) -> Action {
    let status = json!({"status": {"phase": "Pending", "reason": "DetectedClusterChange"}});
    let change = format!("patch {csv} --subresource=status {}", merging(&status));
    Action::new(ActionKind::RetryCsv, csv, Risk::Safe, "Set the CSV back to Pending, since OLM does not retry it")
        .changing(oc, &change, call("retry_csv").object(csv))
        .needing(may_patch_status(csv))
        .shows("the CSV reaches Succeeded within a few minutes")
}

/// While such a Subscription has no plan, OLM looks for the one that made it, and without that resolves nothing.
pub fn forget_origin(oc: &str, subscription: &Target) -> Action {
    let title = format!("Remove {GENERATED_BY} from {}, or OLM resolves nothing here", subscription.phrase());
    merge(oc, &title, subscription, &json!({"metadata": {"annotations": {GENERATED_BY: null}}}), Risk::Safe)
}

pub fn disown_webhooks(oc: &str, csv: &Target) -> Action {
    let title = "Remove the webhooks from the new CSV, or deleting it switches the running one's conversion off";
    merge(oc, title, csv, &json!({"spec": {"webhookdefinitions": null}}), Risk::Safe)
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

/// What makes a new Subscription of a saved one. With no `pin` it starts at the head of its channel.
fn renewal(pin: Option<&Name>) -> serde_json::Value {
    let metadata = json!({"uid": null, "resourceVersion": null, "annotations": {GENERATED_BY: null}});
    json!({"metadata": metadata, "spec": {"startingCSV": pin.map(Name::as_str)}, "status": null})
}

/// Leaves word of all that a reinstall has yet to do, so that any later script can finish it.
pub fn promise_reinstall(
    subscription: &Target,
    pin: &Option<Name>,
    approved: &Option<Name>,
    doomed: &[Target],
) -> Call {
    let promise = call("promise_reinstall").identity(subscription).optional(pin).optional(approved);
    let promise = promise.text(renewal(pin.as_ref()).to_string());
    doomed.iter().fold(promise, |promise, object| promise.resource_and_name(object).optional(&object.uid))
}

pub fn resubscribe(oc: &str, subscription: &Target, pin: Option<&Name>, saved: &str) -> Action {
    let (patch, pin) = (merging(&renewal(pin)), pin.map(Name::as_str));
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
    Action::new(ActionKind::Create, &group, Risk::Privilege, format!("Create an OperatorGroup that targets {watched}"))
        .printed(format!("echo {} | {oc} create{} -f -", quote(&manifest), group.scope()))
        // A second group would fail every operator in the namespace.
        .only_if(&format!("groups=$({oc} get operatorgroups{} -o name) && test -z \"$groups\"", group.scope()))
        .scripted(call("create_group").namespace(&group).text(manifest))
        .needing([may_create(&group)])
        .shows("OLM starts the install by itself")
        .undone_by(format!("`{oc} delete {group}`"))
}
