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

/// Every failure raises a problem, so an extension that has none left has had its message disproved.
pub fn detect_cured<'a>(cx: &Context<'a>, known: &Problems<'a>) -> Vec<Problem<'a>> {
    let detect = |operator: &'a Operator<'a>| {
        let (extension, failure) = operator.extension.and_then(|it| Some((it, it.failure()?)))?;
        let explains = |seen: &&Sighting| {
            matches!(seen.site, Site::Extension | Site::Plan(None)) && seen.severity > Severity::Info
        };
        if known.bearing_on(operator).iter().any(explains) {
            return None;
        }
        let mut found = Assessment::default().with_confidence(extension.is_whole());
        found.summarize(format!(
            "ClusterExtension {} failed for a reason that is now gone, and waits for its next try",
            extension.name()
        ));
        found.explain(
            "OLM v1 waits longer after each failure, up to 1,000 seconds, and shows the old message until then.",
        );
        found.show(format!("{}, no longer true", extension.reference()), &failure.message);
        found.may_pass_if(is_being_set_up(cx, extension));
        found.repair([]);
        Some(Problem::new(Sighting::about(cx, rule::EXTENSION_FAILED, operator, Site::Extension), found))
    };
    cx.examined().filter_map(detect).collect()
}

/// A new extension has hardly backed off, so an account that is made right after it is in time for the next try.
fn is_being_set_up(cx: &Context, extension: &ClusterExtension) -> bool {
    let account = cx.get::<ServiceAccount>(&extension.spec.namespace, &extension.spec.service_account.name);
    let (born, account_born) =
        (extension.metadata.creation_timestamp, account.and_then(|it| it.metadata.creation_timestamp));
    cx.is_young(born) && account_born > born && cx.is_between_reads(account_born) == Some(true)
}
