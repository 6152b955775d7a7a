//! What a ClusterExtension says now.

use crate::diagnoses::prelude::*;

pub fn conditions<'a>(cx: &Context<'a>) -> Vec<Message<'a>> {
    let of_operator = |operator: &'a Operator<'a>| {
        operator.extension.into_iter().flat_map(of_extension).map(move |it| it.about([operator]))
    };
    cx.examined().flat_map(of_operator).collect()
}

/// `Progressing=True` is the healthy state in OLM v1; the reason tells.
fn fallback(condition: &Condition) -> Option<RuleId> {
    match (condition.kind.as_str(), condition.reason.as_str()) {
        ("Progressing", "Retrying" | "Blocked") => Some(rule::EXTENSION_FAILED),
        ("Resolved" | "Unpacked", _) if condition.is_false() => Some(rule::EXTENSION_FAILED),
        ("Progressing", "InvalidConfiguration") => Some(rule::EXTENSION_CONFIG_INVALID),
        ("Progressing", "ProgressDeadlineExceeded" | "RollingOut") | ("Available", "ProbeFailure") => {
            Some(rule::DEPLOYMENT_NOT_READY)
        }
        ("PackageDeprecated" | "ChannelDeprecated" | "BundleDeprecated", _) if condition.is_true() => {
            Some(rule::CONTENT_DEPRECATED)
        }
        _ => None,
    }
}

fn of_extension(extension: &ClusterExtension) -> Vec<Message<'_>> {
    let conditions = &extension.status.conditions;
    let mut failing: Vec<_> = conditions.iter().filter_map(|it| Some((it, fallback(it)?))).collect();
    if failing.iter().all(|(condition, _)| condition.kind != "Progressing") {
        let not_installed = conditions.if_false("Installed").filter(|it| it.reason.ends_with("Failed"));
        failing.extend(not_installed.map(|it| (it, rule::EXTENSION_FAILED)));
    }
    // A condition from before the last edit of the spec is about a question that is no longer asked.
    failing.retain(|(it, _)| it.observed_generation == 0 || it.observed_generation >= extension.metadata.generation);
    let message = |(condition, fallback): (&Condition, RuleId)| {
        let source = format!("{}, {} {}", extension.reference(), condition.kind, condition.reason);
        Message::new(source, &condition.message, Site::Extension).or_else(fallback)
    };
    failing.into_iter().map(message).collect()
}
