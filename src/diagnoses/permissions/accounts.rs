//! Service accounts that are missing, or belong to another CSV.

use super::installer;
use crate::diagnoses::prelude::*;

/// Past this many, unmet rules are left to the CSV.
const MAX_RULES_SHOWN: usize = 10;

pub fn requirement_unmet<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Site::Requirement(csv, requirement) = seen.site else { return Verdict::likely() };
    let mut found = Assessment::default();
    found.may_pass_if(cx.is_under_way(seen.operator));
    for rule in requirement.dependents.iter().filter(|rule| rule.is_unmet()).take(MAX_RULES_SHOWN) {
        found.show(format!("{}, rule not satisfied", csv.reference()), &rule.message);
    }
    if seen.operator.and_then(|operator| operator.plan).is_some_and(|plan| plan.status.phase == PlanPhase::Complete) {
        found.note(
            "The plan is Complete, so they were deleted afterwards, and only a reinstall makes OLM create them again.",
        );
        found.repair([Repair::Reinstall(seen.operator_id())]);
    }
    match (cx.find::<ServiceAccount>(csv.namespace(), &requirement.name), requirement.status.as_str()) {
        (Presence::Found(_), "NotPresent") => Verdict::Over,
        (Presence::Missing, _) => found.confirmed(),
        _ => {
            // The list is saved only when the CSV's message changes, so while a new CSV is young it may be out of date.
            found.may_pass_if(cx.is_young_attempt(csv) && csv.attempt().len() == csv.status.conditions.len());
            found.likely()
        }
    }
}

pub fn owned_by_other<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Site::Requirement(csv, requirement) = seen.site else { return Verdict::likely() };
    let mut found = Assessment::default();
    found.may_pass_if(cx.is_under_way(seen.operator));
    let Some(account) = cx.whole::<ServiceAccount>(csv.namespace(), &requirement.name) else { return found.likely() };
    let owners: Vec<_> = account.metadata.owners(Kind::Csv.name()).map(|owner| owner.name.as_str()).collect();
    if owners.is_empty() || owners.contains(&csv.name()) {
        return Verdict::Over;
    }
    found.learn(Fact::Owner, words::list(&owners));
    found.show(account.reference(), format!("owned by {}, and not by {}", words::list(&owners), csv.name()));
    let plan = seen.operator.and_then(|operator| operator.plan);
    if plan.map_or(!owners.contains(&csv.spec.replaces.as_str()), |plan| plan.status.phase == PlanPhase::Complete) {
        found.repair([Repair::ShareServiceAccount { account: Target::of(account), csv: Target::of(csv) }]);
    }
    found.confirmed()
}

pub fn installer_missing<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let of_extension = seen.extension().map(|it| it.spec.service_account.name.as_str());
    let account = seen.facts.get(Fact::Account).or(of_extension).unwrap_or_default();
    let mut found = Assessment::default();
    found.learn(Fact::Account, account);
    match cx.find::<ServiceAccount>(seen.namespace(), account) {
        Presence::Found(_) if !seen.has(Fact::Token) => Verdict::Over,
        presence => {
            seen.extension().into_iter().for_each(|extension| installer::create(cx, &mut found, extension));
            found.confirmed_if(matches!(presence, Presence::Missing))
        }
    }
}
