//! Holds the bundle of a plan that has not finished against the cluster.
//!
//! For a waiting plan this warns before anything breaks. For a failed one it finds the blockers beyond the first,
//! which is all that OLM reports.

use super::{bundles, platform, schemas, stored_versions};
use crate::diagnose::case::Case;
use crate::diagnose::suspect::{Site, Suspect};
use crate::diagnose::{Suspects, words};
use crate::rules::{Risk, Severity};
use crate::snapshot::Stored;
use crate::snapshot::coverage::Census;
use crate::snapshot::objects::{Crd, InstallPlan, PlanPhase, Resource};
use crate::snapshot::operator::Operator;

pub fn detect<'a>(case: &Case<'a>) -> Suspects<'a> {
    let unfinished = |operator: &'a Operator<'a>| {
        let plan = operator.plan.filter(|plan| plan.status.phase != PlanPhase::Complete)?;
        case.sharing(plan).first().filter(|first| first.id == operator.id).map(|_| blockers(case, operator, plan))
    };
    case.examined().filter_map(unfinished).flatten().collect()
}

fn blockers<'a>(case: &Case<'a>, first: &'a Operator<'a>, plan: &'a InstallPlan) -> Suspects<'a> {
    let (bundle, sharing) = (case.bundle(plan), case.sharing(plan));
    let raise = |rule: &str, object: &str| {
        let csv = plan.status.plan.iter().find(|step| step.resource.name == object).map(|step| step.resolving.as_str());
        let owner = sharing.iter().find(|operator| operator.wanted() == csv).unwrap_or(&first);
        let mut suspect = Suspect::about(case, rule, owner, Site::Plan(Some(plan)));
        suspect.affected.extend(sharing.iter().map(|operator| operator.id.clone()));
        Suspect { severity: if plan.awaits_approval() { Severity::Warning } else { Severity::Error }, ..suspect }
    };
    let mut suspects = Vec::new();
    // The check gathers all the dropped versions, starting from the one that OLM names if it does.
    let dropped = stored_versions::dropped_by(case, plan);
    let is_reported = |(crd, _): &(&Crd, Vec<String>)| {
        plan.error().is_some_and(|it| it.contains("data loss") && it.contains(crd.name()))
    };
    if let Some((crd, versions)) = dropped.first().filter(|_| !dropped.iter().any(is_reported)) {
        let mut suspect = raise("crd-stored-version-removed", crd.name());
        suspect.facts.set("crd", crd.name());
        suspect.facts.set("version", &versions[0]);
        suspect.show(
            format!("bundle of {}", plan.reference()),
            format!("its CRD {} has no {}", crd.name(), versions.join(", ")),
        );
        suspects.push(suspect);
    }
    for crd in bundle.crds().filter(|crd| !schemas::offenders(case, crd).is_empty()) {
        let mut suspect = raise("crd-objects-fail-new-schema", crd.name());
        suspect.facts.set("crd", crd.name());
        suspects.push(suspect);
    }
    for step in plan.status.plan.iter().filter(|step| !step.is_done()) {
        let resource = &step.resource;
        let api_version = format!("{}/{}", resource.group, resource.version);
        let is_removed =
            platform::removed_by_step(step).is_some_and(|api| case.snapshot.kubernetes_minor() >= Some(api.removed_in));
        let comes_with_it = bundle.crds().any(|crd| crd.spec.group == resource.group);
        if is_removed || (case.snapshot.coverage.serves(&api_version, &resource.kind) == Some(false) && !comes_with_it)
        {
            let mut suspect = raise("api-removed", &resource.name);
            platform::set_step(&mut suspect, step);
            suspect.show(plan.reference(), format!("applies {} {} as {api_version}", resource.kind, resource.name));
            suspects.push(suspect);
        }
    }
    if plan.awaits_approval() {
        for (csv, server) in bundle.csvs().filter_map(|csv| Some((csv, platform::too_old_for(case, csv)?))) {
            let mut suspect = raise("min-kube-version", csv.name());
            let minimum = &csv.spec.min_kube_version;
            suspect.facts.set("minimum", minimum);
            suspect.summary = Some(format!("Approving {} will fail: it needs Kubernetes {minimum}", csv.name()));
            suspect.show(
                format!("bundle of {}", plan.reference()),
                format!("minKubeVersion is {minimum}, and the cluster runs {server}"),
            );
            suspect.repairs =
                Some(vec![super::by_hand("Upgrade the cluster first, and approve the plan after that", Risk::Upgrade)]);
            suspects.push(suspect);
        }
        suspects.extend(bundles::lost_bundle(case, plan).map(|_| raise("bundle-configmap-missing", "")));
    }
    suspects
}

/// Says which of these checks could be made on a waiting plan.
pub fn account(case: &Case, plan: &InstallPlan) -> String {
    let (bundle, snapshot) = (case.bundle(plan), case.snapshot);
    if !bundle.is_complete {
        return "Its bundle could not be read, so nothing was checked ahead of the approval.".to_owned();
    }
    let is_new = |crd: &Crd| snapshot.coverage.is_absent(&crd.reference()) && snapshot.crd(crd.name()).is_none();
    let saw_crds = bundle.crds().all(|crd| is_new(crd) || case.whole::<Crd>("", crd.name()).is_some());
    let saw_objects = bundle
        .crds()
        .all(|crd| is_new(crd) || matches!(snapshot.coverage.census.get(crd.name()), Some(Census::Counted(_))));
    let checks = [
        (saw_crds, "dropped stored versions"),
        (
            saw_crds,
            if saw_objects {
                "objects that its schemas reject"
            } else {
                "objects that its schemas reject (among those in view)"
            },
        ),
        (snapshot.kubernetes_minor().is_some(), "removed APIs"),
        (snapshot.cluster.kubernetes.is_some(), "minKubeVersion"),
    ];
    let named = |was_made: bool, lead: &str| {
        let names = words::list(checks.iter().filter(|(made, _)| *made == was_made).map(|(_, name)| name));
        (!names.is_empty()).then(|| format!("{lead} {names}."))
    };
    [named(true, "Its bundle was checked for"), named(false, "It could not be checked for")]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
}
