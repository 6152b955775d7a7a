//! CSVs that are held back, stranded, gone or undeletable.

use crate::diagnoses::prelude::*;
use crate::engine::GRACE;

pub fn detect<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let detectors = [deleted, stranded, blocked_by_old, undeletable];
    cx.examined().flat_map(|operator| detectors.map(|detect| detect(cx, operator))).flatten().collect()
}

/// An assessment with Reinstall for its repair, if the CSV does not exist. Files suggest that only if they have the
/// namespace's other objects.
fn if_absent<'a>(cx: &Context, operator: &Operator, name: &str) -> Option<Assessment<'a>> {
    let namespace = &operator.id.namespace;
    let has_others =
        || cx.within::<Csv>(namespace).next().is_some() || cx.within::<OperatorGroup>(namespace).next().is_some();
    let is_sure = match cx.find::<Csv>(namespace, name) {
        Presence::Missing => true,
        Presence::Unseen if cx.origin() == Origin::Gather && has_others() => false,
        _ => return None,
    };
    let mut found = Assessment::default();
    found.repair([Repair::Reinstall(operator.id.clone())]);
    Some(found.with_confidence(is_sure))
}

fn deleted<'a>(cx: &Context<'a>, operator: &'a Operator<'a>) -> Option<Problem<'a>> {
    let (subscription, wanted) = (operator.subscription()?, operator.wanted()?);
    let plan = operator.plan.filter(|plan| plan.status.phase == PlanPhase::Complete && plan.installs(wanted))?;
    let finished = plan.status.conditions.if_true("Installed").and_then(|it| it.last_transition_time);
    let is_fresh = cx.origin() == Origin::Live && cx.is_between_reads(finished) == Some(true);
    let mut found = if_absent(cx, operator, wanted).filter(|_| !is_fresh)?;
    found.show(
        subscription.reference(),
        format!("wants {wanted}, which does not exist although {} is Complete", plan.reference()),
    );
    Some(Problem::new(Sighting::about(cx, rule::CSV_MISSING, operator, Site::Plan(Some(plan))), found))
}

fn stranded<'a>(cx: &Context<'a>, operator: &'a Operator<'a>) -> Option<Problem<'a>> {
    let old = operator.csvs.last().filter(|csv| csv.status.phase == CsvPhase::Replacing && csv.is_whole())?;
    let successor = old.status.message.strip_prefix("being replaced by csv: ")?;
    // A new plan that is about to bring the successor back is no dead end.
    let is_coming =
        operator.plan.is_some_and(|plan| plan.awaits_approval() || plan.status.phase == PlanPhase::Installing);
    let mut found = if_absent(cx, operator, successor).filter(|_| !is_coming && operator.subscription().is_some())?;
    found.learn(Fact::OldCsv, old.name());
    found.summarize(format!("CSV {} is stranded in Replacing: its successor {successor} is gone", old.name()));
    found.show(old.reference(), &old.status.message);
    Some(Problem::new(Sighting::about(cx, rule::CSV_REPLACEMENT_STUCK, operator, Site::Elsewhere), found))
}

fn blocked_by_old<'a>(cx: &Context<'a>, operator: &'a Operator<'a>) -> Option<Problem<'a>> {
    let new = operator.wanted_csv().filter(|csv| csv.status.phase == CsvPhase::Pending && csv.is_whole())?;
    let old = operator
        .old_csv()
        .filter(|old| new.replaces(old) && !matches!(old.status.phase, CsvPhase::Replacing | CsvPhase::Succeeded))?;
    let mut found = Assessment::default().with_confidence(true);
    found.summarize(format!("CSV {} cannot start until {} has succeeded", new.name(), old.name()));
    found.show(old.reference(), format!("is {:?}, and only a Succeeded CSV can be replaced", old.status.phase));
    found.may_pass_if(cx.is_young_attempt(new));
    Some(Problem::new(Sighting::about(cx, rule::CSV_REPLACEMENT_STUCK, operator, Site::Elsewhere), found))
}

fn undeletable<'a>(cx: &Context<'a>, operator: &'a Operator<'a>) -> Option<Problem<'a>> {
    let csv = operator.csvs.iter().find(|csv| cx.is_older(csv.metadata.deletion_timestamp, GRACE))?;
    let (since, finalizers) = (csv.metadata.deletion_timestamp?, csv.metadata.finalizers.join(", "));
    let seen = Sighting::about(cx, rule::CSV_DELETION_STUCK, operator, Site::Csv(csv)).with(Fact::Deleting, csv.name());
    let seen =
        seen.showing(csv.reference(), format!("was deleted at {since}, and still has the finalizers {finalizers}"));
    Some(Problem::new(seen, Assessment::default().with_confidence(true)))
}

pub fn not_upgradeable<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(holder) = cx.whole::<OperatorCondition>(seen.namespace(), seen.fact(Fact::OldCsv)) else {
        return Verdict::likely();
    };
    let forced = holder.spec.overrides.of_type("Upgradeable");
    let Some(condition) = forced.or(holder.status.conditions.of_type("Upgradeable")) else { return Verdict::Over };
    let is_outdated = forced.is_none() && condition.observed_generation != holder.metadata.generation;
    if condition.is_true() && !is_outdated {
        return Verdict::Over;
    }
    let lag = if is_outdated { ", and not yet observed at this generation" } else { "" };
    let mut found = Assessment::default();
    found.show(
        holder.reference(),
        format!("Upgradeable={} ({}){lag}: {}", condition.status, condition.reason, condition.message),
    );
    found.confirmed()
}
