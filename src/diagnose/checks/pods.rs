//! What is wrong with a pod, from its status, its events and the end of its log.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use jiff::SignedDuration;
use regex::Regex;

use crate::diagnose::case::Case;
use crate::diagnose::suspect::{Site, Suspect};
use crate::diagnose::{Suspects, words};
use crate::fix::Repair;
use crate::report::{Confidence, Evidence};
use crate::rules::{Severity, Voice, normalise};
use crate::snapshot::Stored;
use crate::snapshot::log::ContainerRef;
use crate::snapshot::objects::*;
use crate::snapshot::operator::Operator;

/// Twice the kubelet's longest back-off: a container that has run for longer is out of its loop.
const RECENT: SignedDuration = SignedDuration::from_mins(10);
const LOOP_RESTARTS: i64 = 3;
/// OLM creates a pod's certificate Secret at about the same time as the pod.
const MOUNT_PATIENCE: SignedDuration = SignedDuration::from_mins(1);

static LAST_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)(^|[\s"=])(fatal|error|failed|unable to)[\s":]|^(\S+ )?[EF]\d{4} "#).expect("a valid regex")
});

/// The troubles of all pods in view. Those of pods that are not an examined operator's count only as causes.
pub fn detect<'a>(case: &Case<'a>) -> Suspects<'a> {
    let with_pods =
        case.operators.iter().flat_map(|operator| operator.pods.iter().map(move |pod| (pod.reference(), operator)));
    let owners: BTreeMap<_, _> = with_pods.collect();
    let mut suspects = Vec::new();
    for pod in case.snapshot.all::<Pod>().filter(|pod| pod.is_active() || !pod.is_whole()) {
        let owner = owners.get(&pod.reference()).copied();
        suspects.extend(troubles(case, pod).into_iter().map(|suspect| place(case, suspect, pod, owner)));
    }
    suspects
}

fn place<'a>(case: &Case<'a>, mut suspect: Suspect<'a>, pod: &Pod, owner: Option<&'a Operator<'a>>) -> Suspect<'a> {
    if let Some(operator) = owner {
        suspect.blame(operator);
        suspect.facts.set("who", format!("Pod {} of {}", pod.name(), operator.id.package));
        suspect.needs_parent = !case.covers_namespace(pod.namespace());
        offer_more_memory(&mut suspect, operator, pod);
        note_pinned_nodes(&mut suspect, operator);
        return suspect;
    }
    let catalog =
        pod.metadata.label(CATALOG_POD_LABEL).map(|name| ObjectRef::new("CatalogSource", pod.namespace(), name));
    let job = pod.metadata.owners("Job").next().map(|job| ObjectRef::new("Job", pod.namespace(), &job.name));
    suspect.anchors.extend(catalog.into_iter().chain(job));
    suspect.is_loose = !pod.is_whole() || case.operators.is_empty();
    let is_olm = pod.deployment_name().is_some_and(|name| OLM_CONTROLLERS.contains(&name));
    suspect.needs_parent = !suspect.is_loose && !is_olm;
    suspect
}

pub fn troubles<'a>(case: &Case<'a>, pod: &'a Pod) -> Suspects<'a> {
    let mut suspects: Suspects = pod.container_statuses().flat_map(|status| of_container(case, pod, status)).collect();
    if let Some(refusal) = pod.status.conditions.if_false("PodScheduled").filter(|it| it.reason == "Unschedulable") {
        let mut suspect = raise(case, "pod-unschedulable", pod);
        suspect.show(format!("{}, PodScheduled", pod.reference()), &refusal.message);
        suspects.push(suspect);
    }
    suspects
}

fn raise<'a>(case: &Case<'a>, rule: &str, pod: &Pod) -> Suspect<'a> {
    let mut suspect = Suspect::new(case.rule(rule), Site::Pod);
    suspect.confidence = if pod.is_whole() { Confidence::Confirmed } else { Confidence::Likely };
    suspect.facts.set("namespace", pod.namespace());
    if !pod.name().is_empty() {
        suspect.facts.set("pod", pod.name());
        suspect.facts.set("who", pod.reference());
        suspect.anchors.insert(pod.reference());
    }
    suspect
}

fn of_container<'a>(case: &Case<'a>, pod: &'a Pod, status: &ContainerStatus) -> Suspects<'a> {
    let source = format!("{}, container {}", pod.reference(), status.name).trim_end_matches(", container ").to_owned();
    let about = |rule: &str, detail: &StateDetail| {
        let mut suspect = raise(case, rule, pod);
        suspect.facts.set("container", &status.name);
        suspect.show(&source, format!("{}: {}", detail.reason, detail.message).trim_end_matches([':', ' ']));
        suspect
    };
    let mut suspects = Vec::new();
    match status.state.waiting.as_ref().map(|waiting| (waiting, waiting.reason.as_str())) {
        Some((waiting, "ErrImagePull" | "ImagePullBackOff" | "InvalidImageName")) => {
            let mut suspect = about("image-pull-failed", waiting);
            suspect.facts.set("image", pod.container(&status.name).map_or(&status.image, |container| &container.image));
            show_events(case, &mut suspect, pod, "Failed to pull image");
            suspects.push(suspect);
        }
        Some((waiting, "CreateContainerConfigError" | "CreateContainerError")) => {
            suspects.push(about("container-config-error", waiting))
        }
        Some((waiting, "ContainerCreating")) if case.is_older(pod.metadata.creation_timestamp, MOUNT_PATIENCE) => {
            let mut suspect = about("container-config-error", waiting);
            show_events(case, &mut suspect, pod, "FailedMount");
            suspects.extend(Some(suspect).filter(|suspect| suspect.evidence.len() > 1));
        }
        _ => {}
    }
    suspects.iter_mut().for_each(|suspect| take_facts_from_evidence(case, suspect));

    let exit = status.state.terminated.as_ref().or(status.last_state.terminated.as_ref());
    let exit = exit.filter(|exit| exit.exit_code != 0 || exit.reason == "OOMKilled");
    let backing_off = status.state.waiting.as_ref().filter(|waiting| waiting.reason == "CrashLoopBackOff");
    let is_down = backing_off.is_some() || status.state.terminated.is_some();
    let recent = exit.filter(|exit| is_down || !case.is_older(exit.finished_at, RECENT));
    let severity = if status.ready { Severity::Warning } else { Severity::Error };
    if let Some(kill) = recent.filter(|exit| exit.reason == "OOMKilled") {
        let mut suspect = about("operator-oom-killed", kill);
        let limit = pod.container(&status.name).and_then(|container| container.resources.limits.get("memory"));
        suspect.facts.set("limit", limit.map_or("", String::as_str));
        suspects.push(Suspect { severity, ..suspect });
    }
    let is_looping = |exit: &&StateDetail| {
        status.restart_count >= LOOP_RESTARTS && (!status.ready || case.age(exit.finished_at).is_some())
    };
    if let Some(detail) = backing_off.or(recent.filter(is_looping)) {
        let mut suspect = about("operator-crash-loop", detail);
        suspect.facts.set("exit_code", exit.map(|exit| exit.exit_code.to_string()).unwrap_or_default());
        if status.restart_count > 0 {
            suspect.facts.set("restarts", words::count(status.restart_count.unsigned_abs() as usize, "restart"));
        }
        show_last_words(case, &mut suspect, pod, &status.name);
        show_events(case, &mut suspect, pod, "Unhealthy");
        suspects.push(Suspect { severity, ..suspect });
    }
    suspects
}

/// Adds the pod's newest warning that has the words in its reason or message.
pub fn show_events(case: &Case, suspect: &mut Suspect, pod: &Pod, words: &str) {
    let fitting = case.snapshot.events_of(pod).filter(|event| event.reason == words || event.message.contains(words));
    if let Some(event) = fitting.max_by_key(|event| event.time()) {
        let (source, count) =
            (format!("event {} of {}", event.reason, pod.reference()), event.count.max(1).unsigned_abs());
        suspect.evidence.push(Evidence { source, text: normalise(&event.message), count, last_seen: event.time() });
    }
}

fn take_facts_from_evidence(case: &Case, suspect: &mut Suspect) {
    let matches = suspect.evidence.iter().flat_map(|evidence| case.table.matches(&evidence.text, Voice::Platform));
    for found in matches.filter(|found| found.rule.id == suspect.rule.id).collect::<Vec<_>>() {
        found.facts.iter().for_each(|(name, value)| suspect.facts.set_if_unknown(name, value));
    }
}

/// The line of the last run's log that most likely tells why it ended.
fn show_last_words(case: &Case, suspect: &mut Suspect, pod: &Pod, container: &str) {
    let is_its = |it: &ContainerRef| (&*it.namespace, &*it.pod, &*it.name) == (pod.namespace(), pod.name(), container);
    let logs =
        case.snapshot.logs.iter().filter(|log| log.container.as_ref().is_some_and(is_its) && !log.tail.is_empty());
    let Some(log) = logs.max_by_key(|log| log.container.as_ref().map(|it| it.previous)) else { return };
    let panic = log.tail.iter().find(|line| line.contains("panic:"));
    let telling = panic.or_else(|| log.tail.iter().rfind(|line| LAST_WORDS.is_match(line)));
    if let Some(line) = telling.or_else(|| log.tail.iter().rfind(|line| !line.trim().is_empty())) {
        suspect.show(&log.source, normalise(line));
    }
}

fn offer_more_memory(suspect: &mut Suspect, operator: &Operator, pod: &Pod) {
    let limit = suspect.facts.get("limit").and_then(quadrupled).filter(|_| operator.subscription().is_some());
    let Some((limit, deployment)) = limit.zip(pod.deployment_name()) else { return };
    suspect.note(format!("Its real need cannot be seen, so {limit}, four times the limit, is a guess."));
    let (operator, deployment, container) = (operator.id.clone(), deployment.to_owned(), suspect.fact("container"));
    suspect.repairs = Some(vec![Repair::RaiseMemory { operator, deployment, container, limit }]);
}

fn quadrupled(quantity: &str) -> Option<String> {
    let (number, unit) =
        quantity.split_at(quantity.find(|it: char| it.is_ascii_alphabetic()).unwrap_or(quantity.len()));
    Some(format!("{}{unit}", (number.parse::<f64>().ok()? * 4.0).ceil()))
}

fn note_pinned_nodes(suspect: &mut Suspect, operator: &Operator) {
    let config = operator.subscription().and_then(|subscription| subscription.spec.config.as_ref());
    let selector =
        config.into_iter().flat_map(|config| &config.node_selector).map(|(key, value)| format!("{key}={value}"));
    let selector = words::list(selector);
    if suspect.rule.id == "pod-unschedulable" && !selector.is_empty() {
        suspect.note(format!("The Subscription's spec.config.nodeSelector asks for nodes labelled {selector}."));
    }
}
