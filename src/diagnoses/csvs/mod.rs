//! A release on its way to running: a CSV's life cycle, and a ClusterExtension's.

mod extensions;
mod hand_over;
mod installing;
mod status;

use super::prelude::*;

pub const FAMILY: Family = Family {
    table: include_str!("rules.yaml"),
    readers: &[status::messages, extensions::conditions],
    detectors: &[hand_over::detect],
    checks: &[
        (rule::OPERATOR_NOT_UPGRADEABLE, hand_over::not_upgradeable),
        (rule::API_SERVICE_UNHEALTHY, installing::api_service_unhealthy),
        (rule::WEBHOOK_INSTALL_FAILED, installing::webhook_install_failed),
    ],
    second_pass: &[installing::detect_unexplained, extensions::detect_cured],
    ..Family::EMPTY
};
