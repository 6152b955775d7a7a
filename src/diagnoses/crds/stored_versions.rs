//! Objects that are stored in an old version of their CRD.

use crate::diagnoses::prelude::*;
use crate::repair::{Blocker, Successor};

pub fn removed<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let (name, version) = (seen.fact(Fact::Crd), seen.fact(Fact::Version));
    let mut found = Assessment::default();
    found.learn(Fact::Crds, name);
    if name.is_empty() || version.is_empty() {
        return found.likely();
    }
    let live = cx.whole_crd(name);
    if cx.is_missing::<Crd>("", name) || live.is_some_and(|crd| !stores(crd, version)) {
        return Verdict::Over;
    }
    let blockers = match seen.bundle(cx) {
        Some(bundle) => blockers_of_bundle(cx, seen, &bundle),
        None => blockers_in_group(cx, seen, &mut found),
    };
    let crds: Vec<_> = blockers.iter().filter_map(|blocker| cx.whole_crd(&blocker.crd)).collect();
    crds.iter().for_each(|crd| show_crd(cx, &mut found, crd));
    let at_stake: usize = crds.iter().map(|crd| known_count(cx, crd)).sum();
    if at_stake > 0 && !cx.is_imagined() {
        found.note(format!("At stake: {}.", words::count(at_stake, "known object")));
    }
    if blockers.len() > 1 {
        let others = words::list(blockers[1..].iter().map(|blocker| &blocker.crd));
        found.note(format!("The same holds for {others}, though OLM names one CRD at a time."));
        let alike = blockers.iter().filter(|blocker| blocker.versions.iter().any(|it| it == version));
        found.learn(Fact::Crds, words::list(alike.map(|blocker| &blocker.crd)));
    }
    let refused = seen.plan().map(|plan| refused_by(cx, plan)).unwrap_or_default();
    let done = words::list(refused.iter().filter(|crd| blockers.iter().all(|blocker| blocker.crd != **crd)));
    if !done.is_empty() {
        found.note(format!("The plan's message names {done}, which has been dealt with already."));
    }
    if seen.awaits_approval() {
        let csv = seen.fact(Fact::Csv);
        found.summarize(format!(
            "Approving {csv} will fail: it drops {version}, which CRD {name} still lists as stored"
        ));
    }
    let successor = if seen.is_of_candidate() { Successor::Waits } else { Successor::Comes };
    found.repair([Repair::DropStoredVersions { blockers, successor }]);
    found.confirmed_if(live.is_some())
}

fn stores(crd: &Crd, version: &str) -> bool {
    crd.status.stored_versions.iter().any(|stored| stored == version)
}

/// The CRDs that a plan's own error refuses for a dropped version.
pub fn refused_by(cx: &Context, plan: &InstallPlan) -> Vec<String> {
    let refusals = cx.captures(rule::CRD_STORED_VERSION_REMOVED, plan.error().unwrap_or_default());
    refusals.iter().filter_map(|facts| facts.get(Fact::Crd)).map(str::to_owned).collect()
}

fn blocker(cx: &Context, seen: &Sighting, crd: &str, versions: Vec<String>) -> Blocker {
    let is_named_by_olm = match seen.site {
        Site::Plan(Some(plan)) => refused_by(cx, plan).iter().any(|refused| refused == crd),
        Site::Plan(None) | Site::Extension => crd == seen.fact(Fact::Crd) && !seen.is_loose,
        _ => false,
    };
    let documented = documented(cx, seen).find(|it| it.crd == crd && versions == [it.version.as_str()]);
    Blocker {
        crd: crd.to_owned(),
        is_named_by_olm,
        documented: documented.map(|it| it.source.clone()),
        versions,
        next: None,
    }
}

/// The deletions that this operator's vendor documents for the version in the message.
fn documented<'a>(cx: &Context<'a>, seen: &Sighting) -> impl Iterator<Item = &'a crate::rules::DocumentedDeletion> {
    let is_its = |package: &str| seen.operator.is_none_or(|operator| operator.id.package == package);
    cx.options
        .table
        .documented_deletions()
        .filter(move |it| it.version == seen.fact(Fact::Version) && is_its(&it.package))
}

/// The CRD that the message names, and then every other in the bundle that will be refused next.
fn blockers_of_bundle(cx: &Context, seen: &Sighting, bundle: &Bundle) -> Vec<Blocker> {
    let name = seen.fact(Fact::Crd);
    let (named, others): (Vec<_>, Vec<_>) = dropped_by(cx, bundle).into_iter().partition(|(crd, _)| crd.name() == name);
    let versions = named.into_iter().next().map_or_else(|| vec![seen.fact(Fact::Version).to_owned()], |(_, all)| all);
    let others = others.into_iter().map(|(crd, versions)| blocker(cx, seen, crd.name(), versions));
    let with_next = |blocker: Blocker| Blocker { next: bundle.crd(&blocker.crd).cloned(), ..blocker };
    [blocker(cx, seen, name, versions)].into_iter().chain(others).map(with_next).collect()
}

/// An operator's own next CRDs cannot be read, so the others of the group that store this version are the best guess.
fn blockers_in_group(cx: &Context, seen: &Sighting, found: &mut Assessment) -> Vec<Blocker> {
    let (name, version) = (seen.fact(Fact::Crd), seen.fact(Fact::Version));
    let is_documented = |crd: &str| documented(cx, seen).any(|it| it.crd == crd);
    let alike =
        cx.crds_in_group(group_of_crd(name)).into_iter().filter(|crd| crd.name() != name && stores(crd, version));
    let (sure, doubtful): (Vec<_>, Vec<_>) =
        alike.partition(|crd| is_documented(crd.name()) || crd.storage_version() != Some(version));
    let is_unseen =
        |crd: &&str| is_documented(name) && *crd != name && matches!(cx.find::<Crd>("", crd), Presence::Unseen);
    let unseen = documented(cx, seen).map(|it| it.crd.as_str()).filter(is_unseen);
    let doubtful = words::list(doubtful.iter().map(|crd| crd.name()).chain(unseen));
    if !doubtful.is_empty() {
        found.note(format!("Look at {doubtful} too, which may be refused next for the same version."));
    }
    let names = [name].into_iter().chain(sure.iter().map(|crd| crd.name()));
    names.map(|crd| blocker(cx, seen, crd, vec![version.to_owned()])).collect()
}

/// The live CRDs that have a stored version which a bundle lacks, with those versions.
pub fn dropped_by<'a>(cx: &Context<'a>, bundle: &Bundle) -> Vec<(&'a Crd, Vec<String>)> {
    let compare = |new: &Crd| {
        let live = cx.whole_crd(new.name()).filter(|_| !new.spec.versions.is_empty())?;
        let dropped: Vec<_> =
            live.status.stored_versions.iter().filter(|it| new.version(it).is_none()).cloned().collect();
        (!dropped.is_empty()).then_some((live, dropped))
    };
    bundle.crds().filter_map(compare).collect()
}

pub fn show_crd(cx: &Context, found: &mut Assessment, crd: &Crd) {
    let (stored, storage) = (crd.status.stored_versions.join(", "), crd.storage_version().unwrap_or("unknown"));
    let population = match (cx.census(crd.name()), known_count(cx, crd)) {
        (Some(Census::Counted(_)), number) => words::count(number, "object"),
        (Some(Census::AtLeast(_)), number) => format!("at least {}", words::count(number, "object")),
        (Some(Census::Failed(_)), _) => "objects that cannot be listed".to_owned(),
        (None, 0) => "0 objects seen, which does not prove that there are none".to_owned(),
        (None, number) => format!("{} seen", words::count(number, "object")),
    };
    let state = format!("storedVersions [{stored}], storage version {storage}, {population}");
    found.show(crd.reference(), if cx.is_imagined() { format!("the old release stores {storage}") } else { state });
    found.anchor_to(crd.reference());
}

fn known_count(cx: &Context, crd: &Crd) -> usize {
    match cx.census(crd.name()) {
        Some(Census::Counted(number) | Census::AtLeast(number)) => *number,
        _ => cx.instances(crd, Depth::Sample).len(),
    }
}

pub fn detect_stale<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let of_operator = |operator: &'a Operator<'a>| {
        let stale = cx.crds_of(operator).into_iter().filter(|crd| !crd.unmigrated_versions().is_empty());
        stale.map(move |crd| {
            Sighting::about(cx, rule::CRD_STORED_VERSION_STALE, operator, Site::Elsewhere).with(Fact::Crd, crd.name())
        })
    };
    cx.chosen().flat_map(of_operator).map(Problem::from).collect()
}

pub fn stale<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(crd) = cx.crd(seen.fact(Fact::Crd)) else { return Verdict::likely() };
    let mut found = Assessment::default();
    found.learn(Fact::Version, words::list(crd.unmigrated_versions()));
    show_crd(cx, &mut found, crd);
    found.repair([Repair::MigrateStorage { crd: crd.name().to_owned() }]);
    found.confirmed()
}
