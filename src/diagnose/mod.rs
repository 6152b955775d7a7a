//! From a snapshot to a report.

use crate::fix::Client;
use crate::report::{Report, SCHEMA_VERSION};
use crate::rules::RuleTable;
use crate::scope::Scope;
use crate::snapshot::Snapshot;

/// What the user asked of a diagnosis.
pub struct Options<'a> {
    pub scope: &'a Scope,
    /// The ids of rules to mute.
    pub ignored: &'a [String],
    pub client: &'a Client,
}

pub fn diagnose(snapshot: &Snapshot, _table: &RuleTable, _options: &Options) -> Report {
    Report { schema_version: SCHEMA_VERSION, unchecked: snapshot.coverage.unchecked.clone(), ..Report::default() }
}
