//! Reads a live cluster into a snapshot, with GET requests and access reviews alone.

use super::Progress;
use crate::rules::RuleTable;
use crate::scope::Scope;
use crate::snapshot::Snapshot;

/// kubectl's connection flags, apart from `--namespace`.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ConnectionFlags {}

impl ConnectionFlags {
    /// The flags that a printed command must repeat to reach the same cluster as the same user. Never a credential.
    pub fn to_repeat(&self) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {}

/// A connection to a cluster. It owns its runtime, so callers need none.
pub struct Session;

impl Session {
    /// An exec credential plugin may prompt on the terminal here, and never later.
    pub fn connect(_flags: &ConnectionFlags) -> Result<Session, Error> {
        Ok(Session)
    }

    /// The namespace of the kubeconfig's context.
    pub fn default_namespace(&self) -> &str {
        "default"
    }

    pub fn collect(&self, _scope: &Scope, _table: &RuleTable, _progress: Progress) -> Result<Snapshot, Error> {
        Ok(Snapshot::default())
    }

    /// The names of the namespaces that the user can see, for tab completion.
    pub fn namespaces(&self) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }
}
