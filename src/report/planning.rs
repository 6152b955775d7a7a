//! What is foreseen: of one upgrade, of a route, and of the cluster's own upgrade.

use schemars::JsonSchema;
use serde::Serialize;

use super::operator::OperatorName;
use crate::model::gains::Gains;
use crate::model::operator::Operator;
use crate::rules::Severity;

/// What would come of an upgrade. Its failures are among the findings.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Forecast {
    /// Null with `--from`.
    pub namespace: Option<String>,
    /// The package.
    pub operator: String,
    /// The version that is installed, if any is.
    pub from: Option<String>,
    /// The bundle's version.
    pub to: String,
    /// Whose rules it was judged by.
    pub olm: Olm,
    /// What OLM would make of it.
    pub outcome: Outcome,
    /// Null where the installed release is not there to compare with, as under OLM v1.
    pub gains: Option<Gains>,
}

/// A generation of OLM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Olm {
    /// With Subscriptions.
    V0,
    /// With ClusterExtensions.
    V1,
}

/// What OLM would make of an upgrade.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Nothing was found that would stop it.
    Clear,
    /// It depends on what the cluster holds by then, or on its history.
    Risky,
    /// It will fail.
    Fails,
    /// Its manifests are not at hand.
    Unchecked,
}

/// The upgrades that lie ahead of an operator.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Route {
    /// The operator's namespace.
    pub namespace: String,
    /// The package.
    pub operator: String,
    /// The name of the CSV that it starts from.
    pub installed: String,
    /// That CSV's version.
    pub version: String,
    /// The channels that it follows now.
    pub channels: Vec<String>,
    /// Whether the hops end at the goal.
    pub reaches: bool,
    /// In the order in which OLM would take them; empty at the goal.
    pub hops: Vec<Hop>,
    /// What the catalog marks as deprecated, of the package and of the channels and bundles on the way.
    pub deprecations: Vec<Deprecation>,
}

/// One upgrade on a route.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Hop {
    /// The channel that the operator must follow to take it.
    pub channel: String,
    /// The name of the CSV that it installs.
    pub csv: String,
    /// That CSV's version.
    pub version: String,
    /// What OLM would make of it, in the state that the hops before it leave.
    pub forecast: Outcome,
    /// The ids of the rules that it would break.
    pub rules: Vec<String>,
    /// What to do before it, in a few words each.
    pub before: Vec<String>,
}

/// A vendor's notice.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Deprecation {
    /// Such as "channel alpha".
    pub what: String,
    /// The vendor's words.
    pub message: String,
}

/// Whether the operators let the cluster be upgraded.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Readiness {
    /// The release of OpenShift, if one was named.
    pub openshift: Option<String>,
    /// The release of Kubernetes.
    pub kubernetes: String,
    /// Worst first.
    pub operators: Vec<OperatorReadiness>,
}

/// One operator, held against the cluster's next release.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OperatorReadiness {
    /// Which operator it is.
    #[serde(flatten)]
    pub name: OperatorName,
    /// The version that is installed, if any is.
    pub installed: Option<String>,
    /// Where it stands.
    pub standing: Standing,
    /// The first version on its way that does not block, if that is known.
    pub version: Option<String>,
    /// The channel in which it gets there.
    pub channel: Option<String>,
    /// The ids of the rules of its errors and warnings.
    pub rules: Vec<String>,
}

/// Where an operator stands before the cluster's upgrade.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// Nothing was found that blocks it.
    Ready,
    /// Too little of it is in view.
    Unchecked,
    /// It has an error of another kind.
    Failing,
    /// It must be upgraded first.
    MustMove,
    /// It blocks, and its catalog offers no release that does not.
    NoWayForward,
}

impl Olm {
    pub fn of(operator: &Operator) -> Olm {
        if operator.extension.is_some() { Olm::V1 } else { Olm::V0 }
    }
}

impl Outcome {
    /// By the worst of its findings.
    pub fn of(worst: Option<Severity>) -> Outcome {
        match worst {
            Some(Severity::Error) => Outcome::Fails,
            Some(Severity::Warning) => Outcome::Risky,
            _ => Outcome::Clear,
        }
    }
}
