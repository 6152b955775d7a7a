//! CSVs that are held back, stranded, gone or undeletable.

use jiff::SignedDuration;

use super::{Verdict, crds};
use crate::diagnose::Suspects;
use crate::diagnose::case::{Case, GRACE};
use crate::diagnose::suspect::{Site, Suspect};
use crate::fix::Repair;
use crate::report::Confidence;
use crate::snapshot::coverage::Presence;
use crate::snapshot::objects::*;
use crate::snapshot::operator::Operator;
use crate::snapshot::{Origin, Stored};

/// Lists are read at slightly different moments, so a CSV made just now can be missed beside its finished plan.
const READ_SKEW: SignedDuration = SignedDuration::from_secs(10);

pub fn detect<'a>(case: &Case<'a>) -> Suspects<'a> {
    let detect = |operator| {
        [deleted(case, operator), stranded(case, operator), blocked_by_old(case, operator), undeletable(case, operator)]
    };
    case.examined().flat_map(detect).flatten().collect()
}

/// How sure it is that the wanted CSV does not exist. Files show that only if they have the namespace's other objects.
fn absence(case: &Case, operator: &Operator, name: &str) -> Option<Confidence> {
    let namespace = &operator.id.namespace;
    let is_gather = case.snapshot.origin == Origin::Gather
        && (case.snapshot.within::<Csv>(namespace).next().is_some()
            || case.snapshot.within::<OperatorGroup>(namespace).next().is_some());
    match case.snapshot.find::<Csv>(namespace, name) {
        Presence::Missing => Some(Confidence::Confirmed),
        Presence::Unseen if is_gather => Some(Confidence::Likely),
        _ => None,
    }
}

fn deleted<'a>(case: &Case<'a>, operator: &'a Operator<'a>) -> Option<Suspect<'a>> {
    let (subscription, wanted) = (operator.subscription()?, operator.wanted()?);
    let plan = operator.plan.filter(|plan| plan.status.phase == PlanPhase::Complete && plan.installs(wanted))?;
    let finished = plan.status.conditions.if_true("Installed").and_then(|it| it.last_transition_time);
    let is_fresh = case.snapshot.origin == Origin::Live && case.age(finished).is_some_and(|age| age < READ_SKEW);
    let confidence = absence(case, operator, wanted).filter(|_| !is_fresh)?;
    let mut suspect = Suspect::about(case, "csv-missing", operator, Site::Plan(Some(plan)));
    suspect.show(
        subscription.reference(),
        format!("wants {wanted}, which does not exist although {} is Complete", plan.reference()),
    );
    suspect.repairs = Some(vec![Repair::Reinstall(operator.id.clone())]);
    Some(Suspect { confidence, ..suspect })
}

fn stranded<'a>(case: &Case<'a>, operator: &'a Operator<'a>) -> Option<Suspect<'a>> {
    let old = operator.csvs.last().filter(|csv| csv.status.phase == CsvPhase::Replacing && csv.is_whole())?;
    let successor = old.status.message.strip_prefix("being replaced by csv: ")?;
    // A new plan that is about to bring the successor back is no dead end.
    let is_coming =
        operator.plan.is_some_and(|plan| plan.awaits_approval() || plan.status.phase == PlanPhase::Installing);
    let confidence = absence(case, operator, successor).filter(|_| !is_coming && operator.subscription().is_some())?;
    let mut suspect = Suspect::about(case, "csv-replacement-stuck", operator, Site::Elsewhere);
    suspect.facts.set("old_csv", old.name());
    suspect.summary = Some(format!("CSV {} is stranded in Replacing: its successor {successor} is gone", old.name()));
    suspect.show(old.reference(), &old.status.message);
    suspect.repairs = Some(vec![Repair::Reinstall(operator.id.clone())]);
    Some(Suspect { confidence, ..suspect })
}

fn blocked_by_old<'a>(case: &Case<'a>, operator: &'a Operator<'a>) -> Option<Suspect<'a>> {
    let new = operator.wanted_csv().filter(|csv| csv.status.phase == CsvPhase::Pending && csv.is_whole())?;
    let is_unwell =
        |old: &&Csv| new.replaces(old) && !matches!(old.status.phase, CsvPhase::Replacing | CsvPhase::Succeeded);
    let old = operator.old_csv().filter(is_unwell)?;
    let mut suspect = Suspect::about(case, "csv-replacement-stuck", operator, Site::Elsewhere);
    suspect.summary = Some(format!("CSV {} cannot start until {} has succeeded", new.name(), old.name()));
    suspect.show(old.reference(), format!("is {:?}, and only a Succeeded CSV can be replaced", old.status.phase));
    Some(Suspect { confidence: Confidence::Confirmed, may_pass: case.is_young_attempt(new), ..suspect })
}

fn undeletable<'a>(case: &Case<'a>, operator: &'a Operator<'a>) -> Option<Suspect<'a>> {
    let csv = operator.csvs.iter().find(|csv| case.is_older(csv.metadata.deletion_timestamp, GRACE))?;
    let mut suspect = Suspect::about(case, "csv-deletion-stuck", operator, Site::Csv(csv));
    suspect.facts.set("deleting", csv.name());
    let (since, finalizers) = (csv.metadata.deletion_timestamp?, csv.metadata.finalizers.join(", "));
    suspect.show(csv.reference(), format!("was deleted at {since}, and still has the finalizers {finalizers}"));
    Some(Suspect { confidence: Confidence::Confirmed, ..suspect })
}

pub fn not_upgradeable<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(holder) = case.whole::<OperatorCondition>(suspect.namespace(), suspect.facts.text("old_csv")) else {
        return Verdict::Unverified;
    };
    let (forced, reported) =
        (holder.spec.overrides.of_type("Upgradeable"), holder.status.conditions.of_type("Upgradeable"));
    let Some(condition) = forced.or(reported) else { return Verdict::Refuted };
    let is_outdated = forced.is_none() && condition.observed_generation != holder.metadata.generation;
    if condition.is_true() && !is_outdated {
        return Verdict::Refuted;
    }
    let lag = if is_outdated { ", and not yet observed at this generation" } else { "" };
    suspect.show(
        holder.reference(),
        format!("Upgradeable={} ({}){lag}: {}", condition.status, condition.reason, condition.message),
    );
    Verdict::Confirmed
}

/// OLM says that webhooks or APIServices are "not installed" during every install of a CSV that has any.
fn is_settling(case: &Case, suspect: &Suspect) -> bool {
    let is_an_error =
        suspect.evidence.iter().any(|it| it.source.contains("Failed") && !it.source.contains("ComponentUnhealthy"));
    matches!(suspect.site, Site::Csv(csv) if case.is_young_attempt(csv)) && !is_an_error
}

pub fn webhook_install_failed<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    suspect.may_pass = is_settling(case, suspect);
    Verdict::Unverified
}

pub fn api_service_unhealthy<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    suspect.may_pass = is_settling(case, suspect);
    let Site::Csv(csv) = suspect.site else { return Verdict::Unverified };
    let names = csv.spec.apiservicedefinitions.owned.iter().map(|api| format!("{}.{}", api.version, api.group));
    let services = names.filter_map(|name| case.whole::<ApiService>("", &name));
    let Some((service, fault)) =
        services.filter_map(|it| Some((it, it.status.conditions.if_false("Available")?))).next()
    else {
        return Verdict::Unverified;
    };
    suspect.show(format!("{}, {}", service.reference(), fault.reason), &fault.message);
    if let Some(backend) = &service.spec.service {
        crds::depend_on_service(case, suspect, backend);
    }
    Verdict::Confirmed
}
