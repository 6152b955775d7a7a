//! OLM v0's catalogs, and the packages that they offer.

use super::common::{Condition, Metadata, Resource};
use super::csv::InstallMode;
use super::names::{may_agree, qualified};
use super::subscription::Subscription;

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

    /// Each catalog that offers a package has one, and all of them have its name.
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
        #[serde(skip_serializing_if = "String::is_empty")]
        pub min_kube_version: String,
        pub annotations: HeadAnnotations,
    }

    pub struct HeadAnnotations {
        #[serde(rename = "olm.skipRange", skip_serializing_if = "String::is_empty")]
        pub skip_range: String,
        #[serde(rename = "olm.properties", skip_serializing_if = "String::is_empty")]
        pub properties: String,
    }

    pub struct ChannelEntry {
        pub name: String,
        pub version: String,
    }
}

resources!(CatalogSource);

impl Resource for PackageManifest {
    fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    fn metadata_mut(&mut self) -> &mut Metadata {
        &mut self.metadata
    }

    fn distinction(&self) -> String {
        qualified(&self.status.catalog_source_namespace, &self.status.catalog_source)
    }
}

impl CatalogSource {
    /// gRPC lets a connection that nobody uses go `IDLE`, which is no fault.
    pub fn is_connected(&self) -> bool {
        matches!(self.status.connection_state.last_observed_state.as_str(), "READY" | "IDLE")
    }
}

impl PackageManifest {
    /// Whether it is what the Subscription's own catalog offers. A catalog is known by its namespace and its name.
    pub fn serves(&self, Subscription { spec, .. }: &Subscription) -> bool {
        let status = &self.status;
        (&status.package_name, &status.catalog_source) == (&spec.name, &spec.source)
            && may_agree(&status.catalog_source_namespace, &spec.source_namespace)
    }

    /// The named channel, or the default one for an empty name.
    pub fn channel(&self, name: &str) -> Option<&Channel> {
        let name = if name.is_empty() { &self.status.default_channel } else { name };
        self.status.channels.iter().find(|channel| channel.name == name)
    }
}
