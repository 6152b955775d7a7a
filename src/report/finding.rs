//! One thing to fix, and how we know.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::operator::OperatorName;
use crate::model::objects::ObjectRef;
use crate::repair::{Alternative, Fix};
use crate::rules::{Actor, Blocks, Severity};

/// A failure, or something that leads to or follows from one.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// The id of the rule that found it.
    pub rule: String,
    /// How bad it is.
    pub severity: Severity,
    /// How sure it is.
    pub confidence: Confidence,
    /// OLM is still working on it, so waiting may be enough.
    pub in_progress: bool,
    /// The operator's namespace, if known.
    pub namespace: Option<String>,
    /// The operator's package, if known.
    pub operator: Option<String>,
    /// Every operator that it holds up, the one above included.
    pub affected: Vec<OperatorName>,
    /// The object at fault, if known.
    pub subject: Option<ObjectRef>,
    /// One line.
    pub summary: String,
    /// A short paragraph.
    pub explanation: String,
    /// What it means for the operator as it runs, if that can be told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub impact: Option<String>,
    /// A page that documents it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The rights that its fix takes and that the user who read the cluster lacks, each as a verb and a resource.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub user_may_not: Vec<String>,
    /// The end of the explanation, which is about the fix.
    #[serde(skip)]
    pub about_fix: String,
    /// A command that shows it, for when its fix begins with none.
    #[serde(skip)]
    pub look: Option<String>,
    /// Its rule is from `--rules` and has no check, so no further input would confirm it.
    #[serde(skip)]
    pub is_in_house: bool,
    /// Who must act.
    pub acts: Actor,
    #[serde(skip)]
    pub blocks: Blocks,
    /// How we know.
    pub evidence: Vec<Evidence>,
    /// For a finding that is only likely: read-only commands that would settle it.
    pub confirm: Vec<String>,
    /// The steps that repair it, in order, with whatever its causes need.
    pub fix: Fix,
    /// Other ways to repair it.
    pub alternatives: Vec<Alternative>,
    /// How it came about.
    pub causes: Vec<Finding>,
    /// What it explains. These have no fix of their own.
    pub symptoms: Vec<Finding>,
}

/// How sure a finding is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// From a message alone.
    #[default]
    Likely,
    /// Checked against the objects.
    Confirmed,
}

/// An excerpt, and where it was seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    /// Where it was seen.
    pub source: String,
    /// The excerpt.
    pub text: String,
    /// How many times it was seen.
    pub count: u64,
    /// When it was last seen, for a log line or an event.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub last_seen: Option<Timestamp>,
    /// The words that a rule matched. They are not redacted, and serve only to find their place in the excerpt.
    #[serde(skip)]
    pub matched: String,
}

impl Finding {
    pub fn is_problem(&self) -> bool {
        self.severity >= Severity::Warning
    }

    /// It is no failure, but a plan is to be approved or deleted.
    pub fn awaits_approval(&self) -> bool {
        !self.is_problem() && self.fix.steps.iter().any(|step| step.plan().is_some())
    }
}

impl Evidence {
    pub fn once(source: impl ToString, text: impl Into<String>) -> Self {
        Evidence { source: source.to_string(), text: text.into(), count: 1, ..Evidence::default() }
    }
}
