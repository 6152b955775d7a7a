//! The Jobs that unpack bundles, which run in their catalog's namespace.

use crate::diagnoses::prelude::*;

/// No field ties an unpack Job to a Subscription. Its image is from the repository that the operator's earlier
/// bundles came from, or is named after the very package.
fn unpacks_for(cx: &Context, job: &Job, operator: &Operator) -> bool {
    let repository = repository_of(job.bundle_image().unwrap_or_default());
    let lookups = cx.within::<InstallPlan>(&operator.id.namespace).flat_map(|plan| &plan.status.bundle_lookups);
    let mut earlier = lookups.filter(|lookup| operator.claims_csv(&lookup.identifier));
    let name = repository.rsplit('/').next().unwrap_or_default();
    name.strip_suffix("-bundle").unwrap_or(name) == operator.id.package
        || earlier.any(|lookup| repository_of(&lookup.path) == repository)
}

fn unfinished_jobs<'a>(cx: &Context<'a>, namespace: &str) -> impl Iterator<Item = &'a Job> + use<'a> {
    cx.within::<Job>(namespace).filter(|job| job.is_unfinished_unpack())
}

/// The pod is deleted at the Job's deadline, and then only events tell what it met.
pub fn events<'a>(cx: &Context<'a>) -> Vec<Message<'a>> {
    let of_job = |job: &'a Job| {
        let is_its = |event: &&Event| {
            (event.is_about(Kind::Job.name(), &job.metadata) && event.reason == "FailedCreate")
                || job.names_pod(&event.involved_object.name)
        };
        cx.within::<Event>(job.namespace())
            .filter(|event| event.is_warning())
            .filter(is_its)
            .map(|event| {
                let message =
                    Message::of_event(event).with(Fact::Namespace, job.namespace()).with(Fact::Who, "The unpack Job");
                Message { site: Site::Pod, anchor: Some(job.reference()), is_secondary: true, ..message }
            })
            .collect::<Vec<_>>()
    };
    cx.in_view::<Job>().filter(|job| job.is_unfinished_unpack()).flat_map(of_job).collect()
}

/// `BundleUnpacking` outlives the unpacking, so it counts only with a Job that has not finished.
pub fn detect_stalled<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let detect = |operator: &'a Operator<'a>| {
        let subscription =
            operator.subscription().filter(|it| it.status.conditions.if_true("BundleUnpacking").is_some())?;
        let jobs: Vec<_> = unfinished_jobs(cx, &subscription.spec.source_namespace).collect();
        let own = jobs.iter().find(|job| unpacks_for(cx, job, operator)).and_then(|job| job.bundle_image());
        let seen = Sighting::about(cx, rule::BUNDLE_UNPACK_FAILED, operator, Site::Elsewhere);
        match own {
            Some(image) => Some(seen.with(Fact::Image, image).into()),
            None if jobs.is_empty() || operator.wanted().is_some() => None,
            None => Some(seen.showing(subscription.reference(), "has BundleUnpacking=True, and no plan").into()),
        }
    };
    cx.examined().filter_map(detect).collect()
}

/// A table shows an unpack pod only by its name: most of a hash, and five characters.
pub fn detect_failed_rows<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let has_failed = |pod: &&Pod| {
        let mut exits = pod.container_statuses().filter_map(|status| status.state.terminated.as_ref());
        !pod.is_whole()
            && exits.any(|exit| exit.reason == "Error")
            && regex::regex!("^[0-9a-f]{58}[a-z0-9]{5}$").is_match(pod.name())
    };
    let sight = |pod: &Pod| {
        let seen = Sighting { is_loose: true, ..Sighting::new(cx.rule(rule::BUNDLE_UNPACK_FAILED), Site::Elsewhere) };
        seen.with(Fact::CatalogNamespace, pod.namespace())
            .showing(pod.reference(), "unpacks a bundle, and ended in Error")
    };
    cx.in_view::<Pod>().filter(has_failed).filter(|pod| cx.is_meant(pod)).map(|pod| sight(pod).into()).collect()
}

pub fn failed<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    if seen.is_under_v1() {
        return Verdict::likely();
    }
    let of_subscription = seen.operator.and_then(Operator::subscription).map(|it| it.spec.source_namespace.as_str());
    let namespace = seen.facts.get(Fact::CatalogNamespace).or(of_subscription).unwrap_or_default();
    let mut found = Assessment::default();
    found.learn(Fact::CatalogNamespace, namespace);
    // So that none of the operator's own pods is taken for its cause.
    found.depend_on([ObjectRef::new(Kind::Job.name(), namespace, "")]);
    let owner = |job: &Job| seen.affected.iter().filter_map(|id| cx.operator(id)).find(|it| unpacks_for(cx, job, it));
    let (jobs, image): (Vec<_>, _) = (unfinished_jobs(cx, namespace).collect(), seen.facts.get(Fact::Image));
    let is_meant = |job: &&&Job| if image.is_some() { job.bundle_image() == image } else { owner(job).is_some() };
    let Some(job) = jobs.iter().filter(is_meant).max_by_key(|job| job.metadata.creation_timestamp) else {
        return without_its_job(cx, seen, namespace, &jobs, found);
    };
    owner(job).into_iter().for_each(|operator| found.blame(operator));
    found.learn(Fact::Job, job.name());
    found.depend_on([job.reference()]);
    let failure = job.status.conditions.if_true("Failed");
    let state = failure.map_or("has not finished".to_owned(), |it| format!("failed ({})", it.reason));
    found.show(job.reference(), format!("{state} unpacking {}", job.bundle_image().unwrap_or_default()));
    found.may_pass_if(failure.is_none() && cx.is_young(job.metadata.creation_timestamp));
    if let Some(failure) = failure {
        found.learn(Fact::Reason, seen.facts.get(Fact::Reason).unwrap_or(&failure.reason));
        // A cause that still holds brings its own repair.
        found.repair([]);
        let tries = jobs
            .iter()
            .filter(|it| it.bundle_image() == job.bundle_image() && it.status.conditions.if_true("Failed").is_some());
        for job in tries {
            let title = "Delete the failed Job, but not its ConfigMap, which other plans may need".to_owned();
            found.follow_up(Repair::Delete { title, object: Target::of(*job) });
        }
    }
    found.confirmed_if(job.is_whole())
}

/// `others` are the unfinished Jobs, none of which is known to be this operator's.
fn without_its_job<'a>(
    cx: &Context,
    seen: &Sighting,
    namespace: &str,
    others: &[&Job],
    mut found: Assessment<'a>,
) -> Verdict<'a> {
    let plan = seen.plan().filter(|plan| plan.status.phase != PlanPhase::Failed);
    let is_fresh =
        |job: &&Job| cx.is_young(job.metadata.creation_timestamp) && job.status.conditions.if_true("Failed").is_none();
    let has_failed = seen.has(Fact::Reason);
    found.may_pass_if(plan.is_some_and(|plan| cx.is_young(plan.metadata.creation_timestamp)));
    found.may_pass_if(!has_failed && !others.is_empty() && others.iter().all(is_fresh));
    if !others.is_empty() {
        let others =
            words::list(others.iter().map(|it| format!("{} ({})", it.name(), it.bundle_image().unwrap_or_default())));
        found.note(format!("None of the unfinished Jobs is known to be this operator's: {others}."));
    } else if has_failed && !seen.is_loose && !namespace.is_empty() && cx.has_all::<Job>(namespace) {
        found.note("The failed Job is gone already, so all that is left is to make OLM try again.");
        found.repair([]);
        return found.confirmed();
    }
    found.likely()
}
