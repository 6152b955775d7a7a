//! The steps that take an operator along a way through its catalog.

use std::collections::BTreeSet;
use std::rc::Rc;

use semver::Version;
use serde_json::{Value, json};

use crate::diagnoses::prelude::*;
use crate::engine::Escape;
use crate::model::catalog::{Hop, Itinerary, Package, Release, Traveller};
use crate::model::version;
use crate::repair::quote;

fn traveller<'c>(cx: &'c Context, seen: &Sighting) -> Option<&'c Traveller> {
    Some(&cx.itineraries.get(&seen.operator?.id)?.traveller)
}

/// Sends the operator to the nearest release that `suits`, and says how that went. A sketch cannot show that none does.
pub fn escape(cx: &Context, seen: &Sighting, found: &mut Assessment, suits: impl Fn(&Release) -> bool) -> Escape {
    let Some((operator, traveller)) = seen.operator.zip(traveller(cx, seen)) else { return Escape::Unknown };
    let is_known = |release: &Release| !traveller.package.is_sketch || !release.outline.spec.install_modes.is_empty();
    match traveller
        .search(|release| release.version > traveller.installed.version && is_known(release) && suits(release))
    {
        Some(hops) => {
            found.repair(along(cx, operator, traveller, &hops));
            Escape::Through(hops)
        }
        None if traveller.package.is_sketch => Escape::Unknown,
        None => {
            found.note("Its catalog has no release within reach that would do.");
            found.repair([Repair::by_hand(Risk::Outage, "Ask the vendor for such a release, or remove the operator")]);
            Escape::None
        }
    }
}

/// Only the first change can be made now. Each later one waits for the release before it to run.
fn along(cx: &Context, operator: &Operator, traveller: &Traveller, hops: &[Hop]) -> Vec<Repair> {
    let Some(Hop { release: end, .. }) = hops.last() else { return Vec::new() };
    if let Some(extension) = operator.extension {
        return vec![pin(extension, traveller, hops, end)];
    }
    let (mut repairs, mut reached) = (Vec::new(), None);
    for leg in hops.chunk_by(|one, other| one.channel == other.channel) {
        let (channel, last) = (&leg[0].channel, &leg[leg.len() - 1].release.version);
        repairs.push(match reached.replace(last) {
            None if traveller.channels.contains(channel) => stay(operator, channel, last),
            None => subscribe_to(operator, channel, &format!("which leads to {last}")),
            Some(before) => {
                let change = format!(
                    "{} patch {} --type=merge -p {}",
                    cx.oc(),
                    Target::subscription_of(operator),
                    quote(&channel_patch(channel).to_string())
                );
                Repair::by_hand(
                    Risk::Upgrade,
                    format!("Once {before} runs, change to channel {channel}, which leads to {last}: `{change}`"),
                )
            }
        });
    }
    repairs
}

fn stay(operator: &Operator, channel: &str, version: &Version) -> Repair {
    let means = if operator.subscription().is_some_and(Subscription::is_manual) {
        "approve its plans"
    } else {
        "let OLM upgrade it"
    };
    Repair::by_hand(Risk::Upgrade, format!("Stay in channel {channel}, and {means} until {version} runs"))
}

fn channel_patch(channel: &str) -> Value {
    json!({"spec": {"channel": channel}})
}

/// `why` follows the channel's name.
fn subscribe_to(operator: &Operator, channel: &str, why: &str) -> Repair {
    let (object, patch) = match operator.extension {
        Some(extension) => (Target::of(extension), json!({"spec": {"source": {"catalog": {"channels": [channel]}}}})),
        None => (Target::subscription_of(operator), channel_patch(channel)),
    };
    let is_manual = operator.subscription().is_some_and(Subscription::is_manual);
    let then = if is_manual { "Each plan then waits for your approval" } else { "Any upgrade starts at once" };
    Repair::Patch { title: format!("Change to channel {channel}, {why}. {then}"), object, patch, risk: Risk::Upgrade }
}

/// Given exactly the versions on the way, OLM v1 takes them one after another.
fn pin(extension: &ClusterExtension, traveller: &Traveller, hops: &[Hop], end: &Release) -> Repair {
    let versions: Vec<_> = hops.iter().map(|hop| hop.release.version.to_string()).collect();
    let mut filter = json!({"version": versions.join(" || ")});
    if hops.iter().any(|hop| !traveller.channels.contains(&hop.channel)) {
        filter["channels"] = json!(BTreeSet::from_iter(hops.iter().map(|hop| &hop.channel)));
    }
    Repair::Patch {
        title: format!("Allow exactly the versions on the way to {}. The upgrade starts at once", end.version),
        object: Target::of(extension),
        patch: json!({"spec": {"source": {"catalog": filter}}}),
        risk: Risk::Upgrade,
    }
}

/// If the operator's waiting plan would install a release from which its route does not go on: the way past that plan.
pub fn off_the_plan(cx: &Context, operator: &Operator) -> Option<Vec<Repair>> {
    let Itinerary { traveller, hops, goal, .. } =
        cx.itineraries.get(&operator.id).filter(|it| !it.traveller.package.is_sketch)?;
    let (waiting, package) = (operator.wanted()?, &traveller.package);
    let mut followed =
        traveller.channels.iter().filter_map(|name| package.channels.get(name)).flat_map(|it| &it.entries);
    let is_in_channel = !goal.is_named() && followed.any(|entry| entry.name == waiting);
    if is_in_channel || waiting == traveller.installed.name || hops.iter().any(|hop| hop.release.name == waiting) {
        return None;
    }
    let channel = Some(&hops.first()?.channel).filter(|name| !traveller.channels.contains(name));
    let change = channel.map(|name| subscribe_to(operator, name, "where the route begins"));
    Some(change.into_iter().chain([Repair::DiscardPlan(operator.id.clone())]).collect())
}

/// For a release that cannot run here: the other channel with the lowest head above it that `suits`.
pub fn past_removed_api(
    cx: &Context,
    seen: &Sighting,
    found: &mut Assessment,
    suits: impl Fn(&Release) -> bool,
) -> Option<()> {
    let operator = seen.operator?;
    let package = cx.options.catalogs.package(&operator.id)?;
    let failing =
        operator.wanted().and_then(version::of_csv_name).or(operator.installed_version().and_then(version::parse));
    let own = operator.subscription().map(|it| &it.spec.channel);
    let is_in_reach = |name: &String| {
        let traveller = traveller(cx, seen).filter(|_| !operator.is_stuck_on_its_csv());
        traveller.is_none_or(|it| {
            it.walk(std::slice::from_ref(name), |_| true).first().is_some_and(|hop| suits(&hop.release))
        })
    };
    let heads = package
        .channels
        .keys()
        .filter(|name| Some(*name) != own && is_in_reach(name))
        .filter_map(|name| Some((name, package.head(name)?)));
    let (name, head) = heads
        .filter(|(_, head)| Some(&head.version) > failing.as_ref() && suits(head))
        .min_by_key(|(_, head)| &head.version)?;
    let caveat = if head.bundle().is_complete { "" } else { "; check that it supports this Kubernetes version" };
    found.repair([subscribe_to(operator, name, &format!("whose head is {}{caveat}", head.version))]);
    Some(())
}

/// For OLM's complaint that no bundle fits: with a catalog in view, what to ask for instead.
pub fn name_what_to_take(cx: &Context, seen: &Sighting, found: &mut Assessment) -> Option<()> {
    let (operator, traveller) = (seen.operator?, traveller(cx, seen));
    let package = cx.options.catalogs.package(&operator.id)?;
    let (channel, wanted) =
        (seen.facts.get(Fact::Channel), seen.facts.get(Fact::Wanted).or(seen.facts.get(Fact::Head)));
    found.repair(match (channel.filter(|it| !package.channels.contains_key(*it)), wanted) {
        (Some(channel), _) => vec![other_channel(operator, package, traveller, channel)?],
        (None, Some(wanted)) => {
            match version::parse(wanted).filter(|it| package.has_version(it) && traveller.is_some()) {
                Some(wanted) => towards(cx, seen, &wanted)?,
                None => vec![other_version(operator, package, wanted)?],
            }
        }
        (None, None) => return None,
    });
    Some(())
}

/// For an operator whose channel is gone: the channel that goes on from its release and leads least far, so that it
/// is upgraded no more than it must be; or for a new install, the nearest name.
pub fn other_channel(
    operator: &Operator,
    package: &Package,
    traveller: Option<&Traveller>,
    asked: &str,
) -> Option<Repair> {
    let likeness = |name: &str| (strsim::normalized_damerau_levenshtein(name, asked) * 10.0) as u8;
    let heads = package.channels.keys().filter_map(|name| Some((name, package.head(name)?)));
    let Some(traveller) = traveller else {
        let (name, head) = heads.max_by_key(|(name, _)| (likeness(name).max(5), **name == package.default_channel))?;
        return Some(subscribe_to(operator, name, &format!("which installs {}", head.version)));
    };
    let leads_to_head = |(name, head): &(&String, &Rc<Release>)| {
        traveller
            .walk(std::slice::from_ref(name), |_| true)
            .last()
            .map_or(&traveller.installed, |hop| &hop.release)
            .name
            == head.name
    };
    let (name, head) =
        heads.filter(leads_to_head).min_by_key(|(name, head)| (&head.version, **name != package.default_channel))?;
    Some(subscribe_to(operator, name, &format!("whose head is {}", head.version)))
}

/// For a version that the catalog lacks: the lowest one above it, in the operator's channels.
fn other_version(operator: &Operator, package: &Package, wanted: &str) -> Option<Repair> {
    let asked = version::parse(wanted).or_else(|| version::of_csv_name(wanted));
    let least = asked.max(operator.installed_version().and_then(version::parse));
    let named = operator.extension.map_or_else(
        || operator.subscription().map_or(&[][..], |it| std::slice::from_ref(&it.spec.channel)),
        |it| &it.spec.source.catalog.channels,
    );
    let is_followed =
        |name: &String| named.is_empty() || named.contains(name) || (named == [""] && *name == package.default_channel);
    let offered =
        package.channels.iter().filter(|(name, _)| is_followed(name)).flat_map(|(_, it)| package.releases_in(it));
    let (above, below): (Vec<_>, Vec<_>) =
        offered.partition(|release| least.as_ref().is_some_and(|least| release.version >= *least));
    let highest = below.into_iter().max_by_key(|it| &it.version).filter(|_| operator.installed_version().is_none());
    let release = above.into_iter().min_by_key(|it| &it.version).or(highest)?;
    let (object, patch) = match operator.extension {
        Some(extension) => {
            (Target::of(extension), json!({"spec": {"source": {"catalog": {"version": release.version.to_string()}}}}))
        }
        None => (Target::subscription_of(operator), json!({"spec": {"startingCSV": release.name}})),
    };
    Some(Repair::Patch {
        title: format!("Ask for {}, the nearest version that the catalog has", release.version),
        object,
        patch,
        risk: Risk::Upgrade,
    })
}

/// For an operator that no edge takes on to `wanted` as things are: the way there, if a change can open one.
pub fn towards(cx: &Context, seen: &Sighting, wanted: &Version) -> Option<Vec<Repair>> {
    let traveller = traveller(cx, seen)?;
    let hops =
        traveller.search(|release| release.version.cmp_precedence(wanted).is_eq()).filter(|hops| !hops.is_empty())?;
    Some(along(cx, seen.operator?, traveller, &hops))
}
