//! The operator's Deployments.

use jiff::SignedDuration;

use super::containers::newest_event;
use super::quotas;
use crate::diagnoses::prelude::*;

/// OLM reinstalls once after any change of configuration; this often, this recently, is a fight.
const DRIFT_REPEATS: usize = 3;
const DRIFT_WINDOW: SignedDuration = SignedDuration::from_mins(10);

/// Why a Deployment that has not rolled out gets no new pod.
pub fn refusals<'a>(cx: &Context<'a>) -> Vec<Message<'a>> {
    let refusal = |operator: &'a Operator<'a>, deployment: &Deployment| {
        let refusal = deployment.status.conditions.if_true("ReplicaFailure").filter(|_| !deployment.is_rolled_out())?;
        let message =
            Message::new(format!("{}, {}", deployment.reference(), refusal.kind), &refusal.message, Site::Pod);
        Some(message.with(Fact::Deployment, deployment.name()).about([operator]).or_else(rule::POD_CREATION_REFUSED))
    };
    cx.examined().flat_map(|operator| operator.deployments.iter().filter_map(move |it| refusal(operator, it))).collect()
}

pub fn detect<'a>(cx: &Context<'a>) -> Vec<Problem<'a>> {
    let mut problems = Vec::new();
    for operator in cx.examined() {
        for csv in operator.csvs.iter().filter(|csv| drifts(cx, csv).len() >= DRIFT_REPEATS) {
            problems.push(Sighting::about(cx, rule::DEPLOYMENT_SPEC_DRIFT, operator, Site::Csv(csv)).into());
        }
        // OLM v1 says Installed whatever the pods do, and without a CSV in view nobody says anything.
        let unwatched = operator.deployments.iter().filter(|_| operator.csvs.is_empty());
        for deployment in unwatched.filter(|it| it.status.conditions.if_false("Available").is_some()) {
            let seen = Sighting::about(cx, rule::DEPLOYMENT_NOT_READY, operator, Site::Elsewhere);
            problems.push(seen.with(Fact::Deployment, deployment.name()).into());
        }
    }
    problems
}

fn drifts<'c>(cx: &Context, csv: &'c Csv) -> Vec<&'c CsvTransition> {
    let recent = csv.status.conditions.iter().filter(|entry| !cx.is_older(entry.last_transition_time, DRIFT_WINDOW));
    let reinstalls =
        recent.filter(|entry| entry.phase == CsvPhase::InstallReady && entry.reason != "AllRequirementsMet");
    reinstalls.filter(|entry| !cx.captures(rule::DEPLOYMENT_SPEC_DRIFT, &entry.message).is_empty()).collect()
}

pub fn spec_drift<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Site::Csv(csv) = seen.site else { return Verdict::likely() };
    let drifts = drifts(cx, csv);
    let Some(last) = drifts.last().filter(|_| drifts.len() >= DRIFT_REPEATS) else {
        return if csv.status.conditions.is_empty() { Verdict::likely() } else { Verdict::Over };
    };
    let mut found = Assessment::default();
    found.show(format!("{}, {} times of late", csv.reference(), drifts.len()), &last.message);
    for deployment in seen.operator.into_iter().flat_map(|operator| &operator.deployments) {
        let Metadata { managed_fields, generation, .. } = &deployment.metadata;
        let writers = managed_fields.iter().map(|it| it.manager.as_str());
        let others = words::list(writers.filter(|manager| !matches!(*manager, "olm" | "kube-controller-manager")));
        if !others.is_empty() {
            found.show(
                deployment.reference(),
                format!("is at generation {generation}, and is also written by {others}"),
            );
        }
    }
    found.confirmed_if(csv.is_whole())
}

pub fn selector_immutable<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let name = seen.fact(Fact::Deployment);
    let new = match (seen.csv(), seen.site) {
        (Some(csv), _) => csv.deployment(name).filter(|_| csv.is_whole()).map(|it| it.selector.clone()),
        // OLM v1 keeps no bundle in the cluster, but its status is its own word on what it tried.
        (_, Site::Extension) if !seen.is_loose => {
            Some(serde_json::from_str(seen.fact(Fact::Selector)).unwrap_or_default())
        }
        _ => return Verdict::likely(),
    };
    let (live, new) = match (cx.find::<Deployment>(seen.namespace(), name), new) {
        (Presence::Found(live), Some(new)) if live.is_whole() => (live, new),
        (Presence::Missing, _) => return Verdict::Over,
        _ => return Verdict::likely(),
    };
    if live.spec.selector == new {
        return Verdict::Over;
    }
    let [old, new] = [&live.spec.selector, &new].map(|selector| words::labels(&selector.match_labels));
    let mut found = Assessment::default();
    let wanted = if new.is_empty() { new } else { format!(", and the new release {new}") };
    found.show(live.reference(), format!("selects {old}{wanted}"));
    found.repair([match seen.proposal {
        // Deleted any earlier, it would be made again from the old release.
        Some(_) => {
            let deletion = format!("{} delete {}", cx.oc(), Target::of(live));
            Repair::by_hand(
                Risk::Outage,
                format!("Plan a brief outage: once the upgrade has failed on it, run `{deletion}`"),
            )
        }
        None => Repair::ReplaceDeployment { operator: seen.operator_id(), deployment: Target::of(live) },
    }]);
    found.confirmed()
}

pub fn rejected<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let mut found = Assessment::default();
    if let Some(quota) = seen.facts.get(Fact::Quota) {
        let has_room = quotas::has_room(cx, seen, &mut found);
        let now = if has_room == Some(true) { " It would let it through now." } else { "" };
        found.explain(&format!("The ResourceQuota {quota} refused the Deployment.{now}"));
        found.repair((has_room != Some(true)).then(|| quotas::raise(cx, seen, "the Deployment fits")));
        return found.confirmed_if(has_room.is_some() && !seen.is_loose);
    }
    if matches!(seen.site, Site::Csv(csv) if csv.will_not_be_retried()) {
        found.explain("Something in the cluster forbids the Deployment, and OLM does not try such a CSV again.");
        found.repair([Repair::by_hand(Risk::Safe, "Change what the message names, so that the Deployment is allowed")]);
    }
    found.likely()
}

pub fn creation_refused<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let (namespace, quota, mut found) = (seen.namespace(), seen.fact(Fact::Quota), Assessment::default());
    if let Some(deployment) = seen.facts.get(Fact::Deployment).filter(|_| !seen.has(Fact::Who)) {
        found.learn(Fact::Who, format!("Deployment {deployment}"));
    }
    let (oc, place) = (cx.oc(), seen.facts.get(Fact::Namespace).unwrap_or("NAMESPACE"));
    if !quota.is_empty() {
        // A Deployment keeps trying, but the events of a Job that has given up only tell what once was.
        if quotas::has_room(cx, seen, &mut found) == Some(true) && seen.ties.is_secondary {
            return Verdict::Over;
        }
        found.repair([quotas::raise(cx, seen, "one more pod fits")]);
    } else if let Some(account) = seen.facts.get(Fact::Account) {
        found.explain("The API server creates no pod whose service account does not exist, and OLM makes only those that the CSV asks for rights for.");
        let title = format!(
            "Have the vendor ship the service account {account}, or create it and bind the operator's roles to it"
        );
        found.repair([Repair::by_hand(Risk::Privilege, title)]);
    } else if seen.has(Fact::Level) {
        const ENFORCE: &str = "pod-security.kubernetes.io/enforce";
        if let Some(level) = cx.get::<Namespace>("", namespace).and_then(|it| it.metadata.label(ENFORCE)) {
            found.show(format!("Namespace {namespace}"), format!("{ENFORCE}={level}"));
        }
        let form = format!("{oc} label namespace {place} {ENFORCE}=LEVEL --overwrite");
        found.repair([Repair::by_hand(
            Risk::Privilege,
            format!("Allow the level that the vendor documents, and no more, in the form: `{form}`"),
        )]);
    }
    found.confirmed_if(cx.whole::<Deployment>(namespace, seen.fact(Fact::Deployment)).is_some())
}

pub fn not_ready<'a>(cx: &Context<'a>, seen: &Sighting<'a>) -> Verdict<'a> {
    let Some(operator) = seen.operator else { return Verdict::likely() };
    let lagging = operator.deployments.iter().copied().find(|deployment| !deployment.is_rolled_out());
    let deployment = cx.whole::<Deployment>(seen.namespace(), seen.fact(Fact::Deployment)).or(lagging);
    let unavailable = deployment.and_then(|it| it.status.conditions.if_false("Available"));
    let rolling = operator
        .extension
        .and_then(|it| it.status.conditions.of_type("Progressing"))
        .filter(|it| it.reason == "RollingOut");
    let mut found = Assessment::default();
    found.may_pass_if(match seen.site {
        Site::Csv(csv) => cx.is_young_attempt(csv),
        Site::Extension => cx.is_young(rolling.and_then(|it| it.last_transition_time)),
        _ => !seen.is_loose && cx.is_young(unavailable.and_then(|it| it.last_transition_time)),
    });
    let Some(deployment) = deployment else { return found.likely() };
    found.learn(Fact::Deployment, deployment.name());
    let DeploymentStatus { replicas, updated_replicas: updated, available_replicas: available, .. } = deployment.status;
    let wanted = deployment.spec.replicas.unwrap_or(1);
    found.show(
        deployment.reference(),
        format!("wants {wanted}, and has {replicas} in all, {updated} updated, {available} available"),
    );
    // The pods are ready, so the CSV is about to follow.
    found.may_pass_if(deployment.is_rolled_out() && !seen.is_loose);
    let unready = operator.pods.iter().filter(|pod| !pod.is_ready());
    found.quote(unready.filter_map(|pod| newest_event(cx, pod, |event| event.reason == "Unhealthy")));
    found.confirmed_if(deployment.is_whole())
}
