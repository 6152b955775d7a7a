//! Existing objects that a new CRD's schema rejects.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde_json::Value;

use super::validation::{Violation, are_surely_valid, violations};
use crate::diagnoses::prelude::*;

/// Past this many, offending objects are only counted.
const MAX_SHOWN: usize = 50;

/// The API server's words for the constraints that are checked here too.
const CHECKED_PROBLEMS: [&str; 11] = [
    "Required value",
    "Unsupported value",
    "must be of type",
    "should match",
    "should be less than",
    "should be greater than",
    "should be a multiple of",
    "should be at least",
    "should have at",
    "Too long",
    "Too many",
];

pub struct Offender<'a> {
    object: &'a CustomObject,
    /// The version at which it fails.
    version: String,
    violations: Vec<Violation>,
}

/// The objects as OLM lists them at one version, and the schema that it holds them against.
struct Trial<'a, 'n> {
    version: &'n str,
    schema: &'n Schema,
    objects: Vec<(&'a CustomObject, Cow<'a, Value>)>,
}

impl Trial<'_, '_> {
    fn documents(&self) -> Vec<&Value> {
        self.objects.iter().map(|(_, document)| &**document).collect()
    }
}

/// One for each version that is served before and after. What a webhook would make of an object cannot be told.
fn trials<'a, 'n>(cx: &Context<'a>, live: &'a Crd, new: &'n Crd) -> Vec<Trial<'a, 'n>> {
    let objects = cx.instances(live, Depth::All);
    let trial = |version: &'n CrdVersion| {
        let as_listed = |object: &&'a CustomObject| match live.schema(&version.name) {
            _ if object.version() == version.name || live.spec.preserve_unknown_fields => {
                Some((*object, Cow::Borrowed(&object.document)))
            }
            Some(schema) if !live.converts_by_webhook() => Some((*object, Cow::Owned(schema.pruned(&object.document)))),
            _ => None,
        };
        let objects = objects.iter().filter(|object| object.is_whole()).filter_map(as_listed).collect();
        Some(Trial { version: &version.name, schema: version.schema.root.as_ref()?, objects })
    };
    new.served_versions().filter(|version| live.serves(&version.name)).filter_map(trial).collect()
}

/// OLM lets a CRD that converts by webhook through, whatever its objects hold.
pub fn of<'a>(cx: &Context<'a>, new: &Crd) -> Vec<Offender<'a>> {
    let Some(live) = cx.whole_crd(new.name()).filter(|_| !new.converts_by_webhook()) else { return Vec::new() };
    let mut offenders = Vec::new();
    for trial in trials(cx, live, new).iter().filter(|trial| !trial.objects.is_empty()) {
        let Some(violations) = violations(trial.schema, &trial.documents()) else {
            cx.cannot_judge(
                format!("the objects of {} at {}", new.name(), trial.version),
                "the new schema is not a valid one",
            );
            continue;
        };
        let judged = trial.objects.iter().zip(violations);
        offenders.extend(judged.filter(|(_, found)| !found.is_empty()).map(|((object, _), violations)| Offender {
            object,
            version: trial.version.to_owned(),
            violations,
        }));
    }
    offenders
}

pub fn check<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let name = seen.fact(Fact::Crd);
    // The objects of a CRD whose names were refused cannot be listed, and OLM reports that under the same words.
    if cx.crd(name).is_some_and(|crd| crd.status.conditions.if_false("NamesAccepted").is_some()) {
        return Verdict::instead(rule::CRD_NOT_ESTABLISHED);
    }
    let Some(bundle) = seen.bundle(cx) else { return Verdict::likely() };
    let Some((new, live)) = bundle.crd(name).zip(cx.whole_crd(name)) else { return Verdict::likely() };
    let offenders = of(cx, new);
    if offenders.is_empty() {
        return if is_cured(cx, seen, live, new) { Verdict::Over } else { Verdict::likely() };
    }
    let mut found = Assessment::default();
    for Offender { object, version, violations } in offenders.iter().take(MAX_SHOWN) {
        let at = if object.version() == version { String::new() } else { format!(", read as {version}") };
        let problems: Vec<_> = violations.iter().map(Violation::to_string).collect();
        found
            .show(format!("{} {}{at}", object.kind, qualified(object.namespace(), object.name())), problems.join("; "));
    }
    let distinct: BTreeSet<_> = offenders.iter().map(|it| it.object.reference()).collect();
    let number = words::count(distinct.len(), &format!("{} object", live.spec.names.kind));
    if cx.is_imagined() {
        found.rate(Severity::Warning);
        let [operator, goal] = [Fact::Operator, Fact::Goal].map(|fact| seen.fact(fact));
        found.summarize(format!(
            "{operator} may fail to {goal}: its new schema of {name} rejects objects that were valid"
        ));
        found.note(format!(
            "It depends on what a cluster holds: the old release's own examples include {number} that would fail."
        ));
    } else {
        found.note(format!("{number} would be refused."));
        look_past_edits(&mut found, seen, live, &offenders);
    }
    if seen.awaits_approval() {
        found.summarize(format!("Approving {} will fail: its schema of {name} rejects {number}", seen.fact(Fact::Csv)));
    }
    found.confirmed()
}

/// An object cannot be given a field that the live CRD drops when it stores it.
fn look_past_edits(found: &mut Assessment, seen: &Sighting, live: &Crd, offenders: &[Offender]) {
    let (storage, crd) = (live.storage_version().unwrap_or_default(), live.name().to_owned());
    let is_dropped =
        |path: &str| !live.spec.preserve_unknown_fields && live.schema(storage).is_some_and(|it| !it.keeps(path));
    let hopeless =
        |offender: &Offender| offender.violations.iter().find(|it| is_dropped(&it.path)).map(|it| it.path.clone());
    let Some(field) = offenders.iter().find_map(hopeless) else { return };
    found.note(format!("No edit can help as things are, since the live CRD does not store {field}."));
    let needed = seen.operator.and_then(Operator::installed_csv).and_then(|csv| csv.needed_version(&crd));
    let versions: BTreeSet<_> = offenders.iter().map(|offender| offender.version.as_str()).collect();
    if versions.iter().all(|version| *version != storage && Some(*version) != needed) {
        found.repair(
            versions.into_iter().map(|version| Repair::StopServing { crd: crd.clone(), version: version.to_owned() }),
        );
    } else {
        let title =
            format!("Add {field} to the live CRD's schema as the new release has it, and then set it in each object");
        found.repair([Repair::BackUp { crd }, Repair::by_hand(Risk::DataLoss, title)]);
    }
}

/// Given that no object in view surely breaks the new schema: whether that disproves the message. It does not if the
/// list itself failed, or if any constraint could not be checked.
fn is_cured(cx: &Context, seen: &Sighting, live: &Crd, new: &Crd) -> bool {
    let objects = cx.instances(live, Depth::All);
    let is_named = |object: &CustomObject| qualified(object.namespace(), object.name()) == seen.fact(Fact::Object);
    let has_all = cx.census(live.name()) == Some(&Census::Counted(objects.len()));
    let is_checked = CHECKED_PROBLEMS.iter().any(|words| seen.fact(Fact::Error).contains(words));
    if seen.has(Fact::Object) && !objects.iter().any(|object| is_named(object)) {
        return has_all;
    }
    let is_blamed = |trial: &&Trial| seen.facts.get(Fact::Version).is_none_or(|version| version == trial.version);
    let passes =
        |trial: &Trial| trial.objects.len() == objects.len() && are_surely_valid(trial.schema, &trial.documents());
    is_checked
        && (has_all || seen.has(Fact::Object))
        && cx.has_whole_schemas()
        && trials(cx, live, new).iter().filter(is_blamed).all(passes)
}
