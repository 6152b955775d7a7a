//! What logs, pasted text and stray events say.

use std::sync::LazyLock;

use jiff::SignedDuration;
use regex::Regex;

use super::Statement;
use crate::diagnose::case::{Case, GRACE};
use crate::diagnose::suspect::Site;
use crate::snapshot::log::{ContainerRef, Excerpt, Log};
use crate::snapshot::objects::Csv;
use crate::snapshot::objects::{CsvPhase, Event, OLM_CONTROLLERS, ObjectRef, Pod, Resource, deployment_of_pod};
use crate::snapshot::operator::Operator;

/// The level of a line in klog, zap, logrus or JSON form, where it is one that does not mean trouble.
static CASUAL_LEVEL: LazyLock<Regex> = LazyLock::new(|| {
    let levels = r#"^(?:\S+ )?I\d{4} \d\d:|^(?:\S+ ){1,3}(?:INFO|DEBUG) |(?i:level"?[=:] ?"?(?:info|debug))"#;
    Regex::new(levels).expect("a valid regex")
});

const PLAN_WORDS: [&str; 9] = [
    "risk of data loss",
    "error validating existing CRs",
    "error validating custom resource against new schema",
    "api-server resource not found installing",
    "error updating CRD",
    "error creating csv",
    "retrying execution due to error",
    "InstallPlanFailed",
    "installplan",
];

pub fn statements<'a>(case: &Case<'a>) -> Vec<Statement<'a>> {
    let mut all = Vec::new();
    for log in &case.snapshot.logs {
        match &log.container {
            Some(container) => all.extend(of_container(case, log, container)),
            None => all.extend(log.excerpts.iter().map(|excerpt| loose(case, log, excerpt))),
        }
    }
    all.extend(case.snapshot.all::<Event>().filter_map(|event| of_stray_event(case, event)));
    all
}

/// Pasted text has no site, but OLM's wording often tells which object it was copied from.
pub fn guess_site<'a>(text: &str) -> Site<'a> {
    if text.contains("for resolved bundle") || text.contains("validating upgrade for CRD") {
        Site::Extension
    } else if PLAN_WORDS.iter().any(|words| text.contains(words)) {
        Site::Plan(None)
    } else {
        Site::Elsewhere
    }
}

/// What OLM's controllers logged of late about an operator's namespace, and the event that old releases raise.
///
/// These logs are full of errors that passed, so they are asked only about an operator that is stuck for no other reason.
pub fn from_olm_itself<'a>(case: &Case<'a>, operator: &'a Operator<'a>) -> Vec<Statement<'a>> {
    let namespace = operator.id.namespace.as_str();
    let is_name_part = |it: char| it.is_ascii_alphanumeric() || it == '-';
    let mut all = Vec::new();
    for log in case.snapshot.logs.iter().filter(|log| log.container.as_ref().is_some_and(is_olm)) {
        let about_it =
            log.excerpts.iter().filter(|it| it.text.split(|it| !is_name_part(it)).any(|word| word == namespace));
        all.extend(about_it.filter(|excerpt| !has_stopped(case, excerpt)).map(|excerpt| of_excerpt(log, excerpt)));
    }
    let is_about_it = |event: &&Event| event.reason == "ResolutionFailed" && event.involved_object.name == namespace;
    let events = case.snapshot.all::<Event>().filter(is_about_it);
    all.extend(events.filter(|event| !case.is_older(event.time(), GRACE * 4)).map(of_event));
    all.into_iter().map(|statement| statement.about([operator])).collect()
}

fn is_olm(container: &ContainerRef) -> bool {
    deployment_of_pod(&container.pod).is_some_and(|name| OLM_CONTROLLERS.contains(&name))
}

fn of_excerpt<'a>(log: &Log, excerpt: &Excerpt) -> Statement<'a> {
    let mut statement = Statement::new(&log.source, &excerpt.text, Site::Elsewhere);
    (statement.evidence.count, statement.evidence.last_seen) = (excerpt.count.max(1), excerpt.last_seen);
    statement
}

fn loose<'a>(case: &Case<'a>, log: &Log, excerpt: &Excerpt) -> Statement<'a> {
    let namespace = case.namespace.or(log.namespace.as_deref()).unwrap_or_default();
    Statement { is_loose: true, ..of_excerpt(log, excerpt) }.about(case.examined()).with("namespace", namespace)
}

fn of_container<'a>(case: &Case<'a>, log: &Log, container: &ContainerRef) -> Vec<Statement<'a>> {
    let pod = case.snapshot.get::<Pod>(&container.namespace, &container.pod);
    let runs_it = |operator: &&Operator| match pod {
        Some(pod) => operator.pods.iter().any(|own| own.name() == pod.name()),
        None => operator.deployment_names().any(|name| deployment_of_pod(&container.pod) == Some(name)),
    };
    let operator = case.operators_in(&container.namespace).iter().find(runs_it);
    if !case.covers_namespace(&container.namespace) || (operator.is_none() && !case.operators.is_empty()) {
        return Vec::new();
    }
    // Between the runs of a crash loop nothing is logged for minutes, and yet nothing has stopped.
    let status = pod.and_then(|pod| pod.container_statuses().find(|status| status.name == container.name));
    let is_down = status.is_some_and(|status| status.state.running.is_none());
    let statement = |excerpt: &Excerpt| Statement {
        site: Site::Log(pod),
        anchor: Some(ObjectRef::new("Pod", &container.namespace, &container.pod)),
        is_operators_own: !is_olm(container),
        has_stopped: !is_down && has_stopped(case, excerpt),
        is_casual: !is_down && CASUAL_LEVEL.is_match(&excerpt.text),
        ..of_excerpt(log, excerpt).about(operator).with("namespace", &container.namespace).with("pod", &container.pod)
    };
    log.excerpts.iter().map(statement).collect()
}

/// Absent for five minutes, and for three times its longest gap between repeats.
fn has_stopped(case: &Case, excerpt: &Excerpt) -> bool {
    let gaps = i64::try_from(excerpt.longest_gap_seconds.saturating_mul(3)).unwrap_or(i64::MAX);
    case.is_older(excerpt.last_seen, GRACE.max(SignedDuration::from_secs(gaps)))
}

pub fn of_event<'a>(event: &Event) -> Statement<'a> {
    let about = &event.involved_object;
    let source = format!("event {} of {}", event.reason, ObjectRef::new(&about.kind, "", &about.name));
    let mut statement = Statement::new(source.trim_end_matches(" of "), &event.message, Site::Elsewhere);
    (statement.evidence.count, statement.evidence.last_seen) = (event.count.max(1).unsigned_abs(), event.time());
    statement
}

/// An event speaks for itself only where its object's own status is not there to speak.
fn of_stray_event<'a>(case: &Case<'a>, event: &Event) -> Option<Statement<'a>> {
    let (about, namespace) = (&event.involved_object, event.namespace());
    let is_superseded = match about.kind.as_str() {
        "ClusterServiceVersion" => case.snapshot.get::<Csv>(namespace, &about.name).is_some_and(|csv| {
            !csv.status.conditions.is_empty() || matches!(csv.status.phase, CsvPhase::Succeeded | CsvPhase::Replacing)
        }),
        "Pod" => case.snapshot.get::<Pod>(namespace, &about.name).is_some_and(|pod| pod.is_whole() || pod.is_ready()),
        "Subscription" | "InstallPlan" => case.operators_in(namespace).iter().any(Operator::is_settled),
        _ => false,
    };
    let is_overcome = case.snapshot.within::<Event>(namespace).any(|later| {
        later.involved_object == *about
            && later.message.contains("completed with no errors")
            && later.time() >= event.time()
    });
    if is_superseded || is_overcome || !(case.is_paste() || case.operators.is_empty() || !event.is_whole()) {
        return None;
    }
    let fact = if about.kind == "ClusterServiceVersion" { "csv".to_owned() } else { about.kind.to_ascii_lowercase() };
    let statement = Statement { is_loose: true, ..of_event(event) };
    Some(statement.about(case.examined()).with("namespace", namespace).with(&fact, &about.name))
}
