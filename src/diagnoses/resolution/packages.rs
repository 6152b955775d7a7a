//! What a Subscription or an extension asks for, held against what its catalog offers.

use super::extensions;
use crate::diagnoses::prelude::*;
use crate::diagnoses::routes::steering;
use crate::model::version;

/// How alike a package's name must be to the one asked for to be worth suggesting.
const SIMILAR: f64 = 0.6;

/// The Subscription that a clause blames, if it still asks for what the clause says. Otherwise that settles it.
fn still_asking<'a>(
    cx: &Context<'a>,
    seen: &Sighting<'a>,
    fact: Fact,
    asked: fn(&SubscriptionSpec) -> &String,
) -> Result<&'a Subscription, Verdict<'a>> {
    if let Some(extension) = seen.extension() {
        return Err(extensions::nothing_fits(cx, seen, extension));
    }
    match cx.find::<Subscription>(seen.namespace(), seen.fact(Fact::Subscription)) {
        Presence::Found(it) if it.spec.name.is_empty() => Err(Verdict::likely()),
        Presence::Found(it) if seen.facts.get(fact).is_some_and(|said| said != asked(&it.spec)) => Err(Verdict::Over),
        Presence::Found(it) => Ok(it),
        Presence::Missing => Err(Verdict::Over),
        Presence::Unseen => Err(Verdict::likely()),
    }
}

pub fn package_not_found<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let subscription = match still_asking(cx, seen, Fact::Package, |spec| &spec.name) {
        Ok(subscription) => subscription,
        Err(verdict) => return verdict,
    };
    let (spec, mut found) = (&subscription.spec, Assessment::default());
    found.learn(Fact::Package, &spec.name);
    found.learn(Fact::Catalog, &spec.source);
    // Old releases use one wording for a missing package, channel and version.
    if let Some(offer) = cx.offer(subscription) {
        found.learn(Fact::Channel, &spec.channel);
        found.learn(Fact::Wanted, &spec.starting_csv);
        return match offer.channel(&spec.channel) {
            None => found.instead(rule::CHANNEL_NOT_FOUND),
            Some(_) if !spec.starting_csv.is_empty() => found.instead(rule::VERSION_NOT_FOUND),
            Some(_) => Verdict::Over,
        };
    }
    let catalog = |it: &PackageStatus| match it.catalog_source == spec.source {
        true => qualified(&it.catalog_source_namespace, &it.catalog_source),
        false => it.catalog_source.clone(),
    };
    let elsewhere = words::list(cx.offers(subscription).iter().map(|it| catalog(&it.status)));
    let likeness = |it: &&PackageStatus| strsim::normalized_levenshtein(&it.package_name, &spec.name);
    let alike = cx.packages_beside(subscription).map(|it| &it.status).filter(|it| likeness(it) > SIMILAR);
    if !elsewhere.is_empty() {
        found.note(format!("The package is offered by {elsewhere}."));
    } else if let Some(nearest) = alike.max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        found.note(format!("The nearest name is {}, in catalog {}.", nearest.package_name, nearest.catalog_source));
    }
    found.confirmed_if(subscription.is_whole())
}

pub fn channel_not_found<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let subscription = match still_asking(cx, seen, Fact::Channel, |spec| &spec.channel) {
        Ok(subscription) => subscription,
        Err(verdict) => return verdict,
    };
    let mut found = Assessment::default();
    if let Some(offer) = cx.offer(subscription) {
        if offer.channel(&subscription.spec.channel).is_some() {
            return Verdict::Over;
        }
        let channels =
            words::list(offer.status.channels.iter().map(|it| format!("{} (at {})", it.name, it.current_csv)));
        found.show(format!("PackageManifest {}", subscription.spec.name), format!("has the channels {channels}"));
    }
    steering::name_what_to_take(cx, seen, &mut found);
    found.confirmed_if(subscription.is_whole())
}

pub fn version_not_found<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let subscription = match still_asking(cx, seen, Fact::Wanted, |spec| &spec.starting_csv) {
        Ok(subscription) => subscription,
        Err(verdict) => return verdict,
    };
    let (spec, mut found) = (&subscription.spec, Assessment::default());
    if let Some(channel) = cx.offer(subscription).and_then(|offer| offer.channel(&spec.channel)) {
        if channel.entries.iter().any(|entry| entry.name == spec.starting_csv) {
            return Verdict::Over;
        }
        let entries = words::list(channel.entries.iter().map(|entry| &entry.name));
        let offered = if entries.is_empty() { &channel.current_csv } else { &entries };
        found.show(format!("PackageManifest {}", spec.name), format!("channel {} has {offered}", channel.name));
    }
    steering::name_what_to_take(cx, seen, &mut found);
    found.confirmed_if(subscription.is_whole())
}

/// OLM v0 says `AtLatestKnown` when it finds no edge to follow, and raises no message.
pub fn detect_no_upgrade_path<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let detect = |operator: &'a Operator<'a>| {
        let subscription =
            operator.subscription().filter(|it| operator.is_settled() && it.status.state == "AtLatestKnown")?;
        let holds = |kind| subscription.status.conditions.if_true(kind).is_some();
        let is_blocked =
            holds("BundleUnpackFailed") || (holds("ResolutionFailed") && !subscription.fails_on_unreferenced_csv());
        // The package server is slow, so it is not asked about every healthy operator of a cluster.
        let offer = if cx.namespace.is_some() { cx.offer(subscription) } else { cx.offer_in_view(subscription) };
        let (installed, channel) = (operator.wanted_csv()?, offer?.channel(&subscription.spec.channel)?);
        let is_behind = version::parse(installed.version())? < version::parse(&channel.head.version)?;
        if !is_behind || is_blocked || cx.is_young(subscription.status.last_updated.max(subscription.last_edit())) {
            return None;
        }
        let text = format!(
            "is AtLatestKnown with {}, but the head of {} is {}",
            installed.name(),
            channel.name,
            channel.current_csv
        );
        let seen = Sighting {
            severity: Severity::Warning,
            ..Sighting::about(cx, rule::NO_UPGRADE_PATH, operator, Site::Elsewhere)
        };
        Some(
            seen.with(Fact::Installed, installed.version())
                .with(Fact::Head, &channel.head.version)
                .showing(subscription.reference(), text)
                .into(),
        )
    };
    // A catalog shows the edges, and so settles it.
    cx.chosen().filter(|it| cx.options.catalogs.package(&it.id).is_none()).filter_map(detect).collect()
}

pub fn ambiguous<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let catalogs: Vec<_> =
        seen.fact(Fact::Catalogs).split_whitespace().filter_map(|name| cx.whole::<ClusterCatalog>("", name)).collect();
    let mut found = Assessment::default();
    catalogs.iter().for_each(|it| found.show(it.reference(), format!("has priority {}", it.spec.priority)));
    let top = catalogs.iter().map(|catalog| catalog.spec.priority).max();
    match catalogs.iter().filter(|catalog| Some(catalog.spec.priority) == top).count() {
        _ if catalogs.len() < 2 => found.likely(),
        1 => Verdict::Over,
        _ => found.confirmed(),
    }
}

pub fn deprecated<'a>(_: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let mut found = Assessment::default();
    if seen.has(Fact::Blocked) {
        found.rate(Severity::Error);
    }
    found.confirmed_if(!seen.is_loose)
}
