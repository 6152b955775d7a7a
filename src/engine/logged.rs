//! What logs, pasted text and stray events say. These belong to no family: any rule may match them.

use super::ageing::{FIRST_RETRY, event_has_stopped, has_just_begun, has_stopped};
use super::context::{Context, GRACE};
use super::message::Message;
use super::problem::Problem;
use super::sighting::Site;
use crate::model::log::{ContainerRef, Excerpt, Level, Log};
use crate::model::objects::{
    Csv, CsvPhase, Event, OLM_NAMESPACES, ObjectRef, Pod, Resource, deployment_of_pod, mentions,
};
use crate::model::operator::Operator;
use crate::model::{Kind, Origin};
use crate::rules::{Fact, Voice};

/// What OLM says of a CSV once it has succeeded.
const CSV_SUCCEEDED: &str = "install strategy completed with no errors";

pub fn messages<'a>(cx: &Context<'a>) -> Vec<Message<'a>> {
    // Even of an operator that OLM calls healthy: most failures show nowhere else.
    cx.chosen().flat_map(|operator| &operator.pods).for_each(|pod| drop(cx.logs_of(pod)));
    let logged = cx.logs().iter().flat_map(|log| match &log.container {
        Some(container) => of_container(cx, log, container),
        None => log.excerpts.iter().map(|excerpt| loose(cx, log, excerpt)).collect(),
    });
    logged.chain(cx.in_view::<Event>().filter_map(|event| of_stray_event(cx, event))).collect()
}

/// What OLM's controllers logged of late about an operator's namespace, and the event that old releases raise.
///
/// These logs are full of errors that passed, so they are asked only about an operator that is stuck for no other reason.
pub fn from_olm_itself<'a>(cx: &Context<'a>, operator: &'a Operator<'a>) -> Vec<Problem<'a>> {
    let namespace = operator.id.namespace.as_str();
    let controllers = OLM_NAMESPACES.iter().flat_map(|home| cx.within::<Pod>(home)).filter(|pod| pod.is_olms());
    controllers.filter(|pod| pod.is_active()).for_each(|pod| drop(cx.logs_of(pod)));
    let logs = cx.logs().iter().filter(|log| log.container.as_ref().is_some_and(ContainerRef::is_olms));
    let logged = logs.flat_map(|log| {
        let is_current = |excerpt: &&Excerpt| mentions(&excerpt.text, namespace) && !has_stopped(cx, log, excerpt);
        log.excerpts.iter().filter(is_current).map(|excerpt| of_excerpt(log, excerpt))
    });
    let is_recent = |event: &&Event| event.reason == "ResolutionFailed" && !cx.is_older(event.time(), GRACE * 4);
    let raised = cx.events_of_namespace(namespace).into_iter().filter(is_recent).map(Message::of_event);
    logged.chain(raised).flat_map(|message| message.about([operator]).sightings(cx)).map(Problem::from).collect()
}

fn of_excerpt<'a>(log: &Log, excerpt: &Excerpt) -> Message<'a> {
    let mut message = Message::new(&log.source, &excerpt.text, Site::Elsewhere);
    (message.evidence.count, message.evidence.last_seen) = (excerpt.count.max(1), excerpt.last_seen);
    message
}

fn loose<'a>(cx: &Context<'a>, log: &Log, excerpt: &Excerpt) -> Message<'a> {
    let mut message =
        Message { is_loose: true, has_stopped: has_stopped(cx, log, excerpt), ..of_excerpt(log, excerpt) };
    let level = excerpt.level.filter(|_| log.is_whole);
    let mut namespace = cx.namespace.or(log.namespace.as_deref()).unwrap_or_default();
    match excerpt.subject.as_ref().map(|subject| &subject.object) {
        // OLM tells of its objects' states at the level `info`, the passing ones and the lasting ones alike.
        Some(object) => {
            message.may_pass = level == Some(Level::Routine) && has_just_begun(log, excerpt);
            match Kind::of(None, &object.kind) {
                Some(Kind::Csv) => (message, namespace) = (message.with(Fact::Csv, &object.name), &object.namespace),
                Some(Kind::InstallPlan) => {
                    (message, namespace) = (message.with(Fact::Plan, &object.name), &object.namespace);
                    message.site = Site::Plan(None);
                }
                _ => {}
            }
        }
        None => message.level = level,
    }
    message.about(candidates(cx)).with(Fact::Namespace, namespace)
}

/// `--operator` does not narrow these, or it would pin on the chosen one what another has said.
fn candidates<'a>(cx: &Context<'a>) -> impl Iterator<Item = &'a Operator<'a>> {
    cx.operators.iter().filter(|operator| cx.covers_namespace(&operator.id.namespace))
}

fn of_container<'a>(cx: &Context<'a>, log: &Log, container: &ContainerRef) -> Vec<Message<'a>> {
    let ContainerRef { namespace, pod: name, .. } = container;
    let pod = cx.get::<Pod>(namespace, name);
    let runs_it = |operator: &&Operator| match pod {
        Some(pod) => operator.pods.iter().any(|own| own.name() == pod.name()),
        None => operator.deployment_names().any(|deployment| deployment_of_pod(name) == Some(deployment)),
    };
    let operator = cx.operators_in(namespace).iter().find(runs_it);
    // A log that comes with no objects at all is what the input is about.
    let is_meant = cx.operators.is_empty() && pod.map_or(!cx.has_whole_pods, |pod| cx.is_meant(pod));
    if !cx.covers_namespace(namespace) || (operator.is_none() && !is_meant) {
        return Vec::new();
    }
    // Between the runs of a crash loop nothing is logged for minutes, and yet nothing has stopped.
    let status = pod.and_then(|pod| pod.container_statuses().find(|status| status.name == container.name));
    let is_down = status.is_some_and(|status| status.state.running.is_none());
    let message = |excerpt: &Excerpt| Message {
        site: Site::Log(pod),
        anchor: Some(ObjectRef::new(Kind::Pod.name(), namespace, name)),
        voice: if container.is_olms() { Voice::Platform } else { Voice::Operator },
        has_stopped: !is_down && has_stopped(cx, log, excerpt),
        level: (!is_down).then(|| excerpt.level()),
        ..of_excerpt(log, excerpt).about(operator).with(Fact::Namespace, namespace).with(Fact::Pod, name)
    };
    log.excerpts.iter().map(message).collect()
}

/// An event speaks for itself only where its object's own status is not there to speak.
fn of_stray_event<'a>(cx: &Context<'a>, event: &Event) -> Option<Message<'a>> {
    if !(cx.is_paste() || !event.is_whole() || (cx.operators.is_empty() && cx.origin() != Origin::Live)) {
        return None;
    }
    let (about, namespace) = (&event.involved_object, event.namespace());
    // Beside the pods themselves, a pod's or a ReplicaSet's event is evidence at most.
    let is_of_olm = Kind::of(None, &about.kind).is_some_and(Kind::is_olms);
    // A Namespace's event is the resolver's, which raises it again every few seconds while it fails.
    let was_passing = about.kind == Kind::Namespace.name()
        && event.is_whole()
        && cx.age(event.time()).is_some_and(|age| age > FIRST_RETRY);
    if was_passing
        || (cx.has_whole_pods && !is_of_olm)
        || (event.is_whole() && event_has_stopped(cx, event) && !is_of_olm)
    {
        return None;
    }
    let has_spoken = |csv: &Csv| {
        !csv.status.conditions.is_empty() || matches!(csv.status.phase, CsvPhase::Succeeded | CsvPhase::Replacing)
    };
    let has_settled = || cx.operators_in(namespace).iter().any(Operator::is_settled);
    let (fact, is_superseded) = match Kind::of(None, &about.kind) {
        Some(Kind::Csv) => (Some(Fact::Csv), cx.get(namespace, &about.name).is_some_and(has_spoken)),
        Some(Kind::Pod) => {
            (Some(Fact::Pod), cx.get::<Pod>(namespace, &about.name).is_some_and(|it| it.is_whole() || it.is_ready()))
        }
        Some(Kind::Subscription) => (Some(Fact::Subscription), has_settled()),
        Some(Kind::InstallPlan) => (Some(Fact::Plan), has_settled()),
        Some(Kind::Deployment) => (Some(Fact::Deployment), false),
        Some(Kind::Job) => (Some(Fact::Job), false),
        Some(Kind::Namespace) => (Some(Fact::Namespace), false),
        _ => (None, false),
    };
    let overcomes = |later: &&Event| {
        later.involved_object == *about && later.message.contains(CSV_SUCCEEDED) && later.time() >= event.time()
    };
    if is_superseded || (fact == Some(Fact::Csv) && cx.events_about(namespace, &about.name).iter().any(overcomes)) {
        return None;
    }
    let message =
        Message { is_loose: true, ..Message::of_event(event) }.about(candidates(cx)).with(Fact::Namespace, namespace);
    Some(fact.into_iter().fold(message, |message, fact| message.with(fact, &about.name)))
}
