//! Bundles that cannot be unpacked, found or used.

use super::Verdict;
use crate::diagnose::Suspects;
use crate::diagnose::case::Case;
use crate::diagnose::suspect::{Site, Suspect};
use crate::fix::Repair;
use crate::rules::Risk;
use crate::snapshot::Stored;
use crate::snapshot::bundle::BundleRef;
use crate::snapshot::coverage::Presence;
use crate::snapshot::objects::*;
use crate::snapshot::operator::Operator;

/// Nothing ties an unpack Job to a Subscription but the name of the image, which nearly always has the package's stem.
fn unpacks_for(job: &Job, operator: &Operator) -> bool {
    let stem = operator.id.package.trim_end_matches("-operator");
    !stem.is_empty() && job.bundle_image().is_some_and(|image| image.contains(stem))
}

fn unfinished_jobs<'a>(case: &Case<'a>, namespace: &str) -> impl Iterator<Item = &'a Job> + use<'a> {
    case.snapshot.within::<Job>(namespace).filter(|job| job.is_unfinished_unpack())
}

/// `BundleUnpacking` outlives the unpacking, so it counts only with a Job that has not finished.
pub fn detect_stalled_unpack<'a>(case: &Case<'a>) -> Suspects<'a> {
    let detect = |operator: &'a Operator<'a>| {
        let subscription =
            operator.subscription().filter(|it| it.status.conditions.if_true("BundleUnpacking").is_some())?;
        let is_its = |job: &&Job| unpacks_for(job, operator) || operator.wanted().is_none();
        let job = unfinished_jobs(case, &subscription.spec.source_namespace).find(is_its)?;
        let mut suspect = Suspect::about(case, "bundle-unpack-failed", operator, Site::Elsewhere);
        suspect.facts.set("image", job.bundle_image()?);
        Some(suspect)
    };
    case.examined().filter_map(detect).collect()
}

pub fn unpack_failed<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let source_namespace =
        suspect.operator.and_then(Operator::subscription).map(|it| it.spec.source_namespace.as_str());
    suspect.facts.set_if_unknown("catalog_namespace", source_namespace.unwrap_or_default());
    let namespace = suspect.fact("catalog_namespace");
    suspect.depends_on.insert(ObjectRef::new("Job", &namespace, ""));
    let affected: Vec<_> = suspect.affected.iter().filter_map(|id| case.operator(id)).collect();
    let owner = |job: &Job| affected.iter().copied().find(|operator| unpacks_for(job, operator));
    let jobs: Vec<_> = unfinished_jobs(case, &namespace).collect();
    let is_meant =
        |job: &&&Job| suspect.facts.get("image").map_or(owner(job).is_some(), |it| job.bundle_image() == Some(it));
    let sole = jobs.first().filter(|_| jobs.len() == 1 && suspect.facts.get("image").is_none());
    let Some(job) = jobs.iter().filter(is_meant).max_by_key(|job| job.metadata.creation_timestamp).or(sole) else {
        let plan = suspect.plan().filter(|plan| plan.status.phase != PlanPhase::Failed);
        suspect.may_pass = plan.is_some_and(|plan| case.is_young(plan.metadata.creation_timestamp));
        return Verdict::Unverified;
    };
    if let Some(operator) = owner(job) {
        suspect.reassign(operator);
    }
    suspect.facts.set("job", job.name());
    suspect.depends_on.insert(job.reference());
    let failure = job.status.conditions.if_true("Failed");
    let state = failure.map_or("has not finished".to_owned(), |it| format!("failed ({})", it.reason));
    suspect.show(job.reference(), format!("{state} unpacking {}", job.bundle_image().unwrap_or_default()));
    suspect.may_pass = failure.is_none() && case.is_young(job.metadata.creation_timestamp);
    if let Some(failure) = failure {
        suspect.facts.set_if_unknown("reason", &failure.reason);
        let config_map = job.metadata.owners("ConfigMap").next().map_or(job.name(), |owner| &owner.name);
        suspect.follow_up =
            [("job", job.reference()), ("configmap", ObjectRef::new("ConfigMap", &namespace, config_map))]
                .map(|(resource, object)| Repair::Delete {
                    title: format!("Delete this bundle's {}, and no other", object.kind),
                    resource: resource.to_owned(),
                    object,
                    risk: Risk::Safe,
                })
                .into();
    }
    Verdict::confirmed_if(job.is_whole())
}

/// The first ConfigMap of a plan's bundles that is known to be gone.
pub fn lost_bundle(case: &Case, plan: &InstallPlan) -> Option<BundleRef> {
    let is_lost =
        |it: &BundleRef| matches!(case.snapshot.find::<ConfigMap>(&it.namespace, &it.name), Presence::Missing);
    plan.bundle_refs().into_iter().find(is_lost)
}

pub fn config_map_missing<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(plan) = suspect.plan() else { return Verdict::Unverified };
    let Some(lost) = lost_bundle(case, plan) else {
        return if case.bundle(plan).is_complete { Verdict::Refuted } else { Verdict::Unverified };
    };
    suspect.show(
        plan.reference(),
        format!("its steps point to ConfigMap {}/{}, which does not exist", lost.namespace, lost.name),
    );
    suspect.repairs = Some(Vec::new());
    if plan.awaits_approval() {
        suspect.summary = Some(format!("Approving {} will fail: its unpacked bundle is gone", suspect.fact("csv")));
        let title = "Delete the waiting plan; OLM unpacks the bundle again and makes a new one to approve".to_owned();
        suspect.repairs = Some(vec![Repair::Delete {
            title,
            resource: "installplan".to_owned(),
            object: plan.reference(),
            risk: Risk::Safe,
        }]);
        // This plan must not be approved.
        suspect.site = Site::Plan(None);
    }
    Verdict::Confirmed
}

pub fn invalid<'a>(_case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    if suspect.operator.is_some_and(|it| it.subscription().is_some() && !it.is_settled() && it.wanted_csv().is_some()) {
        suspect.follow_up.push(Repair::ReinstallOnChannel(suspect.operator_id()));
    }
    Verdict::Unverified
}
