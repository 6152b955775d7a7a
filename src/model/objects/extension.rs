//! OLM v1's two kinds, both cluster-scoped.

use super::common::{Condition, ConditionsOnly, Metadata, Reference, Resource};

/// The label by which an object that OLM v1 manages names its ClusterExtension.
pub const EXTENSION_OWNER_LABEL: &str = "olm.operatorframework.io/owner-name";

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
    }

    pub struct ExtensionSource {
        pub catalog: CatalogFilter,
    }

    pub struct CatalogFilter {
        pub package_name: String,
        pub version: String,
        pub channels: Vec<String>,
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
    }
}

resources!(ClusterExtension, ClusterCatalog);

impl ClusterExtension {
    /// The package, or the extension's own name where a fragment lacks it.
    pub fn package(&self) -> &str {
        let package = &self.spec.source.catalog.package_name;
        if package.is_empty() { &self.metadata.name } else { package }
    }
}
