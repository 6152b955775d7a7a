//! InstallPlans that wait, are gone, or stop at a step.

mod admission;
mod failed;
mod foreign_objects;
mod waiting;

use super::prelude::*;

pub const FAMILY: Family = Family {
    table: include_str!("rules.yaml"),
    readers: &[failed::statuses],
    detectors: &[waiting::detect_unapproved, waiting::detect_gone, waiting::detect_lost_origin],
    checks: &[
        (rule::APPROVAL_PENDING, waiting::approval_pending),
        (rule::INSTALL_PLAN_MISSING, waiting::missing),
        (rule::WEBHOOK_CERTIFICATE_REJECTED, admission::certificate_rejected),
        (rule::ADMISSION_WEBHOOK_BLOCKING, admission::blocking),
        (rule::RESOURCE_OWNER_CONFLICT, foreign_objects::check),
        (rule::INSTALL_PLAN_STEP_FAILED, failed::step_failed),
    ],
    second_pass: &[failed::detect_cured],
    ..Family::EMPTY
};
