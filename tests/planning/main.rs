//! Upgrades that have yet to happen: forecasts from bundles, and routes through catalogs.

mod bundles;
mod catalogs;
mod forecasts;
mod images;
mod live;
mod manual;
mod olm_v1;
mod readiness;
mod registry;
mod release;
#[path = "../diagnoses/report.rs"]
#[allow(dead_code, reason = "the diagnoses' tests use more of it")]
mod report;
mod routes;
mod run;
#[path = "../support/mod.rs"]
mod support;
