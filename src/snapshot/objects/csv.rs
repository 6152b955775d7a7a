//! ClusterServiceVersions: one release of an operator, and OLM's account of installing it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Condition, ConditionsOnly, DeploymentSpec, Metadata, PolicyRule};
use crate::snapshot::{lenient, version};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum CsvPhase {
    Pending,
    InstallReady,
    Installing,
    Succeeded,
    Failed,
    Replacing,
    Deleting,
    #[default]
    #[serde(other)]
    Unknown,
}

records! {
    pub struct Csv {
        pub metadata: Metadata,
        pub spec: CsvSpec,
        pub status: CsvStatus,
    }

    pub struct CsvSpec {
        pub version: String,
        pub replaces: String,
        pub min_kube_version: String,
        pub install_modes: Vec<InstallMode>,
        pub customresourcedefinitions: ApiDescriptions,
        pub apiservicedefinitions: ApiDescriptions,
        pub install: InstallStrategy,
        pub webhookdefinitions: Vec<WebhookDefinition>,
    }

    pub struct InstallMode {
        #[serde(rename = "type")]
        pub mode: String,
        pub supported: bool,
    }

    pub struct ApiDescriptions {
        pub owned: Vec<ApiDescription>,
        pub required: Vec<ApiDescription>,
    }

    pub struct ApiDescription {
        pub name: String,
        /// Given for an APIService only.
        pub group: String,
        pub version: String,
        pub kind: String,
    }

    pub struct InstallStrategy {
        pub spec: StrategySpec,
    }

    pub struct StrategySpec {
        pub deployments: Vec<NamedDeployment>,
        pub permissions: Vec<Permissions>,
        pub cluster_permissions: Vec<Permissions>,
    }

    pub struct NamedDeployment {
        pub name: String,
        pub spec: DeploymentSpec,
    }

    pub struct Permissions {
        pub service_account_name: String,
        pub rules: Vec<PolicyRule>,
    }

    pub struct WebhookDefinition {
        #[serde(rename = "type")]
        pub kind: String,
        pub generate_name: String,
        pub deployment_name: String,
    }

    pub struct CsvStatus {
        pub phase: CsvPhase,
        pub reason: String,
        pub message: String,
        #[serde(deserialize_with = "lenient::time")]
        pub last_transition_time: Option<Timestamp>,
        /// A history of at most 20 entries, oldest first; not the current state.
        pub conditions: Vec<CsvTransition>,
        /// Saved only when the phase, reason or message changes, so it can be stale.
        pub requirement_status: Vec<Requirement>,
    }

    pub struct CsvTransition {
        pub phase: CsvPhase,
        pub reason: String,
        pub message: String,
        #[serde(deserialize_with = "lenient::time")]
        pub last_transition_time: Option<Timestamp>,
    }

    pub struct Requirement {
        pub group: String,
        pub version: String,
        pub kind: String,
        pub name: String,
        pub status: String,
        pub message: String,
        pub dependents: Vec<Requirement>,
    }

    /// By this object, named after its CSV, a running operator can hold back its own upgrade.
    pub struct OperatorCondition {
        pub metadata: Metadata,
        pub spec: OperatorConditionSpec,
        pub status: ConditionsOnly,
    }

    pub struct OperatorConditionSpec {
        pub overrides: Vec<Condition>,
    }
}

resources!(Csv, OperatorCondition);

impl Csv {
    pub fn version(&self) -> &str {
        if self.spec.version.is_empty() {
            version::split_csv_name(&self.metadata.name).1.unwrap_or(&self.metadata.name)
        } else {
            &self.spec.version
        }
    }

    pub fn replaces(&self, other: &Csv) -> bool {
        !self.spec.replaces.is_empty() && self.spec.replaces == other.metadata.name
    }

    /// For a copy, the namespace of its original; empty if that is not told.
    pub fn copied_from(&self) -> Option<&str> {
        let metadata = &self.metadata;
        let elsewhere = |home: &&str| !metadata.namespace.is_empty() && *home != metadata.namespace;
        (metadata.label("olm.copiedFrom"))
            .or_else(|| metadata.annotation("olm.operatorNamespace").filter(elsewhere))
            .or_else(|| (self.status.reason == "Copied").then_some(""))
    }

    pub fn deployment(&self, name: &str) -> Option<&DeploymentSpec> {
        self.spec.install.spec.deployments.iter().find(|it| it.name == name).map(|it| &it.spec)
    }

    pub fn supports(&self, mode: &str) -> bool {
        self.spec.install_modes.iter().any(|it| it.mode == mode && it.supported)
    }

    pub fn property_package(&self) -> Option<String> {
        Some(self.property("olm.package")?["packageName"].as_str()?.to_owned())
    }

    pub fn max_openshift_version(&self) -> Option<String> {
        let value = self.property("olm.maxOpenShiftVersion")?;
        Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }

    /// OLM records a bundle's properties in the first annotation; authors declare them in the second.
    fn property(&self, kind: &str) -> Option<Value> {
        let parse = |key| serde_json::from_str::<Value>(self.metadata.annotation(key)?).ok();
        let recorded = parse("operatorframework.io/properties").map(|list| list["properties"].clone());
        let properties = recorded.or_else(|| parse("olm.properties"))?;
        Some(properties.as_array()?.iter().find(|property| property["type"] == kind)?["value"].clone())
    }
}

impl Requirement {
    pub fn is_unmet(&self) -> bool {
        !matches!(self.status.as_str(), "Present" | "Satisfied")
    }
}
