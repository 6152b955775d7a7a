//! The outcome of a diagnosis. Its JSON form is a contract; the doc comments here become the published schema.

mod finding;
mod operator;
mod planning;

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::coverage::{Gap, Unchecked};
use crate::rules::Severity;
pub use finding::{Confidence, Evidence, Finding};
pub use operator::{Caveat, Link, Mark, NewerChannel, OperatorName, OperatorState};
pub use planning::{Deprecation, Forecast, Hop, Olm, OperatorReadiness, Outcome, Readiness, Route, Standing};

pub const SCHEMA_VERSION: u32 = 1;

/// What `oc upgrade-doctor -o json` prints.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Rises only when a field is removed or changes its meaning.
    pub schema_version: u32,
    /// The release of the plugin that wrote it.
    pub plugin_version: &'static str,
    /// The day on which it was written, in UTC. With no hour, so that one input gives one report.
    #[schemars(with = "String")]
    pub generated_on: Date,
    /// When the cluster was read; for files, the newest time in them, if they have any.
    #[schemars(with = "Option<String>")]
    pub observed_at: Option<Timestamp>,
    /// The namespace that was diagnosed; null for the whole cluster or the whole input.
    pub namespace: Option<String>,
    /// The cluster that was diagnosed.
    pub cluster: Cluster,
    /// One entry for each thing to fix, worst first.
    pub findings: Vec<Finding>,
    /// With `--to`: one for each operator that the bundle would upgrade.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forecasts: Vec<Forecast>,
    /// With a catalog or a goal: one for each operator whose package is in view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub routes: Option<Vec<Route>>,
    /// With `--to-openshift` or `--to-kubernetes`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readiness: Option<Readiness>,
    /// The findings that `--ignore` left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub muted: Vec<Muted>,
    /// Every operator that was looked at.
    pub operators: Vec<OperatorState>,
    /// If no namespace was named and the context's has no operator: those of the other namespaces.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub elsewhere: Vec<OperatorState>,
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
    #[serde(skip)]
    pub severity: Severity,
}

impl Report {
    /// Whether it answers a question about an upgrade that has yet to happen.
    pub fn looks_ahead(&self) -> bool {
        self.readiness.is_some()
            || !self.forecasts.is_empty()
            || self.routes.iter().flatten().any(|route| !route.hops.is_empty())
    }

    /// Then there can be no all-clear.
    pub fn has_broken_reads(&self) -> bool {
        self.unchecked.iter().any(|unchecked| unchecked.gap == Gap::Broken)
    }
}
