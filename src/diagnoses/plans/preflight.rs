//! Holds the bundle of a plan that has not finished against the cluster.
//!
//! For a waiting plan this warns before anything breaks. For a failed one it finds the blockers beyond the first,
//! which is all that OLM reports. The other families' checks then judge each sighting.

use super::failed::unfinished;
use crate::diagnoses::catalogs::bundles;
use crate::diagnoses::crds::{offenders, stored_versions};
use crate::diagnoses::platform::apis;
use crate::diagnoses::prelude::*;
use crate::model::version::is_below_minimum;

pub fn detect<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    unfinished(cx).flat_map(|(first, plan)| blockers(cx, first, plan)).map(Problem::from).collect()
}

fn blockers<'a>(cx: &Context<'a>, first: &'a Operator<'a>, plan: &'a InstallPlan) -> Vec<Sighting<'a>> {
    let (bundle, sharing) = (cx.bundle(plan), cx.sharing(plan));
    let in_bundle = format!("bundle of {}", plan.reference());
    let sight = |rule: RuleId, object: &str| {
        let csv = plan.status.plan.iter().find(|step| step.resource.name == object).map(|step| step.resolving.as_str());
        let owner = sharing.iter().find(|operator| operator.wanted() == csv).unwrap_or(&first);
        let severity = if plan.awaits_approval() { Severity::Warning } else { Severity::Error };
        Sighting {
            severity,
            ..Sighting::about(cx, rule, owner, Site::Plan(Some(plan))).holding_up(sharing.iter().copied())
        }
    };
    let mut all = Vec::new();
    // The check gathers all the dropped versions, starting from the one that OLM names if it does.
    let (dropped, refused) = (stored_versions::dropped_by(cx, plan), stored_versions::refused_by(cx, plan));
    let is_reported = dropped.iter().any(|(crd, _)| refused.contains(&crd.metadata.name));
    if let Some((crd, versions)) = dropped.first().filter(|_| !is_reported) {
        let seen = sight(rule::CRD_STORED_VERSION_REMOVED, crd.name())
            .with(Fact::Crd, crd.name())
            .with(Fact::Version, &versions[0]);
        all.push(seen.showing(&in_bundle, format!("its CRD {} has no {}", crd.name(), versions.join(", "))));
    }
    for crd in bundle.crds().filter(|crd| !offenders::of(cx, crd).is_empty()) {
        all.push(sight(rule::CRD_OBJECTS_FAIL_NEW_SCHEMA, crd.name()).with(Fact::Crd, crd.name()));
    }
    for PlanStep { resource, .. } in plan.status.plan.iter().filter(|step| !step.is_done()) {
        let is_removed = apis::removal_of(resource).is_some_and(|api| cx.kubernetes_minor() >= Some(api.removed_in));
        if is_removed || (!bundle.crds().any(|crd| crd.spec.group == resource.group) && is_unserved(cx, resource)) {
            all.push(apis::sighting_of(sight(rule::API_REMOVED, &resource.name), plan, resource));
        }
    }
    if plan.awaits_approval() {
        for (csv, server) in bundle.csvs().filter_map(|csv| Some((csv, cx.server_version()?))) {
            let minimum = &csv.spec.min_kube_version;
            if is_below_minimum(server, minimum) == Some(true) {
                let seen =
                    sight(rule::MIN_KUBE_VERSION, csv.name()).with(Fact::Csv, csv.name()).with(Fact::Minimum, minimum);
                all.push(
                    seen.showing(&in_bundle, format!("minKubeVersion is {minimum}, and the cluster runs {server}")),
                );
            }
        }
        all.extend(bundles::lost(cx, plan).map(|_| sight(rule::BUNDLE_CONFIGMAP_MISSING, "")));
    }
    all
}

/// Discovery is not asked about the APIs that every cluster has.
fn is_unserved(cx: &Context, resource: &StepResource) -> bool {
    let api_version = resource.api_version();
    let is_stable = Kind::ALL.iter().any(|kind| kind.api_version() == api_version)
        || (resource.version == "v1" && !resource.group.contains('.'));
    !is_stable && cx.served(&api_version).is_some_and(|kinds| !kinds.contains(&resource.kind))
}

/// Says which of these checks could be made on a waiting plan.
pub fn account(cx: &Context, plan: &InstallPlan) -> String {
    let bundle = cx.bundle(plan);
    if !bundle.is_complete {
        return "Its bundle could not be read, so nothing was checked ahead of the approval.".to_owned();
    }
    let existing: Vec<_> = bundle.crds().map(Resource::name).filter(|name| !cx.is_missing::<Crd>("", name)).collect();
    let saw_crds = existing.iter().all(|name| cx.whole_crd(name).is_some());
    let saw_objects = existing.iter().all(|name| matches!(cx.census(name), Some(Census::Counted(_))));
    let objects = format!("objects that its schemas reject{}", if saw_objects { "" } else { " (among those in view)" });
    let checks = [
        (saw_crds, "dropped stored versions"),
        (saw_crds, &objects),
        (cx.kubernetes_minor().is_some(), "removed APIs"),
        (cx.server_version().is_some(), "minKubeVersion"),
    ];
    let sentence = |(was_made, lead): (bool, &str)| {
        let names = words::list(checks.iter().filter(|(made, _)| *made == was_made).map(|(_, name)| name));
        (!names.is_empty()).then(|| format!("{lead} {names}."))
    };
    let sentences = [(true, "Its bundle was checked for"), (false, "It could not be checked for")];
    sentences.into_iter().filter_map(sentence).collect::<Vec<_>>().join(" ")
}
