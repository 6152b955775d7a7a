//! What is kept of a log or a paste: the parts that a rule matches, and how it ends.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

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
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
}
