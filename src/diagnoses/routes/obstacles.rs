//! Why a route does not reach its goal, and what the next release's catalog no longer has.

use std::collections::BTreeSet;

use semver::Version;

use super::steering;
use crate::diagnoses::prelude::*;
use crate::engine::Escape;
use crate::model::catalog::{Itinerary, Obstacle};

pub fn detect<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    cx.itineraries.iter().filter_map(|(id, itinerary)| obstacle(cx, cx.operator(id)?, itinerary)).collect()
}

fn obstacle<'a>(cx: &Context<'a>, operator: &'a Operator<'a>, itinerary: &Itinerary) -> Option<Problem<'a>> {
    let Itinerary { traveller, goal, obstacle, .. } = itinerary;
    let (package, mut found) = (&traveller.package, Assessment::default());
    let source =
        format!("{} {}", if package.is_sketch { "PackageManifest" } else { "the catalog's package" }, package.name);
    let about = |rule| Sighting::about(cx, rule, operator, Site::Elsewhere).with(Fact::Package, &package.name);
    let mut severity = if goal.is_named() { Severity::Error } else { Severity::Warning };
    let seen = match obstacle.as_ref().filter(|_| goal.is_named() || !package.is_sketch)? {
        Obstacle::NoChannel(channel) => {
            let heads =
                package.channels.keys().filter_map(|name| Some(format!("{name} (at {})", package.head(name)?.version)));
            found.show(source, format!("has the channels {}", words::list(heads)));
            found.summarize(format!("Package {} has no channel {channel}", package.name));
            if goal.channel.is_some() {
                found.repair([Repair::by_hand(Risk::Safe, "Name one of those channels")]);
            } else if let Some(change) = steering::other_channel(operator, package, Some(traveller), channel) {
                found.repair([change]);
            } else if cx.options.goal.platform.is_some() {
                let first = format!(
                    "No channel of that catalog goes on from {}. Before the cluster's upgrade, move to one of those \
                     channels through the catalog in use now; --catalog with that one and --to-channel show the way",
                    traveller.installed.version
                );
                found.repair([Repair::by_hand(Risk::Upgrade, first)]);
            }
            if goal.channel.is_none() && cx.options.goal.platform.is_some() {
                severity = Severity::Error;
                let escape =
                    steering::escape(cx, &about(rule::CHANNEL_NOT_FOUND), &mut Assessment::default(), |_| true);
                let is_listed = package.releases.contains_key(&traveller.installed.name);
                // The catalog in use now may have the edges that the next one lacks.
                let is_unknown = is_listed || matches!(escape, Escape::None);
                found.blocks_cluster(if is_unknown { Escape::Unknown } else { escape });
            }
            about(rule::CHANNEL_NOT_FOUND).with(Fact::Channel, channel)
        }
        Obstacle::NoVersion(version) => {
            let versions = BTreeSet::from_iter(package.releases.values().map(|release| &release.version));
            found.show(source, format!("has the versions {}", words::list(versions.into_iter().rev())));
            found.explain("No channel of the package offers it.");
            found.repair([Repair::by_hand(Risk::Safe, "Name one of those versions")]);
            about(rule::VERSION_NOT_FOUND).with(Fact::Wanted, version)
        }
        Obstacle::BrokenGraph { channel, fault } => {
            found.show(format!("{source}, channel {channel}"), fault);
            about(rule::CHANNEL_GRAPH_INVALID).with(Fact::Channel, channel)
        }
        Obstacle::DeadEnd(wanted) => {
            let seen = about(rule::NO_UPGRADE_PATH)
                .with(Fact::Installed, &traveller.installed.version)
                .with(Fact::Head, wanted);
            let (evidence, advice) = dead_end(itinerary, wanted);
            found.show(source, evidence);
            found.repair(steering::towards(cx, &seen, wanted).unwrap_or(vec![Repair::by_hand(Risk::Upgrade, advice)]));
            // The edge that the package server hides may be there.
            severity = if package.is_sketch { Severity::Warning } else { severity };
            seen
        }
    };
    let is_sure = !package.is_sketch || !seen.rule.is(rule::NO_UPGRADE_PATH);
    Some(Problem::foreseen(Sighting { severity, ..seen }, found.with_confidence(is_sure)))
}

/// What the catalog shows, and what to do if no change of channel helps.
fn dead_end(itinerary @ Itinerary { traveller, goal, .. }: &Itinerary, wanted: &Version) -> (String, String) {
    let end = itinerary.end();
    let onward = traveller.walk(&traveller.channels, |_| true);
    let beyond = onward.iter().map(|hop| &hop.release.version).find(|version| *version > wanted);
    match beyond.filter(|_| goal.is_named()) {
        _ if *wanted < end.version => (
            format!("{wanted} is older than {}, and OLM does not downgrade", end.name),
            format!("Name a version above {}", end.version),
        ),
        Some(beyond) => (
            format!("OLM passes {wanted} over, on its way from {} to {beyond}", end.name),
            format!("Name {beyond} instead"),
        ),
        None => {
            let place = if goal.is_named() { "any channel".to_owned() } else { words::list(&traveller.channels) };
            (
                format!("OLM finds no way in {place} from {} to {wanted}", end.name),
                format!(
                    "Get a catalog that has the releases between {} and {wanted}, or ask the vendor for an edge",
                    end.version
                ),
            )
        }
    }
}

/// A catalog that was named is taken for the next release of every catalog of which it has any package in use.
pub fn detect_withdrawn<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let catalogs = cx.options.catalogs;
    if cx.options.goal.platform.is_none() {
        return Vec::new();
    } else if !catalogs.were_named() {
        cx.cannot_judge(
            "whether the next release still offers each package and channel",
            "--catalog with its catalog shows that",
        );
        return Vec::new();
    }
    let source =
        |operator: &Operator<'a>| operator.subscription().map(|it| (&it.spec.source_namespace, &it.spec.source));
    let managed = || cx.chosen().filter(|it| it.subscription().is_some() || it.extension.is_some());
    let (offered, lacking): (Vec<_>, Vec<_>) = managed().partition(|it| catalogs.package(&it.id).is_some());
    let (succeeded, all) =
        (BTreeSet::from_iter(offered.into_iter().map(source)), BTreeSet::from_iter(managed().map(source)));
    let withdrawn = |operator: &'a Operator<'a>| {
        let package = &operator.id.package;
        if all.len() > 1 && !succeeded.contains(&source(operator)) {
            cx.cannot_judge(format!("whether the next release offers {package}"), "its catalog was not given");
            return None;
        }
        let mut found = Assessment::default();
        found.summarize(format!("The next release's catalog has no package {package}"));
        found.explain(
            "It would go on running, but get no more upgrades, and under OLM v0 block those of its namespace.",
        );
        found.show(words::list(catalogs.0.iter().map(|it| &it.name)), format!("has no package {package}"));
        found.repair([Repair::by_hand(
            Risk::Outage,
            "Find it in another catalog, or remove the operator, before the cluster's upgrade",
        )]);
        found.blocks_cluster(Escape::None);
        let is_successor = succeeded.contains(&source(operator));
        if !is_successor {
            found.note("That catalog has no package that is in use here, so check that it succeeds this operator's.");
        }
        let seen = Sighting::about(cx, rule::PACKAGE_NOT_FOUND, operator, Site::Elsewhere).with(Fact::Package, package);
        Some(Problem::foreseen(seen, found.with_confidence(is_successor)))
    };
    lacking.into_iter().filter_map(withdrawn).collect()
}
