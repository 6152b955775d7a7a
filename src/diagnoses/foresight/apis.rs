//! The APIs and the Kubernetes version that the bundle needs.

use std::collections::BTreeSet;

use super::proposal::{Proposal, Stage, advising, for_the_vendor};
use crate::diagnoses::platform::apis;
use crate::diagnoses::prelude::*;
use crate::model::version::{Minor, is_below_minimum};

pub fn foresee<'a>(proposal: &Proposal<'_, 'a>) -> Vec<Problem<'a>> {
    let required = proposal
        .bundle
        .csvs()
        .filter(|_| proposal.plan.is_none() && !proposal.is_under_v1())
        .flat_map(|csv| &csv.spec.native_apis);
    let required: Vec<_> =
        required.map(|it| StepResource::of(&format!("{}/{}", it.group, it.version), &it.kind, "")).collect();
    let mut met = BTreeSet::new();
    let distinct =
        proposal.resources().into_iter().chain(&required).filter(|it| met.insert((it.api_version(), it.kind.clone())));
    let of_apis: Vec<_> = distinct.filter_map(|resource| unavailable(proposal, resource)).collect();
    of_apis.into_iter().chain(proposal.bundle.csvs().filter_map(|csv| too_new(proposal, csv))).collect()
}

fn unavailable<'a>(proposal: &Proposal<'_, 'a>, resource: &StepResource) -> Option<Problem<'a>> {
    let (cx, api_version, kind) = (proposal.cx, resource.api_version(), &resource.kind);
    let seen =
        apis::sighting_of(proposal.sight(rule::API_REMOVED, Stage::Plan, &resource.name), proposal.source(), resource);
    let was_needed_before = cx
        .imagined_from()
        .is_some_and(|old| old.contents.iter().any(|it| (it.api_version(), &it.kind) == (api_version.clone(), kind)));
    match (apis::removal_of(resource), cx.kubernetes_minor()) {
        _ if kind == Kind::Csv.name() => return None,
        (Some(api), Some(cluster)) if cluster >= api.removed_in => return Some(seen.into()),
        // A cluster that has just installed the old release still serves it.
        (Some(api), None) if was_needed_before => {
            proposal.cannot_judge(format!("whether Kubernetes is below {}, for {api_version} {kind}", api.removed_in));
            return None;
        }
        (Some(api), None) if proposal.plan.is_none() => {
            let release = format!("{} (OpenShift {})", api.removed_in, api.removed_in.openshift_of_kubernetes());
            let seen = seen.with(Fact::Api, &api_version).with(Fact::Replacement, api.replacement);
            let what = format!("it has a {api_version} {kind}, which Kubernetes {release} removed");
            return Some(proposal.may_fail(seen, &what, "the cluster's version", for_the_vendor()));
        }
        _ => {}
    }
    // Discovery is not asked about the APIs that every cluster has.
    let is_stable = Kind::ALL.iter().any(|it| it.api_version() == api_version)
        || (resource.version == "v1" && !resource.group.contains('.'));
    if is_stable || resource.version.is_empty() || proposal.bundle.crds().any(|crd| crd.spec.group == resource.group) {
        return None;
    }
    match cx.served(&api_version) {
        Some(kinds) => return (!kinds.contains(kind)).then(|| seen.into()),
        None if was_needed_before
            || cx.in_view::<Crd>().any(|crd| crd.spec.group == resource.group && crd.spec.names.kind == *kind) => {}
        None => proposal.cannot_judge(format!("whether {api_version} {kind} is served")),
    }
    None
}

fn too_new<'a>(proposal: &Proposal<'_, 'a>, csv: &Csv) -> Option<Problem<'a>> {
    let (cx, minimum) = (proposal.cx, &csv.spec.min_kube_version);
    // OLM v1 does not look at it, and a CSV that exists says so itself.
    if minimum.is_empty() || proposal.is_under_v1() || proposal.plan.is_some_and(|plan| !plan.awaits_approval()) {
        return None;
    }
    let seen = proposal
        .sight(rule::MIN_KUBE_VERSION, Stage::Csv, csv.name())
        .with(Fact::Csv, csv.name())
        .with(Fact::Minimum, minimum);
    let old = cx.imagined_from().and_then(Bundle::csv).map(|old| &old.spec.min_kube_version);
    if semver::Version::parse(minimum.trim_start_matches('v')).is_err() && old != Some(minimum) {
        let seen = seen.showing(proposal.source(), format!("minKubeVersion is {minimum}"));
        return Some(proposal.fails(seen, "its minKubeVersion is not a full version", for_the_vendor()));
    }
    let Some(server) = cx.server_version() else {
        let is_surely_below =
            cx.kubernetes_minor().zip(Minor::parse(minimum)).map(|(cluster, minimum)| cluster < minimum);
        if is_surely_below.is_none() && old != Some(minimum) {
            proposal.cannot_judge(format!("whether Kubernetes is {minimum} or later"));
        }
        let seen = seen.showing(
            proposal.source(),
            format!("minKubeVersion is {minimum}, and the cluster runs {}", cx.kubernetes_minor()?),
        );
        let upgrade = advising(Risk::Upgrade, "Upgrade the cluster first, and the operator after that");
        return is_surely_below?.then(|| proposal.fails(seen, &format!("it needs Kubernetes {minimum}"), upgrade));
    };
    let seen = seen.showing(proposal.source(), format!("minKubeVersion is {minimum}, and the cluster runs {server}"));
    is_below_minimum(server, minimum)?.then(|| seen.with(Fact::Server, server).into())
}
