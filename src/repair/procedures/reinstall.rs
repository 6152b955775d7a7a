//! Reinstall: delete an operator's CSVs and have OLM install it afresh. Its CRDs and their objects stay.

use serde_json::json;

use super::{backup, edit, neighbours, resolve, successor};
use crate::model::objects::{Conditions, Csv, InstallPlan, PlanPhase, Resource, mentions};
use crate::model::operator::Operator;
use crate::model::{Kind, Origin};
use crate::repair::action::{Action, ActionKind};
use crate::repair::actions::{objects, olm};
use crate::repair::draft::Draft;
use crate::repair::instances::Instances;
use crate::repair::shell::Name;
use crate::repair::target::Target;
use crate::rules::Risk;
use crate::words;

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    /// The one that the Subscription was heading for.
    Wanted,
    /// The newest in its channel.
    Head,
}

pub fn operator(draft: &mut Draft, operator: &Operator, version: Version) {
    let csv = operator.approved_csv().filter(|_| version == Version::Wanted);
    let pin = (version == Version::Wanted).then(|| Name::new(csv.unwrap_or_default(), "csv"));
    let subscription = resolve::wanting_subscription(draft, operator, None);
    resolve::unless_recovered(draft, operator, csv);
    csv.into_iter().for_each(|csv| successor::expect_installable(draft, operator, csv));
    let plan = operator.plan.filter(|plan| plan.status.phase == PlanPhase::Failed);
    plan.into_iter().for_each(|plan| heed_others_in(draft, operator, plan));
    back_up_operands(draft, operator);
    let saved = backup::object(draft, "the Subscription, with its channel, config and approval mode", &subscription);
    let change = pin.as_ref().map_or("remove spec.startingCSV".into(), |it| format!("set spec.startingCSV to {it}"));
    draft.pause_gitops(&subscription, &change);
    plan.into_iter().for_each(|plan| resolve::forget_origins_in(draft, plan, Some(&subscription)));
    let (plan, csvs) = (plan.map(Target::of), csvs_of(draft, operator));
    let doomed: Vec<_> = plan.iter().chain(&csvs).cloned().collect();
    let promise = olm::promise_reinstall(&subscription, &pin, &resolve::to_approve(draft, operator, csv), &doomed);
    draft.add(objects::delete(draft.oc, "Delete the Subscription", &subscription, Some(&saved)).prepared_by(promise));
    plan.iter().for_each(|plan| draft.add(objects::delete(draft.oc, "Delete the failed plan", plan, None)));
    csvs.iter().for_each(|csv| delete_csv(draft, operator, csv, &saved));
    draft.add(olm::resubscribe(draft.oc, &subscription, pin.as_ref(), &saved));
    resolve::approve_next(draft, operator, csv);
    draft.aim_at_installed(operator, csv);
}

/// Deletes a CSV that no Subscription has, so that the one which wants its package can install it.
pub fn orphan(draft: &mut Draft, operator: &Operator, csv: &str) {
    let orphan = Target::of_or_named(operator.csv(csv), &operator.id.namespace, csv);
    let subscription = Target::subscription_of(operator);
    let pin = Some(csv).filter(|csv| !is_off_channel(operator, csv));
    draft.rest_on_same(&subscription);
    resolve::rest_on_catalog(draft, operator);
    resolve::unless_recovered(draft, operator, Some(csv));
    back_up_operands(draft, operator);
    let saved = backup::object(draft, "the CSV", &orphan);
    if pin.is_some() {
        let patch = json!({"spec": {"startingCSV": orphan.name.as_str()}});
        edit::patch(
            draft,
            "Have the Subscription start at the version that is running",
            &subscription,
            &patch,
            Risk::Safe,
        );
    } else {
        draft.note(format!("The Subscription's channel does not offer {csv}, so OLM will install another version."));
    }
    delete_csv(draft, operator, &orphan, &saved);
    resolve::nudge(draft, operator);
    resolve::approve_next(draft, operator, pin);
    draft.aim_at_installed(operator, pin);
}

fn back_up_operands(draft: &mut Draft, operator: &Operator) {
    let view = draft.view;
    for crd in operator.owned_crds().into_iter().filter_map(|name| view.crd(name)) {
        let instances = Instances::of(view, crd.name());
        if instances.are_unreadable() {
            backup::object(draft, &format!("the CRD {}, whose objects cannot be read", crd.name()), &instances.crd);
        } else if !draft.has(ActionKind::BackUp, &instances.crd) {
            backup::crd(draft, &instances, None);
        }
        let users = neighbours::users_of_crd(draft, crd);
        if !users.is_empty() {
            draft.note(format!(
                "{} is used by {} too, which must do without this operator meanwhile.",
                crd.name(),
                words::list(users)
            ));
        }
    }
}

/// Deleting a plan strands whoever else waits for it.
fn heed_others_in(draft: &mut Draft, operator: &Operator, plan: &InstallPlan) {
    let others = words::list(neighbours::waiting_on_plan(draft, operator, plan));
    if !others.is_empty() {
        draft.add(Action::by_hand(
            Risk::Outage,
            format!("Plan to reinstall {others} too, for which the same plan failed"),
        ));
    }
}

/// A paste may show no CSV, or only one of the two.
fn csvs_of(draft: &Draft, operator: &Operator) -> Vec<Target> {
    let namespace = &operator.id.namespace;
    let mut csvs: Vec<_> = operator.csvs.iter().map(|csv| Target::of(*csv)).collect();
    let replaced = operator.wanted_csv().map(|csv| csv.spec.replaces.as_str()).unwrap_or_default();
    if !operator.csvs.iter().any(|csv| csv.is_whole()) && !draft.view.has_all::<Csv>(namespace) {
        let named = [operator.wanted().unwrap_or_default(), replaced];
        let unseen = named.into_iter().filter(|name| !name.is_empty() && operator.csv(name).is_none());
        csvs.extend(unseen.map(|name| Target::named(Kind::Csv, namespace, name)));
        if csvs.len() < 2 && draft.view.origin() == Origin::Paste {
            csvs.push(Target { name: Name::new("", "any-other-csv"), ..Target::named(Kind::Csv, namespace, "") });
        }
    }
    csvs
}

/// OLM then switches the CRDs' conversion off, and must: it could not list their objects for the new plan otherwise.
fn delete_csv(draft: &mut Draft, operator: &Operator, csv: &Target, saved: &str) {
    let title = format!("Delete the CSV {}; CRDs, their objects and workloads stay", csv.name.as_str());
    let deletion = objects::delete(draft.oc, &title, csv, Some(saved));
    let converted = operator.owned_crds().into_iter().filter_map(|name| draft.view.crd(name));
    let converted: Vec<_> = converted.filter(|crd| crd.converts_by_webhook()).collect();
    let may_lose_fields = converted.iter().any(|crd| !Instances::of(draft.view, crd.name()).survive_without_webhook());
    if !converted.is_empty() {
        let loss =
            if may_lose_fields { "An object that is written meanwhile can lose fields" } else { "No field is at risk" };
        draft.note(format!(
            "Deleting the CSV switches its CRDs' conversion webhook off until the operator is back. {loss}."
        ));
    }
    draft.add(if may_lose_fields { Action { risk: Risk::DataLoss, ..deletion } } else { deletion });
}

/// The resolver lists what the channel offers, as `catalog/namespace/channel/csv`. Pinning any other version would
/// leave no operator at all.
fn is_off_channel(operator: &Operator, csv: &str) -> bool {
    let Some(subscription) = operator.subscription() else { return false };
    let message = subscription.status.conditions.if_true("ResolutionFailed").map_or("", |it| &it.message);
    let channel = format!("/{}/", subscription.spec.channel);
    let offered: Vec<_> = message.split_whitespace().filter_map(|id| Some(id.split_once(&channel)?.1)).collect();
    !offered.is_empty() && !offered.iter().any(|name| mentions(name, csv))
}
