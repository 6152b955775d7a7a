//! The cluster's own furniture: namespaces, quotas, services, webhooks and OpenShift's version objects.

use std::marker::PhantomData;

use super::common::{Condition, ConditionsOnly, Labels, Metadata, Resource};

pub type ValidatingWebhooks = Webhooks<Validating>;
pub type MutatingWebhooks = Webhooks<Mutating>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Validating;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mutating;

records! {
    pub struct Namespace {
        pub metadata: Metadata,
        pub status: NamespaceStatus,
    }

    pub struct NamespaceStatus {
        pub phase: String,
        pub conditions: Vec<Condition>,
    }

    /// Only those that hold an unpacked bundle are collected.
    pub struct ConfigMap {
        pub metadata: Metadata,
        pub data: Labels,
        pub binary_data: Labels,
    }

    pub struct ResourceQuota {
        pub metadata: Metadata,
        pub status: QuotaStatus,
    }

    pub struct QuotaStatus {
        pub hard: Labels,
        pub used: Labels,
    }

    pub struct Service {
        pub metadata: Metadata,
        pub spec: ServiceSpec,
    }

    pub struct ServiceSpec {
        pub selector: Labels,
    }

    pub struct ServiceRef {
        pub namespace: String,
        pub name: String,
    }

    pub struct ClientConfig {
        pub service: Option<ServiceRef>,
    }

    pub struct Webhooks<Phase> {
        pub metadata: Metadata,
        pub webhooks: Vec<Webhook>,
        #[serde(skip)]
        phase: PhantomData<Phase>,
    }

    pub struct Webhook {
        pub name: String,
        pub client_config: ClientConfig,
    }

    pub struct ApiService {
        pub metadata: Metadata,
        pub spec: ClientConfig,
        pub status: ConditionsOnly,
    }

    pub struct ClusterVersion {
        pub metadata: Metadata,
        pub spec: ClusterVersionSpec,
        pub status: ClusterVersionStatus,
    }

    pub struct ClusterVersionSpec {
        #[serde(rename = "clusterID")]
        pub cluster_id: String,
    }

    pub struct ClusterVersionStatus {
        pub desired: Release,
        /// Newest first.
        pub history: Vec<Release>,
    }

    pub struct Release {
        pub version: String,
        pub state: String,
    }

    pub struct ClusterOperator {
        pub metadata: Metadata,
        pub status: ConditionsOnly,
    }
}

resources!(Namespace, ConfigMap, ResourceQuota, Service, ValidatingWebhooks, MutatingWebhooks);
resources!(ApiService, ClusterVersion, ClusterOperator);

impl ClusterVersion {
    /// The last release that was installed to the end, or else the one being installed.
    pub fn running(&self) -> Option<&str> {
        let completed = self.status.history.iter().find(|release| release.state == "Completed");
        Some(completed.unwrap_or(&self.status.desired).version.as_str()).filter(|version| !version.is_empty())
    }
}
