//! Turns the repairs that a diagnosis asks for into steps, for both the report and the script.

mod repair;

use schemars::JsonSchema;
use serde::Serialize;

pub use repair::{Blocker, Repair, Successor};

use crate::rules::Risk;
use crate::snapshot::Snapshot;
use crate::snapshot::operator::Operator;

/// The command that fixes are written with, and the connection flags that they repeat.
#[derive(Clone, Debug)]
pub struct Client {
    /// `oc` or `kubectl`.
    pub program: String,
    /// Unquoted words such as `--context=prod`. Never a credential.
    pub flags: Vec<String>,
}

impl Client {
    /// The program and its flags, quoted for a shell.
    pub fn prefix(&self) -> String {
        let words = [&self.program].into_iter().chain(&self.flags);
        shlex::try_join(words.map(String::as_str)).unwrap_or_else(|_| self.program.clone())
    }
}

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
}

/// The steps that repair one finding, in order.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Fix {
    pub steps: Vec<Step>,
}

/// Another way to repair a finding.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Alternative {
    /// What sets it apart.
    pub title: String,
    /// Its steps.
    pub fix: Fix,
}

#[derive(Debug, Default)]
pub struct Remedy {
    pub fix: Fix,
    pub alternatives: Vec<Alternative>,
    /// Sentences for the finding's explanation.
    pub notes: Vec<String>,
}

/// What the procedures work from.
pub struct Workshop<'a> {
    pub snapshot: &'a Snapshot,
    pub operators: &'a [Operator<'a>],
    pub client: &'a Client,
}

impl Workshop<'_> {
    /// The steps for a finding's repairs. `operator` is the one that must be healthy afterwards.
    pub fn remedy(&self, _operator: Option<&Operator>, repairs: &[Repair]) -> Remedy {
        let steps = repairs.iter().filter_map(|repair| match repair.clone() {
            Repair::Advice { title, command, risk } => Some(Step { title, command, risk, expect: None, undo: None }),
            _ => None,
        });
        Remedy { fix: Fix { steps: steps.collect() }, ..Remedy::default() }
    }
}
