//! APIs that the cluster no longer serves, or never did.

use super::next_release;
use super::removed_apis::{self, RemovedApi};
use crate::diagnoses::prelude::*;
use crate::diagnoses::routes::steering;
use crate::rules::Facts;

fn removal(seen: &Sighting) -> Option<&'static RemovedApi> {
    removed_apis::find(seen.facts.get(Fact::Group), seen.fact(Fact::Version), seen.fact(Fact::Kind))
}

pub fn removal_of(resource: &StepResource) -> Option<&'static RemovedApi> {
    removed_apis::find(Some(&resource.group), &resource.version, &resource.kind)
}

/// The API that a plan's step uses.
pub fn facts_of(resource: &StepResource) -> Facts {
    let mut facts = Facts::default();
    facts.set(Fact::Group, &resource.group);
    facts.set(Fact::Version, &resource.version);
    facts.set(Fact::Kind, &resource.kind);
    facts
}

/// A sighting of a step that uses a removed API.
pub fn sighting_of<'a>(mut seen: Sighting<'a>, source: impl ToString, resource: &StepResource) -> Sighting<'a> {
    seen.facts.overlay(facts_of(resource));
    seen.showing(source, format!("applies {} {} as {}", resource.kind, resource.name, resource.api_version()))
}

/// The CRD that a message means. Many groups have a kind of one name, so where the message gives no group, that alone
/// is not enough: the operator's CSV must describe the CRD, or the CRD must be the only one that fits.
pub fn crd_in_message<'a>(cx: &Context<'a>, seen: &Sighting) -> Option<&'a Crd> {
    let (kind, version) = (seen.fact(Fact::Kind), seen.facts.get(Fact::Version));
    if let Some(crd) = cx.whole_crd(seen.fact(Fact::Crd)) {
        return Some(crd);
    } else if let Some(group) = seen.facts.get(Fact::Group) {
        return cx.crd_of_kind(group, kind);
    }
    let csvs = seen.operator.map_or(&[][..], |operator| &operator.csvs);
    if let Some(described) = csvs.iter().flat_map(|csv| csv.described_crds()).find(|it| it.kind == kind) {
        return cx.whole_crd(&described.name);
    }
    let fits = |crd: &&Crd| {
        crd.is_whole() && crd.spec.names.kind == kind && version.map_or(csvs.is_empty(), |it| crd.version(it).is_some())
    };
    match cx.in_view::<Crd>().filter(fits).collect::<Vec<_>>()[..] {
        [only] if !kind.is_empty() => Some(only),
        _ => None,
    }
}

pub fn removed<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let is_announced = seen.has(Fact::Announced);
    let Some(api) = removal(seen).filter(|_| seen.has(Fact::Group) || crd_in_message(cx, seen).is_none()) else {
        return match seen.stops_plan() || seen.is_of_candidate() {
            _ if is_announced => mistaken(seen),
            true => Verdict::instead(rule::REQUIRED_API_MISSING),
            false => Verdict::instead(rule::CRD_MISSING),
        };
    };
    let (cluster, kind) = (cx.kubernetes_minor(), seen.fact(Fact::Kind));
    let release = format!("{} (OpenShift {})", api.removed_in, api.removed_in.openshift_of_kubernetes());
    let mut found = Assessment::default();
    found.learn(Fact::Api, api.api_version);
    found.learn(Fact::RemovedIn, &release);
    found.note(format!("Its replacement is {}.", api.replacement));
    if is_announced {
        // A deprecated API still works, and matters only to whoever asks what blocks the cluster's next upgrade.
        let (operator, api_version) = (seen.facts.get(Fact::Operator).unwrap_or("An operator"), api.api_version);
        found.summarize(format!(
            "{operator} blocks the cluster's upgrade: it uses {api_version} {kind}, which Kubernetes {release} removes"
        ));
        found.rate(Severity::Warning);
        found.outlasts_its_log();
        if !next_release::is_asked_about(cx) || !next_release::removes(cx, api.removed_in) {
            return Verdict::Over;
        }
        next_release::blocks(cx, seen, &mut found);
        return found.confirmed();
    }
    let served = cx.served(api.api_version);
    if served.is_some_and(|kinds| kinds.contains(seen.facts.get(Fact::Kind).unwrap_or(api.kinds[0]))) {
        return Verdict::Over;
    }
    if cluster.is_some_and(|cluster| cluster < api.removed_in) {
        return Verdict::instead(rule::REQUIRED_API_MISSING);
    }
    if let Some(version) = cx.server_version() {
        found.show("API server", format!("Kubernetes {version}"));
    }
    if seen.awaits_approval() {
        let (csv, api_version) = (seen.fact(Fact::Csv), api.api_version);
        found.summarize(format!(
            "Approving {csv} will fail: it has a {api_version} {kind}, which Kubernetes {release} removed"
        ));
    } else if seen.is_of_candidate() {
        found.repair([Repair::by_hand(
            Risk::Upgrade,
            "Take a release that was built for this Kubernetes version instead",
        )]);
    } else {
        steering::past_removed_api(cx, seen, &mut found, |release| !next_release::uses_removed_api(release, cluster));
        if seen.operator.is_some_and(Operator::is_stuck_on_its_csv) {
            found.follow_up(Repair::ReinstallOnChannel(seen.operator_id()));
        }
    }
    found.confirmed_if(cluster.is_some() || served.is_some())
}

pub fn missing<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    if removal(seen).is_some_and(|api| cx.kubernetes_minor().is_none_or(|cluster| cluster >= api.removed_in)) {
        return Verdict::instead(rule::API_REMOVED);
    }
    let mut found = Assessment::default();
    let name = format!("{}.{}", seen.fact(Fact::Version), seen.fact(Fact::Group));
    let Some(service) = cx.whole::<ApiService>("", &name).filter(|it| it.spec.service.is_some()) else {
        return judge_by_discovery(cx, seen, found);
    };
    let Some(fault) = service.status.conditions.if_false("Available") else { return Verdict::Over };
    found.show(format!("{}, {}", service.reference(), fault.reason), &fault.message);
    found.confirmed()
}

/// Whether the cluster serves the group, version and kind in the facts.
pub fn judge_by_discovery<'a>(cx: &Context, seen: &Sighting, found: Assessment<'a>) -> Verdict<'a> {
    let Some(kinds) = cx.served(&format!("{}/{}", seen.fact(Fact::Group), seen.fact(Fact::Version))) else {
        return found.likely();
    };
    if seen.facts.get(Fact::Kind).map_or(!kinds.is_empty(), |kind| kinds.contains(kind)) {
        return Verdict::Over;
    }
    // Many operators look for an optional API once, log the error and carry on.
    found.confirmed_if(!seen.has_stopped)
}
