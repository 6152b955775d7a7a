//! What OpenShift records of the use of its APIs, and where it pulls images from.

use std::marker::PhantomData;

use super::common::{Metadata, Resource};

pub type DigestMirrors = MirrorSet<ByDigest>;
pub type TagMirrors = MirrorSet<ByTag>;
pub type ContentSourcePolicy = MirrorSet<ByPolicy>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ByDigest;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ByTag;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ByPolicy;

records! {
    /// Named `RESOURCE.VERSION.GROUP`.
    pub struct ApiRequestCount {
        pub metadata: Metadata,
        pub status: ApiUsage,
    }

    pub struct ApiUsage {
        /// A release of Kubernetes; empty if no removal is planned.
        pub removed_in_release: String,
        pub current_hour: HourOfUsage,
        pub last24h: Vec<HourOfUsage>,
    }

    pub struct HourOfUsage {
        pub by_node: Vec<NodeUsage>,
    }

    pub struct NodeUsage {
        pub by_user: Vec<UserUsage>,
    }

    pub struct UserUsage {
        pub username: String,
        pub request_count: i64,
    }

    pub struct MirrorSet<Flavour> {
        pub metadata: Metadata,
        pub spec: MirrorSpec,
        #[serde(skip)]
        flavour: PhantomData<Flavour>,
    }

    pub struct MirrorSpec {
        #[serde(alias = "imageDigestMirrors", alias = "imageTagMirrors", alias = "repositoryDigestMirrors")]
        pub mirrors: Vec<Mirroring>,
    }

    pub struct Mirroring {
        pub source: String,
        pub mirrors: Vec<String>,
        pub mirror_source_policy: String,
    }
}

resources!(ApiRequestCount, DigestMirrors, TagMirrors, ContentSourcePolicy);

impl ApiUsage {
    /// The requests of the last day. The present hour is among its hours, unless those have been left out.
    pub fn requests(&self) -> impl Iterator<Item = &UserUsage> {
        let has_day = self.last24h.iter().any(|hour| !hour.by_node.is_empty());
        let hours = if has_day { &self.last24h[..] } else { std::slice::from_ref(&self.current_hour) };
        hours.iter().flat_map(|hour| &hour.by_node).flat_map(|node| &node.by_user).filter(|it| it.request_count > 0)
    }
}
