//! Subscriptions: what an admin asked OLM v0 to install.

use jiff::Timestamp;

use super::common::{Condition, Conditions, Labels, Metadata, Reference, Resource};
use super::workload::Resources;
use crate::model::{lenient, version};

/// On a Subscription that OLM made for a dependency, the plan that made it.
pub const GENERATED_BY: &str = "olm.generated-by";

records! {
    pub struct Subscription {
        pub metadata: Metadata,
        pub spec: SubscriptionSpec,
        pub status: SubscriptionStatus,
    }

    pub struct SubscriptionSpec {
        /// The package.
        pub name: String,
        pub channel: String,
        pub source: String,
        pub source_namespace: String,
        #[serde(rename = "startingCSV")]
        pub starting_csv: String,
        pub install_plan_approval: String,
        pub config: Option<SubscriptionConfig>,
    }

    /// `env` is left out on purpose: it may hold credentials.
    pub struct SubscriptionConfig {
        pub node_selector: Labels,
        pub resources: Option<Resources>,
    }

    pub struct SubscriptionStatus {
        pub state: String,
        #[serde(rename = "currentCSV")]
        pub current_csv: String,
        /// Only means that a CSV of this name exists, however stuck it is.
        #[serde(rename = "installedCSV")]
        pub installed_csv: String,
        pub install_plan_ref: Reference,
        pub installplan: Reference,
        pub conditions: Vec<Condition>,
        pub catalog_health: Vec<CatalogHealth>,
        #[serde(deserialize_with = "lenient::time")]
        pub last_updated: Option<Timestamp>,
    }

    pub struct CatalogHealth {
        pub catalog_source_ref: Reference,
        pub healthy: bool,
    }
}

resources!(Subscription);

impl Subscription {
    /// The package, or the nearest thing to it that a fragment has.
    pub fn package(&self) -> &str {
        let from_csv = version::split_csv_name(&self.status.current_csv).0;
        [&self.spec.name, &self.metadata.name, from_csv].into_iter().find(|name| !name.is_empty()).unwrap_or_default()
    }

    pub fn plan_name(&self) -> Option<&str> {
        let status = &self.status;
        [status.install_plan_ref.name.as_str(), &status.installplan.name].into_iter().find(|name| !name.is_empty())
    }

    pub fn generated_by(&self) -> Option<&str> {
        self.metadata.annotation(GENERATED_BY)
    }

    pub fn names_csv(&self, name: &str) -> bool {
        !name.is_empty() && (self.status.current_csv == name || self.status.installed_csv == name)
    }

    /// Whether `ResolutionFailed` only says that two CSVs exist, as it does during an upgrade and long after.
    pub fn fails_on_unreferenced_csv(&self) -> bool {
        let failure = self.status.conditions.if_true("ResolutionFailed");
        failure.is_some_and(|it| it.message.contains("exists and is not referenced by a subscription"))
    }

    /// When someone other than OLM last changed it.
    pub fn last_edit(&self) -> Option<Timestamp> {
        let writes = self.metadata.managed_fields.iter().filter(|it| it.subresource.is_empty());
        writes.filter(|it| !matches!(it.manager.as_str(), "olm" | "catalog")).filter_map(|it| it.time).max()
    }

    pub fn is_manual(&self) -> bool {
        self.spec.install_plan_approval == "Manual"
    }
}
