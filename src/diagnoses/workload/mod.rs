//! The operator's Deployments and pods, and the pods that other failures depend on.

mod containers;
mod deployments;
pub mod pods;
mod quotas;
pub mod services;

use super::prelude::*;

pub const FAMILY: Family = Family {
    table: include_str!("rules.yaml"),
    readers: &[deployments::refusals],
    detectors: &[deployments::detect, pods::detect],
    checks: &[
        (rule::DEPLOYMENT_SELECTOR_IMMUTABLE, deployments::selector_immutable),
        (rule::DEPLOYMENT_REJECTED, deployments::rejected),
        (rule::DEPLOYMENT_SPEC_DRIFT, deployments::spec_drift),
        (rule::POD_CREATION_REFUSED, deployments::creation_refused),
        (rule::DEPLOYMENT_NOT_READY, deployments::not_ready),
    ],
    second_pass: &[pods::detect_depended_on],
    ..Family::EMPTY
};
