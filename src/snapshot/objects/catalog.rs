//! OLM v0's catalogs, and the packages that they offer.

use super::{Condition, InstallMode, Metadata};

/// The namespaces whose catalogs every Subscription sees: OpenShift's, and upstream's.
pub const GLOBAL_CATALOG_NAMESPACES: [&str; 2] = ["openshift-marketplace", "olm"];

/// The namespaces in which OLM v0's two controllers run: OpenShift's, and upstream's.
pub const OLM_NAMESPACES: [&str; 2] = ["openshift-operator-lifecycle-manager", "olm"];

/// The values of the label `app` on OLM v0's controller pods.
pub const OLM_CONTROLLERS: [&str; 2] = ["catalog-operator", "olm-operator"];

/// The label by which a catalog's pod names its CatalogSource.
pub const CATALOG_POD_LABEL: &str = "olm.catalogSource";

records! {
    pub struct CatalogSource {
        pub metadata: Metadata,
        pub spec: CatalogSpec,
        pub status: CatalogStatus,
    }

    pub struct CatalogSpec {
        pub image: String,
        pub address: String,
    }

    pub struct CatalogStatus {
        pub reason: String,
        pub message: String,
        pub connection_state: ConnectionState,
        pub conditions: Vec<Condition>,
    }

    pub struct ConnectionState {
        pub last_observed_state: String,
    }

    /// Several catalogs can offer one package, so a collector names it `package` or `package@catalog`.
    pub struct PackageManifest {
        pub metadata: Metadata,
        pub status: PackageStatus,
    }

    pub struct PackageStatus {
        pub package_name: String,
        pub catalog_source: String,
        pub catalog_source_namespace: String,
        pub default_channel: String,
        pub channels: Vec<Channel>,
    }

    pub struct Channel {
        pub name: String,
        #[serde(rename = "currentCSV")]
        pub current_csv: String,
        #[serde(rename = "currentCSVDesc")]
        pub head: ChannelHead,
        pub entries: Vec<ChannelEntry>,
    }

    pub struct ChannelHead {
        pub version: String,
        pub install_modes: Vec<InstallMode>,
    }

    pub struct ChannelEntry {
        pub name: String,
    }
}

resources!(CatalogSource, PackageManifest);

impl CatalogSource {
    /// gRPC lets a connection that nobody uses go `IDLE`, which is no fault.
    pub fn is_connected(&self) -> bool {
        matches!(self.status.connection_state.last_observed_state.as_str(), "READY" | "IDLE")
    }
}

impl PackageManifest {
    /// The named channel, or the default one for an empty name.
    pub fn channel(&self, name: &str) -> Option<&Channel> {
        let name = if name.is_empty() { &self.status.default_channel } else { name };
        self.status.channels.iter().find(|channel| channel.name == name)
    }
}
