//! What a namespace's one OperatorGroup selects, provides and is annotated with.

use std::collections::BTreeSet;

use serde_json::json;

use super::modes::sole_group;
use crate::diagnoses::prelude::*;
use crate::model::duration;

const DURATION_ANNOTATIONS: [&str; 2] =
    ["operatorframework.io/bundle-unpack-timeout", "operatorframework.io/bundle-unpack-min-retry-interval"];

pub fn detect<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let detect = |operator: &'a Operator<'a>| {
        let rule = match sole_group(cx, &operator.id.namespace)? {
            group if malformed_duration(group).is_some() => rule::OPERATOR_GROUP_BAD_ANNOTATION,
            group if group.status.namespaces.is_empty() && group.spec.selector.is_some() => {
                rule::OPERATOR_GROUP_NO_TARGETS
            }
            _ => return None,
        };
        Some(Sighting::about(cx, rule, operator, Site::Elsewhere).into())
    };
    cx.examined().filter(|operator| operator.extension.is_none()).filter_map(detect).collect()
}

fn malformed_duration(group: &OperatorGroup) -> Option<(&'static str, &str)> {
    let mut values = DURATION_ANNOTATIONS.into_iter().filter_map(|key| Some((key, group.metadata.annotation(key)?)));
    values.find(|(_, value)| !duration::is_go_notation(value))
}

/// The APIs that the failing CSV owns, as an OperatorGroup lists them.
fn owned_apis(seen: &Sighting) -> BTreeSet<String> {
    let Site::Csv(csv) = seen.site else { return BTreeSet::new() };
    let owned = csv.spec.customresourcedefinitions.owned.iter();
    owned.map(|it| format!("{}.{}.{}", it.kind, it.version, group_of_crd(&it.name))).collect()
}

pub fn intersecting<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(own) = sole_group(cx, seen.namespace()) else { return Verdict::likely() };
    let (apis, mut found, mut rivals) = (owned_apis(seen), Assessment::default(), Vec::new());
    let reach = |group: &'a OperatorGroup| {
        group.status.namespaces.iter().chain([&group.metadata.namespace]).collect::<BTreeSet<_>>()
    };
    for other in cx.everywhere::<OperatorGroup>().filter(|other| other.namespace() != own.namespace()) {
        let shared_apis = words::list(other.provided_apis().filter(|api| apis.contains(*api)));
        let shared = match own.is_global() || other.is_global() {
            true => "every namespace that the narrower one does".to_owned(),
            false => words::list(reach(own).intersection(&reach(other))),
        };
        if !shared_apis.is_empty() && !shared.is_empty() {
            let name = qualified(other.namespace(), other.name());
            found.show(
                format!("OperatorGroup {name}"),
                format!("provides {shared_apis}, and both groups reach {shared}"),
            );
            rivals.push(name);
        }
    }
    found.learn(Fact::OtherGroup, words::list(&rivals));
    found.confirmed_if(!rivals.is_empty())
}

pub fn static_apis<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(group) = sole_group(cx, seen.namespace()) else { return Verdict::likely() };
    let lacking =
        words::list(owned_apis(seen).into_iter().filter(|api| !group.provided_apis().any(|listed| listed == api)));
    let mut found = Assessment::default();
    found.show(
        group.reference(),
        format!("has staticProvidedAPIs{}{lacking}", if lacking.is_empty() { "" } else { ", and lacks " }),
    );
    if group.spec.static_provided_apis { found.confirmed() } else { Verdict::Over }
}

pub fn no_targets<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(group) = sole_group(cx, seen.namespace()) else { return Verdict::likely() };
    let mut found = Assessment::default();
    found.learn(Fact::OperatorGroup, group.name());
    found.show(group.reference(), "status.namespaces is empty");
    if group.status.namespaces.is_empty() { found.confirmed() } else { Verdict::Over }
}

pub fn bad_annotation<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(group) = sole_group(cx, seen.namespace()) else { return Verdict::likely() };
    let Some((key, value)) = malformed_duration(group) else { return Verdict::Over };
    let mut found = Assessment::default();
    found.learn(Fact::OperatorGroup, group.name());
    found.learn(Fact::Annotation, key);
    found.learn(Fact::Value, value);
    found.show(group.reference(), format!("{key}: {value}"));
    let (title, patch) =
        (format!("Remove {key}, so that OLM uses its default"), json!({"metadata": {"annotations": {key: null}}}));
    found.repair([Repair::Patch { title, object: Target::of(group), patch, risk: Risk::Safe }]);
    found.confirmed()
}
