//! What a Subscription or an extension asks for, held against what its catalog offers.

use super::Verdict;
use crate::diagnose::case::Case;
use crate::diagnose::suspect::{Site, Suspect};
use crate::diagnose::{Suspects, words};
use crate::rules::Severity;
use crate::snapshot::Stored;
use crate::snapshot::coverage::Presence;
use crate::snapshot::objects::*;
use crate::snapshot::operator::Operator;
use crate::snapshot::version::numbers;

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
    // OLM v1 resolves again at every retry, and its outdated conditions have been left out already.
    if let Some(extension) = suspect.operator.and_then(|operator| operator.extension) {
        return Err(Verdict::confirmed_if(extension.is_whole() && !suspect.is_loose));
    }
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
