//! OperatorGroups: how many a namespace has, and whether their targets suit its operators.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::Verdict;
use crate::diagnose::case::Case;
use crate::diagnose::suspect::{Site, Suspect};
use crate::diagnose::{Suspects, words};
use crate::fix::Repair;
use crate::rules::Risk;
use crate::snapshot::Stored;
use crate::snapshot::objects::*;
use crate::snapshot::operator::Operator;

const DURATION_ANNOTATIONS: [&str; 2] =
    ["operatorframework.io/bundle-unpack-timeout", "operatorframework.io/bundle-unpack-min-retry-interval"];

/// Every operator that is installed for all namespaces from the console shares this namespace's group.
const SHARED_NAMESPACE: &str = "openshift-operators";

static GO_DURATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))+)$").expect("a valid regex"));

fn groups<'a>(case: &Case<'a>, namespace: &str) -> Vec<&'a OperatorGroup> {
    case.snapshot.within::<OperatorGroup>(namespace).collect()
}

/// The namespace's one group, where it is known to the last field.
fn sole_group<'a>(case: &Case<'a>, suspect: &Suspect) -> Option<&'a OperatorGroup> {
    match groups(case, suspect.namespace())[..] {
        [group] if group.is_whole() => Some(group),
        _ => None,
    }
}

/// Recent OLM says nothing of these on the Subscription, so each is looked for.
pub fn detect<'a>(case: &Case<'a>) -> Suspects<'a> {
    let mut suspects = Vec::new();
    for operator in case.examined().filter(|it| it.extension.is_none()) {
        let namespace = &operator.id.namespace;
        let rule = match groups(case, namespace)[..] {
            [] if case.snapshot.has_all::<OperatorGroup>(namespace) || is_silent(operator) => "operator-group-missing",
            [_, _, ..] if !namespace.is_empty() => "operator-group-multiple",
            [group] if malformed_duration(group).is_some() => "operator-group-bad-annotation",
            [group] if selects_nothing(group) && group.spec.selector.is_some() => "operator-group-no-targets",
            _ => continue,
        };
        suspects.push(Suspect::about(case, rule, operator, Site::Elsewhere));
    }
    suspects
}

/// Whether a Subscription that OLM has seen shows neither progress nor a fault.
fn is_silent(operator: &Operator) -> bool {
    let is_silent =
        |it: &Subscription| it.status.state.is_empty() && !it.status.conditions.iter().any(Condition::is_true);
    let was_seen = |it: &Subscription| !it.status.conditions.is_empty() && it.status.last_updated.is_some();
    operator.csvs.is_empty()
        && operator.plan.is_none()
        && operator.subscription().is_some_and(|it| is_silent(it) && was_seen(it))
}

fn selects_nothing(group: &OperatorGroup) -> bool {
    group.is_whole() && group.status.namespaces.is_empty()
}

fn malformed_duration(group: &OperatorGroup) -> Option<(&'static str, &str)> {
    let mut values = DURATION_ANNOTATIONS.into_iter().filter_map(|key| Some((key, group.metadata.annotation(key)?)));
    values.find(|(_, value)| !GO_DURATION.is_match(value))
}

pub fn missing<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let namespace = suspect.fact("namespace");
    match sole_group(case, suspect) {
        Some(group) if selects_nothing(group) => return Verdict::Instead("operator-group-no-targets"),
        Some(_) => return Verdict::Refuted,
        None if groups(case, &namespace).len() > 1 => return Verdict::Refuted,
        None => {}
    }
    let is_counted = !namespace.is_empty() && case.snapshot.has_all::<OperatorGroup>(&namespace);
    if is_counted {
        suspect.show(format!("Namespace {namespace}"), "has no OperatorGroup");
    } else if let Some(subscription) =
        suspect.operator.and_then(Operator::subscription).filter(|_| suspect.evidence.is_empty())
    {
        suspect
            .show(subscription.reference(), "has no state, no plan and no error, and the input has no OperatorGroup");
    }
    if !namespace.is_empty() {
        let targets = match (
            supported_by_all(case, &namespace, "OwnNamespace"),
            supported_by_all(case, &namespace, "AllNamespaces"),
        ) {
            _ if namespace == SHARED_NAMESPACE => Vec::new(),
            (Some(true), _) => vec![namespace.clone()],
            (_, Some(true)) => Vec::new(),
            (None, _) => {
                suspect.note("The operator's install modes could not be read, so targeting its own namespace, the narrowest choice, is a guess.");
                vec![namespace.clone()]
            }
            _ => return Verdict::confirmed_if(is_counted),
        };
        suspect.repairs = Some(vec![Repair::CreateOperatorGroup { namespace, targets }]);
    }
    Verdict::confirmed_if(is_counted)
}

/// Whether every operator in the namespace supports an install mode; `None` if the modes of any are not in view.
fn supported_by_all(case: &Case, namespace: &str, mode: &str) -> Option<bool> {
    let supports = |operator: &Operator| {
        let of_catalog = || {
            let subscription = operator.subscription()?;
            Some(
                &super::resolution::manifest(case, subscription)?
                    .channel(&subscription.spec.channel)?
                    .head
                    .install_modes,
            )
        };
        let modes =
            operator.wanted_csv().map(|csv| &csv.spec.install_modes).or_else(of_catalog).filter(|it| !it.is_empty())?;
        Some(modes.iter().any(|it| it.mode == mode && it.supported))
    };
    let answers: Option<Vec<bool>> = case.operators_in(namespace).iter().map(supports).collect();
    answers.filter(|answers| !answers.is_empty()).map(|answers| !answers.contains(&false))
}

pub fn multiple<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    // A paste may list the groups of all namespaces without saying which one it is about.
    let mut namespaces = case.snapshot.all::<OperatorGroup>().map(Resource::namespace);
    let crowded = namespaces.find(|namespace| suspect.is_loose && groups(case, namespace).len() > 1);
    suspect.facts.set_if_unknown("namespace", crowded.unwrap_or_default());
    let groups = groups(case, suspect.namespace());
    if groups.len() < 2 {
        let is_counted =
            case.snapshot.has_all::<OperatorGroup>(suspect.namespace()) || sole_group(case, suspect).is_some();
        return if is_counted && !suspect.is_loose { Verdict::Refuted } else { Verdict::Unverified };
    }
    let deployments = case.operators_in(suspect.namespace()).iter().flat_map(|operator| &operator.deployments);
    let in_use: BTreeSet<_> =
        deployments.filter_map(|it| it.spec.template.metadata.annotation("olm.operatorGroup")).collect();
    let Some(kept) = groups.iter().min_by_key(|it| (!in_use.contains(it.name()), it.metadata.creation_timestamp))
    else {
        return Verdict::Unverified;
    };
    let why = if in_use.contains(kept.name()) { "the running Deployments name it" } else { "it is the oldest" };
    suspect.facts.set("count", groups.len());
    suspect.show(
        format!("Namespace {}", suspect.namespace()),
        format!("has the OperatorGroups {}", words::list(groups.iter().map(|it| it.name()))),
    );
    if !groups.iter().all(|group| group.is_whole()) {
        return Verdict::Unverified;
    }
    suspect.note(format!("Keep {}: {why}.", kept.name()));
    let delete = |group: &&OperatorGroup| Repair::Delete {
        title: format!("Delete the extra OperatorGroup {}", group.name()),
        resource: "operatorgroup".to_owned(),
        object: group.reference(),
        risk: Risk::Outage,
    };
    suspect.repairs = Some(groups.iter().filter(|group| group.name() != kept.name()).map(delete).collect());
    Verdict::Confirmed
}

/// The APIs that the failing CSV owns, as an OperatorGroup lists them.
fn owned_apis(suspect: &Suspect) -> BTreeSet<String> {
    let Site::Csv(csv) = suspect.site else { return BTreeSet::new() };
    let group_of =
        |crd: &ApiDescription| crd.name.split_once('.').map(|(_, group)| group.to_owned()).unwrap_or_default();
    csv.spec
        .customresourcedefinitions
        .owned
        .iter()
        .map(|it| format!("{}.{}.{}", it.kind, it.version, group_of(it)))
        .collect()
}

pub fn intersecting<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(own) = sole_group(case, suspect) else { return Verdict::Unverified };
    let apis = owned_apis(suspect);
    let reach = |group: &OperatorGroup| -> BTreeSet<String> {
        group.status.namespaces.iter().cloned().chain([group.namespace().to_owned()]).collect()
    };
    let mut verdict = Verdict::Unverified;
    for other in case.snapshot.all::<OperatorGroup>().filter(|other| other.namespace() != own.namespace()) {
        let shared_apis = words::list(other.provided_apis().filter(|api| apis.contains(*api)));
        let shared = match own.is_global() || other.is_global() {
            true => "every namespace that the narrower one does".to_owned(),
            false => words::list(reach(own).intersection(&reach(other))),
        };
        if !shared_apis.is_empty() && !shared.is_empty() {
            let name = words::qualified(other.namespace(), other.name());
            suspect.show(
                format!("OperatorGroup {name}"),
                format!("provides {shared_apis}, and both groups reach {shared}"),
            );
            suspect.facts.set_if_unknown("other_group", name);
            verdict = Verdict::Confirmed;
        }
    }
    verdict
}

pub fn static_apis<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(group) = sole_group(case, suspect) else { return Verdict::Unverified };
    if !group.spec.static_provided_apis {
        return Verdict::Refuted;
    }
    let lacking = owned_apis(suspect).into_iter().filter(|api| !group.provided_apis().any(|listed| listed == api));
    let lacking = words::list(lacking);
    suspect.show(
        group.reference(),
        format!("has staticProvidedAPIs{}{lacking}", if lacking.is_empty() { "" } else { ", and lacks " }),
    );
    Verdict::Confirmed
}

pub fn no_targets<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(group) = sole_group(case, suspect) else { return Verdict::Unverified };
    suspect.facts.set("operator_group", group.name());
    suspect.show(group.reference(), "status.namespaces is empty");
    if selects_nothing(group) { Verdict::Confirmed } else { Verdict::Refuted }
}

pub fn bad_annotation<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(group) = sole_group(case, suspect) else { return Verdict::Unverified };
    let Some((key, value)) = malformed_duration(group) else { return Verdict::Refuted };
    for (fact, value) in [("operator_group", group.name()), ("annotation", key), ("value", value)] {
        suspect.facts.set(fact, value);
    }
    suspect.show(group.reference(), format!("{key}: {value}"));
    suspect.repairs = Some(vec![patch(
        group,
        format!("Remove {key}, so that OLM uses its default"),
        json!({"metadata": {"annotations": {key: null}}}),
        Risk::Safe,
    )]);
    Verdict::Confirmed
}

pub fn install_mode<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Site::Csv(csv) = suspect.site else { return Verdict::Unverified };
    let supported = words::list(csv.spec.install_modes.iter().filter(|it| it.supported).map(|it| &it.mode));
    if !supported.is_empty() {
        suspect.show(format!("{}, spec.installModes", csv.reference()), format!("supports {supported}"));
    }
    let Some((group, mode)) = sole_group(case, suspect).and_then(|group| Some((group, group.install_mode()?))) else {
        return Verdict::Unverified;
    };
    // Several targets can fail on their own namespace being among them.
    if csv.supports(mode) && mode != "MultiNamespace" {
        return Verdict::Refuted;
    }
    let targets = if group.is_global() { "all namespaces".to_owned() } else { words::list(&group.status.namespaces) };
    suspect.show(group.reference(), format!("targets {targets}, which takes {mode}"));
    let namespace = group.namespace();
    let retarget = |title: &str, targets, risk| {
        let change = json!({"spec": {"targetNamespaces": targets, "selector": null}});
        Some(vec![patch(group, format!("Make OperatorGroup {} target {title}", group.name()), change, risk)])
    };
    if supported_by_all(case, namespace, "AllNamespaces") == Some(true) {
        suspect.repairs = retarget("all namespaces", None, Risk::Privilege);
    } else if supported_by_all(case, namespace, "OwnNamespace") == Some(true) && namespace != SHARED_NAMESPACE {
        suspect.repairs = retarget(
            "its own namespace alone; objects elsewhere are no longer managed",
            Some([namespace]),
            Risk::Outage,
        );
    }
    Verdict::confirmed_if(csv.is_whole())
}

fn patch(group: &OperatorGroup, title: String, patch: serde_json::Value, risk: Risk) -> Repair {
    Repair::Patch { title, resource: "operatorgroup".to_owned(), object: group.reference(), patch, risk }
}
