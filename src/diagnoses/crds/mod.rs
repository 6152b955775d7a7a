//! CRDs and the objects that are stored under them.

pub mod availability;
pub mod both_olms;
mod conversion;
mod migration;
pub mod offenders;
mod ownership;
mod schemas;
pub mod stored_versions;
mod terminating;
pub mod upgrade_safety;
pub mod validation;

use super::prelude::*;

pub const FAMILY: Family = Family {
    table: include_str!("rules.yaml"),
    readers: &[conversion::failed_lists],
    detectors: &[
        stored_versions::detect_stale,
        terminating::detect,
        both_olms::detect,
        availability::detect_refused_names,
    ],
    checks: &[
        (rule::CRD_STORED_VERSION_REMOVED, stored_versions::removed),
        (rule::CRD_STORED_VERSION_STALE, stored_versions::stale),
        (rule::CRD_OBJECTS_UNREADABLE, conversion::unreadable),
        (rule::CRD_CONVERSION_WEBHOOK_FAILING, conversion::webhook_failing),
        (rule::CRD_OBJECTS_FAIL_NEW_SCHEMA, offenders::check),
        (rule::CRD_UPGRADE_UNSAFE, schemas::upgrade_unsafe),
        (rule::CRD_UPDATE_REJECTED, schemas::update_rejected),
        (rule::CRD_SCHEMA_OUTDATED, schemas::outdated),
        (rule::CRD_MISSING, availability::missing),
        (rule::CRD_VERSION_NOT_SERVED, availability::version_not_served),
        (rule::CRD_NOT_ESTABLISHED, availability::not_established),
        (rule::CRD_TERMINATING, terminating::check),
        (rule::CRD_INSTALLED_ALONGSIDE, ownership::installed_alongside),
        (rule::CRD_OWNER_CONFLICT, ownership::conflict),
        (rule::STORAGE_MIGRATION_FORBIDDEN, migration::forbidden),
        (rule::STORAGE_MIGRATION_PROTOBUF, migration::protobuf),
    ],
    ..Family::EMPTY
};
