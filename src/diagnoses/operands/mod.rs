//! Failures that show in the objects which an operator manages.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::prelude::*;
use crate::rules::Voice;

const MAX_QUOTED: usize = 3;
/// A kind can have thousands of objects, but rarely more than a few things wrong with them.
const MAX_DISTINCT_MESSAGES: usize = 200;

pub const FAMILY: Family = Family {
    table: include_str!("rules.yaml"),
    readers: &[conditions],
    detectors: &[detect_not_ready],
    ..Family::EMPTY
};

/// Whether a condition tells of a fault: a good thing that is false, or a bad thing that is true.
fn is_trouble(condition: &Condition) -> bool {
    let names_a_fault = ["Degraded", "Fail", "Error"].iter().any(|word| condition.kind.contains(word));
    let is_deliberate = matches!(condition.reason.as_str(), "Removed" | "Disabled");
    !is_deliberate && if names_a_fault { condition.is_true() } else { condition.is_false() }
}

/// The objects in view of the kinds that an operator owns, each with the name of its CRD.
fn operands_of<'a>(cx: &Context<'a>, operator: &Operator<'a>) -> Vec<(&'a str, &'a CustomObject)> {
    let described = operator.csvs.iter().flat_map(|csv| &csv.spec.customresourcedefinitions.owned);
    let described = described.map(|api| (api.name.as_str(), cx.instances_of_described(api, &operator.id.namespace)));
    let defined = cx.crds_of(operator).into_iter().map(|crd| (crd.name(), cx.instances(crd, Depth::Sample)));
    let mut seen = BTreeSet::new();
    let kinds = defined.chain(described).filter(|(crd, _)| seen.insert(*crd));
    kinds.flat_map(|(crd, objects)| objects.into_iter().map(move |object| (crd, object))).collect()
}

fn source(object: &CustomObject) -> String {
    format!("{} {}", object.kind, qualified(object.namespace(), object.name()))
}

fn conditions<'a>(cx: &Context<'a>) -> Vec<Message<'a>> {
    if cx.operators.is_empty() {
        return distinct_messages(cx.custom_objects_in_view()).map(|it| Message { is_loose: true, ..it }).collect();
    }
    let of_operator = |operator: &'a Operator<'a>| {
        distinct_messages(operands_of(cx, operator).into_iter().map(|(_, object)| object))
            .map(move |it| it.about([operator]))
    };
    cx.chosen().flat_map(of_operator).collect()
}

fn distinct_messages<'a>(objects: impl Iterator<Item = &'a CustomObject>) -> impl Iterator<Item = Message<'a>> {
    let mut distinct: BTreeMap<&str, Message> = BTreeMap::new();
    for object in objects {
        for condition in object.conditions.iter().filter(|condition| is_trouble(condition)) {
            if let Some(known) = distinct.get_mut(condition.message.as_str()) {
                known.evidence.count += 1;
            } else if distinct.len() < MAX_DISTINCT_MESSAGES {
                let message = Message::new(
                    format!("{}, {}", source(object), condition.kind),
                    &condition.message,
                    Site::Operand(object),
                );
                distinct.insert(&condition.message, Message { voice: Voice::Operator, ..message });
            }
        }
    }
    distinct.into_values()
}

fn detect_not_ready<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    cx.chosen().filter_map(|operator| not_ready(cx, operator)).collect()
}

fn not_ready<'a>(cx: &Context<'a>, operator: &'a Operator<'a>) -> Option<Problem<'a>> {
    let is_fault = |it: &&Condition| matches!(it.kind.as_str(), "Ready" | "Available" | "Degraded") && is_trouble(it);
    let objects = operands_of(cx, operator).into_iter();
    let mut faults: Vec<_> =
        objects.filter_map(|(crd, it)| Some((crd, it, it.conditions.iter().find(is_fault)?))).collect();
    faults.sort_by_key(|(_, _, fault)| Reverse(fault.last_transition_time));
    let &(crd, _, newest) = faults.first()?;
    let mut found = Assessment::default().with_confidence(true);
    found.learn(Fact::Crd, crd);
    found.learn(
        Fact::Count,
        format!("{} {}", words::count(faults.len(), "object"), if faults.len() == 1 { "is" } else { "are" }),
    );
    for (_, object, fault) in faults.iter().take(MAX_QUOTED) {
        found.show(source(object), format!("{}={} ({}): {}", fault.kind, fault.status, fault.reason, fault.message));
    }
    let installed = operator.wanted_csv().and_then(|csv| csv.metadata.creation_timestamp);
    if installed.is_none() || newest.last_transition_time < installed {
        found.rate(Severity::Info);
    }
    Some(Problem::new(Sighting::about(cx, rule::OPERAND_NOT_READY, operator, Site::Elsewhere), found))
}
