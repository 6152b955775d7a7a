//! OLM v1's two kinds, both cluster-scoped.

use super::common::{Condition, Conditions, ConditionsOnly, LabelSelector, Metadata, Reference, Resource};
use crate::model::version;

/// The label by which an object that OLM v1 manages names its ClusterExtension.
pub const EXTENSION_OWNER_LABEL: &str = "olm.operatorframework.io/owner-name";
pub const HELM_RELEASE: &str = "meta.helm.sh/release-name";
const HELM_NAMESPACE: &str = "meta.helm.sh/release-namespace";
const HELM_LABEL: (&str, &str) = ("app.kubernetes.io/managed-by", "Helm");

records! {
    pub struct ClusterExtension {
        pub metadata: Metadata,
        pub spec: ExtensionSpec,
        pub status: ExtensionStatus,
    }

    pub struct ExtensionSpec {
        pub namespace: String,
        pub service_account: Reference,
        pub source: ExtensionSource,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub install: Option<InstallOptions>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub config: Option<ExtensionConfig>,
    }

    pub struct InstallOptions {
        pub preflight: Preflight,
    }

    pub struct Preflight {
        pub crd_upgrade_safety: Enforcement,
    }

    pub struct Enforcement {
        pub enforcement: String,
    }

    pub struct ExtensionConfig {
        pub inline: InlineConfig,
    }

    pub struct InlineConfig {
        pub watch_namespace: String,
    }

    pub struct ExtensionSource {
        pub catalog: CatalogFilter,
    }

    pub struct CatalogFilter {
        pub package_name: String,
        pub version: String,
        pub channels: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub selector: Option<LabelSelector>,
    }

    pub struct ExtensionStatus {
        pub conditions: Vec<Condition>,
        pub install: ExtensionInstall,
    }

    pub struct ExtensionInstall {
        pub bundle: InstalledBundle,
    }

    pub struct InstalledBundle {
        pub name: String,
        pub version: String,
    }

    pub struct ClusterCatalog {
        pub metadata: Metadata,
        pub spec: ClusterCatalogSpec,
        pub status: ConditionsOnly,
    }

    pub struct ClusterCatalogSpec {
        pub priority: i64,
        pub availability_mode: String,
        pub source: CatalogImageSource,
    }

    pub struct CatalogImageSource {
        pub image: CatalogImage,
    }

    pub struct CatalogImage {
        #[serde(rename = "ref")]
        pub reference: String,
    }
}

resources!(ClusterExtension, ClusterCatalog);

impl ClusterExtension {
    /// The package, or the extension's own name where a fragment lacks it.
    pub fn package(&self) -> &str {
        let package = &self.spec.source.catalog.package_name;
        if package.is_empty() { &self.metadata.name } else { package }
    }

    /// The user that OLM installs it as.
    pub fn installer(&self) -> String {
        format!("system:serviceaccount:{}:{}", self.spec.namespace, self.spec.service_account.name)
    }

    pub fn installed_version(&self) -> Option<&str> {
        Some(self.status.install.bundle.version.as_str()).filter(|version| !version.is_empty())
    }

    /// The version that it asks for, unless that is a range.
    pub fn pinned_version(&self) -> Option<&str> {
        Some(self.spec.source.catalog.version.as_str()).filter(|version| semver::Version::parse(version).is_ok())
    }

    pub fn asks_for_downgrade(&self) -> bool {
        let versions = [self.pinned_version(), self.installed_version()].map(|it| it.and_then(version::parse));
        matches!(versions, [Some(pinned), Some(installed)] if pinned < installed)
    }

    pub fn checks_crd_upgrades(&self) -> bool {
        self.spec.install.as_ref().is_none_or(|it| it.preflight.crd_upgrade_safety.enforcement != "None")
    }

    /// The install mode that its bundle must support.
    pub fn install_mode(&self) -> &'static str {
        match self.spec.config.as_ref().map_or("", |config| &config.inline.watch_namespace) {
            "" => "AllNamespaces",
            own if own == self.spec.namespace => "OwnNamespace",
            _ => "SingleNamespace",
        }
    }

    pub fn selects(&self, catalog: &ClusterCatalog) -> bool {
        self.spec.source.catalog.selector.as_ref().is_none_or(|selector| selector.matches(&catalog.metadata.labels))
    }

    /// What OLM said at its last try, if that failed and the spec has not changed since.
    pub fn failure(&self) -> Option<&Condition> {
        let progress = self.status.conditions.of_type("Progressing")?;
        let is_current = progress.observed_generation == 0 || progress.observed_generation >= self.metadata.generation;
        (is_current && matches!(progress.reason.as_str(), "Retrying" | "Blocked")).then_some(progress)
    }

    /// The label and annotations without which it takes over no object.
    pub fn helm_marks(&self) -> serde_json::Value {
        serde_json::json!({
            "labels": {HELM_LABEL.0: HELM_LABEL.1},
            "annotations": {HELM_RELEASE: self.name(), HELM_NAMESPACE: self.spec.namespace},
        })
    }

    pub fn may_take_over(&self, object: &Metadata) -> bool {
        object.label(HELM_LABEL.0) == Some(HELM_LABEL.1)
            && object.annotation(HELM_RELEASE) == Some(self.name())
            && object.annotation(HELM_NAMESPACE) == Some(&self.spec.namespace)
    }
}

impl ClusterCatalog {
    pub fn is_switched_off(&self) -> bool {
        self.spec.availability_mode == "Unavailable"
    }
}
