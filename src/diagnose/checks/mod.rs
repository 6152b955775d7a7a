//! What a pattern cannot do: confirm or refute a match, find a failure that has no message, and choose a fix.
//!
//! A check is a plain function that gives a [`Verdict`] on one suspect and adds what the objects tell. A detector
//! raises suspects from the objects alone; they then go through their rule's check like any other.

mod bundles;
mod catalogs;
mod conflicts;
mod crds;
mod csvs;
mod groups;
mod operands;
mod permissions;
mod plans;
mod platform;
mod pods;
mod preflight;
mod resolution;
mod schemas;
mod stored_versions;
mod unexplained;
mod validation;
mod workload;

pub use unexplained::account_for_the_rest;

use super::Suspects;
use super::case::Case;
use super::suspect::{Site, Suspect};
use crate::fix::Repair;
use crate::report::Confidence;
use crate::rules::{Risk, Severity};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Confirmed,
    /// The objects that would settle it are not in view.
    Unverified,
    /// It was true once, but its cause is gone.
    Refuted,
    /// The words fit, but not this rule's meaning.
    Mistaken,
    /// It is that other rule's failure.
    Instead(&'static str),
}

impl Verdict {
    fn confirmed_if(is_confirmed: bool) -> Verdict {
        if is_confirmed { Verdict::Confirmed } else { Verdict::Unverified }
    }
}

type Check = for<'a> fn(&Case<'a>, &mut Suspect<'a>) -> Verdict;
type Detector = for<'a> fn(&Case<'a>) -> Suspects<'a>;

const CHECKS: &[(&str, Check)] = &[
    ("crd-stored-version-removed", stored_versions::removed),
    ("crd-objects-unreadable", stored_versions::unreadable),
    ("storage-migration-protobuf", stored_versions::protobuf),
    ("crd-objects-fail-new-schema", schemas::objects_fail),
    ("crd-upgrade-unsafe", schemas::upgrade_unsafe),
    ("crd-schema-outdated", schemas::outdated),
    ("crd-update-rejected", crds::update_rejected),
    ("crd-conversion-webhook-failing", crds::conversion_failing),
    ("crd-installed-alongside", crds::installed_alongside),
    ("crd-missing", crds::missing),
    ("crd-version-not-served", crds::version_not_served),
    ("crd-not-established", crds::not_established),
    ("crd-owner-conflict", crds::owner_conflict),
    ("storage-migration-forbidden", permissions::migration_forbidden),
    ("rbac-forbidden", permissions::forbidden),
    ("rbac-requirement-unmet", permissions::requirement_unmet),
    ("service-account-owned-by-other-csv", permissions::account_owned_by_other),
    ("scoped-service-account-forbidden", permissions::installer_forbidden),
    ("scoped-service-account-missing", permissions::installer_missing),
    ("api-removed", platform::api_removed),
    ("required-api-missing", platform::api_missing),
    ("min-kube-version", platform::min_kube_version),
    ("max-openshift-version", platform::max_openshift_version),
    ("namespace-terminating", platform::namespace_terminating),
    ("operator-group-missing", groups::missing),
    ("operator-group-multiple", groups::multiple),
    ("operator-group-intersecting", groups::intersecting),
    ("operator-group-static-apis", groups::static_apis),
    ("operator-group-no-targets", groups::no_targets),
    ("operator-group-bad-annotation", groups::bad_annotation),
    ("install-mode-unsupported", groups::install_mode),
    ("package-not-found", resolution::package_not_found),
    ("channel-not-found", resolution::channel_not_found),
    ("version-not-found", resolution::version_not_found),
    ("csv-orphaned", conflicts::orphaned),
    ("dependency-missing", conflicts::dependency_missing),
    ("api-provided-twice", conflicts::provided_twice),
    ("package-subscribed-twice", conflicts::subscribed_twice),
    ("package-ambiguous", resolution::ambiguous),
    ("content-deprecated", resolution::deprecated),
    ("catalog-unreachable", catalogs::unreachable),
    ("catalog-missing", catalogs::missing),
    ("catalog-spec-invalid", catalogs::spec_invalid),
    ("bundle-unpack-failed", bundles::unpack_failed),
    ("bundle-configmap-missing", bundles::config_map_missing),
    ("bundle-invalid", bundles::invalid),
    ("approval-pending", plans::approval_pending),
    ("install-plan-missing", plans::missing),
    ("admission-webhook-blocking", plans::admission_blocking),
    ("install-plan-step-failed", plans::step_failed),
    ("operator-not-upgradeable", csvs::not_upgradeable),
    ("api-service-unhealthy", csvs::api_service_unhealthy),
    ("webhook-install-failed", csvs::webhook_install_failed),
    ("kueue-management-state", operands::kueue_management_state),
    ("deployment-selector-immutable", workload::selector_immutable),
    ("deployment-spec-drift", workload::spec_drift),
    ("pod-creation-refused", workload::creation_refused),
    ("deployment-not-ready", workload::not_ready),
];

const DETECTORS: &[Detector] = &[
    stored_versions::detect_stale,
    preflight::detect,
    platform::detect_upgrade_blockers,
    platform::detect_terminating,
    groups::detect,
    resolution::detect_no_upgrade_path,
    catalogs::detect_disconnected,
    bundles::detect_stalled_unpack,
    plans::detect,
    csvs::detect,
    operands::detect_not_ready,
    workload::detect,
    pods::detect,
];

/// Two rules may each defer to the other, so a suspect changes hands only so often.
const MAX_HAND_OVERS: usize = 3;

pub fn detect<'a>(case: &Case<'a>) -> Suspects<'a> {
    DETECTORS.iter().flat_map(|detector| detector(case)).collect()
}

/// The suspects that survive their checks.
pub fn verify<'a>(case: &Case<'a>, suspects: impl IntoIterator<Item = Suspect<'a>>) -> Suspects<'a> {
    suspects.into_iter().filter_map(|suspect| verify_one(case, suspect)).collect()
}

fn verify_one<'a>(case: &Case<'a>, mut suspect: Suspect<'a>) -> Option<Suspect<'a>> {
    for _ in 0..MAX_HAND_OVERS {
        let check = CHECKS.iter().find(|(id, _)| *id == suspect.rule.id);
        let other = match (check.map_or(Verdict::Unverified, |(_, check)| check(case, &mut suspect)), suspect.site) {
            (Verdict::Unverified, _) => break,
            (Verdict::Confirmed, _) => {
                suspect.confidence = Confidence::Confirmed;
                break;
            }
            (Verdict::Instead(other), _) => other,
            (Verdict::Mistaken, Site::Plan(_)) => "install-plan-step-failed",
            (Verdict::Mistaken, Site::Extension) => "extension-failed",
            (Verdict::Mistaken | Verdict::Refuted, _) => return None,
        };
        suspect.rule = case.rule(other);
        suspect.severity = suspect.severity.min(suspect.rule.severity);
    }
    if suspect.has_stopped {
        let is_settled_by_objects = suspect.confidence == Confidence::Confirmed;
        suspect.severity = suspect.severity.min(if is_settled_by_objects { Severity::Warning } else { Severity::Info });
        suspect.note("The error has not come back in the log for a good while.");
    }
    Some(suspect)
}

/// A step that a person must do.
fn by_hand(title: impl Into<String>, risk: Risk) -> Repair {
    Repair::Advice { title: title.into(), command: None, risk }
}

#[cfg(test)]
mod tests {
    use super::CHECKS;
    use crate::rules::RuleTable;

    #[test]
    fn every_check_belongs_to_a_rule() {
        let table = RuleTable::built_in();
        for (id, _) in CHECKS {
            assert!(table.get(id).is_some(), "{id}");
        }
    }
}
