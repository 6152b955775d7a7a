//! The resolver's clauses, held against the Subscriptions and the catalogs' packages.

use super::Verdict;
use crate::diagnose::case::Case;
use crate::diagnose::suspect::{Site, Suspect};
use crate::diagnose::{Suspects, words};
use crate::fix::Repair;
use crate::rules::{Risk, Severity, template};
use crate::snapshot::Stored;
use crate::snapshot::coverage::Presence;
use crate::snapshot::objects::*;
use crate::snapshot::operator::Operator;
use crate::snapshot::version::{numbers, split_csv_name};

/// How alike a package's name must be to the one asked for to be worth suggesting.
const SIMILAR: f64 = 0.6;

/// The Subscription's package as its own catalog offers it.
pub fn manifest<'a>(case: &Case<'a>, subscription: &Subscription) -> Option<&'a PackageManifest> {
    let spec = &subscription.spec;
    case.snapshot
        .all::<PackageManifest>()
        .find(|it| it.status.package_name == spec.name && it.status.catalog_source == spec.source)
}

/// The Subscription that a clause blames, if it still asks for what the clause says.
fn still_asking<'a>(
    case: &Case<'a>,
    suspect: &Suspect,
    fact: &str,
    asked: impl Fn(&SubscriptionSpec) -> &String,
) -> Result<&'a Subscription, Verdict> {
    match case.snapshot.find::<Subscription>(suspect.namespace(), suspect.facts.text("subscription")) {
        Presence::Found(it) if it.spec.name.is_empty() => Err(Verdict::Unverified),
        Presence::Found(it) if suspect.facts.get(fact).is_some_and(|said| said != asked(&it.spec)) => {
            Err(Verdict::Refuted)
        }
        Presence::Found(it) => Ok(it),
        Presence::Missing if suspect.facts.get("subscription").is_some() => Err(Verdict::Refuted),
        _ => Err(Verdict::Unverified),
    }
}

pub fn package_not_found<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let subscription = match still_asking(case, suspect, "package", |spec| &spec.name) {
        Ok(subscription) => subscription,
        Err(verdict) => return verdict,
    };
    let spec = &subscription.spec;
    suspect.facts.set("package", &spec.name);
    suspect.facts.set("catalog", &spec.source);
    // Old releases use one wording for a missing package, channel and version.
    if let Some(manifest) = manifest(case, subscription) {
        suspect.facts.set("channel", &spec.channel);
        suspect.facts.set("wanted", &spec.starting_csv);
        return match manifest.channel(&spec.channel) {
            None => Verdict::Instead("channel-not-found"),
            Some(_) if !spec.starting_csv.is_empty() => Verdict::Instead("version-not-found"),
            Some(_) => Verdict::Refuted,
        };
    }
    let packages = || case.snapshot.all::<PackageManifest>().map(|manifest| &manifest.status);
    let elsewhere = words::list(packages().filter(|it| it.package_name == spec.name).map(|it| &it.catalog_source));
    let likeness = |it: &&PackageStatus| strsim::normalized_levenshtein(&it.package_name, &spec.name);
    let nearest = packages().filter(|it| likeness(it) > SIMILAR).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    if !elsewhere.is_empty() {
        suspect.note(format!("The package is offered by {elsewhere}."));
    } else if let Some(nearest) = nearest {
        suspect.note(format!("The nearest name is {}, in catalog {}.", nearest.package_name, nearest.catalog_source));
    }
    Verdict::confirmed_if(subscription.is_whole())
}

pub fn channel_not_found<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let subscription = match still_asking(case, suspect, "channel", |spec| &spec.channel) {
        Ok(subscription) => subscription,
        Err(verdict) => return verdict,
    };
    if let Some(manifest) = manifest(case, subscription) {
        if manifest.channel(&subscription.spec.channel).is_some() {
            return Verdict::Refuted;
        }
        let channels = manifest.status.channels.iter().map(|it| format!("{} (at {})", it.name, it.current_csv));
        suspect.show(
            format!("PackageManifest {}", subscription.spec.name),
            format!("has the channels {}", words::list(channels)),
        );
    }
    Verdict::confirmed_if(subscription.is_whole())
}

pub fn version_not_found<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let subscription = match still_asking(case, suspect, "wanted", |spec| &spec.starting_csv) {
        Ok(subscription) => subscription,
        Err(verdict) => return verdict,
    };
    let spec = &subscription.spec;
    if let Some(channel) = manifest(case, subscription).and_then(|manifest| manifest.channel(&spec.channel)) {
        if channel.entries.iter().any(|entry| entry.name == spec.starting_csv) {
            return Verdict::Refuted;
        }
        let entries = words::list(channel.entries.iter().map(|entry| &entry.name));
        let offered = if entries.is_empty() { &channel.current_csv } else { &entries };
        suspect.show(format!("PackageManifest {}", spec.name), format!("channel {} has {offered}", channel.name));
    }
    Verdict::confirmed_if(subscription.is_whole())
}

/// OLM v0 says `AtLatestKnown` when it finds no edge to follow.
pub fn detect_no_upgrade_path<'a>(case: &Case<'a>) -> Suspects<'a> {
    let detect = |operator: &'a Operator<'a>| {
        let subscription =
            operator.subscription().filter(|it| operator.is_settled() && it.status.state == "AtLatestKnown")?;
        let (installed, head) =
            (operator.wanted_csv()?, manifest(case, subscription)?.channel(&subscription.spec.channel)?);
        let is_blocked = |kind| {
            subscription.status.conditions.if_true(kind).is_some_and(|it| !it.message.contains("is not referenced"))
        };
        let is_behind = numbers(installed.version()) < numbers(&head.head.version);
        let is_moving = case.is_young(subscription.status.last_updated);
        if !is_behind || is_moving || ["ResolutionFailed", "BundleUnpackFailed"].into_iter().any(is_blocked) {
            return None;
        }
        let mut suspect = Suspect::about(case, "no-upgrade-path", operator, Site::Elsewhere);
        suspect.facts.set("installed", installed.version());
        suspect.facts.set("head", &head.head.version);
        let text = format!(
            "is AtLatestKnown with {}, but the head of {} is {}",
            installed.name(),
            head.name,
            head.current_csv
        );
        suspect.show(subscription.reference(), text);
        Some(Suspect { severity: Severity::Warning, ..suspect })
    };
    case.examined().filter_map(detect).collect()
}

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
        suspect.repairs = Some(vec![super::by_hand(
            "Diagnose the unfinished upgrade, with its InstallPlan, CSVs and pods in view",
            Risk::Safe,
        )]);
        suspect.needs_parent = owner.is_some();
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

pub fn ambiguous<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let names = suspect.fact("catalogs");
    let catalogs: Vec<_> = names.split_whitespace().filter_map(|name| case.whole::<ClusterCatalog>("", name)).collect();
    for catalog in &catalogs {
        suspect.show(catalog.reference(), format!("has priority {}", catalog.spec.priority));
    }
    let top = catalogs.iter().map(|catalog| catalog.spec.priority).max();
    match catalogs.iter().filter(|catalog| Some(catalog.spec.priority) == top).count() {
        _ if catalogs.len() < 2 => Verdict::Unverified,
        1 => Verdict::Refuted,
        _ => Verdict::Confirmed,
    }
}

pub fn deprecated<'a>(_case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    if suspect.facts.get("blocked").is_some() {
        suspect.severity = Severity::Error;
    }
    Verdict::confirmed_if(!suspect.is_loose)
}
