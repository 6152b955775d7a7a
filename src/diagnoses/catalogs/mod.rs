//! Catalogs, and the bundles that are unpacked from them.

pub mod bundles;
mod churn;
mod cluster_catalogs;
mod sources;
mod unpacking;

use super::prelude::*;

pub const FAMILY: Family = Family {
    table: include_str!("rules.yaml"),
    readers: &[sources::statuses, cluster_catalogs::statuses, unpacking::events],
    detectors: &[sources::detect_disconnected, churn::detect, unpacking::detect_stalled, unpacking::detect_failed_rows],
    checks: &[
        (rule::CATALOG_UNREACHABLE, sources::unreachable),
        (rule::CATALOG_MISSING, sources::missing),
        (rule::CATALOG_SPEC_INVALID, sources::spec_invalid),
        (rule::BUNDLE_UNPACK_FAILED, unpacking::failed),
        (rule::BUNDLE_CONFIGMAP_MISSING, bundles::config_map_missing),
        (rule::BUNDLE_INVALID, bundles::invalid),
    ],
    ..Family::EMPTY
};
