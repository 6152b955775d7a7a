//! The outcome of a diagnosis. Its JSON form is a contract; the doc comments here become the published schema.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::coverage::Unchecked;
use crate::model::objects::ObjectRef;
use crate::model::operator::OperatorId;
use crate::repair::{Alternative, Fix};
use crate::rules::{Actor, Blocks, Severity};

pub const SCHEMA_VERSION: u32 = 1;

/// What `oc upgrade-doctor -o json` prints.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Rises only when a field is removed or changes its meaning.
    pub schema_version: u32,
    /// The namespace that was diagnosed; null for the whole cluster or the whole input.
    pub namespace: Option<String>,
    /// The cluster that was diagnosed.
    pub cluster: Cluster,
    /// One entry for each thing to fix, worst first.
    pub findings: Vec<Finding>,
    /// The findings that `--ignore` left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub muted: Vec<Muted>,
    /// Every operator that was looked at.
    pub operators: Vec<OperatorState>,
    /// What was looked at, as phrases such as "2 Subscriptions".
    pub checked: Vec<String>,
    /// What could not be read.
    pub unchecked: Vec<Unchecked>,
    /// When files held too little to name a root cause: the commands whose output would settle it.
    pub collect: Vec<String>,
}

/// What is known of the cluster.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Cluster {
    /// The API server's address.
    pub server: Option<String>,
    /// Its Kubernetes version.
    pub kubernetes: Option<String>,
    /// Its OpenShift version.
    pub openshift: Option<String>,
}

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

/// A finding that `--ignore` left out.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Muted {
    /// The id of the rule that found it.
    pub rule: String,
    /// The operator's namespace, if known.
    pub namespace: Option<String>,
    /// The operator's package, if known.
    pub operator: Option<String>,
    /// One line.
    pub summary: String,
}

/// Why an operator with no finding is not known to be well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Caveat {
    /// An error or a warning about it was muted.
    Muted,
    /// A live run did not read its pods, or their logs.
    NotChecked,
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
}

/// A package in a namespace.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct OperatorName {
    /// Empty if the input does not tell.
    pub namespace: String,
    /// Empty if the input does not tell.
    pub package: String,
    /// Under OLM v1, the name of its ClusterExtension.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extension: Option<String>,
}

/// An operator as it stands.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct OperatorState {
    /// Which operator it is.
    #[serde(flatten)]
    pub name: OperatorName,
    /// The version that is really running, if any is known to.
    pub running: Option<String>,
    /// The severity of the worst finding that holds it up; null if none does.
    pub severity: Option<Severity>,
    /// Why it is not known to be well, even with no finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<Caveat>,
    /// Its objects, from the Subscription down to the pods.
    pub chain: Vec<Link>,
}

/// One object in an operator's chain.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Link {
    /// The object.
    pub object: ObjectRef,
    /// Its state in a few words.
    pub state: String,
    /// What it means to the operator, if anything.
    pub mark: Option<Mark>,
    /// The objects that it leads to.
    pub children: Vec<Link>,
}

/// What a link means to its operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// This is where it broke.
    Broken,
    /// This is what is really running.
    Running,
}

impl From<&OperatorId> for OperatorName {
    fn from(id: &OperatorId) -> Self {
        let OperatorId { namespace, package, extension } = id.clone();
        OperatorName { namespace, package, extension: Some(extension).filter(|name| !name.is_empty()) }
    }
}

impl Evidence {
    pub fn once(source: impl ToString, text: impl Into<String>) -> Self {
        Evidence { source: source.to_string(), text: text.into(), count: 1, last_seen: None }
    }
}
