//! The Jobs that unpack bundles, which run in their catalog's namespace.

use crate::diagnoses::prelude::*;

/// No field ties an unpack Job to a Subscription. But its image's own name nearly always has the package's words.
fn unpacks_for(job: &Job, operator: &Operator) -> bool {
    let image =
        job.bundle_image().and_then(|image| image.rsplit('/').next()?.split([':', '@']).next()).unwrap_or_default();
    let stem: Vec<_> = operator.id.package.trim_end_matches("-operator").split('-').collect();
    image.split('-').collect::<Vec<_>>().windows(stem.len()).any(|words| words == stem)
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
        let is_its = |job: &&Job| unpacks_for(job, operator) || operator.wanted().is_none();
        let image = unfinished_jobs(cx, &subscription.spec.source_namespace).find(is_its)?.bundle_image()?;
        Some(Sighting::about(cx, rule::BUNDLE_UNPACK_FAILED, operator, Site::Elsewhere).with(Fact::Image, image).into())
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
    let of_subscription = seen.operator.and_then(Operator::subscription).map(|it| it.spec.source_namespace.as_str());
    let namespace = seen.facts.get(Fact::CatalogNamespace).or(of_subscription).unwrap_or_default();
    let mut found = Assessment::default();
    found.learn(Fact::CatalogNamespace, namespace);
    // So that none of the operator's own pods is taken for its cause.
    found.depend_on([ObjectRef::new(Kind::Job.name(), namespace, "")]);
    let owner =
        |job: &Job| seen.affected.iter().filter_map(|id| cx.operator(id)).find(|operator| unpacks_for(job, operator));
    let (jobs, image): (Vec<_>, _) = (unfinished_jobs(cx, namespace).collect(), seen.facts.get(Fact::Image));
    let is_meant = |job: &&&Job| if image.is_some() { job.bundle_image() == image } else { owner(job).is_some() };
    let sole = jobs.first().filter(|_| jobs.len() == 1 && image.is_none());
    let Some(job) = jobs.iter().filter(is_meant).max_by_key(|job| job.metadata.creation_timestamp).or(sole) else {
        let plan = seen.plan().filter(|plan| plan.status.phase != PlanPhase::Failed);
        found.may_pass_if(plan.is_some_and(|plan| cx.is_young(plan.metadata.creation_timestamp)));
        return found.likely();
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
        let holder = job.metadata.owners(Kind::ConfigMap.name()).next().map_or(job.name(), |owner| &owner.name);
        let holder = Target::of_or_named(cx.get::<ConfigMap>(namespace, holder), namespace, holder);
        for (kind, object) in [(Kind::Job, Target::of(*job)), (Kind::ConfigMap, holder)] {
            found.follow_up(Repair::Delete {
                title: format!("Delete this bundle's {}, and no other", kind.name()),
                object,
            });
        }
    }
    found.confirmed_if(job.is_whole())
}
