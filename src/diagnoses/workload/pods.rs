//! Which pods are looked at: those of an operator, those of OLM, and those that another failure depends on.

use std::collections::{BTreeMap, BTreeSet};

use super::containers;
use crate::diagnoses::prelude::*;

pub fn is_in_trouble(cx: &Context, pod: &Pod) -> bool {
    !troubles(cx, pod).is_empty()
}

fn troubles<'a>(cx: &Context<'a>, pod: &Pod) -> Vec<Sighting<'a>> {
    let refusal = pod.status.conditions.if_false("PodScheduled").filter(|it| it.reason == "Unschedulable");
    let unscheduled = |refusal: &Condition| {
        containers::sighting(cx, rule::POD_UNSCHEDULABLE, pod)
            .showing(format!("{}, PodScheduled", pod.reference()), &refusal.message)
    };
    pod.container_statuses()
        .flat_map(|status| containers::troubles(cx, pod, status))
        .chain(refusal.map(unscheduled))
        .collect()
}

/// The pods in view that have not ended, each with the operator that it belongs to.
fn pods<'a>(cx: &Context<'a>) -> impl Iterator<Item = (&'a Pod, Option<&'a Operator<'a>>)> + use<'a> {
    let owned =
        cx.operators.iter().flat_map(|operator| operator.pods.iter().map(move |pod| (pod.reference(), operator)));
    let owners: BTreeMap<_, _> = owned.collect();
    cx.in_view::<Pod>()
        .filter(|pod| pod.is_active() || !pod.is_whole())
        .map(move |pod| (pod, owners.get(&pod.reference()).copied()))
}

fn matters_by_itself(cx: &Context, pod: &Pod, owner: Option<&Operator>) -> bool {
    // Where its CatalogSource is in view, that says whether the pod matters.
    let is_alone = |catalog: &str| matches!(cx.find::<CatalogSource>(pod.namespace(), catalog), Presence::Unseen);
    let serves_catalog =
        || cx.origin() != Origin::Live && pod.catalog().is_some_and(is_alone) && cx.covers_namespace(pod.namespace());
    owner
        .map_or_else(|| cx.is_meant(pod) || pod.is_olms() || serves_catalog(), |_| cx.covers_namespace(pod.namespace()))
}

/// The pod itself, and the catalog or the Job that it runs for.
fn anchors(pod: &Pod) -> impl Iterator<Item = ObjectRef> {
    let beside = |kind: Kind, name: &str| ObjectRef::new(kind.name(), pod.namespace(), name);
    let catalog = pod.catalog().map(|name| beside(Kind::CatalogSource, name));
    let job = pod.metadata.owners(Kind::Job.name()).next().map(|job| beside(Kind::Job, &job.name));
    catalog.into_iter().chain(job).chain((!pod.name().is_empty()).then(|| pod.reference()))
}

pub fn detect<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let own = pods(cx).filter(|(pod, owner)| matters_by_itself(cx, pod, *owner));
    own.flat_map(|(pod, owner)| problems(cx, pod, owner)).collect()
}

/// A gather has the pods of a whole cluster, and only those that something depends on can be a cause.
pub fn detect_depended_on<'a>(cx: &Context<'a>, known: &Problems<'a>) -> Vec<Problem<'a>> {
    let wanted: BTreeSet<_> = known.all().flat_map(|seen| &seen.ties.depends_on).collect();
    let runs_pods =
        |object: &&&ObjectRef| [Kind::Job, Kind::CatalogSource].iter().any(|kind| kind.name() == object.kind);
    wanted.iter().filter(runs_pods).for_each(|object| drop(cx.within::<Pod>(&object.namespace)));
    let others = pods(cx)
        .filter(|(pod, owner)| !matters_by_itself(cx, pod, *owner) && anchors(pod).any(|it| wanted.contains(&it)));
    others.flat_map(|(pod, owner)| problems(cx, pod, owner)).collect()
}

fn problems<'a>(cx: &Context<'a>, pod: &Pod, owner: Option<&'a Operator<'a>>) -> Vec<Problem<'a>> {
    let assess = |mut seen: Sighting<'a>| {
        let mut found = Assessment::default().with_confidence(pod.is_whole());
        found.is_secondary_if(!matters_by_itself(cx, pod, owner));
        seen.ties.anchors.extend(anchors(pod));
        let Some(operator) = owner else {
            if let Some(catalog) = pod.catalog().filter(|_| pod.is_whole() || !pod.name().is_empty()) {
                found.learn(Fact::Catalog, catalog);
                found.learn(Fact::Who, format!("Pod {} of catalog {catalog}", pod.name()));
                if seen.rule.is(rule::OPERATOR_CRASH_LOOP) || seen.rule.is(rule::OPERATOR_OOM_KILLED) {
                    seen.rule = cx.rule(rule::CATALOG_POD_RESTARTING);
                } else if seen.rule.is(rule::POD_UNSCHEDULABLE) || seen.rule.is(rule::CONTAINER_CONFIG_ERROR) {
                    let title = "Add what the pod lacks, or change the CatalogSource's spec.grpcPodConfig";
                    found.repair([Repair::by_hand(Risk::Safe, title)]);
                }
            }
            return Problem::new(Sighting { is_loose: cx.is_meant(pod), ..seen }, found);
        };
        found.learn(Fact::Who, format!("Pod {} of {}", pod.name(), operator.id.package));
        offer_more_memory(&seen, &mut found, operator, pod);
        note_pinned_nodes(&seen, &mut found, operator);
        Problem::new(seen.blaming(operator), found)
    };
    troubles(cx, pod).into_iter().map(assess).collect()
}

fn offer_more_memory(seen: &Sighting, found: &mut Assessment, operator: &Operator, pod: &Pod) {
    let limit = seen.facts.get(Fact::Limit).and_then(quadrupled).filter(|_| operator.subscription().is_some());
    let Some((limit, deployment)) = limit.zip(pod.deployment_name()) else { return };
    found.note(format!("Its real need cannot be seen, so {limit}, four times the limit, is a guess."));
    let (deployment, container) = (deployment.to_owned(), seen.fact(Fact::Container).to_owned());
    found.repair([Repair::RaiseMemory { operator: operator.id.clone(), deployment, container, limit }]);
}

fn quadrupled(quantity: &str) -> Option<String> {
    let (number, unit) =
        quantity.split_at(quantity.find(|it: char| it.is_ascii_alphabetic()).unwrap_or(quantity.len()));
    Some(format!("{}{unit}", (number.parse::<f64>().ok()? * 4.0).ceil()))
}

fn note_pinned_nodes(seen: &Sighting, found: &mut Assessment, operator: &Operator) {
    let config = operator.subscription().and_then(|subscription| subscription.spec.config.as_ref());
    let selector = words::labels(config.into_iter().flat_map(|config| &config.node_selector));
    if seen.rule.is(rule::POD_UNSCHEDULABLE) && !selector.is_empty() {
        found.note(format!("The Subscription's spec.config.nodeSelector asks for nodes labelled {selector}."));
    }
}
