//! ClusterServiceVersions: one release of an operator, and OLM's account of installing it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::common::{Condition, ConditionsOnly, Metadata, Resource};
use super::rbac::PolicyRule;
use super::workload::DeploymentSpec;
use crate::model::{lenient, version};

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
        #[serde(rename = "nativeAPIs", skip_serializing_if = "Vec::is_empty")]
        pub native_apis: Vec<ApiDescription>,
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
        /// Not given for a CRD.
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
        #[serde(rename = "conversionCRDs", skip_serializing_if = "Vec::is_empty")]
        pub conversion_crds: Vec<String>,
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

    /// Whether OLM has begun on it, and has yet to bring it to Succeeded.
    pub fn is_unfinished(&self) -> bool {
        matches!(
            self.status.phase,
            CsvPhase::Pending | CsvPhase::InstallReady | CsvPhase::Installing | CsvPhase::Failed
        )
    }

    /// Whether nothing but its phase is known, as from a table.
    pub fn is_only_a_phase(&self) -> bool {
        let CsvStatus { reason, message, conditions, requirement_status, .. } = &self.status;
        !self.is_whole()
            && reason.is_empty()
            && message.is_empty()
            && conditions.is_empty()
            && requirement_status.is_empty()
    }

    pub fn will_not_be_retried(&self) -> bool {
        self.status.phase == CsvPhase::Failed && self.status.reason == "InstallComponentFailedNoRetry"
    }

    /// Whether deleting it makes OLM switch its CRDs' conversion off.
    pub fn has_conversion_webhook(&self) -> bool {
        self.spec.webhookdefinitions.iter().any(|webhook| webhook.kind == "ConversionWebhook")
    }

    /// The service accounts that its pods run as, and for which it asks for no rights. OLM creates only the others.
    pub fn undeclared_accounts(&self) -> impl Iterator<Item = &str> {
        let used =
            self.spec.install.spec.deployments.iter().map(|it| it.spec.template.spec.service_account_name.as_str());
        used.filter(|name| !matches!(*name, "" | "default") && self.declared_accounts().all(|it| it != *name))
    }

    pub fn owns_crd(&self, name: &str) -> bool {
        self.spec.customresourcedefinitions.owned.iter().any(|owned| owned.name == name)
    }

    /// The CRDs that it owns or requires.
    pub fn described_crds(&self) -> impl Iterator<Item = &ApiDescription> {
        self.spec.customresourcedefinitions.owned.iter().chain(&self.spec.customresourcedefinitions.required)
    }

    /// The version of a CRD that OLM requires to be served. Of several, it looks only at the last.
    pub fn needed_version(&self, crd: &str) -> Option<&str> {
        self.spec.customresourcedefinitions.owned.iter().rfind(|it| it.name == crd).map(|it| it.version.as_str())
    }

    /// The accounts that it asks for rights for.
    pub fn declared_accounts(&self) -> impl Iterator<Item = &str> {
        let strategy = &self.spec.install.spec;
        strategy.permissions.iter().chain(&strategy.cluster_permissions).map(|it| it.service_account_name.as_str())
    }

    /// Its history since it last succeeded.
    pub fn attempt(&self) -> &[CsvTransition] {
        let history = &self.status.conditions;
        &history[history.iter().rposition(|entry| entry.phase == CsvPhase::Succeeded).map_or(0, |last| last + 1)..]
    }

    pub fn property_package(&self) -> Option<String> {
        Some(serde_json::from_str::<Value>(self.property("olm.package")?).ok()?["packageName"].as_str()?.to_owned())
    }

    /// As it is written, which is how OLM reads it: a bare 4.20 is not the number 4.2.
    pub fn max_openshift_version(&self) -> Option<&str> {
        Some(self.property("olm.maxOpenShiftVersion")?.trim_matches('"'))
    }

    /// A property's JSON. OLM records a bundle's properties in the first annotation; authors declare them in the second.
    fn property(&self, kind: &str) -> Option<&str> {
        #[derive(Deserialize)]
        struct Recorded<'a> {
            #[serde(borrow)]
            properties: Vec<Property<'a>>,
        }
        #[derive(Deserialize)]
        struct Property<'a> {
            r#type: String,
            #[serde(borrow)]
            value: &'a RawValue,
        }
        let recorded = self.metadata.annotation("operatorframework.io/properties");
        let recorded = recorded.and_then(|text| serde_json::from_str::<Recorded>(text).ok()).map(|it| it.properties);
        let properties = recorded.or_else(|| serde_json::from_str(self.metadata.annotation("olm.properties")?).ok())?;
        Some(properties.into_iter().find(|property| property.r#type == kind)?.value.get())
    }
}

impl Requirement {
    pub fn is_unmet(&self) -> bool {
        !matches!(self.status.as_str(), "Present" | "Satisfied")
    }
}
