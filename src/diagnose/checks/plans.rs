//! Plans that wait, are gone, or stop at a step.

use std::collections::BTreeSet;

use super::{Verdict, crds, platform, preflight};
use crate::diagnose::case::Case;
use crate::diagnose::suspect::{Site, Suspect};
use crate::diagnose::{Suspects, words};
use crate::fix::Repair;
use crate::rules::Severity;
use crate::snapshot::Stored;
use crate::snapshot::coverage::Presence;
use crate::snapshot::objects::*;
use crate::snapshot::operator::Operator;

/// Whether the operator's plan is young and still applying its steps, so that unmet requirements are to be expected.
pub fn is_under_way(case: &Case, suspect: &Suspect) -> bool {
    let is_running = |plan: &InstallPlan| matches!(plan.status.phase, PlanPhase::Planning | PlanPhase::Installing);
    let is_young = |operator: &Operator| operator.wanted_csv().is_some_and(|csv| case.is_young_attempt(csv));
    suspect.operator.is_some_and(|operator| operator.plan.is_some_and(is_running) && is_young(operator))
}

pub fn detect<'a>(case: &Case<'a>) -> Suspects<'a> {
    case.examined().flat_map(|operator| [waiting(case, operator), gone(case, operator)]).flatten().collect()
}

fn waiting<'a>(case: &Case<'a>, operator: &'a Operator<'a>) -> Option<Suspect<'a>> {
    let Some(plan) = operator.plan else {
        let subscription = operator.subscription()?;
        subscription.status.conditions.if_true("InstallPlanPending").filter(|it| it.reason == "RequiresApproval")?;
        let mut suspect = Suspect::about(case, "approval-pending", operator, Site::Plan(None));
        suspect.facts.set("csvs", operator.wanted().unwrap_or_default());
        suspect.show(format!("{}, InstallPlanPending", subscription.reference()), "RequiresApproval");
        return Some(suspect);
    };
    let is_in_it = case.sharing(plan).iter().any(|sharer| sharer.id == operator.id);
    (plan.awaits_approval() && is_in_it)
        .then(|| Suspect::about(case, "approval-pending", operator, Site::Plan(Some(plan))))
}

pub fn approval_pending<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(plan) = suspect.plan() else { return Verdict::Unverified };
    let csvs = words::list(plan.csv_names().collect::<BTreeSet<_>>());
    suspect.show(plan.reference(), format!("is not approved, and would install {csvs}"));
    suspect.facts.set("csvs", csvs);
    let manual = case.snapshot.within::<Subscription>(plan.namespace()).filter(|it| it.is_manual());
    let manual = words::list(manual.map(Resource::name));
    if !manual.is_empty() {
        suspect.note(format!("Manual approval is set on {manual}."));
    }
    suspect.note(preflight::account(case, plan));
    let first = case.sharing(plan).first().map_or_else(|| suspect.operator_id(), |operator| operator.id.clone());
    suspect.repairs = Some(vec![Repair::Approve(first)]);
    Verdict::confirmed_if(plan.is_whole())
}

fn gone<'a>(case: &Case<'a>, operator: &'a Operator<'a>) -> Option<Suspect<'a>> {
    let subscription = operator.subscription().filter(|_| operator.plan.is_none())?;
    let is_said = subscription.status.conditions.if_true("InstallPlanMissing").is_some();
    let is_known = subscription.plan_name().is_some() && case.snapshot.has_all::<InstallPlan>(subscription.namespace());
    // A plan that was made between the reads of the two lists is not missing.
    let is_fresh = !case.is_older(subscription.status.last_updated, jiff::SignedDuration::from_secs(10));
    let mut suspect = Suspect::about(case, "install-plan-missing", operator, Site::Plan(None));
    suspect.show(
        subscription.reference(),
        format!("refers to InstallPlan {}, which does not exist", suspect.fact("plan")),
    );
    (is_said || (is_known && !is_fresh)).then_some(suspect)
}

pub fn missing<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some((operator, subscription)) = suspect.operator.and_then(|it| Some((it, it.subscription()?))) else {
        return Verdict::Unverified;
    };
    let wanted = case.snapshot.find::<Csv>(subscription.namespace(), &subscription.status.current_csv);
    let state = match wanted {
        Presence::Found(csv) if csv.status.phase != CsvPhase::Pending => return Verdict::Refuted,
        Presence::Found(_) => "is Pending",
        Presence::Unseen if operator.csvs.is_empty() && subscription.status.state == "AtLatestKnown" => {
            suspect.severity = Severity::Info;
            return Verdict::Unverified;
        }
        Presence::Unseen => "is not in the input",
        Presence::Missing => "does not exist",
    };
    suspect.show(format!("CSV {}", subscription.status.current_csv), state);
    suspect.repairs = Some(vec![Repair::Reinstall(operator.id.clone())]);
    Verdict::confirmed_if(subscription.is_whole() && !operator.csvs.is_empty() || matches!(wanted, Presence::Missing))
}

pub fn admission_blocking<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let (snapshot, name) = (case.snapshot, suspect.fact("webhook"));
    let validating = snapshot.all::<ValidatingWebhooks>().map(|it| (it.reference(), &it.metadata, &it.webhooks));
    let mutating = snapshot.all::<MutatingWebhooks>().map(|it| (it.reference(), &it.metadata, &it.webhooks));
    let mut all = validating.chain(mutating);
    let found = all
        .find_map(|(reference, metadata, hooks)| Some((reference, metadata, hooks.iter().find(|it| it.name == name)?)));
    let Some((configuration, metadata, webhook)) = found else {
        let saw_all = snapshot.has_all::<ValidatingWebhooks>("") && snapshot.has_all::<MutatingWebhooks>("");
        return if saw_all && !name.is_empty() { Verdict::Refuted } else { Verdict::Unverified };
    };
    let owner = metadata.label("olm.owner").map(|csv| format!(", and belongs to CSV {csv}")).unwrap_or_default();
    suspect.show(&configuration, format!("has the webhook {name}{owner}"));
    suspect.subject = Some(configuration);
    // Whether a webhook would still say no cannot be told without asking it.
    let Some(service) = webhook.client_config.service.as_ref().filter(|_| suspect.facts.get("error").is_some()) else {
        return Verdict::Unverified;
    };
    let was_down = ["no endpoints available", "not found", "connection refused"]
        .iter()
        .any(|it| suspect.facts.text("error").contains(it));
    match crds::depend_on_service(case, suspect, service) {
        true => Verdict::Confirmed,
        false if was_down && !suspect.depends_on.is_empty() => Verdict::Refuted,
        false => Verdict::Unverified,
    }
}

pub fn step_failed<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(plan) = suspect.plan() else { return Verdict::Unverified };
    if let Some(step) = plan.first_unfinished_step() {
        // Before 0.19 OLM passes on the API server's bare 404.
        let is_bare_404 =
            plan.error().is_some_and(|it| it.ends_with("the server could not find the requested resource"));
        if is_bare_404 && suspect.facts.get("kind").is_none() {
            platform::set_step(suspect, step);
            return Verdict::Instead("api-removed");
        }
        suspect.show(
            plan.reference(),
            format!("the first step that has not run is {} {}", step.resource.kind, step.resource.name),
        );
    }
    let has_failed = plan.status.phase == PlanPhase::Failed;
    let started = plan.status.conditions.iter().filter_map(|it| it.last_transition_time).max();
    suspect.may_pass =
        !has_failed && (is_under_way(case, suspect) || case.is_young(started.or(plan.metadata.creation_timestamp)));
    if has_failed && case.sharing(plan).iter().all(|operator| operator.is_settled()) {
        suspect.severity = Severity::Info;
        suspect.note("Its CSV has succeeded all the same.");
    }
    Verdict::Unverified
}
