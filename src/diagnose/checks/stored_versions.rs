//! Objects that are stored in an old version of their CRD.

use super::Verdict;
use crate::diagnose::case::Case;
use crate::diagnose::suspect::{Site, Suspect};
use crate::diagnose::{Suspects, words};
use crate::fix::{Blocker, Repair, Successor};
use crate::report::Confidence;
use crate::rules::Severity;
use crate::snapshot::Stored;
use crate::snapshot::coverage::{Census, Presence};
use crate::snapshot::objects::{Crd, InstallPlan, Resource};

pub fn removed<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let (name, version) = (suspect.fact("crd"), suspect.fact("version"));
    suspect.facts.set("crds", &name);
    if name.is_empty() || version.is_empty() {
        return Verdict::Unverified;
    }
    let live = case.whole::<Crd>("", &name);
    let is_gone = matches!(case.snapshot.find::<Crd>("", &name), Presence::Missing);
    if is_gone || live.is_some_and(|crd| !crd.status.stored_versions.contains(&version)) {
        return Verdict::Refuted;
    }
    let blockers = blockers(case, suspect, &name, &version);
    for blocker in &blockers {
        if let Some(crd) = case.whole::<Crd>("", &blocker.crd) {
            show_crd(case, suspect, crd);
        }
    }
    let at_stake: usize =
        blockers.iter().filter_map(|it| case.snapshot.crd(&it.crd)).map(|crd| known_count(case, crd)).sum();
    if at_stake > 0 {
        suspect.note(format!("At stake: {}.", words::count(at_stake, "known object")));
    }
    if let [_, others @ ..] = &blockers[..]
        && !others.is_empty()
    {
        let others = words::list(others.iter().map(|blocker| &blocker.crd));
        suspect.note(format!("Errors name one CRD at a time, and the same holds for {others}."));
        let alike = blockers.iter().filter(|blocker| blocker.versions.contains(&version));
        suspect.facts.set("crds", words::list(alike.map(|blocker| &blocker.crd)));
    }
    if suspect.plan().is_some_and(InstallPlan::awaits_approval) {
        let csv = suspect.fact("csv");
        suspect.summary =
            Some(format!("Approving {csv} will fail: it drops {version}, which CRD {name} still lists as stored"));
    }
    let successor = match suspect.site {
        Site::Plan(_) => Successor::Plan(suspect.operator_id()),
        Site::Elsewhere if !blockers[0].may_delete => Successor::Unknown,
        _ => Successor::Controller,
    };
    suspect.repairs = Some(vec![Repair::DropStoredVersions { blockers, successor }]);
    Verdict::confirmed_if(live.is_some())
}

/// The CRD that the message names, and then every other that will be refused next.
fn blockers(case: &Case, suspect: &mut Suspect, name: &str, version: &str) -> Vec<Blocker> {
    let package = suspect.operator.map(|operator| operator.id.package.as_str());
    let documented = suspect.rule.documented_deletions.iter();
    let documented: Vec<_> =
        documented.filter(|it| it.version == version && package.is_none_or(|own| own == it.package)).collect();
    let is_documented = |crd: &str| documented.iter().any(|it| it.crd == crd);
    let olm_says = |crd: &str| match suspect.site {
        Site::Plan(Some(plan)) => plan.error().is_some_and(|error| error.contains(crd)),
        Site::Plan(None) | Site::Extension => crd == name && !suspect.is_loose,
        _ => false,
    };
    let blocker = |crd: &str, versions| Blocker {
        crd: crd.to_owned(),
        versions,
        may_delete: olm_says(crd) || is_documented(crd),
    };
    let mut blockers = vec![blocker(name, vec![version.to_owned()])];
    if let Some(plan) = suspect.plan() {
        for (crd, versions) in dropped_by(case, plan) {
            match crd.name() == name {
                true => blockers[0].versions = versions,
                false => blockers.push(blocker(crd.name(), versions)),
            }
        }
        return blockers;
    }
    // An operator's own next CRD cannot be read, so the others of its group that store this version are the best guess.
    let group = name.split_once('.').map_or("", |(_, group)| group);
    let is_alike = |crd: &&Crd| crd.spec.group == group && crd.status.stored_versions.iter().any(|it| it == version);
    let (sure, doubtful): (Vec<_>, Vec<_>) = (case.snapshot.all::<Crd>().filter(is_alike))
        .filter(|crd| crd.name() != name)
        .partition(|crd| is_documented(crd.name()) || crd.storage_version() != Some(version));
    blockers.extend(sure.iter().map(|crd| blocker(crd.name(), vec![version.to_owned()])));
    let unseen = documented
        .iter()
        .filter(|it| it.crd != name && matches!(case.snapshot.find::<Crd>("", &it.crd), Presence::Unseen));
    let unseen = unseen.filter(|_| is_documented(name)).map(|it| it.crd.as_str());
    let doubtful = words::list(doubtful.iter().map(|crd| crd.name()).chain(unseen));
    if !doubtful.is_empty() {
        suspect.note(format!("Look at {doubtful} too, which may be refused next for the same version."));
    }
    blockers
}

/// The live CRDs that have a stored version which the plan's bundle lacks, with those versions.
pub fn dropped_by<'a>(case: &Case<'a>, plan: &InstallPlan) -> Vec<(&'a Crd, Vec<String>)> {
    let compare = |new: &Crd| {
        let live = case.whole::<Crd>("", new.name()).filter(|_| !new.spec.versions.is_empty())?;
        let dropped: Vec<_> =
            live.status.stored_versions.iter().filter(|it| new.version(it).is_none()).cloned().collect();
        (!dropped.is_empty()).then_some((live, dropped))
    };
    case.bundle(plan).crds().filter_map(compare).collect()
}

fn show_crd(case: &Case, suspect: &mut Suspect, crd: &Crd) {
    let (stored, storage) = (crd.status.stored_versions.join(", "), crd.storage_version().unwrap_or("unknown"));
    let text = format!("storedVersions [{stored}], storage version {storage}, {}", population(case, crd));
    suspect.show(crd.reference(), text);
    suspect.anchors.insert(crd.reference());
}

fn known_count(case: &Case, crd: &Crd) -> usize {
    match case.snapshot.coverage.census.get(crd.name()) {
        Some(Census::Counted(number) | Census::AtLeast(number)) => *number,
        _ => case.snapshot.instances(crd).len(),
    }
}

/// How many objects a CRD holds, claiming no more than is known.
fn population(case: &Case, crd: &Crd) -> String {
    match (case.snapshot.coverage.census.get(crd.name()), case.snapshot.instances(crd).len()) {
        (Some(Census::Counted(number)), _) => words::count(*number, "object"),
        (Some(Census::AtLeast(number)), _) => format!("at least {}", words::count(*number, "object")),
        (Some(Census::Failed(_)), _) => "objects that cannot be listed".to_owned(),
        (None, 0) => "0 objects seen, which does not prove that there are none".to_owned(),
        (None, seen) => format!("{} seen", words::count(seen, "object")),
    }
}

pub fn detect_stale<'a>(case: &Case<'a>) -> Suspects<'a> {
    let mut suspects = Vec::new();
    for operator in case.examined() {
        for crd in case.crds_of(operator).into_iter().filter(|crd| !crd.unmigrated_versions().is_empty()) {
            let mut suspect = Suspect::about(case, "crd-stored-version-stale", operator, Site::Elsewhere);
            suspect.facts.set("crd", crd.name());
            suspect.facts.set("version", words::list(crd.unmigrated_versions()));
            show_crd(case, &mut suspect, crd);
            suspect.repairs = Some(vec![Repair::MigrateStorage { crd: crd.name().to_owned() }]);
            suspects.push(Suspect { confidence: Confidence::Confirmed, ..suspect });
        }
    }
    suspects
}

/// The operator's CRDs that still need a migration; `None` when its CRDs are not in view.
pub fn unmigrated<'a>(case: &Case<'a>, suspect: &Suspect) -> Option<Vec<&'a Crd>> {
    let crds = Some(case.crds_of(suspect.operator?)).filter(|crds| !crds.is_empty())?;
    Some(crds.into_iter().filter(|crd| !crd.unmigrated_versions().is_empty()).collect())
}

/// Shows what a failing migration leaves undone, and returns the repairs that do it by hand.
pub fn weigh_failing_migration(case: &Case, suspect: &mut Suspect) -> Vec<Repair> {
    let Some(crds) = unmigrated(case, suspect) else { return Vec::new() };
    if crds.is_empty() {
        suspect.severity = Severity::Info;
        suspect.note("None of its CRDs has an old stored version left, so nothing is at stake now.");
    }
    crds.iter().for_each(|crd| show_crd(case, suspect, crd));
    crds.iter().map(|crd| Repair::MigrateStorage { crd: crd.name().to_owned() }).collect()
}

pub fn protobuf<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    suspect.repairs = Some(weigh_failing_migration(case, suspect)).filter(|repairs| !repairs.is_empty());
    Verdict::confirmed_if(suspect.repairs.is_some())
}

pub fn unreadable<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let (named, group, version) = (suspect.fact("crd"), suspect.fact("group"), suspect.fact("version"));
    let census = |crd: &Crd| case.snapshot.coverage.census.get(crd.name());
    let is_meant =
        |crd: &&Crd| crd.is_whole() && if named.is_empty() { crd.spec.group == group } else { crd.name() == named };
    let meant: Vec<_> = case.snapshot.all::<Crd>().filter(is_meant).collect();
    let is_cured = |crd: &Crd| match census(crd) {
        Some(census) => !matches!(census, Census::Failed(_)),
        None => crd.version(&version).is_some(),
    };
    let sick: Vec<_> = meant.iter().filter(|crd| !is_cured(crd)).collect();
    let proven = sick.iter().find(|crd| census(crd).is_some());
    match (proven, &sick[..]) {
        (None, []) if !meant.is_empty() => return Verdict::Refuted,
        (Some(crd), _) | (None, [crd]) => {
            suspect.facts.set("crd", crd.name());
            let versions = words::list(crd.spec.versions.iter().map(|version| &version.name));
            suspect.show(crd.reference(), format!("spec.versions has only {versions}"));
        }
        _ => {}
    }
    if let Some(crd) = suspect.facts.get("crd") {
        suspect.repairs = Some(vec![Repair::RestoreVersion { crd: crd.to_owned(), version }]);
    }
    Verdict::confirmed_if(proven.is_some())
}
