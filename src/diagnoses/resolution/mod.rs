//! OLM's choice of the bundles to install.

mod conflicts;
mod extensions;
mod packages;
mod subscriptions;

use super::prelude::*;

pub const FAMILY: Family = Family {
    table: include_str!("rules.yaml"),
    readers: &[subscriptions::conditions],
    detectors: &[packages::detect_no_upgrade_path],
    checks: &[
        (rule::PACKAGE_NOT_FOUND, packages::package_not_found),
        (rule::CHANNEL_NOT_FOUND, packages::channel_not_found),
        (rule::VERSION_NOT_FOUND, packages::version_not_found),
        (rule::NO_UPGRADE_PATH, extensions::no_upgrade_path),
        (rule::PACKAGE_AMBIGUOUS, packages::ambiguous),
        (rule::CONTENT_DEPRECATED, packages::deprecated),
        (rule::CSV_ORPHANED, conflicts::orphaned),
        (rule::DEPENDENCY_MISSING, conflicts::dependency_missing),
        (rule::API_PROVIDED_TWICE, conflicts::provided_twice),
        (rule::PACKAGE_SUBSCRIBED_TWICE, conflicts::subscribed_twice),
    ],
    ..Family::EMPTY
};
