//! What a CSV says now, without the part of its history that is over.

use crate::diagnoses::prelude::*;

pub fn messages<'a>(cx: &Context<'a>) -> Vec<Message<'a>> {
    let of_operator = |operator: &'a Operator<'a>| {
        operator.csvs.iter().flat_map(|csv| of_csv(csv)).map(move |it| it.about([operator]))
    };
    cx.examined().flat_map(of_operator).collect()
}

/// Its phase, reason and message. A fragment may have nothing but the history.
pub fn state(csv: &Csv) -> (CsvPhase, &str, &str) {
    let status = &csv.status;
    match status.conditions.last().filter(|_| status.phase == CsvPhase::Unknown) {
        Some(entry) => (entry.phase, &entry.reason, &entry.message),
        None => (status.phase, &status.reason, &status.message),
    }
}

fn of_csv(csv: &Csv) -> Vec<Message<'_>> {
    let (phase, reason, message) = state(csv);
    if matches!(phase, CsvPhase::Succeeded | CsvPhase::Replacing | CsvPhase::Deleting) {
        return Vec::new();
    }
    let said = |field: &str, text: &str, site| {
        Message::new(format!("{}, {field}", csv.reference()), text, site).with(Fact::Csv, csv.name())
    };
    let failure = last_failure(csv).filter(|failure| failure.message != message);
    // "install timeout" does not say what was being waited for.
    let wait = csv.attempt().iter().rfind(|it| it.reason == "InstallWaiting" && reason == "InstallCheckFailed");
    let mut all = vec![said(&format!("{phase:?} {reason}"), message, Site::Csv(csv))];
    all.extend(
        failure.into_iter().chain(wait).map(|it| said(&format!("earlier {}", it.reason), &it.message, Site::Csv(csv))),
    );
    for unmet in
        csv.status.requirement_status.iter().filter(|it| it.is_unmet() && matches!(reason, "RequirementsNotMet" | ""))
    {
        let text = if unmet.message.is_empty() { &unmet.status } else { &unmet.message };
        let source = format!("requirement {} {}", unmet.kind, unmet.name);
        all.push(about_requirement(said(source.trim_end(), text, Site::Requirement(csv, unmet)), unmet));
    }
    all
}

/// A failing CSV cycles through its phases, so its error is often a few entries back.
pub fn last_failure(csv: &Csv) -> Option<&CsvTransition> {
    let attempt = csv.attempt();
    let index = attempt.iter().rposition(|entry| entry.phase == CsvPhase::Failed)?;
    let was_installed_since = attempt[index..].iter().any(|entry| entry.reason == "InstallSucceeded");
    match attempt[index].reason.as_str() {
        "InstallCheckFailed" | "APIServiceInstallFailed" => Some(&attempt[index]),
        "InstallComponentFailed" | "InstallComponentFailedNoRetry" | "OwnerConflict" if !was_installed_since => {
            Some(&attempt[index])
        }
        _ => None,
    }
}

fn about_requirement<'a>(message: Message<'a>, requirement: &Requirement) -> Message<'a> {
    let Requirement { group, version, name, .. } = requirement;
    let if_bare = |rule| requirement.message.is_empty().then_some(rule);
    match (requirement.kind.as_str(), requirement.status.as_str()) {
        (_, "DeploymentNotFound") => message.or_else(rule::BUNDLE_INVALID),
        ("", _) if requirement.dependents.iter().any(Requirement::is_unmet) => {
            message.or_else(rule::RBAC_REQUIREMENT_UNMET)
        }
        ("CustomResourceDefinition", "NotPresent") => message.with(Fact::Crd, name).or_else(if_bare(rule::CRD_MISSING)),
        ("CustomResourceDefinition", _) => message.with(Fact::Crd, name),
        ("ServiceAccount", _) => message.with(Fact::Account, name).or_else(if_bare(rule::RBAC_REQUIREMENT_UNMET)),
        ("PolicyRule", "NotSatisfied") => message.or_else(rule::RBAC_REQUIREMENT_UNMET),
        ("APIService", "NotPresent") => {
            let (version, group) = name.split_once('.').unwrap_or_default();
            message.with(Fact::Group, group).with(Fact::Version, version).or_else(rule::REQUIRED_API_MISSING)
        }
        ("ClusterServiceVersion", _) => message,
        (kind, _) => message.with(Fact::Group, group).with(Fact::Version, version).with(Fact::Kind, kind),
    }
}
