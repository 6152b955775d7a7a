//! The resolver's clauses about what is installed or subscribed beside an operator.

use super::subscriptions::installed_csvs;
use crate::diagnoses::prelude::*;
use crate::model::version::package_of_csv_name;

pub fn orphaned<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let name = seen.fact(Fact::Orphan);
    let owner = cx.operators_in(seen.namespace()).iter().find(|operator| operator.csv(name).is_some());
    let is_kin = |other: &str| other != name && package_of_csv_name(other) == package_of_csv_name(name);
    let quotes_a_second_csv = seen.evidence.iter().any(|evidence| installed_csvs(&evidence.text).any(is_kin));
    let is_replacing = owner.is_some_and(|it| it.csvs.len() > 1 || it.csvs[0].status.phase == CsvPhase::Replacing);
    let moved_on =
        owner.or(seen.operator).and_then(Operator::subscription).is_some_and(|it| is_kin(&it.status.installed_csv));
    if is_replacing || moved_on || quotes_a_second_csv {
        return being_replaced(cx, seen, owner);
    }
    let Some((operator, csv)) = owner.and_then(|operator| Some((operator, operator.csv(name)?))) else {
        return Verdict::likely();
    };
    if operator.subscriptions.iter().any(|subscription| subscription.status.installed_csv == name) {
        return Verdict::Over;
    }
    let mut found = Assessment::default();
    found.show(
        csv.reference(),
        format!("is {:?}; no Subscription has it installed, and no CSV replaces it", csv.status.phase),
    );
    if operator.subscription().is_some() {
        found.repair([Repair::AdoptOrphan { operator: operator.id.clone(), csv: name.to_owned() }]);
    }
    found.confirmed_if(csv.is_whole() && operator.subscriptions.iter().all(|it| it.is_whole()))
}

/// The same words, said of the old CSV in any unfinished upgrade.
fn being_replaced<'a>(cx: &Context<'a>, seen: &Sighting<'a>, owner: Option<&'a Operator<'a>>) -> Verdict<'a> {
    let (name, mut found) = (seen.fact(Fact::Orphan), Assessment::default());
    found.summarize(format!(
        "The resolver calls {name} unreferenced; do not delete it, it is the version being replaced"
    ));
    found.explain(
        "This only means that two CSVs of the package exist, as in any unfinished upgrade. The cause is in the \
         InstallPlan, the new CSV or its pods, and the old CSV may be the only operator that runs.",
    );
    found.repair([Repair::by_hand(
        Risk::Safe,
        "Diagnose the unfinished upgrade, with its InstallPlan, CSVs and pods in view",
    )]);
    found.is_secondary_if(owner.is_some());
    // Its neighbours carry the message too, but only those that have yet to be installed are held up.
    let is_held_up =
        |it: &Operator| it.wanted().is_none() || owner.or(seen.operator).is_some_and(|own| own.id == it.id);
    found.holds_up_only(seen.affected.iter().filter(|id| cx.operator(id).is_some_and(is_held_up)).cloned().collect());
    found.confirmed_if(owner.is_some())
}

pub fn dependency_missing<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let [kind, group, version, dependency, range] =
        [Fact::Kind, Fact::Group, Fact::Version, Fact::Dependency, Fact::Range].map(|it| seen.fact(it));
    let mut found = Assessment::default();
    found.learn(
        Fact::Needs,
        match (kind, dependency) {
            ("", "") => seen.fact(Fact::Constraint).to_owned(),
            ("", _) => format!("package {dependency} {range}"),
            _ => format!("the API {kind} ({group}/{version})"),
        },
    );
    let Some(operator) = seen.operator.filter(|_| !seen.is_loose) else { return found.likely() };
    let provider = cx.operators_in(seen.namespace()).iter().find(|it| it.id.package == dependency);
    if let Some(held) = provider.and_then(Operator::subscription) {
        found.show(
            held.reference(),
            format!("holds the dependency at {} on channel {}", held.status.current_csv, held.spec.channel),
        );
    }
    found.confirmed_if(operator.subscription().is_some_and(Resource::is_whole))
}

pub fn provided_twice<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let (first, second) = (seen.fact(Fact::First), seen.fact(Fact::Second));
    let operators = cx.operators_in(seen.namespace());
    let owner = |csv: &str| operators.iter().find(|operator| operator.claims_csv(csv));
    let mut found = Assessment::default();
    if !first.is_empty() && package_of_csv_name(first) == package_of_csv_name(second) {
        found.learn(Fact::Package, owner(first).map_or(package_of_csv_name(first), |it| &it.id.package));
        return found.instead(rule::PACKAGE_SUBSCRIBED_TWICE);
    }
    let Some((a, b)) = owner(first).zip(owner(second)) else {
        // The second bundle may be a dependency, which no Subscription names; but then something is still waiting.
        let is_alone_and_quiet =
            matches!(operators, [only] if only.is_settled()) && cx.has_all::<Subscription>(seen.namespace());
        return if is_alone_and_quiet { Verdict::Over } else { found.likely() };
    };
    let (kept, newcomer) = if a.csvs.is_empty() { (b, a) } else { (a, b) };
    if let Some(subscription) = newcomer.subscription().filter(|_| newcomer.csvs.is_empty() && !kept.csvs.is_empty()) {
        found.blame(newcomer);
        found.note(format!(
            "{} is installed, and Subscription {} asks for the second provider.",
            kept.id.package,
            subscription.name()
        ));
        found.repair([unsubscribe(subscription)]);
    }
    found.confirmed_if(newcomer.subscriptions.iter().all(|it| it.is_whole()))
}

pub fn subscribed_twice<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let operator =
        cx.operators_in(seen.namespace()).iter().find(|operator| operator.id.package == seen.fact(Fact::Package));
    let subscriptions = operator.map_or(&[][..], |operator| &operator.subscriptions);
    let [kept, others @ ..] = subscriptions else { return Verdict::likely() };
    if others.is_empty() {
        return if kept.is_whole() || !seen.is_loose { Verdict::Over } else { Verdict::likely() };
    }
    let mut found = Assessment::default();
    for subscription in subscriptions {
        let (spec, installed) = (&subscription.spec, &subscription.status.installed_csv);
        let installed = if installed.is_empty() { "nothing" } else { installed };
        found.show(
            subscription.reference(),
            format!("wants channel {} of {}, and has {installed} installed", spec.channel, spec.source),
        );
    }
    if !kept.status.installed_csv.is_empty() && others.iter().all(|other| other.status.installed_csv.is_empty()) {
        found.learn(Fact::Subscription, others[0].name());
        found.learn(Fact::Duplicate, others[0].name());
        found.repair(others.iter().map(|other| unsubscribe(other)));
    }
    found.confirmed_if(kept.is_whole())
}

fn unsubscribe(subscription: &Subscription) -> Repair {
    let title = format!("Delete Subscription {}, which has installed nothing", subscription.name());
    Repair::Delete { title, object: Target::of(subscription) }
}
