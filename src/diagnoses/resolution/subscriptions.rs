//! What Subscriptions say, without the conditions that have outlived their cause.

use std::collections::BTreeMap;

use regex::regex;

use crate::diagnoses::prelude::*;
use crate::model::version::package_of_csv_name;

/// One message for each distinct condition in a namespace, with every operator that carries it.
pub fn conditions<'a>(cx: &Context<'a>) -> Vec<Message<'a>> {
    let mut distinct: BTreeMap<(&str, &str, &str), Message> = BTreeMap::new();
    for operator in cx.examined() {
        for subscription in &operator.subscriptions {
            for condition in subscription.status.conditions.iter().filter(|it| it.is_true() || it.status.is_empty()) {
                let Some(message) = of_condition(cx, operator, subscription, condition) else { continue };
                let key = (subscription.namespace(), condition.kind.as_str(), condition.message.as_str());
                distinct.entry(key).or_insert(message).operators.push(operator);
            }
        }
    }
    distinct.into_values().collect()
}

fn of_condition<'a>(
    cx: &Context<'a>,
    operator: &Operator,
    subscription: &Subscription,
    condition: &Condition,
) -> Option<Message<'a>> {
    let echoes_plan =
        operator.plan.is_some_and(|plan| plan.status.phase != PlanPhase::Unknown) || operator.is_settled();
    let (site, fallback) = match condition.kind.as_str() {
        "ResolutionFailed" if names_a_csv_that_is_gone(cx, subscription.namespace(), &condition.message) => {
            return None;
        }
        "ResolutionFailed" => (Site::Elsewhere, Some(rule::RESOLUTION_FAILED)),
        "BundleUnpackFailed" => (Site::Elsewhere, Some(rule::BUNDLE_UNPACK_FAILED)),
        "InstallPlanFailed" | "InstallPlanPending" if echoes_plan => return None,
        "InstallPlanFailed" => (Site::Plan(None), Some(rule::INSTALL_PLAN_STEP_FAILED)),
        "InstallPlanPending" => (Site::Plan(None), None),
        // The roll-up only repeats the other three.
        "Deprecated" => return None,
        "PackageDeprecated" | "ChannelDeprecated" | "BundleDeprecated" => {
            (Site::Elsewhere, Some(rule::CONTENT_DEPRECATED))
        }
        _ => (Site::Elsewhere, None),
    };
    let source = format!("{}, {}", subscription.reference(), condition.kind);
    let text = if condition.message.is_empty() && fallback.is_some() { &condition.reason } else { &condition.message };
    let is_secondary = condition.message.is_empty() && condition.kind == "ResolutionFailed" && !subscription.is_whole();
    Some(Message { is_secondary, ..Message::new(source, text, site).or_else(fallback) })
}

/// The CSVs that a message of the resolver's names as installed: `@existing/<namespace>//<csv>`.
pub fn installed_csvs(message: &str) -> impl Iterator<Item = &str> {
    regex!(r"@existing/[^/\s]+//([^\s,]+)").captures_iter(message).filter_map(|found| Some(found.get(1)?.as_str()))
}

/// OLM sets ResolutionFailed while two CSVs of a package exist, and leaves it there after the upgrade.
fn names_a_csv_that_is_gone(cx: &Context, namespace: &str, message: &str) -> bool {
    installed_csvs(message).any(|name| {
        let is_kin = |csv: &&Csv| package_of_csv_name(csv.name()) == package_of_csv_name(name);
        let was_replaced = cx.operators_in(namespace).iter().any(|it| it.is_settled() && it.csvs.iter().any(is_kin));
        cx.get::<Csv>(namespace, name).is_none() && (was_replaced || cx.has_all::<Csv>(namespace))
    })
}
