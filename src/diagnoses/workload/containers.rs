//! What is wrong with a container, from its status, its pod's events and the end of its log.

use jiff::SignedDuration;
use regex::regex;

use crate::diagnoses::prelude::*;
use crate::report::Evidence;
use crate::rules::normalise;

/// Twice the kubelet's longest back-off: a container that has run for longer is out of its loop.
const RECENT: SignedDuration = SignedDuration::from_mins(10);
const LOOP_RESTARTS: i64 = 3;
/// OLM creates a pod's certificate Secret at about the same time as the pod.
const MOUNT_PATIENCE: SignedDuration = SignedDuration::from_mins(1);

pub fn sighting<'a>(cx: &Context<'a>, rule: RuleId, pod: &Pod) -> Sighting<'a> {
    let mut seen = Sighting::new(cx.rule(rule), Site::Pod).with(Fact::Namespace, pod.namespace());
    if !pod.name().is_empty() {
        seen = seen.with(Fact::Pod, pod.name()).with(Fact::Who, pod.reference());
        seen.ties.anchors.insert(pod.reference());
    }
    seen
}

pub fn troubles<'a>(cx: &Context<'a>, pod: &Pod, status: &ContainerStatus) -> Vec<Sighting<'a>> {
    let container = Container { cx, pod, status };
    [container.cannot_start(), container.out_of_memory(), container.crash_loop()].into_iter().flatten().collect()
}

/// The pod's newest event of a kind.
pub fn newest_event(cx: &Context, pod: &Pod, is_of_kind: impl Fn(&Event) -> bool) -> Option<Evidence> {
    let event = cx.events_of(pod).into_iter().filter(|event| is_of_kind(event)).max_by_key(|event| event.time())?;
    Some(Message::of_event(event).evidence)
}

struct Container<'c, 'a> {
    cx: &'c Context<'a>,
    pod: &'c Pod,
    status: &'c ContainerStatus,
}

impl<'a> Container<'_, 'a> {
    fn sighting(&self, rule: RuleId, detail: &StateDetail) -> Sighting<'a> {
        let source = format!("{}, container {}", self.pod.reference(), self.status.name);
        let text = format!("{}: {}", detail.reason, detail.message);
        let seen = sighting(self.cx, rule, self.pod).with(Fact::Container, &self.status.name);
        seen.showing(source.trim_end_matches(", container "), text.trim_end_matches([':', ' ']))
    }

    fn cannot_start(&self) -> Option<Sighting<'a>> {
        let (cx, pod, waiting) = (self.cx, self.pod, self.status.state.waiting.as_deref()?);
        let (rule, event) = match waiting.reason.as_str() {
            "ErrImagePull" | "ImagePullBackOff" | "InvalidImageName" => (
                rule::IMAGE_PULL_FAILED,
                newest_event(cx, pod, |event| event.message.starts_with("Failed to pull image")),
            ),
            "CreateContainerConfigError" | "CreateContainerError" => (rule::CONTAINER_CONFIG_ERROR, None),
            "ContainerCreating" if cx.is_older(pod.metadata.creation_timestamp, MOUNT_PATIENCE) => {
                (rule::CONTAINER_CONFIG_ERROR, Some(newest_event(cx, pod, |event| event.reason == "FailedMount")?))
            }
            _ => return None,
        };
        let mut seen = self.sighting(rule, waiting);
        if rule == rule::IMAGE_PULL_FAILED {
            seen = seen.with(Fact::Image, pod.container(&self.status.name).map_or(&self.status.image, |it| &it.image));
        }
        // The event has the reason, and the first piece of evidence is the one that everyone reads.
        seen.evidence.splice(0..0, event);
        let said: Vec<_> = seen.evidence.iter().flat_map(|evidence| cx.captures(rule, &evidence.text)).collect();
        said.iter().for_each(|facts| seen.facts.fill_from(facts));
        Some(seen)
    }

    fn backing_off(&self) -> Option<&StateDetail> {
        self.status.state.waiting.as_deref().filter(|waiting| waiting.reason == "CrashLoopBackOff")
    }

    fn failed_exit(&self) -> Option<&StateDetail> {
        let exit = self.status.state.terminated.as_deref().or(self.status.last_state.terminated.as_deref());
        exit.filter(|exit| exit.exit_code != 0 || exit.reason == "OOMKilled")
    }

    fn recent_exit(&self) -> Option<&StateDetail> {
        let is_down = self.backing_off().is_some() || self.status.state.terminated.is_some();
        self.failed_exit().filter(|exit| is_down || !self.cx.is_older(exit.finished_at, RECENT))
    }

    fn after_exit(&self, rule: RuleId, detail: &StateDetail) -> Sighting<'a> {
        Sighting {
            severity: if self.status.ready { Severity::Warning } else { Severity::Error },
            ..self.sighting(rule, detail)
        }
    }

    fn out_of_memory(&self) -> Option<Sighting<'a>> {
        let kill = self.recent_exit().filter(|exit| exit.reason == "OOMKilled")?;
        let limit =
            self.pod.container(&self.status.name).and_then(|container| container.resources.limits.get("memory"));
        Some(self.after_exit(rule::OPERATOR_OOM_KILLED, kill).with(Fact::Limit, limit.map_or("", String::as_str)))
    }

    fn crash_loop(&self) -> Option<Sighting<'a>> {
        let status = self.status;
        let is_looping = |exit: &&StateDetail| {
            status.restart_count >= LOOP_RESTARTS && (!status.ready || self.cx.age(exit.finished_at).is_some())
        };
        let mut seen =
            self.after_exit(rule::OPERATOR_CRASH_LOOP, self.backing_off().or(self.recent_exit().filter(is_looping))?);
        if let Some(exit) = self.failed_exit() {
            seen = seen.with(Fact::ExitCode, exit.exit_code);
        }
        if let Ok(restarts @ 1..) = usize::try_from(status.restart_count) {
            seen = seen.with(Fact::Restarts, words::count(restarts, "restart"));
        }
        seen.evidence.splice(0..0, self.last_words());
        seen.evidence.extend(newest_event(self.cx, self.pod, |event| event.reason == "Unhealthy"));
        Some(seen)
    }

    /// The line of the last run's log that most likely tells why it ended.
    fn last_words(&self) -> Option<Evidence> {
        let mut logs = self.cx.logs_of(self.pod).into_iter().filter(|log| !log.tail.is_empty());
        // A previous run's log comes after the present one's.
        let log = logs.rfind(|log| log.container.as_ref().is_some_and(|it| it.name == self.status.name))?;
        let is_an_error = regex!(r#"(?i)(^|[\s"=])(fatal|error|failed|unable to)[\s":]|^(\S+ )?[EF]\d{4} "#);
        let panic = log.tail.iter().find(|line| line.contains("panic:"));
        let telling = panic.or_else(|| log.tail.iter().rfind(|line| is_an_error.is_match(line)));
        let line = telling.or_else(|| log.tail.iter().rfind(|line| !line.trim().is_empty()))?;
        Some(Evidence::once(&log.source, normalise(line)))
    }
}
