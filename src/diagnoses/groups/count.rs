//! A namespace needs exactly one OperatorGroup.

use std::collections::BTreeSet;

use super::modes::{SHARED_NAMESPACE, sole_group, supported_by_all};
use crate::diagnoses::prelude::*;

/// Recent OLM says nothing of either on the Subscription, so each is looked for.
pub fn detect<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let detect = |operator: &'a Operator<'a>| {
        let namespace = &operator.id.namespace;
        let rule = match cx.within::<OperatorGroup>(namespace).count() {
            0 if cx.has_all::<OperatorGroup>(namespace) || is_silent(cx, operator) => rule::OPERATOR_GROUP_MISSING,
            2.. if !namespace.is_empty() => rule::OPERATOR_GROUP_MULTIPLE,
            _ => return None,
        };
        Some(Sighting::about(cx, rule, operator, Site::Elsewhere).into())
    };
    cx.examined().filter(|operator| operator.extension.is_none()).filter_map(detect).collect()
}

/// Whether a Subscription that OLM has seen shows neither progress nor a fault.
fn is_silent(cx: &Context, operator: &Operator) -> bool {
    let is_silent =
        |it: &Subscription| it.status.state.is_empty() && !it.status.conditions.iter().any(Condition::is_true);
    let was_seen = |it: &Subscription| !it.status.conditions.is_empty() && it.status.last_updated.is_some();
    // With no group, OLM fails every CSV of the namespace.
    let runs = |csv: &Csv| csv.status.phase == CsvPhase::Succeeded && csv.copied_from().is_none();
    operator.csvs.is_empty()
        && operator.plan.is_none()
        && operator.subscription().is_some_and(|it| is_silent(it) && was_seen(it))
        && !cx.within::<Csv>(&operator.id.namespace).any(runs)
}

pub fn missing<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let namespace = seen.namespace();
    match sole_group(cx, namespace) {
        Some(group) if group.status.namespaces.is_empty() => return Verdict::instead(rule::OPERATOR_GROUP_NO_TARGETS),
        Some(_) => return Verdict::Over,
        None if cx.within::<OperatorGroup>(namespace).count() > 1 => return Verdict::Over,
        None => {}
    }
    let mut found = Assessment::default();
    let is_counted = !namespace.is_empty() && cx.has_all::<OperatorGroup>(namespace);
    if is_counted {
        found.show(format!("Namespace {namespace}"), "has no OperatorGroup");
    } else if let Some(subscription) =
        seen.operator.and_then(Operator::subscription).filter(|_| seen.evidence.is_empty())
    {
        found.show(subscription.reference(), "has no state, no plan and no error, and the input has no OperatorGroup");
    }
    let targets = match ["OwnNamespace", "AllNamespaces"].map(|mode| supported_by_all(cx, namespace, mode)) {
        _ if namespace.is_empty() => return found.likely(),
        _ if namespace == SHARED_NAMESPACE => Vec::new(),
        [Some(true), _] => vec![namespace.to_owned()],
        [_, Some(true)] => Vec::new(),
        [None, _] => {
            found.note("The operator's install modes could not be read, so targeting its own namespace, the narrowest choice, is a guess.");
            vec![namespace.to_owned()]
        }
        _ => return found.confirmed_if(is_counted),
    };
    found.repair([Repair::CreateOperatorGroup { namespace: namespace.to_owned(), targets }]);
    found.confirmed_if(is_counted)
}

pub fn multiple<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    // A paste may list the groups of all namespaces without saying which one it is about.
    let is_crowded = |namespace: &&str| seen.is_loose && cx.within::<OperatorGroup>(namespace).count() > 1;
    let crowded = || cx.in_view::<OperatorGroup>().map(Resource::namespace).find(is_crowded);
    let namespace = seen.facts.get(Fact::Namespace).or_else(crowded).unwrap_or_default();
    let groups: Vec<_> = cx.within::<OperatorGroup>(namespace).collect();
    let mut found = Assessment::default();
    if groups.len() < 2 {
        let is_counted = cx.has_all::<OperatorGroup>(namespace) || sole_group(cx, namespace).is_some();
        return if is_counted && !seen.is_loose { Verdict::Over } else { found.likely() };
    }
    found.learn(Fact::Namespace, namespace);
    found.learn(Fact::Count, groups.len());
    found.show(
        format!("Namespace {namespace}"),
        format!("has the OperatorGroups {}", words::list(groups.iter().map(|it| it.name()))),
    );
    let deployments = cx.operators_in(namespace).iter().flat_map(|operator| &operator.deployments);
    let in_use: BTreeSet<_> =
        deployments.filter_map(|it| it.spec.template.metadata.annotation("olm.operatorGroup")).collect();
    let kept = groups.iter().min_by_key(|it| (!in_use.contains(it.name()), it.metadata.creation_timestamp));
    let Some(kept) = kept.filter(|_| groups.iter().all(|group| group.is_whole())) else { return found.likely() };
    let why = if in_use.contains(kept.name()) { "the running Deployments name it" } else { "it is the oldest" };
    found.note(format!("Keep {}: {why}.", kept.name()));
    let delete = |group: &&OperatorGroup| Repair::Delete {
        title: format!("Delete the extra OperatorGroup {}", group.name()),
        object: Target::of(*group),
    };
    found.repair(groups.iter().filter(|group| group.name() != kept.name()).map(delete));
    found.confirmed()
}
