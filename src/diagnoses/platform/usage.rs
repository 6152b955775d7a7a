//! The APIs that operators use, and that the cluster's upgrade takes away.

use std::collections::BTreeMap;

use super::{apis, next_release};
use crate::diagnoses::prelude::*;
use crate::model::version::Minor;

/// In the installed bundles, as their plans or their catalogs show them.
pub fn detect_in_bundles<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let mut problems = Vec::new();
    for operator in cx.chosen().filter(|_| next_release::is_asked_about(cx)) {
        let steps = operator.plan.iter().flat_map(|plan| plan.status.plan.iter().map(move |step| (plan, step)));
        let own = steps.filter(|(_, step)| Some(step.resolving.as_str()) == operator.wanted());
        let mut resources: Vec<_> = own.map(|(plan, step)| (plan.reference().to_string(), &step.resource)).collect();
        if let Some(release) =
            cx.itineraries.get(&operator.id).map(|it| &it.traveller.installed).filter(|_| resources.is_empty())
        {
            resources.extend(release.bundle().contents.iter().map(|it| (format!("bundle {}", release.name), it)));
        }
        for (source, resource) in resources.into_iter().filter(|(_, it)| apis::removal_of(it).is_some()) {
            let seen = Sighting::about(cx, rule::API_REMOVED, operator, Site::Elsewhere)
                .with(Fact::Announced, "in the bundle");
            problems.push(apis::sighting_of(seen, source, resource).into());
        }
    }
    problems
}

/// In the last day's requests, which OpenShift counts for each user.
pub fn detect_in_requests<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    if cx.options.goal.platform.is_none() {
        return Vec::new();
    }
    let counts: Vec<_> = cx.everywhere::<ApiRequestCount>().collect();
    if counts.is_empty() {
        cx.cannot_judge("the APIs that operators call from their code", "no APIRequestCount is in view");
    }
    let is_removed = |count: &&ApiRequestCount| {
        Minor::parse(&count.status.removed_in_release).is_some_and(|it| next_release::removes(cx, it))
    };
    counts.into_iter().filter(is_removed).flat_map(|count| callers(cx, count)).collect()
}

fn callers<'a>(cx: &Context<'a>, count: &ApiRequestCount) -> Vec<Problem<'a>> {
    let mut requests: BTreeMap<&str, i64> = BTreeMap::new();
    count
        .status
        .requests()
        .for_each(|it| *requests.entry(&it.username).or_default() += it.request_count.min(i32::MAX.into()));
    let caller = |(user, requests): (&str, i64)| {
        let namespace = user.strip_prefix("system:serviceaccount:")?.split(':').next()?;
        let operator = cx.operators_in(namespace).iter().find(|it| it.runs_as(user))?;
        let (api, release) = (count.name(), &count.status.removed_in_release);
        let seen = Sighting::about(cx, rule::API_REMOVED, operator, Site::Elsewhere)
            .with(Fact::Api, api)
            .with(Fact::Kind, api);
        let mut found = Assessment::default();
        found.summarize(format!(
            "{} blocks the cluster's upgrade: it calls {api}, which Kubernetes {release} removes",
            operator.id.package
        ));
        found.show(count.reference(), format!("{user} made {requests} requests in the last day"));
        found.note("Some operators only probe for an old API and do without it; its vendor can tell.");
        next_release::blocks(cx, &seen, &mut found);
        Some(Problem::foreseen(seen, found.with_confidence(true)))
    };
    requests.into_iter().filter_map(caller).collect()
}
