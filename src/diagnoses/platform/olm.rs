//! Silence is the worst result: an operator that OLM has left standing gets a finding even when no rule knows why.

use jiff::Timestamp;

use crate::diagnoses::prelude::*;
use crate::engine::{GRACE, from_olm_itself};

pub fn detect_not_acting<'a>(cx: &Context<'a>, known: &Problems<'a>) -> Vec<Problem<'a>> {
    let is_unexplained = |operator: &&Operator| {
        let explains = |seen: &&Sighting| {
            seen.stops_plan()
                || (seen.severity > Severity::Info && !matches!(seen.site, Site::Log(_) | Site::Operand(_)))
        };
        !known.bearing_on(operator).iter().any(explains)
    };
    cx.examined().filter(|it| awaits_olm(cx, it)).filter(is_unexplained).flat_map(|it| not_acting(cx, it)).collect()
}

/// Whether the next move is OLM's. A CSV that it has begun on, and a plan that has failed, have rules of their own.
fn awaits_olm(cx: &Context, operator: &Operator) -> bool {
    let has_failed = |plan: &InstallPlan| {
        plan.status.phase == PlanPhase::Failed && cx.sharing(plan).iter().any(|it| it.id == operator.id)
    };
    !operator.is_settled()
        && !operator.csvs.iter().any(|csv| csv.is_unfinished())
        && !operator.plan.is_some_and(has_failed)
        && operator.extension.is_none_or(|it| it.failure().is_none())
        && operator.wanted_csv().is_none_or(|csv| csv.status.phase == CsvPhase::Unknown)
}

/// The object that OLM has yet to look at, and since when.
fn waiting_object(cx: &Context, operator: &Operator) -> Option<(ObjectRef, Timestamp)> {
    let namespace = &operator.id.namespace;
    let plan = operator.plan.filter(|plan| plan.status.phase != PlanPhase::Complete);
    let (object, since) = match (operator.wanted_csv(), plan, operator.subscription(), operator.extension) {
        (Some(csv), ..) => (csv.reference(), csv.metadata.creation_timestamp),
        (_, Some(plan), Some(it), _) => {
            (plan.reference(), it.status.last_updated.max(plan.metadata.creation_timestamp))
        }
        // Unless the lists are complete, the CSV that it names may simply not have been read.
        (_, _, Some(it), _)
            if operator.wanted().is_none()
                || (cx.has_all::<Csv>(namespace) && cx.has_all::<InstallPlan>(namespace)) =>
        {
            (it.reference(), it.status.last_updated.max(it.metadata.creation_timestamp))
        }
        (.., Some(extension)) => (extension.reference(), extension.metadata.creation_timestamp),
        _ => return None,
    };
    Some((object, since?))
}

fn has_no_controllers(cx: &Context) -> bool {
    OLM_NAMESPACES.iter().all(|home| !cx.within::<Pod>(home).any(Pod::is_olms) && cx.has_all::<Pod>(home))
}

fn not_acting<'a>(cx: &Context<'a>, operator: &'a Operator<'a>) -> Vec<Problem<'a>> {
    let Some((waiting, since)) = waiting_object(cx, operator) else { return Vec::new() };
    // OLM v1 takes up an edit of the spec at once.
    let is_young = cx.is_young(Some(since)) || operator.extension.is_some_and(|it| !it.status.conditions.is_empty());
    if !is_young && !cx.is_older(Some(since), GRACE) {
        return Vec::new();
    }
    let seen = Sighting::about(cx, rule::OLM_NOT_RUNNING, operator, Site::Elsewhere).with(Fact::Waiting, &waiting);
    let mut found = Assessment::default();
    found.show(&waiting, format!("has shown neither progress nor an error that still holds since {since}"));
    found.may_pass_if(is_young);
    let controllers = cx.in_view::<Pod>().filter(|pod| pod.is_olms() && pod.is_active());
    let is_hosted = !is_young && cx.openshift_minor().is_some() && has_no_controllers(cx);
    found.depend_on(controllers.map(Stored::reference).chain([waiting]));
    if operator.subscription().is_some() {
        let title = "If that changes nothing, read the logs of the catalog-operator and olm-operator pods, and repair \
            or restart the one that is stuck";
        let hosted = "If that changes nothing: OLM's pods are not in this cluster, as with a hosted control plane, so \
            ask whoever runs that for their logs";
        let title = if is_hosted { hosted } else { title };
        found.repair([Repair::Nudge(operator.id.clone()), Repair::by_hand(Risk::Safe, title)]);
    }
    let mut problems = from_olm_itself(cx, operator);
    problems.retain(|_| !is_young);
    problems.push(Problem::new(seen, found));
    problems
}
