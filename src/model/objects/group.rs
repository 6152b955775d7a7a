//! OperatorGroups: which namespaces the operators of a namespace watch.

use super::common::{Condition, LabelSelector, Metadata, Resource};

records! {
    pub struct OperatorGroup {
        pub metadata: Metadata,
        pub spec: GroupSpec,
        pub status: GroupStatus,
    }

    pub struct GroupSpec {
        pub target_namespaces: Vec<String>,
        pub selector: Option<LabelSelector>,
        pub service_account_name: String,
        #[serde(rename = "staticProvidedAPIs")]
        pub static_provided_apis: bool,
        pub upgrade_strategy: String,
    }

    pub struct GroupStatus {
        /// `[""]` means all namespaces.
        pub namespaces: Vec<String>,
        pub conditions: Vec<Condition>,
    }
}

resources!(OperatorGroup);

impl OperatorGroup {
    pub fn is_global(&self) -> bool {
        self.status.namespaces == [""]
    }

    /// As `Kind.version.group`.
    pub fn provided_apis(&self) -> impl Iterator<Item = &str> {
        self.metadata.annotation("olm.providedAPIs").unwrap_or_default().split(',').filter(|api| !api.is_empty())
    }

    /// The install mode that an operator must support to run under this group.
    pub fn install_mode(&self) -> Option<&'static str> {
        match &self.status.namespaces[..] {
            [] => None,
            [only] if only.is_empty() => Some("AllNamespaces"),
            [only] if *only == self.metadata.namespace => Some("OwnNamespace"),
            [_] => Some("SingleNamespace"),
            _ => Some("MultiNamespace"),
        }
    }
}
