//! A fix as the report shows it, with what the script needs besides.

use schemars::JsonSchema;
use serde::Serialize;

use super::shell::Name;
use super::{Action, Goal, Premise, Target};
use crate::rules::Risk;

/// One thing to do.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Step {
    /// What it does.
    pub title: String,
    /// Runs as printed in a POSIX shell. Null for a step that a person must do.
    pub command: Option<String>,
    /// What it can cost.
    pub risk: Risk,
    /// What it should show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<String>,
    /// How to undo it, or that it cannot be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undo: Option<String>,
    #[serde(skip)]
    pub action: Action,
}

/// The steps that repair one finding, in order.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Fix {
    pub steps: Vec<Step>,
    /// Objects that outlast the fix. Any one of their UIDs identifies the cluster.
    #[serde(skip)]
    pub landmarks: Vec<Target>,
    #[serde(skip)]
    pub premises: Vec<Premise>,
    #[serde(skip)]
    pub goals: Vec<Goal>,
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

impl Step {
    pub fn new(title: impl Into<String>, command: Option<String>, risk: Risk) -> Self {
        Step { title: title.into(), command, risk, expect: None, undo: None, action: Action::Advice }
    }

    pub(super) fn run(risk: Risk, title: impl Into<String>, command: String, action: Action) -> Self {
        Step { action, ..Step::new(title, Some(command), risk) }
    }

    pub(super) fn by_hand(risk: Risk, title: impl Into<String>) -> Self {
        Step::new(title, None, risk)
    }

    pub(super) fn shows(self, output: impl Into<String>) -> Self {
        Step { expect: Some(output.into()), ..self }
    }

    pub(super) fn undone_by(self, undo: impl Into<String>) -> Self {
        Step { undo: Some(undo.into()), ..self }
    }
}

impl From<Vec<Step>> for Fix {
    fn from(steps: Vec<Step>) -> Self {
        Fix { steps, ..Fix::default() }
    }
}
