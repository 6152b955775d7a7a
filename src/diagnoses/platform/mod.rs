//! What the cluster's version and state allow.

pub mod apis;
mod changes;
mod namespaces;
mod next_release;
mod olm;
pub mod removed_apis;
mod usage;
mod versions;

use super::prelude::*;

pub const FAMILY: Family = Family {
    table: include_str!("rules.yaml"),
    readers: &[versions::cluster_operators],
    detectors: &[
        versions::detect_ceilings,
        usage::detect_in_bundles,
        usage::detect_in_requests,
        namespaces::detect_terminating,
    ],
    checks: &[
        (rule::API_REMOVED, apis::removed),
        (rule::REQUIRED_API_MISSING, apis::missing),
        (rule::MIN_KUBE_VERSION, versions::min_kube_version),
        (rule::MAX_OPENSHIFT_VERSION, versions::max_openshift_version),
        (rule::NAMESPACE_TERMINATING, namespaces::terminating),
    ],
    second_pass: &[olm::detect_not_acting, changes::detect_unanswered],
    ..Family::EMPTY
};
