//! Reads the rows of event tables, from `oc get events` and from the end of `oc describe`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use regex::regex;
use serde_json::{Value, json};

use super::prompt::kind_named;
use crate::model::duration;
use crate::sources::documents::fields::text_at;

/// Reasons of failure, and words of the later event that shows them to be over. An empty list stands for any reason.
const RECOVERIES: &[(&[&str], &str)] = &[
    (&[], "install strategy completed with no errors"),
    (&["FailedScheduling"], "Successfully assigned"),
    (&["FailedCreate"], "Created pod"),
];

#[derive(Debug)]
pub struct Row<'a> {
    pub namespace: Option<&'a str>,
    /// As `kind/name`. A description's rows have none, but they name the component that they came from.
    pub object: Option<&'a str>,
    source: Option<&'a str>,
    kind: &'a str,
    reason: &'a str,
    age_seconds: Option<u64>,
    count: Option<&'a str>,
    pub message: &'a str,
}

pub fn is_row(line: &str) -> bool {
    regex!(r"^\s*(?:\S+\s+){0,2}(?:\(x\d+ over \S+\)\s+)?(?:Normal|Warning)\s+[A-Z][A-Za-z]+\s").is_match(line)
}

impl<'a> Row<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let described = regex!(
            r"(?s)^\s*(?<type>Normal|Warning)\s+(?<reason>\w+)\s+(?<age>\d\w+|<\w+>)\s+(?:\(x(?<count>\d+) over \S+\)\s+)?(?:(?<source>[a-z][\w.-]*)(?:, \S+)?\s+)?(?<message>.*)"
        );
        let listed = regex!(
            r"(?s)^\s*(?:(?<namespace>[a-z][a-z0-9-]*)\s+)?(?:(?<age>\d\w+|<\w+>)\s+)?(?:\(x(?<count>\d+) over \S+\)\s+)?(?<type>Normal|Warning)\s+(?<reason>\w+)\s+(?<object>[A-Za-z.]+/\S+)\s+(?<message>.*)"
        );
        let found = is_row(line).then(|| described.captures(line).or_else(|| listed.captures(line)))??;
        let cell = |name| found.name(name).map(|it| it.as_str());
        Some(Row {
            namespace: cell("namespace"),
            object: cell("object"),
            source: cell("source"),
            kind: cell("type")?,
            reason: cell("reason")?,
            age_seconds: cell("age").and_then(duration::parse).map(|age| age.as_secs()),
            count: cell("count"),
            message: cell("message")?,
        })
    }

    /// The row as an Event about the object that it names.
    pub fn event(&self, namespace: Option<&str>) -> Option<Value> {
        let (kind, name) = self.object?.split_once('/')?;
        let kind = match kind_named(kind) {
            Some(known) => known.name(),
            None if kind.eq_ignore_ascii_case("replicaset") => "ReplicaSet",
            None => return None,
        };
        Some(self.event_about(kind, self.namespace.or(namespace).unwrap_or_default(), name))
    }

    fn event_about(&self, kind: &str, namespace: &str, name: &str) -> Value {
        let message = self.message.split_whitespace().collect::<Vec<_>>().join(" ");
        let id = BuildHasherDefault::<DefaultHasher>::default().hash_one((self.reason, &message));
        // Events are kept in the order of their names, which is then that of their ages.
        let order = u64::from(u32::MAX).saturating_sub(self.age_seconds.unwrap_or(0));
        json!({
            "kind": "Event",
            "metadata": {"name": format!("{name}.{order:08x}{:08x}", id as u32), "namespace": namespace, "partial": true},
            "involvedObject": {"kind": kind, "name": name, "namespace": namespace},
            "type": self.kind,
            "reason": self.reason,
            "message": message,
            "count": self.count.unwrap_or("1"),
        })
    }
}

/// For each row of a table, whether a later event about the same object shows that it is over.
pub fn overcome(rows: &[Row]) -> Vec<bool> {
    let mut is_over = vec![false; rows.len()];
    for (reasons, words) in RECOVERIES {
        let recoveries = rows.iter().enumerate().filter(|(_, row)| row.message.starts_with(words));
        let latest: std::collections::HashMap<_, _> = recoveries.map(|(at, row)| (row.object, (at, row))).collect();
        for (at, row) in rows.iter().enumerate() {
            let Some((recovered_at, recovery)) = latest.get(&row.object) else { continue };
            let is_earlier = match (row.age_seconds, recovery.age_seconds) {
                (Some(age), Some(recovered)) if age != recovered => age > recovered,
                _ => at < *recovered_at,
            };
            let is_covered = reasons.contains(&row.reason) || (reasons.is_empty() && row.source == recovery.source);
            is_over[at] |= is_earlier && is_covered;
        }
    }
    is_over
}

/// The Events section of an object's description.
pub fn of_described<'a>(table: impl Iterator<Item = &'a str>, object: &Value) -> Vec<Value> {
    let rows: Vec<Row> = table.filter_map(Row::parse).collect();
    let [kind, namespace, name] = ["/kind", "/metadata/namespace", "/metadata/name"].map(|at| text_at(object, at));
    let current = rows.iter().zip(overcome(&rows)).filter(|(_, is_over)| !is_over);
    current.map(|(row, _)| row.event_about(kind, namespace, name)).collect()
}
