//! What a failure means for the operator as it runs.

use super::context::Context;
use super::sighting::Sighting;
use crate::model::objects::{OperatorGroup, Resource};
use crate::rules::Severity;

/// In a few words, if it can be told.
pub fn in_brief(seen: &Sighting) -> Option<String> {
    let operator = seen.operator.filter(|_| seen.severity > Severity::Info && !seen.is_of_candidate())?;
    let has_nothing = operator.subscription().is_some_and(|it| it.is_whole() && it.status.installed_csv.is_empty())
        && operator.csvs.is_empty();
    match operator.running_version() {
        Some(version) => Some(format!("{version} is still running.")),
        None if operator.is_down => Some("The operator is not running.".to_owned()),
        None => has_nothing.then(|| "It is not installed yet.".to_owned()),
    }
}

/// What the admin should know of the operator, whatever the failure.
pub fn situation(cx: &Context, seen: &Sighting) -> Vec<String> {
    let Some(operator) = seen.operator.filter(|_| seen.severity == Severity::Error && !seen.is_of_candidate()) else {
        return Vec::new();
    };
    if let Some(installed) = operator.extension.and_then(|it| it.installed_version()) {
        return Vec::from_iter(match (operator.outdated_pod(), operator.running_version()) {
            (Some(pod), running) => Some(format!(
                "OLM says that {installed} is installed, but Pod {} of {} still does the work.",
                pod.name(),
                running.unwrap_or("an earlier release")
            )),
            (None, running) => running.filter(|_| !operator.is_settled()).map(|it| format!("{it} is still running.")),
        });
    }
    if operator.is_settled() {
        return Vec::new();
    }
    let old = operator.running_csv().filter(|running| Some(running.name()) != operator.wanted());
    let mut groups = cx.within::<OperatorGroup>(&operator.id.namespace);
    let fails_forward = groups.any(|group| group.spec.upgrade_strategy.ends_with("UnsafeFailForward"));
    let warning = "The OperatorGroup has UnsafeFailForward set, so OLM may skip this version and its migrations.";
    let misleads = operator.subscription().is_some_and(|it| it.status.state == "AtLatestKnown");
    let despite = if misleads { ", although the Subscription says AtLatestKnown" } else { "" };
    let running = old.map(|csv| format!("{} is still running{despite}.", csv.version()));
    running.into_iter().chain(fails_forward.then(|| warning.to_owned())).collect()
}
