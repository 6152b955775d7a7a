//! The messages in OLM's own objects, without the history and the stale conditions.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::Statement;
use crate::diagnose::case::{Case, attempt};
use crate::diagnose::suspect::Site;
use crate::snapshot::Stored;
use crate::snapshot::objects::*;
use crate::snapshot::operator::Operator;
use crate::snapshot::version::split_csv_name;

static INSTALLED_CSV: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"@existing/[^/\s]+//([^\s,]+)").expect("a valid regex"));

pub fn statements<'a>(case: &Case<'a>) -> Vec<Statement<'a>> {
    let mut all = subscriptions(case);
    for operator in case.examined() {
        all.extend(operator.plan.map(|plan| of_plan(case, operator, plan)).into_iter().flatten());
        let mut own: Vec<_> = operator.csvs.iter().flat_map(|csv| of_csv(csv)).collect();
        own.extend(operator.extension.into_iter().flat_map(of_extension));
        own.extend(operator.deployments.iter().filter_map(|deployment| of_deployment(deployment)));
        all.extend(own.into_iter().map(|statement| statement.about([operator])));
    }
    all.extend(case.snapshot.all::<OperatorGroup>().flat_map(|group| of_group(case, group)));
    if case.namespace.is_none() {
        all.extend(case.snapshot.all::<ClusterOperator>().flat_map(of_cluster_operator));
    }
    all
}

/// One statement for each distinct condition in a namespace, with every operator that carries it.
fn subscriptions<'a>(case: &Case<'a>) -> Vec<Statement<'a>> {
    let mut distinct: BTreeMap<(&str, &str, &str), Statement> = BTreeMap::new();
    for operator in case.examined() {
        for subscription in &operator.subscriptions {
            for condition in subscription.status.conditions.iter().filter(|it| it.is_true() || it.status.is_empty()) {
                let Some(statement) = of_condition(case, operator, subscription, condition) else { continue };
                let key = (subscription.namespace(), condition.kind.as_str(), condition.message.as_str());
                distinct.entry(key).or_insert(statement).operators.push(operator);
            }
        }
    }
    distinct.into_values().collect()
}

fn of_condition<'a>(
    case: &Case<'a>,
    operator: &Operator,
    subscription: &Subscription,
    condition: &Condition,
) -> Option<Statement<'a>> {
    let echoes_plan =
        operator.plan.is_some_and(|plan| plan.status.phase != PlanPhase::Unknown) || operator.is_settled();
    let (site, fallback) = match condition.kind.as_str() {
        "ResolutionFailed" if names_a_csv_that_is_gone(case, subscription.namespace(), &condition.message) => {
            return None;
        }
        "ResolutionFailed" => (Site::Elsewhere, Some("resolution-failed")),
        "BundleUnpackFailed" => (Site::Elsewhere, Some("bundle-unpack-failed")),
        "InstallPlanFailed" | "InstallPlanPending" if echoes_plan => return None,
        "InstallPlanFailed" => (Site::Plan(None), Some("install-plan-step-failed")),
        "InstallPlanPending" => (Site::Plan(None), None),
        // The roll-up only repeats the other three.
        "Deprecated" => return None,
        "PackageDeprecated" | "ChannelDeprecated" | "BundleDeprecated" => (Site::Elsewhere, Some("content-deprecated")),
        _ => (Site::Elsewhere, None),
    };
    let source = format!("{}, {}", subscription.reference(), condition.kind);
    let text = if condition.message.is_empty() && fallback.is_some() { &condition.reason } else { &condition.message };
    let needs_parent = condition.message.is_empty() && condition.kind == "ResolutionFailed" && !subscription.is_whole();
    Some(Statement { needs_parent, ..Statement::new(source, text, site).or_else(fallback) })
}

/// OLM sets ResolutionFailed while two CSVs of a package exist, and leaves it there after the upgrade.
fn names_a_csv_that_is_gone(case: &Case, namespace: &str, message: &str) -> bool {
    let operators = case.operators_in(namespace);
    let mut named = INSTALLED_CSV.captures_iter(message).filter_map(|found| Some(found.get(1)?.as_str()));
    named.any(|name| {
        let is_kin = |csv: &&Csv| split_csv_name(csv.name()).0 == split_csv_name(name).0;
        let was_replaced = operators.iter().any(|operator| operator.is_settled() && operator.csvs.iter().any(is_kin));
        case.snapshot.get::<Csv>(namespace, name).is_none() && (was_replaced || case.snapshot.has_all::<Csv>(namespace))
    })
}

/// A plan serves the whole namespace, so it speaks once, for the operator whose step it stopped at.
fn of_plan<'a>(case: &Case<'a>, operator: &'a Operator<'a>, plan: &'a InstallPlan) -> Vec<Statement<'a>> {
    let sharing = case.sharing(plan);
    if sharing.first().is_none_or(|first| first.id != operator.id) || plan.status.phase == PlanPhase::Complete {
        return Vec::new();
    }
    let state = |field: &str, text: &str| {
        let statement = Statement::new(format!("{}, {field}", plan.reference()), text, Site::Plan(Some(plan)));
        statement.about(sharing.iter().copied()).with("csv", operator.wanted().unwrap_or_default())
    };
    let has_failed = plan.status.phase == PlanPhase::Failed;
    let mut all = Vec::new();
    for lookup in &plan.status.bundle_lookups {
        for condition in lookup.conditions.iter().filter(|condition| condition.is_true()) {
            let fallback = (condition.kind == "BundleLookupFailed").then_some("bundle-unpack-failed");
            let reason = if fallback.is_some() { condition.reason.as_str() } else { "" };
            let statement =
                state(&condition.kind, &condition.message).with("image", &lookup.path).with("reason", reason);
            all.push(statement.with("catalog_namespace", &lookup.catalog_source_ref.namespace).or_else(fallback));
        }
    }
    let is_explained = all.iter().any(|statement| statement.fallback.is_some());
    let fallback = (!is_explained).then_some("install-plan-step-failed");
    match plan.error() {
        Some(error) => all.push(state("status.message", error).or_else(fallback)),
        None if has_failed => all.push(state("status.phase", "Failed, with no message").or_else(fallback)),
        None => {}
    }
    all
}

fn of_csv(csv: &Csv) -> Vec<Statement<'_>> {
    let status = &csv.status;
    let last_entry = status.conditions.last().filter(|_| status.phase == CsvPhase::Unknown);
    let (phase, reason, message) = match last_entry {
        Some(entry) => (entry.phase, &entry.reason, &entry.message),
        None => (status.phase, &status.reason, &status.message),
    };
    if matches!(phase, CsvPhase::Succeeded | CsvPhase::Replacing | CsvPhase::Deleting) {
        return Vec::new();
    }
    let state = |field: &str, text: &str, site| {
        Statement::new(format!("{}, {field}", csv.reference()), text, site).with("csv", csv.name())
    };
    let mut all = vec![state(&format!("{phase:?} {reason}"), message, Site::Csv(csv))];
    if let Some(failure) = last_failure(csv).filter(|failure| failure.message != *message) {
        all.push(state(&format!("earlier {}", failure.reason), &failure.message, Site::Csv(csv)));
    }
    // "install timeout" does not say what was being waited for.
    if let Some(wait) = attempt(csv).iter().rfind(|it| it.reason == "InstallWaiting" && reason == "InstallCheckFailed")
    {
        all.push(state("earlier InstallWaiting", &wait.message, Site::Csv(csv)));
    }
    if matches!(reason.as_str(), "RequirementsNotMet" | "") {
        for requirement in status.requirement_status.iter().filter(|it| it.is_unmet()) {
            let source = format!("requirement {} {}", requirement.kind, requirement.name);
            let statement = state(source.trim_end(), &requirement.message, Site::Requirement(csv, requirement));
            all.push(about_requirement(statement, requirement));
        }
    }
    all
}

/// A failing CSV cycles through its phases, so its error is often a few entries back.
fn last_failure(csv: &Csv) -> Option<&CsvTransition> {
    let attempt = attempt(csv);
    let index = attempt.iter().rposition(|entry| entry.phase == CsvPhase::Failed)?;
    let was_installed_since = attempt[index..].iter().any(|entry| entry.reason == "InstallSucceeded");
    match attempt[index].reason.as_str() {
        "InstallCheckFailed" | "APIServiceInstallFailed" => Some(&attempt[index]),
        "InstallComponentFailed" | "InstallComponentFailedNoRetry" if !was_installed_since => Some(&attempt[index]),
        _ => None,
    }
}

fn about_requirement<'a>(mut statement: Statement<'a>, requirement: &Requirement) -> Statement<'a> {
    let is_bare = requirement.message.is_empty();
    if is_bare {
        statement.evidence.text.clone_from(&requirement.status);
    }
    match (requirement.kind.as_str(), requirement.status.as_str()) {
        (_, "DeploymentNotFound") => statement.or_else(Some("bundle-invalid")),
        ("", _) if requirement.dependents.iter().any(Requirement::is_unmet) => {
            statement.or_else(Some("rbac-requirement-unmet"))
        }
        ("CustomResourceDefinition", status) => statement
            .with("crd", &requirement.name)
            .or_else((is_bare && status == "NotPresent").then_some("crd-missing")),
        ("ServiceAccount", _) => {
            statement.with("account", &requirement.name).or_else(is_bare.then_some("rbac-requirement-unmet"))
        }
        ("PolicyRule", "NotSatisfied") => statement.or_else(Some("rbac-requirement-unmet")),
        ("APIService", "NotPresent") => {
            let (version, group) = requirement.name.split_once('.').unwrap_or_default();
            statement.with("group", group).with("version", version).or_else(Some("required-api-missing"))
        }
        ("ClusterServiceVersion", _) => statement,
        (kind, _) => {
            statement.with("group", &requirement.group).with("version", &requirement.version).with("kind", kind)
        }
    }
}

/// `Progressing=True` is the healthy state in OLM v1; the reason tells.
fn of_extension(extension: &ClusterExtension) -> Vec<Statement<'_>> {
    let conditions = &extension.status.conditions;
    let failure = |condition: &Condition| match (condition.kind.as_str(), condition.reason.as_str()) {
        ("Progressing", "Retrying" | "Blocked") => Some("extension-failed"),
        ("Resolved" | "Unpacked", _) if condition.is_false() => Some("extension-failed"),
        ("Progressing", "InvalidConfiguration") => Some("extension-config-invalid"),
        ("Progressing", "ProgressDeadlineExceeded" | "RollingOut") | ("Available", "ProbeFailure") => {
            Some("deployment-not-ready")
        }
        ("PackageDeprecated" | "ChannelDeprecated" | "BundleDeprecated", _) if condition.is_true() => {
            Some("content-deprecated")
        }
        _ => None,
    };
    let mut failing: Vec<_> = conditions.iter().filter_map(|it| Some((it, failure(it)?))).collect();
    if failing.iter().all(|(condition, _)| condition.kind != "Progressing") {
        failing.extend(
            conditions
                .if_false("Installed")
                .filter(|it| it.reason.ends_with("Failed"))
                .map(|it| (it, "extension-failed")),
        );
    }
    // A condition from before the last edit of the spec is about a question that is no longer asked.
    failing.retain(|(it, _)| it.observed_generation == 0 || it.observed_generation >= extension.metadata.generation);
    let statement = |(condition, fallback): (&Condition, &'static str)| {
        let source = format!("{}, {} {}", extension.reference(), condition.kind, condition.reason);
        Statement::new(source, &condition.message, Site::Extension).or_else(Some(fallback))
    };
    failing.into_iter().map(statement).collect()
}

fn of_deployment<'a>(deployment: &Deployment) -> Option<Statement<'a>> {
    let refusal = deployment.status.conditions.if_true("ReplicaFailure").filter(|_| !deployment.is_rolled_out())?;
    let statement = Statement::new(format!("{}, ReplicaFailure", deployment.reference()), &refusal.message, Site::Pod);
    Some(statement.with("deployment", deployment.name()).or_else(Some("pod-creation-refused")))
}

fn of_group<'a>(case: &Case<'a>, group: &OperatorGroup) -> Vec<Statement<'a>> {
    let faults = group.status.conditions.iter().filter(|it| it.is_true() && case.covers_namespace(group.namespace()));
    let statement = |condition: &Condition| {
        Statement::new(format!("{}, {}", group.reference(), condition.kind), &condition.message, Site::Elsewhere)
            .about(case.operators_in(group.namespace()))
            .with("namespace", group.namespace())
    };
    faults.map(statement).collect()
}

fn of_cluster_operator<'a>(cluster_operator: &ClusterOperator) -> Vec<Statement<'a>> {
    let is_olm = matches!(cluster_operator.name(), "operator-lifecycle-manager" | "olm" | "");
    let conditions = cluster_operator.status.conditions.iter();
    let blocks =
        conditions.filter(|condition| is_olm && condition.kind.ends_with("Upgradeable") && condition.is_false());
    let source = |condition: &Condition| format!("{}, {}", cluster_operator.reference(), condition.kind);
    blocks.map(|condition| Statement::new(source(condition), &condition.message, Site::Elsewhere)).collect()
}
