//! Denials, and the service accounts that operators run and are installed with.

mod accounts;
pub mod denials;
pub mod installer;

use super::prelude::*;

pub const FAMILY: Family = Family {
    table: include_str!("rules.yaml"),
    checks: &[
        (rule::RBAC_FORBIDDEN, denials::of_operator),
        (rule::SCOPED_SERVICE_ACCOUNT_FORBIDDEN, denials::of_installer),
        (rule::RBAC_REQUIREMENT_UNMET, accounts::requirement_unmet),
        (rule::SERVICE_ACCOUNT_OWNED_BY_OTHER_CSV, accounts::owned_by_other),
        (rule::SCOPED_SERVICE_ACCOUNT_MISSING, accounts::installer_missing),
    ],
    ..Family::EMPTY
};
