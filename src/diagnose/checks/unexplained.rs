//! Silence is the worst result: an operator that has not settled gets a finding even when no rule knows why.

use std::collections::BTreeSet;

use super::verify;
use crate::diagnose::case::{Case, GRACE, attempt};
use crate::diagnose::neighbours::Neighbours;
use crate::diagnose::suspect::{Site, Suspect};
use crate::diagnose::{Suspects, statements};
use crate::fix::Repair;
use crate::report::Confidence;
use crate::rules::{Risk, Severity};
use crate::snapshot::Stored;
use crate::snapshot::objects::*;
use crate::snapshot::operator::Operator;

pub fn account_for_the_rest<'a>(case: &Case<'a>, suspects: &mut Suspects<'a>) {
    let neighbours = Neighbours::among(suspects);
    for operator in case.examined() {
        let near = neighbours.in_namespace(&operator.id.namespace).into_iter().map(|index| &suspects[index]);
        let its: Vec<_> = near.filter(|suspect| bears_on(suspect, operator)).collect();
        if let Some(retry) = cured_plan(case, operator, &its) {
            suspects.push(retry);
        } else if let Some(stuck) = stuck(case, operator, &its) {
            let said_by_olm = statements::from_olm_itself(case, operator).into_iter().flat_map(|it| it.suspects(case));
            suspects.extend(verify(case, said_by_olm.filter(|_| !stuck.may_pass)));
            suspects.push(stuck);
        }
    }
    // A gather has the pods of a whole cluster, and only those that something depends on can be a cause.
    let wanted: BTreeSet<_> = suspects.iter().flat_map(|suspect| suspect.depends_on.clone()).collect();
    let is_bystander =
        |it: &Suspect| it.needs_parent && matches!(it.site, Site::Pod) && it.anchors.is_disjoint(&wanted);
    suspects.retain(|suspect| !is_bystander(suspect));
}

/// A symptom of the operator's own upgrade explains nothing, but one of a neighbour's does explain why it waits.
fn bears_on(suspect: &Suspect, operator: &Operator) -> bool {
    let is_a_neighbours = suspect.operator.is_some_and(|other| other.id != operator.id);
    (suspect.is_loose || suspect.affected.contains(&operator.id)) && (!suspect.needs_parent || is_a_neighbours)
}

/// Every failed plan raises a suspect, so one that has none left has had its error refuted.
fn cured_plan<'a>(case: &Case<'a>, operator: &'a Operator<'a>, its: &[&Suspect]) -> Option<Suspect<'a>> {
    let plan = operator.plan.filter(|plan| plan.status.phase == PlanPhase::Failed && !operator.is_settled())?;
    if its.iter().any(|suspect| suspect.stops_plan()) || !case.sharing(plan).iter().any(|it| it.id == operator.id) {
        return None;
    }
    let mut suspect = Suspect::about(case, "install-plan-needs-retry", operator, Site::Plan(Some(plan)));
    suspect.show(format!("{}, no longer true", plan.reference()), plan.error().unwrap_or_default());
    for crd in
        case.crds_of(operator).into_iter().filter(|crd| plan.error().is_some_and(|error| error.contains(crd.name())))
    {
        suspect.show(crd.reference(), format!("storedVersions [{}]", crd.status.stored_versions.join(", ")));
    }
    suspect.repairs = Some(vec![Repair::RetryPlan(operator.id.clone())]);
    Some(Suspect { confidence: Confidence::Confirmed, ..suspect })
}

fn stuck<'a>(case: &Case<'a>, operator: &'a Operator<'a>, its: &[&Suspect]) -> Option<Suspect<'a>> {
    let failures = || its.iter().filter(|suspect| suspect.severity > Severity::Info);
    let unwell = |csv: &&&Csv| {
        matches!(csv.status.phase, CsvPhase::Pending | CsvPhase::InstallReady | CsvPhase::Installing | CsvPhase::Failed)
    };
    if let Some(csv) = operator.csvs.iter().rfind(unwell) {
        let is_own = |suspect: &Suspect| suspect.operator.is_some_and(|it| it.id == operator.id);
        let is_explained = failures().any(|suspect| match suspect.site {
            Site::Plan(_) => true,
            Site::Csv(_) | Site::Requirement(..) | Site::Pod => is_own(suspect) || suspect.is_loose,
            _ => suspect.is_loose && csv.status.message.is_empty(),
        });
        return (!is_explained).then(|| csv_fallback(case, operator, csv));
    }
    let is_explained = its.iter().any(|it| it.stops_plan())
        || failures().any(|it| !matches!(it.site, Site::Log(_) | Site::Operand(_)));
    if is_explained
        || operator.is_settled()
        || operator.wanted_csv().is_some_and(|csv| csv.status.phase != CsvPhase::Unknown)
    {
        return None;
    }
    unmoved(case, operator)
}

fn csv_fallback<'a>(case: &Case<'a>, operator: &'a Operator<'a>, csv: &'a Csv) -> Suspect<'a> {
    let status = &csv.status;
    let mut suspect = Suspect::about(case, "csv-failed", operator, Site::Csv(csv));
    for (fact, value) in [("csv", csv.name()), ("phase", &format!("{:?}", status.phase)), ("reason", &status.reason)] {
        suspect.facts.set(fact, value);
    }
    let state = [format!("{:?}", status.phase), status.reason.clone(), status.message.clone()];
    suspect.show(csv.reference(), state.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": "));
    let failure = attempt(csv).iter().rfind(|it| it.phase == CsvPhase::Failed && it.message != status.message);
    if let Some(failure) = failure {
        suspect.show(format!("{}, earlier {}", csv.reference(), failure.reason), &failure.message);
    }
    for unmet in status.requirement_status.iter().filter(|it| it.is_unmet() && status.reason == "RequirementsNotMet") {
        suspect.show(
            format!("{}, requirement {} {}", csv.reference(), unmet.kind, unmet.name),
            format!("{}: {}", unmet.status, unmet.message),
        );
    }
    Suspect { may_pass: status.phase != CsvPhase::Failed && case.is_young_attempt(csv), ..suspect }
}

/// An operator whose next object OLM has yet to make or to look at.
fn unmoved<'a>(case: &Case<'a>, operator: &'a Operator<'a>) -> Option<Suspect<'a>> {
    let (snapshot, namespace) = (case.snapshot, &operator.id.namespace);
    let saw_all = snapshot.has_all::<Csv>(namespace) && snapshot.has_all::<InstallPlan>(namespace);
    let plan = operator.plan.filter(|plan| plan.status.phase != PlanPhase::Complete);
    let (waiting, since) = match (operator.wanted_csv(), plan, operator.subscription(), operator.extension) {
        (Some(csv), ..) => (csv.reference(), csv.metadata.creation_timestamp),
        (_, Some(plan), Some(subscription), _) => {
            (plan.reference(), subscription.status.last_updated.max(plan.metadata.creation_timestamp))
        }
        (_, _, Some(subscription), _) => {
            // The CSV that it names may simply not have been read.
            let is_waiting = saw_all || operator.wanted().is_none();
            (
                is_waiting.then(|| subscription.reference())?,
                subscription.status.last_updated.max(subscription.metadata.creation_timestamp),
            )
        }
        (.., Some(extension)) => (extension.reference(), extension.metadata.creation_timestamp),
        _ => return None,
    };
    // OLM v1 tries again by itself, so an extension whose error no longer holds is about to move.
    let is_young = case.is_young(since) || operator.extension.is_some_and(|it| !it.status.conditions.is_empty());
    if !is_young && !case.is_older(since, GRACE) {
        return None;
    }
    let mut suspect = Suspect::about(case, "olm-not-running", operator, Site::Elsewhere);
    suspect.facts.set("waiting", &waiting);
    suspect.show(&waiting, format!("has shown neither progress nor an error that still holds since {}", since?));
    let is_controller =
        |pod: &&Pod| pod.is_active() && pod.deployment_name().is_some_and(|name| OLM_CONTROLLERS.contains(&name));
    let controllers =
        OLM_NAMESPACES.iter().flat_map(|namespace| case.snapshot.within::<Pod>(namespace)).filter(is_controller);
    suspect.depends_on.extend(controllers.map(Stored::reference).chain([waiting]));
    if operator.subscription().is_some() {
        let title = "If that changes nothing, read the logs of the catalog-operator and olm-operator pods, and repair or restart the one that is stuck";
        suspect.repairs = Some(vec![Repair::Nudge(operator.id.clone()), super::by_hand(title, Risk::Safe)]);
    }
    Some(Suspect { may_pass: is_young, ..suspect })
}
