//! The step that ends a fix, since removing a cause does not make OLM try again.

use std::collections::BTreeSet;

use super::context::Context;
use super::problem::Problem;
use super::sighting::{Sighting, Site};
use crate::model::Kind;
use crate::model::objects::{Conditions, PlanPhase, Subscription};
use crate::model::operator::Operator;
use crate::repair::{Repair, Target};
use crate::rules::{Changes, Fact, Retry, Severity};

pub fn after(cx: &Context, problem: &Problem) -> Vec<Repair> {
    let seen = &problem.seen;
    let has_failed = seen.plan().is_some_and(|plan| plan.status.phase == PlanPhase::Failed);
    match (seen.rule.retry, seen.site) {
        _ if seen.severity == Severity::Info || seen.is_of_candidate() => Vec::new(),
        (_, Site::Extension) => of_extensions(cx, problem),
        _ if seen.is_under_v1() => Vec::new(),
        (_, Site::Csv(csv)) if csv.will_not_be_retried() => vec![Repair::RetryCsv(Target::of(csv))],
        (Some(Retry::Plan), _) if seen.awaits_approval() => vec![Repair::Approve(seen.operator_id())],
        (Some(Retry::Plan), _) if seen.stops_plan() => vec![Repair::RetryPlan(seen.operator_id())],
        (Some(Retry::Nudge), _) if has_failed => vec![Repair::RetryPlan(seen.operator_id())],
        (Some(Retry::Nudge), _) => nudges(cx, seen),
        (Some(Retry::Plan) | None, _) => Vec::new(),
    }
}

/// An edit of the extension makes OLM try at once.
fn of_extensions(cx: &Context, Problem { seen, cure, .. }: &Problem) -> Vec<Repair> {
    let advice = seen.rule.under_v1.fix.as_ref().unwrap_or(&seen.rule.fix).last().filter(|_| cure.repairs.is_none());
    if cure.voids_plan || advice.is_some_and(|step| matches!(step.changes, Some(Changes::Subscription))) {
        return Vec::new();
    }
    let waiting = seen.affected.iter().filter_map(|id| cx.operator(id)).filter(|it| !it.is_settled());
    let unseen = seen.affected.is_empty() && cx.is_paste();
    let unseen = unseen.then(|| Target::named(Kind::ClusterExtension, "", seen.fact(Fact::Extension)));
    waiting.filter_map(|it| it.extension).map(Target::of).chain(unseen).map(Repair::NudgeExtension).collect()
}

/// One for each namespace that is held up. The culprit's Subscription may be the one that the fix deletes.
fn nudges(cx: &Context, seen: &Sighting) -> Vec<Repair> {
    let failures = ["ResolutionFailed", "BundleUnpackFailed", "InstallPlanFailed"];
    let has_a_fault = |it: &&Subscription| failures.iter().any(|kind| it.status.conditions.if_true(kind).is_some());
    let is_waiting =
        |it: &&Operator| it.subscription().is_some() && (!it.is_settled() || it.subscriptions.iter().any(has_a_fault));
    let mut operators: Vec<_> = seen.affected.iter().filter_map(|id| cx.operator(id)).filter(is_waiting).collect();
    operators.sort_by_key(|operator| operator.csvs.is_empty());
    let mut namespaces = BTreeSet::new();
    operators
        .retain(|operator| cx.covers_namespace(&operator.id.namespace) && namespaces.insert(&operator.id.namespace));
    match (&operators[..], cx.is_paste()) {
        ([], true) => vec![Repair::Nudge(seen.operator_id())],
        _ => operators.iter().map(|operator| Repair::Nudge(operator.id.clone())).collect(),
    }
}
