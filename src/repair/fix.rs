//! A fix as the report shows it, with what the script needs besides.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::action::Action;
use super::call::Call;
use super::guards::{Goal, Premise};
use super::shell::Name;
use super::target::Target;

/// The steps that repair one finding, in order.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Fix {
    pub steps: Vec<Action>,
    /// Objects that outlast the fix. Any one of their UIDs identifies the cluster.
    #[serde(skip)]
    pub landmarks: Vec<Target>,
    #[serde(skip)]
    pub premises: Vec<Premise>,
    #[serde(skip)]
    pub goals: Vec<Goal>,
    /// The namespaces whose operators it could harm.
    #[serde(skip)]
    pub neighbourhood: BTreeSet<Name>,
    /// What tells a restore that OLM has started the upgrade since.
    #[serde(skip)]
    pub witnesses: Vec<Call>,
    /// Once this Subscription has this CSV running, the fix would only be a needless outage.
    #[serde(skip)]
    pub needless_once: Option<(Target, Name)>,
}

/// Another way to repair a finding.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Alternative {
    /// What sets it apart.
    pub title: String,
    /// Its steps.
    pub fix: Fix,
}
