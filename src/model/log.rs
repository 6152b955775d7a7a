//! What is kept of a log or a paste: the parts that a rule matches, and how it ends.

use jiff::Timestamp;
use regex::regex;
use serde::{Deserialize, Serialize};

use super::objects::ObjectRef;
use super::objects::{Pod, Resource, is_olm_controller};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Log {
    /// How evidence names it: `log of pod ledger-5d9c, container manager`, `ticket.txt`.
    pub source: String,
    /// Set for a container's whole log, and not for a paste or a loose file, whose age cannot be told.
    pub container: Option<ContainerRef>,
    /// The namespace that a paste speaks of, where a command in it says so.
    pub namespace: Option<String>,
    pub excerpts: Vec<Excerpt>,
    /// A container's last lines, which tell why it crashed when no rule does.
    pub tail: Vec<String>,
    /// The time of the last line, matched or not.
    pub last_time: Option<Timestamp>,
    /// It came with no pod, but is one program's log and no mere excerpt, so its levels and its clock count.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_whole: bool,
    /// The lines of a paste that speak of OLM's objects, with their neighbours. An empty one marks a gap.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub narrative: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct ContainerRef {
    pub namespace: String,
    pub pod: String,
    pub name: String,
    /// The log is that of the run before the last restart.
    pub previous: bool,
}

/// A log record or a passage of a paste that some rule matches, with its repeats folded in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Excerpt {
    pub text: String,
    pub count: u64,
    pub last_seen: Option<Timestamp>,
    /// The longest pause between two repeats, which tells an error that has stopped from a slow one.
    pub longest_gap_seconds: u64,
    /// Of the whole record, whose start the text may lack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Level>,
    /// For a line of OLM's own log, the object that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<Subject>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    /// Its kind is empty if the line does not tell it.
    pub object: ObjectRef,
    /// When the line was first logged, since the object was last well.
    pub since: Option<Timestamp>,
    /// Silence does not end it: OLM never retries a failed plan, and logs a catalog's state only when it changes.
    pub is_lasting: bool,
}

/// The level that a logger gave a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Level {
    /// Info, debug or trace, which do not mean trouble.
    Routine,
    /// Any other level, or none.
    Trouble,
}

impl Log {
    pub fn of_container(container: ContainerRef) -> Log {
        let run = if container.previous { "previous " } else { "" };
        let source = format!("{run}log of pod {}, container {}", container.pod, container.name);
        Log { source, container: Some(container), ..Log::default() }
    }
}

impl ContainerRef {
    /// Each container of the pod that has started, and its run before if it has restarted.
    pub fn of(pod: &Pod) -> impl Iterator<Item = ContainerRef> {
        pod.spec.init_containers.iter().chain(&pod.spec.containers).flat_map(move |container| {
            let status = pod.container_statuses().find(|status| status.name == container.name);
            let has_restarted = status.is_some_and(|it| it.restart_count > 0 || it.last_state.terminated.is_some());
            let has_started = has_restarted || status.is_none_or(|it| it.state.waiting.is_none());
            let run = |previous| ContainerRef {
                namespace: pod.namespace().to_owned(),
                pod: pod.name().to_owned(),
                name: container.name.clone(),
                previous,
            };
            has_started.then(|| run(false)).into_iter().chain(has_restarted.then(|| run(true)))
        })
    }

    pub fn is_olms(&self) -> bool {
        is_olm_controller(&self.namespace, &self.pod)
    }
}

impl Excerpt {
    /// Evidence that was saved by release 0.1.0 has only the text.
    pub fn level(&self) -> Level {
        self.level.unwrap_or_else(|| Level::of(&self.text))
    }
}

impl Level {
    /// From the place where klog, zap, logfmt or a JSON logger puts it, and never from the record's payload.
    pub fn of(record: &str) -> Level {
        #[derive(Deserialize)]
        struct Json {
            #[serde(alias = "severity")]
            level: String,
        }
        let header = regex!(
            r#"(?x-u) ^(?: (?:[!-~]+\ )? ([IWEF])\d{4}\ \d\d:
              | (?:[\d\[][!-~]*\s+){0,3} \[? (TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL) \b
              | (?:[\d:.TZ-]+\ )? (?:\w+=[!\#-~]*\ |time="[\ !\#-~]*"\ )*? level="?(\w+)
              | \{ (?:"\w+":\ ?"?[\w:.+-]*"?,\ ?)*? "level":\ ?"(\w+) )"#
        );
        let written = || Some(header.captures(record)?.iter().skip(1).flatten().next()?.as_str().to_owned());
        let level = serde_json::from_str::<Json>(record).map(|it| it.level).ok().or_else(written);
        match level.unwrap_or_default().to_ascii_lowercase().as_str() {
            "i" | "info" | "debug" | "trace" => Level::Routine,
            _ => Level::Trouble,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_records_level_is_its_loggers_and_not_a_word_in_its_payload() {
        let records = [
            r#"LEVEL0102 03:04:05.6 1 a.go:1] denied spec={"level":"OTHER","logLevel":"OTHER"}"#,
            "2030-01-02T03:04:05Z\tLEVEL\tOTHER denied",
            r#"time="2030-01-02T03:04:05Z" level=LEVEL msg="denied at level=OTHER""#,
            r#"{"config":{"level":"OTHER"},"level":"LEVEL","msg":"denied"}"#,
            r#"{"ts":1.5,"level":"LEVEL","error":"cut short: {"level":"OTHER""#,
        ];
        for record in records {
            let at = |level: &str, other| {
                record.replace("LEVEL0", &format!("{}0", &level[..1])).replace("LEVEL", level).replace("OTHER", other)
            };
            assert_eq!(Level::of(&at("ERROR", "INFO")), Level::Trouble, "{record}");
            assert_eq!(Level::of(&at("INFO", "ERROR")), Level::Routine, "{record}");
        }
        assert_eq!(Level::of(r#"cannot apply {"level":"debug"}"#), Level::Trouble);
    }
}
