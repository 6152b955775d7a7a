//! Reads what `-f` names into a snapshot, touching neither a kubeconfig nor the network.

use std::path::PathBuf;

use super::Progress;
use crate::rules::RuleTable;
use crate::scope::Scope;
use crate::snapshot::Snapshot;

#[derive(Debug, thiserror::Error)]
pub enum Error {}

/// Reads and merges the inputs; `-` is standard input.
pub fn read(_paths: &[PathBuf], _scope: &Scope, _table: &RuleTable, _progress: Progress) -> Result<Snapshot, Error> {
    Ok(Snapshot::default())
}
