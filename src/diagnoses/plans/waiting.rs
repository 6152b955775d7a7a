//! A plan that waits for a person, and a Subscription that waits for a plan which is gone.

use std::collections::BTreeSet;

use crate::diagnoses::foresight::review;
use crate::diagnoses::prelude::*;
use crate::diagnoses::routes::steering;

pub fn detect_unapproved<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let detect = |operator: &'a Operator<'a>| {
        let seen = || Sighting::about(cx, rule::APPROVAL_PENDING, operator, Site::Plan(operator.plan));
        if let Some(plan) = operator.plan {
            return (plan.awaits_approval() && cx.sharing(plan).iter().any(|it| it.id == operator.id)).then(seen);
        }
        let subscription = operator.subscription()?;
        let pending = subscription
            .status
            .conditions
            .if_true("InstallPlanPending")
            .filter(|it| it.reason == "RequiresApproval")?;
        let seen = seen().with(Fact::Csvs, operator.wanted().unwrap_or_default());
        Some(seen.showing(format!("{}, {}", subscription.reference(), pending.kind), &pending.reason))
    };
    cx.examined().filter_map(detect).map(Problem::from).collect()
}

pub fn approval_pending<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(plan) = seen.plan() else { return Verdict::likely() };
    let (csvs, mut found) = (words::list(plan.csv_names().collect::<BTreeSet<_>>()), Assessment::default());
    found.show(plan.reference(), format!("is not approved, and would install {csvs}"));
    found.learn(Fact::Csvs, csvs);
    let manual =
        words::list(cx.within::<Subscription>(plan.namespace()).filter(|it| it.is_manual()).map(Resource::name));
    if !manual.is_empty() {
        found.note(format!("Manual approval is set on {manual}."));
    }
    found.note(review::account(cx, plan));
    review::show_gains(cx, plan, &mut found);
    if let Some(repairs) = cx.sharing(plan).iter().find_map(|operator| steering::off_the_plan(cx, operator)) {
        found.note("Do not approve it: it leads off the route, and OLM makes no other while it waits.");
        found.repair(repairs);
        return found.confirmed_if(plan.is_whole());
    }
    let first = cx.sharing(plan).first().map_or_else(|| seen.operator_id(), |operator| operator.id.clone());
    found.repair([Repair::Approve(first)]);
    found.confirmed_if(plan.is_whole())
}

pub fn detect_gone<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let detect = |operator: &'a Operator<'a>| {
        let subscription = operator.subscription().filter(|_| operator.plan.is_none())?;
        let plan = subscription.plan_name().unwrap_or_default();
        let is_known = cx.is_missing::<InstallPlan>(subscription.namespace(), plan)
            && cx.is_between_reads(subscription.status.last_updated) == Some(false);
        if !is_known && subscription.status.conditions.if_true("InstallPlanMissing").is_none() {
            return None;
        }
        let seen = Sighting::about(cx, rule::INSTALL_PLAN_MISSING, operator, Site::Plan(None));
        Some(
            seen.showing(subscription.reference(), format!("refers to InstallPlan {plan}, which does not exist"))
                .into(),
        )
    };
    cx.examined().filter_map(detect).collect()
}

/// OLM resolves nothing in a namespace while a dependency with no plan names, as its origin, a plan that is gone.
pub fn detect_lost_origin<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let detect = |operator: &'a Operator<'a>| {
        let (subscription, origin) = operator.subscriptions.iter().find_map(|it| Some((it, lost_origin(cx, it)?)))?;
        let seen = Sighting::about(cx, rule::INSTALL_PLAN_MISSING, operator, Site::Plan(None));
        let seen = seen.with(Fact::Subscription, subscription.name()).with(Fact::Plan, origin);
        let text =
            format!("has no installPlanRef, and its annotation {GENERATED_BY} names {origin}, which does not exist");
        let held_up = cx.operators_in(subscription.namespace()).iter().filter(|it| it.subscription().is_some());
        Some(seen.showing(subscription.reference(), text).holding_up(held_up).into())
    };
    cx.examined().filter_map(detect).collect()
}

/// Files suggest that the plan is gone only if they have the namespace's other objects.
fn lost_origin<'s>(cx: &Context, subscription: &'s Subscription) -> Option<&'s str> {
    let namespace = subscription.namespace();
    let is_observed = subscription.is_whole() && subscription.metadata.source.is_observed();
    let origin = subscription.generated_by().filter(|_| is_observed && subscription.plan_name().is_none())?;
    match cx.find::<InstallPlan>(namespace, origin) {
        Presence::Found(_) => None,
        Presence::Missing => Some(origin),
        Presence::Unseen => {
            (cx.origin() == Origin::Gather && cx.within::<InstallPlan>(namespace).next().is_some()).then_some(origin)
        }
    }
}

fn stalled_by_origin<'a>(cx: &Context, subscription: &Subscription, origin: &str) -> Verdict<'a> {
    let (namespace, mut found) = (subscription.namespace(), Assessment::default());
    found.summarize(format!(
        "OLM resolves nothing in {namespace}: Subscription {} names a plan that is gone",
        subscription.name()
    ));
    found.explain(
        "OLM made this Subscription for a dependency. While it has no plan, OLM first fetches the one that made it, \
         and if that is gone gives up on the whole namespace without a word. This does not pass with time.",
    );
    found.repair([Repair::ForgetOrigin(Target::of(subscription))]);
    found.confirmed_if(cx.is_missing::<InstallPlan>(namespace, origin))
}

pub fn missing<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some((operator, subscription)) = seen.operator.and_then(|it| Some((it, it.subscription()?))) else {
        return Verdict::likely();
    };
    if let Some((stalled, origin)) = operator.subscriptions.iter().find_map(|it| Some((it, lost_origin(cx, it)?))) {
        return stalled_by_origin(cx, stalled, origin);
    }
    let (name, mut found) = (&subscription.status.current_csv, Assessment::default());
    let wanted = cx.find::<Csv>(subscription.namespace(), name);
    let state = match wanted {
        Presence::Found(csv) if csv.status.phase != CsvPhase::Pending => return Verdict::Over,
        Presence::Found(_) => "is Pending",
        Presence::Unseen if operator.is_settled() => return Verdict::Over,
        Presence::Unseen if operator.csvs.is_empty() && subscription.status.state == "AtLatestKnown" => {
            found.rate(Severity::Info);
            return found.likely();
        }
        Presence::Unseen => "is not in the input",
        Presence::Missing => "does not exist",
    };
    found.show(format!("CSV {name}"), state);
    found.repair([Repair::Reinstall(operator.id.clone())]);
    found.confirmed_if((subscription.is_whole() && !operator.csvs.is_empty()) || matches!(wanted, Presence::Missing))
}
