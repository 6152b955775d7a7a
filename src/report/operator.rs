//! An operator as it stands.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::objects::ObjectRef;
use crate::model::operator::OperatorId;
use crate::rules::Severity;

/// Why an operator with no finding is not known to be well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Caveat {
    /// An error or a warning about it was muted.
    Muted,
    /// A live run did not read its pods, or their logs.
    NotChecked,
    /// It fails in its own namespace, and only serves the one that was asked about.
    FailingElsewhere,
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
    /// The version that OLM is heading for, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wanted: Option<String>,
    /// The channel that it follows, if it names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<String>,
    /// The severity of the worst finding that holds it up; null if none does.
    pub severity: Option<Severity>,
    /// Why it is not known to be well, even with no finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<Caveat>,
    /// A channel that goes further than its own, if one is in view.
    #[serde(rename = "newerChannel", skip_serializing_if = "Option::is_none")]
    pub newer_channel: Option<NewerChannel>,
    /// Its objects, from the Subscription down to the pods.
    pub chain: Vec<Link>,
}

/// A channel that an operator does not follow.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct NewerChannel {
    /// Its name.
    pub name: String,
    /// The version of its head.
    pub version: String,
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
