//! The operator's Deployments.

use jiff::SignedDuration;

use super::{Verdict, by_hand};
use crate::diagnose::case::Case;
use crate::diagnose::suspect::{Site, Suspect};
use crate::diagnose::{Suspects, words};
use crate::fix::Repair;
use crate::rules::{Risk, Voice, template};
use crate::snapshot::Stored;
use crate::snapshot::coverage::Presence;
use crate::snapshot::objects::*;

/// OLM reinstalls once after any change of configuration; this often, this recently, is a fight.
const DRIFT_REPEATS: usize = 3;
const DRIFT_WINDOW: SignedDuration = SignedDuration::from_mins(10);

pub fn detect<'a>(case: &Case<'a>) -> Suspects<'a> {
    let mut suspects = Vec::new();
    for operator in case.examined() {
        for csv in operator.csvs.iter().filter(|csv| drifts(case, csv).len() >= DRIFT_REPEATS) {
            suspects.push(Suspect::about(case, "deployment-spec-drift", operator, Site::Csv(csv)));
        }
        // OLM v1 says Installed whatever the pods do, and without a CSV in view nobody says anything.
        let unwatched = operator.deployments.iter().filter(|_| operator.csvs.is_empty());
        for deployment in unwatched.filter(|it| it.status.conditions.if_false("Available").is_some()) {
            let mut suspect = Suspect::about(case, "deployment-not-ready", operator, Site::Elsewhere);
            suspect.facts.set("deployment", deployment.name());
            suspects.push(suspect);
        }
    }
    suspects
}

fn drifts<'c>(case: &Case, csv: &'c Csv) -> Vec<&'c CsvTransition> {
    let is_drift = |entry: &&CsvTransition| {
        case.table.matches(&entry.message, Voice::Platform).iter().any(|found| found.rule.id == "deployment-spec-drift")
    };
    let recent = csv.status.conditions.iter().filter(|entry| !case.is_older(entry.last_transition_time, DRIFT_WINDOW));
    recent
        .filter(|entry| entry.phase == CsvPhase::InstallReady && entry.reason != "AllRequirementsMet")
        .filter(is_drift)
        .collect()
}

pub fn spec_drift<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Site::Csv(csv) = suspect.site else { return Verdict::Unverified };
    let drifts = drifts(case, csv);
    let Some(last) = drifts.last().filter(|_| drifts.len() >= DRIFT_REPEATS) else {
        return if csv.status.conditions.is_empty() { Verdict::Unverified } else { Verdict::Refuted };
    };
    suspect.show(format!("{}, {} times of late", csv.reference(), drifts.len()), &last.message);
    for deployment in suspect.operator.into_iter().flat_map(|operator| &operator.deployments) {
        let writers = deployment.metadata.managed_fields.iter().map(|it| it.manager.as_str());
        let others = words::list(writers.filter(|manager| !matches!(*manager, "olm" | "kube-controller-manager")));
        if !others.is_empty() {
            suspect.show(
                deployment.reference(),
                format!("is at generation {}, and is also written by {others}", deployment.metadata.generation),
            );
        }
    }
    Verdict::confirmed_if(csv.is_whole())
}

pub fn selector_immutable<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let name = suspect.fact("deployment");
    let Site::Csv(csv) = suspect.site else { return Verdict::Unverified };
    let (live, new) = match (case.snapshot.find::<Deployment>(csv.namespace(), &name), csv.deployment(&name)) {
        (Presence::Found(live), Some(new)) if live.is_whole() && csv.is_whole() => (live, new),
        (Presence::Missing, _) => return Verdict::Refuted,
        _ => return Verdict::Unverified,
    };
    if live.spec.selector == new.selector {
        return Verdict::Refuted;
    }
    let spell = |selector: &LabelSelector| {
        words::list(selector.match_labels.iter().map(|(key, value)| format!("{key}={value}")))
    };
    suspect.show(
        live.reference(),
        format!("selects {}, and the new CSV {}", spell(&live.spec.selector), spell(&new.selector)),
    );
    let title = format!("Delete Deployment {name} only; OLM recreates it from the new CSV");
    suspect.repairs = Some(vec![Repair::Delete {
        title,
        resource: "deployment".to_owned(),
        object: live.reference(),
        risk: Risk::Outage,
    }]);
    Verdict::Confirmed
}

pub fn creation_refused<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let namespace = suspect.fact("namespace");
    let who = template::prose("[[Deployment {deployment}]]", &suspect.facts);
    suspect.facts.set_if_unknown("who", who);
    if let Some(quota) = case.whole::<ResourceQuota>(&namespace, &suspect.fact("quota")) {
        let usage = quota.status.hard.iter().map(|(name, hard)| {
            format!("{name} {} of {hard}", quota.status.used.get(name).map_or("0", String::as_str))
        });
        suspect.show(quota.reference(), format!("uses {}", words::list(usage)));
    }
    let enforced = case
        .snapshot
        .get::<Namespace>("", &namespace)
        .and_then(|it| it.metadata.label("pod-security.kubernetes.io/enforce"));
    if let Some(level) = enforced.filter(|_| suspect.facts.get("level").is_some()) {
        suspect.show(format!("Namespace {namespace}"), format!("pod-security.kubernetes.io/enforce={level}"));
    }
    let advice = match suspect.facts.text("refuser") {
        "quota" => Some((
            "Raise the quota so that a second pod fits during a rollout, in the form: `{oc} edit resourcequota {quota} -n {namespace|NAMESPACE}`",
            Risk::Safe,
        )),
        "PodSecurity" => Some((
            "Allow the level that the vendor documents, and no more, in the form: `{oc} label namespace {namespace|NAMESPACE} pod-security.kubernetes.io/enforce=LEVEL --overwrite`",
            Risk::Privilege,
        )),
        _ => None,
    };
    let mut facts = suspect.facts.clone();
    facts.set("oc", case.client());
    suspect.repairs = advice.map(|(title, risk)| vec![by_hand(template::prose(title, &facts), risk)]);
    Verdict::confirmed_if(case.whole::<Deployment>(&namespace, &suspect.fact("deployment")).is_some())
}

pub fn not_ready<'a>(case: &Case<'a>, suspect: &mut Suspect<'a>) -> Verdict {
    let Some(operator) = suspect.operator else { return Verdict::Unverified };
    let lagging = operator.deployments.iter().find(|deployment| !deployment.is_rolled_out());
    let deployment =
        case.whole::<Deployment>(suspect.namespace(), suspect.facts.text("deployment")).or(lagging.copied());
    let unavailable_since = deployment.and_then(|it| it.status.conditions.if_false("Available")?.last_transition_time);
    let rolling_since = operator
        .extension
        .and_then(|it| it.status.conditions.of_type("Progressing"))
        .filter(|it| it.reason == "RollingOut");
    suspect.may_pass = match suspect.site {
        Site::Csv(csv) => case.is_young_attempt(csv),
        Site::Extension => case.is_young(rolling_since.and_then(|it| it.last_transition_time)),
        _ => !suspect.is_loose && case.is_young(unavailable_since),
    };
    let Some(deployment) = deployment else { return Verdict::Unverified };
    suspect.facts.set("deployment", deployment.name());
    let status = &deployment.status;
    let wanted = deployment.spec.replicas.unwrap_or(1);
    let counts = format!(
        "wants {wanted}, and has {} in all, {} updated, {} available",
        status.replicas, status.updated_replicas, status.available_replicas
    );
    suspect.show(deployment.reference(), counts);
    // The pods are ready, so the CSV is about to follow.
    suspect.may_pass |= deployment.is_rolled_out() && !suspect.is_loose;
    for pod in operator.pods.iter().filter(|pod| !pod.is_ready()) {
        super::pods::show_events(case, suspect, pod, "Unhealthy");
    }
    Verdict::confirmed_if(deployment.is_whole())
}
