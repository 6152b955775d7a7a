//! The resolver's clauses about what is installed or subscribed beside an operator.

use super::{Verdict, by_hand};
use crate::diagnose::case::Case;
use crate::diagnose::suspect::Suspect;
use crate::fix::Repair;
use crate::rules::{Risk, template};
use crate::snapshot::Stored;
use crate::snapshot::objects::{CsvPhase, Resource, Subscription};
use crate::snapshot::operator::Operator;
use crate::snapshot::version::split_csv_name;

pub fn orphaned<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let name = suspect.fact("orphan");
    let owner = case.operators_in(suspect.namespace()).iter().find(|operator| operator.csv(&name).is_some());
    let operator = owner.or(suspect.operator);
    let is_kin = |other: &str| other != name && split_csv_name(other).0 == split_csv_name(&name).0;
    let quotes_a_second_csv = suspect.evidence.iter().any(|evidence| {
        evidence
            .text
            .split("@existing/")
            .filter_map(|rest| rest.split_once("//")?.1.split([' ', ',']).next())
            .any(is_kin)
    });
    let is_replacing = owner.is_some_and(|it| it.csvs.len() > 1 || it.csvs[0].status.phase == CsvPhase::Replacing);
    let moved_on = operator.and_then(Operator::subscription).is_some_and(|it| is_kin(&it.status.installed_csv));
    if is_replacing || moved_on || quotes_a_second_csv {
        suspect.summary =
            Some(format!("The resolver calls {name} unreferenced; do not delete it, it is the version being replaced"));
        suspect.explanation = Some(
            "This only means that two CSVs of the package exist, as in any unfinished upgrade. The cause is in the \
             InstallPlan, the new CSV or its pods, and the old CSV may be the only operator that runs."
                .to_owned(),
        );
        suspect.repairs = Some(vec![by_hand(
            "Diagnose the unfinished upgrade, with its InstallPlan, CSVs and pods in view",
            Risk::Safe,
        )]);
        suspect.needs_parent = owner.is_some();
        // Its neighbours carry the message too, but only those that have yet to be installed are held up.
        let is_held_up = |it: &Operator| it.wanted().is_none() || operator.is_some_and(|own| own.id == it.id);
        suspect.affected.retain(|id| case.operator(id).is_some_and(is_held_up));
        return Verdict::confirmed_if(owner.is_some());
    }
    let Some((operator, csv)) = owner.and_then(|operator| Some((operator, operator.csv(&name)?))) else {
        return Verdict::Unverified;
    };
    if operator.subscriptions.iter().any(|subscription| subscription.status.installed_csv == name) {
        return Verdict::Refuted;
    }
    suspect.show(
        csv.reference(),
        format!("is {:?}; no Subscription has it installed, and no CSV replaces it", csv.status.phase),
    );
    if operator.subscription().is_some() {
        suspect.repairs = Some(vec![Repair::AdoptOrphan { operator: operator.id.clone(), csv: name }]);
    }
    Verdict::confirmed_if(csv.is_whole() && operator.subscriptions.iter().all(|it| it.is_whole()))
}

pub fn dependency_missing<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let needs = "[[the API {kind} ({group}/{version})]][[package {dependency} {range}]][[{constraint}]]";
    suspect.facts.set("needs", template::prose(needs, &suspect.facts));
    let dependency = suspect.fact("dependency");
    let Some(operator) = suspect.operator.filter(|_| !suspect.is_loose) else { return Verdict::Unverified };
    if let Some(held) = case
        .operators_in(suspect.namespace())
        .iter()
        .find(|it| it.id.package == dependency)
        .and_then(Operator::subscription)
    {
        suspect.show(
            held.reference(),
            format!("holds the dependency at {} on channel {}", held.status.current_csv, held.spec.channel),
        );
    }
    Verdict::confirmed_if(operator.subscription().is_some_and(Resource::is_whole))
}

pub fn provided_twice<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let (first, second) = (suspect.fact("first"), suspect.fact("second"));
    let operators = case.operators_in(suspect.namespace());
    let owner = |csv: &str| operators.iter().find(|it| it.csv(csv).is_some() || split_csv_name(csv).0 == it.id.package);
    if !first.is_empty() && split_csv_name(&first).0 == split_csv_name(&second).0 {
        suspect.facts.set("package", owner(&first).map_or(split_csv_name(&first).0, |it| &it.id.package));
        return Verdict::Instead("package-subscribed-twice");
    }
    let Some((a, b)) = owner(&first).zip(owner(&second)) else {
        // The second bundle may be a dependency, which no Subscription names; but then something is still waiting.
        let is_all_quiet = !operators.is_empty() && operators.iter().all(Operator::is_settled);
        let is_known = case.snapshot.has_all::<Subscription>(suspect.namespace());
        return if is_all_quiet && is_known && operators.len() == 1 { Verdict::Refuted } else { Verdict::Unverified };
    };
    let (kept, newcomer) = if a.csvs.is_empty() { (b, a) } else { (a, b) };
    if let Some(subscription) = newcomer.subscription().filter(|_| newcomer.csvs.is_empty() && !kept.csvs.is_empty()) {
        suspect.reassign(newcomer);
        suspect.note(format!(
            "{} is installed, and Subscription {} asks for the second provider.",
            kept.id.package,
            subscription.name()
        ));
        suspect.repairs = Some(vec![unsubscribe(subscription)]);
    }
    Verdict::confirmed_if(newcomer.subscriptions.iter().all(|it| it.is_whole()))
}

pub fn subscribed_twice<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let package = suspect.fact("package");
    let operator = case.operators_in(suspect.namespace()).iter().find(|operator| operator.id.package == package);
    let subscriptions = operator.map_or(&[][..], |operator| &operator.subscriptions);
    let [kept, others @ ..] = subscriptions else { return Verdict::Unverified };
    if others.is_empty() {
        return if kept.is_whole() || !suspect.is_loose { Verdict::Refuted } else { Verdict::Unverified };
    }
    for subscription in subscriptions {
        let (spec, installed) = (&subscription.spec, &subscription.status.installed_csv);
        let installed = if installed.is_empty() { "nothing" } else { installed };
        suspect.show(
            subscription.reference(),
            format!("wants channel {} of {}, and has {installed} installed", spec.channel, spec.source),
        );
    }
    if !kept.status.installed_csv.is_empty() && others.iter().all(|other| other.status.installed_csv.is_empty()) {
        suspect.facts.set("subscription", others[0].name());
        suspect.facts.set("duplicate", others[0].name());
        suspect.repairs = Some(others.iter().map(|other| unsubscribe(other)).collect());
    }
    Verdict::confirmed_if(kept.is_whole())
}

fn unsubscribe(subscription: &Subscription) -> Repair {
    Repair::Delete {
        title: format!("Delete Subscription {}, which has installed nothing", subscription.name()),
        resource: "subscriptions.operators.coreos.com".to_owned(),
        object: subscription.reference(),
        // Nothing stops, but somebody asked for that operator, so it is not done unasked.
        risk: Risk::Outage,
    }
}
